"""The one comparison of plain data with an expected value. It runs in the test's process."""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from neuronkit.checks.expectations import (
    AnyOf,
    Expected,
    Satisfies,
    Unordered,
    normalize_expected,
    strip_options,
)
from neuronkit.checks.formatting import MAX_FORMATTED_ELEMENTS, format_value
from neuronkit.checks.parsing import numbers
from neuronkit.checks.relations import describe_difference, is_proportional
from neuronkit.checks.table_comparison import (
    ColumnPair,
    create_key,
    find_unmatched_row,
    list_row_groups,
    pair_columns,
)
from neuronkit.runtime.rpc import Wrong, get_attempt
from neuronkit.runtime.serialization import serialize_value
from neuronkit.runtime.tables import Table

RTOL = 1e-4  # float32 answers pass
ATOL = 1e-6
RESULT_LABEL = "The result"
MAX_PERMUTED_LENGTH = 5
MAX_LISTED_PART_COUNT = 12
NO_OPTIONS = Expected(None)


def close(actual: ArrayLike, expected: ArrayLike, rtol: float = RTOL, atol: float = ATOL) -> bool:
    """Whether shapes are equal and values nearly so. NaN never matches; nothing broadcasts."""
    left, right = np.asarray(actual, dtype=float), np.asarray(expected, dtype=float)
    return left.shape == right.shape and bool(_compare_entries(left, right, rtol, atol).all())


def _compare_entries(actual: np.ndarray, expected: np.ndarray, rtol: float, atol: float) -> Any:
    with np.errstate(invalid="ignore", over="ignore"):
        is_near = np.abs(actual - expected) <= atol + rtol * np.abs(expected)
    return (is_near & np.isfinite(expected)) | (actual == expected)


def compare(
    actual: Any,
    expected: Any,
    label: str = RESULT_LABEL,
    inputs: Sequence[Any] = (),
    rtol: float = RTOL,
    atol: float = ATOL,
) -> None:
    """Raise `Wrong`, which names the first part that differs, unless `actual` matches `expected`.

    `label` names the value in the message. `inputs` are the arguments that produced it.
    """
    comparison = Comparison(rtol, atol, inputs)
    comparison.verify(serialize_value(actual), normalize_expected(expected), label)


def compare_numbers(
    actual: Any,
    expected: ArrayLike,
    label: str,
    inputs: Sequence[Any] = (),
    rtol: float = RTOL,
    atol: float = ATOL,
) -> None:
    """`compare`, with `expected` as one array of floats."""
    Comparison(rtol, atol, inputs).verify(actual, np.asarray(expected, dtype=float), label)


def is_match(actual: Any, expected: Any, rtol: float = RTOL, atol: float = ATOL) -> bool:
    """Whether `compare` would pass."""
    return Comparison(rtol, atol).is_match(serialize_value(actual), normalize_expected(expected))


def find_match(
    actual: Any, candidates: Mapping[str, Any], rtol: float = RTOL, atol: float = ATOL
) -> str:
    """The first key whose expected value matches `actual`, or whose predicate holds for it."""
    comparison = Comparison(rtol, atol)
    for key, item in candidates.items():
        if comparison.is_match(actual, normalize_candidate(item)):
            return key
    return ""


def normalize_candidate(item: Any) -> Any:
    return (
        Satisfies(lambda value: bool(item(value))) if callable(item) else normalize_expected(item)
    )


def find_first_true(conditions: Mapping[str, Any]) -> str:
    """The first key whose condition is true, or ""."""
    return next((key for key, condition in conditions.items() if condition), "")


@dataclass(frozen=True)
class _Part:
    """The verdict on one part. `describe` builds its failure, which is rarely needed."""

    label: str
    options: Expected
    describe: Callable[[], Wrong] | None  # None if the part is right


