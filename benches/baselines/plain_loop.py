"""One student's grade, 1 or 0, from a loop in the solution's own process."""

import json
import os

from solution import winning_card


def main() -> None:
    with open(os.environ["CALLS"] + ".json") as file:
        calls = json.load(file)
    failure_count = 0
    for cards, trump, expected in calls:
        failure_count += winning_card([tuple(card) for card in cards], trump) != tuple(expected)
    print(int(failure_count == 0))


main()
