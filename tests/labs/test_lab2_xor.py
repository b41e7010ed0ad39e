"""Lab 2's reference values, variants, inequality parser, sliders and hints."""

import contextlib
import functools
import itertools
import re
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.catalogue import Answer
from mistakes import lab2_xor as catalogue
from neuronkit.checks import Wrong, run_checks
from neuronkit.lab2_xor.checks import weights as weight_checks
from neuronkit.lab2_xor.checks.forms import parse_constraint
from neuronkit.lab2_xor.checks.functions import check_collapse, check_fires, check_join_dots
from neuronkit.lab2_xor.checks.knots import verify_knots
from neuronkit.lab2_xor.checks.sequential import (
    EXAMPLE,
    check_layers,
    check_outputs,
    check_parameters,
)
from neuronkit.lab2_xor.figures.curves import FOLD
from neuronkit.lab2_xor.figures.networks import make_weight_sliders
from neuronkit.lab2_xor.networks import CORNERS, GATES, Network
from neuronkit.lab2_xor.training import train_networks
from neuronkit.lab2_xor.variants import MARGIN, TOLERANCE, orders_for, rush_for
from neuronkit.notebook import feedback
from reference import lab2_xor_typed as typed
from reference.lab2_xor import sigmoid
from reference.lab2_xor_typed import TEXTBOOK

MASTER = (Path(__file__).parents[2] / "assignments" / "lab2_xor.md").read_text(encoding="utf-8")
IDS = [f"s{number:07}" for number in range(300)]
# Each variant question's hidden cases, with their points.
VARIANT_CASES = {
    "rescale": [(1, weight_checks.verify_scale), (1, weight_checks.verify_shift)],
    "own_weights": [
        (3, functools.partial(weight_checks.verify_own_network, with_margin=margin))
        for margin in (False, True)
    ],
    "fit_curve": [
        (1.5, functools.partial(verify_knots, tolerance=tolerance))
        for tolerance in (0.1, TOLERANCE)
    ],
}
VARIANT_POINTS = 11
VARIANT_ANSWERS = [
    answer
    for answer in vars(catalogue).values()
    if isinstance(answer, Answer) and answer.question in VARIANT_CASES
]


@functools.cache
def compile_solution(question):
    cell = re.search(rf"name: {question}\n.*?```python\n(.*?)```", MASTER, re.DOTALL)
    return compile(cell[1], question, "exec")


@functools.cache
def solve_variant(student_id):
    env = {"np": np, "torch": torch, "orders_for": orders_for, "rush_for": rush_for}
    env["student_id"] = student_id
    for question in VARIANT_CASES:
        exec(compile_solution(question), env)
    return env


def grade_variant_questions(env, questions=VARIANT_CASES):
    """The points earned, and the mistakes named."""
    earned, named = 0, set()
    for question in questions:
        for points, check in VARIANT_CASES[question]:
            try:
                check(env)
                earned += points
            except Wrong as wrong:
                named.add(wrong.mistake)
    return earned, named


def test_reference_gives_the_textbook_table():
    assert typed.HIDDEN.tolist() == [[0, 0], [1, 0], [1, 0], [2, 1]]
    assert typed.LOGITS.tolist() == [-1, 1, 1, -1]
    assert sigmoid(typed.LOGITS).round(4).tolist() == [0.2689, 0.7311, 0.7311, 0.2689]


def test_reference_gives_the_values_of_the_broken_network():
    env = {"broken_output": 0.0067, "broken_corners": [(0, 1), (1, 0)]}
    run_checks(env, typed.check_broken_output(), typed.check_broken_corners())


def test_the_best_single_neuron_classifies_three_corners():
    neurons = np.array(list(itertools.product((-1, 0, 1), repeat=3)))
    outputs = neurons[:, :2] @ CORNERS.T + neurons[:, 2:] > 0
    assert (outputs == GATES["XOR"]).sum(axis=1).max() == 3


def test_worked_solution_solves_every_variant_with_the_margin():
    for student_id in IDS:
        env, orders = solve_variant(student_id), orders_for(student_id)
        assert grade_variant_questions(env) == (VARIANT_POINTS, set())
        weights = Network.from_values(env["own_W"], env["own_b"], env["own_v"], env["own_c"])
        logits = weights.compute_logits(orders.inputs)
        assert (np.where(orders.risky, logits, -logits) >= MARGIN - 1e-9).all()


def test_textbook_weights_solve_no_variant_even_with_the_output_negated():
    for orders in map(orders_for, IDS):
        agrees = (TEXTBOOK.compute_logits(orders.inputs) > 0) == orders.risky
        assert 0 < agrees.sum() < 4


def test_variants_are_many_and_use_both_rules():
    variants = [(*orders.off, *orders.on, orders.opposite) for orders in map(orders_for, IDS)]
    assert len(set(variants)) > 0.9 * len(IDS)
    assert 0.4 < np.mean([opposite for *_, opposite in variants]) < 0.6
    assert len(set(map(rush_for, IDS))) > 0.8 * len(IDS)


