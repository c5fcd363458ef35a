package kata.worker;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.*;
import java.util.stream.BaseStream;

/** A result or an event, in the grader's encoding. */
final class Reply {
    static final int DIGIT_BITS = 15;
    private static final int HEADER_BYTES = 5;
    static final Event RESULT_TOO_LARGE = new Event("result_too_large");
    /** Set by the setup request. */
    static int maxBytes = 1 << 10, maxValues, maxDepth = 10;

    private byte[] bytes = new byte[128];
    private int size;

    private Reply() {
        writeHeader('s', 0);
    }

    static Reply ofValue(Object value) {
        Reply reply = new Reply();
        reply.writeValue(value, 0);
        return reply;
    }

    static Reply ofEvent(Object... items) {
        Reply reply = new Reply();
        reply.writeByte('!');
        reply.writeValue(items, 0);
        return reply;
    }

    void writeTo(OutputStream stream) throws IOException {
        patchHeader(HEADER_BYTES, size - HEADER_BYTES);
        stream.write(bytes, 0, size);
    }

    private void writeByte(int octet) {
        if (size == bytes.length) {
            if (size >= maxBytes + HEADER_BYTES) throw RESULT_TOO_LARGE;
            bytes = Arrays.copyOf(bytes, Math.min(2 * size, maxBytes + HEADER_BYTES));
        }
        bytes[size++] = (byte) octet;
    }

    private void writeLittleEndian(long number, int count) {
        for (int index = 0; index < count; index++) writeByte((int) (number >> 8 * index));
    }

    /** Returns the header's end offset, for `patchHeader`. */
    private int writeHeader(int tag, int number) {
        writeByte(tag);
        writeLittleEndian(number, 4);
        return size;
    }

    private void patchHeader(int headerEnd, int number) {
        for (int index = 0; index < 4; index++) bytes[headerEnd - 4 + index] = (byte) (number >> 8 * index);
    }

    private void writeValue(Object value, int depth) {
        if (depth > maxDepth) throw RESULT_TOO_LARGE;
        if (value == null) writeByte('N');
        else if (value == Target.VOID) writeByte('U');
        else if (value instanceof Boolean) writeByte((Boolean) value ? 'T' : 'F');
        else if (value instanceof CharSequence || value instanceof Character) writeText('u', value.toString());
        else if (value instanceof Number && !SolutionLoader.isSolutionClass(value.getClass())) writeNumber((Number) value);
        else if (value instanceof Enum) writeEnum((Enum<?>) value);
        else if (value instanceof Items) writeContainer((Items) value, depth);
        else if (value.getClass().isArray()) writeArray(value, depth);
        else if (value instanceof Set) writeItems('<', ((Set<?>) value).iterator(), depth);
        else if (value instanceof Map) writeMap((Map<?, ?>) value, depth);
        // A `Path` is an `Iterable` of paths, which would recurse without end.
        else if (value instanceof java.nio.file.Path) writeText('?', value.toString());
        else if (value instanceof Iterable) writeItems('[', ((Iterable<?>) value).iterator(), depth);
        else if (value instanceof Iterator) writeItems('*', (Iterator<?>) value, depth);
        else if (value instanceof BaseStream) writeItems('*', ((BaseStream<?, ?>) value).iterator(), depth);
        else if (value instanceof Map.Entry) writePair((Map.Entry<?, ?>) value, depth);
        else if (value instanceof Optional) writeValue(((Optional<?>) value).orElse(null), depth + 1);
        else if (value instanceof OptionalInt) writeOptional(((OptionalInt) value).stream());
        else if (value instanceof OptionalLong) writeOptional(((OptionalLong) value).stream());
        else if (value instanceof OptionalDouble) writeOptional(((OptionalDouble) value).stream());
        else if (SolutionLoader.isSolutionClass(value.getClass())) writeObject(value, depth);
        else writeText('?', "<a " + value.getClass().getName() + ">");
    }

    private void writeOptional(BaseStream<?, ?> stream) {
        Iterator<?> items = stream.iterator();
        writeValue(items.hasNext() ? items.next() : null, 0);
    }

