"""Describes a solution's definitions and members to the grader, which chooses the one that answers a step."""

from __future__ import annotations

from types import ModuleType

from kata_loading import is_solution_definition
from kata_wire import EventError, send_query

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Tuple

    Member = Tuple[str, str, str, str, int]

SOLUTION_CLASS = "Solution"


def describe_member(name: str, value: object, owner: str = "", class_kind: str = "method") -> Member:
    is_method = callable(value) or isinstance(value, (classmethod, staticmethod))
    return name, class_kind if isinstance(value, type) else "method" if is_method else "field", owner, "public", -1


def list_members(receiver: object, owner: str = "") -> list[Member]:
    """Reads the namespaces directly, so that no property runs."""
    namespaces: list[Any] = [
        vars(base) for base in (receiver if isinstance(receiver, type) else type(receiver)).__mro__
    ]
    namespaces.insert(0, getattr(receiver, "__dict__", {}))
    return [
        describe_member(name, next((names[name] for names in namespaces if name in names), None), owner)
        for name in dir(receiver)
        if not name.endswith("__")
    ]


def select_member(operation: str, name: str, argument_count: int, owner: str, members: list[Member]) -> Member:
    attempts, event = send_query("member", operation, name, argument_count, owner, members)
    if not attempts:
        raise EventError(*event)
    member: Member = members[attempts[0][0]]
    return member


def find_global(module: ModuleType, operation: str, name: str) -> Any:
    scope = vars(module)
    if name not in scope:
        class_kind = "constructor" if operation == "call" else "class"
        # Of two spellings, the later one is the student's revision.
        members = [describe_member(key, value, "", class_kind) for key, value in reversed(list(scope.items()))]
        name = select_member(operation, name, 0, "", members)[0]
    return scope[name]


def list_function_names(module: ModuleType) -> list[str]:
    return [name for name, value in vars(module).items() if callable(value) and is_solution_definition(module, name)]


def find_function(module: ModuleType, name: str) -> Callable[..., object]:
    scope: dict[str, Any] = vars(module)
    if not callable(scope.get(name)) or not is_solution_definition(module, name):
        members = [describe_member(key, scope[key]) for key in reversed(list_function_names(module))]
        owner = scope.get(SOLUTION_CLASS)
        members += list_members(owner, SOLUTION_CLASS) if isinstance(owner, type) else []
        name, _, owner_name, _, _ = select_member("function", name, 0, "", members)
        if owner_name:
            return lambda *arguments: getattr(scope[owner_name](), name)(*arguments)
    function: Callable[..., object] = scope[name]
    return function
