package kata.worker;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Map;

/** Loads the student's classes. Each setup has its own, and so starts with fresh static state. */
final class SolutionLoader extends ClassLoader {
    private static final Map<String, byte[]> CLASS_FILES = new HashMap<>();
    private final String directory;
    private final int setupIndex;

    SolutionLoader(String directory, int setupIndex) {
        super(SolutionLoader.class.getClassLoader());
        this.setupIndex = setupIndex;
        this.directory = directory;
    }

    static boolean isSolutionClass(Class<?> type) {
        return !type.isArray() && type.getClassLoader() instanceof SolutionLoader;
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        if (!CLASS_FILES.containsKey(name)) {
            File file = new File(directory, name.replace('.', '/') + ".class");
            if (!file.isFile()) throw new ClassNotFoundException(name);
            try (InputStream stream = new FileInputStream(file)) {
                CLASS_FILES.put(name, stream.readAllBytes());
            } catch (IOException error) {
                throw new ClassNotFoundException(name, error);
            }
        }
        byte[] bytes = CLASS_FILES.get(name);
        Class<?> type = defineClass(name, bytes, 0, bytes.length);
        // A constant's hash, and so its position in a HashSet, depends on how many objects were hashed before it.
        if (setupIndex > 0 && type.isEnum()) ProcessState.leaveProcess();
        return type;
    }
}
