"""Pair the cells of two tables by their labels. Hints quote no label, since labels are data."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from neuronkit.checks.expectations import Expected
from neuronkit.checks.formatting import format_value
from neuronkit.runtime.rpc import Wrong
from neuronkit.runtime.tables import Table


def pair_columns(
    actual: Any, expected: Table, label: str, options: Expected
) -> Iterator[tuple[Any, Any, Any]]:
    """Each column's label, with its actual and expected cells in the expected order of rows.

    Raises `Wrong` if the labels differ.
    """
    if not isinstance(actual, Table) or actual.kind != expected.kind:
        raise Wrong(
            f"{label} should be a {expected.kind}, but it is {format_value(actual)}.",
            hint=f"A pandas {expected.kind} is expected, with its labels.",
        )
    columns = _align_labels(actual["columns"], expected["columns"], label, "column", options)
    if not options.ignore_index:
        rows = _align_labels(actual["index"], expected["index"], label, "row", options)
    elif (row_count := len(actual["index"])) == len(expected["index"]):
        rows = list(range(row_count))
    else:
        raise Wrong(
            f"{label} has {row_count} rows, but should have {len(expected['index'])}.",
            hint=f"There are too {'many' if row_count > len(expected['index']) else 'few'} rows.",
        )
    for name, index, cells in zip(expected["columns"], columns, expected["data"], strict=True):
        column = actual["data"][index]
        is_array = isinstance(column, np.ndarray)
        yield name, column[rows] if is_array else [column[row] for row in rows], cells


def _align_labels(
    actual: list[Any], expected: list[Any], label: str, axis: str, options: Expected
) -> list[int]:
    """For each of `expected`, its index in `actual`. Equal labels are paired in order."""
    actual_indexes, expected_indexes = _index_labels(actual), _index_labels(expected)
    missing = [expected[i] for key, i in expected_indexes.items() if key not in actual_indexes]
    extra = [actual[i] for key, i in actual_indexes.items() if key not in expected_indexes]
    if missing and extra:
        raise Wrong(
            f"{label} has no {axis} {format_value(missing[0])}, and has an unexpected {axis} "
            f"{format_value(extra[0])}.",
            hint=f"The {axis} labels differ from the expected ones."
            + (" Check what the index holds." if axis == "row" else " Check each name."),
        )
    if missing:
        message = f"{label} has no {axis} {format_value(missing[0])}."
        raise Wrong(message, hint=f"At least one {axis} is missing.")
    if extra:
        message = f"{label} has an unexpected {axis} {format_value(extra[0])}."
        raise Wrong(message, hint=f"There are too many {axis}s.")
    indexes = [actual_indexes[key] for key in expected_indexes]
    if options.ordered and indexes != sorted(indexes):
        raise Wrong(
            f"{label} has the {axis}s {format_value(actual)}, but should have "
            f"{format_value(expected)}.",
            hint=f"The {axis} labels are right, but in another order.",
        )
    return indexes


def _index_labels(labels: list[Any]) -> dict[tuple[Any, int], int]:
    """The index of each label, by its key and the number of its occurrence."""
    counts: Counter[Any] = Counter()
    indexes = {}
    for index, key in enumerate(map(create_key, labels)):
        counts[key] += 1
        indexes[key, counts[key]] = index
    return indexes


def create_key(value: Any) -> Any:
    """A hashable form of plain data, in which 1 equals 1.0."""
    if isinstance(value, np.ndarray):
        return create_key(value.tolist())
    if isinstance(value, list):
        return tuple(map(create_key, value))
    if isinstance(value, dict):
        return frozenset((key, create_key(item)) for key, item in value.items())
    return value
