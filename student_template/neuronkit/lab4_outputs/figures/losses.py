"""The student's three losses, each drawn over PyTorch's."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from matplotlib.figure import Figure
from torch.nn import functional

from neuronkit.drawing import COLOURS, figure

Loss = Callable[[Any, Any], Any]
BatchFactory = Callable[[float], tuple[np.ndarray, np.ndarray]]


def _plot_losses(
    axes: Any, student_loss: Loss, pytorch_loss: Loss, create_batch: BatchFactory, xs: np.ndarray
) -> None:
    with np.errstate(all="ignore"):
        actual = np.array([np.asarray(student_loss(*create_batch(x))).item() + 0.0 for x in xs])
    expected = np.array([pytorch_loss(*map(torch.tensor, create_batch(x))).item() for x in xs])
    axes.plot(xs, expected, "-", color="0.78", linewidth=7, label="PyTorch")
    axes.plot(xs, actual, "--", color=COLOURS[0], label="yours")
    if (non_finite := ~np.isfinite(actual)).any():
        axes.plot(
            xs[non_finite], expected[non_finite], "x", color=COLOURS[1], label="yours is inf or nan"
        )
    axes.set_ylabel("loss")
    axes.legend()


def mse_curve(mse: Loss) -> Figure:
    """Your mean squared error for one parcel, as the prediction moves past the true value."""
    fig, axes = figure()
    days = np.linspace(0, 8, 81)
    _plot_losses(axes, mse, functional.mse_loss, lambda x: (np.array([x]), np.array([3.0])), days)
    axes.set(title="A parcel that took 3 days", xlabel="predicted days")
    return fig


def bce_curves(binary_cross_entropy: Loss) -> Figure:
    """Your binary cross-entropy for each label, at ordinary logits and at extreme ones."""
    fig, panels = figure(3, size=(10, 3.2))
    views = [(1, 6, "Label 1"), (0, 6, "Label 0"), (1, 1000, "Label 1, extreme logits")]
    for axes, (label, limit, title) in zip(panels, views, strict=True):

        def create_batch(logit: float, label: float = label) -> tuple[np.ndarray, np.ndarray]:
            return np.array([logit]), np.array([label], dtype=float)

        pytorch_loss = functional.binary_cross_entropy_with_logits
        _plot_losses(
            axes, binary_cross_entropy, pytorch_loss, create_batch, np.linspace(-limit, limit, 61)
        )
        axes.set(title=title, xlabel="logit")
    return fig


def cross_entropy_curves(cross_entropy: Loss) -> Figure:
    """Your cross-entropy as the true class's logit moves, while the others stay at 0 and 1."""

    def create_batch(logit: float) -> tuple[np.ndarray, np.ndarray]:
        return np.array([[0, logit, 1]]), np.array([1])

    fig, panels = figure(2)
    views = [(6, "The other logits are 0 and 1"), (1000, "The same, at extreme logits")]
    for axes, (limit, title) in zip(panels, views, strict=True):
        logits = np.linspace(-limit, limit, 61)
        _plot_losses(axes, cross_entropy, functional.cross_entropy, create_batch, logits)
        axes.set(title=title, xlabel="logit of the true class")
    return fig


def pull() -> Figure:
    """The derivatives of two losses by the logit: squared error's vanishes for confident errors."""
    fig, axes = figure(size=(7, 3.4))
    logits = torch.linspace(-8, 8, 161, requires_grad=True)
    losses: dict[str, Any] = {
        "binary cross-entropy": functional.binary_cross_entropy,
        "squared error": functional.mse_loss,
    }
    for name, loss in losses.items():
        total = loss(logits.sigmoid(), torch.ones_like(logits), reduction="sum")
        axes.plot(logits.detach(), torch.autograd.grad(total, logits)[0].abs(), label=name)
    axes.set(
        title="A sigmoid output whose label is 1",
        xlabel="logit (left: confidently wrong, right: confidently right)",
        ylabel="magnitude of the loss's derivative",
    )
    axes.legend()
    return fig
