package kata.worker;

import java.io.FileDescriptor;
import java.lang.reflect.Field;
import java.util.*;

/** The state of the virtual machine that a new class loader does not reset. */
final class ProcessState {
    /** Ends a process that the grader must replace. */
    private static final int REPLACED_STATUS = 137;

    // Read from the fields, since initialising the defaults would slow every start.
    private final Field timeZoneField = Generators.openField(TimeZone.class, "defaultTimeZone");
    private final Field hooksField = Generators.openField(Class.forName("java.lang.ApplicationShutdownHooks"), "hooks");
    private final List<Object> initialState;

    /** Call it on the worker's thread, whose group the solution's threads join. */
    ProcessState() throws ReflectiveOperationException {
        initialState = readState();
    }

    private List<Object> readState() throws IllegalAccessException {
        return Arrays.asList(
                new HashMap<>(System.getProperties()),
                Locale.getDefault(),
                Locale.getDefault(Locale.Category.FORMAT),
                timeZoneField.get(null),
                ((Map<?, ?>) hooksField.get(null)).size(),
                Thread.activeCount(),
                FileDescriptor.in.valid() && FileDescriptor.out.valid() && FileDescriptor.err.valid());
    }

    boolean isUnchanged() throws IllegalAccessException {
        return readState().equals(initialState);
    }

    static void leaveProcess() {
        Runtime.getRuntime().halt(REPLACED_STATUS);
    }
}
