package kata.worker;

import java.lang.reflect.*;
import java.util.*;

/** The student's classes as one setup loaded them, and calls to their methods. */
final class Target {
    /** The result of a `void` method. */
    static final Object VOID = new Object();

    /** Those of the graded file come first. */
    final List<Class<?>> classes = new ArrayList<>();
    private final int mainClassCount;
    private final Map<String, List<Method>> overloadCache = new HashMap<>();

    /** `pathsByClass` gives the student's file for each top-level class. */
    Target(ClassLoader loader, Map<String, String> pathsByClass, String mainPath) {
        addClasses(loader, pathsByClass, mainPath, true);
        mainClassCount = classes.size();
        addClasses(loader, pathsByClass, mainPath, false);
    }

    private void addClasses(ClassLoader loader, Map<String, String> pathsByClass, String mainPath, boolean isMain) {
        int index = classes.size();
        for (Map.Entry<String, String> entry : pathsByClass.entrySet()) {
            try {
                if (entry.getValue().equals(mainPath) == isMain) classes.add(Class.forName(entry.getKey(), false, loader));
            } catch (ClassNotFoundException error) {
                continue; // The graded file does not use it.
            }
        }
        for (; index < classes.size(); index++) Collections.addAll(classes, classes.get(index).getDeclaredClasses());
    }

    Class<?> findClass(String name) {
        for (Class<?> type : classes) if (type.getSimpleName().equals(name)) return type;
        for (Class<?> type : classes) {
            if (Members.normalizeName(type.getSimpleName()).equals(Members.normalizeName(name))) return type;
        }
        return null;
    }

    private List<Method> listFunctions(List<Class<?>> owners) {
        List<Method> methods = new ArrayList<>();
        for (Class<?> owner : owners) {
            for (Method method : Members.listMethods(owner)) {
                boolean isConcrete = !Modifier.isAbstract(method.getModifiers());
                if (isConcrete && method.getDeclaringClass() == owner) methods.add(method);
            }
        }
        return methods;
    }

    /** The overloads of the method that implements the function `name`. */
    List<Method> findOverloads(String name) {
        List<Method> overloads = overloadCache.get(name);
        if (overloads != null) return overloads;
        overloads = Members.filterByName(listFunctions(classes.subList(0, mainClassCount)), name);
        if (overloads.isEmpty()) overloads = Members.filterByName(listFunctions(classes), name);
        overloadCache.put(name, overloads);
        return overloads;
    }

    Field findVariable(String name) {
        for (Class<?> owner : classes) {
            for (Field field : Members.filterByName(Members.listFields(owner), name)) if (Members.isStatic(field)) return field;
        }
        return null;
    }

    List<String> listNames() {
        List<String> names = new ArrayList<>();
        for (Class<?> type : classes.subList(0, mainClassCount)) names.add(type.getSimpleName());
        for (Method method : listFunctions(classes.subList(0, mainClassCount))) names.add(method.getName());
        return names;
    }

    /**
     * Calls the best-matching overload: with exactly these values, then with converted ones, then with nulls for the
     * omitted ones. Each of `values` that the call can change is replaced with what it was converted to.
     */
    Object callBestOverload(List<? extends Executable> overloads, Object receiver, List<Object> values) throws ReflectiveOperationException {
        Event firstMismatch = null;
        for (int pass = overloads.size() == 1 ? 1 : 0; pass < 3; pass++) {
            for (Executable overload : overloads) {
                int syntheticCount = overload instanceof Constructor && Members.isInner(overload.getDeclaringClass()) ? 1 : 0;
                if ((overload.getParameterCount() == syntheticCount + values.size()) == (pass == 2)) continue;
                Object[] arguments;
                try {
                    arguments = new Arguments(pass > 0).convertArguments(overload, syntheticCount, values);
                } catch (Event mismatch) {
                    if (firstMismatch == null && pass > 0) firstMismatch = mismatch;
                    continue;
                }
                Object result = invokeCallee(overload, receiver, arguments);
                for (int index = 0; index < values.size() && !overload.isVarArgs(); index++) {
                    Object value = values.get(index), argument = arguments[syntheticCount + index];
                    if (value instanceof String && argument instanceof char[]) values.set(index, new String((char[]) argument));
                    else if (value instanceof Items || argument instanceof StringBuilder) values.set(index, argument);
                }
                return result;
            }
        }
        throw firstMismatch;
    }

    /** Without a `receiver`, an instance method gets a new object. */
    Object invokeCallee(Executable callee, Object receiver, Object[] arguments) throws ReflectiveOperationException {
        if (callee instanceof Constructor) {
            Class<?> type = callee.getDeclaringClass();
            if (Members.isInner(type)) arguments[0] = Members.createInstance(type.getEnclosingClass());
            callee.setAccessible(true);
            return ((Constructor<?>) callee).newInstance(arguments);
        }
        Method method = (Method) callee;
        if (receiver == null && !Members.isStatic(method)) {
            Class<?> owner = method.getDeclaringClass();
            for (Class<?> candidateClass : classes) {
                if (Modifier.isAbstract(owner.getModifiers()) && owner.isAssignableFrom(candidateClass)) owner = candidateClass;
            }
            receiver = Members.createInstance(owner);
        }
        Object result = method.invoke(receiver, arguments);
        return method.getReturnType() == void.class ? VOID : result;
    }
}
