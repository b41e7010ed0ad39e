"""The average precisions that the classifier must reach."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from neuronkit.lab5_photos.dataset import DEFECTS

TARGETS_FILENAME = "mark_lines.json"  # exists only in a lab that was built with --photos

Ranking = tuple[np.ndarray, np.ndarray]  # each photo's score, and whether it is bad


@dataclass(frozen=True)
class Targets:
    """Average precisions that each earn an equal share of the classifier's points."""

    overall: list[float]
    per_defect: dict[str, float]

    def save(self, directory: Path) -> None:
        text = json.dumps(asdict(self), indent=2)
        (directory / TARGETS_FILENAME).write_text(text, encoding="utf-8")


DEFAULT_TARGETS = Targets([0.6, 0.67, 0.73, 0.8, 0.86, 0.93], dict.fromkeys(DEFECTS, 0.85))


def load_targets(directory: Path) -> Targets:
    path = directory / TARGETS_FILENAME
    return Targets(**json.loads(path.read_bytes())) if path.exists() else DEFAULT_TARGETS


def build_rankings(probabilities: np.ndarray, defects: np.ndarray) -> dict[str, Ranking]:
    """Return the ranking behind each AP: "overall", and each defect against the good photos."""
    bad = defects.sum(axis=1) > 0
    rankings = {"overall": (probabilities.max(axis=1), bad)}
    for column, defect in enumerate(DEFECTS):
        rows = ~bad | (defects[:, column] > 0)
        rankings[defect] = probabilities[rows, column], bad[rows]
    return rankings
