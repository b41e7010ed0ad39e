"""The scenarios, sizes and learning curves that a student's id selects.

An id selects a whole set and shuffles it, so every variant is equally hard although this module
holds no answer. Solved notebooks call `scenarios_for`, `sizes_for` and `runs_for` by these names.
"""

import functools
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from neuronkit.lab4_outputs.scenario_sets import SCENARIO_SETS
from neuronkit.variants import variant_rng

LETTERS = "abcdef"
RUNS_PER_SET = 5
EPOCH_COUNT = 20
RUNS_FILE = Path(__file__).with_name("runs.csv")


@dataclass(frozen=True)
class Scenario:
    title: str
    text: str
    numbers: tuple[int, int]


@dataclass(frozen=True)
class Sizes:
    tags: int
    true_tags: int
    categories: int


@dataclass(frozen=True)
class Run:
    """One training run's losses, epoch by epoch, and the validation loss that it aims for."""

    row: int
    training: np.ndarray
    validation: np.ndarray
    goal: float


def scenarios_for(student_id: Any) -> dict[str, Scenario]:
    """A student's scenarios, by letter."""
    rng = variant_rng(student_id, "lab4 scenarios")
    scenario_set = list(SCENARIO_SETS[rng.randint(len(SCENARIO_SETS))].items())
    scenarios = {}
    for letter, index in zip(LETTERS, rng.permutation(len(scenario_set)), strict=True):
        title, template = scenario_set[index]
        first, second = (3 + rng.permutation(10)[:2]).tolist()
        scenarios[letter] = Scenario(title, template.format(first, second), (first, second))
    return scenarios


def sizes_for(student_id: Any) -> Sizes:
    rng = variant_rng(student_id, "lab4 sizes")
    return Sizes(
        tags=rng.randint(15, 31), true_tags=rng.randint(3, 10), categories=rng.randint(5, 41)
    )


def runs_for(student_id: Any) -> list[Run]:
    """A student's training runs, in the order in which they are shown."""
    rng = variant_rng(student_id, "lab4 runs")
    losses = load_runs()
    first_row = RUNS_PER_SET * rng.randint(len(losses) // RUNS_PER_SET)
    rows = (first_row + rng.permutation(RUNS_PER_SET)).tolist()
    goals = (rng.randint(20, 61, RUNS_PER_SET) / 100).tolist()
    return [
        Run(row, goal * losses[row, 0], goal * losses[row, 1], goal)
        for row, goal in zip(rows, goals, strict=True)
    ]


@functools.cache
def load_runs() -> np.ndarray:
    """Losses as multiples of the goal, by run, then training or validation, then epoch."""
    percentages = RUNS_FILE.read_text(encoding="utf-8").replace(",", " ").split()
    return np.array([int(loss) / 100 for loss in percentages]).reshape(-1, 2, EPOCH_COUNT)
