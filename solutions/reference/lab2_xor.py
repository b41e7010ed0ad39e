"""Hidden inputs for lab 2's functions, with the expected results."""

import functools
import math

import numpy as np

from neuronkit.lab2_xor.networks import Network
from reference import hidden_rng

TINY = 2**-12  # still exact in float32 beside the other terms of a pre-activation


def compute_weighted_sum(row: np.ndarray, weights: np.ndarray, bias: float) -> float:
    return math.fsum([*(row * weights), bias])


def apply_layer(row: np.ndarray, W: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.array([compute_weighted_sum(row, *neuron) for neuron in zip(W, b, strict=True)])


def sigmoid(z: np.ndarray) -> np.ndarray:
    return np.asarray((1 + np.tanh(z / 2)) / 2)


def compute_forward_pass(
    network: Network, X: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The hidden values, logits and outputs, computed one neuron at a time."""
    hidden = np.array([apply_layer(row, network.W, network.b).clip(min=0) for row in X])
    logits = np.array([compute_weighted_sum(row, network.v, float(network.c)) for row in hidden])
    return hidden, logits, sigmoid(logits)


@functools.cache
def make_threshold_case(
    input_count: int, *, has_ties: bool
) -> tuple[np.ndarray, np.ndarray, float, np.ndarray]:
    """X, w, b and the outputs. Rows are built from pre-activations that are exact in binary."""
    rng = hidden_rng(f"lab2 fires {input_count}")
    bias = (int(rng.integers(5, 9)) + 0.5) * (-1 if has_ties else 1)
    near_zero = [0, 0] if has_ties else [-1, -TINY, TINY, 1]
    pre_activations = rng.permutation([-9, -3, -0.5, 0.25, 2, 9.5, 20, *near_zero])
    w = np.append(rng.choice([1.5, 2.5], input_count - 1) * (-1) ** np.arange(1, input_count), 1.0)
    X = rng.integers(-4, 5, size=(len(pre_activations), input_count)).astype(float)
    X[:, -1] += pre_activations - X @ w - bias
    return X, w, bias, pre_activations > 0


@functools.cache
def make_network_case() -> tuple[Network, np.ndarray, np.ndarray]:
    """A 2-2-1 network, inputs and its outputs."""
    rng = hidden_rng("lab2 sequential")
    network = Network.from_values(*(rng.uniform(-1.5, 1.5, shape) for shape in ((2, 2), 2, 2, ())))
    X = rng.normal(scale=2, size=(8, 2))
    return network, X, compute_forward_pass(network, X)[2]


@functools.cache
def make_stacked_layers(
    input_count: int, hidden_size: int, output_count: int
) -> tuple[list[np.ndarray], np.ndarray, np.ndarray]:
    """Two linear layers, and the W and b that their outputs for 0 and the unit vectors imply."""
    rng = hidden_rng(f"lab2 collapse {input_count} {hidden_size} {output_count}")
    shapes = ((hidden_size, input_count), hidden_size, (output_count, hidden_size), output_count)
    W1, b1, W2, b2 = (rng.normal(size=shape) for shape in shapes)
    inputs = (np.zeros(input_count), *np.eye(input_count))
    b, *responses = (apply_layer(apply_layer(x, W1, b1), W2, b2) for x in inputs)
    return [W1, b1, W2, b2], (np.array(responses) - b).T, b


@functools.cache
def make_interpolation_case(
    point_count: int, *, is_even: bool, from_origin: bool
) -> tuple[np.ndarray, np.ndarray]:
    rng = hidden_rng(f"lab2 dots {point_count}")
    xs = np.cumsum(np.ones(point_count) if is_even else rng.uniform(0.3, 2.5, point_count))
    ys = rng.uniform(1, 5, point_count)
    return (xs - xs[0], ys - ys[0]) if from_origin else (xs - 6, ys - ys[0] - 1.5)
