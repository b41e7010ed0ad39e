"""Probes that compare states of a notebook: two snapshots, two loads, or a kernel and a load."""

import builtins
import linecache
import os
from collections.abc import Mapping
from types import FunctionType
from typing import Any

import numpy as np

from neuronkit.runtime.dependencies import (
    HISTORY_NAME,
    find_dependencies,
    find_global_names,
    is_notebook_code,
)
from neuronkit.runtime.digests import compute_value_digest, describe_code
from neuronkit.runtime.rpc import Namespace
from neuronkit.runtime.serialization import serialize_value
from neuronkit.runtime.snapshots import SNAPSHOTS

MAX_TYPED_ITEM_COUNT = 1000
MAX_VALUE_TEXT_LENGTH = 120
SCALAR_TYPES = (type(None), bool, int, float, str, np.number, np.bool_)
MAX_DEPRECATION_COUNT = 10
_MISSING = object()
_deprecations: dict[str, str] = {}  # in a runner: the line and the warning, by location


def is_typed_value(value: Any, depth: int = 0) -> bool:
    """Whether `value` is small plain data, such as a student types as an answer."""
    if isinstance(value, list | tuple | set | dict):
        items = value.values() if isinstance(value, dict) else value
        is_small = len(value) <= MAX_TYPED_ITEM_COUNT and depth < 3
        return is_small and all(is_typed_value(item, depth + 1) for item in items)
    if isinstance(value, np.ndarray) or type(value).__name__ == "Tensor":
        return bool(np.prod(value.shape) <= MAX_TYPED_ITEM_COUNT) and value.dtype != object
    return isinstance(value, SCALAR_TYPES)


def format_typed_value(value: Any) -> str:
    text = " ".join(repr(value).split())
    return text if len(text) <= MAX_VALUE_TEXT_LENGTH else f"{text[:MAX_VALUE_TEXT_LENGTH]}..."


def is_same_value(left: Any, right: Any) -> bool:
    if left is right:
        return True
    if type(left) is not type(right):
        return False
    if type(left) in (list, tuple):
        return len(left) == len(right) and all(map(is_same_value, left, right))
    if type(left) is dict:
        return list(left) == list(right) and is_same_value([*left.values()], [*right.values()])
    if type(left) in (int, float, str, set):
        return bool(left == right)
    if type(left) is np.ndarray:
        return (left.shape, left.dtype, left.tobytes()) == (
            right.shape,
            right.dtype,
            right.tobytes(),
        )
    digest = compute_value_digest(left)
    return bool(digest) and digest == compute_value_digest(right)


def find_snapshot_changes(
    namespace: Namespace, question_answers: Mapping[str, list[str]]
) -> dict[str, Any]:
    """For each question, what changed between its last check and the end of the notebook.

    `names` are the changed names that its answers read. `values` lists the typed answers among
    them with both values. A question is absent if no name was rebound or mutated, and no name
    that its answers read was added.
    """
    shadowed_builtins = {
        name for name in namespace.keys() & vars(builtins).keys() if not name.startswith("_")
    }
    changes = {}
    for question, answers in question_answers.items():
        if (snapshot := SNAPSHOTS.get(question)) is None:
            continue
        rebound = {
            name
            for name, value in snapshot.items()
            if (final := namespace.get(name, _MISSING)) is not value
            and not HISTORY_NAME.fullmatch(name)
            and not is_same_value(value, final)
        }
        added = namespace.keys() - snapshot.keys()
        names = (rebound | added) & find_dependencies(namespace, answers, is_exact=False)
        if names:
            names &= find_dependencies(namespace, answers)
        if names or rebound or added & shadowed_builtins:
            pairs = {
                name: (snapshot[name], namespace.get(name, _MISSING))
                for name in rebound & {*answers, "student_id"}
            }
            values = [
                [name, *map(format_typed_value, pair)]
                for name, pair in sorted(pairs.items())
                if all(is_typed_value(value) and value is not None for value in pair)
            ]
            changes[question] = {"names": sorted(names), "values": values}
    return changes


def compute_global_digests(namespace: Namespace) -> dict[str, str]:
    """A digest for each global name, or "" where none can be computed.

    It covers the name's value in every snapshot, the globals that those values read, and the
    names and sizes of the files in the working directory.
    """
    states = [namespace, *SNAPSHOTS.values()]
    digests_by_id: dict[int, str] = {}
    own_digests: dict[str, list[str]] = {}
    dependencies: dict[str, set[str]] = {}
    for name in {name for state in states for name in state}:
        if HISTORY_NAME.fullmatch(name):
            own_digests[name] = [""]
            continue
        own_digests[name], dependencies[name] = [], set()
        for state in states:
            value = state.get(name)
            if id(value) not in digests_by_id:
                digests_by_id[id(value)] = compute_value_digest(value)
            if digests_by_id[id(value)] not in own_digests[name]:
                dependencies[name] |= find_dependencies(state, [name])
            own_digests[name].append(digests_by_id[id(value)])
    files = sorted(
        (directory, name, os.lstat(f"{directory}/{name}").st_size)
        for directory, _, names in os.walk(".")
        for name in names
    )
    digests = {}
    for name, read_names in dependencies.items():
        parts = [part for other in sorted(read_names) for part in own_digests.get(other, ["-"])]
        digests[name] = compute_value_digest(repr((parts, files))) if all(parts) else ""
    return digests


def describe_answers(namespace: Namespace, names: list[str]) -> dict[str, Any]:
    """For each of `names` that is defined, the globals that determine its behaviour.

    Each maps to `{"value": ..., "text": ...}` for typed values and `{"code": ...}` for functions
    and classes. Globals that a function can change, such as caches and counters, are excluded.
    """
    descriptions = {}
    for name in filter(namespace.__contains__, names):
        read_names = find_dependencies(namespace, [name]) & namespace.keys()
        functions = {other: _get_functions(namespace[other]) for other in read_names}
        assigned_names = {
            assigned
            for group in functions.values()
            for function in group
            for assigned in find_global_names(function.__code__, ("STORE",))
        }
        parts: dict[str, Any] = {}
        for other in sorted(read_names - (assigned_names - {name})):
            value = namespace[other]
            is_constant = other == name or isinstance(value, (*SCALAR_TYPES, tuple, np.ndarray))
            if functions[other]:
                code = [_describe_function(function) for function in functions[other]]
                parts[other] = {"code": compute_value_digest(repr(code))}
            elif is_constant and is_typed_value(value):
                parts[other] = {"value": serialize_value(value), "text": format_typed_value(value)}
        descriptions[name] = parts
    return descriptions


def _get_functions(value: Any) -> list[FunctionType]:
    """The notebook's functions that make up the function or class `value`."""
    if not callable(value):
        return []
    is_class = isinstance(value, type) and is_notebook_code(value)
    wrapped = getattr(value, "__wrapped__", None) or getattr(value, "pyfunc", None)
    members = vars(value).items() if is_class else [("", value), ("", wrapped)]
    return [
        member
        for name, member in members
        if isinstance(member, FunctionType) and is_notebook_code(member) and "annotate" not in name
    ]


def _describe_function(function: FunctionType) -> tuple[str, list[str]]:
    defaults = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    constants = [repr(value) for value in defaults if isinstance(value, SCALAR_TYPES)]
    return describe_code(function.__code__), constants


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
