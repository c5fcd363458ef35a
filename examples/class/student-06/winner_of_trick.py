def winnerOfTrick(cards, players, trump):
    order = "23456789TJQKA"
    best = cards[0]
    for card in cards:
        if card[1] == best[1] and order.index(card[0]) > order.index(best[0]):
            best = card
        elif card[1] == trump:
            best = card
    return players[cards.index(best)] + " wins"
