"""Checks of the backward functions of a linear layer, ReLU and the losses."""

import numpy as np

from neuronkit.checks import RTOL, AnyOf, Check, Expected, close
from neuronkit.lab6_backprop.checks.calls import ATOL, ExpectedCall, create_checks

LINEAR_ADVICE = {
    "dW": "It should have the shape of `W`, and add up gradient times input over the examples.",
    "db": "It should have an entry for each neuron: the sum of its gradient over the examples.",
    "dX": "It should have the shape of `X`, and add up gradient times weight over the neurons.",
}


def check_linear_backward(example: ExpectedCall, only: str = "") -> list[Check]:
    """With `only`, the other two gradients are not graded."""
    gradients = [
        Expected(array, f"`{name}`", advice, graded=only in ("", name), rank=name != only)
        for (name, advice), array in zip(LINEAR_ADVICE.items(), example.expected, strict=True)
    ]
    return create_checks("linear_backward", example, Expected(gradients, form="`(dW, db, dX)`"))


def check_relu_backward(example: ExpectedCall, unchanged: bool = False) -> list[Check]:
    """Where `Z` is 0, `example.expected` has 0, and the upstream gradient is accepted too."""
    dH, Z = example.arguments.values()

    def describe_gradient(dZ: np.ndarray) -> str:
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

    sides = AnyOf(example.expected, np.where(Z == 0, dH, example.expected))
    gives = Expected(sides, advice=describe_gradient)
    return create_checks("relu_backward", example, gives, unchanged)


def _describe_mse_gradient(gradient: np.ndarray) -> str:
    if gradient.min() >= 0:
        return "No entry is negative, but a prediction that is too low has a negative gradient."
    return (
        "The entries are not proportional to prediction minus target. Differentiate one squared "
        "difference, and check your brackets."
    )


def _describe_binary_gradient(gradient: np.ndarray) -> str:
    if np.abs(gradient).max() > 1 / gradient.size + ATOL:
        return (
            "An entry is larger than p - y over the number of entries can ever be. Is p a "
            "probability, and is the whole difference divided?"
        )
    return "The entries are not proportional to p - y, where p is each logit's own sigmoid."


def _describe_class_gradient(gradient: np.ndarray) -> str:
    if not close(gradient.sum(axis=1), np.zeros(len(gradient)), atol=ATOL):
        return (
            "A row of the gradient does not add up to 0. A row's probabilities add up to 1, and "
            "its right class takes exactly that away again."
        )
    return (
        "Each row adds up to 0, as it should. Check that the probabilities are the softmax of that "
        "row, and that the 1 is subtracted at that row's own class."
    )


def check_loss_backward(loss: str, example: ExpectedCall) -> list[Check]:
    advice = {
        "mse": _describe_mse_gradient,
        "binary_cross_entropy": _describe_binary_gradient,
        "cross_entropy": _describe_class_gradient,
    }[loss]
    return create_checks(f"{loss}_backward", example, Expected(example.expected, advice=advice))
