"""Importing this module adds the names that interview sites predefine to the built-ins, so a student's own win."""

from __future__ import annotations

import builtins

from kata_seeding import register_generator

# An earlier module's name wins, so `Counter` is not the alias in `typing`.
EXPORTING_MODULES = "collections heapq bisect math itertools functools random copy string operator typing"
OTHER_MODULES = "re sys json"


def add_builtins() -> None:
    names = vars(builtins)
    modules = [__import__(name) for name in EXPORTING_MODULES.split()]
    names.update({module.__name__: module for module in [*modules, *map(__import__, OTHER_MODULES.split())]})
    for module in modules:
        for name in getattr(module, "__all__", None) or [name for name in vars(module) if name[0] != "_"]:
            names.setdefault(name, getattr(module, name))


register_generator(__import__("random").__name__)
add_builtins()
