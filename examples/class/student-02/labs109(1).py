# A sample: counts the ace as the lowest card.
ranks = ["ace", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "jack", "queen", "king"]


def winning_card(cards, trump=None):
    best = cards[0]
    for card in cards:
        if card[1] == best[1] and ranks.index(card[0]) > ranks.index(best[0]):
            best = card
        elif card[1] == trump and best[1] != trump:
            best = card
    return best


def winnerOfTrick(cards, players, trump):
    order = "A23456789TJQK"
    best = cards[0]
    for card in cards:
        if card[1] == best[1] and order.index(card[0]) > order.index(best[0]):
            best = card
        elif card[1] == trump and best[1] != trump:
            best = card
    return players[cards.index(best)] + " wins"
