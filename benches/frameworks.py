"""Courses whose kata is one test file, each with the commands that run it under its framework alone."""

from __future__ import annotations

import random
from dataclasses import dataclass
from pathlib import Path

from classes import write_file

TEST_COUNT, INCORRECT_FRACTION = 30, 0.2
JUNIT_JAR = "/usr/share/java/junit-platform-console-standalone.jar"
PYTHON_SOLUTION = "# %(id)d\ndef scale(n):\n    return 3 * n + (n %% 7 == 0) * %(error)d\n"


@dataclass
class Framework:
    name: str
    student_count: int
    solution_name: str
    solution_template: str
    test_name: str
    # The file is `header`, then `test_template` for each test, then `footer`.
    header: str
    test_template: str
    footer: str
    # A shell command that prints the number of tests that passed. `$1` is the test file, and `$2` is Python.
    baseline_command: str


FRAMEWORKS = [
    Framework(
        "`unittest`",
        100,
        "scale.py",
        PYTHON_SOLUTION,
        "test_scale.py",
        "import unittest\nfrom scale import scale\nclass ScaleTest(unittest.TestCase):\n",
        "    def test_%(n)d(self):\n        self.assertEqual(scale(%(n)d), %(expected)d)\n",
        "",
        '"$2" -B "$1" -v 2>&1 | grep -c "ok$"',
    ),
    Framework(
        "pytest",
        100,
        "scale.py",
        PYTHON_SOLUTION,
        "test_scale.py",
        "from scale import scale\n",
        "def test_%(n)d():\n    assert scale(%(n)d) == %(expected)d\n",
        "",
        '"$2" -B -m pytest -p no:cacheprovider -v "$1" | grep -c PASSED',
    ),
    Framework(
        "JUnit 5",
        30,
        "Scale.java",
        "// %(id)d\nclass Scale { static int scale(int n) { return 3 * n + (n %% 7 == 0 ? %(error)d : 0); } }\n",
        "ScaleTest.java",
        "import org.junit.jupiter.api.*;\nclass ScaleTest {\n",
        "@Test void test%(n)d() { Assertions.assertEquals(%(expected)d, Scale.scale(%(n)d)); }\n",
        "}\n",
        f'javac -cp {JUNIT_JAR} -d . Scale.java "$1" && java -cp {JUNIT_JAR}:. '
        'org.junit.platform.console.ConsoleLauncher -c ScaleTest | grep "tests successful"',
    ),
    Framework(
        "GoogleTest",
        16,
        "scale.cpp",
        "// %(id)d\nint scale(int n) { return 3 * n + (n %% 7 == 0) * %(error)d; }\n",
        "scale_test.cpp",
        "#include <gtest/gtest.h>\nint scale(int);\n",
        "TEST(Scale, Test%(n)d) { EXPECT_EQ(scale(%(n)d), %(expected)d); }\n",
        "",
        'g++ scale.cpp "$1" -lgtest_main -lgtest -pthread && ./a.out | grep -c " OK "',
    ),
]


def write_course(course: Path, framework: Framework, seed: int) -> tuple[Path, list[Path]]:
    """Returns the test file, and each student's directory."""
    generator, test_file = random.Random(seed), course / "cases" / "scale" / framework.test_name
    tests = "".join(framework.test_template % {"n": n, "expected": 3 * n} for n in range(TEST_COUNT))
    main_guard = 'if __name__ == "__main__":\n    unittest.main()\n' if "import unittest" in framework.header else ""
    write_file(test_file, framework.header + tests + framework.footer + main_guard)
    write_file(test_file.with_name(framework.solution_name), framework.solution_template % {"id": -1, "error": 0})
    case_file = f"reference: scale/{framework.solution_name}\ncases: [{{tests: scale/{framework.test_name}}}]\n"
    write_file(course / "cases" / "scale.yaml", case_file)
    directories = [course / "solutions" / f"s{index:05}" for index in range(framework.student_count)]
    for index, directory in enumerate(directories):
        values = {"id": index, "error": int(generator.random() < INCORRECT_FRACTION)}
        write_file(directory / framework.solution_name, framework.solution_template % values)
    return test_file, directories
