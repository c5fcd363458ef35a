import java.nio.file.*;
import java.util.*;

public class Program {
    public static void main(String[] args) throws Exception {
        List<byte[]> allocations = new ArrayList<>();
        switch (args[0]) {
            case "echo" -> System.out.println(new String(System.in.readAllBytes()));
            case "arguments" -> Arrays.stream(args).skip(1).forEach(System.out::println);
            case "exit" -> System.exit(Integer.parseInt(args[1]));
            case "read" -> Files.readAllBytes(Path.of(args[1]));
            case "busy_loop" -> { while (true) {} }
            case "print_forever" -> { while (true) System.out.println("x".repeat(9999)); }
            case "allocate" -> { while (true) allocations.add(new byte[1_000_000]); }
            default -> throw new IllegalArgumentException("no such action");
        }
    }
}
