"""Grades the student in the working directory on a whole course, with one test for each case."""

from __future__ import annotations

import importlib
import io
import json
import os
import sys
import unittest
from typing import Any, Callable


class CourseTests(unittest.TestCase):
    pass


def create_test(name: str, case: dict[str, Any]) -> Callable[[unittest.TestCase], None]:
    def run_test(self: unittest.TestCase) -> None:
        self.assertEqual(
            getattr(importlib.import_module(SHARED_MODULE_NAME or name), name)(*case["args"]), case["expected"]
        )

    return run_test


SHARED_MODULE_NAME = "labs" if os.path.exists("labs.py") else None
sys.path.insert(0, ".")
with open(sys.argv[1]) as file:
    for kata, cases in json.load(file).items():
        for index, kata_case in enumerate(cases):
            setattr(CourseTests, f"test_{kata}_{index}", create_test(kata, kata_case))
result = unittest.TextTestRunner(io.StringIO()).run(unittest.defaultTestLoader.loadTestsFromTestCase(CourseTests))
print(result.testsRun - len(result.failures) - len(result.errors))
