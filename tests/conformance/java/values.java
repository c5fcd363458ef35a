import java.math.BigInteger;
import java.util.*;

public class Values {
    record Row(String name, int count) {}

    static BigInteger echoInteger(long value) {
        return BigInteger.valueOf(value);
    }

    static double[] echoFloats(double[] values) {
        return values;
    }

    private String echoText(String text) {
        return text;
    }

    static Optional<Boolean> echoOptional(Boolean value) {
        return Optional.ofNullable(value);
    }

    static List<Row> echoRecords(List<Row> rows) {
        return rows;
    }

    static <T> List<List<T>> echoMatrix(List<List<T>> rows) {
        return rows;
    }

    static Map<String, Set<Integer>> echoSetMap(HashMap<String, Set<Integer>> groups) {
        return groups;
    }

    static Map<Byte, String> echoIntegerMap(SortedMap<Byte, String> names) {
        return names;
    }

    static int checkedHalf(int number) {
        if (number % 2 != 0) throw new IllegalArgumentException("an odd number");
        return number / 2;
    }
}
