"""Check lab 4's losses and `widest_layer`, with minimal examples that locate a fault."""

from typing import Any

import numpy as np

from neuronkit.checks import RTOL, Call, Example


def _create_example(outputs: list[Any], targets: list[Any], loss: float, hint: str) -> Example:
    return Example((np.array(outputs, dtype=float), np.array(targets)), loss, hint)


_VECTOR_HINT = "Single entries are right, but several are not. Average the entries' own losses."
_MATRIX_HINT = "One axis is right, but a matrix is not. Average over every entry, not every row."
_MSE = [
    _create_example(
        [5], [2.0], 9, "It is wrong even for a single entry, whose loss is the difference squared."
    ),
    _create_example(
        [2], [5.0], 9, "A prediction that is too low should cost as much as one that is too high."
    ),
    _create_example([4, 2, 7], [3.0, 5.0, 5.0], 4.6667, _VECTOR_HINT),
    _create_example([[1, 2], [3, 4]], [[1.0, 0.0], [0.0, 5.0]], 3.5, _MATRIX_HINT),
]

_LABEL_0_HINT = (
    "A single entry with label 1 is right, but one with label 0 is not. Compare that case with "
    "the formula for −log(1 − p)."
)
_LARGE_LOGIT_HINT = (
    "Ordinary logits are right, but a confident error is not: its loss should keep growing with "
    "the logit. Clipping, an added epsilon, a rounded probability and an overflow all prevent that."
)
_BCE = [
    _create_example(
        [2],
        [1.0],
        0.1269,
        "It is wrong even for one positive logit with label 1. Compare that case with the formula "
        "for −log p, which takes the logit and not a probability.",
    ),
    _create_example(
        [-2],
        [1.0],
        2.1269,
        "With label 1, a positive logit is right, but a negative one is not. Follow a negative "
        "number through your code.",
    ),
    _create_example([2], [0.0], 2.1269, _LABEL_0_HINT),
    _create_example([-2], [0.0], 0.1269, _LABEL_0_HINT),
    _create_example([0], [1.0], 0.6931, "Logits of either sign are right, but exactly 0 is not."),
    _create_example([2, -1, 0.5], [1.0, 1.0, 0.0], 0.8048, _VECTOR_HINT),
    _create_example([[2, -1], [1, 3]], [[1.0, 0.0], [0.0, 1.0]], 0.4505, _MATRIX_HINT),
    _create_example([1000, -1000, 50, -50], [0.0, 1.0, 0.0, 1.0], 525, _LARGE_LOGIT_HINT),
]

_CROSS_ENTROPY = [
    _create_example(
        [[0, 0]],
        [0],
        0.6931,
        "It is wrong even for one row of two equal logits, where each class has probability 1/2 "
        "and the loss is −log(1/2).",
    ),
    _create_example(
        [[2, 0, -1]],
        [0],
        0.1698,
        "Equal logits are right, but one row of unequal logits is not. The loss is the row's "
        "log-sum-exp minus the logit of the true class, whose index counts from 0.",
    ),
    _create_example(
        [[2, 0, -1]],
        [1],
        2.1698,
        "It is right when the true class is the first and has the largest logit, but not for "
        "another. Check which logit you select with `classes`, and that you subtract it.",
    ),
    _create_example(
        [[2, 0, -1], [1, 3, 0]],
        [0, 2],
        1.6698,
        "One row is right, but a batch is not. Each row has its own log-sum-exp and its own true "
        "class, and the result is the mean over the rows.",
    ),
    _create_example([[500, -500], [50, 0]], [1, 1], 525, _LARGE_LOGIT_HINT),
    _create_example(
        [[1000, 1000], [-1000, -1000]],
        [0, 0],
        0.6931,
        "Ordinary logits are right, but rows that are all very high or all very low are not. "
        "Shift each row by its own largest logit.",
    ),
]

_LOOSE_BUDGET_HINT = (
    "It is wrong even for a budget that lies well between two hidden sizes. Count the parameters "
    "of each layer, add them, and return the last power of two that fits."
)
_WIDEST_LAYER = [
    Example((3, 2, 35), 4, _LOOSE_BUDGET_HINT),
    Example((10, 20, 2600), 64, _LOOSE_BUDGET_HINT),
    Example(
        (3, 2, 26),
        4,
        "It is wrong when a network uses exactly the whole budget. Check your comparison, and "
        "that you count no parameter twice.",
    ),
    Example(
        (3, 2, 49),
        4,
        "It is wrong when the next size is one parameter over the budget. Count a bias for every "
        "hidden neuron and every output, and never round up.",
    ),
    Example((3, 2, 13), 1, "It is wrong when only hidden size 1 fits. Check where you start."),
    Example(
        (3, 2, 500_000),
        65_536,
        "Small budgets are right, but a large one is not. Only the budget may limit the size.",
    ),
]

EXAMPLES = {
    "mse": _MSE,
    "binary_cross_entropy": _BCE,
    "cross_entropy": _CROSS_ENTROPY,
    "widest_layer": _WIDEST_LAYER,
}


def check_result(name: str, *args: Any, gives: Any) -> Call:
    """A `Call` with the hints of function `name`. An integer `gives` must be met exactly."""
    call = Call(name, *args, gives=gives, rtol=0 if isinstance(gives, int) else RTOL)
    return call.explain_with(examples=EXAMPLES[name])
