"""Check `photo_loss`. The gradient of a wrong loss shows which of its two parts is wrong."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import ArrayLike

from neuronkit.checks import Env, Wrong, ask, close, compare_numbers, expect, field, numbers
from neuronkit.lab5_photos import probes
from neuronkit.lab5_photos.checks.comparison import (
    TENSOR_ATOL,
    TENSOR_RTOL,
    has_shape,
    hide_requests,
    returns_expected,
)

LARGE_LOGIT = 20
NO_GRADIENT_HINT = (
    "Autograd cannot trace the loss back to `scores`. `.item()`, `float()`, `.detach()`, NumPy and "
    "`torch.tensor(...)` all cut the computation graph."
)


@dataclass(frozen=True)
class LossExample:
    batch: probes.Batch
    loss: float
    gradient: ArrayLike  # with respect to the logits


TRUE_LISTINGS = LossExample(
    (
        torch.tensor([[2.0, -1, -3, 1, 0], [0, -2, 1, -1, 2]]),
        torch.tensor([[1.0, 0, 0, 0], [0, 0, 0, 0]]),
        torch.tensor([0, 1]),
    ),
    loss=1.49198,
    gradient=[
        [-0.0596, 0.13447, 0.02371, -0.13447, 0.13447],
        [0.25, 0.0596, 0.36553, 0.02371, -0.02371],
    ],
)
WRONG_PRODUCT = LossExample(
    (TRUE_LISTINGS.batch[0], torch.tensor([[1.0, 0, 0, 0], [0, 0, 0, 1]]), torch.tensor([0, 0])),
    loss=1.62432,
    gradient=[[-0.0596, 0.13447, 0.02371, -0.26894, 0.26894], [0.25, 0.0596, 0.36553, 0, 0]],
)
LARGE_LOGITS = LossExample(
    (torch.tensor([[40.0, -40, -40, -100, 100, 0]]), torch.zeros(1, 4), torch.tensor([0])),
    loss=240,
    gradient=[[1, 0, 0, -1, 1, 0]],
)


def check_loss(env: Env, example: LossExample) -> None:
    @hide_requests
    def explain_result(_: np.ndarray) -> str:
        if example.batch[0].abs().max() > LARGE_LOGIT and returns_expected(
            env, "photo_loss", *TRUE_LISTINGS.batch, gives=TRUE_LISTINGS.loss
        ):
            return (
                "The loss is right on an example with small logits, but not on this one with large "
                "logits. A probability rounds to 0 or 1 before its logarithm is taken, so use the "
                "loss functions that take logits."
            )
        return _describe_gradient(_get_gradient(env, example), example)

    expect(env, "photo_loss", *example.batch, gives=example.loss, explain=explain_result)


def check_loss_gradient(env: Env, example: LossExample) -> None:
    actual = _get_gradient(env, example)
    label = "The gradient of the loss with respect to `scores`"
    try:
        compare_numbers(actual, example.gradient, label, rtol=TENSOR_RTOL, atol=TENSOR_ATOL)
    except Wrong as wrong:
        raise Wrong(str(wrong), hint=_describe_gradient(actual, example) or wrong.hint) from None


def _get_gradient(env: Env, example: LossExample) -> np.ndarray:
    reply = ask(env, probes.compute_loss_gradient, "photo_loss", example.batch)
    if not has_shape(field(reply, "result"), ()):
        raise Wrong("The loss should be one number.", hint="The loss is not a single number.")
    if field(reply, "gradient") is None:
        raise Wrong("After `loss.backward()`, `scores` has no gradient.", hint=NO_GRADIENT_HINT)
    return numbers(field(reply, "gradient"), "The gradient", np.shape(example.gradient))


def _describe_gradient(actual: np.ndarray, example: LossExample) -> str:
    expected = np.asarray(example.gradient, dtype=float)
    if not np.isfinite(actual).all():
        return ""
    is_wrong_product = example.batch[1][:, 3].numpy() == 1
    faults = {
        part: _describe_part(actual[:, columns], expected[:, columns], is_wrong_product)
        for part, columns in (("defect", slice(3)), ("category", slice(3, None)))
    }
    if not any(faults.values()):
        return ""
    return " ".join(
        f"The gradient for the {part} logits {fault or 'is right on this input'}."
        for part, fault in faults.items()
    )


def _describe_part(actual: np.ndarray, expected: np.ndarray, is_wrong_product: np.ndarray) -> str:
    """Complete "The gradient for the ... logits", or return "" if `actual` is right."""
    if close(actual, expected, TENSOR_RTOL, TENSOR_ATOL):
        return ""
    if not actual.any():
        return (
            "is 0: that part of the loss is missing, selects no rows, or is cut off from autograd"
        )
    is_used, should_be_used = actual.any(axis=1), expected.any(axis=1)
    if is_used[is_wrong_product & ~should_be_used].any():
        return "is not 0 for the wrong products, which that part should leave out"
    if (should_be_used & ~is_used).any():
        return "is 0 for some photos that this part should include, so check which rows you select"
    factor = np.vdot(actual, expected) / np.vdot(expected, expected)
    if not close(actual, factor * expected, TENSOR_RTOL, TENSOR_ATOL):
        return "is wrong: check which loss function, columns and labels that part uses"
    if factor < 0:
        return "has the wrong sign"
    return (
        f"is too {'large' if factor > 1 else 'small'} by a constant factor: check what that part "
        "adds up, and which count it divides by"
    )
