"""What hidden tests compare against. The build adds the course's seed and each lab's data."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

HERE = Path(__file__).parent
DATA = HERE / "data"
GRADIENT_STEP = 1e-6


def hidden_rng(topic: str) -> np.random.Generator:
    """A generator for hidden inputs: the same at every regrade, and different in every course."""
    digest = hashlib.sha256((HERE / "seed.txt").read_bytes() + topic.encode()).digest()
    return np.random.default_rng(int.from_bytes(digest))


def estimate_gradients(
    function: Callable[..., Any], *arrays: Any, upstream: Any = 1.0
) -> tuple[np.ndarray, ...]:
    """For each array, the central differences of `(function(*arrays) * upstream).sum()`."""

    def evaluate(position: int, index: tuple[int, ...], offset: float) -> float:
        shifted = [np.array(array, dtype=float) for array in arrays]
        shifted[position][index] += offset
        return float(np.sum(np.multiply(function(*shifted), upstream)))

    gradients = tuple(np.zeros(np.shape(array)) for array in arrays)
    for position, gradient in enumerate(gradients):
        for index in np.ndindex(gradient.shape):
            above, below = (evaluate(position, index, sign * GRADIENT_STEP) for sign in (1, -1))
            gradient[index] = (above - below) / (2 * GRADIENT_STEP)
    return gradients
