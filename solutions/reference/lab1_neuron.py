"""Hidden inputs for lab 1's functions. The worked solution gives the expected results."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from neuronkit.checks import ByHand, Check, Solution, stub
from neuronkit.lab1_neuron.checks.arguments import cube, identity
from neuronkit.lab1_neuron.checks.functions import BANNED_CALLS, create_call
from reference import hidden_rng

Layer = tuple[np.ndarray, np.ndarray, Callable[..., Any]]
# `neuron` precedes the activations, so its cases use only those that are no answer.
OTHER_ACTIVATIONS: dict[str, Any] = {"identity": identity, "cube": cube, "arctan": np.arctan}
# Around each magnitude at which a formula saturates, is commonly clipped, or overflows.
LARGE_MAGNITUDE_BOUNDS = (6, 8, 12, 20, 40, 100, 360, 700, 750, 1000)


def create_checks(name: str, *args: Any, **options: Any) -> list[Check]:
    """A call of function `name`, and the by-hand rule."""
    call = create_call(name, *args, gives=Solution(name), **options)
    return [call, ByHand(name, BANNED_CALLS.get(name, ()))]


def draw_inputs(topic: str) -> np.ndarray:
    """One value from each unit interval of -6 to 6, so that every seed covers the whole curve.

    The first is positive: `np.vectorize` takes its output type from the first result.
    """
    rng = hidden_rng(topic)
    values = rng.permutation(np.arange(-6, 6) + rng.uniform(0.1, 0.9, size=12))
    return np.roll(values, -np.argmax(values > 0))


def check_typical_inputs(name: str) -> list[Check]:
    """Ordinary inputs, 0, and inputs near 0 that show a misplaced threshold."""
    small = hidden_rng(f"{name} small").uniform(0.3, 0.9, size=3) * [0.001, 0.01, 0.1]
    z = np.concatenate([-small, draw_inputs(f"{name} everyday"), [0], small])
    return create_checks(name, z)


def check_input_unchanged(name: str) -> list[Check]:
    return create_checks(name, draw_inputs(f"{name} unchanged"), unchanged=True)


def check_extreme_inputs(name: str) -> list[Check]:
    """Large inputs among ordinary ones, which a step function or a ramp would get wrong."""
    bounds = LARGE_MAGNITUDE_BOUNDS
    large = np.append(1000.0, hidden_rng(f"{name} huge").uniform(bounds[:-1], bounds[1:]))
    return create_checks(name, np.concatenate([large, draw_inputs(f"{name} extreme"), -large]))


def check_integers(name: str, *shape: int) -> list[Check]:
    """24 integers in an array of `shape`. As in `draw_inputs`, the first is positive."""
    z = hidden_rng(f"{name} block").permutation(np.arange(24) % 9 - 4)
    return create_checks(name, np.roll(z, -np.argmax(z > 0)).reshape(shape))


def check_scalars(name: str) -> list[Check]:
    rng = hidden_rng(f"{name} number")
    negative_float, positive_int = float(rng.uniform(-2, -0.5)), int(rng.integers(1, 4))
    return create_checks(name, negative_float) + create_checks(name, positive_int)


@stub
def apply_to_array(function: Callable[[np.ndarray], Any], z: Any) -> Any:
    """An answer may pass a list to its `f`, which the solution's activations do not take."""
    return function(np.asarray(z))


def draw_network(
    row_count: int, sizes: Sequence[int], activations: Sequence[str]
) -> tuple[np.ndarray, list[Layer]]:
    rng = hidden_rng(f"network {row_count} {sizes} {activations}")

    def draw_array(*shape: int) -> np.ndarray:
        # Never near zero, so that an omitted weight or bias always changes the result.
        return np.asarray(rng.uniform(0.3, 1, shape) * rng.choice([-1, 1], shape))

    functions = (
        OTHER_ACTIVATIONS.get(name) or partial(apply_to_array, Solution(name))
        for name in activations
    )
    return draw_array(row_count, sizes[0]), [
        (draw_array(neuron_count, input_count), draw_array(neuron_count), function)
        for (input_count, neuron_count), function in zip(pairwise(sizes), functions, strict=True)
    ]


def check_neuron(input_count: int, activation: str, sign: int, **options: Any) -> list[Check]:
    """A call whose pre-activation has this `sign`."""
    X, [(W, biases, f)] = draw_network(1, (input_count, 1), (activation,))
    factor = sign * np.sign(X[0] @ W[0] + biases[0])
    return create_checks("neuron", X[0], factor * W[0], float(factor * biases[0]), f, **options)


def check_layer(
    row_count: int, input_count: int, neuron_count: int, activation: str, **options: Any
) -> list[Check]:
    X, [layer] = draw_network(row_count, (input_count, neuron_count), (activation,))
    return create_checks("layer", X, *layer, **options)
