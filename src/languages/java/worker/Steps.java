package kata.worker;

import java.lang.reflect.*;
import java.util.*;

/** Interprets the instructions of steps. docs/protocol.md lists the operations. */
final class Steps {
    private static final Object NOT_FOUND = new Object();

    private final Target target;
    private final List<Method> targetOverloads;
    private final Map<Object, Object> variables = new HashMap<>();

    Steps(Target target, List<Method> targetOverloads) {
        this.target = target;
        this.targetOverloads = targetOverloads;
    }

    Object callFunction(List<Object> arguments) throws ReflectiveOperationException {
        return target.callBestOverload(targetOverloads, null, arguments);
    }

    static boolean isFirstStep(Items instructions) {
        return !instructions.isEmpty() && instructions.getItems(0).get(0).equals("reset");
    }

    Object runStep(Items instructions) throws ReflectiveOperationException {
        variables.put("", Target.VOID);
        for (Object item : instructions) {
            Items instruction = (Items) item, operands = instruction.getItems(3), variableIndices = instruction.getItems(4);
            List<Object> values = new ArrayList<>(operands);
            for (Object index : variableIndices) values.set((Integer) index, getOperand(operands.get((Integer) index)));
            Object result = runInstruction((String) instruction.get(0), (String) instruction.get(2), values);
            for (Object index : variableIndices) variables.put(operands.get((Integer) index), values.get((Integer) index));
            variables.put(instruction.get(1), result);
        }
        return variables.getOrDefault("", Target.VOID);
    }

    private Object getOperand(Object name) {
        Object value = variables.get(name);
        return value == Target.VOID ? null : value;
    }

    private Object runInstruction(String operation, String name, List<Object> values) throws ReflectiveOperationException {
        switch (operation) {
            case "reset":
                variables.clear();
                return null;
            case "copy":
                return values.get(0);
            case "list":
                return Items.of('[', values);
            case "tuple":
            case "fraction":
                return Items.of('(', values);
            case "set":
                return Items.of('<', values);
            case "linked_list":
                return Items.of('L', values);
            case "tree":
                return Items.of('B', values);
            case "dict":
                Items pairs = new Items('{');
                for (int index = 0; index < values.size(); index += 2) pairs.add(Items.of('(', values.subList(index, index + 2)));
                return pairs;
            case "get":
                return getGlobal(name);
            case "call":
                return name.isEmpty() ? callFunction(values) : callGlobal(name, values);
            case "equals":
                return areEqual(values.get(0), values.get(1));
            default:
                if (values.get(0) instanceof Items) values.set(0, new Arguments(true).convertValueOrThrow(values.get(0), Object.class));
                return runReceiverOperation(operation, name, values.get(0), values.subList(1, values.size()));
        }
    }

    private Object runReceiverOperation(String operation, String name, Object receiver, List<Object> values) throws ReflectiveOperationException {
        boolean isArray = receiver != null && receiver.getClass().isArray();
        if (operation.equals("str")) return isArray ? Arrays.deepToString(new Object[] {receiver}).replaceAll("^.|.$", "") : String.valueOf(receiver);
        if (receiver == null) throw new Event("member_not_found", name.isEmpty() ? operation : name, "null", List.of());
        switch (operation) {
            case "call_value":
                return callFirstMethod(receiver, values, "apply", "applyAsInt", "applyAsLong", "applyAsDouble", "test", "get", "getAsInt",
                    "getAsLong", "getAsDouble", "getAsBoolean", "accept", "call", "run");
            case "call_method":
                if (!values.isEmpty()) return callFirstMethod(receiver, values, name);
                return getAttribute(receiver, name);
            case "get_attribute":
                return getAttribute(receiver, name);
            case "set_attribute":
                if (findField(receiver, name, true) == null && callMethod(receiver, "set_" + name, values) != NOT_FOUND) return null;
                Field field = findField(receiver, name, false);
                if (field == null) throw createNotFoundEvent(receiver, name);
                field.set(receiver, new Arguments(true).convertValueOrThrow(values.get(0), field.getGenericType()));
                return null;
            case "get_item":
                if (isArray) return Array.get(receiver, resolveIndex(values, Array.getLength(receiver)));
                if (receiver instanceof List) return ((List<?>) receiver).get(resolveIndex(values, ((List<?>) receiver).size()));
                if (receiver instanceof Map) return findMapValue((Map<?, ?>) receiver, values.get(0));
                return callFirstMethod(receiver, values, "get", "charAt", "getItem", "at");
            case "set_item":
                if (!isArray) return callFirstMethod(receiver, values, "set", "put", "setItem");
                Object item = new Arguments(true).convertValueOrThrow(values.get(1), receiver.getClass().getComponentType());
                Array.set(receiver, resolveIndex(values, Array.getLength(receiver)), item);
                return null;
            default:
                if (isArray) return Array.getLength(receiver);
                Object size = findAttribute(receiver, "size"), length = size != NOT_FOUND ? size : findAttribute(receiver, "length");
                if (length == NOT_FOUND) throw createNotFoundEvent(receiver, "size");
                return length;
        }
    }

    private static int resolveIndex(List<Object> values, int length) {
        int index = (Integer) values.get(0);
        return index < 0 ? index + length : index;
    }

