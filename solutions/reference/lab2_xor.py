"""Hidden inputs for lab 2's functions, with the expected results."""

import numpy as np

from neuronkit.checks import Call
from neuronkit.lab2_xor.checks.functions import check_collapse, check_fires, check_join_dots
from neuronkit.lab2_xor.networks import Network
from reference import hidden_rng

EPSILON = 2**-12  # still exact in float32 beside the other terms of a pre-activation


def sigmoid(z: np.ndarray) -> np.ndarray:
    return np.asarray((1 + np.tanh(z / 2)) / 2)


def check_random_neuron(input_count: int, *, has_ties: bool) -> Call:
    """The rows of X are built from pre-activations that are exact in binary."""
    rng = hidden_rng(f"lab2 fires {input_count}")
    bias = (int(rng.integers(5, 9)) + 0.5) * (-1 if has_ties else 1)
    near_zero = [0, 0] if has_ties else [-1, -EPSILON, EPSILON, 1]
    pre_activations = rng.permutation([-9, -3, -0.5, 0.25, 2, 9.5, 20, *near_zero])
    w = np.append(rng.choice([1.5, 2.5], input_count - 1) * (-1) ** np.arange(1, input_count), 1.0)
    X = rng.integers(-4, 5, size=(len(pre_activations), input_count)).astype(float)
    X[:, -1] += pre_activations - X @ w - bias
    return check_fires(X, w, bias, gives=pre_activations > 0)


def create_network_case() -> tuple[Network, np.ndarray, np.ndarray]:
    """A 2-2-1 network, inputs and its outputs."""
    rng = hidden_rng("lab2 sequential")
    network = Network.from_values(*(rng.uniform(-1.5, 1.5, shape) for shape in ((2, 2), 2, 2, ())))
    X = rng.normal(scale=2, size=(8, 2))
    return network, X, sigmoid(network.compute_logits(X))


def check_random_layers(input_count: int, hidden_size: int, output_count: int, graded: str) -> Call:
    """The expected W and b follow from the layers' outputs for 0 and for the unit vectors."""
    rng = hidden_rng(f"lab2 collapse {input_count} {hidden_size} {output_count}")
    shapes = ((hidden_size, input_count), hidden_size, (output_count, hidden_size), output_count)
    W1, b1, W2, b2 = layers = [rng.normal(size=shape) for shape in shapes]
    b, *outputs = (W2 @ (W1 @ x + b1) + b2 for x in (np.zeros(input_count), *np.eye(input_count)))
    return check_collapse(layers, (np.array(outputs) - b).T, b, graded)


def check_random_points(point_count: int, *, is_even: bool, from_origin: bool) -> Call:
    rng = hidden_rng(f"lab2 dots {point_count}")
    xs = np.cumsum(np.ones(point_count) if is_even else rng.uniform(0.3, 2.5, point_count))
    ys = rng.uniform(1, 5, point_count)
    if from_origin:
        return check_join_dots(xs - xs[0], ys - ys[0])
    return check_join_dots(xs - 6, ys - ys[0] - 1.5)
