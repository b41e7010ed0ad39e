"""Hidden checks of lab 6's typed answers. Their hints do not state the answer."""

import math
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache

import numpy as np

from neuronkit.checks import Env, Wrong, read_choice, read_count, read_number, read_numbers
from neuronkit.lab6_backprop.checks.typed_answers import GRAPH_NODES, read_parameter_names
from neuronkit.lab6_backprop.probes import Graph
from neuronkit.lab6_backprop.variants import (
    PENALTY_NAMES,
    create_graph_inputs,
    create_penalties,
    create_photo_table,
    create_squared_error,
)
from neuronkit.variants import student_id
from reference.lab6_backprop_graphs import create_graph_example

RELATIVE_TOLERANCE = 0.0101
PROBABILITY_TOLERANCE = 0.00501
MAX_SLIP_COUNT = 3
GRAPH_HINTS = {
    "v": "Only the last product uses v. Its local derivative is the other factor.",
    "c": "Only the sum uses c. Multiply the gradient of v by the local derivative of a sum.",
    "u": "Two arrows leave u. Work out what comes back along each, then combine them.",
    "a": "Multiply the whole gradient of u by the local derivative of u with respect to a.",
    "b": "Multiply the whole gradient of u by the local derivative of u with respect to b.",
}


def _is_near(actual: float, expected: float) -> bool:
    return abs(actual - expected) <= RELATIVE_TOLERANCE * abs(expected)


def _create_failure(
    name: str, actual: float, expected: float, mistakes: Mapping[str, float], hint: str
) -> Wrong:
    """The failure of answer `name`. It names a mistake only if exactly one gives `actual`."""
    matches = [mistake for mistake, value in mistakes.items() if _is_near(actual, value)]
    return Wrong(
        f"`{name}` is {actual:g}, but should be {expected:g}.",
        mistake=matches[0] if len(matches) == 1 else "",
        hint=hint,
    )


def _compute_rates(env: Env) -> tuple[float, dict[str, float]]:
    """The rate that reaches the minimum in one step, and the rates from catalogued mistakes."""
    loss = create_squared_error(student_id(env))
    curvature = loss.compute_gradient(1) - loss.compute_gradient(0)
    return 1 / curvature, {"rate_without_factor_two": 2 / curvature, "rate_unsquared": 0.5 / loss.x}


def check_one_step_rate(env: Env) -> None:
    actual = read_number(env, "one_step_rate")
    expected, mistakes = _compute_rates(env)
    if not _is_near(actual, expected):
        effect = "overshoots" if actual > expected else "stops short of"
        hint = f"One step at this rate {effect} the minimum. Solve for a new distance of 0."
        own_limit = math.nan
        with suppress(Wrong):
            own_limit = read_number(env, "divergence_rate")
        # A slip in the gradient scales both rates. One rate alone could have other causes.
        mistakes = mistakes if _is_near(own_limit, 2 * actual) else {}
        raise _create_failure("one_step_rate", actual, expected, mistakes, hint)


def check_divergence_rate(env: Env) -> None:
    actual = read_number(env, "divergence_rate")
    one_step_rate, mistakes = _compute_rates(env)
    expected = 2 * one_step_rate
    if _is_near(actual, expected):
        return
    with suppress(Wrong):  # a slip in the gradient scales both rates, and costs once
        own_rate = read_number(env, "one_step_rate")
        if any(_is_near(own_rate, x) and _is_near(actual, 2 * x) for x in mistakes.values()):
            return
    effect = "lower rates already diverge" if actual > expected else "higher rates still converge"
    hint = f"Some {effect}. At the limit, a step keeps the distance from the minimum the same."
    mistakes = {"overshoot_taken_for_divergence": one_step_rate}
    raise _create_failure("divergence_rate", actual, expected, mistakes, hint)


@lru_cache(maxsize=256)
def trace_graph(a: int, b: int, c: int) -> tuple[list[float], dict[str, float]]:
    """[u, v, L], and the gradient of each node by name."""
    graph: Graph = [float(a), float(b), float(c), ("*", 0, 1), ("+", 3, 2), ("*", 3, 4)]
    data, gradients = create_graph_example(graph).expected
    return data[3:], dict(zip("abcuvL", gradients, strict=True))


