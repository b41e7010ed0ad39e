"""Each student's loss, computation graph, penalties and photo table."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from neuronkit.variants import variant_rng

PHOTO_COUNT = 200
ArrayFunction = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class SquaredError:
    """The loss of the model `w * x` on one training example with target `y`."""

    x: float
    y: float

    def compute_loss(self, w: np.ndarray) -> np.ndarray:
        return np.asarray((w * self.x - self.y) ** 2)

    def compute_gradient(self, w: float) -> float:
        return 2 * self.x * (w * self.x - self.y)


class Table(NamedTuple):
    """Inputs of shape (n, 2), and labels of shape (n, 1)."""

    X: np.ndarray
    y: np.ndarray


class Penalty(NamedTuple):
    """A scalar function of a vector, and its claimed gradient."""

    forward: Callable[[np.ndarray], float]
    backward: ArrayFunction


# By name: the function, and the two terms of its gradient.
_PENALTY_TERMS: dict[str, tuple[Callable[[np.ndarray], float], ArrayFunction, ArrayFunction]] = {
    "variance": (
        lambda x: np.mean(x**2) - np.mean(x) ** 2,
        lambda x: 2 * x / x.size,
        lambda x: np.full_like(x, -2 * np.mean(x) / x.size),
    ),
    "entropy": (
        lambda x: -np.sum(x * np.log(x)),
        lambda x: -np.ones_like(x),
        lambda x: -np.log(x),
    ),
    "roughness": (
        lambda x: np.sum(np.diff(x) ** 2),
        lambda x: 2 * np.append(0, np.diff(x)),
        lambda x: -2 * np.append(np.diff(x), 0),
    ),
    "overlap": (
        lambda x: np.sum(x[:-1] * x[1:]),
        lambda x: np.append(x[1:], 0),
        lambda x: np.append(0, x[:-1]),
    ),
    "sparsity": (
        lambda x: np.sum(x) / np.linalg.norm(x),
        lambda x: np.ones_like(x) / np.linalg.norm(x),
        lambda x: -x * np.sum(x) / np.linalg.norm(x) ** 3,
    ),
}
PENALTY_NAMES = tuple(_PENALTY_TERMS)


def create_squared_error(student_id: object) -> SquaredError:
    rng = variant_rng(student_id, "lab6 squared error")
    # At x = 1 and x = 2, wrong formulas for the learning rates give the right values.
    return SquaredError(x=int(rng.randint(23, 39)) / 20, y=float(rng.randint(3, 9)))


def create_graph_inputs(student_id: object) -> tuple[int, int, int]:
    """(a, b, c), such that exactly one of a and b is negative and no value of the graph is 0."""
    rng = variant_rng(student_id, "lab6 graph")
    a, b = rng.permutation([2, 3, 4, 5])[:2] * rng.permutation([1, -1])
    return int(a), int(b), int(rng.choice([-4, -3, -2, 2, 3, 4]))


def create_penalties(student_id: object) -> tuple[np.ndarray, dict[str, Penalty]]:
    """A point, and five penalties by name, of which one has a wrong `backward`."""
    rng = variant_rng(student_id, "lab6 penalties")
    point = rng.permutation(np.arange(5, 26))[:4] / 10
    weights = rng.permutation([1, 1, 1, 1, rng.choice([0, 0.5, 2])])
    return point, {
        name: _create_penalty(name, weight)
        for name, weight in zip(PENALTY_NAMES, weights, strict=True)
    }


def _create_penalty(name: str, weight: float) -> Penalty:
    forward, first_term, second_term = _PENALTY_TERMS[name]
    return Penalty(forward, lambda x: first_term(x) + weight * second_term(x))


def create_photo_table(student_id: object) -> Table:
    """Generated brightness and sharpness. Dark, overexposed and blurred photos are flagged."""
    rng = variant_rng(student_id, "lab6 photo table")
    X = rng.uniform(-2, 2, size=(PHOTO_COUNT, 2))
    defect_level = X[:, 0] ** 2 - X[:, 1] + rng.normal(scale=0.15, size=PHOTO_COUNT)
    flagged_count = rng.randint(55, 90)
    y = np.zeros((PHOTO_COUNT, 1))
    y[np.argsort(defect_level)[-flagged_count:]] = 1
    return Table(X, y)
