from __future__ import annotations

import random

DECK = [rank + suit for rank in "23456789TJQKA" for suit in "CDHS"]
PLAYERS = ["ALgichh", "Bdobd", "Charmolg", "Dbrang", "Erming"]


def generate(seed: int) -> list[object]:
    rng = random.Random(seed)
    count = rng.randint(2, len(PLAYERS))
    return [rng.sample(DECK, count), rng.sample(PLAYERS, count), rng.choice("CDHS")]
