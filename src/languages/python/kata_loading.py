"""Compiles and loads a student's file, and finds the kata's definitions in it."""

from __future__ import annotations
import __future__

import _ast
import builtins
import os
import sys
from types import CodeType, ModuleType

from kata_errors import encode_error
from kata_imports import import_worker_module
from kata_packages import ImportState
from kata_steps import Target, find_name
from kata_wire import exit_with_event, notify_grader, send_event, send_reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

PACKAGE = "submission"
CELL_MARKER = b"# %% kata cell"

# By path. A shared process loads one file once for each kata.
compiled_files: dict[str, CodeType] = {}
loaded_modules: list[ModuleType] = []
reported_notebooks: set[str] = set()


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


def compile_file(path: str, flags: int = 0) -> Any:
    with open(path, "rb") as file:
        source = file.read()
    if not path.lower().endswith(".ipynb"):
        return compile_source(source, path, flags)
    vars(builtins).setdefault("display", print)
    statements, line_count = [], 0
    for cell in source.split(CELL_MARKER):
        try:
            statements += compile_source(b"\n" * line_count + cell, path, _ast.PyCF_ONLY_AST, is_cell=True).body
        except SyntaxError as error:
            if ImportState.is_loading and path not in reported_notebooks:
                send_event("skipped", f"line {error.lineno}, with its whole cell,", f"SyntaxError: {error.msg}")
        line_count += cell.count(b"\n")
    reported_notebooks.add(path)
    tree = _ast.Module(statements, [])
    return tree if flags else compile(tree, path, "exec", __future__.annotations.compiler_flag, dont_inherit=True)


def compile_source(source: bytes, path: str, flags: int, is_cell: bool = False) -> Any:
    """A notebook's shell line, magic or request for help, which does not parse, is skipped."""
    while True:
        try:
            compile_result = compile(source, path, "exec", flags, dont_inherit=True)
            if is_cell:
                compile_result.body = [
                    node for node in compile_result.body if getattr(node, "module", "") != "__future__"
                ]
                compile(compile_result, path, "exec", dont_inherit=True)
            return compile_result
        except SyntaxError as error:
            lines, index = source.splitlines(keepends=True), (error.lineno or 0) - 1
            stripped_line = lines[index].lstrip() if error.filename == path and 0 <= index < len(lines) else b""
            is_shell_or_magic = stripped_line.startswith((b"!", b"%")) and stripped_line.lstrip(b"!% ./")[:1].isalpha()
            is_help_or_shell_capture = is_cell and (
                stripped_line.startswith(b"?") or stripped_line.rstrip().endswith(b"?") or b"= !" in stripped_line
            )
            if not is_shell_or_magic and not is_help_or_shell_capture:
                raise
            lines[index] = lines[index][: -len(stripped_line)] + b"pass\n"
            source = b"".join(lines)
            if ImportState.is_loading and not is_cell:
                send_event("note", f"line {index + 1} was skipped: it is a notebook command, and not Python")


def compile_main_file(path: str) -> CodeType:
    try:
        if path not in compiled_files:
            compiled_files[path] = compile_file(path)
        return compiled_files[path]
    except SyntaxError as error:
        exit_with_event("load_error", f"{type(error).__name__}: {error.msg}", error.lineno or 0)
    except (ValueError, RecursionError, MemoryError) as error:
        exit_with_event("load_error", f"{type(error).__name__}: {error}", 0)


def create_module(name: str, path: str) -> ModuleType:
    module = ModuleType(name)
    module.__file__ = path
    return module


def run_program(root: str, path: str) -> None:
    code = compile_main_file(path)
    ImportState.is_loading = False
    send_event("ready")
    notify_grader()
    loaded_modules.append(sys.modules["__main__"])
    module = sys.modules["__main__"] = create_module("__main__", path)
    try:
        exec(code, vars(module))
    except Exception as error:
        send_reply(encode_error(error, root))
        sys.exit(1)


def load_target(
    root: str, path: str, names: list[str], is_function: bool, skipped_statements: dict[str, str] | None
) -> Target:
    """Runs the file as a module or, given the statements to skip, one statement at a time."""
    code = compile_main_file(path)
    stem = os.path.splitext(os.path.basename(path))[0]
    is_name_reserved = stem in getattr(sys, "stdlib_module_names", ()) or sys.modules.get(stem) not in (
        None,
        *loaded_modules[-1:],
    )
    module = create_module(f"{PACKAGE}.{stem}" if is_name_reserved else stem, path)
    # A package for each enclosing directory lets `from .helper import x` and `from ..helper import x` work too.
    for depth, directory in enumerate(reversed(list_ancestor_directories(os.path.dirname(path), root))):
        module.__package__ = PACKAGE + "._" * depth
        sys.modules[module.__package__] = ModuleType(module.__package__)
        sys.modules[module.__package__].__path__ = [directory]
    sys.modules[module.__name__] = module
    loaded_modules.append(module)
    if skipped_statements is None:
        try:
            exec(code, vars(module))
        except BaseException:
            exit_with_event("retry")
    else:
        loader = import_worker_module("kata_statements").StatementLoader(root, path, skipped_statements, compile_file)
        loader.run_file(module, path)
    function = find_function(module, names[0], code, root) if is_function else None
    if function is None and (is_function or not any(find_name(name, vars(module)) for name in names)):
        defined_names = [
            name
            for name, value in vars(module).items()
            if callable(value) and is_solution_definition(name, value, code, root)
        ]
        exit_with_event("symbol_not_found", defined_names)
    return Target(module, root, names, function or print)


def add_definitions(target: Target, path: str, skipped_statements: dict[str, str] | None) -> None:
    """Gives `target` the names of another file. One that is already imported keeps the identity of its classes."""
    imported_modules = (module for module in list(sys.modules.values()) if getattr(module, "__file__", "") == path)
    module = (
        next(imported_modules, None) or load_target(target.root, path, target.names, False, skipped_statements).module
    )
    for name, value in vars(module).items():
        vars(target.module).setdefault(name, value)


def find_function(module: ModuleType, name: str, code: CodeType, root: str) -> Callable[..., object] | None:
    scope = vars(module)
    if not callable(scope.get(name)) or not is_solution_definition(name, scope[name], code, root):
        spelling = find_name(
            name,
            [key for key, value in scope.items() if callable(value) and is_solution_definition(key, value, code, root)],
        )
        if spelling is None:
            owner = scope.get("Solution")
            method_name = isinstance(owner, type) and find_name(name, dir(owner))
            return (lambda *arguments: getattr(owner(), method_name)(*arguments)) if owner and method_name else None
        name = spelling
    function: Callable[..., object] = scope[name]
    return function


def is_solution_definition(name: str, value: object, code: CodeType, root: str) -> bool:
    """Whether the solution defines `name`, as opposed to importing it from a library with `import *`."""
    if name in code.co_names:
        return True
    defining_module = sys.modules.get(getattr(value, "__module__", None) or "builtins")
    return (
        defining_module is None
        or str(getattr(defining_module, "__file__", "")).startswith(root)
        or not hasattr(defining_module, name)
    )
