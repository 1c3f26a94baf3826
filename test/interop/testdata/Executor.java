import com.xxl.job.core.context.XxlJobHelper;
import com.xxl.job.core.executor.impl.XxlJobSimpleExecutor;
import com.xxl.job.core.handler.annotation.XxlJob;
import java.lang.reflect.Field;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;

/** An application on xxl-job-core. Its arguments are the admin's URL, the app, the token and a port. */
public class Executor {
    @XxlJob("work")
    public void work() throws Exception {
        String param = XxlJobHelper.getJobParam();
        String what = "job " + XxlJobHelper.getJobId() + " shard " + XxlJobHelper.getShardIndex() + "/" + XxlJobHelper.getShardTotal() + " " + param;
        Files.writeString(Path.of("starts"), param + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        XxlJobHelper.log("began {}", what);
        if (param.equals("fail")) {
            throw new IllegalStateException("it broke");
        }
        while (param.startsWith("wait") && !Files.exists(Path.of(param))) {
            Thread.sleep(20);
        }
        XxlJobHelper.log("ended {}", what);
        XxlJobHelper.handleSuccess(what);
    }

    public static void main(String[] args) throws Exception {
        confineToLoopback();
        XxlJobSimpleExecutor executor = new XxlJobSimpleExecutor();
        executor.setAdminAddresses(args[0]);
        executor.setAppname(args[1]);
        executor.setAccessToken(args[2]);
        executor.setIp("127.0.0.1");
        executor.setPort(Integer.parseInt(args[3]));
        executor.setLogPath(Path.of("logs").toAbsolutePath().toString());
        executor.setXxlJobBeanList(List.of(new Executor()));
        executor.start();
        Thread.currentThread().join();
    }

    /** The library can only listen on "any address", so this makes the JVM's one object for that 127.0.0.1. */
    private static void confineToLoopback() throws Exception {
        Field holderField = InetAddress.class.getDeclaredField("holder");
        holderField.setAccessible(true);
        Object holder = holderField.get(new InetSocketAddress(0).getAddress());
        Field address = holder.getClass().getDeclaredField("address");
        address.setAccessible(true);
        address.setInt(holder, 0x7f000001);
        if (!new InetSocketAddress(0).getAddress().isLoopbackAddress()) {
            throw new IllegalStateException("this JVM cannot be confined to loopback");
        }
    }
}
