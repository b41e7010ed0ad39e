"""Collect the deprecation warnings that a notebook's own lines cause in the hand-in check."""

import linecache
from typing import Any

from neuronkit.runtime.rpc import Namespace

MAX_DEPRECATION_COUNT = 10
_deprecations: dict[str, str] = {}  # in a runner: the line and the warning, by location


def record_deprecation(
    message: Warning | str, category: type[Warning], filename: str, line: int, *_: Any, **__: Any
) -> None:
    """Replaces `warnings.showwarning`, and keeps the deprecations that name a notebook's line."""
    is_deprecation = "Deprecat" in category.__name__ or issubclass(category, FutureWarning)
    is_relevant = is_deprecation and filename.startswith("<cell")
    if is_relevant and len(_deprecations) < MAX_DEPRECATION_COUNT:
        location = f"{filename.strip('<>').capitalize()}, line {line}"
        _deprecations[location] = f"{linecache.getline(filename, line).strip()}\n{message}"


def get_deprecations(namespace: Namespace) -> dict[str, str]:
    return _deprecations
