package kata.worker;

import java.lang.reflect.*;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.*;

/** Converts the grader's values to the types of a method's parameters. */
final class Arguments {
    /** A value cannot be converted to a type. */
    static final class TypeMismatchException extends Exception {
        private static final long serialVersionUID = 1;

        TypeMismatchException() {
            super(null, null, false, false);
        }
    }

    private static final TypeMismatchException MISMATCH = new TypeMismatchException();
    private static final Class<?>[] COLLECTION_TYPES = {
        ArrayList.class, LinkedHashSet.class, LinkedList.class, TreeSet.class, ArrayDeque.class, Stack.class,
        PriorityQueue.class
    };
    private static final Class<?>[] MAP_TYPES = {LinkedHashMap.class, TreeMap.class, Hashtable.class};
    private static final Map<String, Object> CANONICAL_NAMES = new HashMap<>();

    /** Whether a value may change its kind: an integer to a `double`, text to a `char`, a list to a `Set`. */
    private final boolean isLenient;

    Arguments(boolean isLenient) {
        this.isLenient = isLenient;
    }

    /** A synthetic parameter gets null, as one whose argument is omitted does. */
    Object[] convertArguments(Executable callee, List<Object> values) throws ReflectiveOperationException {
        Type[] types = callee.getGenericParameterTypes();
        int syntheticCount = Members.countSyntheticParameters(callee), parameterCount = callee.getParameterCount() - syntheticCount;
        if (isSpread(callee, values)) {
            if (!isLenient) throw new Event();
            Items varargs = Items.of('[', values.subList(parameterCount - 1, values.size()));
            values = new ArrayList<>(values.subList(0, parameterCount - 1));
            values.add(varargs);
        }
        Object[] arguments = new Object[syntheticCount + parameterCount];
        for (int index = 0; index < parameterCount; index++) {
            boolean isSupplied = index < values.size();
            Type type = types[types.length - parameterCount + index];
            try {
                // A null in place of a missing argument would hide a wrong signature.
                requireMatch(isSupplied || callee instanceof Method);
                arguments[syntheticCount + index] = convertValue(isSupplied ? values.get(index) : null, type);
            } catch (TypeMismatchException mismatch) {
                throw new Event("signature_mismatch", "in " + describeCallee(callee) + ", parameter " + (index + 1) + " has the type `" + formatType(type) + "`, "
                    + (isSupplied ? "which does not accept " + describeValue(values.get(index)) : "but the case omits that argument; add an overload without the parameter"));
            }
        }
        return arguments;
    }

    /** Whether the last of `values` are the items of a varargs parameter, as opposed to its array. */
    private static boolean isSpread(Executable callee, List<Object> values) {
        int lastIndex = callee.getParameterCount() - Members.countSyntheticParameters(callee) - 1;
        if (!callee.isVarArgs() || values.size() != lastIndex + 1) return callee.isVarArgs() && values.size() >= lastIndex;
        Object lastValue = values.get(lastIndex);
        return !(lastValue instanceof Items) && (lastValue == null || !lastValue.getClass().isArray());
    }

    /** Replaces each of `values` that `callee` can have changed with its argument. */
    static void updateValues(Executable callee, Object[] arguments, List<Object> values) {
        int syntheticCount = Members.countSyntheticParameters(callee);
        int count = isSpread(callee, values) ? arguments.length - syntheticCount - 1 : values.size();
        for (int index = 0; index < count; index++) {
            Object value = values.get(index), argument = arguments[syntheticCount + index];
            if (value instanceof String && argument instanceof char[]) values.set(index, new String((char[]) argument));
            else if (value instanceof Items || argument instanceof StringBuilder) values.set(index, argument);
        }
    }

    private static boolean isSameName(String left, String right) {
        return left.equals(right) || getCanonicalName(left).equals(getCanonicalName(right));
    }

    private static Object getCanonicalName(String name) {
        if (!CANONICAL_NAMES.containsKey(name)) CANONICAL_NAMES.put(name, Channel.sendQuery("normalize", name).get(0));
        return CANONICAL_NAMES.get(name);
    }

    Object convertValueOrThrow(Object value, Type type) throws ReflectiveOperationException {
        try {
            return convertValue(value, type);
        } catch (TypeMismatchException mismatch) {
            throw new Event("signature_mismatch", "the type `" + formatType(type) + "` does not accept " + describeValue(value));
        }
    }

    private static String describeCallee(Executable callee) {
        return "`" + (callee instanceof Method ? callee.getName() : callee.getDeclaringClass().getSimpleName()) + "`";
    }

    private static String formatType(Type type) {
        return type.getTypeName().replaceAll("\\w+[.$]", "");
    }

    private static String describeValue(Object value) {
        if (value instanceof Items) return ((Items) value).tag == '{' ? "the given mapping" : "the given list";
        if (value instanceof BigInteger) return "an integer of over 64 bits";
        if (value == null || value instanceof Number || value instanceof Boolean) return String.valueOf(value);
        return value instanceof String ? "the given string" : "an object of the class `" + value.getClass().getSimpleName() + "`";
    }

