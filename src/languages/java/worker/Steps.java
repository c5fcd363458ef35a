package kata.worker;

import java.lang.reflect.*;
import java.util.*;

/** Interprets the instructions of steps. docs/protocol.md lists the operations. */
final class Steps {
    private final Target target;
    /** The top-level names of the kata. */
    private final Items names;
    private final Map<Object, Object> variables = new HashMap<>();

    Steps(Target target, Items names) {
        this.target = target;
        this.names = names;
    }

    Object callFunction(List<Object> arguments) throws ReflectiveOperationException {
        return target.bindGlobal("function", (String) names.get(0), arguments.size()).invokeMember(target, null, arguments);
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
            case "call":
                return name.isEmpty() ? callFunction(values) : bindGlobal(operation, name, values.size()).invokeMember(target, null, values);
            case "equals":
                return areEqual(values.get(0), values.get(1));
            default:
                if (values.get(0) instanceof Items) values.set(0, new Arguments(true).convertValueOrThrow(values.get(0), Object.class));
                return runReceiverOperation(operation, name, values.get(0), values.subList(1, values.size()));
        }
    }

    private Binding bindGlobal(String operation, String name, int argumentCount) {
        Binding binding = target.bindGlobal(operation, name, argumentCount);
        if (binding.isFound() || target.bindGlobal("definition", name, 0).isFound()) return binding;
        Binding standardBinding = target.bindStandardClass(operation, name, argumentCount);
        return standardBinding == null ? binding : standardBinding;
    }

    private Object runReceiverOperation(String operation, String name, Object receiver, List<Object> values) throws ReflectiveOperationException {
        boolean isArray = receiver != null && receiver.getClass().isArray();
        if (operation.equals("str")) return isArray ? Arrays.deepToString(new Object[] {receiver}).replaceAll("^.|.$", "") : String.valueOf(receiver);
        if (receiver == null) throw new Event("member_not_found", name.isEmpty() ? operation : name, "null", List.of());
        if (isArray && operation.equals("len")) return Array.getLength(receiver);
        if (operation.endsWith("_item") && !SolutionLoader.isSolutionClass(receiver.getClass())) {
            if (receiver instanceof Map && values.size() == 1) return getMapValue((Map<?, ?>) receiver, values.get(0));
            if (receiver instanceof List) values = replaceIndex(values, ((List<?>) receiver).size());
            if (receiver instanceof CharSequence) values = replaceIndex(values, ((CharSequence) receiver).length());
            if (isArray) return accessArray(receiver, replaceIndex(values, Array.getLength(receiver)));
        }
        return target.bindMember(receiver, operation, name, values.size()).invokeMember(target, receiver instanceof Class ? null : receiver, values);
    }

    private static Object accessArray(Object array, List<Object> values) throws ReflectiveOperationException {
        if (values.size() == 1) return Array.get(array, (Integer) values.get(0));
        Array.set(array, (Integer) values.get(0), new Arguments(true).convertValueOrThrow(values.get(1), array.getClass().getComponentType()));
        return null;
    }

    private static List<Object> replaceIndex(List<Object> values, int length) {
        List<Object> resolvedValues = new ArrayList<>(values);
        resolvedValues.set(0, findIndex(length, values.get(0)));
        return resolvedValues;
    }

    private static Object getMapValue(Map<?, ?> map, Object key) {
        return map.values().toArray()[findIndex(map.keySet().toArray(), key)];
    }

    /** `domain` is a sequence's length or a mapping's keys. */
    private static int findIndex(Object domain, Object key) {
        Items answer = Channel.sendQuery("index", domain, key);
        if (answer.get(0) == null) throw new Event(answer.getItems(1).toArray());
        return (Integer) answer.get(0);
    }

    private static boolean areEqual(Object left, Object right) {
        if (left != null && SolutionLoader.isSolutionClass(left.getClass()) && !(left instanceof Enum)) return callEquals(left, right);
        return Objects.equals(left, right) || (Boolean) Channel.sendQuery("equals", left, right, false).get(0);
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
}
