"""Read the ranges and the activation names that question 9 asks for."""

import re

import numpy as np

from neuronkit.checks import Env, Wrong, choice, format_value, read, read_numbers

ACTIVATION_NAMES = ("sigmoid", "tanh", "relu", "leaky_relu", "gelu", "silu")
# The notebook also introduces each activation by a longer name.
SPELLINGS = {name: name for name in ACTIVATION_NAMES} | {
    "logistic": "sigmoid",
    "hyperbolic tangent": "tanh",
    "rectified linear unit": "relu",
    "leaky": "leaky_relu",
    "gaussian error linear unit": "gelu",
    "sigmoid linear unit": "silu",
    "swish": "silu",
}
NAME_SEPARATOR = re.compile(r"[,;&]|\band\b")


def read_range(env: Env, name: str) -> np.ndarray:
    bounds = read_numbers(env, name)
    if bounds.shape != (2,) or not bounds[0] < bounds[1]:
        raise Wrong(
            f"`{name}` should be a pair (low, high), but it is {format_value(bounds)}.",
            hint="A range is two different numbers, with the lower one first.",
        )
    return bounds


def read_activation(env: Env, name: str) -> str:
    activations = read_activations(env, name)
    if len(activations) > 1:
        raise Wrong(
            f"`{name}` should be one name, but it holds {len(activations)}.",
            hint="You gave several names, and only one activation has this property.",
        )
    return activations.pop()


def read_activations(env: Env, name: str) -> set[str]:
    """The activations in variable `name`: a collection of names, or one string that lists them."""
    try:
        value = read(env, name)
    except Wrong as wrong:
        if wrong.kind != "failed":
            raise
        raise Wrong(
            f"`{name}` should hold text. Put each name in quotes.",
            hint="This is not text. Without quotes, a name refers to your function.",
        ) from None
    entries = [
        part
        for item in (value if isinstance(value, list) else [value])
        for part in (NAME_SEPARATOR.split(item) if isinstance(item, str) else [item])
        if not isinstance(part, str) or part.strip()
    ]
    if not entries:
        raise Wrong(
            f"`{name}` should name activations in quotes, but it is {format_value(value)}.",
            hint="The answer is empty, but at least one activation has this property.",
        )
    return {choice(entry, f"A name in `{name}`", SPELLINGS) for entry in entries}
