"""Loads a student's file as a module or a program."""

from __future__ import annotations

import atexit
import gc
import os
import sys
from types import CodeType, ModuleType

from kata_errors import encode_error
from kata_imports import import_worker_module
from kata_packages import ImportState
from kata_source import compile_file, is_notebook, run_code
from kata_wire import exit_with_event, notify_grader, send_event, send_reply

PACKAGE = "submission"

# By path. A shared process loads one file once for each kata.
compiled_files: dict[str, list[CodeType]] = {}
# The worker's own `__main__` must outlive its replacement.
replaced_modules: list[ModuleType] = []


def list_ancestor_directories(directory: str, root: str) -> list[str]:
    """A directory of the submission, and its ancestors."""
    return [directory.rsplit("/", level)[0] for level in range(directory[len(root) - 1 :].count("/") + 1)]


def add_import_paths(directory: str, root: str) -> None:
    """Makes the student's other files importable. As in plain Python, they come before the standard library."""
    sys.path[:0] = list_ancestor_directories(directory, root)
    for entry in os.listdir(directory):
        name = entry[:-3]
        if entry.endswith(".py") and name in sys.modules and name not in (*sys.builtin_module_names, "os", "__main__"):
            del sys.modules[name]


def compile_main_file(path: str) -> list[CodeType]:
    try:
        if path not in compiled_files:
            compiled_files[path] = compile_file(path)
        return compiled_files[path]
    except SyntaxError as error:
        message, line = f"{type(error).__name__}: {error.msg}", error.lineno or 0
    except (ValueError, RecursionError, MemoryError) as error:
        message, line = f"{type(error).__name__}: {error}", 0
    exit_with_event("load_error", message, line, path[len(ImportState.root) :])


def create_module(name: str, path: str) -> ModuleType:
    module = ModuleType(name)
    module.__file__ = path
    if is_notebook(path):
        import_worker_module("kata_notebooks").add_ipython_builtins(vars(module))
    return module


def run_program(root: str, path: str) -> None:
    code_objects = compile_main_file(path)
    ImportState.is_loading = False
    send_event("ready")
    notify_grader()
    replaced_modules.append(sys.modules["__main__"])
    module = sys.modules["__main__"] = create_module("__main__", path)
    # They stay alive, so that no later object has one of their ids.
    worker_objects, library_count = gc.get_objects(), len(ImportState.library_names)
    try:
        for code in code_objects:
            run_code(code, vars(module))
    except Exception as error:
        send_reply(encode_error(error, root))
        sys.exit(1)
    if len(ImportState.library_names) == library_count and not has_finalizers(worker_objects):
        exit_without_finalizing()


def has_finalizers(worker_objects: list[object]) -> bool:
    """Whether the program has left an exit handler, or an object with a finalizer, such as an open file."""
    worker_ids = set(map(id, worker_objects))
    types = {type(value) for value in gc.get_objects() if id(value) not in worker_ids}
    return atexit._ncallbacks() > 0 or any(hasattr(value_type, "__del__") for value_type in types)


def exit_without_finalizing() -> None:
    """Finalization writes to, and so copies, every page of a forked interpreter."""
    try:
        for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
            stream.flush()  # type: ignore[union-attr]
    except Exception:
        return
    os._exit(0)


def load_module(root: str, path: str, skipped_statements: dict[str, str] | None) -> ModuleType:
    """Runs the file as a module or, given the statements to skip, one statement at a time."""
    code_objects = compile_main_file(path)
    parent_directory, _, file_name = path.rpartition("/")
    stem = file_name.rpartition(".")[0]
    is_name_reserved = stem in getattr(sys, "stdlib_module_names", ()) or stem in sys.modules
    module = create_module(f"{PACKAGE}.{stem}" if is_name_reserved else stem, path)
    # A package for each enclosing directory lets `from .helper import x` and `from ..helper import x` work too.
    for depth, directory in enumerate(reversed(list_ancestor_directories(parent_directory, root))):
        module.__package__ = PACKAGE + "._" * depth
        sys.modules[module.__package__] = ModuleType(module.__package__)
        sys.modules[module.__package__].__path__ = [directory]
    sys.modules[module.__name__] = module
    if skipped_statements is not None:
        import_worker_module("kata_statements").StatementLoader(root, skipped_statements).run_file(module, path)
        return module
    try:
        for code in code_objects:
            run_code(code, vars(module))
    except BaseException:
        exit_with_event("retry")
    return module


def add_definitions(module: ModuleType, root: str, path: str, skipped_statements: dict[str, str] | None) -> None:
    """Gives `module` the names of another file. One that is already imported keeps the identity of its classes."""
    imported_modules = (other for other in list(sys.modules.values()) if getattr(other, "__file__", "") == path)
    for name, value in vars(next(imported_modules, None) or load_module(root, path, skipped_statements)).items():
        vars(module).setdefault(name, value)


def is_solution_definition(module: ModuleType, name: str) -> bool:
    """Whether the solution defines `name`, as opposed to importing it from a library with `import *`."""
    for code in compiled_files.get(module.__file__ or "", ()):
        if name in code.co_names:
            return True
    defining_module = sys.modules.get(getattr(vars(module)[name], "__module__", None) or "builtins")
    return (
        defining_module is None
        or str(getattr(defining_module, "__file__", "")).startswith(ImportState.root)
        or not hasattr(defining_module, name)
    )