def check_forward_values(env: Env) -> None:
    actual = read_numbers(env, "forward_values", (3,))
    expected, _ = trace_graph(*create_graph_inputs(student_id(env)))
    if not (is_right := np.isclose(actual, expected)).all():
        first_wrong = "uvL"[is_right.argmin()]
        raise Wrong(
            f"`forward_values` is {actual.tolist()}, but should be {expected}.",
            hint=f"The first wrong value is {first_wrong}. Check the order, the signs, and that "
            "you used your own a, b and c.",
        )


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
    raise _create_failure(f"grad_{node}", actual, gradients[node], mistakes[node], hint)


def _read_own_trace(env: Env, a: int, b: int, c: int) -> tuple[dict[str, float], dict[str, float]]:
    """The student's eight numbers, and what each should be given their earlier ones.

    A node's name is the key of its gradient. An unreadable answer is NaN, which equals nothing.
    """
    u = v = loss = math.nan
    with suppress(Wrong):
        u, v, loss = read_numbers(env, "forward_values", (3,))
    own = {"forward u": u, "forward v": v, "forward L": loss} | dict.fromkeys(GRAPH_NODES, math.nan)
    for node in GRAPH_NODES:
        with suppress(Wrong):
            own[node] = read_number(env, f"grad_{node}")
    implied = {"forward u": a * b, "forward v": u + c, "forward L": u * v}
    implied |= {"v": u, "c": own["v"], "u": v + own["v"], "a": own["u"] * b, "b": own["u"] * a}
    return own, implied


def measure_penalty_errors(typed_id: str) -> dict[str, np.ndarray]:
    """By penalty, the absolute error of each entry of `backward`, by a five-point stencil."""
    point, penalties = create_penalties(typed_id)
    h, stencil = 1e-3, {-2: 1 / 12, -1: -8 / 12, 1: 8 / 12, 2: -1 / 12}
    errors = {}
    for name, (forward, backward) in penalties.items():
        gradient = [
            sum(weight * forward(point + offset * step) for offset, weight in stencil.items()) / h
            for step in h * np.eye(point.size)
        ]
        errors[name] = np.abs(backward(point) - gradient)
    return errors


@lru_cache(maxsize=1)  # both cases of one submission
def _find_faulty_penalty(typed_id: str) -> tuple[str, np.ndarray]:
    return max(measure_penalty_errors(typed_id).items(), key=lambda item: item[1].max())


def check_faulty_penalty(env: Env) -> None:
    actual = read_choice(env, "faulty_penalty", PENALTY_NAMES)
    expected, _ = _find_faulty_penalty(student_id(env))
    if actual != expected:
        message = f"`faulty_penalty` is {actual!r}, but should be {expected!r}."
        raise Wrong(message, mistake="correct_penalty_named")


def check_largest_error(env: Env) -> None:
    actual = read_number(env, "largest_error")
    _, errors = _find_faulty_penalty(student_id(env))
    if not _is_near(actual, errors.max()):
        hint = (
            f"This is too {'large' if actual > errors.max() else 'small'}. Take the absolute "
            "value of each entry's difference first, and then the largest."
        )
        mistakes = {"errors_summed": errors.sum()}
        raise _create_failure("largest_error", actual, errors.max(), mistakes, hint)


def check_zero_start_changes(env: Env) -> None:
    actual = read_parameter_names(env)
    if actual & {"W1", "b1"}:
        mistake = "hidden_layer_expected_to_change"
    elif "W2" in actual:
        mistake = "output_weights_expected_to_change"
    elif not actual:
        mistake = "nothing_expected_to_change"
    else:
        return
    raise Wrong(f"`zero_start_changes` is {sorted(actual)}, but should be ['b2'].", mistake=mistake)


def check_zero_start_probability(env: Env) -> None:
    actual = read_number(env, "zero_start_probability")
    expected = float(create_photo_table(student_id(env)).y.mean())
    if abs(actual - expected) > PROBABILITY_TOLERANCE:
        hint = "With this probability for every photo, the mean of p - y over your table is not 0."
        mistakes = {"starting_probability_given": 0.5, "other_class_probability": 1 - expected}
        raise _create_failure("zero_start_probability", actual, expected, mistakes, hint)


def check_constant_start_row_count(env: Env) -> None:
    actual = read_count(env, "constant_start_row_count")
    if actual != 1:
        hint = "Take any two hidden neurons. Does anything in either pass tell them apart?"
        mistakes = {"equal_neurons_expected_to_separate": 8}
        raise _create_failure("constant_start_row_count", actual, 1, mistakes, hint)
