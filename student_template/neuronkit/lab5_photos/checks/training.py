"""Check `train_step`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from neuronkit.checks import Env, Wrong, ask, compare_numbers, field, numbers
from neuronkit.lab5_photos import probes
from neuronkit.lab5_photos.checks.comparison import TENSOR_ATOL, TENSOR_RTOL
from neuronkit.runtime.rpc import record_requests

IMPORT_SECONDS = 30


def check_train_steps(
    env: Env,
    weights: Tensor,
    batches: list[probes.Batch],
    *,
    is_training: bool,
    gives: ArrayLike,
    swap: Mapping[str, Any] | None = None,
) -> None:
    """Check that one `train_step` per batch turns a `TinyModel`'s `weights` into `gives`."""
    with record_requests():  # the import must not count against the answer's time limit
        ask(env, probes.import_optimizer_dependencies, seconds=IMPORT_SECONDS)
    reply = ask(env, probes.run_train_steps, "train_step", weights, batches, is_training, swap=swap)
    label = f"A tiny model's weight matrix after {len(batches)} × train_step"
    try:
        compare_numbers(field(reply, "weights"), gives, label, rtol=TENSOR_RTOL, atol=TENSOR_ATOL)
    except Wrong as wrong:
        raise Wrong(str(wrong), hint=_describe_calls(reply, len(batches))) from None


def check_example_steps(env: Env, count: int, *, is_training: bool, first_row: ArrayLike) -> None:
    """Train from zero weights on a dark, blurry photo and a bright, good one."""
    pixels = torch.tensor([0.0, 1.0]).reshape(2, 1, 1, 1).repeat(1, 3, 56, 56)
    batch = pixels, torch.tensor([[1.0, 0, 0, 0], [0, 0, 0, 0]]), torch.tensor([0, 1])
    expected = np.tile(first_row, (3, 1))
    check_train_steps(
        env, torch.zeros(3, 5), [batch] * count, is_training=is_training, gives=expected
    )


def _describe_calls(reply: Any, batch_count: int) -> str:
    backward_count, step_count = (
        numbers(field(reply, key), key, ()) for key in ("backward_count", "step_count")
    )
    observations = {
        "No gradient reached the weights. Call `backward()`, with its parentheses, on a loss that "
        "is computed from `model(pixels)`.": backward_count == 0,
        "The `step()` of the optimizer that you were given was not called for every batch.": (
            step_count < batch_count
        ),
        "`optimizer.step()` ran while `.grad` held no gradient. It belongs after `backward()`, "
        "with no `zero_grad()` between them.": field(reply, "steps_without_gradient") is True,
        "`optimizer.step()` ran more than once for one batch.": step_count > batch_count,
        "`backward()` added to a gradient that was still in `.grad`. Call `zero_grad()`, with its "
        "parentheses, once per step.": field(reply, "accumulates_gradients") is True,
        "The forward pass ran in evaluation mode. Switch to training mode before it.": (
            field(reply, "uses_evaluation_mode") is True
        ),
    }
    return next(
        (hint for hint, is_observed in observations.items() if is_observed),
        "The calls are in a working order, but the update is not that of `photo_loss` on "
        "`model(pixels)`. Do not change the pixels, the logits, the loss or the gradients.",
    )
