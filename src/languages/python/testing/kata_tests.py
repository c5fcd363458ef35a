"""Runs one test file for the grader. docs/protocol.md specifies the events."""

from __future__ import annotations

import _sitebuiltins
import builtins
import io
import json
import os
import random
import sys
from importlib import import_module

import kata_events


def read_and_remove_file(path: str) -> str:
    with open(path, encoding="utf-8") as file:
        text = file.read()
    os.remove(path)
    return text


def open_standard_streams() -> None:
    """A fork server's streams were opened on other files."""
    stdin = io.TextIOWrapper(io.BufferedReader(io.FileIO(0, closefd=False)), encoding="utf-8")
    stdout, stderr = (
        io.TextIOWrapper(io.FileIO(descriptor, "w", closefd=False), "utf-8", "backslashreplace", write_through=True)
        for descriptor in (1, 2)
    )
    vars(sys).update(stdin=stdin, stdout=stdout, stderr=stderr, __stdin__=stdin, __stdout__=stdout, __stderr__=stderr)


def main() -> None:
    worker_directory, role, framework, *search_paths = sys.argv[1:]
    sys.path[1:] = [worker_directory, *search_paths]
    vars(builtins).update({name: _sitebuiltins.Quitter(name, "") for name in ("exit", "quit")})
    adapter = import_module(f"kata_{framework}")
    adapter.preload_modules()
    # An unguarded call, in the test file or in a solution, would run tests of its own and exit.
    vars(import_module("unittest"))["main"] = lambda *_arguments, **_options: None
    if role == "serve":
        import_module("kata_fork_server").serve_until_forked(())
    open_standard_streams()
    root = os.getcwd()
    request = json.loads(read_and_remove_file(".kata-request"))
    finished_ids = set(read_and_remove_file(".kata-finished").split("\0"))
    os.environ.update(HOME=root, TMPDIR=root)
    if request["notebook_paths"]:
        import_module("kata_notebook_finder").install_finder([f"{root}/{path}" for path in request["notebook_paths"]])
    import_directories = dict.fromkeys(os.path.join(root, name).rstrip("/") for name in request["import_directories"])
    sys.path[:], sys.argv[:] = [*import_directories, *search_paths], [request["test_path"]]
    random.seed(0)
    reporter = kata_events.Reporter(root, request["test_path"], request["module_names"])
    kata_events.send_event("hello")
    adapter.run_tests(reporter, finished_ids, request["settings_path"])
    kata_events.send_event("done")
    os._exit(0)


if __name__ == "__main__":
    main()
