"""Seeded courses for the benchmark with more than one function: many katas, programs, classes and notebooks."""

from __future__ import annotations

import json
import random
from pathlib import Path

from classes import write_file

FUNCTION_COUNT, CASE_COUNT, INCORRECT_FRACTION = 40, 15, 0.1

# For each language, four kinds of function from a list of integers to a result. `k` is the kata's constant.
FUNCTION_TEMPLATES = {
    "py": [
        "def task_%(n)d(items):\n    total = 0\n    for item in items:\n        if item > %(k)d:\n"
        "            total += item\n    return total + %(error)d\n",
        'def task_%(n)d(items):\n    """Scales."""\n    return [item * %(k)d + %(error)d for item in items]\n',
        "def task_%(n)d(items):\n    counts = {}\n    for item in items:\n        key = abs(item) %% %(k)d\n"
        "        counts[key] = counts.get(key, 0) + 1\n    return max(counts.values()) + %(error)d\n",
        'def task_%(n)d(items):\n    return "-".join(str(item + %(k)d + %(error)d) for item in sorted(items))\n',
    ],
    "js": [
        "function task_%(n)d(items) {\n  let total = 0;\n  for (const item of items) if (item > %(k)d) total += item;\n"
        "  return total + %(error)d;\n}\n",
        "function task_%(n)d(items) {\n  return items.map((item) => item * %(k)d + %(error)d);\n}\n",
        "function task_%(n)d(items) {\n  const counts = new Map();\n"
        "  for (const key of items.map((item) => Math.abs(item) %% %(k)d))"
        " counts.set(key, (counts.get(key) ?? 0) + 1);\n"
        "  return Math.max(...counts.values()) + %(error)d;\n}\n",
        "function task_%(n)d(items) {\n"
        '  return [...items].sort((a, b) => a - b).map((item) => item + %(k)d + %(error)d).join("-");\n}\n',
    ],
}

# Each reads a count and that many integers, and prints their sum and maximum.
PROGRAM_TEMPLATES = {
    "py": "# %(id)d\ninput(%(prompt)r)\nitems = [int(word) for word in input().split()]\n"
    "print(sum(items) + %(error)d, max(items))\n",
    "js": '// %(id)d\nconst [, ...items] = require("fs").readFileSync(0, "utf8").trim().split(/\\s+/).map(Number);\n'
    "console.log(items.reduce((total, item) => total + item, %(error)d), Math.max(...items));\n",
    "java": """import java.util.*;

public class Main { // %(id)d
    public static void main(String[] args) {
        Scanner scanner = new Scanner(System.in);
        List<Integer> items = new ArrayList<>();
        int total = %(error)d;
        for (int count = scanner.nextInt(); count > 0; count--) items.add(scanner.nextInt());
        for (int item : items) total += item;
        System.out.println(total + " " + Collections.max(items));
    }
}
""",
    "cpp": """#include <algorithm>
#include <iostream>
#include <string>
#include <vector>
using namespace std;

int main() { // %(id)d
    int count, total = %(error)d;
    cin >> count;
    vector<int> items(count);
    for (int& item : items) cin >> item, total += item;
    cout << total << " " << *max_element(items.begin(), items.end()) << endl;
}
""",
    "c": """#include <stdio.h>

int main(void) { // %(id)d
    int count, item, total = %(error)d, largest = -1000;
    for (scanf("%%d", &count); count > 0; count--) {
        scanf("%%d", &item);
        total += item;
        if (item > largest) largest = item;
    }
    printf("%%d %%d\\n", total, largest);
    return 0;
}
""",
}

JAVA_CLASS_TEMPLATE = """public class %(name)s { // %(id)d
    private int total = %(error)d;

    public int add(int amount) {
        return total += amount;
    }
}
"""
JUNIT_TEST_TEMPLATE = """    @org.junit.Test public void test%(name)s_%(n)d() {
        %(name)s c = new %(name)s();
        c.add(%(n)d);
        org.junit.Assert.assertEquals(%(n)d + 3, c.add(3));
    }
"""

COUNTER_TEMPLATE = """class Counter:  # %(id)d
    def __init__(self):
        self.total = 0

    def add(self, amount):
        self.total += amount
        return self.total


def add(total, amount):
    return total + amount
"""


