"""Checks of gradient descent on one weight, and of the central difference."""

import numpy as np

from neuronkit.checks import Check, Expected, close
from neuronkit.lab6_backprop.checks.calls import ATOL, ExpectedCall, create_checks


def check_gradient_descent(example: ExpectedCall) -> list[Check]:
    expected = example.expected

    def describe_path(path: np.ndarray) -> str:
        if not close(path[0], expected[0], atol=ATOL):
            return "The list has the right length, but its first weight is not the start."
        if close(path[1], expected[1], atol=ATOL):
            return (
                "The first step is right, and a later one is wrong. Each step starts from the "
                "latest weight, with the gradient there and the same learning rate."
            )
        if close(path[1], path[0], atol=ATOL):
            return "The second weight in the list is still the start. Is the new weight stored?"
        if (path[1] - path[0]) * (expected[1] - expected[0]) < 0:
            return "The first step goes uphill. Check the sign of the update."
        return (
            "The first step has the wrong size. It should be the learning rate times the gradient."
        )

    form = "a flat list of weights: the start, then one for each step"
    return create_checks("gradient_descent", example, Expected(expected, "", describe_path, form))


def check_numerical_gradient(example: ExpectedCall, unchanged: bool = False) -> list[Check]:
    def describe_gradient(gradient: np.ndarray) -> str:
        if close(gradient.flat[0], example.expected.flat[0], atol=ATOL):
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

    gives = Expected(example.expected, advice=describe_gradient)
    return create_checks("numerical_gradient", example, gives, unchanged)
