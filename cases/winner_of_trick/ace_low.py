from __future__ import annotations

RANKS = "A23456789TJQK"


def winner_of_trick(cards: list[str], players: list[str], trump: str) -> str:
    best = max(cards, key=lambda card: (card[1] == trump, card[1] == cards[0][1], RANKS.index(card[0])))
    return f"{players[cards.index(best)]} wins"
