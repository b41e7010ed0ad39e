"""The truth tables, and the network with one hidden layer that checks and figures share."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

CORNERS = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
CORNER_NAMES = [f"({first}, {second})" for first, second in CORNERS]
GATES = {
    "AND": np.array([False, False, False, True]),
    "OR": np.array([False, True, True, True]),
    "NAND": np.array([True, True, True, False]),
    "XOR": np.array([False, True, True, False]),
}


class Network(NamedTuple):
    """One ReLU layer with weights `W` (a row per neuron) and biases `b`, then an output neuron."""

    W: np.ndarray
    b: np.ndarray
    v: np.ndarray
    c: np.ndarray

    @classmethod
    def from_values(cls, *parameters: ArrayLike) -> "Network":
        return cls(*(np.array(parameter, dtype=float) for parameter in parameters))

    @np.errstate(all="ignore")
    def compute_hidden(self, X: np.ndarray) -> np.ndarray:
        return np.asarray(np.maximum(X @ self.W.T + self.b, 0))

    @np.errstate(all="ignore")
    def compute_logits(self, X: np.ndarray) -> np.ndarray:
        return np.asarray(self.compute_hidden(X) @ self.v + self.c)
