"""Checks of gradient descent on one weight, and of the central difference."""

from typing import Any

import numpy as np

from neuronkit.checks import Env, Wrong, format_value, numbers
from neuronkit.lab6_backprop.checks.comparison import (
    ExpectedCall,
    check_call,
    compare_array,
    is_match,
)


def check_gradient_descent(env: Env, example: ExpectedCall) -> None:
    def compare_path(result: Any) -> None:
        message = f"gave      {format_value(result)}\nexpected  {format_value(example.expected)}"
        raise Wrong(message, hint=_describe_path(result, example.expected))

    check_call(env, "gradient_descent", example, compare_path)


def _describe_path(result: Any, expected: np.ndarray) -> str:
    try:
        path = numbers(result, "The result")
    except Wrong:
        return "The result should be a flat list of numbers, and it holds something else."
    if path.ndim != 1:
        return "The result should be a flat list of weights: the start, then one for each step."
    if len(path) != len(expected):
        return (
            f"The list has too {'many' if len(path) > len(expected) else 'few'} weights. It needs "
            "the start, then one for each step."
        )
    if not is_match(path[0], expected[0]):
        return "The list has the right length, but its first weight is not the start."
    if is_match(path[1], expected[1]):
        return (
            "The first step is right, and a later one is wrong. Each step starts from the latest "
            "weight, with the gradient there and the same learning rate."
        )
    if is_match(path[1], path[0]):
        return "The second weight in the list is still the start. Is the new weight stored?"
    if (path[1] - path[0]) * (expected[1] - expected[0]) < 0:
        return "The first step goes uphill. Check the sign of the update."
    return "The first step has the wrong size. It should be the learning rate times the gradient."


def check_numerical_gradient(env: Env, example: ExpectedCall, unchanged: bool = False) -> None:
    def describe_values(gradient: np.ndarray) -> str:
        if is_match(gradient.flat[0], example.expected.flat[0]):
            return (
                "The first entry is right, and a later one is wrong. Each entry needs its turn, "
                "with all the others back at their original values."
            )
        if np.abs(gradient).max() > 1000 * np.abs(example.expected).max():
            return "The values are huge. Subtract the two values of `f` first, then divide."
        if "h" in example.arguments and np.abs(gradient - example.expected).max() < 0.5:
            return (
                "The values are near the right ones, but not the central difference for this `h`."
            )
        return (
            "Even the first entry is wrong. `f` needs the whole array twice, in its own shape, "
            "with only that entry moved: once up by `h` and once down."
        )

    def compare_gradient(result: Any) -> None:
        compare_array(result, example, describe_values)

    check_call(env, "numerical_gradient", example, compare_gradient, unchanged=unchanged)
