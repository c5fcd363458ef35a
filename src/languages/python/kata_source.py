"""Compiles a student's file or notebook."""

from __future__ import annotations
import __future__

import _ast
from types import CodeType

from kata_imports import import_worker_module
from kata_packages import ImportState, report_skipped_code

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

ANNOTATIONS_FLAG = __future__.annotations.compiler_flag
COROUTINE_FLAG = 0x80


def is_notebook(path: str) -> bool:
    return path.lower().endswith(".ipynb")


def compile_file(path: str) -> list[CodeType]:
    """The code of the file, or of each cell."""
    if is_notebook(path):
        return [compile_statements(statements, path, flags) for statements, flags in parse_file(path)]
    return [compile_script(path, 0)]


def parse_file(path: str) -> list[tuple[list[Any], int]]:
    """The statements of the file, or of each cell, with their compiler flags."""
    if is_notebook(path):
        cells: list[tuple[list[Any], int]] = import_worker_module("kata_notebooks").parse_cells(path)
        return cells
    return [split_future_imports(compile_script(path, _ast.PyCF_ONLY_AST).body, 0)]


def split_future_imports(statements: list[Any], flags: int) -> tuple[list[Any], int]:
    """The other statements, and `flags` with those of the imports from `__future__`."""
    imports = [node for node in statements if getattr(node, "module", "") == "__future__"]
    if any(alias.name == "annotations" for node in imports for alias in node.names):
        flags |= ANNOTATIONS_FLAG
    return [node for node in statements if node not in imports], flags


def compile_statements(statements: list[Any], path: str, flags: int) -> CodeType:
    code: CodeType = compile(_ast.Module(statements, []), path, "exec", flags, dont_inherit=True)
    return code


def compile_script(path: str, flags: int) -> Any:
    """A magic or a shell line, as an exported notebook has, is skipped."""

    def skip_command(command: bytes, line: int) -> bytes | None:
        if not command.startswith((b"!", b"%")) or not command.lstrip(b"!% ./")[:1].isalpha():
            return None
        if ImportState.is_loading:
            report_skipped_code("note", path, line, None, "it is a notebook command, and not Python")
        return b"pass"

    with open(path, "rb") as file:
        return compile_with_commands(file.read(), path, flags, skip_command)


def compile_with_commands(
    source: bytes, path: str, flags: int, translate_command: Callable[[bytes, int], bytes | None]
) -> Any:
    """`translate_command` gets each line that does not parse, and its number. It returns Python, or `None`."""
    while True:
        try:
            return compile(source, path, "exec", flags, dont_inherit=True)
        except SyntaxError as error:
            lines, start = source.splitlines(), (error.lineno or 0) - 1
            if error.filename != path or not 0 <= start < len(lines):
                raise
            end = next((index for index in range(start, len(lines)) if not lines[index].endswith(b"\\")), start) + 1
            command = b" ".join(line.rstrip(b"\\") for line in lines[start:end]).strip()
            statement = translate_command(command, start + 1)
            if statement is None:
                raise
            indentation = lines[start][: -len(lines[start].lstrip())]
            lines[start:end] = [indentation + statement] + [b""] * (end - start - 1)
            source = b"\n".join(lines)


def run_code(code: CodeType, namespace: dict[str, Any]) -> None:
    result = eval(code, namespace)
    if code.co_flags & COROUTINE_FLAG:
        import_worker_module("kata_notebooks").run_coroutine(result)
