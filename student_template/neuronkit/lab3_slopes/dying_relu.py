"""A small network whose neurons die at a high learning rate, and attempts to revive them.

It is written in NumPy, so that checking and grading lab 3 do not import PyTorch.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

PHOTO_COUNT, FEATURE_COUNT, NEURON_COUNT = 64, 4, 32
INITIAL_STEP_COUNT, RECOVERY_STEP_COUNT = 25, 1500
MAX_LEARNING_RATE, LOW_LEARNING_RATE = 0.4, 0.03
MIN_DEAD_COUNT, MAX_DEAD_COUNT = 26, 30
ADAM_BETA1, ADAM_BETA2, ADAM_EPSILON = 0.9, 0.99, 1e-8
Parameters = list[np.ndarray]


@dataclass(frozen=True)
class TrainingRun:
    """The final parameters and pre-activations, and the loss and dead count at every step."""

    parameters: Parameters
    Z: np.ndarray
    losses: list[float]
    dead_counts: list[int]


@cache
def _make_task() -> tuple[np.ndarray, np.ndarray, Parameters]:
    """Features, targets and initial parameters. The targets are not linear in the features."""
    rng = np.random.RandomState(0)
    X = rng.uniform(0, 1, (PHOTO_COUNT, FEATURE_COUNT))
    targets = 4 * np.abs(X - 0.5).sum(axis=1)
    W = rng.normal(size=(NEURON_COUNT, FEATURE_COUNT)) * np.sqrt(2 / FEATURE_COUNT)
    v = rng.normal(size=NEURON_COUNT) / np.sqrt(NEURON_COUNT)
    return X, targets, [W, -W @ X.mean(axis=0), v, np.array(targets.mean())]


def train_network(
    learning_rate: float,
    step_count: int = INITIAL_STEP_COUNT,
    initial_parameters: Parameters | None = None,
    negative_slope: float = 0,
) -> TrainingRun:
    """Minimize the mean squared error with full-batch Adam."""
    X, targets, default_parameters = _make_task()
    parameters = [parameter.copy() for parameter in initial_parameters or default_parameters]
    W, b, v, c = parameters
    moments = [(np.zeros_like(parameter), np.zeros_like(parameter)) for parameter in parameters]
    losses, dead_counts = [], []
    for step in range(1, step_count + 2):
        Z = X @ W.T + b
        is_active = Z > 0
        gain = negative_slope + (1 - negative_slope) * is_active
        hidden = gain * Z
        residuals = hidden @ v + c - targets
        losses.append(float(np.mean(residuals**2)))
        dead_counts.append(NEURON_COUNT - int(is_active.any(axis=0).sum()))
        if step > step_count:
            break
        d_output = 2 * residuals / PHOTO_COUNT
        dZ = np.outer(d_output, v) * gain
        gradients = [dZ.T @ X, dZ.sum(axis=0), d_output @ hidden, d_output.sum()]
        for parameter, gradient, (mean, square) in zip(parameters, gradients, moments, strict=True):
            mean += (1 - ADAM_BETA1) * (gradient - mean)
            square += (1 - ADAM_BETA2) * (gradient**2 - square)
            scale = np.sqrt(square / (1 - ADAM_BETA2**step)) + ADAM_EPSILON
            parameter -= learning_rate / (1 - ADAM_BETA1**step) * mean / scale
    return TrainingRun(parameters, Z, losses, dead_counts)


def run_recovery_attempts(learning_rate: float) -> dict[str, TrainingRun]:
    """Three ways to continue from the network that training at `learning_rate` produced."""
    damaged = train_network(learning_rate).parameters
    return {
        "more steps": train_network(learning_rate, RECOVERY_STEP_COUNT, damaged),
        "lower rate": train_network(LOW_LEARNING_RATE, RECOVERY_STEP_COUNT, damaged),
        "leaky relu": train_network(LOW_LEARNING_RATE, RECOVERY_STEP_COUNT, damaged, 0.01),
    }
