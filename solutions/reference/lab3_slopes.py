"""Hidden inputs and expected values for lab 3's functions.

Expected derivatives are central differences of the activations, never the solution's formulas.
The tests compare them with autograd, so that grading does not have to import PyTorch.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from neuronkit.checks import (
    MODIFIED_INPUT_HINT,
    AnyOf,
    Call,
    Check,
    Env,
    Solution,
    Wrong,
    run_checks,
    stub,
)
from neuronkit.lab3_slopes.activations import estimate_derivative, normal_cdf, sigmoid
from neuronkit.lab3_slopes.checks.derivatives import check_derivative
from neuronkit.lab3_slopes.checks.layers import check_dead_neurons, check_step_back
from reference import estimate_gradients, hidden_rng

Checks = tuple[Check, ...]
NEAR_ZERO = 1e-6
ACTIVATIONS: dict[str, Callable[..., np.ndarray]] = {
    "sigmoid": sigmoid,
    "tanh": np.tanh,
    "ReLU": lambda z: np.maximum(z, 0),
    "leaky ReLU": lambda z, alpha=0.01: np.maximum(z, alpha * z),
    "SiLU": lambda z: z * sigmoid(z),
    "GELU": lambda z: z * normal_cdf(z),
}
ANSWER_NAMES = {name: f"{name.lower().replace(' ', '_')}_slope" for name in ACTIVATIONS}


@stub
def sigmoid_slope(z: np.ndarray) -> np.ndarray:
    return np.asarray((1 - np.tanh(np.asarray(z) / 2) ** 2) / 4)


@stub
def relu_slope(z: np.ndarray) -> np.ndarray:
    return np.asarray(np.heaviside(z, 0))


# Working versions come from earlier questions only, and these two are in their caller's question.
SWAPS = {"tanh": {"sigmoid_slope": sigmoid_slope}, "leaky ReLU": {"relu_slope": relu_slope}}


def sample_points(topic: str, count: int = 12) -> np.ndarray:
    """Secret points in (-3, 3), one in each of `count` equal intervals."""
    return (np.arange(count) + hidden_rng(topic).uniform(0.1, 0.9, count)) * 6 / count - 3


def _check_activation(activation: str, z: np.ndarray, *alpha: float, **options: Any) -> Checks:
    options.setdefault(
        "gives", estimate_derivative(lambda z: ACTIVATIONS[activation](z, *alpha), z)
    )
    return check_derivative(
        ANSWER_NAMES[activation], z, *alpha, swap=SWAPS.get(activation), **options
    )


def check_random_inputs(activation: str, is_extreme: bool = False, **options: Any) -> Checks:
    z = 2 * hidden_rng(activation).permutation(sample_points(activation, 24)).reshape(2, 3, 4)
    if activation in ("SiLU", "GELU"):
        z[0, 0, 1] = 0  # tells the two terms of the product rule apart
    if is_extreme:
        z = np.array([-1000, -750, -40, -9, z.flat[0] / 6, 0, 9, 40, 750, 1000])
    return _check_activation(activation, z, **options)


def check_leaky_alpha() -> Checks:
    """z starts negative here, and positive in `check_kink`."""
    alpha = float(hidden_rng("alpha").uniform(0.55, 0.9))
    return _check_activation("leaky ReLU", sample_points("leaky alpha").reshape(3, 4), alpha)


def check_kink(activation: str) -> Checks:
    z = np.array([*sample_points("kink", 4)[::-1], 500, -500, NEAR_ZERO, -NEAR_ZERO, 0])
    # Each half is a straight line, so any point of a half has that half's derivative.
    negative, positive = estimate_derivative(ACTIVATIONS[activation], np.array([-1.0, 1.0]))
    left, right = np.where(z <= 0, negative, positive), np.where(z < 0, negative, positive)
    return _check_activation(activation, z, gives=AnyOf(left, right))


def verify_inputs_unchanged(env: Env, *activations: str) -> None:
    """Pass if no derivative modifies `z`, and at least one is right and written by hand."""
    failures = []
    for activation in activations:
        try:
            run_checks(env, *check_random_inputs(activation, unchanged=True))
        except Wrong as wrong:
            if wrong.hint == MODIFIED_INPUT_HINT:
                raise
            failures.append(wrong)
    if len(failures) == len(activations):
        raise failures[-1]


def check_layer(
    activation: str, input_count: int, neuron_count: int, unchanged: bool = False
) -> Call:
    rng = hidden_rng(f"step back {activation}")
    X = rng.normal(size=(5, input_count))
    W, G = rng.normal(size=(neuron_count, input_count)), rng.normal(size=(5, neuron_count))
    Z = X @ W.T
    Z += 0.01 * np.sign(Z)  # a bias that keeps every central difference off the kink
    (expected,) = estimate_gradients(
        lambda change: ACTIVATIONS[activation](Z + change @ W.T), 0 * X, upstream=G
    )
    return check_step_back(G, W, Z, Solution(ANSWER_NAMES[activation]), expected, unchanged)


def check_random_dead_neurons(*, is_borderline: bool) -> Call:
    """Choose the dead neurons first, then pre-activations to match.

    If `is_borderline`, every neuron reaches exactly 0, and each live one exceeds it once, barely.
    """
    rng = hidden_rng(f"dead {is_borderline}")
    photo_count, neuron_count = (8, 12) if is_borderline else (9, 14)
    is_dead = rng.permutation(neuron_count) < 4
    Z = -rng.uniform(0.1, 3, (photo_count, neuron_count))
    if is_borderline:
        Z[rng.integers(photo_count, size=neuron_count), np.arange(neuron_count)] = 0
        # Each photo is the only active one of some neuron, so no row can be skipped.
        Z[rng.permutation(photo_count), ~is_dead] = np.logspace(-12, -3, photo_count)
        return check_dead_neurons(Z, is_dead)
    for active_count, neuron in enumerate(np.flatnonzero(~is_dead)):
        Z[rng.permutation(photo_count)[: max(active_count, 1)], neuron] *= -1
    return check_dead_neurons(Z, is_dead)
