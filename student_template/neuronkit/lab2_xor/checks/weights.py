"""Check typed weights by running them, so that no answer is stored and any that works passes."""

from functools import partial

import numpy as np

from neuronkit.checks import (
    Env,
    Satisfies,
    Variable,
    Wrong,
    close,
    find_first_true,
    find_match,
    format_value,
    read_finite,
)
from neuronkit.lab2_xor.networks import CORNER_NAMES, CORNERS, GATES, Network
from neuronkit.lab2_xor.variants import MARGIN, Orders, orders_for
from neuronkit.variants import student_id

ROUNDING_TOLERANCE = 1e-3
ZERO_TOLERANCE = 1e-9  # a logit that is 0 on paper can be ±1e-16 in floating point


def check_gate(name: str, gate: str) -> Variable:
    return Variable(name, Satisfies(partial(_verify_gate, name, gate)), shape=(3,))


def _verify_gate(name: str, gate: str, neuron: np.ndarray) -> None:
    weighted_sums, bias, expected = CORNERS @ neuron[:2], neuron[2], GATES[gate]
    pre_activations = weighted_sums + bias
    actual = pre_activations > 0
    if np.array_equal(actual, expected):
        return
    lines = [
        f"At {CORNER_NAMES[index]}, z = {pre_activations[index]:g}, but {gate} needs "
        + ("z > 0." if expected[index] else "z ≤ 0.")
        for index in np.flatnonzero(actual != expected)
    ]
    conditions = {
        "corner_on_the_boundary": np.array_equal(pre_activations >= 0, expected),
        "threshold_typed_as_bias": np.array_equal(weighted_sums - bias > 0, expected),
        "nand_with_positive_weights": gate == "NAND" and (neuron[:2] > 0).all(),
    }
    raise Wrong(
        "\n".join([f"{name} = {format_value(neuron)}", *lines]),
        mistake=find_first_true(conditions),
        hint=_describe_gate_error(weighted_sums, actual, expected),
    )


def _describe_gate_error(
    weighted_sums: np.ndarray, actual: np.ndarray, expected: np.ndarray
) -> str:
    other_gate = find_match(actual, {f"This neuron computes {key}. ": GATES[key] for key in GATES})
    if weighted_sums[expected].min() <= weighted_sums[~expected].max():
        return (
            f"{other_gate}No bias can make these weights work: a corner that should stay quiet "
            "has a weighted sum at least as high as one that should fire. Change w1 and w2."
        )
    if (actual & ~expected).any():
        return f"{other_gate}The weights can work, but it fires too easily. Lower the bias."
    return f"{other_gate}The weights can work, but it fires too rarely. Raise the bias."


@np.errstate(all="ignore")
def verify_scale(env: Env) -> None:
    orders = orders_for(student_id(env))
    scale, gaps = read_finite(env, "level_scale", (2,)), orders.on - orders.off
    scaled_gaps = scale * gaps
    if close(scaled_gaps, [1, 1], atol=ROUNDING_TOLERANCE):
        return
    mistakes = {"multiplied_by_the_gap": gaps, "divided_by_the_on_level": 1 / orders.on}
    hints = {
        "The two scales are swapped. The small detector's comes first.": 1 / gaps[::-1],
        "The scales have the wrong sign: they put the on level below the off level.": -1 / gaps,
        "The scales are close, but rounded too much. Type fractions.": 1 / gaps,
    }
    raise Wrong(
        f"After scaling, on minus off is {format_value(scaled_gaps)}, but should be [1, 1].",
        mistake=find_match(scale, mistakes, atol=ROUNDING_TOLERANCE),
        hint=find_match(scale, hints, rtol=0.03)
        or "For each detector, work out on minus off, and ask what turns that into 1.",
    )


@np.errstate(all="ignore")
def verify_shift(env: Env) -> None:
    """Check the shifts against the student's own scales, so that a wrong scale costs once."""
    orders = orders_for(student_id(env))
    scale, shift = (read_finite(env, name, (2,)) for name in ("level_scale", "level_shift"))
    if not scale.all():
        raise Wrong(
            f"`level_scale` is {format_value(scale)}, so no shift can work.",
            hint="A scale of 0 maps off and on to the same value. Fix the scale first.",
        )
    scaled_off = scale * orders.off
    if close(-shift / scale, orders.off, atol=ROUNDING_TOLERANCE):
        return
    mistakes = {"shift_not_scaled": -orders.off, "shift_in_the_wrong_direction": scaled_off}
    hints = {
        "The two shifts are swapped. The small detector's comes first.": -scaled_off[::-1],
        "These shifts move the on levels to 0, instead of the off levels.": -scale * orders.on,
    }
    raise Wrong(
        f"The off levels {format_value(orders.off)} become {format_value(scaled_off + shift)}, "
        "not 0.",
        mistake=find_match(shift, mistakes),
        hint=find_match(shift, hints)
        or "For each detector, solve scale × off + shift = 0 for the shift.",
    )


