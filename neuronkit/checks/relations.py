"""Describe how an actual result relates to the expected one, in fixed text that quotes neither."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

RELATION_RTOL = 1e-4
HUGE_MAGNITUDE = 30  # exp(-30) is below the precision of a float32 near 1
SMALL_RELATIVE_ERROR = 0.02
MIN_DISTINCT_COUNT = 3


def describe_difference(actual: Any, expected: ArrayLike, inputs: Sequence[Any] = ()) -> str:
    """The most specific true observation about `actual`, or "" if it is None or is right.

    `inputs` are the arguments of the call that returned `actual`.
    """
    try:
        actual_array = np.asarray(actual)
    except ValueError:
        return "The result has rows of different lengths."
    if actual_array.dtype.kind not in "biuf":
        return "" if actual is None else "The result is not made of numbers alone."
    left, right = actual_array.astype(float), np.asarray(expected, dtype=float)
    if not right.shape and left.size == 1:
        left = left.reshape(())
    arrays = [item for item in inputs if isinstance(item, np.ndarray) and item.dtype.kind in "biuf"]
    with np.errstate(all="ignore"):
        if left.shape != right.shape:
            return _describe_shape(left, right)
        if _is_near(left, right):
            return ""
        return next(filter(None, _list_relations(left, right, arrays)), "")


def is_proportional(actual: np.ndarray, expected: np.ndarray) -> bool:
    """Whether `actual` is a nonzero multiple of `expected`, which has several nonzero entries."""
    if actual.shape != expected.shape or np.count_nonzero(expected) < 2:
        return False
    with np.errstate(all="ignore"):
        factor = np.vdot(actual, expected) / np.vdot(expected, expected)
        return bool(factor) and np.allclose(actual / factor, expected, RELATION_RTOL, 1e-5)


def _compare_elements(left: ArrayLike, right: ArrayLike) -> np.ndarray:
    """Like `np.isclose`, which takes four times as long on small arrays."""
    actual, expected = np.asarray(left), np.asarray(right)
    error = np.abs(actual - expected)
    is_near = np.isfinite(error) & (error <= 1e-9 + RELATION_RTOL * np.abs(expected))
    return np.asarray(is_near | (actual == expected))


def _is_near(left: ArrayLike, right: ArrayLike) -> bool:
    return np.shape(left) == np.shape(right) and bool(_compare_elements(left, right).all())


def _describe_shape(actual: np.ndarray, expected: np.ndarray) -> str:
    if actual.ndim > 1 and _is_near(actual.T, expected):
        return "The values are right, but transposed: rows and columns are swapped."
    if _is_near(actual.ravel(), expected.ravel()):
        return "The values are right, but not their shape. Check for a missing or an extra axis."
    if actual.size and actual.ndim > expected.ndim:
        for axis in (None, *range(actual.ndim)):
            for name, reduce in (("mean", np.mean), ("sum", np.sum)):
                if _is_near(reduce(actual, axis=axis), expected):
                    return f"A reduction is missing: a {name} of your result would be right."
    if not expected.ndim:
        return "The result holds several values where one number is expected: reduce them to one."
    if not actual.ndim:
        return "The result is one number where an array is expected. Look for a reduction too many."
    if actual.shape == expected.shape[::-1]:
        return "The result has its axes in the opposite order to the expected one."
    if actual.ndim != expected.ndim:
        return f"The result has too {'many' if actual.ndim > expected.ndim else 'few'} axes."
    if actual.ndim == 1 and abs(actual.size - expected.size) == 1:
        return "The result's length is off by one."
    return (
        "The result has the right number of axes, but another size. Follow the shapes line by line."
    )


def _list_relations(
    actual: np.ndarray, expected: np.ndarray, inputs: list[np.ndarray]
) -> Iterator[str]:
    """Observations, most specific first. Those that do not hold are empty."""
    if not np.isfinite(actual).all() and np.isfinite(expected).all():
        yield (
            "The result contains `nan` or `inf`. They come from an `exp` that overflows, a "
            "logarithm of 0 or less, or a division by 0."
        )
    # With few distinct values, most relations also hold by coincidence.
    is_varied = np.unique(expected[~np.isin(expected, (0, 1))]).size >= MIN_DISTINCT_COUNT
    is_arbitrary = is_varied or not _is_near(expected, np.round(expected, 2))
    if is_arbitrary and _is_near(actual, -expected):
        yield "The result has the right magnitude, but the opposite sign."
    if actual.ndim == 2 and len(actual) > 2 and _is_near(actual.T, expected):
        yield "The values are right, but transposed: rows and columns are swapped."
    if actual.size > 2 and np.isin(expected, (0, 1)).all() and _is_near(actual, 1 - expected):
        yield "True and false, or 1 and 0, are swapped in every entry."
    if is_arbitrary and _is_near(actual, np.trunc(expected)) and actual.any():
        yield (
            "The result is the expected one with its fractional part cut off, as happens in an "
            "integer array or with `//`."
        )
    if actual.size > 1 and np.ptp(actual) == 0 and np.ptp(expected) > 0:
        yield "Every entry of the result is the same, though the expected entries differ."
    if actual.size > 1 and inputs and _is_near(actual, inputs[0]):
        yield "The result is the input, unchanged."
    yield _describe_factor(actual, expected, inputs)
    if is_arbitrary:
        yield _describe_transformation(actual, expected)
    error = actual - expected
    if is_varied and _is_near(error, np.full_like(error, error.mean())):
        yield "Every entry is off by the same amount. Look for a missing or an extra term."
    if is_varied and _is_near(np.sort(actual, axis=None), np.sort(expected, axis=None)):
        yield "The values are right, but in another order."
    yield _describe_wrong_entries(~_compare_elements(actual, expected), inputs)
    yield _describe_error(actual, expected)


def _describe_factor(actual: np.ndarray, expected: np.ndarray, inputs: list[np.ndarray]) -> str:
    factor = float(np.vdot(actual, expected) / np.vdot(expected, expected))
    if not (factor and math.isfinite(factor) and _is_near(actual, factor * expected)):
        return ""
    ratio, direction = (factor, "large") if abs(factor) > 1 else (1 / factor, "small")
    counts = {size for array in inputs for size in (*array.shape, array.size)}
    if _is_near(ratio, -1):
        return ""
    if _is_near(ratio, 2):
        return f"The result is too {direction} by a factor of exactly 2."
    if any(_is_near(ratio, count) for count in counts):
        return (
            f"The result is too {direction} by a factor that equals one of the input's sizes. "
            "Check each sum and mean, and what it divides by."
        )
    if _is_near(ratio, math.log(10)) or _is_near(ratio, 1 / math.log(2)):
        return (
            "The result is off by the factor between two bases of the logarithm. `np.log` "
            "is base e."
        )
    if ratio > 1 and _is_near(ratio, 10 ** round(math.log10(ratio))):
        return f"The digits are right, but the result is too {direction} by a power of ten."
    # Any two numbers differ by some factor, so this needs several distinct values as evidence.
    if np.unique(expected[expected != 0]).size > 1:
        return "Every entry is off by the same factor. Look for a missing or an extra constant."
    return ""


def _describe_transformation(actual: np.ndarray, expected: np.ndarray) -> str:
    candidates = {
        "1 minus the expected one": 1 - expected,
        "the reciprocal of the expected one": 1 / expected,
        "the square of the expected one": expected**2,
        "the square root of the expected one": np.sqrt(expected),
        "the absolute value of the expected one": np.abs(expected),
        "the exponential of the expected one": np.exp(expected),
        "the logarithm of the expected one": np.log(expected),
    }
    names = [name for name, values in candidates.items() if _is_near(actual, values)]
    if len(names) == 1 and not np.isin(actual, (0, 1)).all():  # 0 and 1 match by coincidence
        return f"The result is {names[0]}."
    if (np.abs(actual - expected) == 1).all():
        return "The result is off by exactly one."
    return ""


def _describe_wrong_entries(is_wrong: np.ndarray, inputs: list[np.ndarray]) -> str:
    if is_wrong.all():
        return ""
    for values in (array.astype(float) for array in inputs[:1] if array.shape == is_wrong.shape):
        regions = {
            "exactly 0": values == 0,
            "very large and negative": values <= -HUGE_MAGNITUDE,
            "very large and positive": values >= HUGE_MAGNITUDE,
            "very large in magnitude": np.abs(values) >= HUGE_MAGNITUDE,
            "negative": values < 0,
            "positive": values > 0,
            "0 or negative": values <= 0,
            "0 or positive": values >= 0,
            "between -1 and 1": np.abs(values) < 1,
        }
        for name, is_inside in regions.items():
            # At 0 and at huge inputs, many wrong formulas give the right value too.
            is_informative = (values != 0) & (np.abs(values) < HUGE_MAGNITUDE)
            if (is_informative & ~is_inside).any() and not (is_wrong & ~is_inside).any():
                return f"The result is wrong only where the input is {name}."
    if is_wrong.ndim > 1 and not is_wrong[0].any() and is_wrong[1:].all():
        return "The first row is right, and all the later rows are wrong."
    return ""


def _describe_error(actual: np.ndarray, expected: np.ndarray) -> str:
    error = actual - expected
    if (np.abs(error) <= SMALL_RELATIVE_ERROR * np.abs(expected).max()).all():
        return (
            "The result is close, but outside the tolerance. Look for rounding, an approximation "
            "or an added constant."
        )
    is_wrong = ~_compare_elements(actual, expected)
    if not actual.ndim:
        return f"The result is too {'high' if error > 0 else 'low'}. Work a small example by hand."
    scope = "The values" if is_wrong.all() else "Some values are right. The others"
    for name, is_true in (("too high", error > 0), ("too low", error < 0)):
        if is_true[is_wrong].all():
            return f"The shape is right. {scope} are all {name}."
    return f"The shape is right. {scope} are partly too high and partly too low."
