from __future__ import annotations


def winning_card(cards: list[tuple[str, str]], trump: str | None = None) -> tuple[str, str]:
    suit = trump if any(card[1] == trump for card in cards) else cards[0][1]
    return max(card for card in cards if card[1] == suit)
