"""Checks of `make_head`."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from neuronkit.checks import (
    Expected,
    Probe,
    Report,
    close,
    describe_difference,
    find_first_true,
    format_value,
)
from neuronkit.lab4_outputs.probes import FORM_HINTS, run_head

ATOL = 1e-4  # the public cases give four decimals
FAULTS = dict.fromkeys(FORM_HINTS, "`make_head` does not return (layer, loss, predict).") | {
    "has_other_parameters": "The layer's parameters have other shapes.",
    "has_no_gradient": "The loss has requires_grad=False.",
}
HINTS = FORM_HINTS | {
    "has_other_parameters": "The first thing returned does not have the parameters of exactly one "
    "`nn.Linear(features, width)`. Check the order of the two sizes, the bias, and that there is "
    "no other layer.",
    "has_no_gradient": "The loss has no gradient, so it cannot train the layer. Keep it a tensor, "
    "without `detach`, `item` or NumPy, and do not freeze the layer.",
}
LOSS_ERROR_HINTS = {
    "raised": "The predictions are right, but the loss raised an error on this task's targets. "
    "Check that it is the task's loss, and takes targets of that shape."
}


def check_head(
    task: str, h: ArrayLike, y: ArrayLike, predictions: ArrayLike, loss: float, weights: Any = None
) -> Iterator[Probe]:
    """Check the head on features `h`. Without `weights`, `h` holds the pre-activations."""
    h, y, predictions = np.asarray(h, dtype=float), np.asarray(y), np.asarray(predictions)
    if weights is None:
        # One more feature than outputs, so that swapped sizes in `nn.Linear` fail.
        weights = np.eye(h.shape[1], h.shape[1] + 1), np.zeros(h.shape[1])
        h = np.pad(h, [(0, 0), (0, 1)])
    z = h @ weights[0].T + weights[1]
    inputs = (
        f'make_head("{task}", {h.shape[1]}, {z.shape[1]}), with pre-activations {format_value(z)} '
        f"and targets {format_value(y)}:"
    )
    create_probe = partial(Probe, run_head, "make_head", task, weights, h, inputs=inputs)
    create_report = partial(Report, faults=FAULTS, hints=HINTS, atol=ATOL)
    advice = partial(_describe_predictions, expected=predictions, z=z)
    expected = Expected(predictions, "The output of `predict`", advice)
    yield create_probe(verify=create_report({"predictions": expected}))
    expected = Expected(loss, "The loss", partial(_describe_loss, expected=loss, z=z))
    yield create_probe(y, verify=create_report({"loss": expected}), error_hints=LOSS_ERROR_HINTS)


def _describe_loss(actual: np.ndarray, expected: float, z: np.ndarray) -> str:
    difference = describe_difference(actual, expected, [z]).replace("The result", "It")
    return (
        f"{difference} The predictions are right. Use the task's loss from the table, with its "
        "default settings. `layer` and `loss` together must apply the activation exactly once."
    )


@np.errstate(all="ignore")
def _describe_predictions(p: np.ndarray, expected: np.ndarray, z: np.ndarray) -> str:
    """What the wrong predictions `p` are, in terms of the pre-activations `z`."""
    is_sigmoid = close(p / (1 - p), np.exp(z), rtol=1e-3)
    observations = {
        "Your predictions are the pre-activations, unchanged.": close(p, z),
        "Your predictions are the sigmoid of each pre-activation.": is_sigmoid,
        "Your predictions are the tanh of each pre-activation.": close(p, np.tanh(z)),
        "Your predictions are the ReLU of each pre-activation.": close(p, z.clip(min=0)),
        "Every prediction is 1, as from a softmax over a single output.": (p == 1).all(),
        "Each column of your predictions sums to 1.": np.allclose(p.sum(axis=0), 1),
        "Each row of your predictions sums to 1, which does not suit this task.": (
            np.allclose(p.sum(axis=1), 1) and not np.allclose(expected.sum(axis=1), 1, atol=1e-3)
        ),
    }
    return (
        f"{find_first_true(observations)} Check which branch this task reaches, and that "
        "`layer` and `predict` together apply its activation exactly once."
    ).lstrip()
