"""The inputs of the public cases, small enough to work by hand, and their expected results."""

from typing import Any

import numpy as np

from neuronkit.checks import stub
from neuronkit.lab6_backprop.checks.calls import ExpectedCall
from neuronkit.lab6_backprop.probes import Layers


def _create_example(expected: Any, **arguments: Any) -> ExpectedCall:
    """An example in which each list of numbers, at any depth, becomes a float array."""
    return ExpectedCall(
        {name: _convert(value) for name, value in arguments.items()}, _convert(expected)
    )


def _convert(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_convert, value))
    if isinstance(value, list):
        return list(map(_convert, value)) if isinstance(value[0], tuple) else np.array(value, float)
    return value


@stub
def parabola_gradient(w: float) -> float:
    return 2 * (w - 3)


@stub
def multiply_entries(x: np.ndarray) -> float:
    return float(np.prod(x))


@stub
def add_cubes_and_product(x: np.ndarray) -> float:
    return float(np.sum(np.power(x, 3)) + np.prod(x))


@stub
def subtract_gradients(layers: Layers, gradients: Layers) -> list[tuple[np.ndarray, ...]]:
    return [tuple(map(np.subtract, *pair)) for pair in zip(layers, gradients, strict=True)]


DESCENT = _create_example(
    [11, 9.4, 8.12, 7.096], gradient=parabola_gradient, w=11.0, learning_rate=0.1, step_count=3
)
DESCENT_OVERSHOOT = _create_example(
    [-1, 5, 2, 3.5, 2.75], gradient=parabola_gradient, w=-1.0, learning_rate=0.75, step_count=4
)

NUMERICAL_VECTOR = _create_example([-15, 10, -6], f=multiply_entries, x=[2, -3, 5])
NUMERICAL_MATRIX = _create_example([[-6, -3], [6, -2]], f=multiply_entries, x=[[1, 2], [-1, 3]])
NUMERICAL_LARGE_STEP = _create_example(
    [9.25, 15.25, 29.25], f=add_cubes_and_product, x=[1, 2, 3], h=0.5
)

LINEAR_SQUARE = _create_example(
    ([[7, 15], [0, -5]], [4, 1], [[10, 5], [2, -6]]),
    dZ=[[1, 2], [3, -1]],
    X=[[1, 0], [2, 5]],
    W=[[2, -1], [4, 3]],
)
LINEAR_ONE_NEURON = _create_example(
    ([[13, -4]], [3], [[2, -3], [-4, 6], [8, -12]]),
    dZ=[[1], [-2], [4]],
    X=[[1, 2], [0, 1], [3, -1]],
    W=[[2, -3]],
)
RELU = _create_example(
    [[0.5, 0, -3, 0], [0, 7, 0, 2]],
    dH=[[0.5, 4, -3, 8], [-2, 7, 6, 2]],
    Z=[[2, -1, 3, 0], [-5, 0.01, -0.01, 4]],
)

MSE = _create_example(
    [[1, -0.5], [0, 2.5]], predictions=[[3, 1], [-2, 4]], targets=[[1, 2], [-2, -1]]
)
BINARY = _create_example(
    [[-0.125, 0.220199], [-0.182765, 0.0118565]], logits=[[0, 2], [-1, -3]], labels=[[1, 0], [1, 0]]
)
BINARY_EXTREME = _create_example(
    [[0.25, -0.25], [0, 0]], logits=[[1000, -1000], [1000, -1000]], labels=[[0, 1], [1, 0]]
)
CLASSES = _create_example(
    [[0.166667, -0.333333, 0.166667], [-0.377636, 0.33262, 0.0450153]],
    logits=[[0, 0, 0], [1, 2, 0]],
    classes=np.array([1, 0]),
)
CLASSES_EXTREME = _create_example(
    [[0.5, -0.5, 0], [0.25, -0.25, 0]],
    logits=[[1000, 0, -1000], [-900, -900, -1000]],
    classes=np.array([1, 1]),
)

