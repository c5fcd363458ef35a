import java.nio.file.Files;
import java.nio.file.Path;

/** One student's grade from a standalone program. Each line holds four cards, the trump and the expected card. */
class Bare {
    public static void main(String[] arguments) throws Exception {
        int score = 0;
        for (String line : Files.readAllLines(Path.of(System.getenv("CALLS").concat(".txt")))) {
            String[] words = line.split(" ");
            String[] card = Solution.winningCard(new String[][] {{words[0], words[1]}, {words[2], words[3]}, {words[4], words[5]}, {words[6], words[7]}}, words[8]);
            if (card[0].equals(words[9]) && card[1].equals(words[10])) score++;
        }
        System.out.println(score);
    }
}
