"""Stubs a package that is not installed, so that importing it succeeds and using it is reported."""

from __future__ import annotations

import builtins
import os
import sys

from kata_imports import import_worker_module
from kata_wire import send_event, send_query

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable


class ImportState:
    root = ""
    is_loading = True
    # Cleared before each step, so that each step that uses a package reports it once.
    reported_packages: set[str] = set()


def report_package_use(package: str) -> None:
    if package not in ImportState.reported_packages:
        ImportState.reported_packages.add(package)
        send_event("package_not_found", package)


def skip_console_commands(launcher: Callable[..., object], build_result: Callable[[object], object]) -> Any:
    """Wraps `launcher`, so that a command such as `clear` starts no process and has the result of `build_result`."""

    def launch_command(*arguments: Any, **keywords: Any) -> object:
        command = arguments[0] if arguments else None
        text = " ".join(map(str, command)) if isinstance(command, (list, tuple)) else str(command)
        return build_result(command) if send_query("console", text)[0] else launcher(*arguments, **keywords)

    return launch_command


def install_import_hook() -> None:
    original_import = builtins.__import__

    def import_or_stub(name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        try:
            module = original_import(name, globals, locals, fromlist, level)
        except ModuleNotFoundError as error:
            package, frame = error.name or "", sys._getframe(1)
            # A missing submodule of an installed package is the student's misspelling.
            if "." in package or not frame.f_code.co_filename.startswith(ImportState.root):
                raise
            stubs = import_worker_module("kata_stubs")
            if stubs.is_in_try_block(frame):
                raise
            if ImportState.is_loading:
                send_event("note", f"`{package}` on line {frame.f_lineno} was skipped: the package is not installed")
            if fromlist == ("*",):
                report_package_use(package)
            return stubs.MissingPackage(package, report_package_use)
        if name == "subprocess" and getattr(vars(module).get("call"), "__module__", None) == name:
            scope = vars(module)
            scope["call"] = skip_console_commands(scope["call"], lambda _: 0)
            scope["run"] = skip_console_commands(scope["run"], lambda command: scope["CompletedProcess"](command, 0))
        if name == "pdb":
            vars(module)["set_trace"] = sys.breakpointhook
        return module

    vars(builtins)["__import__"] = import_or_stub
    os.system = skip_console_commands(os.system, lambda _: 0)
    sys.breakpointhook = lambda *_arguments, **_keywords: None
