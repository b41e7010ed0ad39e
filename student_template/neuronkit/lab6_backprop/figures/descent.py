"""Figures of steps on a loss of one or two weights."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from neuronkit.checks import numbers
from neuronkit.drawing import COLOURS, figure, interactive, slider
from neuronkit.lab6_backprop.variants import SquaredError, create_squared_error

BLUE, ORANGE, GREEN = COLOURS[:3]
STEP_COUNT = 12
LEARNING_RATE_RANGE = (0.02, 0.8)
PATH_STYLE: dict[str, Any] = {"color": ORANGE, "linestyle": "-", "marker": "o", "markersize": 4}
START_STYLE: dict[str, Any] = {"color": "black", "marker": "s", "linestyle": "", "label": "start"}
VALLEY_CURVATURES = np.array([1.0, 50.0])


def descent_step() -> Figure:
    """One step of gradient descent: the derivative is negative, so the weight increases."""
    loss = SquaredError(x=1, y=3)
    start, end = 0.5, 1.5  # a step at learning rate 0.2
    new_figure, axes = figure(size=(6.5, 3.4))
    w = np.linspace(-0.5, 6, 100)
    axes.plot(w, loss.compute_loss(w), label="the loss, for x = 1 and y = 3")
    height, slope = (start - 3) ** 2, loss.compute_gradient(start)
    offsets = np.array([-0.8, 1.1])
    label = f"the tangent at w = {start}: dL/dw = −5"
    axes.plot(start + offsets, height + slope * offsets, color=GREEN, label=label)
    points = np.array([start, end])
    axes.plot(points, loss.compute_loss(points), "o", color=ORANGE, zorder=3)
    axes.plot([end, end], [height, (end - 3) ** 2], ":", color=ORANGE)
    arrow = {"arrowstyle": "->", "color": ORANGE, "linewidth": 2}
    axes.annotate("", (end, height), (start, height), arrowprops=arrow)
    axes.text(end + 0.1, height, "with η = 0.2, the step is −0.2 · (−5) = +1", va="center")
    axes.set(xlabel="weight w", ylabel="loss L", title="One step of gradient descent")
    axes.legend(loc="upper center")
    return new_figure


def learning_rates(student_id: object, gradient_descent: Callable[..., Any]) -> None:
    """The steps of gradient descent on the student's loss, and the loss after each."""
    loss = create_squared_error(student_id)
    print(f"Your training example: x = {loss.x:g}, y = {loss.y:g}")  # also if the answer fails
    minimum = loss.y / loss.x
    w = np.linspace(-0.6 * minimum, 2.6 * minimum, 100)

    def draw_path(rate: float) -> Figure:
        path = numbers(gradient_descent(loss.compute_gradient, 0.0, rate, STEP_COUNT), "The path")
        losses = loss.compute_loss(path)
        new_figure, (surface, history) = figure(2)
        new_figure.suptitle(f"{STEP_COUNT} steps on your loss, at learning rate {rate:.2f}")
        surface.plot(w, loss.compute_loss(w))
        surface.set(xlim=surface.get_xlim(), ylim=surface.get_ylim())
        surface.plot(path, losses, **PATH_STYLE, linewidth=1, label="your steps")
        surface.plot(path[0], losses[0], **START_STYLE)
        surface.set(xlabel="weight w", ylabel="loss")
        surface.legend(loc="upper center")
        history.semilogy(np.clip(losses, 1e-6, None), **PATH_STYLE)
        history.set(xlabel="step", ylabel="loss (log scale)", ylim=(5e-7, 1e5))
        return new_figure

    interactive(
        draw_path, rate=slider("learning rate", *LEARNING_RATE_RANGE, value=0.02, step=0.02)
    )


