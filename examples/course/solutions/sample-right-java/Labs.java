import java.io.IOException;
import java.nio.file.*;
import java.util.*;

public class Labs {
    public static void rotate(List<Integer> items) {
        Collections.rotate(items, -1);
    }

    public static ListNode removeDuplicates(ListNode head) {
        if (head == null || head.next == null) return head;
        head.next = removeDuplicates(head.next);
        return head.val == head.next.val ? head.next : head;
    }

    public static void numberLines(String source, String destination) throws IOException {
        List<String> numbered = new ArrayList<>();
        for (String line : Files.readAllLines(Path.of(source))) numbered.add(numbered.size() + 1 + " " + line);
        Files.write(Path.of(destination), numbered);
    }

    public static int digitSum(int n) {
        return n < 10 ? n : n % 10 + digitSum(n / 10);
    }
}
