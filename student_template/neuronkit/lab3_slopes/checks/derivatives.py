"""Check a derivative that is written as a function, and explain a wrong result in fixed text."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from neuronkit.checks import ATOL, AnyOf, ByHand, Call, close, describe_difference, is_proportional

SUPPLIED_FUNCTIONS = ("sigmoid", "normal_cdf", "normal_pdf")
TANH_FORM_TOLERANCE = 2e-3  # the derivative of GELU's tanh form is this close to the exact one
SMALL_ERROR = 0.05


def check_derivative(
    name: str, z: ArrayLike, *alpha: float, gives: Any, **options: Any
) -> tuple[Call, ByHand]:
    """`name(z, *alpha)` is written by hand. At a kink, `gives` has both one-sided derivatives."""
    inputs = np.array(z, dtype=float)
    expected = np.asarray(gives.values[0] if isinstance(gives, AnyOf) else gives)
    options["explain"] = partial(_explain_derivative, name, inputs, expected)
    atol = TANH_FORM_TOLERANCE if name == "gelu_slope" else ATOL
    helpers = [*SUPPLIED_FUNCTIONS, *(options.get("swap") or ())]
    return (
        Call(name, inputs, *alpha, gives=gives, atol=atol, **options),
        ByHand(name, helpers=helpers, mistake="derivative_from_a_library"),
    )


def _explain_derivative(name: str, z: np.ndarray, expected: np.ndarray, actual: np.ndarray) -> str:
    if name in ("relu_slope", "leaky_relu_slope"):
        return _explain_piecewise_derivative(z, expected, actual)
    if is_proportional(actual, expected) or not actual.any() or np.ptp(actual - expected) < 1e-6:
        return ""  # the general hint names the factor or the offset
    if name in ("silu_slope", "gelu_slope"):
        return _explain_product_derivative(z, expected, actual)
    if (actual < -1e-6).any():
        return (
            "Your result is negative for some z, but this activation rises everywhere. Check where "
            "your formula uses z itself, and where the activation's output."
        )
    if (actual[expected < 0.05] > 0.15).any():
        return (
            "Far from 0 this activation is almost flat, but your result is not near 0 there. "
            "Check each factor, and the input that it gets."
        )
    return (
        f"{describe_difference(actual, expected)} Compare your formula with the chain rule, factor "
        "by factor."
    )


def _explain_piecewise_derivative(z: np.ndarray, expected: np.ndarray, actual: np.ndarray) -> str:
    is_wrong = ~np.isclose(actual, expected, rtol=1e-4, atol=1e-6)
    sides = {"z < 0": z < 0, "z > 0": z > 0}
    wrong_sides = [name for name, is_inside in sides.items() if is_wrong[is_inside].any()]
    if not wrong_sides:
        return (
            "The result is wrong only at exactly z = 0. Return the slope of one side there, and "
            "make sure that one of your conditions includes 0."
        )
    for name in wrong_sides:
        if np.ptp(actual[sides[name]]) > 1e-6:
            return (
                f"For {name} your result varies with z, but the activation is one straight line "
                "there, with one slope. The only kink is at exactly 0."
            )
    if len(wrong_sides) == 2:
        is_swapped = close(actual[z < 0][0], expected[z > 0][0])
        return "The two sides are swapped." if is_swapped else "Both sides have the wrong slope."
    if wrong_sides == ["z < 0"] and not actual[z < 0].any():
        return (
            "For z < 0 your result is 0, where a small slope is expected. Check that `alpha` is "
            "used, and that it is not truncated in an integer or boolean array."
        )
    advice = " Check how you use `alpha`, and its default." if expected[z < 0].any() else ""
    return f"For {wrong_sides[0]} your result is not the slope of that side's line.{advice}"


def _explain_product_derivative(z: np.ndarray, expected: np.ndarray, actual: np.ndarray) -> str:
    if np.abs(actual - expected).max() < SMALL_ERROR:
        return (
            "The result is close, but outside the tolerance. If you differentiated an "
            "approximation, check its constants and the derivative of its inner function."
        )
    if close(actual[z == 0], expected[z == 0]):
        return (
            "The result is right at z = 0 but wrong elsewhere. At 0, the product rule's term with "
            "the factor z vanishes, so check that term first: its sign, and its other factor."
        )
    return (
        "The result is wrong even at z = 0, where the product rule leaves only the term in which "
        "z was differentiated. Start with that term."
    )
