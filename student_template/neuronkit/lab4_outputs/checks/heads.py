"""Check `make_head`."""

from contextlib import suppress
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
)
from neuronkit.lab4_outputs.probes import FORM_HINTS, run_head
from neuronkit.runtime.rpc import record_requests

ATOL = 1e-4  # the public cases give four decimals
Weights = tuple[np.ndarray, np.ndarray]
ACTIVATION_ADVICE = (
    "Check which branch this task reaches, and that `layer` and `predict` together apply its "
    "activation exactly once."
)
LOSS_ADVICE = (
    "Use the task's loss from the table, with its default settings. `layer` and `loss` together "
    "must apply the activation exactly once."
)


def expect_head(
    env: Env,
    task: str,
    h: ArrayLike,
    y: ArrayLike,
    *,
    predictions: ArrayLike,
    loss: float,
    weights: Weights | None = None,
) -> None:
    """Check the `predictions` and the `loss` of the head for `task`, on features `h`.

    Without `weights`, `h` holds the pre-activations themselves.
    """
    h, y = np.asarray(h, dtype=float), np.asarray(y)
    if weights is None:
        # One more feature than outputs, so that swapped sizes in `nn.Linear` fail.
        weights = np.eye(h.shape[1], h.shape[1] + 1), np.zeros(h.shape[1])
        h = np.pad(h, [(0, 0), (0, 1)])
    z = h @ weights[0].T + weights[1]
    expected = np.asarray(predictions, dtype=float)
    try:
        reply = ask(env, run_head, "make_head", task, weights, h, y)
    except Wrong as wrong:
        if wrong.kind == "error":
            # If the head predicts without the loss, the exception came from the loss.
            with record_requests(), suppress(Wrong):
                reply = ask(env, run_head, "make_head", task, weights, h, None)
                wrong.hint = _describe_predictions(field(reply, "predictions"), expected, z) or (
                    "The predictions are right, but the loss raised an error on this task's "
                    "targets. Check that it is the task's loss, and takes targets of that shape."
                )
        raise
    _check_form(reply, task, weights)

    actual_predictions, actual_loss = field(reply, "predictions"), field(reply, "loss")
    hint = _describe_predictions(actual_predictions, expected, z)
    if not hint and not _is_close(actual_loss, np.asarray(loss)):
        difference = describe_difference(actual_loss, loss, [z]).replace("result", "loss")
        hint = f"The predictions are right, but the loss is not. {difference} {LOSS_ADVICE}"
    if not hint and field(reply, "has_gradient") is not True:
        hint = (
            "The values are right, but the loss has no gradient, so it cannot train the layer. "
            "Keep it a tensor, without `detach`, `item` or NumPy, and do not freeze the layer."
        )
    if hint:
        raise Wrong(
            f'For "{task}", with pre-activations {format_value(z)} and targets {format_value(y)}:\n'
            f"predictions  {format_value(actual_predictions)}\n"
            f"expected     {format_value(expected)}\n"
            f"loss         {format_value(actual_loss)}\n"
            f"expected     {format_value(float(loss))}",
            hint=hint,
        )


def _check_form(reply: Any, task: str, weights: Weights) -> None:
    output_size, feature_count = weights[0].shape
    call = f'make_head("{task}", {feature_count}, {output_size})'
    match reply:
        case {"problem": str(problem)} if problem in FORM_HINTS:
            message = f"{call} does not return (layer, loss, predict)."
            raise Wrong(message, hint=FORM_HINTS[problem])
        case {"parameter_shapes": shapes}:
            raise Wrong(
                f"The layer of {call} has parameters of shapes {format_value(shapes)}, but should "
                f"have {[list(array.shape) for array in weights]}.",
                hint="The first thing returned does not have the parameters of exactly one "
                "`nn.Linear(features, width)`. Check the order of the two sizes, the bias, and "
                "that there is no other layer.",
            )


def _is_close(actual: Any, expected: np.ndarray) -> bool:
    try:
        return close(numbers(actual, "The value", expected.shape), expected, atol=ATOL)
    except Wrong:
        return False


def _describe_predictions(actual: Any, expected: np.ndarray, z: np.ndarray) -> str:
    """What the predictions are, in terms of the pre-activations `z`, or "" if they are right."""
    if _is_close(actual, expected):
        return ""
    observation = describe_difference(actual, expected).replace("The result", "The prediction")
    with suppress(Wrong), np.errstate(all="ignore"):
        p = numbers(actual, "The predictions", z.shape)
        observations = {
            "Your predictions are the pre-activations, unchanged.": close(p, z),
            "Your predictions are the sigmoid of each pre-activation.": close(
                p / (1 - p), np.exp(z), rtol=1e-3
            ),
            "Your predictions are the tanh of each pre-activation.": close(p, np.tanh(z)),
            "Your predictions are the ReLU of each pre-activation.": close(p, z.clip(min=0)),
            "Every prediction is 1, as from a softmax over a single output.": (p == 1).all(),
            "Each column of your predictions sums to 1.": np.allclose(p.sum(axis=0), 1),
            "Each row of your predictions sums to 1, which does not suit this task.": np.allclose(
                p.sum(axis=1), 1
            )
            and not np.allclose(expected.sum(axis=1), 1, atol=1e-3),
        }
        observation = next((text for text, holds in observations.items() if holds), observation)
    return f"{observation or 'The predictions are not numbers.'} {ACTIVATION_ADVICE}"
