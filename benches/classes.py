"""Seeded courses for the benchmark: `winning_card`, and classes of distinct sample solutions."""

from __future__ import annotations

import json
import random
from pathlib import Path

RANKS = "two three four five six seven eight nine ten jack queen king ace".split()
SUITS = ["clubs", "diamonds", "hearts", "spades"]
DECK = [(rank, suit) for rank in RANKS for suit in SUITS]
HELPER_DIRECTORY = Path(__file__).parent.parent / "cases" / "winning_card"
KATA_HEADER = """function: winning_card
params: {cards: 'list[tuple[str, str]]', trump: str | None}
returns: tuple[str, str]
"""
INCORRECT_FRACTION, LONG_FILE_FRACTION, LONG_FILE_BYTES = 0.3, 0.2, 10_000

# For each language: a solution template parameterized by rank order, and a function template that pads long files.
SOLUTION_TEMPLATES = {
    "py": (
        """RANKS = [%(ranks)s]


def winning_card(cards, trump=None):
    best = cards[0]
    for card in cards[1:]:
        if card[1] == best[1]:
            if RANKS.index(card[0]) > RANKS.index(best[0]):
                best = card
        elif card[1] == trump:
            best = card
    return best
""",
        """
def exercise_%(n)d(items, limit=%(k)d):
    total = 0
    for item in items:
        if item > limit and item %% 2 == 0:
            total += item * %(k)d
    return total
""",
    ),
    "js": (
        """const RANKS = [%(ranks)s];

function winningCard(cards, trump) {
  let best = cards[0];
  for (const card of cards) {
    if (card[1] === best[1] ? RANKS.indexOf(card[0]) > RANKS.indexOf(best[0]) : card[1] === trump) best = card;
  }
  return best;
}

module.exports = { winningCard };
""",
        """
function exercise%(n)d(items, limit = %(k)d) {
  let total = 0;
  for (const item of items) if (item > limit && item %% 2 === 0) total += item * %(k)d;
  return total;
}
""",
    ),
    "rs": (
        """const RANKS: [&str; 13] = [%(ranks)s];

pub fn winning_card(cards: &[(String, String)], trump: Option<&str>) -> (String, String) {
    let rank = |name: &str| RANKS.iter().position(|rank_name| *rank_name == name);
    let mut best = &cards[0];
    for card in cards {
        if if card.1 == best.1 { rank(&card.0) > rank(&best.0) } else { Some(card.1.as_str()) == trump } {
            best = card;
        }
    }
    best.clone()
}
""",
        """
pub fn exercise_%(n)d(items: &[i64]) -> i64 {
    let mut total = 0;
    for item in items {
        if *item > %(k)d && item %% 2 == 0 { total += item * %(k)d; }
    }
    total
}
""",
    ),
    "cpp": (
        """#include <algorithm>
#include <optional>
#include <string>
#include <vector>
using namespace std;

const vector<string> RANKS = {%(ranks)s};

pair<string, string> winning_card(const vector<pair<string, string>>& cards, optional<string> trump) {
    auto rank = [](const string& name) { return find(RANKS.begin(), RANKS.end(), name); };
    auto best = cards[0];
    for (auto& card : cards)
        if (card.second == best.second ? rank(card.first) > rank(best.first) : card.second == trump) best = card;
    return best;
}
""",
        """
long exercise_%(n)d(const vector<long>& items) {
    long total = 0;
    for (long item : items) if (item > %(k)d && item %% 2 == 0) total += item * %(k)d;
    return total;
}
""",
    ),
    "go": (
        """package main

import "slices"

var ranks = []string{%(ranks)s}

func winningCard(cards [][2]string, trump *string) [2]string {
    best := cards[0]
    for _, card := range cards {
        isHigher := slices.Index(ranks, card[0]) > slices.Index(ranks, best[0])
        if card[1] == best[1] && isHigher || card[1] != best[1] && trump != nil && card[1] == *trump { best = card }
    }
    return best
}
""",
        """
func exercise%(n)d(items []int) (total int) {
    for _, item := range items { if item > %(k)d && item %% 2 == 0 { total += item * %(k)d } }
    return total
}
""",
    ),
    "cs": (
        """public class Solution {
    static readonly List<string> Ranks = [%(ranks)s];

    public static string[] WinningCard(string[][] cards, string trump) {
        string[] best = cards[0];
        foreach (string[] card in cards) {
            bool isHigher = Ranks.IndexOf(card[0]) > Ranks.IndexOf(best[0]);
            if (card[1] == best[1] ? isHigher : card[1] == trump) best = card;
        }
        return best;
    }
""",
        """
    static long Exercise%(n)d(long[] items) {
        long total = 0;
        foreach (long item in items) if (item > %(k)d && item %% 2 == 0) total += item * %(k)d;
        return total;
    }
""",
    ),
    "java": (
        """import java.util.List;

public class Solution {
    static final List<String> RANKS = List.of(%(ranks)s);

    public static String[] winningCard(String[][] cards, String trump) {
        String[] best = cards[0];
        for (String[] card : cards) {
            boolean isHigher = RANKS.indexOf(card[0]) > RANKS.indexOf(best[0]);
            if (card[1].equals(best[1]) ? isHigher : card[1].equals(trump)) best = card;
        }
        return best;
    }
""",
        """
    static long exercise%(n)d(long[] items) {
        long total = 0;
        for (long item : items) if (item > %(k)d && item %% 2 == 0) total += item * %(k)d;
        return total;
    }
""",
    ),
}


