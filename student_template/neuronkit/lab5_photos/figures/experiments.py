"""Run a student's answers for a figure or a report."""

from collections.abc import Callable
from typing import Any

import numpy as np

from neuronkit.lab5_photos.budget import PREDICTION_BATCH_SIZE
from neuronkit.lab5_photos.checks.classifier import validate_probabilities
from neuronkit.lab5_photos.photos import Photos
from neuronkit.lab5_photos.targets import Ranking, build_rankings
from neuronkit.probes import NotAttemptedError, is_unanswered, serialize_value

Answer = Callable[..., Any]


def require_answers(*answers: Any) -> None:
    """Raise before slow work starts if an answer is still `...`, or a model is None."""
    if any(map(is_unanswered, answers)):
        raise NotAttemptedError
    if any(answer is None for answer in answers):
        raise ValueError("there is no trained model yet, so run the `show.trial` cell first")


def select_first_photos(photos: Photos, count: int) -> Photos:
    return Photos.from_dataset(photos.dataset.select_rows(0, count))


def predict_in_batches(predict: Answer, model: Any, photos: Photos) -> np.ndarray:
    """Call `predict` as the grader does: one batch at a time, and without the labels."""
    batches = []
    for start in range(0, len(photos), PREDICTION_BATCH_SIZE):
        dataset = photos.dataset.select_rows(start, start + PREDICTION_BATCH_SIZE)
        result = predict(model, Photos.from_dataset(dataset.remove_labels()))
        batches.append(validate_probabilities(serialize_value(result), len(dataset.jpegs)))
    return np.concatenate(batches)


def rank_photos(probabilities: np.ndarray, photos: Photos) -> Ranking:
    """Return each photo's overall score, and whether it is bad."""
    return build_rankings(probabilities, photos.dataset.defects)["overall"]