@dataclass(frozen=True)
class Comparison:
    """Its methods take expected values that `normalize_expected` has returned."""

    rtol: float = RTOL
    atol: float = ATOL
    inputs: Sequence[Any] = ()
    explain: Callable[[np.ndarray], str] | None = None  # for an array that has no options
    # Looking for a reordering compares the items again, which must not recur at every level.
    detects_reordering: bool = True

    def is_match(self, actual: Any, expected: Any) -> bool:
        plain = Comparison(self.rtol, self.atol, detects_reordering=False)
        parts = plain._list_parts(actual, expected, "", NO_OPTIONS)
        return not any(part.describe and part.options.graded for part in parts)

    def verify(self, actual: Any, expected: Any, label: str = RESULT_LABEL) -> None:
        parts = list(self._list_parts(actual, expected, label, NO_OPTIONS))
        if not any(part.describe and part.options.graded for part in parts):
            return
        if not get_attempt().needs_hint:
            raise Wrong(f"{label} is wrong.")
        parts.sort(key=lambda part: part.options.rank)
        failure = next(part.describe() for part in parts if part.describe)
        if 1 < len(parts) <= MAX_LISTED_PART_COUNT:
            lines = (
                f"✗ {part.describe()}" if part.describe else f"✓ {part.label} is right."
                for part in parts
            )
            failure.args = ("\n".join(lines),)
        raise failure

    def _list_parts(
        self, actual: Any, expected: Any, label: str, options: Expected
    ) -> Iterator[_Part]:
        if isinstance(expected, Expected):
            merged = replace(
                expected,
                label=expected.label or options.label,
                graded=expected.graded and options.graded,
                rank=expected.rank + options.rank,
            )
            yield from self._list_parts(actual, expected.value, expected.label or label, merged)
        elif isinstance(expected, np.ndarray):
            is_right = self._match_array(actual, expected, options.mask)
            yield _Part(
                label,
                options,
                None
                if is_right
                else lambda: self._describe_array(actual, expected, label, options),
            )
        elif isinstance(expected, AnyOf):
            matches = (value for value in expected.values if self.is_match(actual, value))
            yield from self._list_parts(actual, next(matches, expected.values[0]), label, options)
        elif isinstance(expected, tuple):
            yield from self._list_items(actual, expected, label, options)
        elif type(expected) is dict:
            yield from self._list_entries(actual, expected, label, options)
        else:
            try:
                self._verify_leaf(actual, expected, label, options)
            except Wrong as wrong:
                advice = options.advice if isinstance(options.advice, str) else ""
                yield _create_part(label, options, wrong, advice)
            else:
                yield _Part(label, options, None)

    def _match_array(self, actual: Any, expected: np.ndarray, mask: Any) -> bool:
        try:
            array = numbers(actual, "", expected.shape)
        except Wrong:
            return False
        is_right = self._match_entries(array, expected, np.asarray(actual).dtype)
        return bool(np.all(is_right, where=mask))

    def _match_entries(self, actual: np.ndarray, expected: np.ndarray, dtype: np.dtype) -> Any:
        """With the default `rtol`, integers must be equal: a count of 100,001 is not 100,000."""
        is_exact = self.rtol == RTOL and dtype.kind in "iu" and expected.dtype.kind in "iu"
        is_right = _compare_entries(actual, expected, 0 if is_exact else self.rtol, self.atol)
        return is_right | (np.isnan(actual) & np.isnan(expected))

    def _describe_array(
        self, actual: Any, expected: np.ndarray, label: str, options: Expected
    ) -> Wrong:
        relation = describe_difference(actual, expected, self.inputs)
        try:
            array = numbers(actual, label, expected.shape)
        except Wrong as wrong:
            advice = options.advice if isinstance(options.advice, str) else ""
            hint = _join_sentences(_name_part(options), relation, _describe_form(options) or advice)
            return Wrong(f"{wrong}\nexpected  {format_value(expected)}", hint=hint)
        message = _format_mismatch(label, array, expected)
        if expected.size > MAX_FORMATTED_ELEMENTS:
            is_right = self._match_entries(array, expected, np.asarray(actual).dtype)
            index = tuple(np.argwhere(~is_right & options.mask)[0].tolist())
            message = _format_mismatch(f"{label}{list(index)}", array[index], expected[index])
        is_finite = bool(np.isfinite(array).all())
        if not options.advice:
            hint = self.explain(array) if self.explain and is_finite else ""
            return Wrong(message, hint=_join_sentences(_name_part(options), hint or relation))
        # After several operations, the other relations also arise by chance.
        is_cause = not is_finite or is_proportional(array, expected) or close(array.T, expected)
        if isinstance(options.advice, str):
            advice = options.advice
        elif is_finite:
            advice = "" if is_cause and relation else options.advice(array)
        else:
            advice = _describe_form(options)
        hint = _join_sentences(_name_part(options), relation if is_cause else "", advice)
        return Wrong(message, hint=hint)

    def _list_items(
        self, actual: Any, expected: tuple[Any, ...], label: str, options: Expected
    ) -> Iterator[_Part]:
        is_series = isinstance(actual, Table) and actual.kind == "Series"
        items = actual["data"][0] if is_series else actual
        items = [*items] if isinstance(items, np.ndarray) else items
        parts: list[_Part] = []
        if isinstance(items, list) and len(items) == len(expected):
            for index, pair in enumerate(zip(items, expected, strict=True)):
                inherited = _inherit_options(options, f"{options.label or label}[{index}]")
                parts += self._list_parts(*pair, f"{label}[{index}]", inherited)
            if not any(part.describe for part in parts):
                yield from parts
                return
        if problem := self._describe_sequence(actual, items, _require_all(expected)):
            message = _format_mismatch(label, actual, strip_options(expected))
            form = _describe_form(options)
            wrong = Wrong(message, hint=f"{options.label or RESULT_LABEL} {problem}.")
            is_graded = options.graded and _has_graded_part(expected)
            yield _create_part(label, replace(options, graded=is_graded, label=""), wrong, form)
        else:
            yield from parts

    def _describe_sequence(self, actual: Any, items: Any, expected: tuple[Any, ...]) -> str:
        """What is wrong with the sequence as a whole, or "" if only its items are."""
        is_short = self.detects_reordering and 1 < len(expected) <= MAX_PERMUTED_LENGTH
        if is_short and any(self.is_match(actual, item) for item in expected):
            return "is just one of the expected items"
        if not isinstance(items, list):
            return "is not a tuple or a list"
        if len(items) != len(expected):
            return f"has too {'many' if len(items) > len(expected) else 'few'} items"
        orders = itertools.permutations(items) if is_short else ()
        if any(all(map(self.is_match, order, expected)) for order in orders):
            return "has the right items in the wrong order"
        return ""

    def _list_entries(
        self, actual: Any, expected: dict[str, Any], label: str, options: Expected
    ) -> Iterator[_Part]:
        if type(actual) is dict and actual.keys() == expected.keys():
            for key, item in expected.items():  # a key is data, so a hint must not name it
                inherited = _inherit_options(options, "An entry of the dict")
                yield from self._list_parts(actual[key], item, f"{label}[{key!r}]", inherited)
            return
        if type(actual) is not dict:
            message = f"{label} should be a dict, but it is {format_value(actual)}."
            wrong = Wrong(message, hint="A dict is expected.")
        elif missing := [key for key in expected if key not in actual]:
            message = f"{label} has no key {missing[0]!r}. It has {format_value([*actual])}."
            wrong = Wrong(message, hint="The dict lacks at least one key.")
        else:
            extra = next(key for key in actual if key not in expected)
            message = f"{label} has an unexpected key {format_value(extra)}."
            wrong = Wrong(message, hint="The dict has too many keys.")
        yield _create_part(label, options, wrong, _describe_form(options))

    def _verify_leaf(self, actual: Any, expected: Any, label: str, options: Expected) -> None:
        if isinstance(expected, Table):
            self._verify_table(actual, expected, label, options)
        elif isinstance(expected, Satisfies):
            verdict = expected.verify(actual)
            if isinstance(verdict, bool | np.bool_) and not verdict:
                raise Wrong(f"{label} is {format_value(actual)}, which is not a right answer.")
        elif isinstance(expected, Unordered):
            is_collection = isinstance(actual, list | np.ndarray)
            if not is_collection or Counter(create_key(actual)) != Counter(create_key(expected)):
                message = _format_mismatch(label, actual, expected)
                raise Wrong(message, hint="The set does not hold exactly the expected items.")
        elif type(actual) is not type(expected) or actual != expected:
            raise Wrong(
                _format_mismatch(label, actual, expected), hint=_describe_text(actual, expected)
            )

    def _verify_table(self, actual: Any, expected: Table, label: str, options: Expected) -> None:
        columns = [*pair_columns(actual, expected, label, options)]
        try:
            self._verify_columns(columns, expected, label, options)
        except Wrong:
            groups = list_row_groups(expected, options)
            if len(groups) == len(expected["index"]):
                raise
            for rows in groups:
                if (row := find_unmatched_row(columns, rows, self._match_cell)) is not None:
                    name = "" if options.ignore_row_order else format_value(expected["index"][row])
                    cells = format_value({str(key): cells[row] for key, _, cells in columns})
                    raise Wrong(
                        _join_sentences(f"{label} lacks a row", name, f"with the cells {cells}."),
                        hint="The number of rows is right, but at least one has a wrong value.",
                    ) from None

    def _verify_columns(
        self, columns: list[ColumnPair], expected: Table, label: str, options: Expected
    ) -> None:
        for name, cells, expected_cells in columns:
            is_numeric = isinstance(expected_cells, np.ndarray)
            if is_numeric and isinstance(cells, np.ndarray):
                is_right = self._match_entries(cells.astype(float), expected_cells, cells.dtype)
            else:
                is_right = np.array([*map(self._match_cell, cells, expected_cells)], dtype=bool)
            if not is_right.all():
                row = int(is_right.argmin())
                position = format_value(row if options.ignore_index else expected["index"][row])
                column = "" if expected.kind == "Series" else f", column {format_value(name)}"
                relation = _describe_cell(cells[row], expected_cells[row]) or (
                    describe_difference(cells, expected_cells) if is_numeric else ""
                )
                raise Wrong(
                    _format_mismatch(
                        f"{label}, in row {position}{column},", cells[row], expected_cells[row]
                    ),
                    hint=_join_sentences("The labels are right, but not every value.", relation),
                )

    def _match_cell(self, actual: Any, expected: Any) -> bool:
        if isinstance(expected, str):
            return isinstance(actual, str) and actual == expected
        if _is_missing(actual) or _is_missing(expected):
            return _is_missing(actual) and _is_missing(expected)
        return self.is_match(actual, normalize_expected(expected))


