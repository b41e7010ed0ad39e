"""Check the PyTorch model that a student's `as_sequential` builds."""

import numpy as np
from numpy.typing import ArrayLike

from neuronkit.checks import Expected, Probe, Report, format_arguments
from neuronkit.lab2_xor.networks import Network
from neuronkit.lab2_xor.probes import describe_sequential

EXAMPLE = Network.from_values([[1.0, 2.0], [-3.0, 0.5]], [0.25, 1], [1, -2], 0.5)
LAYER_NAMES = ["Linear", "ReLU", "Linear", "Sigmoid"]
PARAMETER_LABELS = ["The first weight", "The first bias", "The second weight", "The second bias"]
LAYER_FAULTS = {
    "sigmoid_left_out": "The layers are Linear, ReLU and Linear.",
    "relu_left_out": "The layers are Linear, Linear and Sigmoid.",
}
VALUE_FAULTS = {
    "biases_left_random": "The biases differ between two calls with these arguments.",
    "weight_transposed": "The first weight holds the transpose of W.",
}
VALUE_HINTS = {
    "has_extra_tensor": "A layer holds a tensor under a name that it never reads. A Linear's "
    "parameters are called `weight` and `bias`; assigning to another name just adds an attribute.",
    "has_random_parameter": "A weight or a bias still holds its random initial values. Copy into "
    "all four parameters of the model that you return.",
}
ERROR_HINTS = {
    "not an nn.Sequential": "The result is not an `nn.Sequential`. Return the model itself.",
    "has to be a tensor": "`.data` takes a tensor. Wrap the array or number in `torch.tensor`.",
    "must be Tensor, not": "`copy_` takes a tensor. Wrap the array or number in `torch.tensor`.",
    "'(ReLU|Sigmoid)' object has no attribute": "Layers 1 and 3 are activations, which have no "
    "parameters. The second Linear is layer 2.",
    "attribute '(weights|biases)'": "A Linear's parameters are called `weight` and `bias`.",
    "expected np.ndarray|data must be a sequence": "`torch.from_numpy` and `torch.Tensor` do not "
    "take a single number, and `c` is one. `torch.tensor`, in lower case, does.",
    "broadcast shape|must match the|size mismatch|cannot be multiplied": "A tensor has another "
    "shape than its layer needs. `nn.Linear(inputs, outputs)` has a weight of shape "
    "`(outputs, inputs)` and a bias of shape `(outputs,)`.",
}


def _check_model(network: Network, report: Report, X: np.ndarray | None = None) -> Probe:
    arguments = network._asdict() | {"c": float(network.c)}
    inputs = format_arguments("as_sequential", arguments if X is None else arguments | {"X": X})
    args = "as_sequential", tuple(arguments.values()), X
    return Probe(describe_sequential, *args, verify=report, inputs=inputs, error_hints=ERROR_HINTS)


def check_layers(network: Network) -> Probe:
    expected = Expected(LAYER_NAMES, "The list of layers", form=", ".join(LAYER_NAMES))
    return _check_model(network, Report({"layers": expected}, faults=LAYER_FAULTS))


def check_parameters(network: Network) -> Probe:
    parts = tuple(map(Expected, map(np.ravel, network), PARAMETER_LABELS))
    expected = Expected(parts, "The list of parameters", form="two weights and two biases")
    faults = VALUE_FAULTS | {"parameters_frozen": "A parameter has requires_grad=False."}
    return _check_model(network, Report({"parameters": expected}, faults=faults, hints=VALUE_HINTS))


def check_outputs(network: Network, X: np.ndarray, expected: ArrayLike) -> Probe:
    report = Report({"outputs": expected}, faults=LAYER_FAULTS | VALUE_FAULTS, hints=VALUE_HINTS)
    return _check_model(network, report, X)
