"""Linked lists and trees: the classes for a file that uses them without defining them, and building their nodes."""

from __future__ import annotations

import sys

from kata_wire import send_query

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterable, Iterator, Sequence


class ListNode:
    def __init__(self, val: object = 0, next: ListNode | None = None) -> None:
        self.val, self.next = val, next


class TreeNode:
    def __init__(self, val: object = 0, left: TreeNode | None = None, right: TreeNode | None = None) -> None:
        self.val, self.left, self.right = val, left, right


class NodeShape:
    """The roles that the grader gave to the fields of a class. `tag` is `L` for a list and `B` for a tree."""

    def __init__(self, node_class: Any, tag: str, value_name: str, link_names: list[str]) -> None:
        self.node_class, self.tag, self.value_name, self.link_names = node_class, tag, value_name, link_names

    def create_node(self, value: object) -> object:
        """The student's constructor may take any number of the fields."""
        for arguments in ((value,), (value, *[None] * len(self.link_names)), ()):
            try:
                node = self.node_class(*arguments)
            except TypeError:
                continue
            self.set_field(node, self.value_name, value)
            return node
        return self.node_class(value)

    def set_field(self, node: object, name: str, value: object) -> None:
        if not hasattr(node, name) or getattr(node, name) is not value:
            object.__setattr__(node, name, value)

    def build_nodes(self, values: Sequence[object]) -> object:
        """`values` are in level order, which for a list is its own order."""
        nodes = [None if value is None and self.tag == "B" else self.create_node(value) for value in values]
        children = iter(nodes[1:])
        for node in nodes:
            for link_name in self.link_names if node is not None else ():
                self.set_field(node, link_name, next(children, None))
        return nodes[0] if nodes else None

    def walk_nodes(self, root: object) -> Iterator[object]:
        nodes = [root]
        for node in nodes:
            if node is not None:
                yield getattr(node, self.value_name)
                nodes += [getattr(node, name) for name in self.link_names]
            elif self.tag == "B":
                yield None


def find_node_shape(usage: str, classes: list[tuple[type, list[str]]]) -> NodeShape | None:
    """`classes` are the candidates, each with the names of its fields."""
    descriptions = [(node_class.__name__, [(name, None) for name in names]) for node_class, names in classes]
    answer = send_query("node", usage, descriptions)
    if not answer:
        return None
    class_index, tag, value_index, link_indices = answer
    node_class, names = classes[class_index]
    return NodeShape(node_class, tag, names[value_index], [names[index] for index in link_indices])


def list_field_names(node_class: Any) -> list[str]:
    """The slots, the annotations and the names that the constructors use, with no instance to inspect."""
    names: list[str] = []
    for scope in map(vars, node_class.__mro__):
        names += [*list_slots(scope), *scope.get("__annotations__", ())]
        names += getattr(getattr(scope.get("__init__"), "__code__", None), "co_names", ())
    return list(dict.fromkeys(names))


def list_slots(class_scope: Any) -> Iterable[str]:
    slots = class_scope.get("__slots__", ())
    return [slots] if isinstance(slots, str) else [name for name in slots if name not in ("__weakref__", "__dict__")]


def is_solution_class(value_type: type, root: str) -> bool:
    """A class that no library's module holds is the student's, or a node that this worker supplies."""
    module_path = str(getattr(sys.modules.get(value_type.__module__), "__file__", ""))
    return (
        value_type.__module__ not in sys.modules
        or module_path.startswith(root)
        or value_type.__module__ in ("kata_nodes", "__main__")
    )
