"""Runs a student's file one top-level statement at a time, skipping those that fail."""

from __future__ import annotations

import _ast
from _frozen_importlib_external import SourceFileLoader

from kata_errors import get_error_message
from kata_packages import ImportState, report_skipped_code
from kata_source import ANNOTATIONS_FLAG, compile_statements, parse_file, run_code
from kata_wire import send_event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

ANNOTATED_STATEMENTS = (_ast.FunctionDef, _ast.AsyncFunctionDef, _ast.ClassDef, _ast.AnnAssign)


class StatementLoader:
    """Runs the student's files statement by statement, skipping those that fail."""

    def __init__(self, root: str, skipped_statements: dict[str, str]) -> None:
        self.root, self.skipped_statements = root, skipped_statements
        self.statement_id = ""
        original_exec_module = SourceFileLoader.exec_module

        def exec_module(loader: SourceFileLoader, module: ModuleType) -> None:
            if self.statement_id and loader.path.startswith(root):
                self.run_file(module, loader.path)
            else:
                original_exec_module(loader, module)

        setattr(SourceFileLoader, "exec_module", exec_module)  # noqa: B010 (mypy refuses assignment to a method)

    def run_file(self, module: ModuleType, path: str) -> None:
        outer_statement_id = self.statement_id
        for statement, flags in [(node, flags) for nodes, flags in parse_file(path) for node in nodes]:
            # Each name is imported separately, so that one failure does not skip the others.
            is_import = isinstance(statement, (_ast.Import, _ast.ImportFrom))
            aliases = statement.names if is_import else [None]
            for index, alias in enumerate(aliases):
                if is_import:
                    statement.names = [alias]
                statement_id = f"{path[len(self.root) :]}:{statement.lineno}:{statement.col_offset}:{index}"
                reason = self.skipped_statements.get(statement_id)
                if reason is None:
                    self.start_statement(statement_id)
                    reason = run_statement(statement, flags, module, path)
                if reason is not None:
                    name = alias.name if alias and len(aliases) > 1 else None
                    report_skipped_code("skipped", path, statement.lineno, name, reason)
        self.start_statement(outer_statement_id)

    def start_statement(self, statement_id: str) -> None:
        self.statement_id = statement_id
        ImportState.reported_packages.clear()
        send_event("statement", statement_id)


def run_statement(statement: _ast.stmt, flags: int, module: ModuleType, path: str) -> str | None:
    """Returns why the statement failed, if it did."""
    try:
        try:
            run_code(compile_statements([statement], path, flags), vars(module))
        except Exception:
            if not isinstance(statement, ANNOTATED_STATEMENTS):
                raise
            # An annotation that names a skipped import need not cost the definition.
            run_code(compile_statements([statement], path, flags | ANNOTATIONS_FLAG), vars(module))
    except BaseException as error:
        return describe_failure(error)
    return None


def describe_failure(error: BaseException) -> str:
    if isinstance(error, EOFError):
        return "it waits for input"
    if isinstance(error, SystemExit):
        return "it exits the process"
    return f"{type(error).__name__}: {get_error_message(error)}".rstrip(": ")
