"""The forms of lab 2's typed answers. Nothing here depends on whether an answer is right."""

from functools import partial
from typing import Any

import numpy as np

from neuronkit.checks import Wrong, create_options, format_value, parse_inequality, parse_numbers
from neuronkit.lab2_xor.networks import CORNERS

VARIABLES = ("w1", "w2", "b")
WIDTH_EFFECTS = create_options(
    "more often|more|more frequently", "less often|less|less frequently", "no change|same|unchanged"
)
FAILURE_CAUSES = create_options(
    "too small|too narrow|too few neurons",
    "stuck|gets stuck|local minimum|local minima",
    "overfitting|overfit|overfits",
)
parse_constraint = partial(parse_inequality, variables=VARIABLES)


def parse_corners(value: Any, label: str) -> np.ndarray:
    """Convert a typed list of corners to a boolean mask over `CORNERS`."""
    typed = parse_numbers(value, label)
    pairs = np.atleast_2d(typed).tolist() if typed.size else []
    if any(pair not in CORNERS.tolist() for pair in pairs):
        raise Wrong(
            f"{label} should be a list of pairs of 0s and 1s, but it is {format_value(typed)}.",
            hint="An entry is not a corner. Write each corner as its two inputs, `(x1, x2)`.",
        )
    return np.array([corner in pairs for corner in CORNERS.tolist()])
