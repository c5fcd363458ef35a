package kata.worker;

import java.lang.reflect.*;
import java.util.*;

/** The members of a class, in an order that is the same in every run. */
final class Members {
    private static final Map<Class<?>, List<Method>> METHOD_CACHE = new HashMap<>();
    private static final Map<Class<?>, List<Field>> FIELD_CACHE = new HashMap<>();

    private Members() {}

    /** A cached class keeps its loader, and so the previous solution's static fields, reachable. */
    static void clearCaches() {
        METHOD_CACHE.clear();
        FIELD_CACHE.clear();
        Nodes.CACHE.clear();
    }

    /** The callable methods of `type`, and then those that it inherits. */
    static List<Method> listMethods(Class<?> type) {
        List<Method> methods = METHOD_CACHE.get(type);
        if (methods != null) return methods;
        methods = new ArrayList<>();
        boolean isSolutionClass = SolutionLoader.isSolutionClass(type);
        for (Method method : isSolutionClass ? sortMembers(type.getDeclaredMethods()) : type.getDeclaredMethods()) {
            boolean isVisible = isSolutionClass || Modifier.isPublic(method.getModifiers());
            if (isVisible && !method.isSynthetic() && method.trySetAccessible()) methods.add(method);
        }
        if (!isSolutionClass) methods = new ArrayList<>(Arrays.asList(sortMembers(methods.toArray(new Method[0]))));
        if (type.getSuperclass() != null) methods.addAll(listMethods(type.getSuperclass()));
        for (Class<?> interfaceType : type.getInterfaces()) methods.addAll(listMethods(interfaceType));
        METHOD_CACHE.put(type, methods);
        return methods;
    }

    /** The fields that the student declared in `type` and its superclasses, the inherited ones first. */
    static List<Field> listFields(Class<?> type) {
        if (type == null || !SolutionLoader.isSolutionClass(type)) return Collections.emptyList();
        List<Field> fields = FIELD_CACHE.get(type);
        if (fields != null) return fields;
        fields = new ArrayList<>(listFields(type.getSuperclass()));
        for (Field field : type.getDeclaredFields()) {
            if (!field.isSynthetic() && field.trySetAccessible()) fields.add(field);
        }
        FIELD_CACHE.put(type, fields);
        return fields;
    }

    static List<Field> listInstanceFields(Class<?> type) {
        List<Field> fields = new ArrayList<>();
        for (Field field : listFields(type)) if (!isStatic(field)) fields.add(field);
        return fields;
    }

    static boolean isStatic(Member member) {
        return Modifier.isStatic(member.getModifiers());
    }

    static Constructor<?>[] listConstructors(Class<?> type) {
        return sortMembers(SolutionLoader.isSolutionClass(type) ? type.getDeclaredConstructors() : type.getConstructors());
    }

    /** The constructor of an inner class takes the enclosing object first. */
    static int countSyntheticParameters(Executable callee) {
        return callee instanceof Constructor && isInner(callee.getDeclaringClass()) ? 1 : 0;
    }

    static boolean isInner(Class<?> type) {
        return type.isMemberClass() && !Modifier.isStatic(type.getModifiers());
    }

    /** Reflection's own order can differ from run to run. Sorts by visibility, then by parameter count. */
    private static <T extends Executable> T[] sortMembers(T[] members) {
        Arrays.sort(members, new Comparator<T>() {
            @Override
            public int compare(T left, T right) {
                int order = Boolean.compare(Modifier.isPublic(right.getModifiers()), Modifier.isPublic(left.getModifiers()));
                if (order == 0) order = left.getParameterCount() - right.getParameterCount();
                if (order == 0) order = left.getName().compareTo(right.getName());
                return order != 0 ? order : Arrays.toString(left.getParameterTypes()).compareTo(Arrays.toString(right.getParameterTypes()));
            }
        });
        return members;
    }

    static Object createInstance(Class<?> type) throws ReflectiveOperationException {
        try {
            boolean isInner = isInner(type);
            Constructor<?> constructor = isInner ? type.getDeclaredConstructor(type.getEnclosingClass()) : type.getDeclaredConstructor();
            constructor.setAccessible(true);
            return isInner ? constructor.newInstance(createInstance(type.getEnclosingClass())) : constructor.newInstance();
        } catch (NoSuchMethodException | InstantiationException error) {
            throw new Event("signature_mismatch", "`" + type.getSimpleName() + "` cannot be constructed without arguments; make the method static");
        }
    }
}