def _is_missing(cell: Any) -> bool:
    return cell is None or (isinstance(cell, float) and math.isnan(cell))


def _describe_cell(actual: Any, expected: Any) -> str:
    """A hint for a wrong cell that is missing, or should be missing or text. Otherwise ""."""
    if _is_missing(expected):
        return "A cell that should be missing holds a value."
    if _is_missing(actual):
        return "A cell that should hold a value is missing."
    return _describe_text(actual, expected) if isinstance(expected, str) else ""


def _inherit_options(options: Expected, label: str) -> Expected:
    """The options of an item: those of its container, except for the form."""
    return replace(options, label=label, form="")


def _require_all(expected: Any) -> Any:
    """`expected` with every part graded."""
    if isinstance(expected, Expected):
        return replace(expected, value=_require_all(expected.value), graded=True)
    return tuple(map(_require_all, expected)) if isinstance(expected, tuple) else expected


def _has_graded_part(expected: Any) -> bool:
    if isinstance(expected, Expected):
        return expected.graded and _has_graded_part(expected.value)
    return any(map(_has_graded_part, expected)) if isinstance(expected, tuple) else True


def _create_part(label: str, options: Expected, wrong: Wrong, advice: str) -> _Part:
    wrong.hint = _join_sentences(_name_part(options), wrong.hint, advice)
    return _Part(label, options, lambda: wrong)


def _describe_form(options: Expected) -> str:
    return options.form and f"It should be {options.form}."


def _name_part(options: Expected) -> str:
    return f"{options.label} is wrong." if options.label else ""


def _join_sentences(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def _format_mismatch(label: str, actual: Any, expected: Any) -> str:
    if label == RESULT_LABEL:
        return f"gave      {format_value(actual)}\nexpected  {format_value(expected)}"
    return f"{label} is {format_value(actual)}, but should be {format_value(expected)}."


def _describe_text(actual: Any, expected: str | None) -> str:
    if expected is None:
        return "`None` is expected."
    if not isinstance(actual, str):
        return "Text is expected."
    if actual.casefold() == expected.casefold():
        return "The text differs only in upper and lower case."
    if actual.split() == expected.split():
        return "The text differs only in its whitespace."
    return "The text differs from the expected one."
