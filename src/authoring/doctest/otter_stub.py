"""Stands in for otter-grader, so that a notebook's own checks and exports do nothing."""

from typing import Callable


class Notebook:
    def __init__(self, *_arguments: object, **_options: object) -> None:
        pass

    def __getattr__(self, _name: str) -> Callable[..., None]:
        return lambda *_arguments, **_options: None
