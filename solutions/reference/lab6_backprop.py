"""Hidden examples for lab 6's gradients. Autograd computes every expected gradient."""

from collections.abc import Callable, Sequence
from itertools import batched, pairwise
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from neuronkit.checks import Solution, stub
from neuronkit.lab6_backprop.checks.calls import ExpectedCall
from neuronkit.lab6_backprop.probes import Layers, flatten_layers
from reference import hidden_rng

# Two adjacent sizes are equal in the deepest network, so that a wrong index raises no exception.
LAYER_SIZES = {1: (3, 2), 2: (3, 4, 2), 4: (2, 4, 4, 3, 2)}
ROW_COUNT = 5


@torch.enable_grad()
def differentiate(
    function: Callable[..., torch.Tensor], *arrays: np.ndarray, upstream: Any = 1.0
) -> list[np.ndarray]:
    """The gradient of each of `arrays`, given the `upstream` gradient of `function(*arrays)`."""
    tensors = [torch.tensor(array, requires_grad=True) for array in arrays]
    (function(*tensors) * torch.tensor(upstream)).sum().backward()
    return [np.asarray(tensor.grad) for tensor in tensors]


def create_solved_example(name: str, arguments: dict[str, Any]) -> ExpectedCall:
    return ExpectedCall(arguments, Solution(name)(*arguments.values()))


def draw_layers(rng: np.random.Generator, sizes: Sequence[int]) -> Layers:
    return [
        (rng.normal(scale=0.8, size=(outputs, inputs)), rng.normal(scale=0.5, size=outputs))
        for inputs, outputs in pairwise(sizes)
    ]


def draw_network(topic: str, sizes: Sequence[int], row_count: int) -> tuple[np.ndarray, Layers]:
    """Inputs and layers for which each layer has both signs of pre-activation, in its first row.

    So a missing or an extra ReLU changes the result, whatever the course's seed is.
    """
    rng = hidden_rng(f"lab6 {topic}")
    while True:
        X, layers = rng.normal(size=(row_count, sizes[0])), draw_layers(rng, sizes)
        first_rows = [Z[0] for _, Z in Solution("mlp_forward")(X, layers)[1]]
        if all(row.min() < -0.1 and (row.max() > 0.1 or row.size == 1) for row in first_rows):
            return X, layers


@stub
def rippled_gradient(w: float) -> float:
    return float(w + np.cos(2 * w))


def create_descent_example(step_count: int) -> ExpectedCall:
    rng = hidden_rng("lab6 descent")
    arguments = {"gradient": rippled_gradient, "w": -rng.uniform(2, 2.5)}
    arguments |= {"learning_rate": rng.uniform(0.04, 0.08), "step_count": step_count}
    return create_solved_example("gradient_descent", arguments)


@stub
def coupled_cubic(x: np.ndarray) -> float:
    """Each derivative depends on every entry, so an entry that is not restored is noticed."""
    return float(np.sum(np.power(x, 3)) + np.sum(x) ** 2)


@stub
def weighted_sines(x: np.ndarray) -> float:
    """Depends on the shape of `x`, so a flattened argument is noticed."""
    return float(np.sum(np.sin(3 * np.cumsum(x, axis=-1))))


def create_numerical_example(shape: tuple[int, ...]) -> ExpectedCall:
    x = hidden_rng(f"lab6 numerical {shape}").normal(size=shape)
    (gradient,) = differentiate(lambda x: (3 * x.cumsum(-1)).sin().sum(), x)
    return ExpectedCall({"f": weighted_sines, "x": x}, gradient)


def create_step_example(h: float) -> ExpectedCall:
    """With a power of 2 as `h`, adding it to an entry and subtracting it again is exact."""
    x = hidden_rng("lab6 step").permutation(np.arange(-15, 16, 2))[:3] / 4
    (gradient,) = differentiate(lambda x: (x**3).sum() + x.sum() ** 2, x)
    # The central difference of a cube exceeds its derivative by exactly h squared.
    return ExpectedCall({"f": coupled_cubic, "x": x, "h": h}, gradient + h**2)


