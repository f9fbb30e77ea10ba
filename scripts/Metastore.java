import java.net.InetSocketAddress;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.TSetIpAddressProcessor;
import org.apache.hadoop.hive.metastore.txn.TxnDbUtil;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;

/** Serves Hive's own metastore handler at HOST PORT, since the main() of Hive 2.3 listens on every interface. */
public class Metastore {
    public static void main(String[] args) throws Exception {
        HiveConf conf = new HiveConf(HiveMetaStore.HMSHandler.class);
        TxnDbUtil.prepDb(conf);
        var handler = HiveMetaStore.newRetryingHMSHandler(new HiveMetaStore.HMSHandler("test", conf, false), conf);
        var processor = new TSetIpAddressProcessor<>(handler);
        var socket = new TServerSocket(new InetSocketAddress(args[0], Integer.parseInt(args[1])));
        new TThreadPoolServer(new TThreadPoolServer.Args(socket).processor(processor)).serve();
    }
}
