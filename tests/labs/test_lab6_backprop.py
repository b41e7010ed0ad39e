"""Lab 6's variants, its marking rules, and the experiments that its prose describes."""

import json
import re
import zipfile
from collections import Counter

import numpy as np
import pytest
from matplotlib.figure import Figure

import reference
from neuronkit import drawing
from neuronkit.lab2_xor import variants as lab2_variants
from neuronkit.lab6_backprop import figures, variants
from neuronkit.lab6_backprop.figures import descent, training
from neuronkit.runtime.hints import add_hints
from neuronkit.runtime.otter_tests import Question
from reference.lab6_backprop_typed import measure_penalty_errors, trace_graph
from support.masters import Master

LAB = "lab6_backprop"
MASTER = Master(LAB)
IDS = [f"s{number:07}" for number in range(300)]
TYPED_QUESTIONS = {"learning_rates", "graph", "faulty_backward", "initialization"}


class Checker:
    """Runs the built questions in this process, with the hints that a student would get."""

    def __init__(self, directory):
        self.questions = {path.stem: Question(path) for path in directory.glob("tests/*.py")}
        self.catalogue = json.loads((directory / "files/reference/mistakes.json").read_bytes())

    def run_question(self, name, namespace):
        question = self.questions[name]
        outcomes = question.run(namespace, hidden=False) + question.run(namespace, hidden=True)
        assert not [item.message for item in outcomes if item.status == "grader_error"]
        recorded = self.catalogue["recorded"].get(name, {})
        explained = add_hints(outcomes, recorded, self.catalogue["hints"])
        failures = [item for item in explained if item.status != "passed"]
        return sum(item.case.points for item in failures), failures

    def run_edited_solution(self, name, *replacements):
        """The points lost and the failed cases, after each (old, new) edit of the solution."""
        master = Master(LAB)
        for old, new in replacements:
            assert old in master.text
            master.text = master.text.replace(old, new)
        return self.run_question(name, master.run_solution())


@pytest.fixture(scope="module")
def bundle_directory(release, tmp_path_factory):
    directory = tmp_path_factory.mktemp("lab6-bundle")
    with zipfile.ZipFile(release(LAB).bundle) as bundle:
        bundle.extractall(directory)
    return directory


@pytest.fixture
def checker(bundle_directory, monkeypatch):
    monkeypatch.setattr(reference, "HERE", bundle_directory / "files/reference")
    return Checker(bundle_directory)


@pytest.fixture(scope="module")
def solved():
    return MASTER.run_solution()


def test_typed_solutions_get_full_marks_for_any_id(checker):
    for student_id in IDS[:40]:
        master = Master(LAB)
        master.text = MASTER.text.replace("example-id", student_id)
        namespace = master.run_solution()
        assert [checker.run_question(name, namespace) for name in TYPED_QUESTIONS] == [(0, [])] * 4


@pytest.mark.parametrize("seed", ["one", "two"])
def test_another_seed_separates_right_answers_from_mistakes(
    checker, release, seed, tmp_path, monkeypatch
):
    (tmp_path / "seed.txt").write_text(seed)
    monkeypatch.setattr(reference, "HERE", tmp_path)
    for answer in release(LAB).catalogue:
        lost, failures = checker.run_question(answer.question, MASTER.run_solution(answer.code))
        assert (lost == 0) == answer.right, answer.name
        if not (answer.right or answer.question in TYPED_QUESTIONS):
            assert any(not failure.case.hidden for failure in failures), answer.name


def test_exactly_one_penalty_is_faulty_and_any_can_be():
    faulty_counts = Counter()
    for student_id in IDS:
        errors = {name: error.max() for name, error in measure_penalty_errors(student_id).items()}
        *correct, faulty = sorted(errors, key=errors.get)
        assert errors[faulty] > 0.05
        assert errors[correct[-1]] < 1e-7
        faulty_counts[faulty] += 1
    assert min(faulty_counts[name] for name in variants.PENALTY_NAMES) > len(IDS) / 10


