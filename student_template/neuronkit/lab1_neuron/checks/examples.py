"""For each function, minimal examples that add one difficulty at a time, with their hints."""

import numpy as np

from neuronkit.checks import Example
from neuronkit.lab1_neuron.checks.arguments import cube, identity, subtract_row_mean


def _create_activation_examples(*outputs: float, advice: str) -> list[Example]:
    """`outputs` are the activation's values at 0, 2, -2 and 0.0625."""
    hints = {
        0: "It is wrong at z = 0. Evaluate your code there by hand, one operation at a time.",
        2: f"It is right at z = 0, but wrong for an ordinary positive z. {advice}",
        -2: "It is right for an ordinary positive z, but wrong for the opposite z. Follow a "
        "negative number through your code.",
        0.0625: "It is right far from 0, but wrong just above 0. Check each threshold.",
    }
    return [
        Example((np.array([z], dtype=float),), [output], hint)
        for (z, hint), output in zip(hints.items(), outputs, strict=True)
    ]


_EXPONENT_ADVICE = "Compare the exponents, signs and brackets with the formula."
_POSITIVE_ADVICE = "A positive z should pass through unchanged."

_x, _w = np.array([2.0, -1.0, 4.0]), np.array([3.0, 5.0, -2.0])
_NEURON = [
    Example(
        (np.array([2.0]), np.array([3.0]), 0.0, identity),
        6,
        "It is wrong even for one input, with b = 0 and an `f` that changes nothing. The result "
        "should then be the weight times the input.",
    ),
    Example(
        (_x, _w, 0.0, identity),
        -7,
        "It is right for one positive input, but not for several of mixed sign. The weighted sum "
        "needs every product, with its sign.",
    ),
    Example(
        (_x, _w, 10.0, identity),
        3,
        "The weighted sum is right with b = 0, but not with another bias. Add `b` exactly once.",
    ),
    Example(
        (_x, _w, 5.0, cube),
        -8,
        "It is right when `f` changes nothing, but not with another `f`. Apply `f` exactly once, "
        "to the whole pre-activation, bias included.",
    ),
]

_SOFTMAX = [
    Example(
        (np.array([1.0, 1.0]),),
        [0.5, 0.5],
        "Even two equal logits do not get half each. Divide each exponential by the sum of the "
        "exponentials.",
    ),
    Example(
        (np.array([2.0, 1.0, -1.0]),),
        [0.7054, 0.2595, 0.0351],
        "Equal logits are right, but unequal ones are not. Each probability should be "
        "proportional to e raised to its logit.",
    ),
    Example(
        (np.array([[1.0, 3.0], [0.0, 0.0]]),),
        [[0.1192, 0.8808], [0.5, 0.5]],
        "One row is right, but a matrix is not. Take each maximum and sum along the last axis, "
        "and keep that axis.",
    ),
    Example(
        (np.array([[[1.0, 3.0], [0.0, 0.0]]]),),
        [[[0.1192, 0.8808], [0.5, 0.5]]],
        "A matrix is right, but an array with three axes is not. `axis=-1` is the last axis of "
        "any array.",
    ),
    Example(
        (np.array([[1000.0, 1000.0, -1000.0], [-1000.0, -1000.0, -998.0], [-1000.0, 0, 1000.0]]),),
        [[0.5, 0.5, 0.0], [0.1065, 0.1065, 0.7870], [0.0, 0.0, 1.0]],
        "Small logits are right, but very large ones are not. Shift each row so that its own "
        "largest logit becomes exactly 0.",
    ),
]

_X = np.array([[1.0, 2.0], [0.0, -1.0]])
_W, _b = np.array([[1.0, 3.0], [-2.0, 1.0]]), np.array([-5.0, 2.0])
_LAYER = [
    Example(
        (_X, _W, np.zeros(2), identity),
        [[7, 0], [-3, -1]],
        "It is wrong even with zero biases and an `f` that changes nothing. Entry [i, j] should "
        "then be the dot product of row i of `X` and row j of `W`.",
    ),
    Example(
        (_X, _W, _b, identity),
        [[2, 2], [-8, 1]],
        "The matrix product is right, but not the result with biases. Add `b[j]` once to every "
        "entry of column j.",
    ),
    Example(
        (_X, _W, _b, cube),
        [[8, 8], [-512, 1]],
        "It is right when `f` changes nothing, but not with another `f`. Apply `f` exactly once, "
        "after adding the biases.",
    ),
    Example(
        (_X, _W, _b, subtract_row_mean),
        [[0.0, 0.0], [-4.5, 4.5]],
        "It is right for an elementwise `f`, but not for one that works along rows, as softmax "
        "does. `f` must receive one row per photo, with all of its neurons.",
    ),
]

_SECOND_LAYER = (np.array([[1.0, -1.0], [0.0, 2.0]]), np.array([1.0, 0.0]))
_MLP = [
    Example(
        (_X, [(_W, _b, identity)]),
        [[2, 2], [-8, 1]],
        "It is wrong even for one layer whose `f` changes nothing. That should give the same "
        "result as `layer`.",
    ),
    Example(
        (_X, [(_W, _b, cube)]),
        [[8, 8], [-512, 1]],
        "A single layer is right only if its `f` changes nothing. Every layer, the last one "
        "too, applies its own `f` exactly once.",
    ),
    Example(
        (_X, [(_W, _b, identity), (*_SECOND_LAYER, identity)]),
        [[1, 4], [-8, 2]],
        "One layer is right, but two are not. The second layer's input is the first one's output.",
    ),
    Example(
        (_X, [(_W, _b, cube), (*_SECOND_LAYER, np.negative)]),
        [[-1, -16], [512, -2]],
        "Two layers are right only if their `f` changes nothing. Each layer applies its own `f`.",
    ),
    Example(
        (_X, [(_W, _b, identity), (*_SECOND_LAYER, identity), (_W, _b, identity)]),
        [[8, 4], [-7, 20]],
        "Two layers are right, but three are not. Loop over the whole list.",
    ),
]

EXAMPLES = {
    "neuron": _NEURON,
    "sigmoid": _create_activation_examples(0.5, 0.8808, 0.1192, 0.5156, advice=_EXPONENT_ADVICE),
    "tanh": _create_activation_examples(0, 0.9640, -0.9640, 0.0624, advice=_EXPONENT_ADVICE),
    "relu": _create_activation_examples(0, 2, 0, 0.0625, advice=_POSITIVE_ADVICE),
    "leaky_relu": _create_activation_examples(0, 2, -0.02, 0.0625, advice=_POSITIVE_ADVICE),
    "gelu": _create_activation_examples(
        0,
        1.9545,
        -0.0455,
        0.0328,
        advice="Compare each constant, power and bracket with the formula.",
    ),
    "silu": _create_activation_examples(
        0, 1.7616, -0.2384, 0.0322, advice="The output is z times the sigmoid of that same z."
    ),
    "softmax": _SOFTMAX,
    "layer": _LAYER,
    "mlp": _MLP,
}
