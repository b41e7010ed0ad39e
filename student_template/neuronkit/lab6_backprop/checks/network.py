"""Checks of an MLP's two passes. Each lists the arrays in the order that its pass computes them."""

from dataclasses import replace
from functools import partial
from typing import Any

from neuronkit.checks import Env
from neuronkit.lab6_backprop.checks.comparison import (
    ExpectedCall,
    Part,
    Stubs,
    check_call,
    compare_parts,
    compare_selection,
    is_match,
    unpack_layers,
    unpack_sequence,
)


def check_mlp_forward(env: Env, example: ExpectedCall, only: str = "") -> None:
    """`only` is "logits", "inputs" or "Z", to ignore the rest of the result."""
    expected_logits, expected_cache = example.expected

    def list_parts(result: Any, only: str) -> list[Part]:
        logits, cache = unpack_sequence(result, example.expected, "The result", "`(logits, cache)`")
        parts = []
        if only != "logits":
            layers = unpack_layers(cache, expected_cache, "The cache", ("inputs", "Z"))
            for inputs, Z in layers:
                if only in ("", "inputs"):
                    advice = "It should be `X`, or in a later layer the ReLU of the previous `Z`."
                    parts.append(replace(inputs, advice=advice))
                if only in ("", "Z"):
                    advice = (
                        "It should be that layer's input, weighted, plus the bias, before ReLU."
                    )
                    parts.append(replace(Z, advice=advice))
        if only in ("", "logits"):
            advice = "The logits should be the last layer's `Z`, with no activation."
            parts.append(Part("`logits`", logits, expected_logits, advice))
        return parts

    def compare_result(result: Any) -> None:
        compare_selection(partial(list_parts, result), only)

    check_call(env, "mlp_forward", example, compare_result)


def check_mlp_backward(
    env: Env, example: ExpectedCall, unchanged: bool = False, stubs: Stubs = None
) -> None:
    def compare_gradients(result: Any) -> None:
        layers = unpack_layers(result, example.expected, "The result", ("dW", "db"))
        parts = []
        for depth, (dW, db) in enumerate(reversed(layers)):
            advice = _locate_backward_error(dW, db, is_last_layer=depth == 0)
            parts += [replace(dW, advice=advice), replace(db, advice=advice)]
        compare_parts(parts)

    check_call(env, "mlp_backward", example, compare_gradients, stubs=stubs, unchanged=unchanged)


def _locate_backward_error(dW: Part, db: Part, is_last_layer: bool) -> str:
    """Where to look, if this is the first layer of the backward pass that is wrong."""
    if is_match(db.actual, db.expected):
        return "That layer's `db` is right, so check which cached array is used as its input."
    if is_match(dW.actual, dW.expected):
        return "That layer's `dW` is right, so check what is stored as its `db`."
    if is_last_layer:
        return (
            "The backward pass starts at this layer, whose `dZ` is `dlogits`. Check the order of "
            "the arguments and of the results of `linear_backward`."
        )
    return (
        "Every later layer is right, so check how the gradient gets here: back through the next "
        "layer's weights, then through this layer's ReLU."
    )
