"""Functions that public cases pass as the activation `f`. None is the answer to a question."""

from typing import Any

import numpy as np


def identity(z: Any) -> Any:
    return z


def cube(z: Any) -> Any:
    return np.power(z, 3)


def subtract_row_mean(z: Any) -> Any:
    """Like softmax, this needs a whole row: each output depends on every entry of it."""
    return z - (np.mean(z, axis=-1, keepdims=True) if np.ndim(z) else z)
