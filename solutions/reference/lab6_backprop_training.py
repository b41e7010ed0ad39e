"""Hidden examples for lab 6's updates and training loops, from autograd and PyTorch's SGD."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import torch
from torch.nn import functional
from torch.optim.sgd import sgd

from neuronkit.checks import stub
from neuronkit.lab6_backprop.checks.comparison import ExpectedCall
from neuronkit.lab6_backprop.probes import Layers
from reference import hidden_rng
from reference.lab6_backprop import (
    compute_cache,
    differentiate,
    draw_layers,
    draw_network,
    flatten_layers,
    pair_arrays,
    run_network,
)

SIZES = (2, 4, 1)
STEP_SIZES = (3, 4, 4, 2)
UPDATE_RATE = 0.4


def apply_sgd(
    layers: Layers, gradients: Layers, velocities: Layers, learning_rate: float, momentum: float
) -> tuple[Layers, Layers]:
    """The layers and the velocities after one step of `torch.optim.SGD`.

    The functional form avoids the optimizer class, whose first use imports `torch._dynamo`.
    """
    parameters, gradient_tensors, buffers = (
        [torch.tensor(array) for array in flatten_layers(pairs)]
        for pairs in (layers, gradients, velocities)
    )
    options: dict[str, Any] = {"weight_decay": 0, "dampening": 0, "nesterov": False}
    options |= {"maximize": False, "foreach": False, "lr": learning_rate, "momentum": momentum}
    sgd(parameters, gradient_tensors, [*buffers], **options)
    return _to_layers(parameters), _to_layers(buffers)


def _to_layers(tensors: Sequence[torch.Tensor]) -> Layers:
    return pair_arrays([tensor.numpy() for tensor in tensors])


def train_network(
    layers: Layers,
    X: np.ndarray,
    y: np.ndarray,
    batch_size: int,
    learning_rate: float,
    momentum: float = 0.0,
    epoch_count: int = 1,
) -> tuple[Layers, np.ndarray]:
    """The final layers, and the loss of each minibatch before its step."""
    losses = []

    def compute_loss(inputs: Any, labels: Any, *parameters: torch.Tensor) -> torch.Tensor:
        logits = run_network(inputs, *parameters)[-1][1]
        loss = functional.binary_cross_entropy_with_logits(logits, labels)
        losses.append(loss.item())
        return loss

    velocities = [(np.zeros_like(W), np.zeros_like(b)) for W, b in layers]
    boundaries = range(batch_size, len(X), batch_size)
    batches = list(zip(np.split(X, boundaries), np.split(y, boundaries), strict=True))
    for batch in batches * epoch_count:
        gradients = pair_arrays(differentiate(compute_loss, *batch, *flatten_layers(layers))[2:])
        layers, velocities = apply_sgd(layers, gradients, velocities, learning_rate, momentum)
    return layers, np.array(losses)


@cache
def create_sgd_example() -> ExpectedCall:
    rng = hidden_rng("lab6 sgd")
    layers, gradients = (draw_layers(rng, STEP_SIZES) for _ in range(2))
    learning_rate = rng.uniform(0.2, 0.4)
    arguments = {"layers": layers, "gradients": gradients, "learning_rate": learning_rate}
    return ExpectedCall(arguments, apply_sgd(layers, gradients, gradients, learning_rate, 0)[0])


@cache
def create_momentum_example() -> ExpectedCall:
    rng = hidden_rng("lab6 momentum")
    arguments: dict[str, Any] = {
        name: draw_layers(rng, STEP_SIZES) for name in ("layers", "gradients", "velocities")
    }
    arguments |= {"learning_rate": rng.uniform(0.2, 0.4), "momentum": rng.uniform(0.6, 0.75)}
    return ExpectedCall(arguments, apply_sgd(**arguments))


@stub
def update_layers(layers: Layers, gradients: Layers) -> Layers:
    """An SGD step at `UPDATE_RATE`, which a stub cannot refer to by name."""
    pairs = zip(layers, gradients, strict=True)
    return [(W - 0.4 * dW, b - 0.4 * db) for (W, b), (dW, db) in pairs]


def _draw_training_arguments(topic: str, row_count: int, batch_size: int) -> dict[str, Any]:
    X, layers = draw_network(topic, SIZES, row_count)
    y = np.resize([1.0, 0.0, 0.0, 1.0, 0.0], (row_count, 1))
    return {"layers": layers, "X": X, "y": y, "batch_size": batch_size}


@cache
def create_epoch_example(row_count: int, batch_size: int) -> ExpectedCall:
    arguments = _draw_training_arguments("epoch", row_count, batch_size)
    expected = train_network(**arguments, learning_rate=UPDATE_RATE)
    return ExpectedCall(arguments | {"update": update_layers}, expected)


@cache
def create_module_example() -> ExpectedCall:
    X, layers = draw_network("module", (3, 5, 1), row_count=4)
    return ExpectedCall({"X": X, "layers": layers}, compute_cache(X, layers)[-1][1])


@cache
def create_training_example(batch_size: int, epoch_count: int, momentum: float) -> ExpectedCall:
    arguments = _draw_training_arguments("training", 5, batch_size)
    arguments |= {"learning_rate": 0.3, "momentum": momentum, "epoch_count": epoch_count}
    return ExpectedCall(arguments, train_network(**arguments))
