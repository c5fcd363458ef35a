"""The frames that pass between this worker and the grader. docs/protocol.md specifies them."""

from __future__ import annotations

import os
from marshal import dumps, loads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

REQUEST_DESCRIPTOR = 3
REPLY_DESCRIPTOR = 4


class Limits:
    """Set by the setup request."""

    max_bytes = max_values = max_depth = max_message_chars = 1 << 10


class EventError(BaseException):
    """Ends a step with the event in `args`. A solution's `except Exception` does not catch it."""


def read_exact_bytes(descriptor: int, count: int) -> bytes:
    chunks = []
    while count:
        chunks.append(os.read(descriptor, min(count, 1 << 18)))
        if not chunks[-1]:
            os._exit(0)
        count -= len(chunks[-1])
    return b"".join(chunks)


def read_request() -> tuple[int, list[Any], range]:
    """The request's kind, its tuples, and the indices of those to run."""
    kind, length, start, end = memoryview(read_exact_bytes(REQUEST_DESCRIPTOR, 16)).cast("I")
    return kind, loads(read_exact_bytes(REQUEST_DESCRIPTOR, length)), range(start, end)


def send_reply(reply: bytes) -> None:
    remaining_bytes = memoryview(
        dumps(reply if len(reply) <= Limits.max_bytes else encode_event("result_too_large"), 2)
    )
    while remaining_bytes:
        remaining_bytes = remaining_bytes[os.write(REPLY_DESCRIPTOR, remaining_bytes) :]


def encode_event(*items: object) -> bytes:
    return b"!" + dumps(list(items), 2)


def send_event(*items: object) -> None:
    send_reply(encode_event(*items))


def send_query(*items: object) -> Any:
    """Waits for the grader's answer, which is a tuple."""
    remaining_bytes = memoryview(dumps(dumps(list(items), 2), 2))
    while remaining_bytes:
        remaining_bytes = remaining_bytes[os.write(REQUEST_DESCRIPTOR, remaining_bytes) :]
    return read_request()[1][0]


def notify_grader() -> None:
    os.write(REQUEST_DESCRIPTOR, b".")


def exit_with_event(*items: object) -> NoReturn:
    send_event(*items)
    notify_grader()
    os._exit(0)
