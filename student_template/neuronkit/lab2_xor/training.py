"""Gradient descent on XOR, for many random initializations in one batch."""

import functools
from dataclasses import dataclass

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from neuronkit.lab2_xor.networks import CORNERS, GATES, Network

LEARNING_RATE = 0.5
STEP_COUNT = 600


@dataclass(frozen=True)
class TrainingRun:
    network: Network
    losses: np.ndarray

    @property
    def is_solved(self) -> bool:
        """Whether the correct class has a probability above 0.75 at every corner."""
        margins = self.network.compute_logits(CORNERS) * np.where(GATES["XOR"], 1, -1)
        return bool((margins > np.log(3)).all())


@functools.lru_cache(maxsize=16)
@torch.enable_grad()
def train_networks(
    width: int, run_count: int, seed: int, steps: int = STEP_COUNT
) -> list[TrainingRun]:
    rng = np.random.RandomState(seed)

    def initialize_parameter(input_count: int, *shape: int) -> torch.Tensor:
        limit = input_count**-0.5  # as nn.Linear draws its weights
        return torch.tensor(rng.uniform(-limit, limit, (run_count, *shape)), requires_grad=True)

    parameters = [
        initialize_parameter(2, width, 2),
        initialize_parameter(2, width),
        initialize_parameter(width, width),
        initialize_parameter(width),
    ]
    W, b, v, c = parameters
    X = torch.tensor(CORNERS, dtype=torch.float64)
    targets = torch.tensor(GATES["XOR"], dtype=torch.float64).expand(run_count, -1)
    history = np.empty((run_count, steps))
    for step in range(steps):
        hidden = torch.relu(X @ W.mT + b[:, None])
        logits = (hidden * v[:, None]).sum(dim=-1) + c[:, None]
        losses = binary_cross_entropy_with_logits(logits, targets, reduction="none").mean(dim=1)
        # The runs share no parameters, so the gradient of the sum holds each run's own gradient.
        gradients = torch.autograd.grad(losses.sum(), parameters)
        with torch.no_grad():
            for parameter, gradient in zip(parameters, gradients, strict=True):
                parameter -= LEARNING_RATE * gradient
        history[:, step] = losses.detach().numpy()
    trained = [parameter.detach().numpy() for parameter in parameters]
    return [
        TrainingRun(Network.from_values(*weights), row)
        for *weights, row in zip(*trained, history, strict=True)
    ]
