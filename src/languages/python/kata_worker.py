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
import kata_sharing
from kata_errors import encode_error
from kata_imports import import_worker_module
from kata_members import find_function, find_global, list_function_names
from kata_packages import ImportState
from kata_seeding import Seeding, seed_functions, seed_generators
from kata_steps import Target
from kata_wire import (
    REPLY_DESCRIPTOR,
    EventError,
    Limits,
    exit_with_event,
    notify_grader,
    read_request,
    send_event,
    send_reply,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any, Callable

SETUP, CALLS, STEPS, SELECT = range(4)
PRINT_MARKER = b"\0\xffkata"
# One write of up to this many bytes to a pipe is never split.
ATOMIC_WRITE_BYTES = 4000
WORKER_FRAME_COUNT = 8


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
        self.setup_states: kata_sharing.SetupStates
        self.seeds_each_case = True
        set_streams(self.stdout, self.stderr)

    def serve_requests(self) -> None:
        send_event("hello")
        target_index = -1
        while True:
            kind, payload, indices = read_request()
            if kind == SELECT:
                target_index = payload[0][0]
                self.select_setup(target_index)
                continue
            if kind != SETUP:
                self.run_calls(self.targets[target_index], kind == CALLS, payload, indices)
            elif self.run_setup(*payload[0]):
                target_index = -1
            else:
                return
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
        output_mode, limits, other_paths, self.seeds_each_case, *_ = remaining_fields
        Limits.max_bytes, Limits.max_values, Limits.max_depth, Limits.max_message_chars = limits
        if not self.root:
            directory = os.getcwd()
            self.root = ImportState.root = directory.rsplit("/", path.count("/"))[0] + "/"
            kata_loading.add_import_paths(directory, self.root)
            ImportState.library_names.intersection_update(sys.modules)
        sys.argv[:] = [path.rpartition("/")[2], *argv]
        if output_mode != "merged":
            self.separate_streams(output_mode == "terminal")
        if mode == "program":
            kata_loading.run_program(self.root, self.root + path)
            return False
        if self.targets:
            self.select_setup(len(self.targets))
        else:
            self.setup_states = kata_sharing.SetupStates(ImportState.library_names)
        if mode == "shared_module" and not ImportState.is_shared:
            self.prepare_sharing()
        seed_generators()
        ImportState.is_loading, skipped_statements = True, dict(skipped_statements) if mode == "per_statement" else None
        module = kata_loading.load_module(self.root, self.root + path, skipped_statements)
        for other_path in other_paths:
            kata_loading.add_definitions(module, self.root, self.root + other_path, skipped_statements)
        function = find_target(module, names, is_function)
        self.targets.append(target := Target(module, self.root, names, function))
        if ImportState.has_imported_library:
            target.is_self_contained = kata_sharing.uses_only_own_functions(function, vars(module))
            if not target.is_self_contained:
                kata_packages.report_library_use()
        flush_stream(self.stdout)
        ImportState.is_loading = self.debug_output.has_output = False
        ImportState.reported_packages.clear()
        send_event("ready")
        return True

    def select_setup(self, index: int) -> None:
        self.setup_states.select_setup(index, ImportState.snapshot)
        ImportState.has_imported_library = ImportState.has_reported_library = False

    def prepare_sharing(self) -> None:
        ImportState.is_shared = True
        kata_sharing.guard_solution_classes(self.root)
        kata_sharing.guard_identity_hash(kata_nodes.ListNode)
        kata_sharing.guard_identity_hash(kata_nodes.TreeNode)
        ImportState.snapshot.accept_changes()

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

    def run_calls(self, target: Target, is_call: bool, calls: list[Any], indices: range) -> None:
        write, modules, debug_output, reported_packages = (
            os.write,
            sys.modules,
            self.debug_output,
            ImportState.reported_packages,
        )
        flush: Callable[[], object] = self.stdout.flush
        function: Callable[..., Any] = target.function if is_call else target.run_step
        for index in indices:
            if seed_functions and self.seeds_each_case and (is_call or calls[index][0][0] == "reset"):
                Seeding.is_deferred = target.is_self_contained
                if not target.is_self_contained:
                    seed_generators()
            try:
                result = function(*calls[index])
                try:
                    # marshal would encode an array or a NumPy scalar as bytes.
                    has_buffer_modules = "numpy" in modules or "array" in modules
                    reply = encode_result(result, target) if has_buffer_modules else dumps(result, 2)
                except ValueError:
                    reply = encode_result(result, target)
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


def find_target(module: ModuleType, names: list[str], is_function: bool) -> Callable[..., object]:
    """The function for calls. Exits unless `module` defines one of `names`."""
    for name in names:
        try:
            if is_function:
                return find_function(module, name)
            find_global(module, "definition", name)
            return print
        except EventError:
            continue
    exit_with_event("symbol_not_found", list_function_names(module))


def encode_result(value: object, target: Target) -> bytes:
    """For a value that `marshal` cannot encode."""
    encoded_value: bytes = import_worker_module("kata_results").encode_result(value, target)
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
    support_directory, role, preloaded_names = sys.path[0], sys.argv[1], sys.argv[2].split()
    sys.path[:] = [support_directory, *sys.argv[3:]]
    sys.setrecursionlimit(sys.getrecursionlimit() + WORKER_FRAME_COUNT)
    vars(builtins).update({name: _sitebuiltins.Quitter(name, "") for name in ("exit", "quit")})
    vars(builtins).update(ListNode=kata_nodes.ListNode, TreeNode=kata_nodes.TreeNode)
    for name in preloaded_names:
        __import__(name)
    worker = Worker()
    kata_packages.install_import_hook()
    ImportState.snapshot = kata_sharing.Snapshot()
    ImportState.snapshot.add_module(builtins)
    fork_server = __import__("kata_fork_server") if role == "serve" else None
    ImportState.library_names.update(sys.modules)
    kata_packages.install_load_hook()
    if fork_server:
        fork_server.serve_until_forked()
    sys.path.remove(support_directory)
    worker.serve_requests()


if __name__ == "__main__":
    # `encode_error` identifies the worker's frames by this name.
    __name__ = "kata_worker"
    main()
