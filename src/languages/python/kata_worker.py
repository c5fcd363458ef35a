"""Calls a Python solution for the grader. docs/protocol.md specifies the requests."""

from __future__ import annotations

import _sitebuiltins
import builtins
import io
import os
import sys
from marshal import dumps

import kata_loading
import kata_nodes
import kata_packages
from kata_errors import encode_error
from kata_imports import import_worker_module
from kata_packages import ImportState
from kata_wire import REPLY_DESCRIPTOR, Limits, notify_grader, read_request, send_event, send_reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

    from kata_steps import Target

SETUP, CALLS, STEPS, SELECT = range(4)
PRINT_MARKER = b"\0\xffkata"
# One write of up to this many bytes to a pipe is never split.
ATOMIC_WRITE_BYTES = 4000
WORKER_FRAME_COUNT = 8
# The most commonly imported modules, which a fork server preloads for its children.
MINIMAL_MODULES = ("itertools", "math")
COMMON_MODULES = (*MINIMAL_MODULES, "collections", "copy", "functools", "heapq", "operator", "re", "string", "typing")


class TrackedOutput(io.FileIO):
    """A descriptor that records whether it was written to."""

    has_output = False

    def write(self, data: Any, /) -> int:
        self.has_output = True
        return super().write(data)

    def seekable(self) -> bool:
        """It is made before the fork, when its descriptor is not yet a pipe."""
        return False


class Worker:
    def __init__(self) -> None:
        self.debug_output = TrackedOutput(1, "w", closefd=False)
        self.stdout = self.stderr = wrap_output(self.debug_output)
        self.root = ""
        self.targets: list[Target] = []
        self.current_target_index, self.recursion_limit = 0, sys.getrecursionlimit()
        self.saved_states: dict[int, tuple[int, Any]] = {}
        set_streams(self.stdout, self.stderr)

    def serve_requests(self) -> None:
        send_event("hello")
        while True:
            kind, payload, indices = read_request()
            if kind == SETUP and not self.run_setup(*payload[0]):
                return
            if kind in (SETUP, SELECT):
                target = self.targets[payload[0][0] if kind == SELECT else -1]
                if kind == SELECT:
                    self.switch_state(payload[0][0])
                sys.modules[target.module.__name__] = target.module
            else:
                self.run_calls(target.function if kind == CALLS else target.run_step, payload, indices)
            if kind != SELECT:
                notify_grader()

    def run_setup(
        self,
        mode: str,
        path: str,
        names: list[str],
        is_function: bool,
        skipped_statements: Any,
        argv: list[str],
        *remaining_fields: Any,
    ) -> bool:
        """Whether there are requests to serve, as opposed to a program that has run."""
        output_mode, limits, other_paths = remaining_fields
        Limits.max_bytes, Limits.max_values, Limits.max_depth, Limits.max_message_chars = limits
        if not self.root:
            directory = os.getcwd()
            self.root = ImportState.root = directory.rsplit("/", path.count("/"))[0] + "/"
            kata_loading.add_import_paths(directory, self.root)
        sys.argv = [path.rpartition("/")[2], *argv]
        if output_mode != "merged":
            self.separate_streams(output_mode == "terminal")
        if mode == "program":
            kata_loading.run_program(self.root, self.root + path)
            return False
        if self.targets:
            self.switch_state(len(self.targets))
        ImportState.is_loading, skipped_statements = True, dict(skipped_statements) if mode == "per_statement" else None
        target = kata_loading.load_target(self.root, self.root + path, names, is_function, skipped_statements)
        for other_path in other_paths:
            kata_loading.add_definitions(target, self.root + other_path, skipped_statements)
        self.targets.append(target)
        flush_stream(self.stdout)
        ImportState.is_loading = self.debug_output.has_output = False
        ImportState.reported_packages.clear()
        send_event("ready")
        return True

    def switch_state(self, index: int) -> None:
        """Saves the interpreter's state for the current setup, and restores that of setup `index`."""
        random = sys.modules.get("random")
        self.saved_states[self.current_target_index] = sys.getrecursionlimit(), random and random.getstate()
        recursion_limit, random_state = self.saved_states.get(index, (self.recursion_limit, None))
        sys.setrecursionlimit(recursion_limit)
        if random and random_state:
            random.setstate(random_state)
        elif random:
            random.seed(0)
        self.current_target_index = index

    def separate_streams(self, is_terminal: bool) -> None:
        self.debug_output = TrackedOutput(2, "w", closefd=False)
        self.stderr = wrap_output(self.debug_output)
        self.stderr.reconfigure(line_buffering=True)
        if is_terminal:
            # With descriptor 1 at a terminal, `input` would write its prompt to standard error.
            self.stdout = io.TextIOWrapper(io.FileIO(os.dup(1), "w"), "utf-8", "backslashreplace", write_through=True)
        else:
            self.stdout = wrap_output(io.FileIO(1, "w", closefd=False))
        set_streams(self.stdout, self.stderr)

    def run_calls(self, function: Callable[..., Any], calls: list[Any], indices: range) -> None:
        write, modules, debug_output, reported_packages = (
            os.write,
            sys.modules,
            self.debug_output,
            ImportState.reported_packages,
        )
        flush: Callable[[], object] = self.stdout.flush
        for index in indices:
            try:
                result = function(*calls[index])
                try:
                    # marshal would encode an array or a NumPy scalar as bytes.
                    has_buffer_modules = "numpy" in modules or "array" in modules
                    reply = encode_result(result, self.root) if has_buffer_modules else dumps(result, 2)
                except ValueError:
                    reply = encode_result(result, self.root)
            except SystemExit as error:
                flush_stream(self.stdout)
                os._exit(error.code & 0xFF if isinstance(error.code, int) else int(error.code is not None))
            except BaseException as error:
                reply = encode_error(error, self.root)
            result = calls[index] = None
            try:
                flush()
            except (ValueError, OSError):
                flush = int  # The solution closed its output, so there is nothing left to flush.
            if debug_output.has_output or reported_packages:
                debug_output.has_output = False
                reported_packages.clear()
                write(2, PRINT_MARKER + index.to_bytes(2, "little"))
            if len(reply) < ATOMIC_WRITE_BYTES:
                write(REPLY_DESCRIPTOR, dumps(reply, 2))
            else:
                send_reply(reply)


