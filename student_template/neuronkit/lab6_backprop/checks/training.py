"""Checks of the two update rules and of the epoch loop."""

from functools import partial
from typing import Any

import numpy as np

from neuronkit.checks import Check, Expected, close, is_proportional
from neuronkit.lab6_backprop.checks.calls import ATOL, ExpectedCall, create_checks, label_layers


def label_parameters(
    example: ExpectedCall, expected: Any, advice: str, graded: tuple[bool, bool] = (True, True)
) -> Expected:
    """`W` and `b` of each layer after training. `advice` ends the hint of each."""

    def describe_step(index: int, position: int, actual: np.ndarray) -> str:
        initial = example.arguments["layers"][index][position]
        observation = _compare_steps(actual - initial, expected[index][position] - initial)
        return f"{observation} {advice}".strip()

    def get_options(index: int, position: int) -> dict[str, Any]:
        options = {"graded": graded[position], "rank": 1 if graded[position] else 2}
        return {"advice": partial(describe_step, index, position), **options}

    return label_layers(expected, "The list of layers", ("W", "b"), get_options)


def _compare_steps(step: np.ndarray, expected_step: np.ndarray) -> str:
    if not step.any():
        return "It still has its starting value."
    if not is_proportional(step, expected_step):
        return ""
    if np.vdot(step, expected_step) < 0:
        return "It moved uphill."
    is_too_far = np.abs(step).max() > np.abs(expected_step).max()
    return f"It moved in the right direction, but {'too far' if is_too_far else 'not far enough'}."


def label_losses(expected: Any, graded: bool = True) -> Expected:
    def describe_losses(losses: np.ndarray) -> str:
        if close(losses[0], expected[0], atol=ATOL):
            return (
                "The first loss is right, so look at the updates, and at which rows and weights "
                "the later minibatches use."
            )
        return (
            "Even the first is wrong. It should be the mean binary cross-entropy of the first "
            "minibatch, from its logits and labels, before any update."
        )

    form = "a flat list of one number per minibatch. None is empty, and the last may be shorter"
    return Expected(expected, "The list of losses", describe_losses, form, graded)


def check_sgd_step(example: ExpectedCall, only: str = "", unchanged: bool = False) -> list[Check]:
    """`only` is "W" or "b", to grade those arrays alone."""
    advice = "Each parameter should move by the learning rate times its own gradient."
    gives = label_parameters(example, example.expected, advice, (only != "b", only != "W"))
    return create_checks("sgd_step", example, gives, unchanged)


def check_momentum_step(
    example: ExpectedCall, only: str = "", unchanged: bool = False
) -> list[Check]:
    """`only` is "layers" or "velocities", to grade that part alone."""
    advice = "Each parameter should move by the learning rate times its new velocity."
    layers = label_parameters(example, example.expected[0], advice, (only != "velocities",) * 2)
    options = {
        "advice": "It should be the old velocity times the momentum, plus the whole gradient.",
        "graded": only != "layers",
    }
    label = "The list of velocities"
    velocities = label_layers(example.expected[1], label, ("vW", "vb"), lambda *_: options)
    gives = Expected((layers, velocities), form="`(layers, velocities)`")
    return create_checks("momentum_step", example, gives, unchanged)


def check_train_epoch(example: ExpectedCall, only: str = "") -> list[Check]:
    """`only` is "layers" or "losses", to grade that part alone."""
    advice = (
        "Each minibatch needs one update, from the gradients of its own rows at the latest layers, "
        "and the result of the last update is returned."
    )
    layers = label_parameters(example, example.expected[0], advice, (only != "losses",) * 2)
    losses = label_losses(example.expected[1], graded=only != "layers")
    return create_checks(
        "train_epoch", example, Expected((layers, losses), form="`(layers, losses)`")
    )
