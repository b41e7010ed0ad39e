"""Figures of activation functions and their derivatives."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from neuronkit.checks import parse_number
from neuronkit.drawing import COLOURS, figure, interactive, slider
from neuronkit.lab3_slopes.activations import estimate_derivative, sigmoid
from neuronkit.lab3_slopes.figures.formulas import REFERENCE_STYLE
from neuronkit.lab3_slopes.variants import floor_for
from neuronkit.probes import is_unanswered

Function = Callable[..., Any]


def tangent() -> None:
    """The sigmoid, with its tangent at a point of your choice."""

    def draw(at: float) -> Figure:
        z, offsets = np.linspace(-8, 8, 200), np.array([-2.0, 2.0])
        height, derivative = sigmoid(at), estimate_derivative(sigmoid, np.array(at))
        fig, axes = figure()
        axes.plot(z, sigmoid(z), label="σ(z)")
        axes.plot(at + offsets, height + derivative * offsets, label="tangent")
        axes.plot(at, height, "ko")
        axes.set(xlabel="z", ylabel="σ(z)", xlim=(-8, 8), ylim=(-0.15, 1.15))
        axes.set_title(f"At z = {at:.1f} the numerical derivative is {derivative:.4f}")
        axes.legend(loc="upper left")
        return fig

    interactive(draw, at=slider("z", -7, 7, 1.5))


def chain() -> Figure:
    """The chain rule: a change in z is multiplied by du/dz to reach u, then by dy/du to reach y."""
    fig, axes = figure(size=(7.5, 1.9))
    box = {"boxstyle": "round,pad=0.5", "facecolor": "white", "edgecolor": COLOURS[0]}
    changes = {"$z = 1$": 0.001, "$u = 3z + 1$": 0.003, "$y = u^2$": 0.024}
    for x, (name, change) in enumerate(changes.items()):
        axes.text(x, 0, name, ha="center", va="center", fontsize=13, bbox=box)
        axes.text(x, -0.7, f"changes by {change}", ha="center")
    for x, factor in enumerate([r"$\times\ \frac{du}{dz} = 3$", r"$\times\ \frac{dy}{du} = 8$"]):
        axes.annotate("", (x + 0.74, 0), (x + 0.26, 0), arrowprops={"arrowstyle": "->", "lw": 2})
        axes.text(x + 0.5, 0.3, factor, ha="center", fontsize=14)
    axes.set(xlim=(-0.35, 2.35), ylim=(-1, 1))
    axes.set_axis_off()
    return fig


def slopes(student_functions: dict[str, Function]) -> Figure:
    """Activation functions above, and below each your derivative beside autograd's."""
    # Imported here, so that the figures before this one do not wait for PyTorch.
    import torch

    from neuronkit.lab3_slopes.deep_network import ACTIVATIONS

    fig, panels = figure(len(student_functions), rows=2, size=(8, 4.8), sharex=True, squeeze=False)
    z, markers = np.linspace(-5, 5, 400), np.linspace(-4.75, 4.75, 20)
    for (name, derivative), (above, below) in zip(student_functions.items(), panels.T, strict=True):
        above.plot(z, ACTIVATIONS[name](torch.tensor(z)), color=COLOURS[2])
        above.set(title=name, ylabel="value")
        inputs = torch.tensor(markers, requires_grad=True)
        with torch.enable_grad():
            (expected,) = torch.autograd.grad(ACTIVATIONS[name](inputs).sum(), inputs)
        below.plot(markers, expected, label="autograd", **REFERENCE_STYLE)
        if not is_unanswered(derivative):
            below.plot(z, np.asarray(derivative(z.copy()), dtype=float), label="yours")
        below.set(xlabel="z", ylabel="derivative")
        below.legend(loc="upper left")
    return fig


def saturation(student_id: Any, student_functions: dict[str, tuple[Function, Any]]) -> Figure:
    """Your derivatives on a logarithmic scale, with your floor and the points that you chose."""
    floor = floor_for(student_id)
    fig, axes = figure(size=(7, 3.6))
    z = np.linspace(0, 8, 200)
    for (name, (derivative, start)), marker in zip(student_functions.items(), "os", strict=False):
        if is_unanswered(derivative):
            continue
        (line,) = axes.plot(
            z, np.asarray(derivative(z.copy()), dtype=float), label=f"derivative of {name}"
        )
        if start is not ...:
            style = {"color": line.get_color(), "markersize": 9}
            position = parse_number(start, f"Your answer for {name}")
            axes.plot(position, floor, marker, label=f"your answer for {name}", **style)
    axes.axhline(floor, color="black", linestyle=":", label=f"your floor, {floor:g}")
    axes.set(xlabel="z", ylabel="derivative", yscale="log", xlim=(0, 8), ylim=(1e-4, 2))
    fig.legend(loc="outside right center")
    return fig