def create_linear_examples() -> list[ExpectedCall]:
    rng = hidden_rng("lab6 linear")
    examples = []
    for row_count, input_count, neuron_count in [(5, 4, 3), (1, 2, 3), (3, 2, 1)]:
        dZ = rng.normal(size=(row_count, neuron_count))
        X = rng.normal(size=(row_count, input_count))
        ((W, b),) = draw_layers(rng, (input_count, neuron_count))
        dX, dW, db = differentiate(functional.linear, X, W, b, upstream=dZ)
        examples.append(ExpectedCall({"dZ": dZ, "X": X, "W": W}, (dW, db, dX)))
    return examples


def create_relu_example() -> ExpectedCall:
    rng = hidden_rng("lab6 relu")
    magnitudes = np.array([0, 1e-7, 1e-3, 0.3, 2, 500]) * rng.uniform(1, 2, size=(4, 6))
    Z = magnitudes * np.array([[1], [1], [-1], [-1]])
    dH = rng.uniform(0.5, 3, size=Z.shape) * np.array([[1], [-1], [1], [-1]])
    return ExpectedCall({"dH": dH, "Z": Z}, differentiate(torch.relu, Z, upstream=dH)[0])


def _create_loss_example(
    loss: Callable[..., torch.Tensor], outputs: np.ndarray, targets: np.ndarray
) -> ExpectedCall:
    (gradient,) = differentiate(lambda tensor: loss(tensor, torch.tensor(targets)), outputs)
    return ExpectedCall({"outputs": outputs, "targets": targets}, gradient)


def create_mse_examples() -> list[ExpectedCall]:
    rng = hidden_rng("lab6 mse")
    return [
        _create_loss_example(functional.mse_loss, *rng.normal(scale=5, size=(2, *shape)))
        for shape in [(5, 3), (7,)]
    ]


def create_binary_examples() -> list[ExpectedCall]:
    rng = hidden_rng("lab6 binary")
    return [
        _create_loss_example(
            functional.binary_cross_entropy_with_logits,
            rng.normal(scale=2, size=shape),
            rng.permutation(np.indices(shape).sum(axis=0) % 2.0),
        )
        for shape in [(5, 3), (7,)]
    ]


def create_extreme_binary_example() -> ExpectedCall:
    logits = hidden_rng("lab6 extreme binary").uniform(800, 1000, size=4) * [1, 1, -1, -1]
    labels = np.array([0.0, 1.0, 0.0, 1.0])
    return _create_loss_example(functional.binary_cross_entropy_with_logits, logits, labels)


def create_class_examples() -> list[ExpectedCall]:
    rng = hidden_rng("lab6 classes")
    # No row has the last class, so the class count cannot be inferred from the labels.
    return [
        _create_loss_example(functional.cross_entropy, rng.normal(size=(len(classes), 4)), classes)
        for classes in [rng.permutation([0, 1, 1, 2, 2]), np.array([1])]
    ]


def create_extreme_class_example() -> ExpectedCall:
    offsets = np.array([[990, 990, -990], [-990, -990, -990], [0, 990, -990], [0, 0, 0]])
    logits = hidden_rng("lab6 extreme classes").uniform(-2, 2, size=offsets.shape) + offsets
    return _create_loss_example(functional.cross_entropy, logits, np.array([2, 1, 0, 1]))


def create_forward_example(depth: int) -> ExpectedCall:
    X, layers = draw_network("forward", LAYER_SIZES[depth], ROW_COUNT)
    return create_solved_example("mlp_forward", {"X": X, "layers": layers})


def _run_network(X: torch.Tensor, W: torch.Tensor, b: torch.Tensor, *rest: Any) -> torch.Tensor:
    Z = functional.linear(X, W, b)
    return _run_network(Z.relu(), *rest) if rest else Z


def create_backward_example(depth: int) -> ExpectedCall:
    X, layers = draw_network("backward", LAYER_SIZES[depth], ROW_COUNT)
    dlogits = hidden_rng("lab6 dlogits").normal(size=(ROW_COUNT, LAYER_SIZES[depth][-1]))
    _, *gradients = differentiate(_run_network, X, *flatten_layers(layers), upstream=dlogits)
    _, cache = Solution("mlp_forward")(X, layers)
    arguments = {"dlogits": dlogits, "cache": cache, "layers": layers}
    return ExpectedCall(arguments, list(batched(gradients, 2, strict=True)))
