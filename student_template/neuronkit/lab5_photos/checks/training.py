"""Checks of `train_step`."""

from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from neuronkit.checks import Expected, Probe, Report
from neuronkit.lab5_photos.checks import TENSOR_ATOL, TENSOR_RTOL
from neuronkit.lab5_photos.probes import Batch, run_train_steps

STEP_HINTS = {
    "lacks_backward": "No gradient reached the weights. Call `backward()`, with its parentheses, "
    "on a loss that is computed from `model(pixels)`.",
    "skips_steps": "The `step()` of the optimizer that you were given was not called for every "
    "batch.",
    "steps_without_gradient": "`optimizer.step()` ran while `.grad` held no gradient. It belongs "
    "after `backward()`, with no `zero_grad()` between them.",
    "repeats_steps": "`optimizer.step()` ran more than once for one batch.",
    "accumulates_gradients": "`backward()` added to a gradient that was still in `.grad`. Call "
    "`zero_grad()`, with its parentheses, once per step.",
    "uses_evaluation_mode": "The forward pass ran in evaluation mode. Switch to training mode "
    "before it.",
}
UPDATE_ADVICE = (
    "The calls are in a working order, but the update is not that of `photo_loss` on "
    "`model(pixels)`. Do not change the pixels, the logits, the loss or the gradients."
)


def check_steps(
    weights: Tensor, batches: list[Batch], is_training: bool, gives: ArrayLike, swap: Any = None
) -> Probe:
    """Check that one `train_step` per batch turns a `TinyModel`'s `weights` into `gives`."""
    expected = {"weights": Expected(gives, "The model's weight matrix", UPDATE_ADVICE)}
    report = Report(expected, hints=STEP_HINTS, rtol=TENSOR_RTOL, atol=TENSOR_ATOL)
    args = "train_step", weights, batches, is_training
    inputs = f"After {len(batches)} × train_step on a tiny model:"
    return Probe(run_train_steps, *args, verify=report, inputs=inputs, swap=swap)


def check_example_steps(count: int, *, is_training: bool, first_row: ArrayLike) -> Probe:
    """Train from zero weights on a dark, blurry photo and a bright, good one."""
    pixels = torch.tensor([0.0, 1.0]).reshape(2, 1, 1, 1).repeat(1, 3, 56, 56)
    batch = pixels, torch.tensor([[1.0, 0, 0, 0], [0, 0, 0, 0]]), torch.tensor([0, 1])
    return check_steps(torch.zeros(3, 5), [batch] * count, is_training, np.tile(first_row, (3, 1)))
