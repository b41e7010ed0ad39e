"""The probe that describes and runs the PyTorch model that a student's function builds."""

from typing import Any

import numpy as np

from neuronkit.checks import Namespace, close
from neuronkit.probes import SerializationError, function_of, serialize_value


def describe_sequential(
    namespace: Namespace, name: str, weights: tuple[Any, ...], X: np.ndarray | None
) -> dict[str, Any]:
    """Describe the model `name(*weights)`. It is run only if there are inputs `X`."""
    import torch

    model, second_model = (function_of(namespace, name)(*weights) for _ in range(2))
    if not isinstance(model, torch.nn.Sequential):
        raise SerializationError(f"the result is a {type(model).__name__}, not an nn.Sequential")
    parameters = list(model.parameters())
    dtype = parameters[0].dtype if parameters else torch.float32
    layers = [type(layer).__name__ for layer in model]
    values = [serialize_value(parameter.flatten()) for parameter in parameters]
    # A parameter that was never overwritten differs between two builds.
    is_random = [
        not is_equal for is_equal in map(torch.equal, parameters, second_model.parameters())
    ]
    has_extra_tensor = any(
        isinstance(value, torch.Tensor | np.ndarray) and key not in ("weight", "bias")
        for layer in model
        for key, value in [*vars(layer).items(), *layer.named_parameters()]
    )
    return {
        "layers": layers,
        "parameters": values,
        "outputs": None if X is None else model(torch.tensor(X, dtype=dtype)).flatten(),
        "sigmoid_left_out": layers == ["Linear", "ReLU", "Linear"],
        "relu_left_out": layers == ["Linear", "Linear", "Sigmoid"],
        "biases_left_random": is_random == [False, True, False, True] and not has_extra_tensor,
        "weight_transposed": bool(values) and close(values[0], weights[0].T.ravel()),
        "parameters_frozen": not all(parameter.requires_grad for parameter in parameters),
        "has_extra_tensor": has_extra_tensor,
        "has_random_parameter": any(is_random),
    }
