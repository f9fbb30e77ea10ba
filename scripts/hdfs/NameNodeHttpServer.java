package org.apache.hadoop.hdfs.server.namenode;

import java.net.InetSocketAddress;

/** Stands in for the web server, which the jar lacks. */
public class NameNodeHttpServer {
    NameNodeHttpServer(org.apache.hadoop.conf.Configuration conf, NameNode node, InetSocketAddress address) {}
    void start() {}
    void stop() {}
    InetSocketAddress getHttpAddress() { return null; }
    InetSocketAddress getHttpsAddress() { return null; }
    void setFSImage(FSImage image) {}
    void setNameNodeAddress(InetSocketAddress address) {}
    void setStartupProgress(org.apache.hadoop.hdfs.server.namenode.startupprogress.StartupProgress progress) {}
}
