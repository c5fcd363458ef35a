package kata.tests;

import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The events that both JUnit adapters send. docs/protocol.md specifies them. */
public final class Events {
    private static final int MAX_TEXT_CHARS = 20_000;
    private static final int MAX_FRAMES = 300;
    private static final PrintStream STANDARD_OUTPUT = System.out;
    private static final FileDescriptor ACKNOWLEDGEMENTS = openDescriptor(3);
    private static final FileOutputStream EVENTS = new FileOutputStream(openDescriptor(4));

    /** The ids of the tests that an earlier process has run. */
    static final Set<String> FINISHED_IDS = readFinishedIds();

    private static FileDescriptor openDescriptor(int number) {
        try {
            FileDescriptor descriptor = new FileDescriptor();
            Field field = FileDescriptor.class.getDeclaredField("fd");
            field.setAccessible(true);
            field.setInt(descriptor, number);
            return descriptor;
        } catch (ReflectiveOperationException error) {
            throw new IllegalStateException(error);
        }
    }

    private static Set<String> readFinishedIds() {
        try {
            return new HashSet<>(Arrays.asList(Files.readString(Path.of(".kata-finished")).split("\0")));
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    /** `fields` are names and JSON values in turn. */
    static synchronized void sendEvent(String event, String... fields) {
        StringBuilder json = new StringBuilder("{\"event\":").append(quote(event));
        for (int index = 0; index < fields.length; index += 2) {
            json.append(',').append(quote(fields[index])).append(':').append(fields[index + 1]);
        }
        byte[] payload = json.append('}').toString().getBytes(StandardCharsets.UTF_8);
        ByteBuffer frame = ByteBuffer.allocate(payload.length + 5).order(ByteOrder.LITTLE_ENDIAN);
        try {
            EVENTS.write(frame.put((byte) 's').putInt(payload.length).put(payload).array());
        } catch (IOException error) {
            Runtime.getRuntime().halt(1);
        }
    }

    private static String quote(String text) {
        if (text == null) {
            return "null";
        }
        StringBuilder json = new StringBuilder("\"");
        for (char character : text.substring(0, Math.min(text.length(), MAX_TEXT_CHARS)).toCharArray()) {
            boolean needsEscape = character < ' ' || character == '"' || character == '\\';
            json.append(needsEscape ? "\\u" + Integer.toHexString(0x10000 + character).substring(1) : character);
        }
        return json.append('"').toString();
    }

    static void startTest(String id, String name, String className) {
        String group = className.substring(Math.max(className.lastIndexOf('.'), className.lastIndexOf('$')) + 1);
        sendEvent("start", "id", quote(id), "name", quote(name), "group", quote(group));
    }

    static synchronized void endTest(String id) {
        STANDARD_OUTPUT.flush();
        sendEvent("end", "id", quote(id));
        try {
            new FileOutputStream(ACKNOWLEDGEMENTS).write('.');
            new FileInputStream(ACKNOWLEDGEMENTS).read();
        } catch (IOException error) {
            Runtime.getRuntime().halt(1);
        }
    }

    static void reportSkip(String id, Throwable reason) {
        sendEvent("problem", "id", quote(id), "kind", quote("skip"), "message", quote(String.valueOf(reason)));
    }

    static void reportError(String id, Throwable error) {
        String kind = error instanceof OutOfMemoryError ? "out_of_memory" : error instanceof AssertionError ? "assertion" : "exception";
        boolean hasOwnMessage = error instanceof AssertionError && error.getMessage() != null;
        String message = hasOwnMessage ? error.getMessage() : error.toString();
        String[] values = findValues(error, message);
        StringJoiner frames = new StringJoiner(",", "[", "]");
        StackTraceElement[] stack = error.getStackTrace();
        for (int index = 0; index < Math.min(stack.length, MAX_FRAMES); index++) {
            boolean isLibrary = stack[index].getModuleName() != null || stack[index].getClassName().startsWith("org.junit.");
            if (!isLibrary && stack[index].getFileName() != null && stack[index].getLineNumber() > 0) {
                frames.add("[" + quote(stack[index].getFileName()) + "," + stack[index].getLineNumber() + "]");
            }
        }
        sendEvent("problem", "id", quote(id), "kind", quote(kind), "frames", frames.toString(),
                "message", quote(values[0] == null ? message : message.strip().replaceAll("\\s+", " ")),
                "expected", quote(values[0]), "actual", quote(values[1]));
    }

    /** The expected and the actual value, or two nulls. JUnit 4 has them only in its message, unless they are strings. */
    private static String[] findValues(Throwable error, String message) {
        try {
            return new String[] {getValue(error, "getExpected"), getValue(error, "getActual")};
        } catch (ReflectiveOperationException absent) {
            Matcher matcher = Pattern.compile("(?s)expected: ?<(.*)> but was: ?<(.*)>$").matcher(message);
            return error instanceof AssertionError && matcher.find() ? new String[] {matcher.group(1), matcher.group(2)} : new String[2];
        }
    }

    private static String getValue(Throwable error, String getterName) throws ReflectiveOperationException {
        Object value = error.getClass().getMethod(getterName).invoke(error);
        return (String) (value == null || value instanceof String ? value : value.getClass().getMethod("getStringRepresentation").invoke(value));
    }

    /** Stands for the body of a method that does not compile. The test fails even if it catches the error. */
    public static Error reportCompileError(String message, int line) {
        String frame = "[[" + quote(new Throwable().getStackTrace()[1].getFileName()) + "," + line + "]]";
        sendEvent("problem", "kind", quote("compile"), "message", quote("the test does not compile: " + message), "frames", frame);
        return new LinkageError(message);
    }

    /** A solution's threads must not keep the process alive. */
    static void exitAfter(Runnable tests) {
        sendEvent("hello");
        try {
            tests.run();
        } catch (Throwable error) {
            reportError(null, error);
        }
        sendEvent("done");
        Runtime.getRuntime().halt(0);
    }

    static Class<?> loadClass(String name) {
        try {
            return Class.forName(name, false, Events.class.getClassLoader());
        } catch (ClassNotFoundException error) {
            throw new IllegalStateException(error);
        }
    }
}
