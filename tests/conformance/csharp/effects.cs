public class Solution
{
    public enum Color { Red, DarkGreen }

    public class Point
    {
        public int X { get; set; }
        public int Y { get; set; }
    }

    public static void ReverseInPlace(List<int> items) => items.Reverse();

    public static int SumItems(params int[] items) => items.Sum();

    public static void PrintGreeting(int count)
    {
        Console.Write("Name? ");
        Console.Write(string.Concat(Enumerable.Repeat($"Hello, {Console.ReadLine()}\n", count)));
    }

    public static async Task CopyUpper(string source, string destination) =>
        await File.WriteAllTextAsync(destination, File.ReadAllText(source).ToUpper());

    public ListNode ReverseList(ListNode head)
    {
        ListNode result = null;
        for (; head != null; head = head.next) result = new ListNode(head.val, result);
        return result;
    }

    public TreeNode MirrorTree(TreeNode root) => root == null ? null : new TreeNode(root.val, MirrorTree(root.right), MirrorTree(root.left));

    public static Color ToggleColor(Color color) => color == Color.Red ? Color.DarkGreen : Color.Red;

    public static Point TranslatePoint(Point point) => new() { X = point.X + 1, Y = point.Y + 2 };
}
