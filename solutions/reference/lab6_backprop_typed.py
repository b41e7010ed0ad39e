"""Hidden checks of lab 6's typed answers. Their hints do not state the answer."""

import math
from contextlib import suppress
from typing import Any

import numpy as np

from neuronkit.checks import (
    Choice,
    Env,
    Wrong,
    close,
    expect_value,
    parse_number,
    read_number,
    read_numbers,
    run_checks,
)
from neuronkit.lab6_backprop.checks.typed_answers import GRAPH_NODES
from neuronkit.lab6_backprop.variants import (
    PENALTY_NAMES,
    create_graph_inputs,
    create_penalties,
    create_photo_table,
    create_squared_error,
)
from neuronkit.variants import student_id
from reference import estimate_gradients

ONE_PERCENT: dict[str, Any] = {"rtol": 0.0101, "atol": 0}
PROBABILITY_TOLERANCE = 0.00501
MAX_SLIP_COUNT = 3
GRAPH_HINTS = {
    "v": "Only the last product uses v. Its local derivative is the other factor.",
    "c": "Only the sum uses c. Multiply the gradient of v by the local derivative of a sum.",
    "u": "Two arrows leave u. Work out what comes back along each, then combine them.",
    "a": "Multiply the whole gradient of u by the local derivative of u with respect to a.",
    "b": "Multiply the whole gradient of u by the local derivative of u with respect to b.",
}


def _compute_rates(env: Env) -> tuple[float, dict[str, float]]:
    """The rate that reaches the minimum in one step, and the rates from catalogued mistakes."""
    loss = create_squared_error(student_id(env))
    curvature = loss.compute_gradient(1) - loss.compute_gradient(0)
    return 1 / curvature, {"rate_without_factor_two": 2 / curvature, "rate_unsquared": 0.5 / loss.x}


def _read_own_number(env: Env, name: str) -> float:
    """An unreadable answer is NaN, which equals nothing."""
    with suppress(Wrong):
        return read_number(env, name)
    return math.nan


def check_one_step_rate(env: Env) -> None:
    actual = read_number(env, "one_step_rate")
    expected, mistakes = _compute_rates(env)
    effect = "overshoots" if actual > expected else "stops short of"
    hint = f"One step at this rate {effect} the minimum. Solve for a new distance of 0."
    # A slip in the gradient scales both rates. One rate alone could have other causes.
    if not close(_read_own_number(env, "divergence_rate"), 2 * actual, **ONE_PERCENT):
        mistakes = {}
    expect_value(env, "one_step_rate", expected, mistakes=mistakes, hint=hint, **ONE_PERCENT)


def check_divergence_rate(env: Env) -> None:
    actual = read_number(env, "divergence_rate")
    one_step_rate, slips = _compute_rates(env)
    own_rates = [_read_own_number(env, "one_step_rate"), actual]
    if any(close(own_rates, [rate, 2 * rate], **ONE_PERCENT) for rate in slips.values()):
        return  # a slip in the gradient scales both rates, and costs once
    expected = 2 * one_step_rate
    effect = "lower rates already diverge" if actual > expected else "higher rates still converge"
    hint = f"Some {effect}. At the limit, a step keeps the distance from the minimum the same."
    mistakes = {"overshoot_taken_for_divergence": one_step_rate}
    expect_value(env, "divergence_rate", expected, mistakes=mistakes, hint=hint, **ONE_PERCENT)


def trace_graph(a: int, b: int, c: int) -> tuple[list[float], dict[str, float]]:
    """[u, v, L], and the gradient of each node by name."""
    u, v = a * b, a * b + c
    return [u, v, u * v], {"v": u, "c": u, "u": u + v, "a": (u + v) * b, "b": (u + v) * a}


def check_forward_values(env: Env) -> None:
    actual = read_numbers(env, "forward_values", (3,))
    expected, _ = trace_graph(*create_graph_inputs(student_id(env)))
    hint = (
        f"The first wrong value is {'uvL'[np.isclose(actual, expected).argmin()]}. Check the "
        "order, the signs, and that you used your own a, b and c."
    )
    expect_value(env, "forward_values", expected, hint=hint, rtol=1e-5)


