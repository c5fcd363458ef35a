using System.Numerics;

public record Row(string Name, int Count);

public class Values
{
    public static BigInteger EchoInteger(long value) => value;

    public static double[] EchoFloats(double[] values) => values;

    string EchoText(string text) => text;

    public static bool? EchoOptional(bool? value = null) => value;

    public static IEnumerable<Row> EchoRecords(IList<Row> rows) => rows.Select(row => row);

    public static List<List<T>> EchoMatrix<T>(List<List<T>> rows) => rows;

    public static IDictionary<string, HashSet<int>> EchoSetMap(Dictionary<string, HashSet<int>> groups) => groups;

    public static SortedDictionary<sbyte, string> EchoIntegerMap(SortedDictionary<sbyte, string> names) => names;

    public static int CheckedHalf(int number) => number % 2 == 0 ? number / 2 : throw new ArgumentException("an odd number");
}
