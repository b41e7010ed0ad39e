"""The checks of the functions that lab 1 asks for."""

from typing import Any

from neuronkit.checks import ATOL, ByHand, Call
from neuronkit.lab1_neuron.checks.examples import EXAMPLES

FUNCTION_NAMES = tuple(EXAMPLES)  # in the order of the questions
BANNED_CALLS = {"tanh": ("numpy.tanh", "math.tanh", "cmath.tanh")}
GELU_ATOL = 1e-3  # the exact form and the tanh approximation differ by up to 0.0005


def create_call(name: str, *args: Any, **options: Any) -> Call:
    """A `Call` with the tolerance and the hints of function `name`."""
    atol = GELU_ATOL if name == "gelu" else ATOL
    return Call(name, *args, atol=atol, **options).explain_with(examples=EXAMPLES[name])


def create_public_by_hand(name: str) -> ByHand:
    """Earlier answers are left to their own checks."""
    return ByHand(name, BANNED_CALLS.get(name, ()), FUNCTION_NAMES[: FUNCTION_NAMES.index(name)])
