import random


def generate(seed: int) -> dict[str, str]:
    chance = random.Random(seed)
    numbers = [chance.randint(0, 1000) for _ in range(chance.randint(1, 50))]
    return {"stdin": " ".join(map(str, numbers)) + "\n"}
