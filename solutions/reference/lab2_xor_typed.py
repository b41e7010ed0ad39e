"""Grade lab 2's typed answers. Each expected value is computed here, not copied from the master."""

import contextlib
import functools
import itertools
from collections.abc import Mapping

import numpy as np

from neuronkit.checks import Env, Wrong, close, format_value, read_count
from neuronkit.lab2_xor.checks.inequalities import Inequality, read_inequality
from neuronkit.lab2_xor.checks.parsing import find_first_match, read_corners, read_finite
from neuronkit.lab2_xor.networks import CORNER_NAMES, CORNERS, GATES, Network
from reference.lab2_xor import compute_forward_pass, sigmoid

Corner = tuple[int, int]
ROUNDING_TOLERANCE = 6e-4  # the prompts ask for four decimal places, and three are enough
ROUNDING_HINT = "This is close, but not precise enough. Give at least four decimal places."
TEXTBOOK = Network.from_values([[1, 1], [1, 1]], [0, -1], [2, -4], -1)
BROKEN = TEXTBOOK._replace(b=np.zeros(2))


def _make_failure(name: str, actual: object, mistakes: Mapping[str, object], hint: str) -> Wrong:
    """`mistakes` maps each catalogued mistake to whether it is present; `hint` is the fallback."""
    message = f"`{name}` is {format_value(actual)}, which is not right."
    return Wrong(message, mistake=find_first_match(mistakes), hint=hint)


def get_xor_constraint(x1: int, x2: int) -> Inequality:
    fires = Inequality(np.array([x1, x2, 1.0, 0.0]), is_strict=True)
    return fires if x1 != x2 else fires.negate()


def _get_answer_name(corner: Corner) -> str:
    return f"needs_{corner[0]}{corner[1]}"


def _describe_inequality_error(actual: Inequality, expected: Inequality) -> str:
    left, right = actual.normalize(), expected.normalize()
    if close(left, right):
        return "The terms and the direction are right, but not whether exactly 0 is allowed."
    if close(left, -right):
        return "The terms are right, but the inequality points the wrong way."
    is_misused = (left[:3] != 0) != (right[:3] != 0)
    if is_misused.any():
        index = int(is_misused.argmax())
        name = ("w1", "w2", "b")[index]
        problem = "appears, but should drop out" if left[index] else "is missing"
        return f"`{name}` {problem}. Put the corners' inputs into w1·x1 + w2·x2 + b again."
    if left[3]:
        return (
            "The inequality compares the pre-activation with a number other than 0. The gate's "
            "output is 0 or 1, but the threshold for firing is always 0."
        )
    if abs(np.sign(left[:3]).sum()) < np.count_nonzero(left[:3]):
        return "One term has the opposite sign to another. A pre-activation adds all of its terms."
    return "The right variables appear, but not in the right proportions. Count each one again."


def check_inequality(env: Env, corner: Corner) -> None:
    name = _get_answer_name(corner)
    actual, expected = read_inequality(env, name), get_xor_constraint(*corner)
    if actual.is_equivalent(expected):
        return
    without_bias = expected.coefficients * [1, 1, 0, 1]
    mistakes = {
        "zero_on_the_wrong_side": close(actual.normalize(), expected.normalize()),
        "inequality_reversed": close(actual.normalize(), -expected.normalize()),
        "weights_swapped": actual.is_equivalent(get_xor_constraint(*corner[::-1])),
        "bias_left_out": close(actual.normalize(), without_bias),
    }
    raise _make_failure(name, actual, mistakes, _describe_inequality_error(actual, expected))


