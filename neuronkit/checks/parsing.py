"""Validate the form of a student's value, and convert it to numbers or text.

`numbers` is for what a function returns, and refuses text. `parse_numbers`, `parse_number` and
`parse_count` are for typed answers, and read text as people write it.
"""

import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from neuronkit import probes
from neuronkit.checks.expressions import evaluate_number_text, report_expression_errors
from neuronkit.checks.formatting import MAX_FORMATTED_ELEMENTS, format_value
from neuronkit.runtime.rpc import Env, Wrong, ask
from neuronkit.runtime.serialization import NUMERIC_KINDS

MAX_TEXT_ENTRY_COUNT = 100  # strings in one typed answer; bounds the time spent on parsing
_COUNT_WITH_UNIT = re.compile(
    r" ?([0-9]+)(?: (?:out )?of [0-9]+)?"
    # A plural that scales the number, such as "millions" or "tenths", is not a unit.
    r"(?: (?![a-z]*(?:illion|hundred|thousand|dozen|ten|halve|third|quarter|th)s\b)"
    r"[a-z]{3,20}s)?\.?",
    re.IGNORECASE,
)


def read(env: Env, name: str) -> Any:
    """The serialized value of the student's variable `name`."""
    return ask(env, probes.value_of, name, swap={})


def call(
    env: Env, name: str, *args: Any, swap: Mapping[str, Any] | None = None, **kwargs: Any
) -> Any:
    """The serialized result of the student's `name(*args, **kwargs)`."""
    return field(ask(env, probes.call_function, name, args, kwargs, swap=swap), "result")


def field(reply: Any, key: str) -> Any:
    """The entry `key` of a probe's dict. A runner can forge any reply, so the type is checked."""
    if not isinstance(reply, dict) or key not in reply:
        raise Wrong(f"Expected a dict with the key {key!r}, but got {format_value(reply)}.")
    return reply[key]


def numbers(value: Any, label: str, shape: tuple[int, ...] | None = None) -> np.ndarray:
    """Convert `value` to a float array of `shape`. For shape (), any array of size 1 will do."""
    try:
        array = np.asarray(value)
    except ValueError:
        raise Wrong(
            f"{label} should be numbers in rows of one length: {format_value(value)}",
            hint="The rows have different lengths.",
        ) from None
    if array.dtype.kind not in NUMERIC_KINDS:
        advice = {type(None): " Is a `return` missing?", str: " Leave out the quotes."}
        expected = "a number" if shape == () else "numbers"
        actual = f"{format_value(value)}.{advice.get(type(value), '')}"
        raise Wrong(f"{label} should be {expected}, but it is {actual}")
    if shape == () and array.size == 1:
        array = array.reshape(())
    if shape is not None and array.shape != shape:
        expected = f"have shape {shape}" if shape else "be one number"
        actual = f": {format_value(value)}" if array.size <= MAX_FORMATTED_ELEMENTS else "."
        raise Wrong(f"{label} should {expected}, but it has shape {array.shape}{actual}")
    return array.astype(float)


def text(value: Any, label: str) -> str:
    """Return the string `value` without surrounding whitespace."""
    if not isinstance(value, str):
        raise Wrong(
            f"{label} should be text in quotes, but it is {format_value(value)}.",
            hint="This answer is text. Without quotes, Python evaluates it as code.",
        )
    return value.strip()


def parse_numbers(value: Any, label: str, shape: tuple[int, ...] | None = None) -> np.ndarray:
    """Convert a typed answer to a float array of `shape`. Infinities are allowed, NaN is not.

    The answer or any of its entries may be text: `"3"`, `"1/4"`, `"25%"`, `"2^10 = 1024"`, `"-∞"`,
    LaTeX, or a whole list such as `"[0, 1/2]"`.
    """
    with report_expression_errors(label):
        evaluated = _evaluate_text_entries(
            value, label, is_list=None if shape is None else bool(shape)
        )
    if evaluated is None:
        raise Wrong(
            f"{label} should be {'a number' if shape == () else 'numbers'}, but it is None.",
            hint="The value is `None`, which is what `print` and a function with no `return` give.",
        )
    try:
        array = numbers(evaluated, label, shape)
    except Wrong as wrong:
        wrong.hint = wrong.hint or f"{label} has to be {_describe_shape(shape)}."
        raise
    if np.isnan(array).any():
        raise Wrong(
            f"{label} should be a number, but it is {format_value(array)}.",
            hint="`nan` comes from 0/0, or from the logarithm or the root of a negative number.",
        )
    return array


