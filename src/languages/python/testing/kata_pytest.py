"""The adapter for pytest: a plugin."""

from __future__ import annotations

import contextlib
import importlib
import importlib.metadata
import os
from typing import Any, Generator

import pytest
from _pytest.config import default_plugins
from kata_events import Reporter, format_operands, send_event
from kata_unittest import find_operands

# The grader has its own reports and timeouts, and captures the output.
OPTIONS = (
    *("--capture=no", "--tb=no", "--rootdir=.", "--confcutdir=.", "--override-ini=addopts="),
    *(f"-pno:{name}" for name in ("faulthandler", "junitxml", "pastebin", "stepwise", "randomly", "xdist", "cov")),
)


def preload_modules() -> None:
    plugin_modules = (f"_pytest.{name}" for name in default_plugins)
    for name in (*plugin_modules, "unittest.mock", "pdb", "gradescope_utils.autograder_utils.decorators"):
        with contextlib.suppress(ImportError):
            importlib.import_module(name)
    # Each run would otherwise search the installed packages for plugins.
    entry_points = (entry for package in importlib.metadata.distributions() for entry in package.entry_points)
    if not any(entry.group == "pytest11" for entry in entry_points):
        os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"


class EventPlugin:
    def __init__(self, reporter: Reporter, finished_ids: set[str]) -> None:
        self.reporter, self.finished_ids = reporter, finished_ids
        self.operands: list[str] | None = None
        self.has_failed = False

    @pytest.hookimpl(hookwrapper=True)
    def pytest_load_initial_conftests(self) -> Generator[None, Any, None]:
        self.reporter.unload_shadowed_modules()
        outcome = yield
        if outcome.excinfo:
            error = outcome.excinfo[1]
            self.reporter.report_error(None, "exception", error.__cause__ or error)

    @pytest.hookimpl(trylast=True)
    def pytest_configure(self, config: Any) -> None:
        # Without its plugin, the terminal's writer would be missing from assertion messages.
        terminal_reporter = config.pluginmanager.get_plugin("terminalreporter")
        config.pluginmanager.unregister(terminal_reporter)
        config.get_terminal_writer = lambda: terminal_reporter._tw

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        items[:] = [item for item in items if item.nodeid not in self.finished_ids]

    def pytest_collection_finish(self) -> None:
        if None not in self.reporter.reported_ids:
            send_event("loaded")

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: Any) -> Generator[None, Any, None]:
        function = getattr(item, "function", None)
        self.reporter.start_test(
            item.nodeid, item.name, ".".join(item.nodeid.partition("[")[0].split("::")[1:-1]), function
        )
        self.operands, self.has_failed = None, False
        outcome = yield
        if self.has_failed:
            self.reporter.report_problem(item.nodeid, "assertion", "the test failed")
        if not outcome.excinfo:
            self.reporter.end_test(item.nodeid, function)

    def pytest_assertrepr_compare(self, op: str, left: object, right: object) -> None:
        self.operands = format_operands(left, right) if op == "==" else None

    def pytest_runtest_logreport(self, report: Any) -> None:
        self.has_failed |= report.failed
        if report.skipped:
            reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else "the test is expected to fail"
            self.reporter.report_problem(report.nodeid, "skip", reason)

    def pytest_exception_interact(self, node: Any, call: Any) -> None:
        error = call.excinfo.value
        if not isinstance(node, pytest.Item):
            self.reporter.report_error(None, "exception", error.__cause__ or error)
        elif isinstance(error, (AssertionError, pytest.fail.Exception)):
            self.reporter.report_error(node.nodeid, "assertion", error, operands=self.operands or find_operands(error))
        else:
            self.reporter.report_error(node.nodeid, "exception", error)


def run_tests(reporter: Reporter, finished_ids: set[str], settings_path: str | None) -> None:
    arguments = [*OPTIONS, "-c", settings_path or os.devnull, reporter.root + reporter.test_path]
    try:
        pytest.main(arguments, [EventPlugin(reporter, finished_ids)])
    except BaseException as error:
        reporter.report_error(None, "exception", error)
