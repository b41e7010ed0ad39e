"""Grade lab 3's typed numbers."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from neuronkit.checks import AnyOf, Env, Variable, read_number, run_checks
from neuronkit.lab3_slopes.activations import estimate_derivative
from neuronkit.lab3_slopes.variants import curve_for, floor_for
from neuronkit.variants import student_id
from reference.lab3_slopes import ACTIVATIONS

OTHER_CURVE = {"sigmoid": "tanh", "tanh": "sigmoid"}
GRID_INDEX_HINT = (
    "This is far too large for a z here. If it is an index into a grid, look up the grid's value "
    "at that index."
)


def _check_number(
    name: str, expected: float, tolerance: float, advice: str, hints: Any, mistakes: Any = None
) -> Variable:
    if name.endswith("_at"):
        hints[GRID_INDEX_HINT] = lambda z: z > 20 and z % 1 == 0
    atol = 1.01 * tolerance  # an error of exactly `tolerance` passes
    return Variable(
        name, expected, shape=(), rtol=0, atol=atol, mistakes=mistakes, hints=hints, advice=advice
    )


def find_peak(function: Callable[[np.ndarray], np.ndarray]) -> tuple[float, float]:
    """The z at which the derivative of `function` is largest, and its value there."""
    z = np.arange(-50, 51) / 10  # every variant has its peak at a multiple of 0.1
    derivative = estimate_derivative(function, z)
    return float(z[derivative.argmax()]), round(float(derivative.max()), 6)


def verify_curve_peak(env: Env) -> None:
    curve = curve_for(student_id(env))
    position, peak = find_peak(curve)
    mistakes = {
        "peak_without_steepness": peak / curve.k,
        "peak_is_value_there": curve.a / 2,
        "peak_is_top_of_curve": curve.a,
    }
    hints = {
        "This is where the peak is. `curve_peak` is the value of g′ there.": position,
        "This leaves out the factor a.": peak / curve.a,
        "This is the plain sigmoid's peak. Both a and k scale it.": peak / (curve.a * curve.k),
        "This is a·k alone. Multiply it by the largest value of σ′.": curve.a * curve.k,
        "You multiplied a·k by σ at the peak. It is σ′ that belongs there.": 2 * peak,
    }
    advice = "Evaluate your g′ where the sigmoid's input is 0."
    run_checks(env, _check_number("curve_peak", peak, 0.01, advice, hints, mistakes))


def verify_curve_peak_position(env: Env) -> None:
    curve = curve_for(student_id(env))
    position, peak = find_peak(curve)
    mistakes = {
        "position_sign_flipped": -position,
        "position_not_divided": -curve.c,
        "position_not_shifted": 0,
    }
    hints = {
        "This is the height of the peak. `curve_peak_at` is the z at which it lies.": peak,
        "This is c itself. Solve for the z that makes the sigmoid's input 0.": curve.c,
        "Here kz + c is 0.5, which is the sigmoid's output at its steepest point. You need its "
        "input there.": position + 0.5 / curve.k,
    }
    advice = "The peak is where the sigmoid's input, kz + c, is 0. Solve that for z."
    run_checks(env, _check_number("curve_peak_at", position, 0.01, advice, hints, mistakes))


def check_peak(activation: str) -> Iterator[Variable]:
    position, peak = find_peak(ACTIVATIONS[activation])
    mistakes = {"value_for_derivative" if activation == "sigmoid" else "tanh_peak_halved": 0.5}
    hints = {
        "This is not the peak of this derivative. Check that you read the lower plot, for the "
        "right activation.": find_peak(ACTIVATIONS[OTHER_CURVE[activation]])[1],
        "A peak of 0 would make the activation flat everywhere. Give the derivative's value at the "
        "peak here, and its z in the other answer.": position,
    }
    advice = "Call your derivative at the z where its plot is highest."
    yield _check_number(f"{activation}_peak", peak, 0.005, advice, hints, mistakes)
    hints = {"This is the height of the peak. The `_at` answer is the z at which it lies.": peak}
    advice = "Give the input z at which the derivative's plot is highest, not an output."
    yield _check_number(f"{activation}_peak_at", position, 0.005, advice, hints)


def verify_saturation(env: Env, activation: str) -> None:
    floor, z = floor_for(student_id(env)), np.linspace(8, 0, 801)
    start, other_start = (
        np.interp(floor, estimate_derivative(ACTIVATIONS[name], z), z)
        for name in (activation, OTHER_CURVE[activation])
    )
    mistakes = {"negative_side": -start, "curves_swapped": other_start}
    hints = {
        "This is about 0, where the derivative is largest. Give the z at which it has fallen to "
        "your floor: not the floor itself, and not the first z at which it is above.": floor / 2
    }
    advice = "Call your derivative at this z: the result should equal your own floor."
    name = f"{activation}_saturates_at"
    run_checks(env, _check_number(name, start, 0.02, advice, hints, mistakes))


def check_bound() -> Variable:
    """Accept the right bound, or the one that follows from the student's own `sigmoid_peak`."""
    peak = find_peak(ACTIVATIONS["sigmoid"])[1]
    bound = peak**10

    def compute_own_bound(env: Env) -> float | None:
        own_peak = read_number(env, "sigmoid_peak")
        return own_peak**10 if 0.1 < own_peak < 0.9 else None

    return Variable(
        "ten_slope_bound",
        bound,
        shape=(),
        rtol=0.05,
        atol=0,
        mistakes={
            "bound_times_ten": 10 * peak,
            "bound_from_value": 0.5**10,
            "bound_of_nine": peak**9,
        },
        hints={
            "This is the largest value of one derivative. Multiply ten of them.": peak,
            "This is the product of eleven derivatives, and there are ten.": peak**11,
            "This is the reciprocal of the product. Each factor is below 1.": 1 / bound,
            "The product is tiny, but not 0. Give it to two significant figures.": 0,
            "A product of 1 needs every factor to reach 1. Look back at Question 4.": 1,
            "The digits are right, but not the power of ten. Count the zeros again, or type the "
            "power and let Python compute it.": AnyOf(*bound * np.logspace(-20, 20, 41)),
        },
        advice="Multiply the largest value of σ′ by itself, once per layer, and keep two "
        "significant figures.",
        follow_through=compute_own_bound,
    )
