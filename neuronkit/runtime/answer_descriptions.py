"""Describe answers as plain data, to tell a student how two states of their notebook differ.

A description misses some state, such as a function's attributes, so no score depends on one.
"""

import functools
import hashlib
import itertools
import math
from collections.abc import Iterator
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from neuronkit.runtime.dependencies import (
    find_dependencies,
    find_global_names,
    is_notebook_code,
    list_instructions,
)
from neuronkit.runtime.rpc import Namespace

MAX_TYPED_ITEM_COUNT = 1000
MAX_VALUE_TEXT_LENGTH = 120
RELATIVE_TOLERANCE = 1e-5  # a kernel may sum in another order than a runner, on several threads
SCALAR_TYPES = (type(None), bool, int, float, str, np.number, np.bool_)
LIBRARY_TYPES = (ModuleType, type, FunctionType, BuiltinFunctionType, np.ufunc)
# These vary with the line layout, and with the other statements that were compiled together.
LAYOUT_OPNAMES = frozenset({"NOP", "PUSH_NULL", "EXTENDED_ARG"})

# `{"code": digest}` for a function or class, `{"value": ..., "text": ...}` for a typed value, and
# `{}` for anything else that can change.
Part = dict[str, Any]
Descriptions = dict[str, dict[str, Part]]  # by answer, and then by the global names that it reads


def describe_answers(namespace: Namespace, names: list[str]) -> Descriptions:
    """For each of `names` that is defined, the globals that determine its behaviour."""
    descriptions = {}
    for name in filter(namespace.__contains__, names):
        read_names = find_dependencies(namespace, [name]) & namespace.keys()
        functions = {other: _get_functions(namespace[other]) for other in read_names}
        # A function can change these, as it does a cache or a counter.
        assigned_names = {
            assigned
            for group in functions.values()
            for function in group
            for assigned in find_global_names(function.__code__, "STORE")
        }
        parts: dict[str, Part] = {}
        for other in sorted(read_names):
            value = namespace[other]
            is_constant = isinstance(value, (*SCALAR_TYPES, tuple, np.ndarray))
            if functions[other]:
                code = repr([_describe_function(function) for function in functions[other]])
                parts[other] = {"code": hashlib.sha256(code.encode()).hexdigest()[:24]}
            elif other == name or (is_constant and other not in assigned_names):
                parts[other] = _describe_value(value)
            elif not isinstance(value, LIBRARY_TYPES):
                parts[other] = {}
        descriptions[name] = parts
    return descriptions


def find_changes(before: Descriptions, after: Descriptions) -> dict[str, Any]:
    """The `names` that differ, and the `values` of typed answers among them as (name, old, new).

    Empty if nothing differs, and every part is described.
    """
    names, values, has_opaque_part = set(), [], False
    for answer in sorted(before.keys() | after.keys()):
        old_parts, new_parts = before.get(answer, {}), after.get(answer, {})
        old, new = old_parts.get(answer), new_parts.get(answer)
        has_opaque_part |= not all(new_parts.values())
        if not is_same_part(old, new):
            names.add(answer)
            if old and new and old.get("value") is not None and new.get("value") is not None:
                values.append((answer, old["text"], new["text"]))
        else:
            read_names = old_parts.keys() | new_parts.keys()
            names |= {n for n in read_names if not is_same_part(old_parts.get(n), new_parts.get(n))}
    return {"names": sorted(names), "values": values} if names or has_opaque_part else {}


def is_same_part(left: Part | None, right: Part | None) -> bool:
    if not (left and right):
        return left == right
    return left.get("code") == right.get("code") and _is_close(
        left.get("value"), right.get("value")
    )


def _is_close(left: Any, right: Any) -> bool:
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(_is_close, left, right))
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(_is_close(left[key], right[key]) for key in left)
    if isinstance(left, float) and isinstance(right, float):
        is_nan = math.isnan(left) and math.isnan(right)
        return is_nan or math.isclose(left, right, rel_tol=RELATIVE_TOLERANCE)
    return bool(left == right)


def _describe_value(value: Any) -> Part:
    try:
        copy = _copy_typed_value(value, itertools.count())
    except (ValueError, RecursionError):
        return {}
    text = " ".join(repr(copy).split())
    suffix = "..." if len(text) > MAX_VALUE_TEXT_LENGTH else ""
    return {"value": copy, "text": text[:MAX_VALUE_TEXT_LENGTH] + suffix}


def _copy_typed_value(value: Any, item_counter: Iterator[int]) -> Any:
    """Raises ValueError unless `value` is small plain data, such as a student types."""
    if next(item_counter) > MAX_TYPED_ITEM_COUNT:
        raise ValueError(f"the value has more than {MAX_TYPED_ITEM_COUNT} items")
    kind = type(value)
    if kind in (list, tuple, set):
        items = [_copy_typed_value(item, item_counter) for item in value]
        return sorted(items, key=repr) if kind is set else items
    if kind is dict:
        return {str(key): _copy_typed_value(item, item_counter) for key, item in value.items()}
    if kind in (type(None), bool, int, float) or (kind is str and len(value) < 100_000):
        return value
    is_array = isinstance(value, np.ndarray | np.generic) or kind.__name__ == "Tensor"
    if is_array and math.prod(value.shape) <= MAX_TYPED_ITEM_COUNT:
        return _copy_typed_value(value.tolist(), item_counter)
    raise ValueError(f"this {kind.__name__} is not a typed value")


def _get_functions(value: Any) -> list[FunctionType]:
    """The notebook's functions that make up the function or class `value`."""
    if not callable(value):
        return []
    is_class = isinstance(value, type) and is_notebook_code(value)
    wrapped = value.pyfunc if isinstance(value, np.vectorize) else _get_wrapped(value)
    members = vars(value).items() if is_class else [("", value), ("", wrapped)]
    return [
        member
        for name, member in members
        if isinstance(member, FunctionType) and is_notebook_code(member) and "annotate" not in name
    ]


def _get_wrapped(value: Any) -> Any:
    """`value.__wrapped__`, without calling a `__getattr__` of the notebook's."""
    try:
        return object.__getattribute__(value, "__wrapped__")
    except AttributeError:
        return None


def _describe_function(function: FunctionType) -> tuple[str, list[str]]:
    defaults = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    constants = [repr(value) for value in defaults if isinstance(value, SCALAR_TYPES)]
    return _describe_code(function.__code__), constants


@functools.cache
def _describe_code(code: CodeType) -> str:
    """The instructions of `code`, without file names, line numbers and jump offsets."""
    parts = [str((code.co_varnames, code.co_argcount, code.co_kwonlyargcount))]
    for opname, argument in list_instructions(code):
        if isinstance(argument, CodeType):
            argument = _describe_code(argument)
        elif isinstance(argument, frozenset):
            argument = sorted(map(repr, argument))
        if opname not in LAYOUT_OPNAMES:
            parts.append(f"{opname} {argument!r}")
    return "\n".join(parts)
