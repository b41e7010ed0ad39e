"""Check the functions that lab 1 asks for."""

from collections.abc import Mapping
from typing import Any

from numpy.typing import ArrayLike

from neuronkit.checks import ATOL, Env, by_hand, expect
from neuronkit.checks.examples import explain_with_examples
from neuronkit.lab1_neuron.checks.examples import EXAMPLES

# In the order of the questions.
FUNCTION_NAMES = (
    "neuron",
    "sigmoid",
    "tanh",
    "relu",
    "leaky_relu",
    "gelu",
    "silu",
    "softmax",
    "layer",
    "mlp",
)
BANNED_CALLS = {"tanh": ("numpy.tanh", "math.tanh", "cmath.tanh")}
GELU_ATOL = 1e-3  # the exact form and the tanh approximation differ by up to 0.0005


def get_earlier_names(name: str) -> tuple[str, ...]:
    """The functions that the lab asks for before function `name`."""
    return FUNCTION_NAMES[: FUNCTION_NAMES.index(name)]


def expect_result(
    env: Env,
    name: str,
    *args: Any,
    gives: ArrayLike,
    swap: Mapping[str, Any] | None = None,
    **kwargs: Any,
) -> None:
    """`expect`, with the tolerance and the hints of function `name`."""
    atol = GELU_ATOL if name == "gelu" else ATOL
    with explain_with_examples(env, name, EXAMPLES[name], swap):
        expect(env, name, *args, gives=gives, swap=swap, atol=atol, **kwargs)


def check_by_hand(env: Env, name: str, *, include_earlier_answers: bool = False) -> None:
    """`by_hand` for function `name`. By default, earlier answers are left to their own checks."""
    helpers = () if include_earlier_answers else get_earlier_names(name)
    by_hand(env, name, banned=BANNED_CALLS.get(name, ()), helpers=helpers)