def verify_own_network(env: Env, *, with_margin: bool) -> None:
    orders = orders_for(student_id(env))
    shapes = {"own_W": (2, 2), "own_b": (2,), "own_v": (2,), "own_c": ()}
    network = Network(*(read_finite(env, name, shape) for name, shape in shapes.items()))
    required_margin = MARGIN - ROUNDING_TOLERANCE if with_margin else ZERO_TOLERANCE
    has_margin = compute_margins(network, orders) > required_margin
    if has_margin.all():
        return
    above, below = (f"≥ {MARGIN}", f"≤ -{MARGIN}") if with_margin else ("> 0", "< 0")
    logits = network.compute_logits(orders.inputs)
    lines = [
        f"{'✓' if passes else '✗'} {format_value(order)} is {'risky' if is_risky else 'fine'}: "
        f"its logit is {logit:.4g}, and should be {above if is_risky else below}."
        for order, is_risky, logit, passes in zip(
            orders.inputs, orders.risky, logits, has_margin, strict=True
        )
    ]
    raise Wrong(
        "\n".join(lines),
        mistake=_find_network_mistake(network, orders),
        hint=_describe_network_error(network, orders),
    )


def compute_margins(network: Network, orders: Orders) -> np.ndarray:
    """The signed distance of each order's logit from 0: positive on the correct side."""
    return np.asarray(network.compute_logits(orders.inputs) * np.where(orders.risky, 1, -1))


def _find_network_mistake(network: Network, orders: Orders) -> str:
    def is_separated(network: Network, orders: Orders = orders) -> bool:
        return bool((compute_margins(network, orders) > ZERO_TOLERANCE).all())

    from_zero = Orders(orders.off - orders.off, orders.on - orders.off, orders.opposite)
    is_active = network.compute_hidden(orders.inputs) > 0
    conditions = {
        "margin_too_small": is_separated(network),
        "textbook_weights": close(network.W, np.ones((2, 2))) and close(network.b, [0, -1]),
        "shifts_left_out": is_separated(network, from_zero),
        "opposite_rule": (compute_margins(network, orders) < -ZERO_TOLERANCE).all(),
        "neurons_in_columns": is_separated(network._replace(W=network.W.T)),
        "no_kink_between_orders": (is_active == is_active[0]).all(),
    }
    return find_first_true(conditions)


@np.errstate(all="ignore")
def _describe_network_error(network: Network, orders: Orders) -> str:
    """Name the first layer that cannot work, whatever follows it."""
    logits, hidden = network.compute_logits(orders.inputs), network.compute_hidden(orders.inputs)
    if logits[orders.risky].min() > logits[~orders.risky].max() + ZERO_TOLERANCE:
        return (
            "Every risky order has a higher logit than every fine one, but 0 is not between the "
            "two groups. Move the output bias `own_c`."
        )
    if _do_segments_intersect(hidden[orders.risky], hidden[~orders.risky]):
        return (
            "In hidden space your orders are not linearly separable, so no output weights can "
            "work. Fix `own_W` and `own_b` first: compute h for each order, and compare with your "
            "trace in Question 5."
        )
    return (
        "In hidden space your orders are linearly separable, but the output neuron's decision "
        "boundary does not separate them. Look at the hidden values, and adjust `own_v` and "
        "`own_c`."
    )


def _do_segments_intersect(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether two segments, each a (2, 2) array of end points, share a point."""
    differences = (first[:, None] - second[None]).reshape(4, 2)
    if (np.abs(differences).max(axis=1) < ZERO_TOLERANCE).any():
        return True
    # They are disjoint exactly when all four differences lie in one open half-plane.
    angles = np.sort(np.arctan2(differences[:, 1], differences[:, 0]))
    return bool(np.diff(angles, append=angles[0] + 2 * np.pi).max() <= np.pi + ZERO_TOLERANCE)
