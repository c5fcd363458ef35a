"""Imports a solution that is a notebook. As for other cases, a statement that fails is skipped."""

from __future__ import annotations

import ast
import contextlib
import importlib
import importlib.machinery
import sys
from types import ModuleType
from typing import Any, Sequence

# The worker's modules, whose directory is on the search path until the solution loads.
notebooks = importlib.import_module("kata_notebooks")
importlib.import_module("kata_packages").ImportState.is_loading = False


class NotebookLoader(importlib.machinery.SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        notebooks.add_ipython_builtins(vars(module))
        for statements, flags in notebooks.parse_cells(self.path):
            for statement in statements:
                code = compile(ast.Module([statement], []), self.path, "exec", flags, dont_inherit=True)
                with contextlib.suppress(Exception, SystemExit):
                    self.run_statement(code, module)

    def run_statement(self, code: Any, module: ModuleType) -> None:
        try:
            coroutine = eval(code, vars(module))
        except ModuleNotFoundError as error:
            vars(module).setdefault("__kata_missing_package__", error.name)
            raise
        if coroutine is not None:
            notebooks.run_coroutine(coroutine)


class NotebookFinder:
    def __init__(self, notebook_paths: list[str]) -> None:
        self.notebook_paths = notebook_paths

    def find_spec(
        self, name: str, path: Sequence[str] | None, _target: object = None, /
    ) -> importlib.machinery.ModuleSpec | None:
        spec = importlib.machinery.PathFinder.find_spec(name, path)
        if spec is None or spec.origin is None or spec.origin not in self.notebook_paths:
            return None
        spec.loader = NotebookLoader(name, spec.origin)
        return spec


def install_finder(notebook_paths: list[str]) -> None:
    sys.meta_path.insert(0, NotebookFinder(notebook_paths))
