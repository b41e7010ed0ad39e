"""Pair the cells of two tables by their labels. Hints quote no label, since labels are data."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from neuronkit.checks.expectations import Expected
from neuronkit.checks.formatting import format_value
from neuronkit.runtime.rpc import Wrong
from neuronkit.runtime.tables import Table

ColumnPair = tuple[Any, Any, Any]  # a label, the actual cells and the expected cells


def pair_columns(
    actual: Any, expected: Table, label: str, options: Expected
) -> Iterator[ColumnPair]:
    """Each column's label, with its actual and expected cells in the expected order of rows.

    Raises `Wrong` if the labels differ.
    """
    if not isinstance(actual, Table) or actual.kind != expected.kind:
        raise Wrong(
            f"{label} should be a {expected.kind}, but it is {format_value(actual)}.",
            hint=f"A pandas {expected.kind} is expected, with its labels.",
        )
    try:
        columns = _align_labels(actual["columns"], expected["columns"], label, "column", options)
    except Wrong as wrong:
        wrong.hint = _describe_layout(actual, expected) or wrong.hint
        raise
    if not (options.ignore_index or options.ignore_row_order):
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


def _describe_layout(actual: Table, expected: Table) -> str:
    """A hint if the expected row labels are in other parts of `actual`, or else ""."""
    index, columns = (Counter(create_key(expected[axis])) for axis in ("index", "columns"))
    actual_index, actual_columns = (Counter(create_key(actual[a])) for a in ("index", "columns"))
    if actual_index == index:
        return ""
    if (actual_columns, actual_index) == (index, columns):
        return "The table is transposed: its rows and columns are swapped."
    if any(Counter(create_key(cells)) == index for cells in actual["data"]):
        return "The row labels are in a column, but belong in the index. See `set_index`."
    return ""


def list_row_groups(expected: Table, options: Expected) -> list[list[int]]:
    """The indexes of `expected`'s rows, in groups within which their order is free."""
    groups = defaultdict(list)
    is_positional = options.ordered or options.ignore_index
    for row, key in enumerate(create_key(expected["index"])):
        groups[None if options.ignore_row_order else row if is_positional else key].append(row)
    return [*groups.values()]


def find_unmatched_row(
    columns: list[ColumnPair], rows: list[int], match_cell: Callable[[Any, Any], bool]
) -> int | None:
    """One of the expected `rows` that no actual one matches, with each actual row used once."""
    actual = {row: [cells[row] for _, cells, _ in columns] for row in rows}
    expected = {row: [cells[row] for _, _, cells in columns] for row in rows}
    # Once both are sorted, the first candidate nearly always matches.
    candidates = deque(sorted(actual.values(), key=_create_sort_key))
    for row in sorted(rows, key=lambda row: _create_sort_key(expected[row])):
        for index, cells in enumerate(candidates):
            if all(map(match_cell, cells, expected[row])):
                del candidates[index]
                break
        else:
            return row
    return None


def _create_sort_key(cells: list[Any]) -> tuple[list[str], list[float]]:
    """Text comes first, since numbers that match may differ within the tolerance."""
    numbers: list[Any] = [c for c in cells if isinstance(c, int | float | np.number | np.bool_)]
    return [c for c in cells if isinstance(c, str)], [n for n in numbers if n == n]  # not NaN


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
