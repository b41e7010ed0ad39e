"""Train the worked solution and the pixel baselines, and derive the AP targets from them."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

from neuronkit.lab5_photos.figures import baselines
from neuronkit.lab5_photos.figures.experiments import predict_in_batches
from neuronkit.lab5_photos.photos import DEFECTS, Photos
from neuronkit.lab5_photos.targets import Targets
from neuronkit.lab5_photos.training_run import run_training
from reference.lab5_photos.classifier import compute_aps
from reference.lab5_photos.metrics import compute_average_precision

OVERALL_TARGET_COUNT = 6
MIN_FIRST_TARGET = 0.6
BASELINE_MARGIN = 0.1
OVERALL_MARGIN = 0.05
DEFECT_MARGIN = 0.1  # each defect has a quarter of the bad photos, so its AP varies more


class TargetRangeError(Exception):
    """The worked solution's AP is too close to the baselines' to fit targets between them."""


@dataclass(frozen=True)
class Method:
    train: Callable[[Photos], Any]
    predict: Callable[[Any, Photos], Any]


@dataclass(frozen=True)
class Run:
    ap: dict[str, float]
    seconds: float


BASELINES = {
    name: Method(
        partial(baselines.train_on_pixels, hidden_size=size), baselines.predict_from_pixels
    )
    for name, size in baselines.HIDDEN_SIZES.items()
}

# Features that must not predict the label, because a model could use them instead of the pixels.
Feature = Callable[[Photos], np.ndarray]
SHORTCUTS: dict[str, Feature] = {
    "position": lambda photos: np.arange(len(photos)) / len(photos),
    "listed category": lambda photos: photos.dataset.listed,
    "brightness": lambda photos: photos.pixels(size=7).mean(dim=(1, 2, 3)).numpy(),
    "file size": lambda photos: np.array([len(jpeg) for jpeg in photos.dataset.jpegs]),
}


def compute_shortcut_ap(feature: Feature, training: Photos, hidden: Photos) -> float:
    """Return the AP of scoring by the share of bad training photos in each bin of `feature`."""
    edges = np.unique(np.quantile(feature(training), np.linspace(0, 1, 61)[1:-1]))
    bins, hidden_bins = (np.searchsorted(edges, feature(photos)) for photos in (training, hidden))
    bad_counts = np.bincount(bins, training.bad.numpy(), minlength=len(edges) + 1)
    shares = bad_counts / np.bincount(bins, minlength=len(edges) + 1).clip(min=1)
    return compute_average_precision(shares[hidden_bins], hidden.bad.numpy())


def load_solution(notebook: Path) -> Method:
    """Run `notebook` without its checks and figures, and return `train_model` and `predict`."""
    namespace: dict[str, Any] = {"__name__": "__main__", "grader": mock.Mock(), "show": mock.Mock()}
    for cell in json.loads(notebook.read_bytes())["cells"]:
        source = "".join(cell["source"])
        if cell["cell_type"] == "code" and "neuronkit.start(" not in source:
            exec(source, namespace)
    return Method(namespace["train_model"], namespace["predict"])


def evaluate_method(method: Method, training: Photos, hidden: Photos, seed: int = 0) -> Run:
    model, report = run_training(method.train, training, seed)
    probabilities = predict_in_batches(method.predict, model, hidden)
    return Run(compute_aps(probabilities, hidden.dataset.defects), report.seconds)


def compute_targets(baseline_runs: list[Run], solution_runs: list[Run]) -> Targets:
    """Space targets evenly, from above the best baseline to below the solution's worst run."""
    baseline = max(run.ap["overall"] for run in baseline_runs)
    worst = {name: min(run.ap[name] for run in solution_runs) for name in ("overall", *DEFECTS)}
    first = max(MIN_FIRST_TARGET, baseline + BASELINE_MARGIN)
    last = worst["overall"] - OVERALL_MARGIN
    if last - first < 0.01 * OVERALL_TARGET_COUNT:
        raise TargetRangeError(
            f"On these photos the worked solution reaches an AP of {worst['overall']:.2f} and raw "
            f"pixels {baseline:.2f}, which leaves no room for targets from {first:.2f} up. "
            "Use more photos, sharper ones, or categories that look less alike."
        )
    return Targets(
        [round(target, 2) for target in np.linspace(first, last, OVERALL_TARGET_COUNT).tolist()],
        {name: round(worst[name] * (1 - DEFECT_MARGIN), 2) for name in DEFECTS},
    )
