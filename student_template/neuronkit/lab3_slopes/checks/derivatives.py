"""Check a derivative that is written as a function."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from neuronkit.checks import (
    ATOL,
    Env,
    Wrong,
    by_hand,
    call,
    close,
    describe_difference,
    expect,
    format_value,
    numbers,
)
from neuronkit.lab3_slopes.checks.explanations import explain_derivative

SUPPLIED_FUNCTIONS = ("sigmoid", "normal_cdf", "normal_pdf")
TANH_FORM_TOLERANCE = 2e-3  # the derivative of GELU's tanh form is this close to the exact one
Swap = Mapping[str, Any] | None


def expect_derivative(
    env: Env,
    name: str,
    z: ArrayLike,
    *alpha: float,
    gives: ArrayLike,
    swap: Swap = None,
    unchanged: bool = False,
) -> None:
    """Like `expect`, for a function that has to be written by hand."""
    inputs = np.array(z, dtype=float)
    expect(
        env,
        name,
        inputs,
        *alpha,
        gives=gives,
        swap=swap,
        unchanged=unchanged,
        atol=TANH_FORM_TOLERANCE if name == "gelu_slope" else ATOL,
        explain=partial(explain_derivative, name, inputs, np.asarray(gives)),
    )
    _check_by_hand(env, name, swap)


def expect_one_sided_derivative(
    env: Env, name: str, z: ArrayLike, *, left: ArrayLike, right: ArrayLike, swap: Swap = None
) -> None:
    """Check that `name(z)` is the derivative from the `left`, or the one from the `right`."""
    inputs = np.array(z, dtype=float)
    result = call(env, name, inputs, swap=swap)
    try:
        actual = numbers(result, "The result", inputs.shape)
    except Wrong as wrong:
        wrong.hint = describe_difference(result, left, [inputs])
        raise
    if not (close(actual, left) or close(actual, right)):
        raise Wrong(
            f"{name}({format_value(inputs)})\ngave      {format_value(actual)}\n"
            f"expected  {format_value(left)} or {format_value(right)}",
            hint=explain_derivative(name, inputs, np.asarray(left), actual),
        )
    _check_by_hand(env, name, swap)


def _check_by_hand(env: Env, name: str, swap: Swap) -> None:
    try:
        by_hand(env, name, helpers=[*SUPPLIED_FUNCTIONS, *(swap or ())])
    except Wrong as wrong:
        if wrong.kind == "failed":
            wrong.mistake = "derivative_from_a_library"
        raise
