package kata.worker;

import java.io.*;

/** The solution's standard streams. They are buffered, since a write for every line would count against its time. */
final class Streams {
    private static final byte[] PRINT_MARKER = {0, (byte) 0xff, 'k', 'a', 't', 'a'};

    private static final class TrackedOutputStream extends FileOutputStream {
        boolean hasOutput;

        TrackedOutputStream(FileDescriptor descriptor) {
            super(descriptor);
        }

        @Override
        public void write(int octet) throws IOException {
            write(new byte[] {(byte) octet}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            hasOutput = true;
            super.write(bytes, offset, length);
        }
    }

    private final TrackedOutputStream rawStderr = new TrackedOutputStream(FileDescriptor.err);
    private final FileInputStream rawStdin = new FileInputStream(FileDescriptor.in);
    private final PrintStream out, err;
    private volatile boolean isExiting;

    Streams(String outputMode) throws IOException {
        boolean isMerged = outputMode.equals("merged");
        err = wrapOutput(rawStderr, isMerged);
        out = isMerged ? err : wrapOutput(new TrackedOutputStream(FileDescriptor.out), !outputMode.equals("terminal"));
        Runtime.getRuntime().addShutdownHook(new Thread() {
            @Override
            public void run() {
                stopBuffering();
            }
        });
    }

    private PrintStream wrapOutput(TrackedOutputStream rawStream, boolean isBuffered) throws IOException {
        OutputStream stream = !isBuffered ? rawStream : new BufferedOutputStream(rawStream) {
            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                super.write(bytes, offset, length);
                if (isExiting) flush();
            }
        };
        return new PrintStream(stream, false, "UTF-8") {
            @Override
            public void close() {
                flush();
            }
        };
    }

    /** The solution's own threads and shutdown hooks may still print. */
    private void stopBuffering() {
        isExiting = true;
        out.flush();
    }

    /** As in a new process, a program cannot use a stream that it has closed. The descriptors stay open for the next run. */
    void installProgramStreams() throws IOException {
        System.setOut(new PrintStream(out, false, "UTF-8"));
        System.setErr(new PrintStream(err, false, "UTF-8"));
        System.setIn(new BufferedInputStream(new FilterInputStream(rawStdin) {
            @Override
            public void close() {}
        }));
    }

    /** A function's streams outlive its call, so closing them does nothing. */
    void installStreams() {
        System.setOut(out);
        System.setErr(err);
        System.setIn(new BufferedInputStream(rawStdin) {
            @Override
            public void close() {}
        });
    }

    void resetOutputTracking() {
        out.flush();
        rawStderr.hasOutput = false;
    }

    /** Marks the end of what the step with this index printed. */
    void finishStep(int index) throws IOException {
        out.flush();
        if (!rawStderr.hasOutput) return;
        err.write(PRINT_MARKER);
        err.write(new byte[] {(byte) index, (byte) (index >> 8)});
        resetOutputTracking();
    }

    /** Discards the input that a program left unread, so that the next run reads only its own input. */
    void finishProgram() throws IOException {
        out.flush();
        rawStdin.readNBytes(rawStdin.available());
    }
}
