"""Hooks on importing. They report the use of libraries, and stub a package that is not installed."""

from __future__ import annotations

import _frozen_importlib
import builtins
import os
import sys

from kata_imports import import_worker_module
from kata_seeding import Seeding, register_generator, seed_generators
from kata_sharing import Snapshot
from kata_wire import send_event, send_query

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable


class ImportState:
    root = ""
    is_loading = True
    # Cleared before each step, so that each step that uses a package reports it once.
    reported_packages: set[str] = set()
    # The keys of `sys.modules` that are not the student's.
    library_names: set[str] = set()
    is_loading_library = is_shared = False
    # Both are about the current setup.
    has_imported_library = has_reported_library = False
    snapshot: Snapshot


def report_skipped_code(event: str, path: str, line: int, extent: str | bool | None, reason: str) -> None:
    """`extent` is one imported name, `True` for a whole cell, or `None` for the statement."""
    send_event(event, path[len(ImportState.root) :], line, extent, reason)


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


def adapt_library(name: str) -> None:
    """Applies the changes that the module `name` needs in the sandbox. A repeated call has no effect."""
    scope = getattr(sys.modules.get(name), "__dict__", {})
    if name in ("random", "numpy.random"):
        register_generator(name)
    elif name == "subprocess" and getattr(scope.get("call"), "__module__", None) == name:
        scope["call"] = skip_console_commands(scope["call"], lambda _: 0)
        scope["run"] = skip_console_commands(scope["run"], lambda command: scope["CompletedProcess"](command, 0))
    elif name == "pdb":
        scope["set_trace"] = sys.breakpointhook


def report_library_use() -> None:
    if not ImportState.has_reported_library:
        ImportState.has_reported_library = True
        send_event("library_used")


def record_library_import(module: Any) -> None:
    ImportState.has_imported_library = True
    if Seeding.is_deferred:
        seed_generators()
    ImportState.snapshot.add_library(module)
    if not ImportState.is_loading:
        report_library_use()


def is_solution_spec(spec: Any) -> bool:
    locations = [spec.origin] if spec.has_location else spec.submodule_search_locations or ()
    return any(path.startswith(ImportState.root) or not path.startswith("/") for path in locations)


def install_load_hook() -> None:
    """Brackets the loading of each library with events, however it is imported."""
    bootstrap: Any = _frozen_importlib
    original_load = bootstrap._load_unlocked

    def load_module(spec: Any) -> object:
        if ImportState.is_loading_library or is_solution_spec(spec):
            module = original_load(spec)
            adapt_library(spec.name)
            return module
        existing_names, module = set(sys.modules), None
        ImportState.is_loading_library = True
        send_event("library_loading")
        try:
            module = original_load(spec)
            adapt_library(spec.name)
            return module
        finally:
            ImportState.is_loading_library = False
            ImportState.library_names.update(sys.modules.keys() - existing_names)
            send_event("library_loaded", module is not None)

    bootstrap._load_unlocked = load_module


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
                path = frame.f_code.co_filename
                report_skipped_code("note", path, frame.f_lineno, package, "the package is not installed")
            if fromlist == ("*",):
                report_package_use(package)
            return stubs.MissingPackage(package, report_package_use)
        if not level and name in ImportState.library_names:
            # The fork server may have loaded it.
            adapt_library(name)
            if ImportState.is_shared and sys._getframe(1).f_code.co_filename.startswith(ImportState.root):
                record_library_import(module)
        return module

    vars(builtins)["__import__"] = import_or_stub
    os.system = skip_console_commands(os.system, lambda _: 0)
    sys.breakpointhook = lambda *_arguments, **_keywords: None
