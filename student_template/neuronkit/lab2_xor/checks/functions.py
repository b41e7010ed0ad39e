"""Check a student's `fires`, `collapse` and `join_dots`."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from neuronkit.checks import (
    AnyOf,
    Call,
    Expected,
    Satisfies,
    Wrong,
    close,
    find_first_true,
    format_value,
    parse_finite,
)
from neuronkit.lab2_xor.networks import Network

INTERPOLATION_ATOL = 1e-4
WEIGHT_ADVICE = "Put the formula for h into the formula for y, and see what multiplies x."
BIAS_ADVICE = "It has to equal the two layers' output for x = 0: follow that input through both."


def check_fires(X: ArrayLike, w: ArrayLike, b: float, gives: ArrayLike) -> Call:
    inputs, weights, expected = np.array(X, dtype=float), np.array(w, dtype=float), np.array(gives)

    def explain(actual: np.ndarray) -> str:
        is_wrong = actual != expected
        if not np.isin(actual, (0, 1)).all():
            return "The result holds other values than 0 and 1. A threshold neuron has only those."
        if is_wrong.all():
            return "The neuron fires exactly where it should stay quiet. Check the comparison."
        if np.array_equal(actual, (inputs * weights + b).sum(axis=1) > 0) and len(weights) > 1:
            return "The outputs are those of a neuron that adds the bias once for every column."
        if not (actual < expected).any():
            problem = "fires for a row whose pre-activation is 0 or less"
        else:
            problem = "stays quiet for a row whose pre-activation is above 0"
        return f"The neuron {problem}. Check that you use every column, add b once, and test > 0."

    return Call("fires", inputs, weights, b, gives=gives, explain=explain)


def check_collapse(layers: Sequence[ArrayLike], W: ArrayLike, b: ArrayLike, graded: str) -> Call:
    """`collapse(*layers)` returns `W` and `b`. Only those that `graded` names can fail the case."""
    any_orientation = AnyOf(b, np.reshape(b, (1, -1)), np.reshape(b, (-1, 1)))
    parts = tuple(
        Expected(value, f"`{name}`", advice, graded=name in graded, rank=name not in graded)
        for name, value, advice in (("W", W, WEIGHT_ADVICE), ("b", any_orientation, BIAS_ADVICE))
    )
    arrays = (np.array(layer, dtype=float) for layer in layers)
    return Call("collapse", *arrays, gives=Expected(parts, form="`W, b`"), atol=1e-5)


def parse_interpolating_network(result: Any) -> Network:
    """The network with one input that the result of `join_dots` describes."""
    if not isinstance(result, list) or len(result) != 4:
        raise Wrong(
            f"`join_dots` should return four values, but it gave {format_value(result)}.",
            hint="The function does not return 4 separate values. End it with `return w, b, v, c`.",
        )
    w, b, v = map(parse_finite, result, ("`w`", "`b`", "`v`"))
    if not (w.ndim == 1 and w.shape == b.shape == v.shape):
        raise Wrong(
            f"`w`, `b` and `v` have the shapes {w.shape}, {b.shape} and {v.shape}.",
            hint="`w`, `b` and `v` are not three lists of one length. Each needs one number per "
            "hidden neuron; there is one segment fewer than there are points.",
        )
    return Network(w[:, None], b, v, parse_finite(result[3], "`c`", ()))


def check_join_dots(xs: ArrayLike, ys: ArrayLike) -> Call:
    points = np.array(xs, dtype=float), np.array(ys, dtype=float)
    return Call("join_dots", *points, gives=Satisfies(partial(_verify_interpolation, *points)))


def _verify_interpolation(knots: np.ndarray, heights: np.ndarray, result: Any) -> None:
    network = parse_interpolating_network(result)
    if len(network.v) > len(knots):
        raise Wrong(
            f"uses {len(network.v)} hidden neurons, for {len(knots)} points.",
            hint="The network has more neurons than points. One per segment is enough.",
        )
    for x in (knots, np.linspace(knots[0], knots[-1], 101)):
        actual, expected = network.compute_logits(x[:, None]), np.interp(x, knots, heights)
        if not close(actual, expected, atol=INTERPOLATION_ATOL):
            indexes = slice(None) if x is knots else [np.abs(actual - expected).argmax()]
            raise Wrong(
                f"At x = {format_value(x[indexes])} your network\n"
                f"gave      {format_value(actual[indexes])}\n"
                f"expected  {format_value(expected[indexes])}",
                hint=_describe_interpolation_error(network, knots, heights),
            )


@np.errstate(all="ignore")
def _describe_interpolation_error(network: Network, knots: np.ndarray, heights: np.ndarray) -> str:
    errors = network.compute_logits(knots[:, None]) - heights
    is_rise_right = np.abs(np.diff(errors)) < INTERPOLATION_ATOL
    is_used = (network.W[:, 0] != 0) & (network.v != 0)
    kinks = (-network.b / network.W[:, 0])[is_used]
    is_at_knot = np.abs(kinks[:, None] - knots).min(axis=1) < INTERPOLATION_ATOL
    observations = {
        "Every segment has the right slope, but the whole curve is too high or too low. Check "
        "`c`, and what the neurons output at the first point.": is_rise_right.all()
        and abs(errors[0]) >= INTERPOLATION_ATOL,
        "A neuron's kink is not at any of the points. It lies where `w * x + b` is 0: check `w` "
        "and `b`.": not is_at_knot.all(),
        "The first segment already has the wrong slope. Which neurons are active there, and what "
        "do their `v * w` add up to? A slope is rise over run.": not is_rise_right[0],
        "Only the last segment has the wrong slope. Check the last neuron, and where your loop or "
        "slice ends.": is_rise_right[:-1].all(),
        "The first segment has the right slope, but a later one does not. A segment's slope is "
        "the sum of `v * w` over all the neurons that are active there.": True,
    }
    return find_first_true(observations)
