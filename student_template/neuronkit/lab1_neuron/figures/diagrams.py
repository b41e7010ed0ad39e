"""Diagrams of a neuron, a layer and two networks. None of them needs an answer."""

from itertools import pairwise, product
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Rectangle

from neuronkit.drawing import COLOURS, figure

PALE_BLUE, PALE_ORANGE = "#DCEBF5", "#FBE3CF"
Point = tuple[float, float]


def _create_canvas(width: float, height: float) -> tuple[Figure, Any]:
    fig, axes = figure(size=(width, height))
    axes.set(xlim=(0, width), ylim=(0, height), aspect="equal")
    axes.axis("off")
    return fig, axes


def _draw_text(axes: Any, position: Point, text: str, **style: Any) -> None:
    axes.text(*position, text, **({"ha": "center", "va": "center", "zorder": 4} | style))


def _draw_node(
    axes: Any, position: Point, radius: float, text: str = "", fill: str = PALE_BLUE
) -> None:
    axes.add_patch(Circle(position, radius, facecolor=fill, edgecolor="0.25", zorder=3))
    _draw_text(axes, position, text)


def _draw_arrow(axes: Any, start: Point, end: Point) -> None:
    axes.annotate("", end, start, arrowprops={"arrowstyle": "-|>", "color": "0.25"})


def neuron_diagram() -> Figure:
    """Three inputs are multiplied by weights, added to a bias, and passed through an activation."""
    fig, axes = _create_canvas(9, 3.6)
    inputs = [("blur", 0.8, 3), ("text", 0.5, 2), ("lighting", 0.4, -1)]
    for row, (name, value, weight) in enumerate(inputs):
        y = 2.6 - row
        _draw_text(axes, (0.85, y), name, ha="right")
        _draw_node(axes, (1.3, y), 0.32, f"{value}", "white")
        _draw_arrow(axes, (1.62, y), (4.2, 1.6 + (y - 1.6) / 4))
        label = f"× {weight}".replace("-", "−")
        box = {"boxstyle": "round", "facecolor": PALE_ORANGE, "edgecolor": "0.25"}
        _draw_text(axes, (2.7, 1.6 + (y - 1.6) * 0.69), label, bbox=box)
    _draw_node(axes, (4.7, 1.6), 0.5, "z = 1")
    _draw_text(axes, (4.7, 2.45), "2.4 + 1.0 − 0.4 − 2")
    _draw_text(axes, (4.7, 0.4), "bias −2", bbox=box)
    _draw_arrow(axes, (4.7, 0.55), (4.7, 1.1))
    _draw_arrow(axes, (5.2, 1.6), (6.2, 1.6))
    _draw_node(axes, (6.7, 1.6), 0.5)
    x_offsets = np.linspace(-0.33, 0.33, 40)
    axes.plot(6.7 + x_offsets, 1.6 + 0.22 * np.tanh(9 * x_offsets), color=COLOURS[0], zorder=4)
    _draw_text(axes, (6.7, 2.45), "f(z)")
    _draw_arrow(axes, (7.2, 1.6), (8, 1.6))
    _draw_text(axes, (8.4, 1.6), "0.73")
    for x, step in {
        1.3: "inputs",
        2.7: "multiply",
        4.7: "add",
        6.7: "activation",
        8.4: "output",
    }.items():
        _draw_text(axes, (x, 3.3), step, weight="bold")
    return fig


def _draw_matrix(
    axes: Any, left: float, shape: tuple[int, int], highlighted: Any, title: str
) -> None:
    cell_size = 0.42
    is_highlighted = np.zeros(shape, dtype=bool)
    is_highlighted[highlighted] = True
    top = 1.65 + shape[0] * cell_size / 2
    for row, column in np.ndindex(shape):
        style: dict[str, Any] = {"facecolor": "white", "edgecolor": "0.25"}
        if is_highlighted[row, column]:
            style |= {"facecolor": PALE_ORANGE, "hatch": "///"}
        corner = (left + column * cell_size, top - (row + 1) * cell_size)
        axes.add_patch(Rectangle(corner, cell_size, cell_size, **style))
    _draw_text(axes, (left + shape[1] * cell_size / 2, 3.1), title)


