"""Probes that describe and run the PyTorch model that a student's function builds."""

from typing import Any

import numpy as np

from neuronkit.checks import Namespace
from neuronkit.probes import function_of


def describe_sequential(
    namespace: Namespace, name: str, weights: tuple[Any, ...]
) -> dict[str, Any]:
    """Describe the model `name(*weights)` without running it."""
    import torch

    model, second_model = (function_of(namespace, name)(*weights) for _ in range(2))
    if not isinstance(model, torch.nn.Sequential):
        return {"result": None if model is None else type(model).__name__}
    parameters = list(model.parameters())
    return {
        "result": "Sequential",
        "layers": " ".join(type(layer).__name__ for layer in model),
        "parameters": [parameter.flatten() for parameter in parameters],
        # A parameter that was never overwritten differs between two builds.
        "is_random": [
            not torch.equal(first, second)
            for first, second in zip(parameters, second_model.parameters(), strict=False)
        ],
        "is_trainable": all(parameter.requires_grad for parameter in parameters),
        "has_extra_tensor": any(
            isinstance(value, torch.Tensor | np.ndarray) and key not in ("weight", "bias")
            for layer in model
            for key, value in [*vars(layer).items(), *layer.named_parameters()]
        ),
    }


def run_sequential(namespace: Namespace, name: str, weights: tuple[Any, ...], X: np.ndarray) -> Any:
    """Run the model `name(*weights)` on `X`, in the dtype of its first parameter."""
    import torch

    model = function_of(namespace, name)(*weights)
    dtype = next((parameter.dtype for parameter in model.parameters()), torch.float32)
    return model(torch.tensor(X, dtype=dtype)).flatten()
