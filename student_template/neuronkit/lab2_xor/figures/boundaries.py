"""Figures of the linear decision boundary of one neuron."""

from collections.abc import Callable
from typing import Any

import ipywidgets
import numpy as np
from matplotlib.figure import Figure

from neuronkit.checks import parse_finite
from neuronkit.drawing import figure, interactive, slider
from neuronkit.lab2_xor.figures.plane import (
    BLUE,
    ORANGE,
    DecisionFunction,
    add_legend,
    draw_inputs,
    draw_region,
    format_accuracy,
)
from neuronkit.lab2_xor.networks import CORNER_NAMES, CORNERS, GATES, Network
from neuronkit.probes import serialize_value


def _draw_gate(axes: Any, gate: str, decision_function: DecisionFunction) -> None:
    draw_inputs(axes, CORNERS, GATES[gate])
    draw_region(axes, decision_function)
    axes.set_title(f"{gate}: {format_accuracy(decision_function(CORNERS), GATES[gate])}")


def _make_neuron(weights: Any) -> DecisionFunction:
    w1, w2, b = parse_finite(weights, "A neuron", (3,))
    return lambda X: X @ [w1, w2] + b


def truth_tables() -> Figure:
    """AND, OR, NAND and XOR, each as four marked corners of a square."""
    fig, panels = figure(4, size=(10, 3))
    for axes, (gate, expected) in zip(panels, GATES.items(), strict=True):
        draw_inputs(axes, CORNERS, expected)
        axes.set_title(gate)
    add_legend(fig, region=False)
    return fig


def one_neuron(gate: str = "AND") -> None:
    """Sliders that move one neuron's decision boundary across the four corners."""

    def draw(gate: str, w1: float, w2: float, b: float) -> Figure:
        fig, axes = figure(size=(5, 4.2))
        _draw_gate(axes, gate, _make_neuron([w1, w2, b]))
        add_legend(fig, region=True)
        return fig

    interactive(
        draw,
        gate=ipywidgets.Dropdown(options=list(GATES), value=gate, description="gate"),
        w1=slider("w1", -3, 3, 1, step=0.25),
        w2=slider("w2", -3, 3, -0.5, step=0.25),
        b=slider("b", -3, 3, -0.25, step=0.25),
    )


def your_gates(and_neuron: Any, or_neuron: Any, nand_neuron: Any) -> Figure:
    """The decision boundaries of your AND, OR and NAND neurons."""
    fig, panels = figure(3)
    neurons = {"AND": and_neuron, "OR": or_neuron, "NAND": nand_neuron}
    for axes, (gate, weights) in zip(panels, neurons.items(), strict=True):
        _draw_gate(axes, gate, _make_neuron(weights))
    add_legend(fig, region=True)
    return fig


def crossing_diagonals() -> Figure:
    """The diagonal between XOR's two 1s crosses the diagonal between its two 0s."""
    fig, axes = figure(size=(5.5, 4))
    axes.plot([0, 1], [1, 0], color=ORANGE, linestyle="-")
    axes.plot([0, 1], [0, 1], color=BLUE, linestyle="--")
    draw_inputs(axes, CORNERS, GATES["XOR"], CORNER_NAMES)
    axes.annotate(
        "on both\ndiagonals", (0.5, 0.5), (1, 0.5), va="center", arrowprops={"arrowstyle": "->"}
    )
    axes.set_title("The centre lies between both pairs")
    add_legend(fig, region=False)
    return fig


def without_the_bend(collapse: Callable[..., Any]) -> Figure:
    """The textbook network with its ReLU, without it, and collapsed by your function."""
    network = Network.from_values([[1, 1], [1, 1]], [0, -1], [2, -4], -1)
    W1, b1, v, c = (parameter.copy() for parameter in network)
    W, b = serialize_value(collapse(W1, b1, v[None], c[None]))
    W, b = parse_finite(W, "Your `W`", (2,)), parse_finite(b, "Your `b`", ())
    decision_functions: dict[str, DecisionFunction] = {
        "With ReLU": network.compute_logits,
        "Without ReLU": lambda X: (X @ network.W.T + network.b) @ network.v + network.c,
        "Your single layer": _make_neuron(np.append(W, b)),
    }
    fig, panels = figure(3)
    for axes, (title, decision_function) in zip(panels, decision_functions.items(), strict=True):
        draw_inputs(axes, CORNERS, GATES["XOR"])
        draw_region(axes, decision_function)
        axes.set_title(title)  # no accuracy, since the next question asks for it
    add_legend(fig, region=True)
    return fig
