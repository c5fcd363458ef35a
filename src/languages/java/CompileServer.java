import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.spi.ToolProvider;

/**
 * Runs `javac` once for each line of standard input, which holds its arguments separated by NUL. Each reply is the
 * exit status as one byte, the length of the log as four, and the log. It never loads a class of a student's.
 */
public final class CompileServer {
    public static void main(String[] arguments) throws IOException {
        ToolProvider javac = ToolProvider.findFirst("javac").orElseThrow();
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        DataOutputStream replies = new DataOutputStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)));
        for (String line; (line = requests.readLine()) != null; ) {
            StringWriter log = new StringWriter();
            PrintWriter writer = new PrintWriter(log);
            replies.write(javac.run(writer, writer, line.split("\0")));
            byte[] bytes = log.toString().getBytes(StandardCharsets.UTF_8);
            replies.writeInt(bytes.length);
            replies.write(bytes);
            replies.flush();
        }
    }
}
