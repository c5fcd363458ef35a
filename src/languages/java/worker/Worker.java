package kata.worker;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.*;

/**
 * Calls a Java solution for the grader. docs/protocol.md specifies the requests.
 *
 * <p>Its arguments are the directory of the student's classes, the file to run, and then pairs: a top-level class, and
 * the student's file that holds it. There are no lambdas in the worker, because the first one slows every start.
 */
public final class Worker extends Thread {
    private static final long STACK_BYTES = 64 << 20;
    private static final int MAX_FRAMES = 3;

    private final Channel channel = new Channel();
    private final Generators generators = new Generators();
    private final String classDirectory, mainPath;
    private final Map<String, String> pathsByClass = new LinkedHashMap<>();
    private final List<Steps> interpreters = new ArrayList<>();
    private Streams streams;
    private ProcessState processState;
    private int maxMessageChars, setupCount;
    private boolean seedsEachCase;
    /** Released when memory runs out, so that the reply can be allocated. */
    private byte[] reservedMemory = new byte[256 << 10];

    private Worker(String[] arguments) throws ReflectiveOperationException {
        super(new ThreadGroup("main"), null, "main", STACK_BYTES);
        classDirectory = arguments[0];
        mainPath = arguments[1];
        for (int index = 2; index < arguments.length; index += 2) pathsByClass.put(arguments[index], arguments[index + 1]);
    }

    public static void main(String[] arguments) throws ReflectiveOperationException {
        new Worker(arguments).start();
    }

