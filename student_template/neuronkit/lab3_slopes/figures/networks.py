"""Figures of vanishing gradients and dead neurons."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from neuronkit.checks import parse_number
from neuronkit.drawing import COLOURS, MARKERS, figure, interactive, slider, tick
from neuronkit.lab3_slopes import dying_relu
from neuronkit.probes import is_unanswered

Function = Callable[..., Any]


def gradient_by_layer(step_back: Function, **slopes: Function) -> None:
    """The norm of the gradient at each layer of four networks, from your code and from autograd."""
    # Imported here, so that the figures before this one do not wait for PyTorch.
    from neuronkit.lab3_slopes import deep_network

    is_answered = {
        name: not any(map(is_unanswered, (step_back, slope))) for name, slope in slopes.items()
    }

    def draw(torch_default: bool) -> Figure:
        fig, axes = figure(size=(8, 4))
        for (name, slope), color, marker in zip(slopes.items(), COLOURS, MARKERS, strict=False):
            network = deep_network.run_backward_pass(name, torch_default=torch_default)
            style = {"color": color, "marker": marker, "fillstyle": "none"}
            axes.plot(
                deep_network.compute_relative_norms(network.gradients),
                ls="",
                label=f"{name}, autograd",
                **style,
            )
            if is_answered[name]:
                norms = deep_network.compute_relative_norms(
                    network.recompute_gradients(step_back, slope)
                )
                axes.plot(norms, color=color, label=f"{name}, your code")
        axes.set(
            title="PyTorch's default initialisation"
            if torch_default
            else "Recommended initialisation for each network",
            xlabel="layer (the gradient travels from 10, the output, back to 0, the input)",
            ylabel="gradient norm, relative to the output",
            yscale="log",
            ylim=(1e-10, 10),
            xticks=range(deep_network.DEPTH + 1),
        )
        fig.legend(loc="outside right center")
        return fig

    checkbox = tick("PyTorch's default initialisation", value=False)
    checkbox.layout.width = "20em"
    interactive(draw, torch_default=checkbox)


def _draw_activity(axes: Any, Z: np.ndarray, dead_neurons: Function) -> None:
    axes.imshow(Z > 0, cmap="Blues", vmin=0, vmax=1.3, aspect="auto", interpolation="nearest")
    axes.set(xlabel="neuron", ylabel="photo", title="Filled: active. Blank: inactive.")
    axes.grid(visible=False)
    if not is_unanswered(dead_neurons):
        dead = np.flatnonzero(np.asarray(dead_neurons(Z.copy())))
        axes.plot(dead, np.full(len(dead), -2.5), "x", color=COLOURS[1], clip_on=False)
        axes.set(ylim=(len(Z) - 0.5, -5), xlim=(-0.5, Z.shape[1] - 0.5))
        axes.set_title(f"Filled: active. Crosses: the {len(dead)} that you call dead")


def activity(dead_neurons: Function) -> Figure:
    """Which neurons are active for which photos, in a layer where a few have died."""
    fig, axes = figure(size=(7, 3.6))
    _draw_activity(axes, dying_relu.train_network(0.05).Z, dead_neurons)
    return fig


def learning_rate(dead_neurons: Function) -> None:
    """Train at a learning rate of your choice, and see which neurons survive."""

    def draw(rate: float) -> Figure:
        run = dying_relu.train_network(rate)
        fig, (left, right) = figure(2)
        _draw_activity(left, run.Z, dead_neurons)
        right.axhspan(
            dying_relu.MIN_DEAD_COUNT,
            dying_relu.MAX_DEAD_COUNT,
            fill=False,
            hatch="//",
            color="0.75",
            label="target",
        )
        right.plot(run.dead_counts, label="dead neurons")
        right.set(
            xlabel="training step", ylabel="dead neurons", ylim=(0, dying_relu.NEURON_COUNT + 1)
        )
        right.set_title(
            f"Rate {rate:.2f}: {run.dead_counts[-1]} of {dying_relu.NEURON_COUNT} dead at the end"
        )
        right.legend(loc="center left" if run.dead_counts[-1] < 15 else "lower right")
        return fig

    interactive(
        draw, rate=slider("learning rate", 0.01, dying_relu.MAX_LEARNING_RATE, 0.02, step=0.01)
    )


def rescue(rate: Any) -> Figure:
    """Dead neurons and the loss during three attempts to rescue the damaged network."""
    fig, (left, right) = figure(2)
    steps = np.arange(
        0, dying_relu.RECOVERY_STEP_COUNT + 1, 50
    )  # the curves oscillate too fast to plot every step
    for name, run in dying_relu.run_recovery_attempts(parse_number(rate, "`deadly_rate`")).items():
        left.plot(steps, np.take(run.dead_counts, steps), label=name)
        right.plot(steps, np.take(run.losses, steps))
    left.set(xlabel="further training steps", ylabel="neurons with z ≤ 0 for every photo")
    left.yaxis.get_major_locator().set_params(integer=True)
    right.set(xlabel="further training steps", ylabel="loss (mean squared error)", ylim=(0, None))
    fig.legend(loc="outside upper center", ncols=3)
    return fig
