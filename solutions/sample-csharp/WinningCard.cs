public static class Cards
{
    static readonly List<string> Ranks =
        ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "jack", "queen", "king", "ace"];

    public static (string Rank, string Suit) WinningCard(List<(string Rank, string Suit)> cards, string? trump) =>
        cards.MaxBy(card => (card.Suit == trump, card.Suit == cards[0].Suit, Ranks.IndexOf(card.Rank)));
}
