"""Each student's own orders to classify and curve to fit."""

from dataclasses import dataclass

import numpy as np

from neuronkit.shared.xor_variant import Orders, orders_for
from neuronkit.variants import variant_rng

__all__ = [
    "HOURS",
    "MARGIN",
    "MAX_KNOTS",
    "TOLERANCE",
    "Orders",
    "Rush",
    "orders_for",
    "rush_for",
]

MARGIN = 2
HOURS = 24
MAX_KNOTS = 11
TOLERANCE = 0.05


@dataclass(frozen=True)
class Rush:
    """A day's photo uploads, as a fraction of their maximum: a Gaussian function of the hour."""

    peak: float
    spread: float

    def __call__(self, hour: np.ndarray) -> np.ndarray:
        return np.asarray(np.exp(-(((np.asarray(hour) - self.peak) / self.spread) ** 2)))


def rush_for(student_id: object) -> Rush:
    """The curve of `student_id`. Raises ValueError if the id is empty."""
    rng = variant_rng(student_id, "lab2 rush")
    return Rush(peak=int(rng.randint(60, 181)) / 10, spread=int(rng.randint(12, 21)) / 10)