def check_sum(env: Env, name: str, first: Corner, second: Corner) -> None:
    """Accept the right sum, or the sum of the student's own two inequalities."""
    actual = read_inequality(env, name)
    expected = get_xor_constraint(*first) + get_xor_constraint(*second)
    if actual.is_equivalent(expected):
        return
    with contextlib.suppress(Wrong):
        one, other = (read_inequality(env, _get_answer_name(corner)) for corner in (first, second))
        if not one.is_equivalent(other) and actual.is_equivalent(one + other):
            return
    one_bias = Inequality(expected.coefficients * [1, 1, 0.5, 1], expected.is_strict)
    if actual.is_equivalent(expected.negate()):
        hint = "This is the sum for the other two corners. Check at which corners XOR fires."
        raise _make_failure(name, actual, {}, hint)
    mistakes = {
        "bias_added_once": close(actual.normalize(), one_bias.normalize()),
        "sum_changes_its_comparison": any(
            close(sign * actual.normalize(), expected.normalize()) for sign in (1, -1)
        ),
    }
    raise _make_failure(name, actual, mistakes, _describe_inequality_error(actual, expected))


@functools.cache
def compute_textbook_trace() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return compute_forward_pass(TEXTBOOK, CORNERS)


def _read_earlier_step(env: Env, name: str, shape: tuple[int, ...]) -> np.ndarray:
    """The student's earlier step, or NaN if it is unreadable or the same for every corner."""
    with contextlib.suppress(Wrong):
        step = read_finite(env, name, shape)
        if (step != step[0]).any():
            return step
    return np.full(shape, np.nan)


def _list_wrong_corners(actual: np.ndarray, expected: np.ndarray, atol: float = 1e-4) -> str:
    is_wrong = (np.abs(actual - expected) > atol).reshape(4, -1).any(axis=1)
    names = itertools.compress(CORNER_NAMES, is_wrong)
    return "every corner" if is_wrong.all() else " and ".join(names)


def check_traced_hidden(env: Env) -> None:
    actual, expected = read_finite(env, "traced_hidden", (4, 2)), compute_textbook_trace()[0]
    if close(actual, expected):
        return
    mistakes = {
        "negative_hidden_value": (actual < 0).any(),
        "hidden_bias_skipped": close(actual, compute_forward_pass(BROKEN, CORNERS)[0]),
        "relu_as_a_threshold": close(actual, expected > 0),
    }
    observations = {
        "Each pair is in the opposite order: h1 comes first.": close(actual[:, ::-1], expected),
        "These are the inputs. The hidden values are what the two ReLU neurons make of them.": (
            close(actual, CORNERS)
        ),
        f"The hidden values are wrong at {_list_wrong_corners(actual, expected)}. For each "
        "neuron, take its row of W times the input, add its bias, then apply ReLU.": True,
    }
    raise _make_failure("traced_hidden", actual, mistakes, find_first_match(observations))


@np.errstate(all="ignore")
def check_traced_scores(env: Env) -> None:
    actual, expected = read_finite(env, "traced_scores", (4,)), compute_textbook_trace()[1]
    if close(actual, expected):
        return
    if close(actual, _read_earlier_step(env, "traced_hidden", (4, 2)) @ TEXTBOOK.v + TEXTBOOK.c):
        return
    observations = {
        "These are the outputs p. The logits are the values before the sigmoid.": close(
            actual, sigmoid(expected), atol=0.01
        ),
        "Every logit has the opposite sign. Check the signs in v and c.": close(actual, -expected),
        "The output bias has the wrong sign: c is added as it is.": close(
            actual, expected - 2 * TEXTBOOK.c
        ),
        f"The logit is wrong at {_list_wrong_corners(actual, expected)}. Multiply each hidden "
        "value by its weight in v, add up, and add c. No ReLU follows.": True,
    }
    mistakes = {"output_bias_skipped": close(actual, expected - TEXTBOOK.c)}
    raise _make_failure("traced_scores", actual, mistakes, find_first_match(observations))