def layer_diagram() -> Figure:
    """One row of X, one row of W and one bias make one entry of the matrix of pre-activations."""
    fig, axes = _create_canvas(9, 3.5)
    _draw_matrix(axes, 0.5, (5, 3), 1, "X: (5, 3)\n5 photos, 3 inputs")
    _draw_matrix(axes, 2.7, (4, 3), 2, "W: (4, 3)\n4 neurons, 3 inputs")
    _draw_matrix(axes, 4.6, (1, 4), (0, 2), "b: (4,)\n4 neurons")
    _draw_arrow(axes, (6.42, 1.65), (6.98, 1.65))
    _draw_matrix(axes, 7.1, (5, 4), (1, 2), "Z: (5, 4)\n5 photos, 4 neurons")
    caption = (
        "Hatched: the second photo and the third neuron give the pre-activation in row 2, column 3."
    )
    _draw_text(axes, (4.5, 0.2), caption, style="italic")
    return fig


def _draw_network(axes: Any, columns: list[tuple[float, int, str]], elided_count: int = 0) -> None:
    """Draw dense layers of (x, node count, label). The first `elided_count` have an ellipsis."""
    nodes = []
    for index, (x, count, label) in enumerate(columns):
        points = [(x, 1.95 + 0.42 * (row - (count - 1) / 2)) for row in range(count)]
        if index < elided_count:
            _draw_text(axes, points.pop(count // 2), "⋮", fontsize=14)
        for point in points:
            _draw_node(axes, point, 0.15, fill=PALE_BLUE if index else "white")
        _draw_text(axes, (x, 0.3), label)
        nodes.append(points)
    for sources, targets in pairwise(nodes):
        for start, end in product(sources, targets):
            axes.plot(*zip(start, end, strict=True), color="0.7", linewidth=0.7, linestyle="-")


def network_diagram() -> Figure:
    """Three inputs feed hidden layers of four and three neurons, and then one output neuron."""
    fig, axes = _create_canvas(8, 2.9)
    layers = ["X\n(n, 3)", "hidden layer\n(n, 4)", "hidden layer\n(n, 3)", "output layer\n(n, 1)"]
    _draw_network(axes, list(zip((1, 3, 5, 7), (3, 4, 3, 1), layers, strict=True)))
    for x, shape in {2: (4, 3), 4: (3, 4), 6: (1, 3)}.items():
        _draw_text(axes, (x, 0.95), f"W: {shape}", color=COLOURS[0])
    return fig


def photo_network() -> Figure:
    """A photo's three colour channels feed dense layers of 128, 64 and 4 neurons."""
    fig, axes = _create_canvas(9, 3.5)
    for depth, (name, fill) in enumerate(
        [("blue", PALE_BLUE), ("green", "#D5EFE3"), ("red", "#F8D7D2")]
    ):
        x, y = 0.7 - 0.25 * depth, 1.55 - 0.28 * depth
        axes.add_patch(Rectangle((x, y), 1.35, 1.35, facecolor=fill, edgecolor="0.25"))
        _draw_text(axes, (x + 0.08, y + 1.21), name, ha="left")
    _draw_text(axes, (1.1, 0.3), "a photo\n224 × 224 × 3")
    _draw_arrow(axes, (2.2, 1.95), (2.9, 1.95))
    labels = ["one input\nper number", "128\nneurons", "64\nneurons", "4\nneurons"]
    _draw_network(
        axes, list(zip((3.2, 5, 6.8, 8.4), (7, 7, 5, 4), labels, strict=True)), elided_count=3
    )
    return fig
