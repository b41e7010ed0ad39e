"""Each student's own curve and saturation floor."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from neuronkit.lab3_slopes.activations import sigmoid
from neuronkit.variants import variant_rng

# Without 1, 2 and 4, no common mistake gives the right peak by coincidence.
STEEPNESSES = (3, 5, 6, 7, 8, 9)


@dataclass(frozen=True)
class Curve:
    """g(z) = a·σ(kz + c)."""

    a: int
    k: int
    c: float

    def __call__(self, z: np.ndarray) -> np.ndarray:
        return np.asarray(self.a * sigmoid(self.k * z + self.c))

    def __str__(self) -> str:
        return f"{self.a} σ({self.k}z {'+' if self.c > 0 else '-'} {abs(self.c):g})"


def curve_for(student_id: Any) -> Curve:
    rng = variant_rng(student_id, "lab3 curve")
    a, k = int(rng.randint(11, 100)), int(rng.choice(STEEPNESSES))
    tenths = int(rng.choice([-1, 1])) * int(rng.randint(5, 36))
    return Curve(a, k, k * tenths / 10)


def floor_for(student_id: Any) -> float:
    """The derivative below which a neuron counts as saturated: 0.001 to 0.099."""
    rng = variant_rng(student_id, "lab3 floor")
    return int(rng.randint(10, 100)) / int(rng.choice([1_000, 10_000]))
