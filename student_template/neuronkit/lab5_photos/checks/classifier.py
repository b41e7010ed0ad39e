"""Check the form of what `build_model` and `predict` return. Nothing here trains a model."""

from contextlib import suppress
from typing import Any

import numpy as np
from PIL import Image

from neuronkit.checks import Env, Wrong, ask, field, numbers
from neuronkit.lab5_photos import probes
from neuronkit.lab5_photos.checks import TENSOR_ATOL
from neuronkit.lab5_photos.dataset import DEFECTS, PHOTO_SIZE, Dataset, encode_jpeg

CATEGORY_COUNT = 8
SHAPE_HINT = (
    "`predict` must return a row for each photo, with a probability for each of the four defects. "
    "`defect_probabilities` computes them from the logits."
)


def _create_dataset() -> Dataset:
    """Create three unlabelled photos, each of one colour."""
    size = PHOTO_SIZE, PHOTO_SIZE
    jpegs = [encode_jpeg(Image.new("RGB", size, colour)) for colour in ("red", "tan", "navy")]
    categories = tuple(f"category {index}" for index in range(CATEGORY_COUNT))
    return Dataset(jpegs, categories, np.array([0, 5, 2]), np.zeros((0, len(DEFECTS))))


def validate_probabilities(result: Any, photo_count: int) -> np.ndarray:
    """Return what `predict` gave for `photo_count` photos, as an array of probabilities."""
    try:
        actual = numbers(result, "The result of `predict`", (photo_count, len(DEFECTS)))
    except Wrong as wrong:
        raise Wrong(str(wrong), hint=SHAPE_HINT) from None
    if not np.isfinite(actual).all():
        raise Wrong("`predict` gave NaN or infinity.", mistake="not_a_number")
    if actual.min() < -TENSOR_ATOL or actual.max() > 1 + TENSOR_ATOL:
        raise Wrong(
            f"`predict` gave numbers from {actual.min():.3g} to {actual.max():.3g}.",
            hint="`predict` returns numbers outside 0 to 1, so they are not probabilities. Pass "
            "the logits through `defect_probabilities`.",
        )
    return actual


def check_untrained_classifier(env: Env) -> None:
    dataset = _create_dataset()
    try:
        reply = ask(env, probes.predict_untrained, "predict", dataset)
        validate_probabilities(field(reply, "result"), len(dataset.jpegs))
    except Wrong as wrong:
        if "have no labels" in str(wrong):
            wrong.hint = (
                "`predict` reads labels. It may use `photos.pixels()` and `photos.listed` only."
            )
        # The failure may start in `build_model`. If not, repeat the request, so that the general
        # hints inspect `predict`.
        if wrong.kind in ("failed", "error"):
            _check_untrained_model(env, dataset)
            with suppress(Wrong):
                ask(env, probes.predict_untrained, "predict", dataset)
        raise


def _check_untrained_model(env: Env, dataset: Dataset) -> None:
    try:
        result = field(ask(env, probes.run_untrained_model, "build_model", dataset), "result")
    except Wrong as wrong:
        if "shapes cannot be multiplied" in str(wrong):
            wrong.mistake = "linear_layer_does_not_fit"
        raise
    expected_shape = len(dataset.jpegs), 3 + CATEGORY_COUNT
    label = f"The output of `build_model({CATEGORY_COUNT})` for {len(dataset.jpegs)} photos"
    shape = numbers(result, label).shape
    if shape != expected_shape:
        raise Wrong(
            f"{label} has shape {shape}; expected {expected_shape}.",
            mistake="no_logits_for_the_defects" if shape[1:] == (CATEGORY_COUNT,) else "",
            hint="The model should output a row for each photo, with a logit for each of the "
            "three defects and then for each category.",
        )
