"""Figures of piecewise linear functions that are sums of ReLUs."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from neuronkit.checks import parse_finite
from neuronkit.drawing import figure
from neuronkit.lab2_xor.checks.functions import parse_interpolating_network
from neuronkit.lab2_xor.checks.knots import HOUR_GRID, compute_fit_errors
from neuronkit.lab2_xor.figures.plane import BLUE, ORANGE
from neuronkit.lab2_xor.networks import Network
from neuronkit.lab2_xor.variants import HOURS, MAX_KNOTS, TOLERANCE, rush_for
from neuronkit.probes import is_unanswered, serialize_value

FOLD = Network.from_values([[1], [1]], [0, -0.5], [2, -4], 0)
UPLOADS_LABEL = "uploads, as a share of the peak"


def _draw_terms_and_sum(network: Network, x: np.ndarray) -> tuple[Figure, Any]:
    fig, (neuron_axes, sum_axes) = figure(2)
    for number, term in enumerate((network.compute_hidden(x[:, None]) * network.v).T, start=1):
        neuron_axes.plot(x, term, label=f"neuron {number}")
    neuron_axes.set(xlabel="x", ylabel="output weight × neuron", title="Each neuron has one kink")
    neuron_axes.legend()
    sum_axes.plot(x, network.compute_logits(x[:, None]), label="network")
    sum_axes.set(xlabel="x", ylabel="y", title="Their sum, plus the output bias")
    return fig, sum_axes


def hinges() -> Figure:
    """Three ReLU neurons, and the piecewise linear function that they add up to."""
    network = Network.from_values([[1], [1], [1]], [0, -1, -3], [2, -3, 1.5], 1)
    fig, sum_axes = _draw_terms_and_sum(network, np.linspace(0, 5, 101))
    for x, y, gradient in ((0.55, 1.8, "2"), (2.1, 2.05, "−1"), (4, 1.3, "0.5")):
        sum_axes.text(x, y, f"slope {gradient}")
    return fig


def your_dots(join_dots: Callable[..., Any]) -> Figure:
    """The neurons that your function makes for five points, and their sum beside the points."""
    xs, ys = np.array([0, 1, 3, 3.5, 5]), np.array([1, 2.5, 0.5, 2, 1.5])
    network = parse_interpolating_network(serialize_value(join_dots(xs.copy(), ys.copy())))
    fig, sum_axes = _draw_terms_and_sum(network, np.linspace(0, 5, 101))
    sum_axes.plot(xs, ys, marker="o", linestyle="", color=ORANGE, label="points to join")
    sum_axes.legend()
    return fig


def your_rush(student_id: Any) -> Figure:
    """Your own curve of uploads over a day."""
    rush = rush_for(student_id)
    print(f"peak = {rush.peak:g}, spread = {rush.spread:g}")
    fig, axes = figure(size=(9, 3))
    axes.plot(HOUR_GRID, rush(HOUR_GRID))
    axes.set(xlabel="hour", ylabel=UPLOADS_LABEL, xticks=range(HOURS + 1))
    return fig


def your_fit(student_id: Any, rush_knots: Any, join_dots: Callable[..., Any]) -> Figure:
    """Your network beside your curve, and the error at each hour."""
    rush, knots = rush_for(student_id), np.unique(parse_finite(rush_knots, "`rush_knots`"))
    fig, (top, bottom) = figure(rows=2, size=(9, 5), sharex=True, height_ratios=[2, 1])
    top.plot(HOUR_GRID, rush(HOUR_GRID), color=BLUE, linestyle="-", label="curve")
    style = {"color": ORANGE, "linestyle": "--", "marker": "o"}
    top.plot(knots, rush(knots), label="straight lines between your knots", **style)
    if not is_unanswered(join_dots):
        network = parse_interpolating_network(serialize_value(join_dots(knots.copy(), rush(knots))))
        label = f"your network of {len(network.v)} neurons"
        top.plot(HOUR_GRID, network.compute_logits(HOUR_GRID[:, None]), "k:", label=label)
    errors = compute_fit_errors(knots, rush)
    title = f"{len(knots)} knots of the {MAX_KNOTS} allowed, largest error {errors.max():.3f}"
    top.set(ylabel=UPLOADS_LABEL, title=title)
    top.legend()
    bottom.plot(HOUR_GRID, errors, color=ORANGE, linestyle="-", label="error")
    bottom.axhline(TOLERANCE, color="black", linestyle="--", linewidth=1, label="tolerance")
    bottom.set(xlabel="hour", ylabel="error", xticks=range(HOURS + 1))
    bottom.legend()
    return fig


def zigzags() -> Figure:
    """The zigzags that one, two and three folding layers draw."""
    fig, panels = figure(3, size=(10, 2.8))
    x = y = np.linspace(0, 1, 257)
    for axes, title in zip(panels, ("1 layer", "2 layers", "3 layers"), strict=True):
        y = FOLD.compute_logits(y[:, None])
        axes.plot(x, y)
        axes.set(xlabel="x", ylabel="y", title=title)
    return fig
