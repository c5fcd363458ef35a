from __future__ import annotations

RANKS = "two three four five six seven eight nine ten jack queen king ace".split()


def winning_card(cards: list[tuple[str, str]], trump: str | None = None) -> tuple[str, str]:
    best = cards[0]
    for rank, suit in cards[1:]:
        outranks = suit == best[1] and RANKS.index(rank) > RANKS.index(best[0])
        if outranks or (suit == trump and best[1] != trump):
            best = (rank, suit)
    return best
