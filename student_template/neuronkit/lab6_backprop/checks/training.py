"""Checks of the two update rules and of the epoch loop."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from neuronkit.checks import Env, Wrong, numbers
from neuronkit.lab6_backprop.checks.comparison import (
    ExpectedCall,
    Part,
    Stubs,
    check_call,
    compare_parts,
    compare_selection,
    is_match,
    is_proportional,
    unpack_layers,
    unpack_sequence,
)


def list_parameter_parts(
    actual: Any, example: ExpectedCall, expected: Any, advice: str
) -> list[Part]:
    """`W` and `b` of each layer after training. `advice` ends the hint of each."""
    layers = unpack_layers(actual, expected, "The list of layers", ("W", "b"))
    parts = []
    for layer, initial_layer in zip(layers, example.arguments["layers"], strict=True):
        for part, initial in zip(layer, initial_layer, strict=True):
            observation = _describe_step(part, initial)
            hint = f"{observation} {advice}".strip()
            parts.append(replace(part, advice=hint, describe_relation=False))
    return parts


def _describe_step(part: Part, initial: np.ndarray) -> str:
    """How the change of a parameter from `initial` relates to the expected change."""
    try:
        step = numbers(part.actual, part.label, initial.shape) - initial
    except Wrong:
        return "It is no longer an array of the shape that it had."
    expected_step = part.expected - initial
    if not step.any():
        return "It still has its starting value."
    if not is_proportional(step, expected_step):
        return ""
    if np.vdot(step, expected_step) < 0:
        return "It moved uphill."
    is_too_far = np.abs(step).max() > np.abs(expected_step).max()
    return f"It moved in the right direction, but {'too far' if is_too_far else 'not far enough'}."


def create_losses_part(actual: Any, expected: Any) -> Part:
    """The list of minibatch losses, with advice on where it first differs."""
    try:
        losses = numbers(actual, "The losses")
    except Wrong:
        losses = None
    if losses is None or losses.ndim != 1:
        advice = "It should be a flat list, with one number for each minibatch."
    elif len(losses) != len(expected):
        advice = (
            f"It has too {'many' if len(losses) > len(expected) else 'few'} entries. There is one "
            "for each minibatch, a shorter last one included."
        )
    elif not np.isfinite(losses).all():
        advice = "It holds `nan` or `inf`. Is a minibatch empty, or is a logarithm given 0?"
    elif is_match(losses[0], expected[0]):
        advice = (
            "The first loss is right, so look at the updates, and at which rows and weights the "
            "later minibatches use."
        )
    else:
        advice = (
            "Even the first is wrong. It should be the mean binary cross-entropy of the first "
            "minibatch, from its logits and labels, before any update."
        )
    return Part("The list of losses", actual, expected, advice, describe_relation=False)


def check_sgd_step(
    env: Env, example: ExpectedCall, only: str = "", unchanged: bool = False
) -> None:
    """`only` is "W" or "b", to ignore the other."""

    def compare_layers(result: Any) -> None:
        advice = "Each parameter should move by the learning rate times its own gradient."
        parts = list_parameter_parts(result, example, example.expected, advice)
        compare_parts({"": parts, "W": parts[::2], "b": parts[1::2]}[only])

    check_call(env, "sgd_step", example, compare_layers, unchanged=unchanged)


def check_momentum_step(
    env: Env, example: ExpectedCall, only: str = "", unchanged: bool = False, stubs: Stubs = None
) -> None:
    """`only` is "layers" or "velocities", to ignore the other."""
    expected_layers, expected_velocities = example.expected

    def list_parts(result: Any, only: str) -> list[Part]:
        form = "`(layers, velocities)`"
        layers, velocities = unpack_sequence(result, example.expected, "The result", form)
        parts = []
        if only != "layers":
            advice = "It should be the old velocity times the momentum, plus the whole gradient."
            label = "The list of velocities"
            pairs = unpack_layers(velocities, expected_velocities, label, ("vW", "vb"))
            parts += [replace(part, advice=advice) for pair in pairs for part in pair]
        if only != "velocities":
            advice = "Each parameter should move by the learning rate times its new velocity."
            parts += list_parameter_parts(layers, example, expected_layers, advice)
        return parts

    def compare_result(result: Any) -> None:
        compare_selection(partial(list_parts, result), only)

    check_call(env, "momentum_step", example, compare_result, stubs=stubs, unchanged=unchanged)


def check_train_epoch(env: Env, example: ExpectedCall, only: str = "", stubs: Stubs = None) -> None:
    """`only` is "layers" or "losses", to ignore the other."""
    expected_layers, expected_losses = example.expected

    def list_parts(result: Any, only: str) -> list[Part]:
        layers, losses = unpack_sequence(
            result, example.expected, "The result", "`(layers, losses)`"
        )
        parts = []
        if only != "layers":
            parts.append(create_losses_part(losses, expected_losses))
        if only != "losses":
            advice = (
                "Each minibatch needs one update, from the gradients of its own rows at the latest "
                "layers, and the result of the last update is returned."
            )
            parts += list_parameter_parts(layers, example, expected_layers, advice)
        return parts

    def compare_result(result: Any) -> None:
        compare_selection(partial(list_parts, result), only)

    check_call(env, "train_epoch", example, compare_result, stubs=stubs)
