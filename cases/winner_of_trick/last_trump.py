from __future__ import annotations

RANKS = "23456789TJQKA"


def winner_of_trick(cards: list[str], players: list[str], trump: str) -> str:
    best = cards[0]
    for card in cards:
        if card[1] == trump or (card[1] == best[1] and RANKS.index(card[0]) > RANKS.index(best[0])):
            best = card
    return f"{players[cards.index(best)]} wins"
