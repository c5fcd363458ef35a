from __future__ import annotations

import random

RANKS = "two three four five six seven eight nine ten jack queen king ace".split()
SUITS = ["clubs", "diamonds", "hearts", "spades"]
DECK = [(rank, suit) for rank in RANKS for suit in SUITS]


def generate(seed: int) -> list[object]:
    rng = random.Random(seed)
    return [rng.sample(DECK, 4), rng.choice([*SUITS, None])]
