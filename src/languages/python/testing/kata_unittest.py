"""The adapter for `unittest`."""

from __future__ import annotations

import contextlib
import importlib.util
import os
import sys
import traceback
import unittest
from typing import Any, Iterator

from kata_events import Reporter, format_operands, send_event

# The arguments of each assertion that compares two values.
OPERAND_NAMES = (("first", "second"), ("list1", "list2"), ("d1", "d2"), ("set1", "set2"), ("seq1", "seq2"))


def preload_modules() -> None:
    for name in ("unittest.mock", "gradescope_utils.autograder_utils.decorators"):
        with contextlib.suppress(ImportError):
            importlib.import_module(name)


def find_operands(error: BaseException) -> list[str] | None:
    for frame, _ in traceback.walk_tb(error.__traceback__):
        name = frame.f_code.co_name
        if "__unittest" in frame.f_globals and name.endswith("Equal") and "Not" not in name and "Count" not in name:
            for left, right in OPERAND_NAMES:
                if left in frame.f_locals:
                    return format_operands(frame.f_locals[left], frame.f_locals[right])
    return None


def get_function(test: unittest.TestCase) -> object:
    return getattr(test, getattr(test, "_testMethodName", ""), None)


class EventResult(unittest.TestResult):
    def __init__(self, reporter: Reporter) -> None:
        super().__init__()
        self.reporter = reporter
        self.running_id: str | None = None

    def get_id(self, test: unittest.TestCase) -> str:
        """Outside a test, `test` stands for a fixture, and its id is such as `setUpClass (module.Class)`."""
        return self.running_id or test.id().partition("(")[2].rstrip(")") + "."

    def startTest(self, test: unittest.TestCase) -> None:
        self.running_id = test.id()
        name = test.id().rpartition(f".{type(test).__qualname__}.")[2]
        self.reporter.start_test(test.id(), name, type(test).__name__, get_function(test))

    def stopTest(self, test: unittest.TestCase) -> None:
        # Python 3.12.1 stops a skipped test that it never started.
        if self.running_id:
            self.reporter.end_test(self.running_id, get_function(test))
        self.running_id = None

    def addError(self, test: unittest.TestCase, err: Any) -> None:
        self.reporter.report_error(self.get_id(test), "exception", err[1])

    def addFailure(self, test: unittest.TestCase, err: Any) -> None:
        self.reporter.report_error(self.get_id(test), "assertion", err[1], operands=find_operands(err[1]))

    def addSubTest(self, test: unittest.TestCase, subtest: unittest.TestCase, err: Any) -> None:
        if err:
            kind = "assertion" if isinstance(err[1], test.failureException) else "exception"
            parameters = subtest.id()[len(test.id()) :].strip()
            self.reporter.report_error(test.id(), kind, err[1], operands=find_operands(err[1]), context=parameters)

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        self.reporter.report_problem(self.get_id(test), "skip", reason)

    def addExpectedFailure(self, test: unittest.TestCase, err: Any) -> None:
        self.addSkip(test, "the test is expected to fail")

    def addUnexpectedSuccess(self, test: unittest.TestCase) -> None:
        self.reporter.report_problem(test.id(), "assertion", "the test is expected to fail, but it passed")


def list_tests(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for test in suite:
        yield from list_tests(test) if isinstance(test, unittest.TestSuite) else [test]


def load_tests(path: str) -> unittest.TestSuite:
    name = os.path.splitext(os.path.basename(path))[0]
    spec: Any = importlib.util.spec_from_file_location(name, path)
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    # `from solution import *` must not let the solution choose the tests.
    if getattr(vars(module).get("load_tests"), "__module__", name) != name:
        del module.load_tests
    return unittest.TestLoader().loadTestsFromModule(module)


def run_tests(reporter: Reporter, finished_ids: set[str], _settings_path: str | None) -> None:
    reporter.unload_shadowed_modules()
    try:
        suite = load_tests(reporter.root + reporter.test_path)
    except BaseException as error:
        reporter.report_error(None, "exception", error)
        return
    send_event("loaded")
    unittest.TestSuite(test for test in list_tests(suite) if test.id() not in finished_ids).run(EventResult(reporter))
