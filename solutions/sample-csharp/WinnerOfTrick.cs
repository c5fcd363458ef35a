public static class Trick
{
    public static string WinnerOfTrick(string[] cards, string[] players, char trump)
    {
        int best = 0;
        for (int seat = 1; seat < cards.Length; seat++)
        {
            bool isSameSuit = cards[seat][1] == cards[best][1];
            if (isSameSuit ? GetRank(cards[seat]) > GetRank(cards[best]) : cards[seat][1] == trump) best = seat;
        }
        return $"{players[best]} wins";
    }

    static int GetRank(string card) => "23456789TJQKA".IndexOf(card[0]);
}
