"""Check the PyTorch model that a student's `as_sequential` builds."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from neuronkit.checks import (
    Env,
    Wrong,
    ask,
    close,
    describe_difference,
    field,
    format_value,
    numbers,
    text,
)
from neuronkit.lab2_xor import probes
from neuronkit.lab2_xor.checks.parsing import find_first_match
from neuronkit.lab2_xor.networks import Network

LAYER_NAMES = ["Linear", "ReLU", "Linear", "Sigmoid"]
PARAMETER_NAMES = ["first weight", "first bias", "second weight", "second bias"]
# By a fragment of PyTorch's error message.
ERROR_MISTAKES = {
    "leaf Variable": "no_grad_left_out",
    "must be Tensor, not": "array_not_made_a_tensor",
    "'ReLU' object has no attribute": "relu_taken_for_the_output_layer",
    "same dtype": "precisions_mixed",
}
SHAPE_HINT = (
    "A tensor has another shape than its layer needs. `nn.Linear(inputs, outputs)` has a weight of "
    "shape `(outputs, inputs)` and a bias of shape `(outputs,)`."
)
ERROR_HINTS = {
    "cannot assign": "A layer's `weight` and `bias` are parameters, and `=` cannot replace one "
    "with a plain tensor or array. Fill it with `copy_`.",
    "has to be a tensor": "`.data` takes a tensor. Wrap the array or number in `torch.tensor`.",
    "'Sigmoid' object has no attribute": "The sigmoid is layer 3, and it has no parameters. The "
    "second Linear is the layer before it.",
    "attribute 'weights'": "A Linear's parameters are called `weight` and `bias`, with no s.",
    "attribute 'biases'": "A Linear's parameters are called `weight` and `bias`.",
    "is not a Module subclass": "`nn.Sequential` takes layer objects as separate arguments, such "
    "as `nn.ReLU()` with its brackets: not classes, functions or a list.",
    "expected np.ndarray": "`torch.from_numpy` takes arrays only, and `c` is a float. "
    "`torch.tensor` takes both.",
    "data must be a sequence": "`torch.Tensor` does not take a single number, and `c` is one. "
    "`torch.tensor`, in lower case, does.",
    **dict.fromkeys(
        ("broadcast shape", "must match the", "size mismatch", "cannot be multiplied"), SHAPE_HINT
    ),
}


class SequentialChecker:
    """The student's `as_sequential`, called with the parameters of `network`."""

    def __init__(self, env: Env, network: Network) -> None:
        self.env, self.network = env, network
        self.weights = (network.W, network.b, network.v, float(network.c))
        self.call_text = f"as_sequential({', '.join(map(format_value, self.weights))})"
        self.description = self._ask(probes.describe_sequential)
        if (result_type := field(self.description, "result")) != "Sequential":
            raise Wrong(
                f"`as_sequential` should return an nn.Sequential, but it returned "
                f"{format_value(result_type)}.",
                hint="The result is not an `nn.Sequential`. Return the model itself.",
            )

    def _ask(self, probe: Callable[..., Any], *args: Any) -> Any:
        try:
            return ask(self.env, probe, "as_sequential", self.weights, *args)
        except Wrong as wrong:
            if wrong.kind != "error":
                raise
            error_line = str(wrong).partition("\n")[0]
            mistake, hint = (
                next((value for key, value in table.items() if key in error_line), "")
                for table in (ERROR_MISTAKES, ERROR_HINTS)
            )
            message = f"{self.call_text}\n{wrong}"
            raise Wrong(message, mistake=mistake, hint=hint, kind="error") from None

    def check_layers(self) -> None:
        layers = text(field(self.description, "layers"), "The layers").split()
        if layers == LAYER_NAMES:
            return
        conditions = {
            "sigmoid_left_out": layers == LAYER_NAMES[:-1],
            "relu_left_out": layers == ["Linear", "Linear", "Sigmoid"],
        }
        observations = {
            "The model has the right layers in the wrong order.": sorted(layers)
            == sorted(LAYER_NAMES),
            "The model has more than four layers.": len(layers) > len(LAYER_NAMES),
            "The model has fewer than four layers.": len(layers) < len(LAYER_NAMES),
            "The model has four layers, but one is of another type than the question lists.": True,
        }
        raise Wrong(
            f"The layers are {format_value(layers)}\nexpected       {format_value(LAYER_NAMES)}",
            mistake=find_first_match(conditions),
            hint=f"{find_first_match(observations)} Follow the formula from x to p.",
        )

    def check_parameters(self) -> None:
        parameters = field(self.description, "parameters")
        extra_tensor_hint = field(self.description, "has_extra_tensor") is True and (
            "A layer holds a tensor under a name that it never reads. A Linear's parameters are "
            "called `weight` and `bias`; assigning to another name just adds an attribute."
        )
        if not isinstance(parameters, list) or len(parameters) != len(PARAMETER_NAMES):
            raise Wrong(
                "The model should have two Linear layers, each with a weight and a bias.",
                hint=extra_tensor_hint
                or "The model does not have four parameters: two weights and two biases.",
            )
        actual = [numbers(parameter, "A parameter") for parameter in parameters]
        expected = [parameter.ravel() for parameter in self.network]
        wrong_indexes = [index for index in range(4) if not close(actual[index], expected[index])]
        if not wrong_indexes:
            return
        is_random = numbers(field(self.description, "is_random"), "The flags", (4,)) > 0
        conditions = {
            "biases_left_random": wrong_indexes == [1, 3] and is_random[wrong_indexes].all(),
            "weight_transposed": close(actual[0], self.network.W.T.ravel()),
        }
        lines = [
            f"The {PARAMETER_NAMES[index]} holds {format_value(actual[index])}, but should hold "
            f"{format_value(expected[index])}."
            for index in wrong_indexes
        ]
        index = wrong_indexes[0]
        name = PARAMETER_NAMES[index]
        observations = {
            f"The {name} has the wrong size. {SHAPE_HINT}": actual[index].shape
            != expected[index].shape,
            f"The {name} still holds its random initial values. Copy into that parameter of the "
            "model that you return.": is_random[index],
            f"The {name} holds the numbers of another argument.": any(
                close(actual[index], other) for other in expected
            ),
            f"The {name} does not hold the numbers that were passed in. "
            f"{describe_difference(actual[index], expected[index])}": True,
        }
        raise Wrong(
            "\n".join([self.call_text, *lines]),
            mistake="" if extra_tensor_hint else find_first_match(conditions),
            hint=extra_tensor_hint or find_first_match(observations),
        )

    def check_trainable(self) -> None:
        if field(self.description, "is_trainable") is not True:
            raise Wrong("A parameter has requires_grad=False.", mistake="parameters_frozen")

    def check_outputs(self, X: np.ndarray, expected: ArrayLike) -> None:
        try:
            actual = numbers(self._ask(probes.run_sequential, X), "The model's output")
            if not close(actual, expected):
                raise Wrong(
                    f"{self.call_text} on {format_value(X)}\ngave      {format_value(actual)}\n"
                    f"expected  {format_value(expected)}",
                    hint=describe_difference(actual, expected),
                )
        except Wrong as wrong:
            try:
                self.check_layers()
                self.check_parameters()
            except Wrong as cause:
                wrong.mistake, wrong.hint = cause.mistake, cause.hint
            raise
