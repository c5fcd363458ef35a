import java.nio.file.*;
import java.util.*;

class Solution {
    enum Color { RED, DARK_GREEN }

    static class Point {
        int x, y;
    }

    static void reverseInPlace(List<Integer> items) { Collections.reverse(items); }

    static int sumItems(int[] items) { return Arrays.stream(items).sum(); }

    static void printGreeting(int count) {
        System.out.print("Name? ");
        System.out.print(("Hello, " + new Scanner(System.in).nextLine() + "\n").repeat(count));
    }

    static void copyUpper(String source, String destination) throws Exception {
        Files.writeString(Path.of(destination), Files.readString(Path.of(source)).toUpperCase());
    }

    public ListNode reverseList(ListNode head) {
        ListNode result = null;
        for (; head != null; head = head.next) result = new ListNode(head.val, result);
        return result;
    }

    static TreeNode mirrorTree(TreeNode root) {
        return root == null ? null : new TreeNode(root.val, mirrorTree(root.right), mirrorTree(root.left));
    }

    static Color toggleColor(Color color) { return color == Color.RED ? Color.DARK_GREEN : Color.RED; }

    static Point translatePoint(Point point) {
        point.x += 1;
        point.y += 2;
        return point;
    }
}
