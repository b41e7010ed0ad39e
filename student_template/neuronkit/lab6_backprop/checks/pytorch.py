"""Checks of the `nn.Module` and of its training loop."""

from dataclasses import replace

import numpy as np

from neuronkit.checks import Env, Wrong, ask, field, format_value
from neuronkit.lab6_backprop import probes
from neuronkit.lab6_backprop.checks.comparison import (
    UNCALLED_FUNCTION_HINTS,
    ExpectedCall,
    compare_array,
    compare_parts,
    explain_failure,
    format_call,
    is_match,
)
from neuronkit.lab6_backprop.checks.training import create_losses_part, list_parameter_parts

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


def check_module(env: Env, example: ExpectedCall) -> None:
    layers = example.arguments["layers"]
    with explain_failure(lambda: format_call("MLP", example), ERROR_HINTS):
        reply = ask(env, probes.run_module, "MLP", *example.arguments.values())
        shapes = field(reply, "shapes")
        if "result" not in reply:
            expected_shapes = [list(array.shape) for layer in layers for array in layer]
            raise Wrong(
                f"The parameters have the shapes {format_value(shapes)}, but should have "
                f"{expected_shapes}.",
                hint="The module's parameters are not the weights and biases of the two layers. "
                "Store each `nn.Linear(inputs, outputs)` as an attribute in `__init__`.",
            )
        compare_array(reply["result"], example, _describe_logits)
        if field(reply, "has_gradients") is not True:
            raise Wrong(
                "The logits are right, but `backward()` gives some parameter no gradient.",
                hint="Autograd cannot get from the logits to every parameter. Leave out `detach`, "
                "`no_grad` and conversions to NumPy.",
            )


def _describe_logits(logits: np.ndarray) -> str:
    if logits.min() >= 0:
        return "No logit is negative, though some should be. Is there an activation at the end?"
    return "The parameters fit, but `forward` does not compute a layer, a ReLU and a layer."


def check_train_module(env: Env, example: ExpectedCall) -> None:
    expected_layers, expected_losses = example.expected
    name = "train_module on a model of these layers"
    with explain_failure(lambda: format_call(name, example), ERROR_HINTS):
        reply = ask(env, probes.run_training, "train_module", *example.arguments.values())
        losses = create_losses_part(field(reply, "result"), expected_losses)
        expected_rows = np.tile(example.arguments["X"], (example.arguments["epoch_count"], 1))
        if not is_match(field(reply, "rows"), expected_rows):
            advice = "The model did not get each row once in each epoch, in order."
            losses = replace(losses, advice=advice)
        advice = (
            "Each minibatch needs cleared gradients, a backward pass and a step, by one optimizer "
            "that has the given learning rate and momentum."
        )
        parameters = list_parameter_parts(field(reply, "layers"), example, expected_layers, advice)
        compare_parts([losses, *parameters])
