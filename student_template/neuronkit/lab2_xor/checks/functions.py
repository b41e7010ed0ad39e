"""Check a student's `fires`, `collapse` and `join_dots`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from neuronkit.checks import Env, Wrong, call, close, describe_difference, expect, format_value
from neuronkit.lab2_xor.checks.parsing import convert_finite, find_first_match, unpack_result
from neuronkit.lab2_xor.networks import Network

INTERPOLATION_ATOL = 1e-4
COLLAPSE_GUIDANCE = {
    "W": "Put the formula for h into the formula for y, and see what multiplies x.",
    "b": "It has to equal the two layers' output for x = 0: follow that input through both.",
}


@contextmanager
def _quote_call(name: str, arguments: Sequence[np.ndarray]) -> Iterator[None]:
    """Start the message of any failure with the call that caused it."""
    try:
        yield
    except Wrong as wrong:
        if wrong.kind in ("failed", "error"):
            wrong.args = (f"{name}({', '.join(map(format_value, arguments))})\n{wrong}",)
        raise


def check_fires(env: Env, X: ArrayLike, w: ArrayLike, b: float, *, gives: ArrayLike) -> None:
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

    expect(env, "fires", inputs, weights, b, gives=gives, explain=explain)


def check_collapse(env: Env, layers: Sequence[ArrayLike], **expected: ArrayLike) -> None:
    """Compare what `collapse(*layers)` returns with `W=`, `b=` or both."""
    arrays = [np.array(layer, dtype=float) for layer in layers]
    with _quote_call("collapse", arrays):
        values = unpack_result(call(env, "collapse", *arrays), "collapse", "W, b")
        for name, expected_value in expected.items():
            expected_array = np.array(expected_value, dtype=float)
            value, other_value = values if name == "W" else values[::-1]
            # A bias may be a single row or column, but a weight matrix keeps its shape.
            actual = convert_finite(value, f"`{name}`")
            actual = actual.reshape(np.shape(value)) if name == "W" else actual
            if close(actual, expected_array, atol=1e-5):
                continue
            is_swapped = isinstance(other_value, np.ndarray) and close(other_value, expected_array)
            raise Wrong(
                f"gave      {name} = {format_value(actual)}\n"
                f"expected  {name} = {format_value(expected_array)}",
                hint="The two results are swapped. Return `W` first, then `b`."
                if is_swapped
                else f"`{name}` is wrong. {describe_difference(actual, expected_array)} "
                f"{COLLAPSE_GUIDANCE[name]}",
            )


def parse_interpolating_network(result: Any) -> Network:
    """The network with one input that the result of `join_dots` describes."""
    *vectors, c = unpack_result(result, "join_dots", "w, b, v, c")
    w, b, v = (
        convert_finite(vector, f"`{name}`") for name, vector in zip("wbv", vectors, strict=True)
    )
    if not (w.ndim == 1 and w.shape == b.shape == v.shape):
        raise Wrong(
            f"`w`, `b` and `v` have the shapes {w.shape}, {b.shape} and {v.shape}.",
            hint="`w`, `b` and `v` are not three lists of one length. Each needs one number per "
            "hidden neuron; there is one segment fewer than there are points.",
        )
    return Network(w[:, None], b, v, convert_finite(c, "`c`", ()))


def check_join_dots(env: Env, xs: ArrayLike, ys: ArrayLike) -> None:
    knots, heights = np.array(xs, dtype=float), np.array(ys, dtype=float)
    with _quote_call("join_dots", [knots, heights]):
        network = parse_interpolating_network(call(env, "join_dots", knots, heights))
        if len(network.v) > len(knots):
            raise Wrong(
                f"uses {len(network.v)} hidden neurons, for {len(knots)} points.",
                hint="The network has more neurons than points. One per segment is enough.",
            )
        for x in (knots, np.linspace(knots[0], knots[-1], 101)):
            actual, expected = network.compute_logits(x[:, None]), np.interp(x, knots, heights)
            if not close(actual, expected, atol=INTERPOLATION_ATOL):
                shown = slice(None) if x is knots else [np.abs(actual - expected).argmax()]
                raise Wrong(
                    f"At x = {format_value(x[shown])} your network\n"
                    f"gave      {format_value(actual[shown])}\n"
                    f"expected  {format_value(expected[shown])}",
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
    return find_first_match(observations)
