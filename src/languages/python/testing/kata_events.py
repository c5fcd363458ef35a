"""The events that both Python frameworks send."""

from __future__ import annotations

import inspect
import sys
import traceback
from json import dumps
from os import read, write
from pprint import pformat

ACKNOWLEDGEMENT_DESCRIPTOR = 3
EVENT_DESCRIPTOR = 4
MAX_TEXT_CHARS = 20_000
MAX_FRAMES = 200


def send_event(event: str, **fields: object) -> None:
    payload = dumps({"event": event, **fields}, ensure_ascii=False).encode("utf-8", "replace")
    remaining_bytes = b"s" + len(payload).to_bytes(4, "little") + payload
    while remaining_bytes:
        remaining_bytes = remaining_bytes[write(EVENT_DESCRIPTOR, remaining_bytes) :]


def format_operands(left: object, right: object) -> list[str] | None:
    """`None` if a solution's `__repr__` raises."""
    try:
        is_text = isinstance(left, str) and isinstance(right, str) and "\n" in left + right
        return [(str(value) if is_text else pformat(value))[:MAX_TEXT_CHARS] for value in (left, right)]
    except Exception:
        return None


class Reporter:
    def __init__(self, root: str, test_path: str, module_names: list[str]) -> None:
        self.root, self.test_path, self.module_names = root + "/", test_path, module_names
        self.reported_ids: set[str | None] = set()

    def unload_shadowed_modules(self) -> None:
        """Lets a solution or a support file have the name of a module that the framework has imported."""
        for name in [name for name in sys.modules if name.partition(".")[0] in self.module_names]:
            del sys.modules[name]

    def start_test(self, test_id: str, name: str, group: str, function: object) -> None:
        """`function` has the attributes that the decorators of gradescope-utils set."""
        is_hidden = getattr(function, "__visibility__", "visible") != "visible" or hasattr(function, "__hide_errors__")
        weight = getattr(function, "__weight__", None)
        send_event(
            "start",
            id=test_id,
            name=name,
            group=group,
            weight=None if weight is None else float(weight),
            is_hidden=is_hidden,
            lines=self.find_lines(function) if is_hidden else None,
        )

    def find_lines(self, function: object) -> tuple[int, int] | None:
        code = getattr(inspect.unwrap(function), "__code__", None) if callable(function) else None
        if code is None or code.co_filename != self.root + self.test_path:
            return None
        lines, first_line = inspect.getsourcelines(code)
        return first_line, first_line + len(lines) - 1

    def end_test(self, test_id: str, function: object) -> None:
        score, weight = getattr(function, "__score__", None), getattr(function, "__weight__", 0)
        if score is not None and score < weight:
            kind = "partial_score" if score > 0 else "assertion"
            self.report_problem(test_id, kind, f"the test set its score to {score} of {weight}")
        send_event("end", id=test_id)
        write(ACKNOWLEDGEMENT_DESCRIPTOR, b".")
        read(ACKNOWLEDGEMENT_DESCRIPTOR, 1)

    def report_problem(self, test_id: str | None, kind: str, message: str, **fields: object) -> None:
        """Only a test's first problem is sent."""
        if test_id not in self.reported_ids:
            self.reported_ids.add(test_id)
            send_event("problem", id=test_id, kind=kind, message=message[:MAX_TEXT_CHARS], **fields)

    def report_error(self, test_id: str | None, kind: str, error: BaseException, **fields: object) -> None:
        frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        if isinstance(error, SyntaxError) and error.filename:
            frames.append((error.filename, error.lineno or 0))
            message = f"{type(error).__name__}: {error.msg}"
        else:
            message = "".join(traceback.format_exception_only(type(error), error)).strip()
        own_frames = [(path[len(self.root) :], line or 0) for path, line in frames[::-1] if path.startswith(self.root)]
        package = error.name if isinstance(error, ModuleNotFoundError) else None
        if isinstance(error, NameError) and error.__traceback__:
            # A notebook goes on after an import fails.
            package = list(traceback.walk_tb(error.__traceback__))[-1][0].f_globals.get("__kata_missing_package__")
        self.report_problem(
            test_id,
            "out_of_memory" if isinstance(error, MemoryError) else kind,
            message,
            frames=own_frames[:1] + own_frames[1:][-MAX_FRAMES:],
            package=None if (package or "").partition(".")[0] in self.module_names else package,
            **fields,
        )
