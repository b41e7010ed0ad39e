"""Hidden inputs and expected values for lab 3's functions.

Expected derivatives are central differences of the activations, never the solution's formulas.
The tests compare them with autograd, so that grading does not have to import PyTorch.
"""

from collections.abc import Callable
from functools import cache

import numpy as np

from neuronkit.checks import MODIFIED_INPUT_HINT, Env, Wrong, stub
from neuronkit.lab3_slopes.activations import STEP_SIZE, estimate_derivative, normal_cdf, sigmoid
from neuronkit.lab3_slopes.checks.derivation import Targets, estimate_targets
from neuronkit.lab3_slopes.checks.derivatives import (
    expect_derivative,
    expect_one_sided_derivative,
)
from reference import hidden_rng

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
def tanh_slope(z: np.ndarray) -> np.ndarray:
    return np.asarray((1 - np.tanh(z)) * (1 + np.tanh(z)))


@stub
def relu_slope(z: np.ndarray) -> np.ndarray:
    return np.asarray(np.heaviside(z, 0))


# By activation, the earlier answers that its derivative may call.
STUBS = {
    "tanh": {"sigmoid_slope": sigmoid_slope},
    "leaky ReLU": {"relu_slope": relu_slope},
    "SiLU": {"sigmoid_slope": sigmoid_slope, "tanh_slope": tanh_slope},
    "GELU": {"sigmoid_slope": sigmoid_slope, "tanh_slope": tanh_slope},
}


@cache
def sample_points(topic: str, count: int = 12) -> np.ndarray:
    """Secret points in (-3, 3), one in each of `count` equal intervals."""
    return (np.arange(count) + hidden_rng(topic).uniform(0.1, 0.9, count)) * 6 / count - 3


@cache
def make_derivation_targets() -> Targets:
    return estimate_targets(sample_points("derivation"))


@cache
def make_derivative_case(
    activation: str, *, is_extreme: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    z = 2 * hidden_rng(activation).permutation(sample_points(activation, 24)).reshape(2, 3, 4)
    if activation in ("SiLU", "GELU"):
        z[0, 0, 1] = 0  # tells the two terms of the product rule apart
    if is_extreme:
        z = np.array([-1000, -750, -40, -9, z.flat[0] / 6, 0, 9, 40, 750, 1000])
    return z, estimate_derivative(ACTIVATIONS[activation], z)


def check_derivative(env: Env, activation: str, *, is_extreme: bool = False) -> None:
    z, expected = make_derivative_case(activation, is_extreme=is_extreme)
    expect_derivative(env, ANSWER_NAMES[activation], z, gives=expected, swap=STUBS.get(activation))


@cache
def make_leaky_relu_case() -> tuple[np.ndarray, float, np.ndarray]:
    """z, alpha and the derivative. z starts negative here, and positive in `make_kink_case`."""
    z = sample_points("leaky alpha").reshape(3, 4)
    alpha = float(hidden_rng("alpha").uniform(0.55, 0.9))
    return z, alpha, estimate_derivative(lambda z: ACTIVATIONS["leaky ReLU"](z, alpha), z)


def check_leaky_alpha(env: Env) -> None:
    z, alpha, expected = make_leaky_relu_case()
    expect_derivative(env, "leaky_relu_slope", z, alpha, gives=expected, swap=STUBS["leaky ReLU"])


@cache
def make_kink_case(activation: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Points that include the kink, and the derivatives from the left and from the right."""
    z = np.array([*sample_points("kink", 4)[::-1], 500, -500, NEAR_ZERO, -NEAR_ZERO, 0])
    # Each half is a straight line, so any point of a half has that half's derivative.
    negative, positive = estimate_derivative(ACTIVATIONS[activation], np.array([-2, 2]) * STEP_SIZE)
    return z, np.where(z <= 0, negative, positive), np.where(z < 0, negative, positive)


def check_kink(env: Env, activation: str) -> None:
    z, left, right = make_kink_case(activation)
    name, swap = ANSWER_NAMES[activation], STUBS.get(activation)
    expect_one_sided_derivative(env, name, z, left=left, right=right, swap=swap)


def check_inputs_unchanged(env: Env, *activations: str) -> None:
    """Pass if no derivative modifies `z`, and at least one is right and written by hand."""
    failures = []
    for activation in activations:
        z, expected = make_derivative_case(activation)
        try:
            expect_derivative(
                env,
                ANSWER_NAMES[activation],
                z,
                gives=expected,
                swap=STUBS.get(activation),
                unchanged=True,
            )
        except Wrong as wrong:
            if wrong.hint == MODIFIED_INPUT_HINT:
                raise
            failures.append(wrong)
    if len(failures) == len(activations):
        raise failures[-1]


@cache
def make_layer_case(
    activation: str, input_count: int, neuron_count: int
) -> tuple[tuple[np.ndarray, np.ndarray, np.ndarray], np.ndarray]:
    """The G, W and Z of one layer, and the gradient at its inputs."""
    rng = hidden_rng(f"step back {activation}")
    X = rng.normal(size=(5, input_count))
    W, G = rng.normal(size=(neuron_count, input_count)), rng.normal(size=(5, neuron_count))
    Z = X @ W.T
    Z += 0.01 * np.sign(Z)  # a bias that keeps every central difference off the kink

    def compute_losses(input_change: np.ndarray) -> np.ndarray:
        """Entry (i, j) is photo i's loss after `input_change[j]` is added to its input j."""
        changed = Z[:, None] + input_change[:, None] * W.T
        return np.asarray((G[:, None] * ACTIVATIONS[activation](changed)).sum(axis=-1))

    return (G, W, Z), estimate_derivative(compute_losses, np.zeros(input_count))


@cache
def make_dead_neuron_case(*, is_borderline: bool) -> tuple[np.ndarray, np.ndarray]:
    """Pre-activations for a chosen set of dead neurons, and that set as a mask.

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
        return Z, is_dead
    for active_count, neuron in enumerate(np.flatnonzero(~is_dead)):
        Z[rng.permutation(photo_count)[: max(active_count, 1)], neuron] *= -1
    return Z, is_dead
