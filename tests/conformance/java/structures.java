import java.util.Map;

public class Structures {
    record Point(int x, int y) {}

    static class ListNode {
        int val;
        ListNode next;
    }

    static class TreeNode {
        int val;
        TreeNode left, right;
    }

    static Point createPoint(int x) {
        return new Point(x, 2);
    }

    static Map<String, Integer> echoMapping(Map<String, Integer> counts) {
        return counts;
    }

    static ListNode dropHead(ListNode head) {
        return head.next;
    }

    static TreeNode getRightSubtree(TreeNode root) {
        return root.right;
    }

    static int rejectNumber(int number) {
        throw new IllegalArgumentException("rejected");
    }
}
