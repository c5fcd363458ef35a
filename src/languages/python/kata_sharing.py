"""Isolates the setups of one process. A process that is no longer like a new one exits, to be replaced."""

from __future__ import annotations

import _contextvars
import _signal  # type: ignore[import-not-found]
import _thread
import builtins
import os
import sys
from types import CodeType, FunctionType, ModuleType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

HEAP_TYPE_FLAG = 1 << 9


class Snapshot:
    """Copies of the namespaces and containers that a solution can reach in the modules that it has imported."""

    def __init__(self) -> None:
        self.containers: list[Any] = []
        self.copies: list[Any] = []
        self.settings: tuple[object, ...] | None = None
        # The worker and the import system change these.
        self.visited_ids = {id(sys.modules), id(sys.argv), id(sys.path_importer_cache)}

    def add_library(self, module: ModuleType) -> None:
        """Only a library can change the settings, so they are first read now."""
        self.settings = self.settings or read_settings()
        if id(module) not in self.visited_ids:
            self.add_module(module)

    def add_module(self, module: ModuleType) -> None:
        """Follows public names and submodules. The private names of a module or a class are mostly caches."""
        values: list[Any] = [module]
        for value in values:
            value_type = type(value)
            is_container = value_type is dict or value_type is list or value_type is set
            has_namespace = value_type.__dictoffset__ and value_type is not FunctionType
            is_class = issubclass(value_type, type)
            if not (value.__flags__ & HEAP_TYPE_FLAG if is_class else is_container or has_namespace):
                continue
            if id(value) in self.visited_ids:
                continue
            self.visited_ids.add(id(value))
            container = value if is_container else (type if is_class else object).__getattribute__(value, "__dict__")
            self.containers.append(container)
            self.copies.append(container.copy())
            if is_container:
                continue
            prefix = f"{value.__name__}." if value_type is ModuleType else ""
            values += [
                item
                for name, item in container.items()
                if (name[0] != "_" or not (prefix or is_class))
                and (type(item) is not ModuleType or sys.modules.get(prefix + name) is item)
            ]

    def is_unchanged(self) -> bool:
        try:
            return (
                not (sys.stdin.closed or sys.stdout.closed or sys.stderr.closed)
                and (self.settings is None or self.settings == read_settings())
                and (self.containers == self.copies or self.accept_new_submodules())
            )
        except Exception:
            return False

    def accept_changes(self) -> None:
        self.copies = [container.copy() for container in self.containers]

    def accept_new_submodules(self) -> bool:
        """Whether the only changes are those that importing a submodule makes to its package."""
        for container, copy in zip(self.containers, self.copies):
            if type(container) is dict and len(container) > len(copy):
                copy.update(item for item in container.items() if item[0] not in copy and type(item[1]) is ModuleType)
        return self.containers == self.copies


def read_settings() -> tuple[object, ...]:
    """The state of the process and the interpreter that is in no namespace."""
    return (
        os.getcwd(),
        _thread._count(),
        len(_contextvars.copy_context()),
        getattr(sys, "get_int_max_str_digits", int)(),
        sys.gettrace(),
        _signal.getitimer(_signal.ITIMER_REAL),
    )


def uses_only_own_functions(function: object, scope: dict[str, Any]) -> bool:
    """Whether every global that `function` names, directly or not, is a built-in or a plain function of `scope`."""
    values: list[Any] = [function]
    visited_names: set[str] = set()
    for value in values:
        if type(value) is FunctionType and value.__globals__ is scope:
            if value.__defaults__ or value.__kwdefaults__ or value.__closure__ or vars(value):
                return False
            value = value.__code__
        if type(value) is not CodeType:
            return False
        values += [constant for constant in value.co_consts if type(constant) is CodeType]
        values += [scope[name] for name in value.co_names if name in scope and name not in visited_names]
        visited_names.update(value.co_names)
    return True


def leave_process(*_arguments: object) -> NoReturn:
    os._exit(0)


def guard_identity_hash(solution_class: Any) -> None:
    """The default hash is an address, which depends on what ran earlier in the process."""
    if solution_class.__hash__ is object.__hash__ and isinstance(solution_class, type):
        type.__setattr__(solution_class, "__hash__", leave_process)


def guard_solution_classes(root: str) -> None:
    """`root` is the directory of the student's files."""
    original_build_class = builtins.__build_class__

    def build_class(body: Any, /, *arguments: Any, **keywords: Any) -> Any:
        built_class = original_build_class(body, *arguments, **keywords)
        if body.__code__.co_filename.startswith(root):
            guard_identity_hash(built_class)
        return built_class

    vars(builtins)["__build_class__"] = build_class


class SetupStates:
    """The student's modules and the recursion limit of each setup. Only those of the current one are installed."""

    def __init__(self, library_names: set[str]) -> None:
        self.library_names = library_names
        self.current_index, self.recursion_limit = 0, sys.getrecursionlimit()
        self.saved_states: dict[int, tuple[int, dict[str, ModuleType]]] = {}

    def select_setup(self, index: int, snapshot: Snapshot) -> None:
        if not snapshot.is_unchanged():
            leave_process()
        modules = {name: sys.modules.pop(name) for name in sys.modules.keys() - self.library_names}
        self.saved_states[self.current_index] = sys.getrecursionlimit(), modules
        recursion_limit, modules = self.saved_states.get(index, (self.recursion_limit, {}))
        sys.setrecursionlimit(recursion_limit)
        sys.modules.update(modules)
        self.current_index = index
