package kata.worker;

import java.io.DataInputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** The request and reply descriptors. Input from the grader is trusted. */
final class Channel {
    static final int SETUP = 0, CALLS = 1, STEPS = 2, SELECT = 3;

    private static Channel instance;

    private final DataInputStream requests = new DataInputStream(new FileInputStream(openDescriptor(3)));
    private final FileOutputStream notifications = new FileOutputStream(openDescriptor(3));
    private final FileOutputStream replies = new FileOutputStream(openDescriptor(4));
    private final List<String> internedStrings = new ArrayList<>();
    private ByteBuffer requestBuffer;
    /** The kind of the latest request, and the range of its tuples to run. */
    int kind, start, end;

    Channel() throws ReflectiveOperationException {
        instance = this;
    }

    private static FileDescriptor openDescriptor(int number) throws ReflectiveOperationException {
        FileDescriptor descriptor = new FileDescriptor();
        Field field = FileDescriptor.class.getDeclaredField("fd");
        field.setAccessible(true);
        field.setInt(descriptor, number);
        return descriptor;
    }

    void sendReply(Reply reply) throws IOException {
        reply.writeTo(replies);
    }

    /** Sends an event, and notifies the grader. */
    void sendEvent(Object... items) throws IOException {
        sendReply(Reply.ofEvent(items));
        notifyGrader();
    }

    void notifyGrader() throws IOException {
        notifications.write('.');
    }

    /** Waits for the grader's answer. */
    static Items sendQuery(Object... items) {
        try {
            Reply.ofValue(items).writeTo(instance.notifications);
            return instance.readPayload(instance.readBytes(16)).getItems(0);
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    Items readRequest() throws IOException {
        ByteBuffer header = readBytes(16);
        kind = header.getInt(0);
        start = header.getInt(8);
        end = header.getInt(12);
        return readPayload(header);
    }

    private Items readPayload(ByteBuffer header) throws IOException {
        requestBuffer = readBytes(header.getInt(4));
        internedStrings.clear();
        return (Items) decodeValue();
    }

    private ByteBuffer readBytes(int count) throws IOException {
        byte[] bytes = new byte[count];
        requests.readFully(bytes);
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    private Object decodeValue() {
        int tag = requestBuffer.get() & 0xff;
        switch (tag) {
            case 'T':
            case 'F':
                return tag == 'T';
            case 'i':
                return requestBuffer.getInt();
            case 'l':
                return decodeBigInteger();
            case 'g':
                return requestBuffer.getDouble();
            case 'u':
                return decodeString();
            case 't' | 0x80:
                internedStrings.add(decodeString());
                return internedStrings.get(internedStrings.size() - 1);
            case 'r':
                return internedStrings.get(requestBuffer.getInt());
            case '[':
            case '(':
            case '<':
            case '>':
                return decodeItems(tag == '>' ? '<' : tag, requestBuffer.getInt());
            case '{':
                Items pairs = new Items(tag);
                while (requestBuffer.get(requestBuffer.position()) != '0') pairs.add(decodeItems('(', 2));
                requestBuffer.get();
                return pairs;
            default:
                return null;
        }
    }

    private Items decodeItems(int tag, int count) {
        Items items = new Items(tag);
        while (items.size() < count) items.add(decodeValue());
        return items;
    }

    private String decodeString() {
        byte[] bytes = new byte[requestBuffer.getInt()];
        requestBuffer.get(bytes);
        return new String(bytes, StandardCharsets.UTF_8);
    }

    private Number decodeBigInteger() {
        int signedDigitCount = requestBuffer.getInt();
        byte[] magnitude = new byte[Math.abs(signedDigitCount) * 2];
        for (int bitIndex = 0, digit = 0; bitIndex < Math.abs(signedDigitCount) * Reply.DIGIT_BITS; bitIndex++, digit >>= 1) {
            if (bitIndex % Reply.DIGIT_BITS == 0) digit = requestBuffer.getShort();
            magnitude[magnitude.length - 1 - bitIndex / 8] |= (byte) ((digit & 1) << bitIndex % 8);
        }
        BigInteger number = new BigInteger(Integer.signum(signedDigitCount), magnitude);
        return number.bitLength() < Long.SIZE ? (Number) number.longValue() : number;
    }
}
