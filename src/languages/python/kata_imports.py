"""Imports the worker's rarely used modules on demand, since compiling them would delay every start."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SUPPORT_DIRECTORY = __file__.rpartition("/")[0]


def import_worker_module(name: str) -> Any:
    """The module must import only built-in and worker modules: a student's file may shadow any other."""
    if name in sys.modules:
        return sys.modules[name]
    sys.path.insert(0, SUPPORT_DIRECTORY)
    try:
        return __import__(name)
    finally:
        sys.path.remove(SUPPORT_DIRECTORY)
