from __future__ import annotations

RANKS = "two three four five six seven eight nine ten jack queen king ace".split()


def winning_card(cards: list[tuple[str, str]], trump: str | None = None) -> tuple[str, str]:
    suit = trump or cards[0][1]
    return max([card for card in cards if card[1] == suit] or cards[:1], key=lambda card: RANKS.index(card[0]))
