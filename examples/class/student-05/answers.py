# A sample: returns a list for a tuple, and prints an answer that it should return.
ranks = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "jack", "queen", "king", "ace"]


def winning_card(cards, trump=None):
    best = cards[0]
    for card in cards:
        if card[1] == best[1] and ranks.index(card[0]) > ranks.index(best[0]):
            best = card
        elif card[1] == trump and best[1] != trump:
            best = card
    return [best[0], best[1]]


def winnerOfTrick(cards, players, trump):
    order = "23456789TJQKA"
    best = cards[0]
    for card in cards:
        if card[1] == best[1] and order.index(card[0]) > order.index(best[0]):
            best = card
        elif card[1] == trump and best[1] != trump:
            best = card
    print(players[cards.index(best)] + " wins")
