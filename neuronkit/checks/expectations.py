"""What a test can give as an expected value, and its normalized form."""

from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from neuronkit.runtime.serialization import (
    NUMERIC_KINDS,
    NotAttemptedError,
    SerializationError,
    serialize_value,
)
from neuronkit.runtime.tables import Table


@dataclass(frozen=True, eq=False)
class Expected:
    """An expected value, or a part of one, with options for its comparison and its hint."""

    value: Any
    label: str = ""  # names the part in messages and hints
    # Ends the hint if this part is wrong. A function gets wrong values that no relation explains.
    advice: str | Callable[[np.ndarray], str] = ""
    form: str = ""  # completes "It should be ..." if the type, the length or the shape is wrong
    graded: bool = True  # if False, the part is only reported, and only when another one fails
    rank: float = 0  # the hint is about the first wrong part of the lowest rank
    ordered: bool = False  # a pandas object's rows and columns must also be in the same order
    ignore_index: bool = False  # a pandas object's rows are compared by position
    ignore_row_order: bool = False  # its rows are compared by their cells alone, in any order
    mask: Any = True  # booleans that broadcast to an array's shape; False entries are not compared


class AnyOf:
    """Several right values. A failure is explained against the first."""

    def __init__(self, *values: Any) -> None:
        self.values = [normalize_expected(value) for value in values]


@dataclass(frozen=True)
class Satisfies:
    """Any value for which `verify(value)` neither raises `Wrong` nor returns False."""

    verify: Callable[[Any], Any]


@dataclass(frozen=True)
class Raises:
    """A call that raises `exception`, or a subclass. A class of the student's is given by name."""

    exception: type[BaseException] | str

    @property
    def name(self) -> str:
        return self.exception if isinstance(self.exception, str) else self.exception.__name__


class Unordered(list[Any]):
    """The items of an expected set."""


def normalize_expected(value: Any) -> Any:
    """Convert numbers to arrays, other sequences to tuples, and pandas objects to `Table`s.

    Raises TypeError if a part cannot be compared.
    """
    if value is None or isinstance(value, AnyOf | Satisfies | Unordered):
        return value
    if isinstance(value, Expected):
        return replace(value, value=normalize_expected(value.value))
    if isinstance(value, Mapping) and not isinstance(value, Table):
        return {str(key): normalize_expected(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return _normalize_sequence(value)
    try:
        if callable(value):
            raise SerializationError("it holds a function")
        plain = serialize_value(value)
    except (SerializationError, NotAttemptedError) as error:
        raise TypeError(
            f"An expected value of type {type(value).__name__} cannot be compared: {error}. Give "
            "numbers, text, None, lists, tuples, sets, dicts, pandas objects or tensors, or check "
            "the result with `Satisfies`."
        ) from None
    if isinstance(value, Set):
        return Unordered(plain)
    if isinstance(plain, str | Table):
        return plain
    return normalize_expected(plain) if isinstance(plain, list | dict) else np.asarray(plain)


def _normalize_sequence(sequence: list[Any] | tuple[Any, ...]) -> Any:
    """A list of arrays of one shape is one array. A tuple is one only if it holds plain numbers."""
    items = [normalize_expected(item) for item in sequence]
    if all(isinstance(item, np.ndarray) and item.dtype.kind in NUMERIC_KINDS for item in items):
        shapes = {item.shape for item in items}
        if shapes <= {()} or (len(shapes) == 1 and isinstance(sequence, list)):
            return np.array(items)
    return tuple(items)


def strip_options(expected: Any) -> Any:
    """The values of a normalized `expected`, for a message."""
    if isinstance(expected, Expected):
        return strip_options(expected.value)
    if isinstance(expected, AnyOf):
        return strip_options(expected.values[0])
    if isinstance(expected, tuple):
        return tuple(map(strip_options, expected))
    if type(expected) is dict:
        return {key: strip_options(item) for key, item in expected.items()}
    return ... if isinstance(expected, Satisfies) else expected
