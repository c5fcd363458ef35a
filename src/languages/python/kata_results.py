"""Encodes what `marshal` cannot: subclasses by their real content, iterators and objects."""

from __future__ import annotations

import sys
from itertools import islice
from marshal import dumps

from kata_imports import import_worker_module
from kata_nodes import find_node_shape, is_solution_class, list_slots
from kata_wire import EventError, Limits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterable

    from kata_steps import Target

SEQUENCE_TAGS: list[tuple[Any, bytes]] = [(list, b"["), (tuple, b"("), (set, b"<"), (frozenset, b"<")]
VIEW_TYPE_NAMES = {
    "range",
    "dict_keys",
    "dict_values",
    "dict_items",
    "odict_keys",
    "odict_values",
    "odict_items",
    "deque",
}
FRAMES_PER_LEVEL = 5


def encode_result(value: object, target: Target) -> bytes:
    recursion_limit = sys.getrecursionlimit()
    sys.setrecursionlimit(recursion_limit + FRAMES_PER_LEVEL * Limits.max_depth)
    try:
        return Encoder(target).encode_value(value, 0)
    finally:
        sys.setrecursionlimit(recursion_limit)


class Encoder:
    def __init__(self, target: Target) -> None:
        self.root, self.node_shapes, self.remaining_value_count = target.root, target.node_shapes, Limits.max_values

    def encode_value(self, value: Any, depth: int) -> bytes:
        value_type = type(value)
        if value is None or value_type in (bool, int, float, str, bytes):
            return dumps(value, 2)
        if depth > Limits.max_depth:
            raise EventError("result_too_large")
        if "enum" in sys.modules and issubclass(value_type, sys.modules["enum"].Enum):
            underlying_value = value._value_ if issubclass(value_type, (int, str)) else None
            return encode_text(b"E", str(value._name_)) + self.encode_value(underlying_value, depth + 1)
        if issubclass(value_type, str):
            return dumps(str.__str__(value), 2)
        if issubclass(value_type, int):
            return dumps(int.__add__(value, 0), 2)
        if issubclass(value_type, float):
            return dumps(float.__mul__(value, 1.0), 2)
        if issubclass(value_type, dict):
            return self.encode_mapping(dict.items(value), depth)
        if issubclass(value_type, tuple) and hasattr(value_type, "_fields"):
            fields = zip(value_type._fields, tuple.__iter__(value))
            return encode_text(b"R", value_type.__name__) + self.encode_mapping(fields, depth)
        for base, tag in SEQUENCE_TAGS:
            if issubclass(value_type, base):
                return self.encode_sequence(tag, base.__iter__(value), depth)
        if hasattr(value_type, "__next__") or value_type.__name__ in VIEW_TYPE_NAMES:
            return self.encode_sequence(b"*", value, depth)
        if is_solution_class(value_type, self.root) or value_type.__name__ == "SimpleNamespace":
            return self.encode_object(value, depth)
        libraries = import_worker_module("kata_libraries")
        encoded_value = libraries.encode_library_value(value, lambda item: self.encode_value(item, depth + 1))
        return encoded_value or encode_repr(value)

    def encode_object(self, value: Any, depth: int) -> bytes:
        slot_names = [name for base_class in reversed(type(value).__mro__) for name in list_slots(vars(base_class))]
        fields = {name: getattr(value, name) for name in slot_names if hasattr(value, name)}
        fields.update(getattr(value, "__dict__", {}))
        key = id(type(value)), *fields
        if key not in self.node_shapes:
            self.node_shapes[key] = find_node_shape("result", [(type(value), list(fields))])
        shape = self.node_shapes[key]
        if shape:
            return self.encode_sequence(shape.tag.encode(), shape.walk_nodes(value), depth)
        mangling_prefix = f"_{type(value).__name__}__"
        entries = [(name.replace(mangling_prefix, "__", 1), field) for name, field in fields.items()]
        return (
            encode_text(b"O", type(value).__name__) + self.encode_mapping(entries, depth)
            if fields
            else encode_repr(value)
        )

    def encode_mapping(self, entries: Iterable[tuple[object, object]], depth: int) -> bytes:
        return b"{" + self.encode_items([part for entry in entries for part in entry], depth) + b"0"

    def encode_sequence(self, tag: bytes, values: Iterable[object], depth: int) -> bytes:
        items = list(islice(values, Limits.max_values + 1))
        # marshal would encode an array or a NumPy scalar as bytes.
        if len(items) <= self.remaining_value_count and "numpy" not in sys.modules and "array" not in sys.modules:
            try:
                marshaled_items = dumps(items, 2)
            except ValueError:
                pass
            else:
                self.remaining_value_count -= len(items)
                return tag + marshaled_items[1:]
        return tag + len(items).to_bytes(4, "little") + self.encode_items(items, depth)

    def encode_items(self, items: list[object], depth: int) -> bytes:
        self.remaining_value_count -= len(items)
        if self.remaining_value_count < 0:
            raise EventError("result_too_large")
        return b"".join([self.encode_value(item, depth + 1) for item in items])


def encode_text(tag: bytes, text: str) -> bytes:
    return tag + dumps(text, 2)[1:]


def encode_repr(value: object) -> bytes:
    try:
        return encode_text(b"?", str.__str__(repr(value))[:1000])
    except Exception:
        return encode_text(b"?", f"<{type(value).__name__} object>")
