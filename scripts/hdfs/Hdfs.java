import java.nio.file.*;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.server.datanode.DataNode;
import org.apache.hadoop.hdfs.server.namenode.NameNode;

/** Runs a name node and a data node. Their settings are in core-site.xml on the class path. */
public class Hdfs {
    public static void main(String[] args) {
        try {
            Configuration conf = new HdfsConfiguration();
            conf.addResource(Hdfs.class.getResource("/core-site.xml")); // again, after the defaults of HDFS
            org.apache.hadoop.metrics2.lib.DefaultMetricsSystem.setMiniClusterMode(true);
            NameNode.format(conf);
            NameNode name = new NameNode(conf);
            DataNode data = DataNode.createDataNode(new String[0], conf);
            while (!data.isDatanodeFullyStarted() || name.getNamesystem().getCapacityRemaining() == 0) Thread.sleep(50);
            name.getRpcServer().mkdirs("/striped", org.apache.hadoop.fs.permission.FsPermission.getDirDefault(), true);
            name.getRpcServer().setErasureCodingPolicy("/striped", "RS-6-3-1024k");
            Files.createFile(Path.of("ready"));
            name.join();
        } catch (Throwable error) {
            error.printStackTrace();
            System.exit(1);
        }
    }
}