def write_file(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def list_calls(call_count: int) -> list[list[object]]:
    """The cards, trump and expected result of each call, identical to those of `cases/winning_card/generate.py`."""
    calls: list[list[object]] = []
    for seed in range(call_count):
        rng = random.Random(seed)
        cards, trump = rng.sample(DECK, 4), rng.choice([*SUITS, None])
        suit = trump if any(card[1] == trump for card in cards) else cards[0][1]
        calls.append([cards, trump, max((card for card in cards if card[1] == suit), key=DECK.index)])
    return calls


def write_literal_kata(course: Path, call_count: int, name: str = "winning_card") -> None:
    cases = "".join(
        f"  - args: {json.dumps(call[:2])}\n    expected: {json.dumps(call[2])}\n" for call in list_calls(call_count)
    )
    write_file(course / "cases" / f"{name}.yaml", f"{KATA_HEADER}cases:\n{cases}")


def write_generated_kata(course: Path, call_count: int, has_checker: bool = False) -> None:
    for name in ("reference.py", "generate.py"):
        write_file(course / "cases" / "k" / name, (HELPER_DIRECTORY / name).read_text())
    checker_source = (
        "from reference import winning_card\ndef check(args, result): return result == winning_card(*args)\n"
    )
    write_file(course / "cases" / "k" / "check.py", checker_source)
    case = f"{{generate: k/generate.py, count: {call_count}{', checker: k/check.py' if has_checker else ''}}}"
    write_file(course / "cases" / "winning_card.yaml", f"{KATA_HEADER}reference: k/reference.py\ncases: [{case}]\n")


def write_students(course: Path, student_count: int, extension: str, seed: int) -> list[Path]:
    """Writes a class, and returns each student's file. An incorrect solution has two ranks swapped."""
    rng = random.Random(seed)
    solution_template, padding_template = SOLUTION_TEMPLATES[extension]
    files = []
    for number in range(student_count):
        ranks = list(RANKS)
        if rng.random() < INCORRECT_FRACTION:
            first_index, second_index = rng.sample(range(len(ranks)), 2)
            ranks[first_index], ranks[second_index] = ranks[second_index], ranks[first_index]
        padding_count = LONG_FILE_BYTES // len(padding_template) if rng.random() < LONG_FILE_FRACTION else 1
        text = solution_template % {"ranks": json.dumps(ranks)[1:-1]}
        text += "".join(padding_template % {"n": index, "k": rng.randrange(10**6)} for index in range(padding_count))
        name, suffix = ("Solution", "}\n") if extension in ("java", "cs") else ("solution", "")
        files.append(course / "solutions" / f"s{number:05}" / f"{name}.{extension}")
        write_file(files[-1], text + suffix)
    return files