def encode_result(value: object, root: str) -> bytes:
    """For a value that `marshal` cannot encode."""
    encoded_value: bytes = import_worker_module("kata_results").encode_result(value, root)
    return encoded_value


def flush_stream(stream: io.TextIOWrapper) -> None:
    try:
        stream.flush()
    except (ValueError, OSError):
        return


def wrap_output(raw_stream: io.FileIO) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BufferedWriter(raw_stream), encoding="utf-8", errors="backslashreplace")


def set_streams(stdout: io.TextIOWrapper, stderr: io.TextIOWrapper) -> None:
    stdin = io.TextIOWrapper(io.BufferedReader(io.FileIO(0, closefd=False)), encoding="utf-8")
    vars(sys).update(stdin=stdin, stdout=stdout, stderr=stderr, __stdin__=stdin, __stdout__=stdout, __stderr__=stderr)


def main() -> None:
    """Initializes as much as possible before the fork, since each page that a child writes to is copied."""
    support_directory, role = sys.path[0], sys.argv[1]
    sys.path[:] = [support_directory, *sys.argv[2:]]
    sys.setrecursionlimit(sys.getrecursionlimit() + WORKER_FRAME_COUNT)
    vars(builtins).update({name: _sitebuiltins.Quitter(name, "") for name in ("exit", "quit")})
    vars(builtins).update(ListNode=kata_nodes.ListNode, TreeNode=kata_nodes.TreeNode)
    if role != "serve":
        __import__("random").seed(0)
    worker = Worker()
    kata_packages.install_import_hook()
    if role != "work":
        import kata_fork_server

        kata_fork_server.serve_until_forked(MINIMAL_MODULES if role == "serve" else COMMON_MODULES)
    sys.path.remove(support_directory)
    worker.serve_requests()


if __name__ == "__main__":
    # `encode_error` identifies the worker's frames by this name.
    __name__ = "kata_worker"
    main()