def check_traced_outputs(env: Env) -> None:
    actual, expected = read_finite(env, "traced_outputs", (4,)), compute_textbook_trace()[2]
    if close(actual, expected, atol=ROUNDING_TOLERANCE):
        return
    own_logits = _read_earlier_step(env, "traced_scores", (4,))
    if close(actual, sigmoid(own_logits), atol=ROUNDING_TOLERANCE):
        return
    mistakes = {
        "outputs_rounded_to_decisions": close(actual, GATES["XOR"]),
        "sigmoid_of_minus_z": close(actual, 1 - expected, atol=0.005),
    }
    wrong_corners = _list_wrong_corners(actual, expected, ROUNDING_TOLERANCE)
    observations = {
        ROUNDING_HINT: close(actual, expected, atol=0.035),
        "An output is outside 0 to 1, which no sigmoid gives. Check the brackets in "
        "1 / (1 + e^(-z)), and give probabilities, not percentages.": np.abs(actual - 0.5).max()
        > 0.5,
        f"The output is wrong at {wrong_corners}. It is the sigmoid of that corner's logit.": True,
    }
    raise _make_failure("traced_outputs", actual, mistakes, find_first_match(observations))


def check_broken_output(env: Env) -> None:
    actual = read_finite(env, "broken_output")
    _, logits, outputs = compute_forward_pass(BROKEN, CORNERS)

    def is_near(value: float | np.ndarray) -> bool:
        return close(actual, value, atol=ROUNDING_TOLERANCE)

    if is_near(outputs[-1]):
        return
    mistakes = {
        "logit_for_output": close(actual, logits[-1]),
        "output_bias_zeroed_too": is_near(sigmoid(logits[-1] - BROKEN.c)),
    }
    observations = {
        "That is the output before the change. Recompute h2 with its new bias.": is_near(
            compute_textbook_trace()[2][-1]
        ),
        "That is 1 − p. Check the sign of the logit, and the minus sign in the sigmoid's "
        "exponent.": is_near(1 - outputs[-1]),
        "A sigmoid's output is never exactly 0 or 1. Give p to four decimal places, not the "
        "decision.": actual in (0, 1),
        "A sigmoid's output lies between 0 and 1, and this does not.": not 0 < actual < 1,
        ROUNDING_HINT: close(actual, outputs[-1].round(2)),
        f"The output is too {'high' if actual > outputs[-1] else 'low'}. Recompute h1 and h2 at "
        "(1, 1) with the new bias, then the logit, then its sigmoid.": True,
    }
    raise _make_failure("broken_output", actual, mistakes, find_first_match(observations))


def find_misclassified_corners(network: Network) -> set[tuple[int, ...]]:
    is_wrong = (compute_forward_pass(network, CORNERS)[1] > 0) != GATES["XOR"]
    return set(map(tuple, CORNERS[is_wrong].tolist()))


def check_broken_corners(env: Env) -> None:
    actual, expected = read_corners(env, "broken_corners"), find_misclassified_corners(BROKEN)
    if actual == expected:
        return
    problem = (
        "Your list has a corner that the network still classifies correctly."
        if actual - expected
        else "The network misclassifies a corner that is not in your list."
    )
    hint = f"{problem} Compute all four logits again, and compare their signs with XOR."
    raise _make_failure(
        "broken_corners", actual, {"changed_taken_for_wrong": (1, 1) in actual}, hint
    )


@functools.cache
def count_best_linear_corners() -> int:
    """Search the neurons with parameters in {-1, 0, 1}. The inequalities rule out all four."""
    neurons = np.array(list(itertools.product((-1, 0, 1), repeat=3)))
    outputs = neurons[:, :2] @ CORNERS.T + neurons[:, 2:] > 0
    return int((outputs == GATES["XOR"]).sum(axis=1).max())


def count_zigzag_pieces(layer_count: int) -> int:
    """Each layer covers its input range twice, so it doubles the number of linear pieces."""
    return 1 << layer_count


def check_count(
    env: Env, name: str, *accepted: int, mistakes: Mapping[int, str], guidance: str
) -> None:
    """Accept any count in `accepted`. `guidance` ends the hint for an uncatalogued count."""
    actual = read_count(env, name)
    if actual not in accepted:
        hint = f"Your count is too {'high' if actual > accepted[0] else 'low'}. {guidance}"
        raise _make_failure(name, actual, {mistakes.get(actual, ""): True}, hint)
