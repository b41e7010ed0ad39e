"""Checks of the backward functions of a linear layer, ReLU and the losses."""

from collections.abc import Callable
from typing import Any

import numpy as np

from neuronkit.checks import RTOL, Env
from neuronkit.lab6_backprop.checks.comparison import (
    ATOL,
    ExpectedCall,
    Part,
    check_call,
    compare_array,
    compare_parts,
    is_match,
    unpack_sequence,
)

LINEAR_ADVICE = {
    "dW": "It should have the shape of `W`, and add up gradient times input over the examples.",
    "db": "It should have an entry for each neuron: the sum of its gradient over the examples.",
    "dX": "It should have the shape of `X`, and add up gradient times weight over the neurons.",
}


def check_linear_backward(env: Env, example: ExpectedCall, only: str = "") -> None:
    """With `only`, the other two gradients are ignored."""

    def compare_gradients(result: Any) -> None:
        gradients = unpack_sequence(result, example.expected, "The result", "`(dW, db, dX)`")
        items = zip(LINEAR_ADVICE.items(), gradients, example.expected, strict=True)
        compare_parts(
            [
                Part(f"`{name}`", actual, expected, advice)
                for (name, advice), actual, expected in items
                if only in ("", name)
            ],
            list(example.arguments.values()),
        )

    check_call(env, "linear_backward", example, compare_gradients)


def check_relu_backward(env: Env, example: ExpectedCall, unchanged: bool = False) -> None:
    """Where `Z` is 0, `example.expected` has 0, and the upstream gradient is accepted too."""
    dH, Z = example.arguments.values()

    def describe_values(dZ: np.ndarray) -> str:
        is_wrong = ~np.isclose(dZ, example.expected, rtol=RTOL, atol=ATOL) & (Z != 0)
        if not is_wrong.any():
            return "The result is wrong only where `Z` is exactly 0. Use one side's derivative."
        if not is_wrong[Z > 0].any():
            return "The result is right where `Z` is positive, but not where ReLU is flat."
        if not is_wrong[Z > 1].any():
            return "Small positive values of `Z` lose their gradient. ReLU's kink is at exactly 0."
        if not is_wrong[dH > 0].any():
            return "The result is wrong only where `dH` is negative. Its sign should not matter."
        return "Where `Z` is positive, the result is not `dH`. What is ReLU's derivative there?"

    def compare_result(result: Any) -> None:
        if not is_match(result, np.where(Z == 0, dH, example.expected)):
            compare_array(result, example, describe_values)

    check_call(env, "relu_backward", example, compare_result, unchanged=unchanged)


def check_mse_backward(env: Env, example: ExpectedCall) -> None:
    def describe_values(gradient: np.ndarray) -> str:
        if gradient.min() >= 0:
            return "No entry is negative, but a prediction that is too low has a negative gradient."
        return (
            "The entries are not proportional to prediction minus target. Differentiate one "
            "squared difference, and check your brackets."
        )

    _check_array_function(env, "mse_backward", example, describe_values)


def check_binary_backward(env: Env, example: ExpectedCall) -> None:
    def describe_values(gradient: np.ndarray) -> str:
        if np.abs(gradient).max() > 1 / gradient.size + ATOL:
            return (
                "An entry is larger than p - y over the number of entries can ever be. Is p a "
                "probability, and is the whole difference divided?"
            )
        return "The entries are not proportional to p - y, where p is each logit's own sigmoid."

    _check_array_function(env, "binary_cross_entropy_backward", example, describe_values)


def check_cross_entropy_backward(env: Env, example: ExpectedCall) -> None:
    def describe_values(gradient: np.ndarray) -> str:
        if not is_match(gradient.sum(axis=1), np.zeros(len(gradient))):
            return (
                "A row of the gradient does not add up to 0. A row's probabilities add up to 1, "
                "and its right class takes exactly that away again."
            )
        return (
            "Each row adds up to 0, as it should. Check that the probabilities are the softmax of "
            "that row, and that the 1 is subtracted at that row's own class."
        )

    _check_array_function(env, "cross_entropy_backward", example, describe_values)


def _check_array_function(
    env: Env,
    name: str,
    example: ExpectedCall,
    describe_values: Callable[[np.ndarray], str],
) -> None:
    def compare_result(result: Any) -> None:
        compare_array(result, example, describe_values)

    check_call(env, name, example, compare_result)