def test_every_graph_has_one_negative_factor_and_no_trivial_number():
    for a, b, c in {variants.create_graph_inputs(student_id) for student_id in IDS}:
        values, gradients = trace_graph(a, b, c)
        assert a * b < 0
        assert min(abs(number) for number in [*values, *map(gradients.get, "abcuv")]) > 1


def test_the_slider_reaches_slow_and_diverging_rates_for_any_id(solved):
    for loss in set(map(variants.create_squared_error, IDS)):
        slow, diverging = (
            loss.compute_loss(solved["gradient_descent"](loss.compute_gradient, 0.0, rate, 12)[-1])
            / loss.compute_loss(0.0)
            for rate in descent.LEARNING_RATE_RANGE
        )
        assert 0.01 < slow < 1 < diverging


def test_the_solution_learns_the_xor_variant_of_lab_2(solved):
    rules = set()
    for student_id in IDS[:12]:
        orders = lab2_variants.orders_for(student_id)
        table, rescale, run = training.train_on_xor(
            student_id, solved["sgd_step"], solved["train_epoch"]
        )
        logits, _ = solved["mlp_forward"](rescale(orders.inputs), run.snapshots[-1])
        assert np.array_equal(table.X, orders.inputs)
        assert (logits[:, 0] * np.where(orders.risky, 1, -1)).min() > 2
        rules.add(orders.opposite)
    assert rules == {False, True}


@pytest.mark.parametrize("student_id", IDS[:3])
def test_momentum_fits_the_table_sooner_and_pytorch_gives_the_same_losses(solved, student_id):
    table = variants.create_photo_table(student_id)
    plain, with_momentum = (
        training.run_epochs(solved["train_epoch"], update, table, 30).losses[-1].mean()
        for update in (
            training.create_sgd_update(solved["sgd_step"], training.LEARNING_RATE),
            training.create_momentum_update(solved["momentum_step"]),
        )
    )
    assert with_momentum < min(0.25, plain * 0.6)
    answers = [solved[name] for name in ("momentum_step", "train_epoch", "MLP", "train_module")]
    np.testing.assert_allclose(*training.train_both_ways(table, *answers), atol=1e-4)


@pytest.mark.parametrize("student_id", IDS[:3])
def test_training_from_equal_weights_gives_the_expected_answers(solved, student_id):
    table = variants.create_photo_table(student_id)

    def train_from(value):
        start = [(np.full_like(W, value), b + value) for W, b in training.create_layers()]
        update = training.create_sgd_update(solved["sgd_step"], 0.5)
        run = training.run_epochs(solved["train_epoch"], update, table, 200, start, len(table.X))
        return run.snapshots[-1]

    (W1, b1), (W2, b2) = train_from(0)
    assert not (W1.any() or b1.any() or W2.any())
    assert solved["sigmoid"](b2[0]) == pytest.approx(table.y.mean(), abs=1e-4)
    assert np.ptp(train_from(0.5)[0][0], axis=0).max() < 1e-9


@pytest.mark.parametrize(
    ("code", "expected_loss"),
    [
        # A wrong sign of u, carried through every later number.
        (
            "u = -_u; v = u + _c; forward_values = [u, v, u * v]; grad_v = grad_c = u\n"
            "grad_u = u + v; grad_a, grad_b = grad_u * _b, grad_u * _a",
            1,
        ),
        ("grad_u += 1; grad_a, grad_b = grad_u * _b, grad_u * _a", 1),
        ("forward_values = ...", 1),
        ("forward_values = [0, 0, 0]; grad_v = grad_c = grad_u = grad_a = grad_b = 0", 6),
        ("forward_values = [1, 1, 1]; grad_v = grad_c = grad_u = grad_a = grad_b = 1", 6),
    ],
)
def test_a_slip_in_the_trace_costs_once_and_a_guess_earns_nothing(checker, code, expected_loss):
    assert checker.run_question("graph", MASTER.run_solution(code))[0] == expected_loss


def test_a_wrong_result_order_that_the_caller_shares_costs_once(checker):
    edits = [
        ("return dZ.T @ X, dZ.sum(axis=0), dZ @ W", "return dZ @ W, dZ.T @ X, dZ.sum(axis=0)"),
        ("dW, db, dX = linear_backward", "dX, dW, db = linear_backward"),
    ]
    assert checker.run_edited_solution("linear_backward", *edits)[0] > 0
    assert checker.run_edited_solution("mlp_backward", *edits) == (0, [])


