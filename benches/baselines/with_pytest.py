"""One student's grade from pytest: a parametrised test."""

from __future__ import annotations

import json
import os

import pytest
from solution import winning_card

with open(os.environ["CALLS"] + ".json") as file:
    CALLS = json.load(file)


@pytest.mark.parametrize(("cards", "trump", "expected"), CALLS)
def test_winning_card(cards: list[list[str]], trump: str | None, expected: list[str]) -> None:
    assert winning_card([tuple(card) for card in cards], trump) == tuple(expected)