_FIRST_LAYER = ([[1, -1], [2, 1]], [0.5, -1])
_TWO_LAYERS = [_FIRST_LAYER, ([[2, -1]], [1])]
_TWO_LAYER_CACHE = [([[1, 2], [2, -1]], [[-0.5, 3], [3.5, 2]]), ([[0, 3], [3.5, 2]], [[-2], [6]])]
_THREE_LAYERS = [_FIRST_LAYER, ([[1, 2], [3, -1]], [-1, 1]), ([[-1, 2]], [2])]
_THREE_LAYER_CACHE = [
    _TWO_LAYER_CACHE[0],
    ([[0, 3], [3.5, 2]], [[5, -2], [6.5, 9.5]]),
    ([[5, 0], [6.5, 9.5]], [[-3], [14.5]]),
]
_TWO_LAYER_GRADIENTS = [([[-8, 4], [3, -4]], [-4, 1]), ([[-7, -1]], [-1])]

FORWARD_TWO_LAYERS = _create_example(
    ([[-2], [6]], _TWO_LAYER_CACHE), X=[[1, 2], [2, -1]], layers=_TWO_LAYERS
)
FORWARD_THREE_LAYERS = _create_example(
    ([[-3], [14.5]], _THREE_LAYER_CACHE), X=[[1, 2], [2, -1]], layers=_THREE_LAYERS
)
BACKWARD_TWO_LAYERS = _create_example(
    _TWO_LAYER_GRADIENTS, dlogits=[[1], [-2]], cache=_TWO_LAYER_CACHE, layers=_TWO_LAYERS
)
BACKWARD_THREE_LAYERS = _create_example(
    [([[-10, 5], [4, -12]], [-5, 0]), ([[3.5, -4], [-7, -4]], [-1, -2]), ([[3.5, -9.5]], [1])],
    dlogits=[[2], [-1]],
    cache=_THREE_LAYER_CACHE,
    layers=_THREE_LAYERS,
)

SGD_STEP = _create_example(
    [([[1.8, -1.4], [1.7, 1.4]], [0.9, -1.1]), ([[2.7, -0.9]], [1.1])],
    layers=_TWO_LAYERS,
    gradients=_TWO_LAYER_GRADIENTS,
    learning_rate=0.1,
)
MOMENTUM_STEP = _create_example(
    (
        [([[1.4, -1.4], [2.1, 1.2]], [0.82, -1.26]), ([[2.3, -1.7]], [1.5])],
        [([[-4, 4], [-1, -2]], [-3.2, 2.6]), ([[-3, 7]], [-5])],
    ),
    layers=_TWO_LAYERS,
    gradients=_TWO_LAYER_GRADIENTS,
    velocities=[([[5, 0], [-5, 2.5]], [1, 2]), ([[5, 10]], [-5])],
    learning_rate=0.1,
    momentum=0.8,
)

_TRAINING_ARGUMENTS = {
    "layers": [([[1, -1]], [0.5])],
    "X": [[1, 2], [2, -1], [0, 1], [-1, 0], [1, 1]],
    "y": [[1], [0], [0], [1], [1]],
    "batch_size": 2,
}
EPOCH = _create_example(
    ([([[0.546938, 0.262655]], [0.732569])], [2.251914, 0.816911, 0.612911]),
    **_TRAINING_ARGUMENTS,
    update=subtract_gradients,
)
MODULE = _create_example(
    [[-2], [8]],
    X=[[1, 2], [2, -1]],
    layers=[([[1, -1], [2, 1], [0, -1]], [0.5, -1, 1]), ([[2, -1, 1]], [1])],
)
MODULE_TRAINING = _create_example(
    (
        [([[-1.073672, 2.067902]], [0.442581])],
        [2.251914, 0.753386, 0.468566, 0.475745, 1.095833, 0.265438],
    ),
    **_TRAINING_ARGUMENTS,
    learning_rate=0.5,
    momentum=0.9,
    epoch_count=2,
)

GRAPH_CHAIN = ExpectedCall(
    {"graph": [2.0, -3.0, ("*", 0, 1), 10.0, ("+", 2, 3), 5.0, ("*", 4, 5)]},
    ([2, -3, -6, 10, 4, 5, 20], [-15, 10, 5, 5, 5, 4, 1]),
)
GRAPH_RELU = ExpectedCall(
    {"graph": [0.5, -2.0, ("relu", 0), ("relu", 1), ("+", 2, 3), -3.0, ("*", 4, 5)]},
    ([0.5, -2, 0.5, 0, 0.5, -3, -1.5], [-3, 0, -3, -3, -3, 0.5, 1]),
)
GRAPH_REUSE = ExpectedCall(
    {"graph": [3.0, ("*", 0, 0), ("+", 1, 1), ("+", 2, 0), ("+", 1, 3)]},
    ([3, 9, 18, 21, 30], [19, 3, 1, 1, 1]),
)
