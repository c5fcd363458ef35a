# A sample: takes the highest card of any suit when no trump was played.
ranks = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "jack", "queen", "king", "ace"]


def winning_card(cards, trump=None):
    if trump is None:
        trump = cards[0][1]
    trumps = [card for card in cards if card[1] == trump]
    if not trumps:
        trumps = cards
    return max(trumps, key=lambda card: ranks.index(card[0]))


def winnerOfTrick(cards, players, trump):
    order = "23456789TJQKA"
    best = cards[0]
    for card in cards:
        if card[1] == best[1] and order.index(card[0]) > order.index(best[0]):
            best = card
        elif card[1] == trump and best[1] != trump:
            best = card
    return players[cards.index(best)] + " wins"
