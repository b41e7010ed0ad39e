"""Check the functions that work on a whole layer."""

from typing import Any

import numpy as np

from neuronkit.checks import Call, close, describe_difference


def check_step_back(
    G: np.ndarray, W: np.ndarray, Z: np.ndarray, slope: Any, gives: Any, unchanged: bool
) -> Call:
    def explain(actual: np.ndarray) -> str:
        if close(actual, slope(G) @ W):
            return "You applied `slope` to `G`. The derivative is taken at `Z`, and multiplies `G`."
        return (
            f"{describe_difference(actual, gives, [G])} Redo the worked example with your code: "
            "step 1 multiplies entry by entry, and step 2 adds over the neurons."
        )

    return Call("step_back", G, W, Z, slope, gives=gives, unchanged=unchanged, explain=explain)


def check_dead_neurons(Z: np.ndarray, gives: Any) -> Call:
    def explain(actual: np.ndarray) -> str:
        if not np.isin(actual, (0, 1)).all():
            return "The result holds values other than True and False. Compare, rather than count."
        if (actual != gives).all():
            return "True and False are swapped: your result marks the neurons that are alive."
        if (actual > gives).any():
            return (
                "Your result marks a neuron as dead although it is active for at least one photo. "
                "Any positive z counts, however small, in any row."
            )
        return "Your result misses a dead neuron. A neuron is inactive wherever z is 0 or less."

    return Call("dead_neurons", Z, gives=gives, explain=explain)
