"""Checks of `run_model` and `defect_probabilities`."""

from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from neuronkit.checks import Call, Expected, Probe, Report, Satisfies, Wrong, close, numbers
from neuronkit.lab5_photos.checks import TENSOR_ATOL, TENSOR_RTOL
from neuronkit.lab5_photos.probes import run_tiny_model

MAX_BATCH_SIZE = 200
GRAPH_FAULTS = {
    "records_the_graph": "The result has requires_grad=True.",
    "detaches_too_late": "The computation graphs of earlier batches stayed in memory.",
}
RUN_HINTS = {
    "uses_training_mode": "The forward pass ran in training mode. Call `model.eval()` before it.",
    "skips_photos": "Some photos never reached the model. Check that the loop covers every batch, "
    "the last and shorter one too, and that `return` comes after it.",
    "repeats_photos": "The model got more photos than there are. Give it each photo once.",
    "is_list": "The result is a list. `torch.cat` joins the batches into one tensor.",
}


def check_run(
    weights: Tensor,
    pixels: Tensor,
    gives: ArrayLike | None = None,
    *,
    is_training: bool = False,
    frees_graphs: bool = False,
    limits_batches: bool = False,
) -> Probe:
    """Call `run_model` on a `TinyModel` with these `weights`, which arrives in the given mode."""
    expected: dict[str, Any] = {} if gives is None else {"result": gives}
    if limits_batches:
        expected["max_batch_size"] = Satisfies(_verify_batch_size)
    faults = GRAPH_FAULTS if frees_graphs else {}
    report = Report(expected, faults=faults, hints=RUN_HINTS, rtol=TENSOR_RTOL, atol=TENSOR_ATOL)
    inputs = f"run_model, on {len(pixels)} photos and a model that is linear in their colours:"
    args = "run_model", weights, pixels, is_training
    return Probe(run_tiny_model, *args, verify=report, inputs=inputs)


def check_example_run(brightnesses: list[float], gives: Any = None, **options: bool) -> Probe:
    """`check_run` on grey photos of these `brightnesses`, with every weight 1."""
    pixels = torch.tensor(brightnesses).reshape(-1, 1, 1, 1).repeat(1, 3, 1, 1)
    return check_run(torch.ones(3, 1), pixels, gives, **options)


def _verify_batch_size(value: Any) -> None:
    if not (size := numbers(value, "The batch size", ())) <= MAX_BATCH_SIZE:
        message = f"The model got {size:.0f} photos at once; expected at most {MAX_BATCH_SIZE}."
        raise Wrong(message, mistake="batch_too_large")


def check_probabilities(logits: Tensor, listed: Tensor, gives: ArrayLike, mask: Any = True) -> Call:
    """`mask` selects the columns that are graded, so that each head earns its own points."""
    expected = np.asarray(gives, dtype=float)

    def explain_result(actual: np.ndarray) -> str:
        if close(np.sort(actual), np.sort(expected), atol=TENSOR_ATOL):
            return "The values are right, but the columns are in another order."
        defect_hint = _describe_defects(actual[:, :3], expected[:, :3], logits[:, :3].numpy())
        return f"{defect_hint} {_describe_wrong_product(actual[:, 3], expected[:, 3])}"

    args, masked = ("defect_probabilities", logits, listed), Expected(expected, mask=mask)
    return Call(*args, gives=masked, atol=TENSOR_ATOL, explain=explain_result)


def _describe_defects(actual: np.ndarray, expected: np.ndarray, logits: np.ndarray) -> str:
    if close(actual, expected, atol=TENSOR_ATOL):
        return "The first three columns are right."
    if close(actual, logits):
        return "The first three columns are still logits. Each needs a sigmoid."
    if close(actual.sum(axis=1), np.ones(len(actual))):
        return (
            "The first three columns add up to 1, as after a softmax. The defects are separate "
            "yes-or-no questions, so each needs its own sigmoid."
        )
    return "The first three columns are wrong: each should be the sigmoid of its own logit."


def _describe_wrong_product(actual: np.ndarray, expected: np.ndarray) -> str:
    if close(actual, expected, atol=TENSOR_ATOL):
        return "The last column is right."
    if close(actual, 1 - expected, atol=TENSOR_ATOL):
        return "The last column is the probability that the listing is true, not that it is false."
    if actual.min() < 0 or actual.max() > 1:
        return (
            "The last column leaves the range 0 to 1. Check that p comes from a softmax, and the "
            "parentheses of the formula."
        )
    return (
        "The last column is wrong. Check p, the listed category's entry in a softmax along each "
        "row of the category logits, and then each term of the formula."
    )
