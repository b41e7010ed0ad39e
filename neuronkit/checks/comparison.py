"""Compare a student's results with expected values. This runs in the test's process."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from neuronkit import probes
from neuronkit.checks.formatting import format_value
from neuronkit.checks.parsing import field, numbers, read_numbers
from neuronkit.checks.relations import describe_difference
from neuronkit.runtime.rpc import Env, Wrong, ask, record_requests

RTOL = 1e-4  # float32 answers pass
ATOL = 1e-6
MODIFIED_INPUT_HINT = (
    "The function changed an array that it was given. In-place operations, such as `z *= 2` or "
    "`z[mask] = 0`, overwrite the caller's array."
)
Swap = Mapping[str, Any]


def call(env: Env, name: str, *args: Any, swap: Swap | None = None, **kwargs: Any) -> Any:
    """The serialized result of the student's `name(*args, **kwargs)`."""
    return field(ask(env, probes.call_function, name, args, kwargs, swap=swap), "result")


def close(actual: ArrayLike, expected: ArrayLike, rtol: float = RTOL, atol: float = ATOL) -> bool:
    """Whether shapes are equal and values nearly so. NaN never matches; nothing broadcasts."""
    left, right = np.asarray(actual, dtype=float), np.asarray(expected, dtype=float)
    if left.shape != right.shape:
        return False
    with np.errstate(invalid="ignore", over="ignore"):
        near = np.isfinite(right) & (np.abs(left - right) <= atol + rtol * np.abs(right))
    return bool((near | (left == right)).all())


def compare_numbers(
    actual: Any,
    expected: ArrayLike,
    label: str,
    inputs: Sequence[Any] = (),
    rtol: float = RTOL,
    atol: float = ATOL,
) -> None:
    """Raise `Wrong`, with a hint on how they relate, unless `actual` is close to `expected`.

    `label` names the value in the message. `inputs` are the arguments that produced it.
    """
    try:
        if close(numbers(actual, label, np.shape(expected)), expected, rtol, atol):
            return
        message = (
            f"{label} is {format_value(actual)}, but should be "
            f"{format_value(np.asarray(expected))}."
        )
    except Wrong as wrong:
        message = str(wrong)
    raise Wrong(message, hint=describe_difference(actual, expected, inputs))


def expect(
    env: Env,
    name: str,
    *args: Any,
    gives: ArrayLike,
    swap: Swap | None = None,
    helpers: Swap | None = None,
    unchanged: bool = False,
    explain: Callable[[np.ndarray], str] | None = None,
    rtol: float = RTOL,
    atol: float = ATOL,
    **kwargs: Any,
) -> None:
    """Check that the student's `name(*args, **kwargs)` returns the numbers `gives`.

    `swap` replaces earlier answers during the call, so that one mistake costs once. `helpers`
    replaces them only after a failure, to name the one at fault. With `unchanged`, the function
    must not modify its array arguments. `explain` gets a wrong result that is finite and has the
    expected shape, and returns a hint for it, or "" for the general one.
    """
    expected = np.asarray(gives, dtype=float)

    def find_failure(replacements: Swap | None) -> Wrong | None:
        result = None
        try:
            reply = ask(env, probes.call_function, name, args, kwargs, swap=replacements)
            result = field(reply, "result")
            actual = numbers(result, "The result", expected.shape)
            if not close(actual, expected, rtol, atol):
                hint = explain(actual) if explain and np.isfinite(actual).all() else ""
                raise Wrong(f"gave      {format_value(actual)}", hint=hint)
        except Wrong as wrong:
            wrong.hint = wrong.hint or describe_difference(result, expected, args)
            return wrong
        if unchanged and field(reply, "changed") is not False:
            message = "The values are right, but your function changed its input array."
            return Wrong(message, hint=MODIFIED_INPUT_HINT)
        return None

    if (failure := find_failure(swap)) is None:
        return
    with record_requests():  # the retries are not outputs of the answer
        faulty_helpers = []
        if helpers and find_failure(helpers) is None:
            faulty_helpers = [
                helper
                for helper in helpers
                if find_failure({other: helpers[other] for other in helpers if other != helper})
            ] or list(helpers)
    if faulty_helpers:
        listed = " and ".join(f"`{helper}`" for helper in faulty_helpers)
        raise Wrong(
            f"`{name}` looks right, but it relies on {listed}. Get that to pass first. If it "
            "passes already, check that it returns a NumPy array."
        )
    if failure.kind == "not_attempted":
        raise failure
    arguments = [
        *map(format_value, args),
        *(f"{key}={format_value(value)}" for key, value in kwargs.items()),
    ]
    message = (
        f"{name}({', '.join(arguments)})\n{failure}\nexpected  {format_value(np.asarray(gives))}"
    )
    raise Wrong(message, hint=failure.hint, kind=failure.kind)


def expect_value(
    env: Env,
    name: str,
    equals: ArrayLike,
    *,
    mistakes: Mapping[str, ArrayLike] | None = None,
    rtol: float = RTOL,
    atol: float = ATOL,
) -> None:
    """Check the numeric variable `name`. `mistakes` maps catalogued mistakes to their values."""
    actual = read_numbers(env, name, np.shape(equals))
    try:
        compare_numbers(actual, equals, f"`{name}`", rtol=rtol, atol=atol)
    except Wrong as wrong:
        matches = (
            key for key, value in (mistakes or {}).items() if close(actual, value, rtol, atol)
        )
        wrong.mistake = next(matches, "")
        raise
