"""A ten-layer network, and the gradient at each of its layers according to autograd."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch.nn import functional

ACTIVATIONS: dict[str, Callable[[torch.Tensor], torch.Tensor]] = {
    "sigmoid": torch.sigmoid,
    "tanh": torch.tanh,
    "ReLU": torch.relu,
    "leaky ReLU": functional.leaky_relu,
    "SiLU": functional.silu,
    "GELU": functional.gelu,
}
DEPTH, WIDTH, BATCH_SIZE = 10, 64, 128
# A weight's variance times the layer's width: Glorot initialization is 1, and He's is 2.
RECOMMENDED_VARIANCE = {"sigmoid": 1, "tanh": 1, "ReLU": 2, "GELU": 2}
TORCH_DEFAULT_VARIANCE = 1 / 3


@dataclass(frozen=True)
class BackwardPass:
    """One batch's gradients: `gradients[0]` is at the input, and the last is at the output."""

    weights: list[np.ndarray]
    pre_activations: list[np.ndarray]
    gradients: list[np.ndarray]

    def recompute_gradients(self, step_back: Callable[..., Any], slope: Any) -> list[np.ndarray]:
        """The same gradients, computed by a student's functions."""
        gradients = [self.gradients[-1]]
        for W, Z in zip(self.weights[::-1], self.pre_activations[::-1], strict=True):
            input_gradient = step_back(gradients[0].copy(), W.copy(), Z.copy(), slope)
            gradients.insert(0, np.asarray(input_gradient, dtype=float))
        return gradients


@torch.enable_grad()
def run_backward_pass(activation: str, *, torch_default: bool = False) -> BackwardPass:
    rng = np.random.RandomState(0)
    variance = TORCH_DEFAULT_VARIANCE if torch_default else RECOMMENDED_VARIANCE[activation]
    weights = list(rng.normal(0, np.sqrt(variance / WIDTH), (DEPTH, WIDTH, WIDTH)))
    values = [torch.tensor(rng.normal(size=(BATCH_SIZE, WIDTH)), requires_grad=True)]
    pre_activations = []
    for W in weights:
        pre_activations.append(functional.linear(values[-1], torch.tensor(W)))
        values.append(ACTIVATIONS[activation](pre_activations[-1]))
    loss = (values[-1] * torch.tensor(rng.normal(size=(BATCH_SIZE, WIDTH)))).sum()
    gradients = [gradient.numpy() for gradient in torch.autograd.grad(loss, values)]
    return BackwardPass(weights, [Z.detach().numpy() for Z in pre_activations], gradients)


def compute_relative_norms(gradients: list[np.ndarray]) -> np.ndarray:
    """Each gradient's norm, divided by the norm of the last."""
    norms = np.array([np.linalg.norm(gradient) for gradient in gradients])
    return np.asarray(norms / norms[-1])
