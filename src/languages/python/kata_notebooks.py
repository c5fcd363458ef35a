"""Reads and runs a notebook's cells as IPython does. Shell commands, and magics that define nothing, do nothing."""

from __future__ import annotations

import _ast
import builtins
import importlib.util
import os
import re
import sys
from types import ModuleType

from kata_packages import ImportState, report_skipped_code
from kata_source import compile_file, compile_statements, compile_with_commands, run_code, split_future_imports

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

CELL_MARKER = "# %% kata cell\n"
COMMAND_PATTERN = re.compile(r"(?P<target>[\w., ]+=\s*)?(?:%(?P<magic>[a-zA-Z]\w*)|![^=])\s*(?P<line>.*)")
HELP_PATTERN = re.compile(r"\?.*|[\w.*%]+\?\??")
PROMPT_PATTERN = re.compile(r"^(?:>>>|\.\.\.)(?: |$)", re.MULTILINE)

reported_paths: set[str] = set()
event_loops: list[Any] = []


def load_ipython_transformer() -> Callable[[str], str] | None:
    """Loads only the transformer's own modules, since the `__init__` of IPython takes half a second."""
    spec = importlib.util.find_spec("IPython")
    if spec is None or spec.origin is None or (ImportState.root and spec.origin.startswith(ImportState.root)):
        return None
    existing_names = set(sys.modules)
    package = sys.modules.setdefault("IPython", ModuleType("IPython"))
    package.__path__ = [os.path.dirname(spec.origin)]
    try:
        transformer = importlib.import_module("IPython.core.inputtransformer2").TransformerManager()
    except ImportError:
        return None
    finally:
        for name in sys.modules.keys() - existing_names:
            if name.partition(".")[0] == "IPython":
                del sys.modules[name]
    transform_cell: Callable[[str], str] = transformer.transform_cell
    return transform_cell


TRANSFORM_CELL = load_ipython_transformer()


def restore_line_numbers(cell: str, transformed_cell: str) -> str:
    """Puts back the lines that IPython removes: leading blank ones, and the continuations of a command."""
    original_lines = cell.split("\n")
    lines = [""] * next((index for index, line in enumerate(original_lines) if line.strip()), 0)
    for line in transformed_cell.split("\n"):
        lines.append(line)
        while "get_ipython()" in line and original_lines[len(lines) - 1 :][:1] != [line]:
            if not "".join(original_lines[len(lines) - 1 :][:1]).endswith("\\"):
                break
            lines.append("")
    return "\n".join(lines)


def translate_command(command: bytes, _line: int) -> bytes | None:
    """The common forms of IPython's syntax, for an interpreter without IPython."""
    match = COMMAND_PATTERN.fullmatch(command.decode())
    if match is None:
        return b"pass" if HELP_PATTERN.fullmatch(command.decode()) else None
    call = f"run_line_magic({match['magic']!r}, {match['line']!r})" if match["magic"] else "getoutput('')"
    return f"{match['target'] or ''}get_ipython().{call}".encode()


def transform_cell(cell: str) -> str:
    if TRANSFORM_CELL:
        return restore_line_numbers(cell, TRANSFORM_CELL(cell))
    first_line, _, body = cell.lstrip().partition("\n")
    if first_line.startswith("%%"):
        return f"get_ipython().run_cell_magic(*{first_line[2:].partition(' ')[::2]!r}, {body!r})"
    return PROMPT_PATTERN.sub("", cell) if first_line.startswith(">>>") else cell


def parse_cells(path: str) -> list[tuple[list[Any], int]]:
    """The statements and the compiler flags of each cell that compiles."""
    with open(path, encoding="utf-8") as file:
        sources = file.read().split(CELL_MARKER)[1:]
    cells, line_count, flags = [], 1, _ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    for source in sources:
        try:
            try:
                tree: Any = compile("\n" * line_count + source, path, "exec", _ast.PyCF_ONLY_AST, dont_inherit=True)
            except SyntaxError:
                transformed_source = ("\n" * line_count + transform_cell(source)).encode()
                tree = compile_with_commands(transformed_source, path, _ast.PyCF_ONLY_AST, translate_command)
            statements, flags = split_future_imports(tree.body, flags)
            compile_statements(statements, path, flags)
            cells.append((statements, flags))
        except SyntaxError as error:
            if ImportState.is_loading and path not in reported_paths:
                line = max(error.lineno or 0, line_count + 1)
                report_skipped_code("skipped", path, line, True, f"SyntaxError: {error.msg}")
        line_count += source.count("\n") + 1
    reported_paths.add(path)
    return cells


def run_coroutine(coroutine: Any) -> None:
    """All cells share one event loop, so a task can outlive its cell."""
    if not event_loops:
        event_loops.append(__import__("asyncio").new_event_loop())
    event_loops[0].run_until_complete(coroutine)


class Shell:
    """What `get_ipython` returns. The transformed cells call it."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.user_ns = namespace

    def __getattr__(self, _name: str) -> Callable[..., None]:
        return lambda *_arguments, **_keywords: None

    def getoutput(self, _command: str) -> list[str]:
        return []

    def run_line_magic(self, name: str, line: str) -> object:
        if name == "run":
            self.run_file(next((word for word in __import__("shlex").split(line) if not word.startswith("-")), ""))
        elif name == "time":
            try:
                code = compile(line, "<timed>", "eval", dont_inherit=True)
            except SyntaxError:
                code = compile(line, "<timed>", "exec", dont_inherit=True)
            return eval(code, self.user_ns, sys._getframe(1).f_locals)
        return None

    def run_cell_magic(self, _name: str, line: str, body: str) -> None:
        """Only `%%writefile` gets here: the grader resolves the other cell magics."""
        words = __import__("shlex").split(line)
        path = next(word for word in words if not word.startswith("-"))
        with open(path, "a" if {"-a", "--append"} & set(words) else "w", encoding="utf-8") as file:
            file.write(body)
        importlib.invalidate_caches()

    def run_file(self, name: str) -> None:
        path = os.path.abspath(name if os.path.isfile(name) else f"{name}.py")
        namespace = {**self.user_ns, "__name__": "__main__", "__file__": path}
        if path.endswith(".ipynb"):
            namespace = self.user_ns
        try:
            for code in compile_file(path):
                run_code(code, namespace)
        except SystemExit:
            pass
        finally:
            self.user_ns.update(item for item in list(namespace.items()) if not item[0].startswith("__"))


class OtterNotebook:
    """Stands in for `otter.Notebook`, so that a notebook's own checks and exports do nothing."""

    def __init__(self, *_arguments: object, **_options: object) -> None:
        pass

    def __getattr__(self, _name: str) -> Callable[..., None]:
        return lambda *_arguments, **_options: None


vars(sys.modules.setdefault("otter", ModuleType("otter"))).setdefault("Notebook", OtterNotebook)


def add_ipython_builtins(namespace: dict[str, Any]) -> None:
    shell = Shell(namespace)
    namespace["__builtins__"] = {**vars(builtins), "display": print, "get_ipython": lambda: shell}
