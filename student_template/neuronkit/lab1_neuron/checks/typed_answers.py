"""Read the ranges and the activation names that question 9 asks for."""

from typing import Any

import numpy as np

from neuronkit.checks import Wrong, create_options, format_value, parse_numbers

# The notebook also introduces each activation by a longer name.
ACTIVATIONS = create_options(
    "sigmoid|logistic",
    "tanh|hyperbolic tangent",
    "relu|rectified linear unit",
    "leaky_relu|leaky",
    "gelu|gaussian error linear unit",
    "silu|sigmoid linear unit|swish",
)


def parse_range(value: Any, label: str) -> np.ndarray:
    bounds = parse_numbers(value, label)
    if bounds.shape != (2,) or not bounds[0] < bounds[1]:
        raise Wrong(
            f"{label} should be a pair (low, high), but it is {format_value(bounds)}.",
            hint="A range is two different numbers, with the lower one first.",
        )
    return bounds
