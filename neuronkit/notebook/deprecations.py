"""Collect the deprecation warnings that a notebook's own lines cause in the hand-in check."""

import linecache
from typing import Any

from neuronkit.runtime.rpc import Namespace

MAX_DEPRECATION_COUNT = 100
_deprecations: dict[tuple[int, int], str] = {}  # in a runner: the warning, by cell and line


def record_deprecation(
    message: Warning | str, category: type[Warning], filename: str, line: int, *_: Any, **__: Any
) -> None:
    """Replaces `warnings.showwarning`, and keeps the deprecations that name a notebook's line."""
    is_deprecation = "Deprecat" in category.__name__ or issubclass(category, FutureWarning)
    is_relevant = is_deprecation and filename.startswith("<cell")
    if is_relevant and len(_deprecations) < MAX_DEPRECATION_COUNT:
        cell = int(filename.strip("<>").removeprefix("cell"))
        _deprecations[cell, line] = f"{linecache.getline(filename, line).strip()}\n{message}"


def get_deprecations(namespace: Namespace) -> list[tuple[int, int, str]]:
    return [(cell, line, detail) for (cell, line), detail in _deprecations.items()]
