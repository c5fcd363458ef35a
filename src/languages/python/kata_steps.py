"""Interprets the instructions of steps. docs/protocol.md lists the operations."""

from __future__ import annotations

import sys
from types import MethodType, ModuleType

import kata_nodes
from kata_nodes import is_solution_class
from kata_wire import EventError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Iterable


def normalize_name(name: str) -> str:
    return name.replace("_", "").replace("-", "").lower()


def find_name(name: str, names: Iterable[str], prefixes: tuple[str, ...] = ("",)) -> str | None:
    """The one of `names` that is `name` in another case style, after one of `prefixes`. Public names come first."""
    ranks = {prefix + normalize_name(name): rank for rank, prefix in enumerate(prefixes)}
    matches = [candidate for candidate in names if normalize_name(candidate) in ranks and not candidate.endswith("__")]
    matches.reverse()
    return min(matches, key=lambda candidate: (candidate[0] == "_", ranks[normalize_name(candidate)]), default=None)


class Variables(dict):  # type: ignore[type-arg]
    """Also the globals of native steps, which read the current values of the solution's globals."""

    target: Target

    def __missing__(self, name: str) -> object:
        scope = vars(self.target.module)
        if name in scope:
            return scope[name]
        if name in self.target.names:
            return self.target.get_global(name)
        return self.target.module if name == "solution" else vars(sys.modules["builtins"])[name]


class Target:
    """One loaded module. Each public method is an operation, and takes the instruction's name and operands."""

    def __init__(self, module: ModuleType, root: str, names: list[str], function: Callable[..., object]) -> None:
        self.module, self.root, self.names, self.function = module, root, names, function
        self.variables = Variables()
        self.variables.target = self

    def run_step(self, *instructions: Any) -> object:
        variables = self.variables
        for operation, destination, name, operands, variable_indices in instructions:
            for index in variable_indices:
                try:
                    operands[index] = variables[operands[index]]
                except KeyError:
                    raise NameError(f"name {operands[index]!r} is not defined") from None
            variables[destination] = OPERATIONS[operation](self, name, *operands)
        return variables.pop("", None)

    def get_global(self, name: str) -> Any:
        scope = vars(self.module)
        if name in scope:
            return scope[name]
        same_case_names = [candidate for candidate in scope if candidate[:1].isupper() == name[:1].isupper()]
        spelling = find_name(name, same_case_names) or find_name(name, scope)
        if spelling is None:
            raise EventError("member_not_found", name, "", [candidate for candidate in scope if candidate[0] != "_"])
        return scope[spelling]

    def call_global(self, name: str, *arguments: object) -> object:
        return (self.get_global(name) if name else self.function)(*arguments)

    def call_method(self, name: str, receiver: object, *arguments: object) -> object:
        member = self._get_member(name, receiver)
        return member(*arguments) if arguments or callable(member) else member

    def get_attribute(self, name: str, receiver: object) -> object:
        member = self._get_member(name, receiver)
        is_getter = isinstance(member, MethodType) and is_solution_class(type(receiver), self.root)
        return member() if is_getter else member

    def set_attribute(self, name: str, receiver: object, value: object) -> None:
        names = dir(receiver)
        spelling = name if name in names else find_name(name, names, ("", "set")) or name
        if normalize_name(spelling) != normalize_name(name):
            getattr(receiver, spelling)(value)
        else:
            setattr(receiver, spelling, value)

    def run_native_step(self, source: str) -> object:
        try:
            code = compile(source, "<step>", "eval", dont_inherit=True)
        except SyntaxError:
            code = compile(source, "<step>", "exec", dont_inherit=True)
        return eval(code, self.variables)

    def _get_member(self, name: str, receiver: object) -> Any:
        try:
            return getattr(receiver, name)
        except AttributeError as error:
            # A deeper frame means that a property exists and failed.
            if error.__traceback__ and error.__traceback__.tb_next and name in dir(receiver):
                raise
        names = dir(receiver)
        spelling = find_name(name, names, ("", "get", "is"))
        if spelling is None:
            owner = receiver if isinstance(receiver, type) else type(receiver)
            raise EventError(
                "member_not_found", name, owner.__name__, [candidate for candidate in names if candidate[0] != "_"]
            )
        return getattr(receiver, spelling)

    def get_node_class(self, name: str, link_name: str) -> object:
        """The student's class called `name`, or another of their node classes that has the field `link`."""
        scope = vars(self.module)
        node_classes = (
            node_class for key, node_class in scope.items() if key.endswith("Node") and isinstance(node_class, type)
        )
        solution_classes = (
            node_class
            for node_class in node_classes
            if is_solution_class(node_class, self.root) and kata_nodes.has_link(node_class, link_name)
        )
        return scope.get(name) or next(solution_classes, getattr(kata_nodes, name))


def require_method(name: str, receiver: Any) -> Any:
    if not hasattr(type(receiver), name):
        raise EventError("member_not_found", name, type(receiver).__name__, [])
    return receiver


def make_hashable(value: object) -> object:
    return frozenset(value) if isinstance(value, set) else value


OPERATIONS: dict[str, Callable[..., object]] = {
    "reset": lambda target, _: target.variables.clear(),
    "copy": lambda _target, _, value: value,
    "list": lambda _target, _, *items: list(items),
    "tuple": lambda _target, _, *items: items,
    "set": lambda _target, _, *items: set(map(make_hashable, items)),
    "dict": lambda _target, _, *keys_and_values: dict(zip(keys_and_values[::2], keys_and_values[1::2])),
    "fraction": lambda _target, _, *terms: __import__("fractions").Fraction(*terms),
    "linked_list": lambda target, _, *items: kata_nodes.build_list(target.get_node_class("ListNode", "next"), items),
    "tree": lambda target, _, *items: kata_nodes.build_tree(target.get_node_class("TreeNode", "left"), items),
    "get": Target.get_global,
    "call": Target.call_global,
    "call_value": lambda _target, _, function, *arguments: function(*arguments),
    "call_method": Target.call_method,
    "get_attribute": Target.get_attribute,
    "set_attribute": Target.set_attribute,
    "get_item": lambda _target, _, receiver, key: require_method("__getitem__", receiver)[key],
    "set_item": lambda _target, _, receiver, key, value: require_method("__setitem__", receiver).__setitem__(
        key, value
    ),
    "len": lambda _target, _, receiver: len(require_method("__len__", receiver)),
    "str": lambda _target, _, receiver: str(receiver),
    "equals": lambda _target, _, left, right: left == right,
    "native": Target.run_native_step,
}
