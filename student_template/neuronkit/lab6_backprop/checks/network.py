"""Checks of an MLP's two passes. Each ranks the arrays in the order that its pass computes them."""

from contextlib import suppress
from typing import Any

from neuronkit.checks import Check, Expected, Satisfies, compare, is_match
from neuronkit.lab6_backprop.checks.calls import ATOL, ExpectedCall, create_checks, label_layers

CACHE_NAMES = ("inputs", "Z")
CACHE_ADVICE = (
    "It should be `X`, or in a later layer the ReLU of the previous `Z`.",
    "It should be that layer's input, weighted, plus the bias, before ReLU.",
)


def check_mlp_forward(example: ExpectedCall, only: str = "") -> list[Check]:
    """`only` is "logits", "inputs" or "Z", to grade that part alone."""

    def get_options(_: int, position: int) -> dict[str, Any]:
        return {"advice": CACHE_ADVICE[position], "graded": only in ("", CACHE_NAMES[position])}

    advice = "The logits should be the last layer's `Z`, with no activation."
    logits = Expected(
        example.expected[0], "`logits`", advice, graded=only in ("", "logits"), rank=1
    )
    cache = label_layers(example.expected[1], "The cache", CACHE_NAMES, get_options)
    return create_checks(
        "mlp_forward", example, Expected((logits, cache), form="`(logits, cache)`")
    )


def check_mlp_backward(example: ExpectedCall, unchanged: bool = False) -> list[Check]:
    def verify_gradients(result: Any) -> None:
        def get_options(index: int, position: int) -> dict[str, Any]:
            is_other_right = False
            with suppress(TypeError, LookupError):  # `compare` reports a wrong structure
                pair = result[index][1 - position], example.expected[index][1 - position]
                is_other_right = is_match(*pair, atol=ATOL)
            is_last_layer = index == len(example.expected) - 1
            return {
                "advice": _locate_error(position, is_other_right, is_last_layer),
                "rank": -index,
            }

        compare(result, label_layers(example.expected, "", ("dW", "db"), get_options), atol=ATOL)

    return create_checks("mlp_backward", example, Satisfies(verify_gradients), unchanged)


def _locate_error(position: int, is_other_right: bool, is_last_layer: bool) -> str:
    """Where to look, if `(dW, db)[position]` is the first wrong array of the backward pass."""
    if is_other_right:
        return (
            "That layer's `db` is right, so check which cached array is used as its input.",
            "That layer's `dW` is right, so check what is stored as its `db`.",
        )[position]
    if is_last_layer:
        return (
            "The backward pass starts at this layer, whose `dZ` is `dlogits`. Check the order of "
            "the arguments and of the results of `linear_backward`."
        )
    return (
        "Every later layer is right, so check how the gradient gets here: back through the next "
        "layer's weights, then through this layer's ReLU."
    )