def _evaluate_text_entries(value: Any, label: str, is_list: bool | None) -> Any:
    text_count = 0

    def evaluate(entry: Any, is_list: bool | None) -> Any:
        nonlocal text_count
        if isinstance(entry, list | tuple):
            return [evaluate(item, None if is_list is not False else False) for item in entry]
        if not isinstance(entry, str):
            return entry
        text_count += 1
        if text_count > MAX_TEXT_ENTRY_COUNT:
            raise Wrong(
                f"{label} holds more than {MAX_TEXT_ENTRY_COUNT} strings.",
                hint="Give the numbers without quotes.",
            )
        return evaluate_number_text(entry, is_list=is_list)

    return evaluate(value, is_list)


def _describe_shape(shape: tuple[int, ...] | None) -> str:
    match shape:
        case ():
            return "a single number"
        case (length,):
            return f"a flat list of {length} numbers"
        case (row_count, column_count):
            return f"a list of {row_count} rows of {column_count} numbers"
    return f"numbers in shape {shape}" if shape else "numbers"


def parse_number(
    value: Any, label: str, minimum: float = -np.inf, maximum: float = np.inf
) -> float:
    """Convert a typed answer to one finite number from `minimum` to `maximum`."""
    if isinstance(value, list | tuple) and len(value) > 1:
        raise Wrong(
            f"{label} should be one number, but it is {format_value(value)}.",
            hint="This is several numbers. If you meant one, leave out any commas: Python reads "
            "12,345 as two numbers.",
        )
    number = float(parse_numbers(value, label, ()))
    if not math.isfinite(number):
        raise Wrong(
            f"{label} should be a finite number, but it is {format_value(number)}.",
            hint="The value is infinite, and this answer is not.",
        )
    if not minimum <= number <= maximum:
        bound = f"at least {minimum:g}" if number < minimum else f"at most {maximum:g}"
        is_percentage = maximum == 1 and 1 < number <= 100
        raise Wrong(
            f"{label} should be {bound}, but it is {format_value(number)}.",
            hint=f"This quantity is always {bound}."
            + (' Write a percentage as 0.5 or as "50%".' if is_percentage else ""),
        )
    return number


def parse_count(value: Any, label: str, minimum: int = 0) -> int:
    """Convert a typed answer to an integer of at least `minimum`.

    Text may name what it counts: `"20 neurons"`, `"3 of 4"`.
    """
    if isinstance(value, str) and (match := _COUNT_WITH_UNIT.fullmatch(value)):
        value = match[1]
    number = parse_number(value, label, minimum)
    if not math.isclose(number, round(number), rel_tol=1e-12):  # 0.1 * 30 is not exactly 3
        raise Wrong(
            f"{label} should be a whole number, but it is {number:.12g}.",
            hint="This answer is a count, not a fraction or a share.",
        )
    return round(number)


def parse_finite(value: Any, label: str, shape: tuple[int, ...] | None = None) -> np.ndarray:
    """Like `parse_numbers`, but infinities fail, and a vector may be a row or a column."""
    if shape == ():
        return np.array(parse_number(value, label))
    array = parse_numbers(value, label)
    if not np.isfinite(array).all():
        raise Wrong(
            f"{label} should be finite numbers, but it is {format_value(array)}.",
            hint=f"{label} holds `inf`. Look for a division by 0.",
        )
    is_vector = array.ndim == 2 and 1 in array.shape and (shape is None or len(shape) == 1)
    return parse_numbers(array.ravel() if is_vector else array, label, shape)


def read_finite(env: Env, name: str, shape: tuple[int, ...] | None = None) -> np.ndarray:
    return parse_finite(read(env, name), f"`{name}`", shape)


def read_numbers(env: Env, name: str, shape: tuple[int, ...] | None = None) -> np.ndarray:
    return parse_numbers(read(env, name), f"`{name}`", shape)


def read_number(env: Env, name: str, minimum: float = -np.inf, maximum: float = np.inf) -> float:
    return parse_number(read(env, name), f"`{name}`", minimum, maximum)


def read_count(env: Env, name: str, minimum: int = 0) -> int:
    return parse_count(read(env, name), f"`{name}`", minimum)