    private void writeNumber(Number number) {
        if (number instanceof BigInteger) writeInteger((BigInteger) number);
        else if (number instanceof BigDecimal && ((BigDecimal) number).stripTrailingZeros().scale() <= 0)
            writeInteger(((BigDecimal) number).toBigInteger());
        // Convert through the decimal form, so that 0.1f becomes 0.1.
        else if (number instanceof Float) writeFloat(Double.parseDouble(number.toString()));
        else if (number instanceof Double || number.doubleValue() != (double) number.longValue())
            writeFloat(number.doubleValue());
        else if (number.intValue() == number.longValue()) writeHeader('i', number.intValue());
        else writeInteger(BigInteger.valueOf(number.longValue()));
    }

    private void writeFloat(double number) {
        writeByte('g');
        writeLittleEndian(Double.doubleToLongBits(number), 8);
    }

    private void writeInteger(BigInteger number) {
        if (number.bitLength() < Integer.SIZE) {
            writeHeader('i', number.intValue());
            return;
        }
        BigInteger magnitude = number.abs();
        int digitCount = (magnitude.bitLength() + DIGIT_BITS - 1) / DIGIT_BITS;
        writeHeader('l', digitCount * number.signum());
        for (int index = 0; index < digitCount; index++) {
            int digit = 0;
            for (int bitIndex = 0; bitIndex < DIGIT_BITS; bitIndex++) digit |= magnitude.testBit(index * DIGIT_BITS + bitIndex) ? 1 << bitIndex : 0;
            writeLittleEndian(digit, 2);
        }
    }

    /** Java's own encoder would turn a lone surrogate into `?`, which could equal the expected value. */
    private void writeText(int tag, String text) {
        int headerEnd = writeHeader(tag, 0);
        for (int index = 0; index < text.length(); ) {
            int codePoint = text.codePointAt(index);
            index += Character.charCount(codePoint);
            int continuationCount = codePoint < 0x80 ? 0 : codePoint < 0x800 ? 1 : codePoint < 0x10000 ? 2 : 3;
            writeByte(continuationCount == 0 ? codePoint : 0xff80 >> continuationCount | codePoint >> 6 * continuationCount);
            while (continuationCount-- > 0) writeByte(0x80 | codePoint >> 6 * continuationCount & 0x3f);
        }
        patchHeader(headerEnd, size - headerEnd);
    }

    private void writeArray(Object array, int depth) {
        int length = Array.getLength(array);
        writeHeader('[', length);
        for (int index = 0; index < length; index++) writeValue(Array.get(array, index), depth + 1);
    }

    private void writeItems(int tag, Iterator<?> items, int depth) {
        int headerEnd = writeHeader(tag, 0), count = 0;
        for (; items.hasNext(); count++) writeValue(items.next(), depth + 1);
        patchHeader(headerEnd, count);
    }

    private void writePair(Map.Entry<?, ?> entry, int depth) {
        writeItems('(', Arrays.asList(entry.getKey(), entry.getValue()).iterator(), depth);
    }

    private void writeMap(Map<?, ?> map, int depth) {
        writeByte('{');
        for (Map.Entry<?, ?> entry : map.entrySet()) {
            writeValue(entry.getKey(), depth + 1);
            writeValue(entry.getValue(), depth + 1);
        }
        writeByte('0');
    }

    /** An object of one of the student's classes: a node, an iterable, or a record of its fields. */
    private void writeObject(Object object, int depth) {
        List<Field> fields = Members.listInstanceFields(object.getClass());
        Nodes nodes = Nodes.findShape(object.getClass(), "result");
        try {
            if (nodes != null) writeValue(nodes.listValues(object), depth);
            else if (fields.isEmpty()) writeText('?', "<a " + object.getClass().getSimpleName() + ">");
            else {
                Map<String, Object> values = new LinkedHashMap<>();
                for (Field field : fields) values.put(field.getName(), field.get(object));
                writeText('R', object.getClass().getSimpleName());
                writeMap(values, depth);
            }
        } catch (IllegalAccessException error) {
            throw new IllegalStateException(error);
        }
    }

    private void writeEnum(Enum<?> constant) {
        writeText('E', constant.name());
        writeValue(constant.name().equals(constant.toString()) ? null : constant.toString(), 0);
    }

    private void writeContainer(Items items, int depth) {
        if (items.tag != '{') {
            writeItems(items.tag, items.iterator(), depth);
            return;
        }
        writeByte('{');
        for (Object pair : items) for (Object part : (Items) pair) writeValue(part, depth + 1);
        writeByte('0');
    }
}
