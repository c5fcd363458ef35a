import random


def generate(seed: int) -> "list[object]":
    """The arguments of one call."""
    rng = random.Random(seed)
    return [[rng.randint(-50, 50) for _ in range(rng.randint(1, 9))]]
