"""Check the functions that work on a whole layer."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from neuronkit.checks import Env, close, describe_difference, expect
from neuronkit.lab3_slopes.checks.explanations import explain_dead_mask


def check_step_back(
    env: Env,
    layer: tuple[ArrayLike, ArrayLike, ArrayLike],
    slope: Callable[..., Any],
    *,
    gives: ArrayLike,
    unchanged: bool = False,
) -> None:
    """Check `step_back(G, W, Z, slope)`, where `layer` is G, W and Z."""
    G, W, Z = (np.array(values, dtype=float) for values in layer)

    def explain(actual: np.ndarray) -> str:
        if close(actual, slope(G) @ W):
            return "You applied `slope` to `G`. The derivative is taken at `Z`, and multiplies `G`."
        return (
            f"{describe_difference(actual, gives, [G])} Redo the worked example with your code: "
            "step 1 multiplies entry by entry, and step 2 adds over the neurons."
        )

    expect(env, "step_back", G, W, Z, slope, gives=gives, unchanged=unchanged, explain=explain)


def check_dead_neurons(env: Env, Z: ArrayLike, *, gives: ArrayLike) -> None:
    explain = partial(explain_dead_mask, np.asarray(gives))
    expect(env, "dead_neurons", np.array(Z, dtype=float), gives=gives, explain=explain)
