"""Grade lab 2's typed answers. Each expected value is computed here, not copied from the master."""

import itertools
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from neuronkit.checks import (
    AnyOf,
    Env,
    Inequality,
    Satisfies,
    Variable,
    Wrong,
    close,
    compare_inequality,
    read,
    read_finite,
)
from neuronkit.lab2_xor.checks.forms import VARIABLES, parse_constraint, parse_corners
from neuronkit.lab2_xor.networks import CORNER_NAMES, CORNERS, GATES, Network
from reference.lab2_xor import sigmoid

Corner = tuple[int, int]
ROUNDING_TOLERANCE = 6e-4  # the prompts ask for four decimal places, and three are enough
ROUNDING_HINT = "This is close, but not precise enough. Give at least four decimal places."
TEXTBOOK = Network.from_values([[1, 1], [1, 1]], [0, -1], [2, -4], -1)
BROKEN = TEXTBOOK._replace(b=np.zeros(2))
HIDDEN, LOGITS = TEXTBOOK.compute_hidden(CORNERS), TEXTBOOK.compute_logits(CORNERS)


def get_xor_constraint(x1: int, x2: int) -> Inequality:
    fires = Inequality(np.array([x1, x2, 1.0, 0.0]), is_strict=True)
    return fires if x1 != x2 else fires.negate()


def check_constraint(x1: int, x2: int) -> Variable:
    expected = get_xor_constraint(x1, x2)
    mistakes = {
        "zero_on_the_wrong_side": expected.coefficients,
        "inequality_reversed": -expected.coefficients,
        "weights_swapped": get_xor_constraint(x2, x1).coefficients,
        "bias_left_out": expected.coefficients * [1, 1, 0, 1],
    }
    advice = "Put the corner's inputs into w1·x1 + w2·x2 + b again, and compare that with 0."
    verify = partial(
        compare_inequality, expected=expected, variables=VARIABLES, mistakes=mistakes, advice=advice
    )
    return Variable(f"needs_{x1}{x2}", Satisfies(verify), parse=parse_constraint)


def check_sum(name: str, *corners: Corner) -> Variable:
    """Accept the right sum, or the sum of the student's own two inequalities."""
    expected = get_xor_constraint(*corners[0]) + get_xor_constraint(*corners[1])

    def add_own_constraints(env: Env) -> Satisfies | None:
        first, second = (parse_constraint(read(env, f"needs_{x1}{x2}"), "") for x1, x2 in corners)
        return None if first.is_equivalent(second) else Satisfies((first + second).is_equivalent)

    def verify(actual: Inequality) -> None:
        if actual.is_equivalent(expected.negate()):
            hint = "This is the sum for the other two corners. Check at which corners XOR fires."
            raise Wrong(f"`{name}` is the negation of the expected sum.", hint=hint)
        terms = expected.normalize()
        mistakes = {
            "bias_added_once": np.sign(terms),
            "sum_changes_its_comparison": AnyOf(terms, -terms),
        }
        advice = "Add the two left sides, and add the two right sides."
        compare_inequality(actual, expected, VARIABLES, mistakes=mistakes, advice=advice)

    return Variable(
        name, Satisfies(verify), parse=parse_constraint, follow_through=add_own_constraints
    )


def _check_trace_step(name: str, expected: np.ndarray, advice: str, **options: Any) -> Variable:
    def name_wrong_corners(actual: np.ndarray) -> str:
        is_wrong = (np.abs(actual - expected) > ROUNDING_TOLERANCE).reshape(4, -1).any(axis=1)
        names = " and ".join(itertools.compress(CORNER_NAMES, is_wrong))
        return (
            f"This is wrong at {'every corner' if is_wrong.all() else names}. {advice}"
            if names
            else ROUNDING_HINT
        )

    return Variable(name, expected, shape=expected.shape, hint=name_wrong_corners, **options)


def _apply_to_own_step(
    name: str, shape: tuple[int, ...], function: Callable[[np.ndarray], Any], env: Env
) -> Any:
    """`function` of the student's step `name`, or None if that is the same for every corner."""
    step = read_finite(env, name, shape)
    return function(step) if (step != step[0]).any() else None


