"""Check `run_model` and `defect_probabilities`."""

from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from neuronkit.checks import Env, Wrong, ask, call, close, compare_numbers, expect, field, numbers
from neuronkit.lab5_photos import probes
from neuronkit.lab5_photos.checks.comparison import (
    TENSOR_ATOL,
    TENSOR_RTOL,
    has_shape,
)

MAX_BATCH_SIZE = 200


class ModelRun:
    """One call of the student's `run_model` on a `TinyModel` with these `weights`."""

    def __init__(self, env: Env, weights: Tensor, pixels: Tensor, *, is_training: bool) -> None:
        self._photo_count = len(pixels)
        self._reply = ask(env, probes.run_tiny_model, "run_model", weights, pixels, is_training)

    def check_logits(self, expected: ArrayLike, label: str = "The result") -> None:
        actual = field(self._reply, "result")
        try:
            compare_numbers(actual, expected, label, rtol=TENSOR_RTOL, atol=TENSOR_ATOL)
        except Wrong as wrong:
            raise Wrong(str(wrong), hint=self._describe_calls(actual) or wrong.hint) from None

    def check_no_graph(self) -> None:
        if field(self._reply, "requires_grad") is not False:
            raise Wrong("The result has requires_grad=True.", mistake="records_the_graph")
        if field(self._reply, "retains_graphs") is not False:
            message = "The computation graphs of earlier batches stayed in memory."
            raise Wrong(message, mistake="detaches_too_late")

    def check_batch_size(self) -> None:
        size = self._read_count("max_batch_size")
        if not size <= MAX_BATCH_SIZE:
            message = f"The model got {size:.0f} photos at once; expected at most {MAX_BATCH_SIZE}."
            raise Wrong(message, mistake="batch_too_large")

    def _read_count(self, key: str) -> float:
        return float(numbers(field(self._reply, key), key, ()))

    def _describe_calls(self, actual: Any) -> str:
        if field(self._reply, "uses_training_mode") is True:
            return "The forward pass ran in training mode. Call `model.eval()` before it."
        if self._read_count("photo_count") < self._photo_count:
            return (
                "Some photos never reached the model. Check that the loop covers every batch, the "
                "last and shorter one too, and that `return` comes after it."
            )
        if self._read_count("photo_count") > self._photo_count:
            return "The model got more photos than there are. Give it each photo once."
        if isinstance(actual, list):
            return "The result is a list. `torch.cat` joins the batches into one tensor."
        return ""


def run_example_model(env: Env, brightnesses: list[float], *, is_training: bool) -> ModelRun:
    """Run a model that adds up a photo's three colours on grey photos of these `brightnesses`."""
    pixels = torch.tensor(brightnesses).reshape(-1, 1, 1, 1).repeat(1, 3, 1, 1)
    return ModelRun(env, torch.ones(3, 1), pixels, is_training=is_training)


def check_probabilities(env: Env, logits: Tensor, listed: Tensor, gives: ArrayLike) -> None:
    expected = np.asarray(gives, dtype=float)
    expect(
        env,
        "defect_probabilities",
        logits,
        listed,
        gives=expected,
        atol=TENSOR_ATOL,
        explain=lambda actual: _describe_columns(actual, expected, logits),
    )


def check_probability_columns(
    env: Env, logits: Tensor, listed: Tensor, gives: np.ndarray, columns: slice
) -> None:
    """Check only `columns` of the result, so that each head earns its own points."""
    result = call(env, "defect_probabilities", logits, listed)
    try:
        compare_numbers(result, gives, "The result", atol=TENSOR_ATOL)
    except Wrong as wrong:
        if not has_shape(result, gives.shape):
            raise
        actual = np.asarray(result, dtype=float)
        if not close(actual[:, columns], gives[:, columns], atol=TENSOR_ATOL):
            wrong.hint = _describe_columns(actual, gives, logits) or wrong.hint
            raise


def _describe_columns(actual: np.ndarray, expected: np.ndarray, logits: Tensor) -> str:
    if not np.isfinite(actual).all():
        return ""
    if close(np.sort(actual), np.sort(expected), atol=TENSOR_ATOL):
        return "The values are right, but the columns are in another order."
    observations = [
        _describe_defect_columns(actual[:, :3], expected[:, :3], logits[:, :3].numpy()),
        _describe_last_column(actual[:, 3], expected[:, 3]),
    ]
    return " ".join(observations)


def _describe_defect_columns(actual: np.ndarray, expected: np.ndarray, logits: np.ndarray) -> str:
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


def _describe_last_column(actual: np.ndarray, expected: np.ndarray) -> str:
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
