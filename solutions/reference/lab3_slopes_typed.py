"""Grade lab 3's typed numbers and choices."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache

import numpy as np

from neuronkit.checks import Env, Wrong, close, read_number
from neuronkit.lab3_slopes.activations import estimate_derivative
from neuronkit.lab3_slopes.variants import Curve, curve_for, floor_for
from neuronkit.variants import student_id
from reference.lab3_slopes import ACTIVATIONS

# The tests run the lab's experiments, to show that these are what a student sees.
FAINTEST_NETWORK = "sigmoid"
RELU_FADES_BECAUSE = "small weights"
WORKING_RESCUE = "leaky relu"

LAYER_COUNT = 10
BOUND_RTOL = 0.05
GRID_INDEX_HINT = (
    "This is far too large for a z here. If it is an index into a grid, look up the grid's value "
    "at that index."
)


def _check_number(
    env: Env,
    name: str,
    expected: float,
    tolerance: float,
    *,
    mistakes: Mapping[str, float],
    observations: Mapping[str, float],
    guidance: str,
) -> None:
    """Check a typed number to within `tolerance`.

    `mistakes` maps catalogued mistakes to the values that they give, and `observations` maps hints
    to values. `guidance` ends the hint for any other value.
    """
    actual = read_number(env, name)

    def find_key(values: Mapping[str, float], tolerance: float = tolerance * 1.01) -> str:
        return next((key for key in values if abs(actual - values[key]) <= tolerance), "")

    if find_key({name: expected}):
        return
    if name.endswith("_at") and actual > 20 and actual.is_integer():
        fallback = GRID_INDEX_HINT
    elif abs(actual - expected) <= 5 * tolerance:
        fallback = "This is close, but outside the tolerance. Round less, or search a finer grid."
    else:
        fallback = f"This is too {'high' if actual > expected else 'low'}. {guidance}"
    raise Wrong(
        f"`{name}` is {actual:g}, but should be {expected:g}.",
        mistake=find_key(mistakes),
        hint=find_key(observations) or fallback,
    )


@cache
def find_peak(function: Callable[[np.ndarray], np.ndarray] | Curve) -> tuple[float, float]:
    """The z at which the derivative of `function` is largest, and its value there.

    Every variant has its peak at a multiple of 0.1.
    """
    z = np.arange(-50, 51) / 10
    derivative = estimate_derivative(function, z)
    return float(z[derivative.argmax()]), round(float(derivative.max()), 6)


def check_curve_peak(env: Env) -> None:
    curve = curve_for(student_id(env))
    position, peak = find_peak(curve)
    _check_number(
        env,
        "curve_peak",
        peak,
        0.01,
        mistakes={
            "peak_without_steepness": peak / curve.k,
            "peak_is_value_there": curve.a / 2,
            "peak_is_top_of_curve": curve.a,
        },
        observations={
            "This is where the peak is. `curve_peak` is the value of g′ there.": position,
            "This leaves out the factor a.": peak / curve.a,
            "This is the plain sigmoid's peak. Both a and k scale it.": peak / (curve.a * curve.k),
            "This is a·k alone. Multiply it by the largest value of σ′.": curve.a * curve.k,
            "You multiplied a·k by σ at the peak. It is σ′ that belongs there.": 2 * peak,
        },
        guidance="Evaluate your g′ where the sigmoid's input is 0.",
    )


def check_curve_peak_position(env: Env) -> None:
    curve = curve_for(student_id(env))
    position, peak = find_peak(curve)
    _check_number(
        env,
        "curve_peak_at",
        position,
        0.01,
        mistakes={
            "position_sign_flipped": -position,
            "position_not_divided": -curve.c,
            "position_not_shifted": 0,
        },
        observations={
            "This is the height of the peak. `curve_peak_at` is the z at which it lies.": peak,
            "This is c itself. Solve for the z that makes the sigmoid's input 0.": curve.c,
            "Here kz + c is 0.5, which is the sigmoid's output at its steepest point. You need "
            "its input there.": position + 0.5 / curve.k,
        },
        guidance="The peak is where the sigmoid's input, kz + c, is 0. Solve that for z.",
    )


def check_peak(env: Env, activation: str) -> None:
    position, peak = find_peak(ACTIVATIONS[activation])
    is_sigmoid = activation == "sigmoid"
    other_peak = find_peak(ACTIVATIONS["tanh" if is_sigmoid else "sigmoid"])[1]
    _check_number(
        env,
        f"{activation}_peak",
        peak,
        0.005,
        mistakes={"value_for_derivative" if is_sigmoid else "tanh_peak_halved": 0.5},
        observations={
            "This is not the peak of this derivative. Check that you read the lower plot, for "
            "the right activation.": other_peak,
            "A peak of 0 would make the activation flat everywhere. Give the derivative's value "
            "at the peak here, and its z in the other answer.": position,
        },
        guidance="Call your derivative at the z where its plot is highest.",
    )
    _check_number(
        env,
        f"{activation}_peak_at",
        position,
        0.005,
        mistakes={},
        observations={
            "This is the height of the peak. The `_at` answer is the z at which it lies.": peak
        },
        guidance="Give the input z at which the derivative's plot is highest, not an output.",
    )


@cache
def find_saturation_start(activation: str, floor: float) -> float:
    """The positive z at which the derivative has fallen to `floor`."""
    z = np.linspace(8, 0, 801)
    return float(np.interp(floor, estimate_derivative(ACTIVATIONS[activation], z), z))


def check_saturation(env: Env, activation: str) -> None:
    floor = floor_for(student_id(env))
    start = find_saturation_start(activation, floor)
    other_start = find_saturation_start("tanh" if activation == "sigmoid" else "sigmoid", floor)
    _check_number(
        env,
        f"{activation}_saturates_at",
        start,
        0.02,
        mistakes={"negative_side": -start, "curves_swapped": other_start},
        observations={
            "This is about 0, where the derivative is largest. Give the z at which it has fallen "
            "to your floor: not the floor itself, and not the first z at which it is above.": (
                floor / 2
            ),
        },
        guidance="Call your derivative at this z and compare it with your own floor: the two "
        "should be equal.",
    )


def compute_product_bound(layer_count: int = LAYER_COUNT) -> float:
    return find_peak(ACTIVATIONS["sigmoid"])[1] ** layer_count


def check_bound(env: Env) -> None:
    """Accept the right bound, or the one that follows from the student's own `sigmoid_peak`."""
    actual, expected = read_number(env, "ten_slope_bound"), compute_product_bound()

    def is_near(value: float) -> bool:
        return close(actual, value, rtol=BOUND_RTOL, atol=0)

    if is_near(expected):
        return
    with suppress(Wrong):
        own_peak = read_number(env, "sigmoid_peak")
        if 0.1 < own_peak < 0.9 and is_near(own_peak**LAYER_COUNT):
            return
    peak = compute_product_bound(1)
    mistakes = {
        "bound_times_ten": LAYER_COUNT * peak,
        "bound_from_value": 0.5**LAYER_COUNT,
        "bound_of_nine": compute_product_bound(LAYER_COUNT - 1),
    }
    decades = round(math.log10(actual) - math.log10(expected)) if actual > 0 else 0
    observations = {
        "This is the largest value of one derivative. Multiply ten of them.": peak,
        "This is the product of eleven derivatives, and there are ten.": peak * expected,
        "This is the reciprocal of the product. Each factor is below 1.": 1 / expected,
        "The product is tiny, but not 0. Give it to two significant figures.": 0,
        "A product of 1 needs every factor to reach 1. Look back at Question 4.": 1,
        "The digits are right, but not the power of ten. Count the zeros again, or type the "
        "power and let Python compute it.": expected * 10.0 ** np.clip(decades, -20, 20),
    }
    fallback = (
        f"This is too {'high' if actual > expected else 'low'}. Multiply the largest value of σ′ "
        "by itself, once per layer, and keep two significant figures."
    )
    raise Wrong(
        f"`ten_slope_bound` is {actual:g}, but should be {expected:g}.",
        mistake=next((name for name, value in mistakes.items() if is_near(value)), ""),
        hint=next((hint for hint, value in observations.items() if is_near(value)), fallback),
    )
