"""Checks of `photo_loss`. The gradient of a wrong loss shows which of its two parts is wrong."""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import ArrayLike

from neuronkit.checks import Call, Expected, Probe, Report, close, find_failure, is_passing
from neuronkit.lab5_photos.checks import TENSOR_ATOL, TENSOR_RTOL
from neuronkit.lab5_photos.probes import Batch, compute_loss_gradient

LARGE_LOGIT = 20
GRADIENT_FAULTS = {
    "is_not_scalar": "The loss should be one number.",
    "has_no_gradient": "After `loss.backward()`, `scores` has no gradient.",
}
GRADIENT_HINTS = {
    "is_not_scalar": "The loss is not a single number.",
    "has_no_gradient": "Autograd cannot trace the loss back to `scores`. `.item()`, `float()`, "
    "`.detach()`, NumPy and `torch.tensor(...)` all cut the computation graph.",
}


class LossExample(NamedTuple):
    batch: Batch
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


def check_loss(example: LossExample) -> Call:
    def explain_result(_: np.ndarray) -> str:
        small_call = Call("photo_loss", *TRUE_LISTINGS.batch, gives=TRUE_LISTINGS.loss)
        if example.batch[0].abs().max() > LARGE_LOGIT and is_passing(small_call):
            return (
                "The loss is right on an example with small logits, but not on this one with large "
                "logits. A probability rounds to 0 or 1 before its logarithm is taken, so use the "
                "loss functions that take logits."
            )
        failure = find_failure(check_gradient(example))
        return failure.hint if failure else ""

    return Call("photo_loss", *example.batch, gives=example.loss, explain=explain_result)


def check_gradient(example: LossExample) -> Probe:
    expected, is_wrong_product = np.asarray(example.gradient), example.batch[1][:, 3].numpy() == 1

    def describe_gradient(actual: np.ndarray) -> str:
        return " ".join(
            f"For the {part} logits it "
            f"{_describe_part(actual[:, columns], expected[:, columns], is_wrong_product)}."
            for part, columns in (("defect", slice(3)), ("category", slice(3, None)))
        )

    report = Report(
        {"gradient": Expected(expected, "The loss's gradient", describe_gradient)},
        faults=GRADIENT_FAULTS,
        hints=GRADIENT_HINTS,
        rtol=TENSOR_RTOL,
        atol=TENSOR_ATOL,
    )
    return Probe(compute_loss_gradient, "photo_loss", example.batch, verify=report)


def _describe_part(actual: np.ndarray, expected: np.ndarray, is_wrong_product: np.ndarray) -> str:
    """Describe one head's columns of the gradient, as a predicate."""
    if close(actual, expected, TENSOR_RTOL, TENSOR_ATOL):
        return "is right on this input"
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