def local_minima(gradient_descent: Callable[..., Any]) -> None:
    """Gradient descent on a loss with two minima, from a start that the slider sets."""
    loss = np.polynomial.Polynomial([1.8, 0.5, -1, 0, 0.25])
    w = np.linspace(-2.5, 2.4, 200)

    def draw_path(start: float) -> Figure:
        path = numbers(gradient_descent(loss.deriv(), start, 0.08, 60), "The path")
        new_figure, axes = figure(size=(6.5, 3.2))
        axes.plot(w, loss(w))
        axes.set(xlim=axes.get_xlim(), ylim=(-0.6, 4.5), xlabel="weight w", ylabel="loss")
        axes.plot(path, loss(path), **PATH_STYLE, linewidth=1, label="your steps")
        axes.plot(start, loss(start), **START_STYLE)
        for position, name in ((-1.53, "global minimum"), (1.27, "local minimum")):
            axes.text(position, loss(position) - 0.45, name, ha="center")
        axes.set_title(f"After 60 steps the loss is {loss(path[-1]):.2f}")
        axes.legend(loc="upper center")
        return new_figure

    interactive(draw_path, start=slider("start", -2.2, 2.2, 2.1))


def minibatch_gradients() -> Figure:
    """Steps from 20 minibatches scatter around the exact step, less so for larger minibatches."""
    rng = np.random.RandomState(0)
    example_steps = rng.normal([1, 0.5], 1.1, size=(1000, 2))
    new_figure, panels = figure(3, size=(9, 2.9), sharex=True, sharey=True)
    arrow = {"angles": "xy", "scale_units": "xy", "scale": 1}
    for axes, batch_size in zip(panels, (2, 16, 128), strict=True):
        steps = example_steps[rng.randint(1000, size=(20, batch_size))].mean(axis=1)
        origins = np.zeros((2, len(steps)))
        axes.quiver(*origins, *steps.T, **arrow, color=BLUE, alpha=0.45, label="one minibatch")
        exact = example_steps.mean(axis=0)
        axes.quiver(0, 0, *exact, **arrow, color=ORANGE, width=0.02, label="all the examples")
        axes.set(xlim=(-0.8, 2.6), ylim=(-1, 2), xticks=[0], yticks=[0], xlabel="weight 1")
        axes.set_title(f"minibatches of {batch_size}")
    panels[0].set_ylabel("weight 2")
    panels[-1].legend(title="the step from", loc="upper left")
    return new_figure


def momentum_paths(momentum_step: Callable[..., Any]) -> None:
    """Forty steps along a narrow valley, with and without momentum."""
    grid = np.meshgrid(np.linspace(-11, 5, 80), np.linspace(-2, 2, 80))

    def compute_loss(weights: np.ndarray) -> np.ndarray:
        return np.asarray(weights**2 @ VALLEY_CURVATURES / 2)

    def compute_path(momentum: float) -> np.ndarray:
        """The two weights are the `W` of a single layer, whose bias has no gradient."""
        layers = [(np.array([[-10.0, 1.2]]), np.zeros(1))]
        velocities = [(np.zeros((1, 2)), np.zeros(1))]
        path = [np.array(layers[0][0][0])]
        for _ in range(40):
            gradients = [(VALLEY_CURVATURES * layers[0][0], np.zeros(1))]
            layers, velocities = momentum_step(layers, gradients, velocities, 0.036, momentum)
            path.append(np.array(layers[0][0][0]))
        return np.array(path)

    def draw_paths(momentum: float) -> Figure:
        new_figure, (surface, history) = figure(2, size=(10, 3.4), width_ratios=[3, 2])
        levels = np.linspace(0.7, 17, 12) ** 2 / 2
        losses = compute_loss(np.stack(grid, axis=-1))
        surface.contour(*grid, losses, levels, colors="0.8", linewidths=1, linestyles="-")
        for value, marker in ((0.0, "s"), (momentum, "o")):
            path = compute_path(value)
            surface.plot(*path.T, marker=marker, markersize=3, linewidth=1)
            history.semilogy(compute_loss(path), label=f"momentum {value:.2f}")
        surface.plot(0, 0, "k*", markersize=10, label="minimum")
        surface.set(xlim=(-11, 5), ylim=(-2, 2), xlabel="flat direction", ylabel="steep direction")
        surface.grid(False)
        surface.legend(loc="upper right")
        history.set(xlabel="step", ylabel="loss (log scale)", ylim=(1e-6, 200))
        history.legend(loc="lower left")
        return new_figure

    interactive(draw_paths, momentum=slider("momentum", 0, 0.95, 0.5, 0.05))