def write_function_course(
    course: Path,
    student_count: int,
    extension: str,
    has_one_file: bool,
    seed: int,
    function_count: int = FUNCTION_COUNT,
) -> list[Path]:
    """Writes a kata for each function, and returns the students' directories. `cases.json` is for the baselines."""
    rng, templates, cases_by_kata = random.Random(seed), FUNCTION_TEMPLATES[extension], {}
    for number in range(function_count):
        scope: dict[str, object] = {}
        exec(FUNCTION_TEMPLATES["py"][number % 4] % {"n": number, "k": number + 2, "error": 0}, scope)
        function = scope[f"task_{number}"]
        assert callable(function)
        inputs = [[rng.randint(-99, 99) for _ in range(rng.randint(1, 12))] for _ in range(CASE_COUNT)]
        cases = cases_by_kata[f"task_{number}"] = [{"args": [items], "expected": function(items)} for items in inputs]
        lines = "".join(f"  - args: {case['args']}\n    expected: {json.dumps(case['expected'])}\n" for case in cases)
        write_file(course / "cases" / f"task_{number}.yaml", f"function: task_{number}\ncases:\n{lines}")
    write_file(course / "cases.json", json.dumps(cases_by_kata))
    directories = [course / "solutions" / f"s{number:05}" for number in range(student_count)]
    for directory in directories:
        files: dict[str, str] = {}
        for number in range(function_count):
            text = templates[number % 4] % {"n": number, "k": number + 2, "error": rng.random() < INCORRECT_FRACTION}
            text += f"exports.task_{number} = task_{number};\n" if extension == "js" else ""
            name = "labs" if has_one_file else f"task_{number}"
            files[name] = files.get(name, f"{'#' if extension == 'py' else '//'} {directory.name}\n") + f"\n{text}"
        for name, text in files.items():
            write_file(directory / f"{name}.{extension}", text)
    return directories


def write_program_course(
    course: Path, student_count: int, case_count: int, extension: str, prompt: str = ""
) -> list[Path]:
    """Returns the students' files. `io/` holds the inputs and outputs for the baselines."""
    rng, cases = random.Random(case_count), []
    for number in range(case_count):
        items = [rng.randint(-99, 99) for _ in range(rng.randint(1, 12))]
        cases.append(
            {"stdin": f"{len(items)}\n{' '.join(map(str, items))}\n", "stdout": f"{sum(items)} {max(items)}\n"}
        )
        write_file(course / "io" / f"{number}.in", cases[-1]["stdin"])
        write_file(course / "io" / f"{number}.out", cases[-1]["stdout"])
    write_file(course / "cases" / "main.yaml", json.dumps({"program": True, "cases": cases}))
    files = [course / "solutions" / f"s{number:05}" / f"Main.{extension}" for number in range(student_count)]
    for number, file in enumerate(files):
        write_file(file, PROGRAM_TEMPLATES[extension] % {"id": number, "error": number % 10 == 9, "prompt": prompt})
    return files


def write_java_class_course(course: Path, student_count: int, class_count: int) -> list[Path]:
    """Each class is a kata and a file. `CourseTest.java` has the same scenarios for JUnit."""
    names, amounts, tests = [f"Counter{number}" for number in range(class_count)], range(1, 11), ""
    for name in names:
        cases = [{"steps": [f"c = {name}()", f"c.add({n})", {"run": "c.add(3)", "expected": n + 3}]} for n in amounts]
        write_file(course / "cases" / f"{name}.yaml", json.dumps({"class": name, "cases": cases}))
        tests += "".join(JUNIT_TEST_TEMPLATE % {"name": name, "n": amount} for amount in amounts)
    write_file(course / "CourseTest.java", f"public class CourseTest {{\n{tests}}}\n")
    directories = [course / "solutions" / f"s{number:05}" for number in range(student_count)]
    for number, directory in enumerate(directories):
        for index, name in enumerate(names):
            is_wrong = (number + 2 * index) % 10 == 9
            write_file(
                directory / f"{name}.java", JAVA_CLASS_TEMPLATE % {"name": name, "id": number, "error": is_wrong}
            )
    return directories


def write_counter_course(course: Path, student_count: int, scenario_count: int, has_steps: bool) -> None:
    """Each scenario is ten steps, or without `has_steps`, ten cases of one call each."""
    if has_steps:
        steps = ["c = Counter()", *({"run": "c.add(3)", "expected": 3 * count} for count in range(1, 10))]
        suite: dict[str, object] = {"class": "Counter", "cases": [{"steps": steps}] * scenario_count}
    else:
        suite = {"function": "add", "cases": [{"args": [n, 3], "expected": n + 3} for n in range(10)] * scenario_count}
    write_file(course / "cases" / "counter.yaml", json.dumps(suite))
    for number in range(student_count):
        write_file(course / "solutions" / f"s{number:05}" / "counter.py", COUNTER_TEMPLATE % {"id": number})


def write_word_list_course(course: Path, call_count: int) -> None:
    """Every generated call gets the same list of words, of about 5 MB."""
    solution_source = "def count_words(words, length):\n    return sum(len(word) == length for word in words[::100])\n"
    words = "WORDS = [f'word{n:08}' * (1 + n % 2) for n in range(220_000)]\n"
    write_file(course / "cases" / "k" / "generate.py", f"{words}def generate(seed):\n    return [WORDS, seed % 30]\n")
    write_file(course / "cases" / "k" / "reference.py", solution_source)
    case = f"{{generate: k/generate.py, count: {call_count}}}"
    write_file(
        course / "cases" / "count_words.yaml", f"function: count_words\nreference: k/reference.py\ncases: [{case}]\n"
    )
    write_file(course / "solutions" / "s00000" / "count_words.py", solution_source)


def convert_to_notebook(file: Path) -> None:
    cells = [
        {"cell_type": "code", "source": cell_source, "outputs": []} for cell_source in file.read_text().split("\n\n")
    ]
    write_file(file.with_suffix(".ipynb"), json.dumps({"cells": cells, "nbformat": 4}))
    file.unlink()
