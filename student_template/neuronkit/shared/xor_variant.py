"""A student's XOR variant, which lab 2 solves by hand and lab 6 by training."""

from dataclasses import dataclass

import numpy as np

from neuronkit.variants import variant_rng

LEVEL_GAPS = [2, 4, 5, 10]  # each has a reciprocal with a short decimal expansion
DETECTOR_STATES = np.array([[False, False], [False, True], [True, False], [True, True]])


@dataclass(frozen=True)
class Orders:
    """The levels of the "small" and "night" detectors, and whether the rule is XOR's opposite."""

    off: np.ndarray
    on: np.ndarray
    opposite: bool

    @property
    def inputs(self) -> np.ndarray:
        """The four kinds of order, as an array of shape (4, 2)."""
        return np.where(DETECTOR_STATES, self.on, self.off)

    @property
    def risky(self) -> np.ndarray:
        """The boolean label of each row of `inputs`."""
        return np.asarray(DETECTOR_STATES[:, 0] ^ DETECTOR_STATES[:, 1] ^ self.opposite)


def orders_for(student_id: object) -> Orders:
    """The variant of `student_id`. Raises ValueError if the id is empty."""
    rng = variant_rng(student_id, "lab2 orders")
    off = rng.randint(2, 13, size=2).astype(float)
    # With unequal gaps, weights that are symmetric in the two inputs cannot solve the variant.
    gaps = rng.permutation(LEVEL_GAPS)[:2]
    return Orders(off, off + gaps, opposite=bool(rng.randint(2)))
