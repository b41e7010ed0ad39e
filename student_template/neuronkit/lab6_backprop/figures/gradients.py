"""Figures of numerical and analytic gradients."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from neuronkit.checks import numbers
from neuronkit.drawing import COLOURS, MARKERS, figure
from neuronkit.lab6_backprop.figures.training import create_layers

Function = Callable[..., Any]


def central_difference() -> Figure:
    """The line through two points on either side of x is nearly parallel to the tangent at x."""
    new_figure, axes = figure(size=(6.5, 3.4))
    x, h = 1.0, 0.7
    grid, points = np.linspace(0, 2, 100), np.array([x - h, x + h])
    axes.plot(grid, np.exp(grid), label="f")
    tangent = np.exp(x) * (1 + grid - x)
    axes.plot(grid, tangent, color=COLOURS[2], label=f"the derivative at x: {np.exp(x):.2f}")
    slope = np.diff(np.exp(points)).item() / (2 * h)
    label = f"the central difference: {slope:.2f}"
    axes.plot(points, np.exp(points), "o-.", color=COLOURS[1], label=label)
    axes.plot(x, np.exp(x), "o", color=COLOURS[2])
    axes.set_xticks([x - h, x, x + h], ["x − h", "x", "x + h"])
    axes.set(ylabel="f(x)", title="Even with a large h, the two lines are nearly parallel")
    axes.legend()
    return new_figure


def step_sizes(numerical_gradient: Function) -> Figure:
    """The error of the student's numerical gradient against h. It is least near 0.00001."""
    x = np.linspace(0.5, 1.5, 5)
    steps = np.logspace(-13, -1, 49)
    estimates = [numerical_gradient(lambda x: np.exp(x).sum(), x.copy(), h) for h in steps]
    errors = np.abs(numbers(estimates, "The gradients", (len(steps), 5)) - np.exp(x)).max(axis=1)
    new_figure, axes = figure(size=(6.5, 3.2))
    axes.loglog(steps, errors, marker="o", markersize=3)
    axes.axvline(1e-5, color="0.4", linestyle=":")
    for position, text in ((0.3, "rounding\ndominates"), (0.8, "curvature\ndominates")):
        axes.text(position, 0.8, text, transform=axes.transAxes, ha="center")
    axes.set(xlabel="step h", ylabel="largest error", title="Your numerical gradient of Σ exp(x)")
    return new_figure


def loss_gradients(binary_cross_entropy_backward: Function) -> Figure:
    """For a very wrong logit, cross-entropy's gradient is near -1, and squared error's near 0."""
    logits = np.linspace(-8, 8, 161)
    gradients = [binary_cross_entropy_backward(np.array([z]), np.ones(1)) for z in logits]
    squared_errors = (1 + np.exp(logits)) ** -2.0
    new_figure, axes = figure(size=(6.5, 3.4))
    axes.plot(logits, numbers(gradients, "The gradients"), label="your binary cross-entropy")
    axes.plot(logits, np.gradient(squared_errors, logits), label="squared error after a sigmoid")
    axes.set(
        xlabel="← confidently wrong          logit          confidently right →",
        ylabel="gradient at the logit",
        title="One example whose label is 1",
    )
    axes.legend(loc="lower right")
    return new_figure


def gradient_check(
    numerical_gradient: Function,
    mlp_forward: Function,
    binary_cross_entropy_backward: Function,
    mlp_backward: Function,
) -> Figure:
    """The student's backward pass against their numerical gradient, for each parameter."""
    rng = np.random.RandomState(2)
    X, y = rng.normal(size=(6, 3)), np.resize([0.0, 1.0], (6, 1))
    # With biases of 0, a row whose hidden layer is all 0 would lie on the next ReLU's kink.
    layers = [(W, rng.normal(scale=0.3, size=b.shape)) for W, b in create_layers((3, 5, 4, 1))]

    def measure_gradient(layer_index: int, array_index: int) -> np.ndarray:
        def compute_loss(array: np.ndarray) -> float:
            moved = [list(layer) for layer in layers]
            moved[layer_index][array_index] = array
            logits, _ = mlp_forward(X, moved)
            return float(np.logaddexp(0, (1 - 2 * y) * logits).mean())

        return np.ravel(numerical_gradient(compute_loss, layers[layer_index][array_index].copy()))

    logits, cache = mlp_forward(X, layers)
    gradients = mlp_backward(binary_cross_entropy_backward(logits, y), cache, list(layers))
    new_figure, axes = figure(size=(5.5, 3.8))
    axes.axline((0, 0), slope=1, color="0.6", linewidth=1)
    errors = []
    for index, (dW, db) in enumerate(gradients):
        measured = np.append(measure_gradient(index, 0), measure_gradient(index, 1))
        computed = np.append(dW, db)
        errors.append(np.abs(computed - measured).max())
        axes.plot(measured, computed, MARKERS[index], alpha=0.75, label=f"layer {index + 1}")
    axes.set(xlabel="your numerical gradient", ylabel="your backward pass")
    axes.set_title(f"The largest difference is {np.max(errors):.0e}")
    axes.legend()
    return new_figure
