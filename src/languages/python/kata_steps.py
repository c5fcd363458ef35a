"""Interprets the instructions of steps. docs/protocol.md lists the operations."""

from __future__ import annotations

import sys
from types import MethodType, ModuleType

import kata_nodes
from kata_members import find_global, list_members, select_member
from kata_nodes import NodeShape, is_solution_class
from kata_wire import EventError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable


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
        # Whether `function` is known to reach no library without importing it.
        self.is_self_contained = False
        self.variables = Variables()
        self.variables.target = self
        # The grader's answers: by operation, name and class; and by usage, or by class and fields.
        self.spellings: dict[tuple[str, str, int], str] = {}
        self.node_shapes: dict[object, NodeShape | None] = {}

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
        return find_global(self.module, "get", name)

    def call_global(self, name: str, *arguments: object) -> object:
        return (find_global(self.module, "call", name) if name else self.function)(*arguments)

    def call_method(self, name: str, receiver: object, *arguments: object) -> object:
        member = self._get_member("call_method", name, receiver, len(arguments))
        return member(*arguments) if arguments or callable(member) else member

    def get_attribute(self, name: str, receiver: object) -> object:
        member = self._get_member("get_attribute", name, receiver, 0)
        is_getter = isinstance(member, MethodType) and is_solution_class(type(receiver), self.root)
        return member() if is_getter else member

    def set_attribute(self, name: str, receiver: object, value: object) -> None:
        kind = "field"
        try:
            if name not in dir(receiver):
                name, kind, *_ = select_member("set_attribute", name, 1, "", list_members(receiver))
        except EventError:
            pass  # Assignment creates the attribute.
        if kind == "field":
            setattr(receiver, name, value)
        else:
            getattr(receiver, name)(value)

    def run_native_step(self, source: str) -> object:
        try:
            code = compile(source, "<step>", "eval", dont_inherit=True)
        except SyntaxError:
            code = compile(source, "<step>", "exec", dont_inherit=True)
        return eval(code, self.variables)

    def _get_member(self, operation: str, name: str, receiver: object, argument_count: int) -> Any:
        try:
            return getattr(receiver, name)
        except AttributeError as error:
            # A deeper frame means that a property exists and failed.
            if error.__traceback__ and error.__traceback__.tb_next and name in dir(receiver):
                raise
        owner = receiver if isinstance(receiver, type) else type(receiver)
        key = operation, name, id(owner)
        if key not in self.spellings:
            members = list_members(receiver)
            self.spellings[key] = select_member(operation, name, argument_count, owner.__name__, members)[0]
        return getattr(receiver, self.spellings[key])

    def build_nodes(self, tag: str, supplied_class: type, values: tuple[object, ...]) -> object:
        """Uses one of the student's classes if the grader finds a node among them."""
        if tag not in self.node_shapes:
            classes = [value for value in vars(self.module).values() if isinstance(value, type)]
            solution_classes = [value for value in classes if is_solution_class(value, self.root)]
            shapes = (
                kata_nodes.find_node_shape(tag, [(value, kata_nodes.list_field_names(value)) for value in candidates])
                for candidates in (solution_classes, [supplied_class])
            )
            self.node_shapes[tag] = next(filter(None, shapes))
        shape = self.node_shapes[tag]
        return shape and shape.build_nodes(values)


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
    "linked_list": lambda target, _, *items: target.build_nodes("L", kata_nodes.ListNode, items),
    "tree": lambda target, _, *items: target.build_nodes("B", kata_nodes.TreeNode, items),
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