    private static Type resolveBound(Type type) {
        if (type instanceof TypeVariable) return eraseType(((TypeVariable<?>) type).getBounds()[0]);
        if (!(type instanceof WildcardType)) return type;
        Type[] lowerBounds = ((WildcardType) type).getLowerBounds();
        return resolveBound(lowerBounds.length > 0 ? lowerBounds[0] : ((WildcardType) type).getUpperBounds()[0]);
    }

    private static Class<?> eraseType(Type type) {
        if (type instanceof Class) return (Class<?>) type;
        if (type instanceof ParameterizedType) return (Class<?>) ((ParameterizedType) type).getRawType();
        if (type instanceof GenericArrayType) return Array.newInstance(eraseType(getComponentType(type)), 0).getClass();
        return eraseType(resolveBound(type));
    }

    private static Type getComponentType(Type array) {
        return array instanceof Class ? ((Class<?>) array).getComponentType()
                                      : ((GenericArrayType) array).getGenericComponentType();
    }

    private static Type getTypeArgument(Type type, int index) {
        return type instanceof ParameterizedType ? ((ParameterizedType) type).getActualTypeArguments()[index]
                                                 : Object.class;
    }

    private static void requireMatch(boolean condition) throws TypeMismatchException {
        if (!condition) throw MISMATCH;
    }

    private Object convertValue(Object value, Type declaredType) throws TypeMismatchException, ReflectiveOperationException {
        Type type = resolveBound(declaredType);
        Class<?> rawType = eraseType(type);
        if (rawType == Optional.class) return Optional.ofNullable(value == null ? null : convertValue(value, getTypeArgument(type, 0)));
        if (rawType == OptionalInt.class)
            return value == null ? OptionalInt.empty() : OptionalInt.of((Integer) convertValue(value, int.class));
        if (rawType == OptionalLong.class)
            return value == null ? OptionalLong.empty() : OptionalLong.of((Long) convertValue(value, long.class));
        if (rawType == OptionalDouble.class)
            return value == null ? OptionalDouble.empty() : OptionalDouble.of((Double) convertValue(value, double.class));
        if (value instanceof Items) return convertItems((Items) value, type, rawType);
        if (value == null ? !rawType.isPrimitive() : rawType.isInstance(value)) return value;
        if (value instanceof Character) return rawType == char.class ? value : convertValue(value.toString(), type);
        if (value instanceof Float && rawType != float.class) return convertValue(((Float) value).doubleValue(), type);
        if (value instanceof Collection && isLenient) return convertValue(Items.of('[', (Collection<?>) value), type);
        if (value instanceof Float) return value;
        if (value instanceof Number) return convertNumber((Number) value, rawType);
        if (value instanceof String && isLenient) return convertText((String) value, rawType);
        requireMatch(value instanceof Boolean && rawType == boolean.class);
        return value;
    }

    private Object convertNumber(Number number, Class<?> rawType) throws TypeMismatchException {
        boolean isFloat = number instanceof Double;
        if (rawType == double.class || rawType == Double.class) {
            requireMatch(isFloat || isLenient);
            return number.doubleValue();
        }
        requireMatch(!isFloat || isLenient);
        if (isLenient && (rawType == float.class || rawType == Float.class)) return number.floatValue();
        requireMatch(!isFloat || Double.isFinite(number.doubleValue()));
        if (isLenient && rawType == BigDecimal.class) return new BigDecimal(number.toString());
        requireMatch(!isFloat || number.doubleValue() % 1 == 0);
        if (number instanceof Integer && rawType == int.class) return number;
        BigInteger integer = isFloat ? new BigDecimal(number.doubleValue()).toBigInteger()
            : number instanceof BigInteger ? (BigInteger) number : BigInteger.valueOf(number.longValue());
        int bitCount = integer.bitLength();
        if (bitCount < Byte.SIZE && (rawType == byte.class || rawType == Byte.class)) return integer.byteValue();
        if (bitCount < Short.SIZE && (rawType == short.class || rawType == Short.class)) return integer.shortValue();
        if (bitCount < Integer.SIZE && (rawType == int.class || rawType == Integer.class)) return integer.intValue();
        if (bitCount < Long.SIZE && (rawType == long.class || rawType == Long.class)) return integer.longValue();
        requireMatch(rawType == BigInteger.class);
        return integer;
    }

    private Object convertText(String text, Class<?> rawType) throws TypeMismatchException {
        if (text.length() == 1 && (rawType == char.class || rawType == Character.class)) return text.charAt(0);
        if (rawType == char[].class) return text.toCharArray();
        if (rawType == StringBuilder.class) return new StringBuilder(text);
        requireMatch(rawType.isEnum());
        Object matchingConstant = null;
        for (Object constant : rawType.getEnumConstants()) {
            String name = ((Enum<?>) constant).name();
            if (name.equals(text) || matchingConstant == null && isSameName(name, text)) matchingConstant = constant;
        }
        requireMatch(matchingConstant != null);
        return matchingConstant;
    }

