# A sample: guesses a rank's name, and misspells a function's.
ranks = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "10", "jack", "queen", "king", "ace"]


def winning_card(cards, trump=None):
    best = cards[0]
    for card in cards:
        if card[1] == best[1] and ranks.index(card[0]) > ranks.index(best[0]):
            best = card
        elif card[1] == trump and best[1] != trump:
            best = card
    return best


def winerOfTrick(cards, players, trump):
    order = "23456789TJQKA"
    best = cards[0]
    for card in cards:
        if card[1] == best[1] and order.index(card[0]) > order.index(best[0]):
            best = card
        elif card[1] == trump and best[1] != trump:
            best = card
    return players[cards.index(best)] + " wins"