    @Override
    public void run() {
        try {
            channel.sendReply(Reply.ofEvent("hello"));
            channel.notifyGrader();
            for (Steps currentInterpreter = null; ; ) {
                Items payload = channel.readRequest();
                boolean changesTarget = channel.kind == Channel.SELECT || channel.kind == Channel.SETUP;
                if (changesTarget && processState != null && !processState.isUnchanged()) ProcessState.leaveProcess();
                if (channel.kind == Channel.SELECT) currentInterpreter = interpreters.get((Integer) payload.getItems(0).get(0));
                else if (channel.kind != Channel.SETUP) runCalls(currentInterpreter, payload);
                else if (!runSetup(payload.getItems(0))) return;
                else if (!interpreters.isEmpty()) currentInterpreter = interpreters.get(interpreters.size() - 1);
            }
        } catch (IOException | ReflectiveOperationException error) {
            error.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
    }

    /** Whether further requests follow. */
    private boolean runSetup(Items setup) throws IOException, ReflectiveOperationException {
        Items limits = setup.getItems(7);
        Reply.maxBytes = (Integer) limits.get(0);
        Reply.maxValues = (Integer) limits.get(1);
        Reply.maxDepth = (Integer) limits.get(2);
        maxMessageChars = (Integer) limits.get(3);
        seedsEachCase = (Boolean) setup.get(9);
        generators.seedGenerators();
        if (!setup.get(0).equals("program")) {
            if (streams == null) streams = new Streams((String) setup.get(6));
            if (processState == null) processState = new ProcessState();
            if (setup.get(0).equals("repeated_program")) streams.installProgramStreams();
            else streams.installStreams();
        }
        Members.clearCaches();
        setContextClassLoader(new SolutionLoader(classDirectory, pathsByClass.keySet(), setupCount++));
        Target target = new Target(getContextClassLoader(), pathsByClass, mainPath);
        if (!((String) setup.get(0)).endsWith("program")) return loadTarget(target, setup.getItems(2), (Boolean) setup.get(3));
        return runProgram(target, setup.getItems(5).toArray(new String[0]));
    }

    private boolean runProgram(Target target, String[] arguments) throws IOException, IllegalAccessException {
        Method main = null;
        for (Class<?> owner : target.classes) {
            for (Method method : main == null ? Target.listFunctions(owner) : List.<Method>of()) {
                boolean hasArgumentsParameter = Arrays.equals(method.getParameterTypes(), new Class<?>[] {String[].class});
                if (method.getName().equals("main") && (hasArgumentsParameter || main == null && method.getParameterCount() == 0)) main = method;
            }
        }
        if (main == null) {
            channel.sendEvent("load_error", "no class has `public static void main(String[] args)`", 0);
            return false;
        }
        channel.sendEvent("ready");
        int exitCode = 0;
        try {
            target.invokeCallee(main, null, main.getParameterCount() == 0 ? new Object[0] : new Object[] {arguments});
        } catch (Throwable throwable) {
            System.out.flush();
            channel.sendReply(encodeFailure(throwable));
            if (streams == null || reservedMemory == null || !processState.isUnchanged()) System.exit(1);
            exitCode = 1;
        }
        // A program that leaves a thread or a shutdown hook ends as under plain Java.
        if (streams == null || !processState.isUnchanged()) return false;
        streams.finishProgram();
        channel.sendEvent("exit", exitCode);
        return true;
    }

    private boolean loadTarget(Target target, Items names, boolean isFunction) throws IOException {
        boolean isDefined = false;
        for (Object name : names) isDefined |= target.bindGlobal(isFunction ? "function" : "definition", (String) name, 0).isFound();
        if (!isDefined) {
            channel.sendEvent("symbol_not_found", target.listNames());
            return false;
        }
        try {
            Method function = isFunction ? (Method) target.bindGlobal("function", (String) names.get(0), 0).getMember() : null;
            if (isFunction) Class.forName(function.getDeclaringClass().getName(), true, getContextClassLoader());
        } catch (Throwable throwable) {
            reservedMemory = null;
            Throwable error = unwrapError(throwable);
            Object line = 0;
            for (Object[] frame : listFrames(error)) line = line.equals(0) && frame[0].equals(mainPath) ? frame[1] : line;
            channel.sendEvent("load_error", "a static initialiser threw " + error, line);
            return false;
        }
        interpreters.add(new Steps(target, names));
        streams.resetOutputTracking();
        channel.sendEvent("ready");
        return true;
    }

    private void runCalls(Steps steps, Items calls) throws IOException {
        for (int index = channel.start; index < channel.end; index++) {
            Items call = (Items) calls.set(index, null);
            Reply reply;
            try {
                if (seedsEachCase && (channel.kind == Channel.CALLS || Steps.isFirstStep(call))) generators.seedGenerators();
                reply = Reply.ofValue(channel.kind == Channel.CALLS ? steps.callFunction(call) : steps.runStep(call));
            } catch (Throwable throwable) {
                reply = encodeFailure(throwable);
            }
            streams.finishStep(index);
            channel.sendReply(reply);
        }
        channel.notifyGrader();
    }

    private Reply encodeFailure(Throwable throwable) {
        Throwable error = unwrapError(throwable);
        if (error instanceof Event) return Reply.ofEvent(((Event) error).items);
        if (error instanceof OutOfMemoryError) {
            reservedMemory = null;
            return Reply.ofEvent("out_of_memory");
        }
        String message = Objects.toString(error.getMessage(), "");
        List<String> classes = new ArrayList<>();
        for (Class<?> type = error.getClass(); type != Object.class; type = type.getSuperclass()) {
            Collections.addAll(classes, type.isAnonymousClass() ? type.getName() : type.getSimpleName(), type.getName());
        }
        // Whatever a static initialiser throws is a failure to load, and never the error that a case expects.
        boolean isFromLoading = throwable instanceof LinkageError || throwable.getCause() instanceof LinkageError;
        if (isFromLoading) classes.add("LinkageError");
        return Reply.ofEvent("exception", classes, message.substring(0, Math.min(message.length(), maxMessageChars)), listFrames(error), !isFromLoading);
    }

    private static Throwable unwrapError(Throwable error) {
        boolean isWrapper = error instanceof InvocationTargetException || error instanceof ExceptionInInitializerError;
        return isWrapper && error.getCause() != null ? unwrapError(error.getCause()) : error;
    }

    /** The innermost frames of the student's, each as a path and a line. */
    private List<Object[]> listFrames(Throwable error) {
        List<Object[]> frames = new ArrayList<>();
        for (StackTraceElement frame : error.getStackTrace()) {
            String name = frame.getClassName();
            String path = pathsByClass.get(name.indexOf('$') > 0 ? name.substring(0, name.indexOf('$')) : name);
            if (path != null && frames.size() < MAX_FRAMES) frames.add(new Object[] {path, Math.max(frame.getLineNumber(), 0)});
        }
        return frames;
    }
}
