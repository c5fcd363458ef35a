"""The stub that stands for a package that is not installed."""

from __future__ import annotations

import _ast

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any, Callable, NoReturn

OPERATOR_NAMES = "add sub mul truediv floordiv mod pow matmul and or xor"
RAISING_METHOD_NAMES = (
    "bool int float index len iter next contains repr format neg lt le gt ge eq instancecheck setitem"
)


class MissingPackage:
    """Attributes and calls return the stub itself, so that `plt.plot(xs)` succeeds. Conversions raise an error."""

    __all__: list[str] = []
    __hash__ = object.__hash__

    def __init__(self, package: str, report_use: Callable[[str], None]) -> None:
        self._package, self._report_use = package, report_use

    def __getattr__(self, name: str) -> MissingPackage:
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *_arguments: object, **_keywords: object) -> MissingPackage:
        self._report_use(self._package)
        return self

    def __mro_entries__(self, _bases: object) -> NoReturn:
        self._raise_import_error()

    def _raise_import_error(self, *_arguments: object) -> NoReturn:
        self._report_use(self._package)
        raise ModuleNotFoundError(f"No module named {self._package!r}", name=self._package)


for operator in OPERATOR_NAMES.split() + ["r" + name for name in OPERATOR_NAMES.split()] + ["getitem", "enter", "exit"]:
    setattr(MissingPackage, f"__{operator}__", MissingPackage.__call__)
for conversion in RAISING_METHOD_NAMES.split():
    setattr(MissingPackage, f"__{conversion}__", MissingPackage._raise_import_error)


def is_in_try_block(frame: FrameType) -> bool:
    """Whether the solution handles the failure of the import that `frame` is running."""
    with open(frame.f_code.co_filename, "rb") as file:
        source = file.read()
    try:
        nodes: list[Any] = [compile(source, "", "exec", _ast.PyCF_ONLY_AST, dont_inherit=True)]
    except SyntaxError:
        return False
    for node in nodes:
        if getattr(node, "handlers", None) and node.body[0].lineno <= frame.f_lineno <= node.body[-1].end_lineno:
            return True
        nodes += [child for field in ("body", "orelse", "handlers", "finalbody") for child in getattr(node, field, ())]
    return False
