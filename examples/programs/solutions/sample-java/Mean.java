import java.util.Scanner;

public class Mean {
    public static void main(String[] args) {
        Scanner input = new Scanner(System.in);
        int count = 0;
        double sum = 0;
        for (; input.hasNextLong(); count++) sum += input.nextLong();
        if (count == 0) {
            System.out.println("no numbers");
            System.exit(1);
        }
        System.out.printf("count: %d%nmean: %.2f%n", count, sum / count);
    }
}
