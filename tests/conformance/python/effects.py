from dataclasses import dataclass
from enum import Enum
from pathlib import Path


class Color(Enum):
    RED = 1
    DARK_GREEN = 2


@dataclass
class Point:
    x: int
    y: int


def reverse_in_place(items):
    items.reverse()


def sum_items(items):
    return sum(items)


def print_greeting(count):
    print(f"Hello, {input('Name? ')}\n" * count, end="")


def copy_upper(source, destination):
    Path(destination).write_text(Path(source).read_text().upper())


class Solution:
    def reverseList(self, head):
        result = None
        while head:
            result, head = ListNode(head.val, result), head.next  # noqa: F821
        return result


def mirror_tree(root):
    if root:
        root.left, root.right = mirror_tree(root.right), mirror_tree(root.left)
    return root


def toggle_color(name):
    return Color.DARK_GREEN if name == "red" else Color.RED


def translate_point(point):
    return Point(point["x"] + 1, point["y"] + 2)
