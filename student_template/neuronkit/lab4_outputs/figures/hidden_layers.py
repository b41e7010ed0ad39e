"""Hidden layers: their activations, their size, and the learning curves that guide both."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from matplotlib.figure import Figure
from torch import nn
from torch.nn import functional

from neuronkit.drawing import COLOURS, figure
from neuronkit.lab4_outputs.figures.training import train_with_adam, use_fixed_seed
from neuronkit.lab4_outputs.variants import EPOCH_COUNT, runs_for


def bends() -> Figure:
    """Six candidates for the hidden activation, and their derivatives."""
    fig, (value_axes, derivative_axes) = figure(2, size=(10, 3.8))
    z = torch.linspace(-7, 5, 601, requires_grad=True)
    activations = {
        "sigmoid": nn.Sigmoid(),
        "tanh": nn.Tanh(),
        "ReLU": nn.ReLU(),
        "leaky ReLU (alpha = 0.1)": nn.LeakyReLU(0.1),
        "GELU": nn.GELU(),
        "SiLU": nn.SiLU(),
    }
    for name, activation in activations.items():
        values = activation(z)
        value_axes.plot(z.detach(), values.detach(), label=name)
        derivative_axes.plot(z.detach(), torch.autograd.grad(values.sum(), z)[0])
    value_axes.set(xlabel="pre-activation z", ylabel="value", ylim=(-1.2, 2.5))
    derivative_axes.set(xlabel="pre-activation z", ylabel="derivative")
    value_axes.legend(handlelength=3.5)
    return fig


def budget(widest_layer: Callable[[int, int, int], Any]) -> Figure:
    """The parameter count of each hidden size for 20 inputs and 5 outputs, with your result."""
    inputs, outputs, limit = 20, 5, 5000
    selected_size = int(widest_layer(inputs, outputs, limit))
    hidden_sizes = sorted({16, 32, 64, 128, 256, 512, selected_size})
    fig, axes = figure(size=(7, 3.4))
    for hidden_size in hidden_sizes:
        layers = nn.Sequential(
            nn.Linear(inputs, hidden_size, device="meta"),
            nn.Linear(hidden_size, outputs, device="meta"),
        )
        count = sum(parameter.numel() for parameter in layers.parameters())
        selected_style = {"color": COLOURS[0], "hatch": "//", "label": "your result"}
        axes.bar_label(
            axes.bar(
                str(hidden_size),
                count,
                **(selected_style if hidden_size == selected_size else {"color": "0.78"}),
            )
        )
    axes.axhline(limit, color=COLOURS[1], linestyle="--", label=f"budget of {limit}")
    axes.margins(y=0.1)
    axes.set(title=f"{inputs} inputs, {outputs} outputs", xlabel="hidden size", ylabel="parameters")
    axes.legend()
    return fig


def _compute_learning_curves(
    hidden_size: int, weight_decay: float
) -> tuple[list[float], list[float]]:
    """Train on 120 noisy synthetic examples, and validate on 500 more."""
    with use_fixed_seed():
        x = torch.rand(620, 4) * 2 - 1
        y = 1.5 * x.abs().sum(dim=1, keepdim=True) - 3 + 0.4 * torch.randn(620, 1)
        network = nn.Sequential(nn.Linear(4, hidden_size), nn.ReLU(), nn.Linear(hidden_size, 1))
    training, validation = [], []

    def compute_loss() -> torch.Tensor:
        errors = functional.mse_loss(network(x), y, reduction="none")
        training.append(errors[500:].mean().item())
        validation.append(errors[:500].mean().item())
        weights = torch.cat([parameter.flatten() for parameter in network.parameters()])
        objective: torch.Tensor = errors[500:].mean() + weight_decay * weights.square().sum()
        return objective

    train_with_adam(network.parameters(), compute_loss, step_count=1000, learning_rate=0.01)
    return training, validation


def _plot_curves(axes: Any, training: Any, validation: Any) -> None:
    indices = np.arange(
        0, len(training), 1 + len(training) // 100
    )  # dense points would hide the dashes
    axes.plot(indices + 1, np.take(training, indices), label="training")
    axes.plot(indices + 1, np.take(validation, indices), label="validation")
    axes.set_xlabel("epoch")


def grow_then_regularise() -> Figure:
    """Three real runs on one small table: too small, large enough to overfit, then regularised."""
    fig, panels = figure(3, size=(10, 3.2), sharey=True)
    stages = {
        "1. Hidden size 1: underfits": (1, 0.0),
        "2. Hidden size 128: overfits": (128, 0.0),
        "3. The same, with weight decay": (128, 0.004),
    }
    for axes, (title, (hidden_size, weight_decay)) in zip(panels, stages.items(), strict=True):
        _plot_curves(axes, *_compute_learning_curves(hidden_size, weight_decay))
        axes.set(title=title, ylim=(0, 1.3))
    panels[0].set_ylabel("mean squared error")
    panels[0].legend()
    return fig


def runs(student_id: Any) -> Figure:
    """Your five training runs, each with its training loss, its validation loss and its goal."""
    fig, panels = figure(3, 2, size=(10, 5.6))
    *run_axes, legend_axes = panels.flat
    for number, (axes, run) in enumerate(zip(run_axes, runs_for(student_id), strict=True), start=1):
        _plot_curves(axes, run.training, run.validation)
        axes.axhline(run.goal, color="black", linestyle=":", label="goal for the validation loss")
        axes.set(title=f"Run {number}", ylabel="loss", ylim=(0, 3.7 * run.goal))
        axes.set_xticks(range(0, EPOCH_COUNT + 1, 5))
    legend_axes.axis("off")
    legend_axes.legend(*run_axes[0].get_legend_handles_labels(), loc="center", fontsize=11)
    return fig
