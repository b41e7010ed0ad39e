"""Figures that apply the student's functions. Those that need PyTorch import it when called."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from neuronkit.checks import numbers, parse_count
from neuronkit.drawing import COLOURS, figure, interactive, slider
from neuronkit.lab1_neuron.checks.arguments import identity
from neuronkit.lab1_neuron.figures.activations import ACTUAL_STYLE, EXPECTED_STYLE

Answer = Callable[..., Any]
TEAMS = ["quality", "catalogue", "fraud"]
# Synthetic photos, as rows of (blur, text).
FINE_PHOTOS = np.array(
    [[0.1, 0.1], [0.3, 0.2], [0.15, 0.45], [0.45, 0.1], [0.08, 0.3], [0.3, 0.35]]
)
BAD_PHOTOS = np.array(
    [[0.85, 0.1], [0.7, 0.35], [0.15, 0.9], [0.5, 0.6], [0.8, 0.75], [0.35, 0.75]]
)


def photo_flagger(neuron: Answer, sigmoid: Answer) -> None:
    """Your neuron as logistic regression, with sliders for its weights and bias."""
    interactive(
        partial(draw_decision_boundary, neuron, sigmoid),
        blur=slider("blur weight", -10, 10, 8),
        text=slider("text weight", -10, 10, 1),
        bias=slider("bias", -10, 10, -5),
    )


def draw_decision_boundary(
    neuron: Answer, sigmoid: Answer, blur: float, text: float, bias: float
) -> Figure:
    def predict_probabilities(photos: np.ndarray) -> np.ndarray:
        results = (neuron(x.copy(), np.array([blur, text]), bias, sigmoid) for x in photos)
        return np.array([numbers(result, "The neuron's output", ()) for result in results])

    grid = np.linspace(0, 1, 21)
    probabilities = np.array(
        [predict_probabilities(np.column_stack([grid, np.full(21, y)])) for y in grid]
    )
    fig, axes = figure(size=(6.2, 4.4))
    levels = np.linspace(0, 1, 11)
    shading = axes.contourf(grid, grid, probabilities, levels=levels, cmap="Oranges", alpha=0.6)
    fig.colorbar(shading, label="output: probability that the photo is bad")
    if probabilities.min() < 0.5 < probabilities.max():
        boundary = axes.contour(grid, grid, probabilities, levels=[0.5], colors="black")
        axes.clabel(boundary, fmt="decision boundary: %.1f", fontsize=9)
    axes.scatter(
        *FINE_PHOTOS.T, marker="o", s=60, color="white", edgecolor="black", label="fine photo"
    )
    axes.scatter(*BAD_PHOTOS.T, marker="X", s=70, color="black", label="bad photo")
    correct_count = np.sum(predict_probabilities(FINE_PHOTOS) <= 0.5) + np.sum(
        predict_probabilities(BAD_PHOTOS) > 0.5
    )
    title = (
        f"{correct_count} of {len(FINE_PHOTOS) + len(BAD_PHOTOS)} photos are classified correctly"
    )
    axes.set(xlabel="blur", ylabel="text", title=title)
    axes.grid(False)
    fig.legend(loc="outside lower center", ncols=2, frameon=False)
    return fig


def softmax_steps() -> None:
    """Three logits, their exponentials and their probabilities, with sliders."""
    logits = {team: slider(team, -3, 3, z) for team, z in zip(TEAMS, (2, 1, 0), strict=True)}
    interactive(draw_softmax_steps, **logits, shift=slider("add to all", -5, 5, 0))


def draw_softmax_steps(shift: float, **logits: float) -> Figure:
    z = np.array(list(logits.values())) + shift
    steps = [
        ("Logits", "z", z),
        ("Exponentiate", "$e^z$", np.exp(z)),
        ("Divide by the sum", "probability", np.exp(z) / np.exp(z).sum()),
    ]
    fig, panels = figure(3, size=(9.5, 3))
    for axes, (title, y_label, heights) in zip(panels, steps, strict=True):
        axes.bar_label(axes.bar(list(logits), heights, color=COLOURS[0]), fmt="%.2f", padding=2)
        axes.set(title=title, xlabel="team", ylabel=y_label, ymargin=0.15)
    panels[0].set_ylim(-9.5, 9.5)
    panels[2].set_ylim(0, 1.1)
    return fig


def team_shares(softmax: Answer) -> Figure:
    """Your softmax of three photos' logits as bars, with PyTorch's as diamonds."""
    import torch

    logits = np.array([[2.0, 1.0, -1.0], [0.0, 0.0, 0.0], [998.0, 997.0, 1000.0]])
    actual = numbers(softmax(logits.copy()), "The result", logits.shape)
    fig, panels = figure(3, size=(9.5, 3), sharey=True)
    for axes, row, probabilities in zip(panels, logits, actual, strict=True):
        axes.bar(TEAMS, probabilities, color=COLOURS[5], label="yours")
        axes.plot(TEAMS, torch.tensor(row).softmax(dim=0), "D", color="black", label="PyTorch")
        title = f"Logits {', '.join(f'{z:g}' for z in row)}"
        axes.set(title=title, xlabel="team", xlim=(-0.6, 2.6), ylim=(0, 1.05))
    panels[0].set_ylabel("probability")
    panels[1].legend()
    return fig


def why_bend(mlp: Answer) -> Figure:
    """Your MLP over PyTorch's: straight with no activation, kinked with ReLU, curved with tanh."""
    import torch
    from torch import nn

    rng = np.random.RandomState(3)
    parameters = [
        (rng.normal(size=(neuron_count, input_count)), rng.normal(size=neuron_count))
        for input_count, neuron_count in pairwise((1, 6, 6, 1))
    ]
    first, second, last = (
        nn.Linear(W.shape[1], W.shape[0], dtype=torch.float64) for W, _ in parameters
    )
    for linear, (W, b) in zip((first, second, last), parameters, strict=True):
        linear.load_state_dict({"weight": torch.tensor(W), "bias": torch.tensor(b)})
    X = np.linspace(-3, 3, 241)[:, None]
    activations: list[tuple[str, Answer, nn.Module]] = [
        ("No activation", identity, nn.Identity()),
        ("ReLU", partial(np.maximum, 0), nn.ReLU()),
        ("tanh", np.tanh, nn.Tanh()),
    ]
    fig, panels = figure(3, size=(9.5, 3))
    for axes, (title, f, module) in zip(panels, activations, strict=True):
        expected = nn.Sequential(first, module, second, module, last)(torch.tensor(X))
        layers = [
            (W.copy(), b.copy(), activation)
            for (W, b), activation in zip(parameters, (f, f, identity), strict=True)
        ]
        axes.plot(X, expected.detach().numpy(), **EXPECTED_STYLE)
        axes.plot(X, numbers(mlp(X.copy(), layers), "The result", X.shape), **ACTUAL_STYLE)
        axes.set(title=title, xlabel="input", ylabel="output")
    panels[0].legend()
    return fig


def parameter_shares(first_layer: Any, network: Any) -> Figure:
    """Your count for the first layer, beside your count for the other two."""
    first_count = parse_count(first_layer, "`first_layer_parameters`", minimum=1)
    total = parse_count(network, "`network_parameters`", minimum=1)
    counts = [total - first_count, first_count]
    fig, axes = figure(size=(8, 2.2))
    bars = axes.barh(["other two layers", "first layer"], np.divide(counts, 1e6), color=COLOURS[0])
    axes.bar_label(bars, [f"{count:,.0f} ({count / total:.2%})" for count in counts], padding=4)
    axes.set(xlabel="parameters, in millions", title="Where the parameters are, by your count")
    axes.margins(x=0.35)
    return fig
