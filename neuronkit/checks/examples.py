"""Locate the fault in a wrong function by running minimal examples of increasing difficulty."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from neuronkit.checks.comparison import close
from neuronkit.checks.parsing import call, numbers
from neuronkit.checks.relations import describe_difference
from neuronkit.runtime.rpc import Env, Wrong, get_attempt, suppress_recording

EXAMPLE_ATOL = 1e-3  # `gives` is typed with a few decimals
MODIFIED_INPUT_HINT = (
    "The function changed an array, a list or a table that it was given. In-place operations, such "
    "as `z *= 2`, `z[mask] = 0` or `pop`, overwrite the caller's data."
)
Swap = Mapping[str, Any]


class Example(NamedTuple):
    """A call and its result. `hint` holds for a function that passes the earlier examples only."""

    args: tuple[Any, ...]
    gives: ArrayLike
    hint: str


@contextmanager
def explain_with_examples(
    env: Env, name: str, examples: Sequence[Example], swap: Swap | None = None
) -> Iterator[None]:
    """Give a wrong result the hint of the first of `examples` that function `name` fails.

    The examples are fixed, so the hint is fit for hidden cases. They never change a verdict.
    """
    try:
        yield
    except Wrong as wrong:
        is_wrong_result = wrong.kind == "failed" and wrong.hint != MODIFIED_INPUT_HINT
        if is_wrong_result and get_attempt().needs_hint:
            with suppress_recording():
                failure = _find_failing_example(env, name, examples, swap)
            if failure:
                example, actual = failure
                # A relation, such as an opposite sign, may hold on one input by coincidence.
                is_confirmed = wrong.hint == describe_difference(
                    actual, example.gives, example.args
                )
                wrong.hint = f"{example.hint} {wrong.hint if is_confirmed else ''}".strip()
        raise


def _find_failing_example(
    env: Env, name: str, examples: Sequence[Example], swap: Swap | None
) -> tuple[Example, np.ndarray] | None:
    """The first example with wrong values, and those. Exceptions and shapes have other hints."""
    for example in examples:
        try:
            actual = numbers(call(env, name, *example.args, swap=swap), "The result")
        except Wrong:
            return None
        if actual.size != np.size(example.gives):
            return None
        if not close(np.sort(actual, None), np.sort(example.gives, None), atol=EXAMPLE_ATOL):
            return example, actual
        if not close(actual.ravel(), np.ravel(example.gives), atol=EXAMPLE_ATOL):
            return None  # the right values in another order, which also has its own hint
    return None
