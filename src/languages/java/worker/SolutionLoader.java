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

    SolutionLoader(String directory) {
        super(SolutionLoader.class.getClassLoader());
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
        return defineClass(name, bytes, 0, bytes.length);
    }
}
