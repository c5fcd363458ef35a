# A sample: counts the ace as the lowest card, as student-02 does, in other code.
RANKS = "ace two three four five six seven eight nine ten jack queen king".split()


def winning_card(cards, trump=None):
    suits = [suit for _, suit in cards]
    winning_suit = trump if trump in suits else suits[0]
    candidates = [card for card in cards if card[1] == winning_suit]
    return sorted(candidates, key=lambda card: RANKS.index(card[0]))[-1]


def winnerOfTrick(cards, players, trump):
    def strength(index):
        rank, suit = cards[index]
        return (suit == trump, suit == cards[0][1], "23456789TJQKA".index(rank))

    return players[max(range(len(cards)), key=strength)] + " wins"