    /** A literal key may be an `Integer` where the map has a `Long`, or a string where it has a `Character`. */
    private static Object findMapValue(Map<?, ?> map, Object key) {
        for (Map.Entry<?, ?> entry : map.entrySet()) if (areEqual(entry.getKey(), key)) return entry.getValue();
        return null;
    }

    private static boolean areEqual(Object left, Object right) {
        if (left instanceof Enum && right instanceof String) return Members.normalizeName(((Enum<?>) left).name()).equals(Members.normalizeName((String) right));
        if (left != null && SolutionLoader.isSolutionClass(left.getClass())) return callEquals(left, right);
        boolean hasFloat = left instanceof Double || right instanceof Double;
        if (hasFloat && left instanceof Number && right instanceof Number) return ((Number) left).doubleValue() == ((Number) right).doubleValue();
        return Objects.equals(left, right) || Reply.ofValue(left).hasSameBytes(Reply.ofValue(right));
    }

    /** An overload such as `equals(Point)` would be ignored, by collections too, so it is reported. */
    private static boolean callEquals(Object left, Object right) {
        boolean hasOverload = false, hasOverride = false;
        for (Method method : Members.listMethods(left.getClass())) {
            if (!method.getName().equals("equals") || !SolutionLoader.isSolutionClass(method.getDeclaringClass())) continue;
            if (Arrays.equals(method.getParameterTypes(), new Class<?>[] {Object.class})) hasOverride = true;
            else hasOverload = true;
        }
        if (hasOverload && !hasOverride) throw new Event("member_not_found", "equals(Object)", left.getClass().getSimpleName(), List.of());
        return left.equals(right);
    }

    private Object getGlobal(String name) throws ReflectiveOperationException {
        Class<?> type = target.findClass(name);
        Field field = target.findVariable(name);
        if (field != null && (type == null || field.getName().equals(name))) return field.get(null);
        if (type == null) throw new Event("member_not_found", name, "", target.listNames());
        return type;
    }

    private Object callGlobal(String name, List<Object> values) throws ReflectiveOperationException {
        Class<?> type = target.findClass(name);
        boolean isClassName = type != null && Character.isUpperCase(name.charAt(0));
        if (!isClassName && !target.findOverloads(name).isEmpty()) return target.callBestOverload(target.findOverloads(name), null, values);
        if (type == null) throw new Event("member_not_found", name, "", target.listNames());
        if (Modifier.isAbstract(type.getModifiers()) || type.isEnum()) {
            throw new Event("signature_mismatch", "`" + type.getSimpleName() + "` cannot be constructed: it is abstract, an interface or an enum");
        }
        return target.callBestOverload(Arrays.asList(Members.sortMembers(type.getDeclaredConstructors())), null, values);
    }

    private static Class<?> getReceiverClass(Object receiver) {
        return receiver instanceof Class ? (Class<?>) receiver : receiver.getClass();
    }

    /** `NOT_FOUND` if the receiver has no such method. */
    private Object callMethod(Object receiver, String name, List<Object> values) throws ReflectiveOperationException {
        List<Method> overloads = Members.filterByName(Members.listMethods(getReceiverClass(receiver)), name);
        return overloads.isEmpty() ? NOT_FOUND : target.callBestOverload(overloads, receiver instanceof Class ? null : receiver, values);
    }

    private Object callFirstMethod(Object receiver, List<Object> values, String... names) throws ReflectiveOperationException {
        for (String name : names) {
            Object result = callMethod(receiver, name, values);
            if (result != NOT_FOUND) return result;
        }
        throw createNotFoundEvent(receiver, names[0]);
    }

    private static Field findField(Object receiver, String name, boolean isPublicOnly) {
        Field matchingField = null;
        for (Field field : Members.filterByName(Members.listFields(getReceiverClass(receiver)), name)) {
            boolean isReachable = Members.isStatic(field) || !(receiver instanceof Class);
            if (isReachable && (!isPublicOnly || Modifier.isPublic(field.getModifiers()))) matchingField = field;
        }
        return matchingField;
    }

    /** A method, a getter or a field, in that order. */
    private Object findAttribute(Object receiver, String name) throws ReflectiveOperationException {
        Object result = callMethod(receiver, name, new ArrayList<>());
        if (result == NOT_FOUND) result = callMethod(receiver, "get_" + name, new ArrayList<>());
        if (result == NOT_FOUND) result = callMethod(receiver, "is_" + name, new ArrayList<>());
        Field field = result == NOT_FOUND ? findField(receiver, name, false) : null;
        return field == null ? result : field.get(receiver);
    }

    private Object getAttribute(Object receiver, String name) throws ReflectiveOperationException {
        Object result = findAttribute(receiver, name);
        if (result == NOT_FOUND) throw createNotFoundEvent(receiver, name);
        return result;
    }

    private static Event createNotFoundEvent(Object receiver, String name) {
        List<String> names = new ArrayList<>();
        for (Method method : Members.listMethods(getReceiverClass(receiver))) {
            if (SolutionLoader.isSolutionClass(method.getDeclaringClass())) names.add(method.getName());
        }
        for (Field field : Members.listFields(getReceiverClass(receiver))) names.add(field.getName());
        return new Event("member_not_found", name, getReceiverClass(receiver).getSimpleName(), names);
    }
}
