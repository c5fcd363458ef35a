package kata.worker;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** Loads the student's classes, and then those of the kata's libraries. Each setup has its own, and so starts with fresh static state. */
final class SolutionLoader extends URLClassLoader {
    private static final Map<String, byte[]> CLASS_FILES = new HashMap<>();
    private final String directory;
    private final Set<String> studentClasses;
    private final int setupIndex;

    SolutionLoader(String directory, Set<String> studentClasses, int setupIndex) throws IOException {
        super(listLibraries(), SolutionLoader.class.getClassLoader());
        this.studentClasses = studentClasses;
        this.setupIndex = setupIndex;
        this.directory = directory;
    }

    private static URL[] listLibraries() throws IOException {
        String jarPath = System.getProperty("kata.libraries");
        return jarPath == null ? new URL[0] : new URL[] {new File(jarPath).toURI().toURL()};
    }

    static boolean isSolutionClass(Class<?> type) {
        return !type.isArray() && type.getClassLoader() instanceof SolutionLoader;
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        if (!CLASS_FILES.containsKey(name)) {
            File file = new File(directory, name.replace('.', '/') + ".class");
            // A library's class never stands in for one of the student's that was not compiled.
            if (!file.isFile() && studentClasses.contains(name)) throw new ClassNotFoundException(name);
            if (!file.isFile()) return super.findClass(name);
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
