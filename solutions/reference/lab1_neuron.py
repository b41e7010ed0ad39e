"""Hidden inputs and expected results for lab 1's functions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

from neuronkit.checks import Env, Wrong
from neuronkit.lab1_neuron.checks.arguments import cube, identity
from neuronkit.lab1_neuron.checks.functions import check_by_hand, expect_result, get_earlier_names
from neuronkit.runtime.rpc import record_requests
from reference import hidden_rng
from reference.lab1_neuron_stubs import STUBS

Layer = tuple[np.ndarray, np.ndarray, Callable[..., Any]]
# `neuron` precedes the activations, so its cases use only those that are no answer.
ACTIVATIONS: dict[str, Callable[..., Any]] = {
    "identity": identity,
    "cube": cube,
    "arctan": np.arctan,
    **STUBS,
}
# Around each magnitude at which a formula saturates, is commonly clipped, or overflows.
LARGE_MAGNITUDE_BOUNDS = (6, 8, 12, 20, 40, 100, 360, 700, 750, 1000)


@dataclass(frozen=True)
class Call:
    """A call of the student's function `name`, and its expected result."""

    name: str
    args: tuple[Any, ...]
    gives: Any
    kwargs: dict[str, Any] = field(default_factory=dict)


def expect_calls(env: Env, *calls: Call, unchanged: bool = False) -> None:
    """Check `calls` of one function, with stubs for earlier answers, and the by-hand rule."""
    name = calls[0].name
    stubs = {earlier: STUBS[earlier] for earlier in get_earlier_names(name)}

    def expect_all(swap: dict[str, Any]) -> None:
        for call in calls:
            options = {"swap": swap, "unchanged": unchanged, **call.kwargs}
            expect_result(env, name, *call.args, gives=call.gives, **options)

    try:
        expect_all(stubs)
    except Wrong as wrong:
        if not stubs or wrong.kind not in ("failed", "error"):
            raise
        # A right answer may call the student's earlier answers with arguments that a stub lacks.
        with record_requests():  # the retry is not an output of the case
            try:
                expect_all({})
            except Wrong:
                raise wrong from None
        check_by_hand(env, name, include_earlier_answers=True)
    else:
        check_by_hand(env, name)


def _create_activation_call(name: str, z: Any, **kwargs: float) -> Call:
    return Call(name, (z,), STUBS[name](z, **kwargs), kwargs)


def _sample_inputs(topic: str) -> np.ndarray:
    """One value from each unit interval of -6 to 6, so that every seed covers the whole curve.

    The first is positive: `np.vectorize` takes its output type from the first result.
    """
    rng = hidden_rng(topic)
    values = rng.permutation(np.arange(-6, 6) + rng.uniform(0.1, 0.9, size=12))
    return np.roll(values, -np.argmax(values > 0))


@cache
def create_typical_call(name: str) -> Call:
    """Ordinary inputs, 0, and inputs near 0 that show a misplaced threshold."""
    small = hidden_rng(f"{name} small").uniform(0.3, 0.9, size=3) * [0.001, 0.01, 0.1]
    z = np.concatenate([-small, _sample_inputs(f"{name} everyday"), [0], small])
    return _create_activation_call(name, z)


@cache
def create_unchanged_call(name: str) -> Call:
    return _create_activation_call(name, _sample_inputs(f"{name} unchanged"))


@cache
def create_extreme_call(name: str) -> Call:
    """Large inputs among ordinary ones, which a step function or a ramp would get wrong."""
    bounds = LARGE_MAGNITUDE_BOUNDS
    large = np.append(1000.0, hidden_rng(f"{name} huge").uniform(bounds[:-1], bounds[1:]))
    z = np.concatenate([large, _sample_inputs(f"{name} extreme"), -large])
    return _create_activation_call(name, z)


@cache
def create_integer_call(name: str, *shape: int) -> Call:
    """24 integers in an array of `shape`. As in `_sample_inputs`, the first is positive."""
    z = hidden_rng(f"{name} block").permutation(np.arange(24) % 9 - 4)
    return _create_activation_call(name, np.roll(z, -np.argmax(z > 0)).reshape(shape))


@cache
def create_scalar_calls(name: str) -> list[Call]:
    """A negative float and a positive int."""
    rng = hidden_rng(f"{name} number")
    inputs = float(rng.uniform(-2, -0.5)), int(rng.integers(1, 4))
    return [_create_activation_call(name, z) for z in inputs]


@cache
def create_alpha_calls() -> list[Call]:
    """An ordinary `alpha`, and both ends of its range."""
    z = _sample_inputs("alpha scores")
    alphas = float(hidden_rng("alpha").uniform(0.1, 0.4)), 0.0, 1.0
    return [_create_activation_call("leaky_relu", z, alpha=alpha) for alpha in alphas]


@cache
def create_softmax_call(*shape: int) -> Call:
    return _create_activation_call("softmax", _sample_inputs("softmax table").reshape(shape) / 2)


@cache
def create_softmax_extreme_call() -> Call:
    """Rows near 1000, near -1000 and at both, so that only the row's maximum is a safe shift."""
    offsets = np.array([[997] * 6, [-997] * 6, [-997, -997, 997, 997, -997, -997]])
    logits = np.resize(_sample_inputs("softmax far"), offsets.shape) / 2
    return _create_activation_call("softmax", logits + offsets)


def _sample_network(
    row_count: int, sizes: Sequence[int], activations: Sequence[str]
) -> tuple[np.ndarray, list[Layer]]:
    rng = hidden_rng(f"network {row_count} {sizes} {activations}")

    def sample_array(*shape: int) -> np.ndarray:
        # Never near zero, so that an omitted weight or bias always changes the result.
        return np.asarray(rng.uniform(0.3, 1, shape) * rng.choice([-1, 1], shape))

    return sample_array(row_count, sizes[0]), [
        (sample_array(neuron_count, input_count), sample_array(neuron_count), ACTIVATIONS[name])
        for (input_count, neuron_count), name in zip(pairwise(sizes), activations, strict=True)
    ]


@cache
def create_neuron_call(input_count: int, activation: str, sign: int) -> Call:
    """A call whose pre-activation has this `sign`."""
    X, [(W, biases, f)] = _sample_network(1, (input_count, 1), (activation,))
    factor = sign * np.sign(X[0] @ W[0] + biases[0])
    args = X[0], factor * W[0], float(factor * biases[0]), f
    return Call("neuron", args, STUBS["neuron"](*args))


@cache
def create_layer_call(row_count: int, input_count: int, neuron_count: int, activation: str) -> Call:
    X, [layer] = _sample_network(row_count, (input_count, neuron_count), (activation,))
    return Call("layer", (X, *layer), STUBS["layer"](X, *layer))


@cache
def create_mlp_call(row_count: int, sizes: tuple[int, ...], activations: tuple[str, ...]) -> Call:
    X, layers = _sample_network(row_count, sizes, activations)
    outputs = X
    for layer in layers:
        outputs = STUBS["layer"](outputs, *layer)
    return Call("mlp", (X, layers), outputs)
