"""Hidden examples for lab 6's updates and training loops, from the worked solution in NumPy."""

from typing import Any

import numpy as np

from neuronkit.checks import Solution, stub
from neuronkit.lab6_backprop.checks.calls import ExpectedCall
from neuronkit.lab6_backprop.probes import Layers
from reference import hidden_rng
from reference.lab6_backprop import create_solved_example, draw_layers, draw_network

SIZES = (2, 4, 1)
STEP_SIZES = (3, 4, 4, 2)


def create_sgd_example() -> ExpectedCall:
    rng = hidden_rng("lab6 sgd")
    arrays = {name: draw_layers(rng, STEP_SIZES) for name in ("layers", "gradients")}
    return create_solved_example("sgd_step", {**arrays, "learning_rate": rng.uniform(0.2, 0.4)})


def create_momentum_example() -> ExpectedCall:
    rng = hidden_rng("lab6 momentum")
    arrays = {name: draw_layers(rng, STEP_SIZES) for name in ("layers", "gradients", "velocities")}
    rates = {"learning_rate": rng.uniform(0.2, 0.4), "momentum": rng.uniform(0.6, 0.75)}
    return create_solved_example("momentum_step", {**arrays, **rates})


@stub
def update_layers(layers: Layers, gradients: Layers) -> Layers:
    pairs = zip(layers, gradients, strict=True)
    return [(W - 0.4 * dW, b - 0.4 * db) for (W, b), (dW, db) in pairs]


def _draw_training_arguments(topic: str, row_count: int, batch_size: int) -> dict[str, Any]:
    X, layers = draw_network(topic, SIZES, row_count)
    y = np.resize([1.0, 0.0, 0.0, 1.0, 0.0], (row_count, 1))
    return {"layers": layers, "X": X, "y": y, "batch_size": batch_size}


def create_epoch_example(row_count: int, batch_size: int) -> ExpectedCall:
    arguments = _draw_training_arguments("epoch", row_count, batch_size)
    return create_solved_example("train_epoch", arguments | {"update": update_layers})


def create_module_example() -> ExpectedCall:
    X, layers = draw_network("module", (3, 5, 1), row_count=4)
    return ExpectedCall({"X": X, "layers": layers}, Solution("mlp_forward")(X, layers)[0])


def create_training_example(batch_size: int, epoch_count: int, momentum: float) -> ExpectedCall:
    arguments = _draw_training_arguments("training", 5, batch_size)
    layers, *data = arguments.values()
    velocities = [(np.zeros_like(W), np.zeros_like(b)) for W, b in layers]
    learning_rate, losses = 0.3, []

    def update(layers: Layers, gradients: Layers) -> Layers:
        step = Solution("momentum_step")
        layers, velocities[:] = step(layers, gradients, velocities, learning_rate, momentum)
        return list(layers)

    for _ in range(epoch_count):
        layers, epoch_losses = Solution("train_epoch")(layers, *data, update)
        losses += epoch_losses
    arguments |= {"learning_rate": learning_rate, "momentum": momentum, "epoch_count": epoch_count}
    return ExpectedCall(arguments, (layers, losses))
