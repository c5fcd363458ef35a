"""One student's grade from gradescope-utils: a unittest method for each case."""

from __future__ import annotations

import json
import os
import unittest
from collections.abc import Callable

from gradescope_utils.autograder_utils.decorators import weight
from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner
from solution import winning_card


class CardTests(unittest.TestCase):
    pass


def create_test(cards: list[list[str]], trump: str | None, expected: list[str]) -> Callable[[CardTests], None]:
    return lambda self: self.assertEqual(winning_card([tuple(card) for card in cards], trump), tuple(expected))


with open(os.environ["CALLS"] + ".json") as file:
    for number, call in enumerate(json.load(file)):
        setattr(CardTests, f"test_{number}", weight(1)(create_test(*call)))
JSONTestRunner().run(unittest.defaultTestLoader.loadTestsFromTestCase(CardTests))