def test_a_failed_backward_pass_names_the_first_wrong_layer_and_lists_every_array(checker):
    edit = ("gradients.append((dW, db))", "gradients.append((dW, db + (index <= 1)))")
    _, failures = checker.run_edited_solution("mlp_backward", edit)
    (failure,) = [item for item in failures if item.case.name == "test_three_layer_example"]
    assert "Layer 2's `db` is wrong" in failure.hint
    assert re.findall("[✓✗]", failure.message) == list("✓✓✓✗✓✗")


@pytest.mark.parametrize(
    ("question", "old", "new", "expected_hint"),
    [
        ("gradient_descent", "* gradient(w)", "* gradient", "Call it"),
        ("numerical_gradient", "np.ndindex(x.shape):\n", "[(0,) * x.ndim]:\n", "a later one"),
        ("linear_backward", "dZ @ W  #", "W.T @ dZ.T  #", "`dX` is wrong"),
        ("relu_backward", "(Z > 0)  #", "(Z > 0.1)  #", "Small positive"),
        ("relu_backward", "(Z > 0)  #", "np.heaviside(Z, 0.5)  #", "exactly 0"),
        ("loss_gradients", "(softmax(logits) - one", "(sigmoid(logits) - one", "add up to 0"),
        ("mlp_forward", "inputs @ W.T + b", "inputs @ W.T", "Layer 1's `Z` is wrong"),
        ("sgd_step", "W - learning_rate *", "W - 2 * learning_rate *", "too far"),
        ("train_epoch", "slice(start, start + batch_size)", "slice(start, batch_size)", "empty"),
        ("momentum_step", "learning_rate), velocities", "learning_rate)", "just one of"),
        ("value", "(other.data, self.data)", "(other, self)", "from `.data`"),
        ("value", "(self, other), (1.0, 1.0)", "(self, other), (1.0, 0.0)", "input of `+`"),
        ("pytorch", "batch_size=batch_size)", "batch_size, drop_last=True)", "each row once"),
    ],
)
def test_an_uncatalogued_mistake_gets_a_specific_hint(checker, question, old, new, expected_hint):
    lost, failures = checker.run_edited_solution(question, (old, new))
    assert lost > 0
    assert expected_hint in failures[0].hint
    assert all(failure.hint and not failure.mistake for failure in failures)


@pytest.mark.parametrize(
    ("question", "code"),
    [
        (
            "relu_backward",
            "def relu_backward(dH, Z, differentiate=torch.autograd.functional.vjp):\n"
            "    return differentiate(torch.relu, torch.tensor(Z), torch.tensor(dH))[1]",
        ),
        (
            "value",
            "Value.__module__ = '__main__'  # as in a notebook\n"
            "Value.relu = lambda a: Value("
            "torch.tensor(a.data).relu().item(), (a,), (float(a.data > 0),))",
        ),
    ],
)
def test_autograd_cannot_do_a_by_hand_question(checker, question, code):
    lost, failures = checker.run_question(question, MASTER.run_solution(code))
    assert lost > 0
    assert all("by hand" in failure.hint for failure in failures)


def test_every_figure_is_shown_and_draws_at_both_ends_of_its_slider(solved, monkeypatch):
    drawn = []

    def draw_extremes(draw, **controls):
        for end in ("min", "max"):
            drawn.append(draw(**{name: getattr(item, end) for name, item in controls.items()}))
        return drawn[-1]

    for module in (descent, training):
        monkeypatch.setattr(module, "interactive", draw_extremes)
    calls = re.findall(r"(?m)^show\.((\w+)\(.*\))$", MASTER.text)
    assert {name for _, name in calls} == set(figures.__all__)
    for call, _ in calls:
        result = eval(f"show.{call}", solved | {"show": figures}) or drawn[-1]
        assert isinstance(result, Figure)
    assert all(drawing.render_png(extreme) for extreme in drawn)