def check_traced_hidden() -> Variable:
    mistakes = {
        "negative_hidden_value": lambda hidden: (hidden < 0).any(),
        "hidden_bias_skipped": BROKEN.compute_hidden(CORNERS),
        "relu_as_a_threshold": HIDDEN > 0,
    }
    hints = {
        "Each pair is in the opposite order: h1 comes first.": HIDDEN[:, ::-1],
        "These are the inputs, not what the two ReLU neurons make of them.": CORNERS,
    }
    advice = "For each neuron, take its row of W times the input, add its bias, then apply ReLU."
    return _check_trace_step("traced_hidden", HIDDEN, advice, mistakes=mistakes, hints=hints)


def check_traced_logits() -> Variable:
    return _check_trace_step(
        "traced_scores",
        LOGITS,
        "Multiply each hidden value by its weight in v, add up, and add c. No ReLU follows.",
        mistakes={"output_bias_skipped": LOGITS - TEXTBOOK.c},
        hints={
            "These are the outputs p. The logits are the values before the sigmoid.": partial(
                close, expected=sigmoid(LOGITS), atol=0.01
            ),
            "Every logit has the opposite sign. Check the signs in v and c.": -LOGITS,
            "The output bias has the wrong sign: c is added as it is.": LOGITS - 2 * TEXTBOOK.c,
        },
        follow_through=partial(
            _apply_to_own_step, "traced_hidden", (4, 2), lambda h: h @ TEXTBOOK.v + TEXTBOOK.c
        ),
    )


def check_traced_outputs() -> Variable:
    return _check_trace_step(
        "traced_outputs",
        sigmoid(LOGITS),
        "Each output is the sigmoid of that corner's logit.",
        atol=ROUNDING_TOLERANCE,
        mistakes={
            "outputs_rounded_to_decisions": GATES["XOR"],
            "sigmoid_of_minus_z": partial(close, expected=sigmoid(-LOGITS), atol=0.005),
        },
        hints={
            ROUNDING_HINT: partial(close, expected=sigmoid(LOGITS), atol=0.035),
            "An output is outside 0 to 1, which no sigmoid gives. Check the brackets in "
            "1 / (1 + e^(-z)), and give probabilities, not percentages.": (
                lambda outputs: np.abs(outputs - 0.5).max() > 0.5
            ),
        },
        follow_through=partial(_apply_to_own_step, "traced_scores", (4,), sigmoid),
    )


def check_broken_output() -> Variable:
    logit = BROKEN.compute_logits(CORNERS)[-1]
    return Variable(
        "broken_output",
        sigmoid(logit),
        shape=(),
        atol=ROUNDING_TOLERANCE,
        mistakes={"logit_for_output": logit, "output_bias_zeroed_too": sigmoid(logit - BROKEN.c)},
        hints={
            "That is the output before the change. Recompute h2.": sigmoid(LOGITS[-1]),
            "That is 1 − p. Check the signs of the logit and of the exponent.": sigmoid(-logit),
            "A sigmoid's output lies strictly between 0 and 1. Give p to four decimal places, not "
            "the decision.": lambda output: not 0 < output < 1,
            ROUNDING_HINT: sigmoid(logit).round(2),
        },
        advice="Recompute h1 and h2 at (1, 1) with the new bias, then the logit, then its sigmoid.",
    )


def check_broken_corners() -> Variable:
    is_misclassified = (BROKEN.compute_logits(CORNERS) > 0) != GATES["XOR"]
    advice = "Compute all four logits again, and compare their signs with XOR."
    return Variable(
        "broken_corners",
        is_misclassified,
        parse=parse_corners,
        mistakes={"changed_taken_for_wrong": lambda is_listed: is_listed[-1]},
        hints={
            f"Your list has a corner that the network still classifies correctly. {advice}": (
                lambda is_listed: (is_listed & ~is_misclassified).any()
            )
        },
        hint=f"The network misclassifies a corner that is not in your list. {advice}",
    )