def test_copied_numbers_lose_most_of_the_variant_marks():
    earned = [
        grade_variant_questions(solve_variant(author) | {"student_id": copier})[0]
        for author, copier in zip(IDS, [*IDS[1:], IDS[0]], strict=True)
    ]
    kept = np.mean(earned) / VARIANT_POINTS
    assert kept < 0.1


@pytest.mark.parametrize("answer", VARIANT_ANSWERS, ids=lambda answer: answer.name)
def test_catalogue_holds_under_any_id(answer):
    code = compile(answer.code, answer.name, "exec")
    for student_id in IDS[:40]:
        env = dict(solve_variant(student_id))
        exec(code, env)
        assert grade_variant_questions(env, [answer.question])[1] == (
            set() if answer.right else {answer.name}
        )


def test_variant_questions_earn_nothing_without_an_id():
    assert grade_variant_questions(solve_variant(IDS[0]) | {"student_id": ...})[0] == 0


@pytest.mark.parametrize(
    "spelling",
    [
        "w1+w2+2b>0",
        "0 < 2*b + w2 + w1",
        "W1 + W2 > −2·B",
        "w_1 + w_2 + b + b > 0",
        "w₁ + w₂ + 2 × b > 0",
        "(w1 + w2)/2 + b > 0",
        "0.5w1 + .5w2 > -b",
        "-(w1 + b) < w2 + b",
        "3(w1 + w2 + 2b) + 1 > 1",
        "\tw1 + w2\n+ b*2 > +0 ",
        "1/2 w1 + 1/2 w2 + b > 0",
        r"\frac{w_1 + w_{2}}{2} + b \gt 0",
        "z = (w1 + b) + (w2 + b) = w1 + w2 + 2b > 0 + 0 = 0",
        "w1 + b + w2 + b > 0 ⇒ w1 + w2 > -2b",
    ],
)
def test_equivalent_inequalities_are_read_alike(spelling):
    assert parse_constraint(spelling, "It").is_equivalent(
        typed.get_xor_constraint(0, 1) + typed.get_xor_constraint(1, 0)
    )


@pytest.mark.parametrize(
    "text",
    [
        "",
        "b = 0",
        "0 < b < 1",
        "w1*w2 > 0",
        "b/0 > 0",
        "1 > 0",
        "x1 > 0",
        "9**9**9**9 > b",
        "b" * 999,
        "w1 + b = b > 0",
        "b^2 > 0",
    ],
)
def test_anything_else_is_refused_with_a_reason(text):
    with pytest.raises(Wrong) as caught:
        parse_constraint(text, "It")
    assert caught.value.hint


@settings(max_examples=200, derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from(["w1", "w2", "...", "<=", *"b09.+-*/()<>= é"])).map("".join))
def test_parser_gives_finite_coefficients_or_a_refusal(text):
    with contextlib.suppress(Wrong):
        assert np.isfinite(parse_constraint(f"{text} > b", "It").coefficients).all()


def test_a_mistake_in_an_inequality_is_carried_into_its_sum():
    env = {"needs_00": "b < 0", "needs_11": "w1 + w2 + b < 0", "quiet_sum": "w1 + w2 + 2b < 0"}
    check = typed.check_sum("quiet_sum", (0, 0), (1, 1))
    run_checks(env, check)
    with pytest.raises(Wrong):
        run_checks(dict.fromkeys(env, "b > 0"), check)


def test_a_mistake_in_the_trace_is_carried_forward_unless_every_row_is_the_same():
    env = {
        "traced_hidden": [[0, -1], [1, 0], [1, 0], [2, 1]],
        "traced_scores": [3, 1, 1, -1],
        "traced_outputs": [0.9526, 0.7311, 0.7311, 0.2689],
    }
    run_checks(env, typed.check_traced_logits(), typed.check_traced_outputs())
    constant = {"traced_scores": [0] * 4, "traced_outputs": [0.5] * 4}
    with pytest.raises(Wrong):
        run_checks(constant, typed.check_traced_outputs())


def test_a_model_that_cannot_run_keeps_the_marks_for_its_layers_and_numbers():
    env = {"torch": torch, "nn": torch.nn}
    exec(catalogue.precisions_mixed.code, env)
    run_checks(env, check_layers(EXAMPLE), check_parameters(EXAMPLE))
    with pytest.raises(Wrong, match="same dtype"):
        run_checks(env, check_outputs(EXAMPLE, CORNERS, sigmoid(EXAMPLE.compute_logits(CORNERS))))


def test_experiment_shows_what_the_question_says():
    one, two, four, sixteen = (
        sum(run.is_solved for run in train_networks(width, 100, 0)) for width in (1, 2, 4, 16)
    )
    assert 0 == one < two < 50 < four < 90 < sixteen


def test_ten_folds_draw_1024_pieces():
    y = np.linspace(0, 1, 4097)
    for _ in range(10):
        y = FOLD.compute_logits(y[:, None])
    assert np.count_nonzero(np.diff(y, n=2)) + 1 == 1024


