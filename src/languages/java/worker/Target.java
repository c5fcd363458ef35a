package kata.worker;

import java.lang.reflect.*;
import java.util.*;

/** The student's classes as one setup loaded them, and the bindings of their members. */
final class Target {
    /** The result of a `void` method. */
    static final Object VOID = new Object();
    private static final String[] STANDARD_PACKAGES = {"java.lang.", "java.util.", "java.io.", "java.math.", "java.time."};

    /** Those of the graded file come first. */
    final List<Class<?>> classes = new ArrayList<>();
    private final int mainClassCount;
    private final Map<List<Object>, Binding> bindings = new HashMap<>();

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

    /** The methods with a body that `owner` itself declares. */
    static List<Method> listFunctions(Class<?> owner) {
        List<Method> methods = new ArrayList<>();
        for (Method method : Members.listMethods(owner)) {
            if (!Modifier.isAbstract(method.getModifiers()) && method.getDeclaringClass() == owner) methods.add(method);
        }
        return methods;
    }

    List<String> listNames() {
        List<String> names = new ArrayList<>();
        for (Class<?> type : classes.subList(0, mainClassCount)) {
            names.add(type.getSimpleName());
            for (Method method : listFunctions(type)) names.add(method.getName());
        }
        return names;
    }

    /** Binds a name of the top level, where the functions and static fields of every class are visible. */
    Binding bindGlobal(String operation, String name, int argumentCount) {
        List<Object> key = Arrays.<Object>asList(operation, name, argumentCount);
        if (!bindings.containsKey(key)) bindings.put(key, bindClasses(classes, operation, name, argumentCount));
        return bindings.get(key);
    }

    /** Binds the standard library's class `name`, or returns null. One that no parameter takes is the student's to write. */
    Binding bindStandardClass(String operation, String name, int argumentCount) {
        for (String prefix : STANDARD_PACKAGES) {
            try {
                Class<?> type = Class.forName(prefix + name);
                return isParameterType(type) ? bindClasses(List.<Class<?>>of(type), operation, name, argumentCount) : null;
            } catch (ClassNotFoundException error) {
                continue;
            }
        }
        return null;
    }

    private boolean isParameterType(Class<?> type) {
        List<Executable> callees = new ArrayList<>();
        for (Class<?> owner : classes) {
            callees.addAll(listFunctions(owner));
            Collections.addAll(callees, Members.listConstructors(owner));
        }
        for (Executable callee : callees) {
            for (Class<?> parameterType : callee.getParameterTypes()) {
                if (parameterType != Object.class && parameterType.isAssignableFrom(type)) return true;
            }
        }
        return false;
    }

    private Binding bindClasses(List<Class<?>> owners, String operation, String name, int argumentCount) {
        List<Object> members = new ArrayList<>();
        List<Object[]> descriptions = new ArrayList<>();
        for (Class<?> owner : owners) {
            members.add(owner);
            if (operation.equals("call")) Collections.addAll(members, Members.listConstructors(owner));
            if (!operation.equals("get")) members.addAll(listFunctions(owner));
            for (Field field : Members.listFields(owner)) if (Members.isStatic(field)) members.add(field);
            boolean isInternal = classes.indexOf(owner) >= mainClassCount;
            while (descriptions.size() < members.size()) descriptions.add(Binding.describeMember(members.get(descriptions.size()), isInternal));
        }
        return new Binding(operation, name, argumentCount, "", members, descriptions);
    }

    /** Binds a member of an object, or a static one of a class. */
    Binding bindMember(Object receiver, String operation, String name, int argumentCount) {
        boolean isClass = receiver instanceof Class;
        Class<?> type = isClass ? (Class<?>) receiver : receiver.getClass();
        List<Object> key = Arrays.<Object>asList(operation, name, argumentCount, type, isClass);
        if (bindings.containsKey(key)) return bindings.get(key);
        List<Object> members = new ArrayList<>();
        for (Field field : Members.listFields(type)) if (!isClass || Members.isStatic(field)) members.add(0, field);
        members.addAll(Members.listMethods(type));
        List<Object[]> descriptions = new ArrayList<>();
        for (Object member : members) descriptions.add(Binding.describeMember(member, false));
        bindings.put(key, new Binding(operation, name, argumentCount, type.getSimpleName(), members, descriptions));
        return bindings.get(key);
    }

    /** Without a `receiver`, an instance method gets a new object. */
    Object invokeCallee(Executable callee, Object receiver, Object[] arguments) throws ReflectiveOperationException {
        if (callee instanceof Constructor) {
            Class<?> type = callee.getDeclaringClass();
            if (Modifier.isAbstract(type.getModifiers()) || type.isEnum()) {
                throw new Event("signature_mismatch", "`" + type.getSimpleName() + "` cannot be constructed: it is abstract or an enum");
            }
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
