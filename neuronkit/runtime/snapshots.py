"""Copies of the notebook's namespace, one at the last `grader.check` of each question."""

from typing import Any

import numpy as np

from neuronkit.runtime.rpc import Namespace

MAX_SNAPSHOT_COUNT = 200
MAX_VALUE_BYTES = 1 << 20  # a larger value is shared with the live namespace, not copied
MAX_SNAPSHOT_BYTES = 2 << 20
ITEM_BYTES = 64  # the assumed cost of one item of a container
CONTAINER_TYPES = frozenset({list, tuple, dict, set})
MUTABLE_TYPES = CONTAINER_TYPES | {np.ndarray, bytearray}
TABLE_TYPE_NAMES = ("DataFrame", "Series")
HISTORY_NAMES = frozenset({"In", "Out", "_ih", "_oh", "_dh", "__builtins__", "_neuronkit_memo"})

# By question. A process runs one notebook, and `Grader` objects come and go within it.
SNAPSHOTS: dict[str, Namespace] = {}


class SkippedCheck:
    """The result of a check under a grader. It is not None, so it enters `Out` as in a kernel."""


def record_check(question: str, namespace: Namespace) -> SkippedCheck:
    """Store a snapshot of `namespace` for `question`, replacing any earlier one."""
    if question in SNAPSHOTS or len(SNAPSHOTS) < MAX_SNAPSHOT_COUNT:
        SNAPSHOTS[question] = copy_namespace(namespace)
    return SkippedCheck()


def copy_namespace(namespace: Namespace) -> Namespace:
    """Copy containers, arrays, tensors and tables, newest name first. Share all other values."""
    snapshot = dict(namespace)
    copier = _Copier()
    for name, value in reversed(snapshot.items()):
        is_mutable = type(value) in MUTABLE_TYPES or type(value).__name__ in _LIBRARY_TYPE_NAMES
        if is_mutable and name not in HISTORY_NAMES:
            snapshot[name] = copier.copy_value(value)
    return snapshot


_LIBRARY_TYPE_NAMES = frozenset({"Tensor", *TABLE_TYPE_NAMES})


class _Copier:
    def __init__(self) -> None:
        self._copies: dict[int, Any] = {}  # by id, so that aliases stay aliases
        self._snapshot_bytes_left = MAX_SNAPSHOT_BYTES
        self._value_bytes_left = 0

    def copy_value(self, value: Any) -> Any:
        self._value_bytes_left = min(MAX_VALUE_BYTES, self._snapshot_bytes_left)
        try:
            return self._copy(value)
        except (OverflowError, RecursionError, RuntimeError):
            return value

    def _reserve(self, byte_count: int) -> None:
        if byte_count > self._value_bytes_left:
            raise OverflowError
        self._value_bytes_left -= byte_count
        self._snapshot_bytes_left -= byte_count

    def _copy(self, value: Any) -> Any:
        kind = type(value)
        if kind not in MUTABLE_TYPES and kind.__name__ not in _LIBRARY_TYPE_NAMES:
            return value
        if id(value) in self._copies:
            return self._copies[id(value)]
        package = kind.__module__.partition(".")[0]
        copy = value
        if kind in CONTAINER_TYPES:
            self._reserve(ITEM_BYTES * len(value))
            if kind is dict:
                copy = {key: self._copy(item) for key, item in value.items()}
            else:
                copy = kind([self._copy(item) for item in value])
        elif kind is np.ndarray or kind is bytearray:
            self._reserve(value.nbytes if kind is np.ndarray else len(value))
            copy = value.copy()
        elif package == "torch" and not value.requires_grad:
            self._reserve(value.nbytes)
            copy = value.clone()
        elif package == "pandas":
            copy = value.copy(deep=False)  # copy-on-write: memory is used only on a later change
        self._copies[id(value)] = copy
        return copy
