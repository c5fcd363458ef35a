import java.util.Collections;
import java.util.Comparator;
import java.util.List;

public class WinningCard {
    private static final List<String> RANKS = List.of(
        "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "jack", "queen", "king", "ace");

    public static String[] winningCard(List<String[]> cards, String trump) {
        String lead = cards.get(0)[1];
        Comparator<String[]> strength = Comparator.<String[], Boolean>comparing(card -> card[1].equals(trump))
            .thenComparing(card -> card[1].equals(lead))
            .thenComparing(card -> RANKS.indexOf(card[0]));
        return Collections.max(cards, strength);
    }
}
