"""Linked lists and trees: the classes for a file that uses them without defining them, and building their nodes."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Sequence

VALUE_FIELDS = ("val", "value", "data")


class ListNode:
    def __init__(self, val: object = 0, next: ListNode | None = None) -> None:
        self.val, self.next = val, next


class TreeNode:
    def __init__(self, val: object = 0, left: TreeNode | None = None, right: TreeNode | None = None) -> None:
        self.val, self.left, self.right = val, left, right


def create_node(node_class: Any, val: object, **links: object) -> Any:
    """The student's constructor may take any number of the fields."""
    for arguments in ((val,), (val, *links.values()), ()):
        try:
            node = node_class(*arguments)
        except TypeError:
            continue
        for name, value in {get_value_field_name(node): val, **links}.items():
            if not hasattr(node, name) or getattr(node, name) is not value:
                object.__setattr__(node, name, value)
        return node
    return node_class(val)


def get_value_field_name(node: object) -> str:
    return "val" if hasattr(node, "val") else next((name for name in VALUE_FIELDS if hasattr(node, name)), "val")


def has_link(node_class: Any, link_name: str) -> bool:
    """Whether the class names the field `link`, as a slot, an annotation or in its constructor."""
    code = getattr(node_class.__init__, "__code__", None)
    return link_name in (*dir(node_class), *getattr(node_class, "__annotations__", ()), *getattr(code, "co_names", ()))


def build_list(node_class: Any, values: Sequence[object]) -> object:
    head = None
    for value in reversed(values):
        head = create_node(node_class, value, next=head)
    return head


def build_tree(node_class: Any, values: Sequence[object]) -> object:
    nodes = [None if value is None else create_node(node_class, value, left=None, right=None) for value in values]
    children = iter(nodes[1:])
    for node in nodes:
        for link_name in ("left", "right") if node is not None else ():
            object.__setattr__(node, link_name, next(children, None))
    return nodes[0] if nodes else None


def is_solution_class(value_type: type, root: str) -> bool:
    """A class that no library's module holds is the student's, or a node that this worker supplies."""
    module_path = str(getattr(sys.modules.get(value_type.__module__), "__file__", ""))
    return (
        value_type.__module__ not in sys.modules
        or module_path.startswith(root)
        or value_type.__module__ == "kata_nodes"
    )