def check_graph_gradient(env: Env, node: str) -> None:
    actual = read_number(env, f"grad_{node}")
    a, b, c = create_graph_inputs(student_id(env))
    (u, v, _), gradients = trace_graph(a, b, c)
    if math.isclose(actual, gradients[node]):
        return
    own, implied = _read_own_trace(env, a, b, c)
    slip_count = sum(not math.isclose(own[name], implied[name]) for name in own)
    if actual and math.isclose(actual, implied[node]) and slip_count <= MAX_SLIP_COUNT:
        return
    mistakes: dict[str, dict[str, float]] = {
        "v": {"product_derivative_is_own_value": v},
        "c": {"upstream_gradient_left_out": 1, "sum_treated_as_product": own["v"] * c},
        "u": {"use_in_sum_left_out": v, "use_in_product_left_out": u, "uses_multiplied": u * v},
        "a": {"upstream_gradient_left_out": b, "product_derivative_is_own_value": own["u"] * a},
        "b": {"upstream_gradient_left_out": a, "product_derivative_is_own_value": own["u"] * b},
    }
    observation = "Only the sign is wrong. " if math.isclose(actual, -gradients[node]) else ""
    hint = observation + GRAPH_HINTS[node]
    expect_value(env, f"grad_{node}", gradients[node], mistakes=mistakes[node], hint=hint, rtol=0)


def _read_own_trace(env: Env, a: int, b: int, c: int) -> tuple[dict[str, float], dict[str, float]]:
    """The student's eight numbers, and what each should be given their earlier ones.

    A node's name is the key of its gradient.
    """
    u = v = loss = math.nan
    with suppress(Wrong):
        u, v, loss = read_numbers(env, "forward_values", (3,))
    own = {"forward u": u, "forward v": v, "forward L": loss}
    own |= {node: _read_own_number(env, f"grad_{node}") for node in GRAPH_NODES}
    implied = {"forward u": a * b, "forward v": u + c, "forward L": u * v}
    implied |= {"v": u, "c": own["v"], "u": v + own["v"], "a": own["u"] * b, "b": own["u"] * a}
    return own, implied


def measure_penalty_errors(typed_id: str) -> dict[str, np.ndarray]:
    """By penalty, the absolute error of each entry of `backward`."""
    point, penalties = create_penalties(typed_id)
    return {
        name: np.abs(backward(point) - estimate_gradients(forward, point)[0])
        for name, (forward, backward) in penalties.items()
    }


def _find_faulty_penalty(env: Env) -> tuple[str, np.ndarray]:
    return max(measure_penalty_errors(student_id(env)).items(), key=lambda item: item[1].max())


def check_faulty_penalty(env: Env) -> None:
    expected, _ = _find_faulty_penalty(env)
    mistakes = dict.fromkeys(PENALTY_NAMES, "correct_penalty_named")
    run_checks(env, Choice("faulty_penalty", PENALTY_NAMES, expected, mistakes=mistakes))


def check_largest_error(env: Env) -> None:
    actual = read_number(env, "largest_error")
    _, errors = _find_faulty_penalty(env)
    hint = (
        f"This is too {'large' if actual > errors.max() else 'small'}. Take the absolute value of "
        "each entry's difference first, and then the largest."
    )
    mistakes = {"errors_summed": errors.sum()}
    expect_value(env, "largest_error", errors.max(), mistakes=mistakes, hint=hint, **ONE_PERCENT)


def check_zero_start_probability(env: Env) -> None:
    expected = float(create_photo_table(student_id(env)).y.mean())
    hint = "With this probability for every photo, the mean of p - y over your table is not 0."
    mistakes = {"starting_probability_given": 0.5, "other_class_probability": 1 - expected}
    options = {"mistakes": mistakes, "hint": hint, "rtol": 0, "atol": PROBABILITY_TOLERANCE}
    expect_value(env, "zero_start_probability", expected, parse=parse_number, **options)