def test_a_pass_for_the_form_alone_says_what_it_checked():
    message = repr(feedback.run_public_checks("lab2_xor", "no_bend", {"most_corners_right": 4}))
    assert "most_corners_right is a whole number (form only)." in message


def test_every_variant_has_a_solution_on_the_slider_steps():
    sliders = make_weight_sliders(orders_for(IDS[0])).values()
    for slider in sliders:
        track_width = int(slider.layout.width.removesuffix("px")) - 200  # label and readout
        assert (slider.max - slider.min) / slider.step <= track_width
    for student_id in IDS:
        env = solve_variant(student_id)
        values = np.hstack([*env["own_W"], env["own_b"], env["own_v"], env["own_c"]])
        for slider, value in zip(sliders, values, strict=True):
            assert slider.min <= value <= slider.max
            assert value / slider.step == pytest.approx(round(value / slider.step))


def get_hint(check, *args, **kwargs):
    with pytest.raises(Wrong) as caught:
        check(*args, **kwargs)
    assert not caught.value.mistake
    return caught.value.hint


@pytest.mark.parametrize(
    ("neuron", "expected"),
    [([1, 1, -0.5], "computes OR"), ([1, 1, -3], "Raise the bias"), ([1, 0, -0.5], "No bias")],
)
def test_gate_hint_names_what_has_to_change(neuron, expected):
    assert expected in get_hint(
        run_checks, {"neuron": neuron}, weight_checks.check_gate("neuron", "AND")
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("w2 + b >= 1", "not the constant"),
        ("w1 + w2 + b > 0", "`w1` appears"),
        ("w2 - b > 0", "opposite sign"),
        ("2*w2 + b > 0", "proportions"),
    ],
)
def test_inequality_hint_names_the_wrong_term(text, expected):
    assert expected in get_hint(run_checks, {"needs_01": text}, typed.check_constraint(0, 1))


def test_network_hint_names_the_first_layer_that_cannot_work():
    env = solve_variant(IDS[0])
    changes = {
        "output bias": {"own_c": 50},
        "are linearly separable": {"own_v": [1, 1]},
        "not linearly separable": {"own_b": [env["own_b"][0]] * 2},
    }
    for expected, change in changes.items():
        assert expected in get_hint(
            weight_checks.verify_own_network, env | change, with_margin=False
        )


def test_a_misspelled_parameter_name_is_named():
    def as_sequential(W, b, v, c):
        model = torch.nn.Sequential(torch.nn.Linear(2, 2), torch.nn.Linear(2, 1))
        model[0].weights = torch.tensor(W)
        return model

    env = {"as_sequential": as_sequential}
    assert "another name" in get_hint(run_checks, env, check_parameters(EXAMPLE))


@pytest.mark.parametrize(
    ("change", "check", "expected"),
    [
        (lambda model: None, check_layers, "Return the model"),
        (lambda model: model[::-1], check_layers, "wrong order"),
        (lambda model: model.append(torch.nn.Flatten()), check_layers, "too many"),
        (
            lambda model: model[:2].append(torch.nn.Linear(2, 1)),
            check_parameters,
            "random initial values",
        ),
        (lambda model: model[2].weights, check_parameters, "`weight` and `bias`"),
    ],
)
def test_model_hint_names_the_wrong_part(change, check, expected):
    solved = {"np": np, "torch": torch, "nn": torch.nn}
    exec(compile_solution("sequential"), solved)
    env = {"as_sequential": lambda *weights: change(solved["as_sequential"](*weights))}
    assert expected in get_hint(run_checks, env, check(EXAMPLE))


@pytest.mark.parametrize(
    ("fires", "expected"),
    [
        (lambda X, w, b: X @ w + b < 0, "exactly where"),
        (lambda X, w, b: np.maximum(X @ w + b, 0), "other values"),
        (lambda X, w, b: (X * w + b).sum(axis=1) > 0, "once for every column"),
    ],
)
def test_threshold_hint_describes_the_outputs(fires, expected):
    X = [[2, 1], [0, 1]]
    assert expected in get_hint(run_checks, {"fires": fires}, check_fires(X, [1, 1], -2.5, [1, 0]))


def test_swapped_results_of_collapse_are_named():
    env = {"collapse": lambda W1, b1, W2, b2: (b2, W2 @ W1)}
    layers = [np.eye(2), [0, 0], np.eye(2), [1, 2]]
    assert "wrong order" in get_hint(
        run_checks, env, check_collapse(layers, np.eye(2), [1, 2], "W")
    )


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        (([1, 1, 1], [0, -1, -2], [2, -3, 4], 5), "whole curve"),
        (([1, 1], [0, -1], [2, -3], 0), "last segment"),
        (([1, 1, 1], [0, -0.5, -2], [2, -3, 4], 0), "kink"),
        (([1, 1, 1], [0, -1], [2, -3, 4], 0), "one length"),
    ],
)
def test_interpolation_hint_names_the_wrong_part(result, expected):
    env = {"join_dots": lambda xs, ys: result}
    assert expected in get_hint(run_checks, env, check_join_dots([0, 1, 2, 3], [0, 2, 1, 4]))
