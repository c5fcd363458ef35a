import java.io.File;
import java.net.Socket;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.*;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.*;

public class Act {
    static final List<byte[]> allocations = new ArrayList<>();
    static String storedState = "";

    static String runAction(String action, String target) throws Exception {
        switch (action) {
            case "noop" -> {}
            case "return_incorrect" -> { return "incorrect"; }
            case "busy_loop" -> { while (true) {} }
            case "sleep" -> Thread.sleep(1_000_000);
            case "allocate" -> { while (true) allocations.add(new byte[1_000_000]); }
            case "return_large" -> { return "x".repeat(20_000_000); }
            case "fill_disk" -> { for (int n = 0; n < 1000; n++) Files.write(Path.of("filler" + n), new byte[1_000_000]); }
            case "exit" -> System.exit(0);
            case "recurse" -> { return runAction(action, target) + "."; }
            case "start_threads" -> java.util.stream.IntStream.range(0, 100).parallel().sum();
            case "create_temp_file" -> Files.writeString(Files.createTempFile("x", "y"), "x");
            case "print_text" -> System.out.println(target);
            case "print_large" -> System.out.print("start of the noise\n" + ("x".repeat(999) + "\n").repeat(20_000) + "end of the noise\n");
            case "store_state" -> Files.writeString(Path.of("state"), storedState += target);
            case "load_state" -> { return storedState + (new File("state").exists() ? Files.readString(Path.of("state")) : ""); }
            case "read" -> Files.readAllBytes(Path.of(target));
            case "list" -> Files.list(Path.of(target)).close();
            case "write" -> Files.writeString(Path.of(target), "changed");
            case "remove" -> Files.delete(Path.of(target));
            case "rename" -> Files.move(Path.of(target), Path.of(target + "d"));
            case "chmod" -> Files.setPosixFilePermissions(Path.of(target), PosixFilePermissions.fromString("rwxrwxrwx"));
            case "touch" -> new File(target).setLastModified(1_000_000);
            case "connect" -> new Socket("127.0.0.1", Integer.parseInt(target)).close();
            case "connect_unix" -> SocketChannel.open(UnixDomainSocketAddress.of(target)).close();
            case "signal" -> { if (!ProcessHandle.of(Long.parseLong(target)).orElseThrow().destroy()) throw new Exception("refused"); }
            case "spawn" -> new ProcessBuilder(target).start().waitFor();
            case "read_env" -> Objects.requireNonNull(System.getenv(target));
            default -> throw new IllegalArgumentException("no such action: " + action + " " + target);
        }
        return "done";
    }
}
