# A sample: never sets `best` when the trump was not played.
ranks = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "jack", "queen", "king", "ace"]


def winning_card(cards, trump=None):
    suit = trump if trump else cards[0][1]
    highest = -1
    for card in cards:
        if card[1] == suit and ranks.index(card[0]) > highest:
            highest = ranks.index(card[0])
            best = card
    return best


def winnerOfTrick(cards, players, trump):
    order = "23456789TJQKA"
    best = cards[0]
    for card in cards:
        if card[1] == best[1] and order.index(card[0]) > order.index(best[0]):
            best = card
        elif card[1] == trump and best[1] != trump:
            best = card
    return players[cards.index(best)] + " wins"
