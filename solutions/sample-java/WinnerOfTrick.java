public class WinnerOfTrick {
    public static String winnerOfTrick(String[] cards, String[] players, char trump) {
        int best = 0;
        for (int seat = 1; seat < cards.length; seat++) {
            boolean isSameSuit = cards[seat].charAt(1) == cards[best].charAt(1);
            if (isSameSuit ? rank(cards[seat]) > rank(cards[best]) : cards[seat].charAt(1) == trump) best = seat;
        }
        return players[best] + " wins";
    }

    private static int rank(String card) {
        return "23456789TJQKA".indexOf(card.charAt(0));
    }
}
