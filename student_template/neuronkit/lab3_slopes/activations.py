"""The functions that the notebook supplies, and numerical differentiation for the checks."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

STEP_SIZE = 1e-5


def sigmoid(z: ArrayLike) -> np.ndarray:
    """σ of every entry. It does not overflow for any z."""
    return np.asarray(np.exp(-np.logaddexp(0, -np.asarray(z, dtype=float))))


def normal_cdf(z: ArrayLike) -> np.ndarray:
    """Φ of every entry: the probability that a standard normal variable is below it."""
    erfc = np.vectorize(math.erfc, otypes=[float])
    return np.asarray(erfc(-np.asarray(z, dtype=float) / math.sqrt(2)) / 2)


def normal_pdf(z: ArrayLike) -> np.ndarray:
    """φ of every entry: the bell curve, which is the derivative of Φ."""
    return np.asarray(np.exp(-(np.asarray(z, dtype=float) ** 2) / 2) / np.sqrt(2 * np.pi))


def estimate_derivative(function: Callable[[np.ndarray], np.ndarray], z: np.ndarray) -> np.ndarray:
    """The central difference of `function` at every entry of `z`."""
    return np.asarray((function(z + STEP_SIZE) - function(z - STEP_SIZE)) / (2 * STEP_SIZE))
