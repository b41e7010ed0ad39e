"""Checks of the `nn.Module` and of its training loop."""

from typing import Any

import numpy as np

from neuronkit.checks import (
    Check,
    Expected,
    Instance,
    Probe,
    Satisfies,
    compare,
    field,
    format_arguments,
    is_match,
)
from neuronkit.lab6_backprop import probes
from neuronkit.lab6_backprop.checks.calls import ATOL, UNCALLED_FUNCTION_HINTS, ExpectedCall
from neuronkit.lab6_backprop.checks.training import label_losses, label_parameters

ERROR_HINTS = {
    r"must be Tensor, not ReLU": (
        "`nn.ReLU` is a class, so calling it creates a layer. To apply ReLU, call `torch.relu`."
    ),
    r"should be between 0 and 1": (
        "This loss function takes probabilities. The model gives logits, so use the one for logits."
    ),
    r"Target size .* must be the same as input size": (
        "The logits and the labels have different shapes. Both should be `(rows in the batch, 1)`."
    ),
    r"'MLP' object has no attribute": (
        "`forward` uses an attribute that `__init__` does not set. Compare the names, and check "
        "that each assignment starts with `self.`."
    ),
    r"optimizer can only optimize|'method' object is not iterable": (
        "The optimizer needs the result of calling `model.parameters()`, then the settings by name."
    ),
    **UNCALLED_FUNCTION_HINTS,
}


def check_module(example: ExpectedCall) -> Check:
    X, [(W1, b1), (W2, b2)] = example.arguments.values()
    module = Instance("MLP", *W1.T.shape).configure(atol=ATOL, error_hints=ERROR_HINTS)
    module.load_parameters(W1, b1, W2, b2)
    module.forward(X, gives=Expected(example.expected, advice=_describe_logits))
    return module.backward(X, gives=Satisfies(_has_parameter_gradients))


def _has_parameter_gradients(gradients: Any) -> bool:
    return isinstance(gradients, list) and all(item is not None for item in gradients[1:])


def _describe_logits(logits: np.ndarray) -> str:
    if logits.min() >= 0:
        return "No logit is negative, though some should be. Is there an activation at the end?"
    return "The parameters fit, but `forward` does not compute a layer, a ReLU and a layer."


def check_train_module(example: ExpectedCall) -> Check:
    arguments, (expected_layers, expected_losses) = example
    advice = (
        "Each minibatch needs cleared gradients, a backward pass and a step, by one optimizer that "
        "has the given learning rate and momentum."
    )
    layers = label_parameters(example, expected_layers, advice)
    expected_rows = np.tile(arguments["X"], (arguments["epoch_count"], 1))

    def verify_training(reply: Any) -> None:
        losses = label_losses(expected_losses)
        if not is_match(field(reply, "rows"), expected_rows, atol=ATOL):
            observation = "The model did not get each row once in each epoch, in order."
            losses = Expected(expected_losses, losses.label, observation)
        compare([field(reply, "result"), field(reply, "layers")], (losses, layers), atol=ATOL)

    return Probe(
        probes.run_training,
        "train_module",
        *arguments.values(),
        verify=verify_training,
        inputs=format_arguments("train_module on a model of these layers", arguments),
        error_hints=ERROR_HINTS,
    )
