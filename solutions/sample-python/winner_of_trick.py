from __future__ import annotations

RANKS = "23456789TJQKA"


def winner_of_trick(cards: list[str], players: list[str], trump: str) -> str:
    suit = trump if any(card[1] == trump for card in cards) else cards[0][1]
    seats = [seat for seat, card in enumerate(cards) if card[1] == suit]
    return players[max(seats, key=lambda seat: RANKS.index(cards[seat][0]))] + " wins"