    @SuppressWarnings("unchecked")
    private Object convertItems(Items items, Type type, Class<?> rawType) throws TypeMismatchException, ReflectiveOperationException {
        boolean isLinked = items.tag == 'L' || items.tag == 'B', canBeNodes = isLinked || isLenient && items.tag == '[';
        Nodes nodes = canBeNodes && SolutionLoader.isSolutionClass(rawType) ? Nodes.findShape(rawType, isLinked ? String.valueOf((char) items.tag) : "") : null;
        if (nodes != null) {
            List<Object> values = new ArrayList<>();
            int typeVariableIndex = Arrays.asList(rawType.getTypeParameters()).indexOf(nodes.value.getGenericType());
            Type valueType = typeVariableIndex < 0 ? nodes.value.getGenericType() : getTypeArgument(type, typeVariableIndex);
            for (Object item : items) values.add(item == null && nodes.tag == 'B' ? null : convertValue(item, valueType));
            return nodes.linkNodes(values);
        }
        if (SolutionLoader.isSolutionClass(rawType)) return convertRecord(items.tag == '{' ? orderValuesByField(items, rawType) : items, type, rawType);
        if (items.tag == '{' && (rawType == Object.class || Map.class.isAssignableFrom(rawType))) {
            Map<Object, Object> map = (Map<Object, Object>) createContainer(rawType, MAP_TYPES);
            for (Object pair : items) {
                map.put(convertValue(((Items) pair).get(0), getTypeArgument(type, 0)), convertValue(((Items) pair).get(1), getTypeArgument(type, 1)));
            }
            return map;
        }
        requireMatch(isLenient || items.tag != '{' && (rawType == Object.class || Set.class.isAssignableFrom(rawType) == (items.tag == '<')));
        if (rawType.isArray()) {
            Object array = Array.newInstance(rawType.getComponentType(), items.size());
            for (int index = 0; index < items.size(); index++) Array.set(array, index, convertValue(items.get(index), getComponentType(type)));
            return array;
        }
        if (Map.Entry.class.isAssignableFrom(rawType)) {
            requireMatch(items.size() == 2);
            Map.Entry<?, ?> entry =
                new AbstractMap.SimpleEntry<>(convertValue(items.get(0), getTypeArgument(type, 0)), convertValue(items.get(1), getTypeArgument(type, 1)));
            return rawType.isInstance(entry) ? entry : new AbstractMap.SimpleImmutableEntry<>(entry);
        }
        Collection<Object> collection = rawType == Object.class && items.tag == '<' ? new LinkedHashSet<>()
                                                                                 : (Collection<Object>) createContainer(rawType, COLLECTION_TYPES);
        for (Object item : items) collection.add(convertValue(item, getTypeArgument(type, 0)));
        return collection;
    }

    private static Object createContainer(Class<?> rawType, Class<?>[] candidateTypes) throws TypeMismatchException, ReflectiveOperationException {
        for (Class<?> candidateType : candidateTypes) {
            if (rawType.isAssignableFrom(candidateType)) return candidateType.getConstructor().newInstance();
        }
        throw MISMATCH;
    }

    /** A record, or any class of the student's with a constructor that takes the items. */
    private Object convertRecord(Items items, Type type, Class<?> rawType) throws TypeMismatchException, ReflectiveOperationException {
        requireMatch(!rawType.isEnum() && !Modifier.isAbstract(rawType.getModifiers()));
        int syntheticCount = Members.isInner(rawType) ? 1 : 0;
        for (Constructor<?> constructor : Members.listConstructors(rawType)) {
            Parameter[] parameters = constructor.getParameters();
            if (parameters.length != syntheticCount + items.size()) continue;
            Type[] genericTypes = constructor.getGenericParameterTypes();
            Object[] arguments = new Object[parameters.length];
            try {
                for (int index = 0; index < items.size(); index++) {
                    Type declaredType = genericTypes[genericTypes.length - items.size() + index];
                    int typeVariableIndex = Arrays.asList(rawType.getTypeParameters()).indexOf(declaredType);
                    arguments[syntheticCount + index] = convertValue(items.get(index), typeVariableIndex < 0 ? declaredType : getTypeArgument(type, typeVariableIndex));
                }
            } catch (TypeMismatchException mismatch) {
                continue;
            }
            if (syntheticCount == 1) arguments[0] = Members.createInstance(rawType.getEnclosingClass());
            constructor.setAccessible(true);
            return constructor.newInstance(arguments);
        }
        List<Field> fields = Members.listInstanceFields(rawType);
        requireMatch(isLenient && !fields.isEmpty() && fields.size() == items.size());
        Object object = Members.createInstance(rawType);
        for (int index = 0; index < fields.size(); index++) fields.get(index).set(object, convertValue(items.get(index), fields.get(index).getGenericType()));
        return object;
    }

    /** The values of `mapping` in the order of the fields that its keys name. */
    private static Items orderValuesByField(Items mapping, Class<?> rawType) throws TypeMismatchException {
        Items values = new Items('(');
        for (Field field : Members.listInstanceFields(rawType)) {
            for (Object pair : mapping) {
                String key = String.valueOf(((Items) pair).get(0));
                if (isSameName(key, field.getName())) values.add(((Items) pair).get(1));
            }
        }
        requireMatch(values.size() == mapping.size());
        return values;
    }
}
