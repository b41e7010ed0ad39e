"""What is particular to lab 4: its variants, its hints, and fairness under any seed."""

import ast
import functools
import math
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import reference
from mistakes import lab4_outputs as catalogue
from neuronkit.checks import Wrong, close, run_checks
from neuronkit.lab4_outputs import variants
from neuronkit.lab4_outputs.checks import typed_answers
from neuronkit.lab4_outputs.checks.functions import EXAMPLES
from neuronkit.lab4_outputs.scenario_sets import SCENARIO_SETS
from reference import lab4_outputs_runs as runs
from reference import lab4_outputs_scenarios as scenarios
from reference import lab4_outputs_typed as typed
from support.masters import Master, list_catalogue_entries

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore:Using a target size")
MASTER = Master("lab4_outputs")
ANSWERS = list_catalogue_entries(catalogue)
FUNCTION_QUESTIONS = (*EXAMPLES, "make_head")
IDS = [f"s{number:07}" for number in range(1000)]
# The hidden cases of each variant question. Every one is worth 2 points.
CASES = {
    "scenarios": [functools.partial(scenarios.expect_pick, letter=x) for x in variants.LETTERS],
    "tag_ceiling": [typed.expect_tag_ceiling],
    "loss_floor": [typed.expect_loss_floor],
    "learning_curves": [functools.partial(runs.expect_step, number=n) for n in range(1, 6)],
}
ENTRIES = [entry for entry in ANSWERS.values() if entry.question in CASES]


@pytest.fixture(autouse=True, scope="module")
def cache_variants():
    """Seeding a generator is most of the work here, and every case would repeat it."""
    with pytest.MonkeyPatch.context() as patch:
        for name, module in {
            "scenarios_for": scenarios,
            "sizes_for": typed,
            "runs_for": runs,
        }.items():
            cached = functools.cache(getattr(variants, name))
            patch.setattr(variants, name, cached)
            patch.setattr(module, name, cached)
        yield


@functools.cache
def compile_solution_cells():
    cells = re.findall(r"```python\n(# BEGIN SOLUTION NO PROMPT.*?)```", MASTER.text, re.S)
    return compile("\n".join(cells), "solution", "exec")


def solve_variant(student_id):
    namespace = {"student_id": student_id, "np": np}
    exec(compile_solution_cells(), namespace)
    return namespace


def collect_failures(namespace, *questions):
    errors = []
    for question in questions or CASES:
        for case in CASES[question]:
            try:
                case(namespace)
            except Wrong as wrong:
                errors.append(wrong)
    return errors


def get_task_kind(title):
    kind, number_index = scenarios.TASK_BY_TITLE[title]
    return "quantities" if kind == "quantity" and number_index is not None else kind


def test_the_worked_solution_solves_every_variant():
    assert [student_id for student_id in IDS if collect_failures(solve_variant(student_id))] == []


def test_every_variant_has_each_kind_of_scenario_and_of_run_once():
    kinds = sorted(set(map(get_task_kind, scenarios.TASK_BY_TITLE)))
    for student_id in IDS:
        assigned = variants.scenarios_for(student_id).values()
        assert sorted(get_task_kind(scenario.title) for scenario in assigned) == kinds
        expected_steps = [runs.EXPECTED_STEPS[run.row] for run in variants.runs_for(student_id)]
        assert sorted(expected_steps) == sorted(runs.SIMULATED_STEPS)


def test_every_scenario_is_assigned_and_has_a_task():
    assigned = {x.title for student_id in IDS for x in variants.scenarios_for(student_id).values()}
    assert assigned == set(scenarios.TASK_BY_TITLE)
    assert len(assigned) == sum(map(len, SCENARIO_SETS))


def test_copied_answers_lose_most_of_the_variant_marks():
    lost = sum(
        len(collect_failures(solve_variant(author) | {"student_id": copier}))
        for author, copier in zip(IDS[:500], IDS[500:], strict=True)
    )
    share = lost / (500 * sum(map(len, CASES.values())))
    assert share > 0.8


def test_no_constant_answer_earns_more_than_a_sixth_of_the_scenario_marks():
    assigned = [x for student_id in IDS for x in variants.scenarios_for(student_id).values()]
    earned = Counter(
        pick for scenario in assigned for pick in scenarios.get_accepted_picks(scenario)
    )
    assert max(earned.values()) <= len(assigned) / 6


@pytest.mark.parametrize("entry", [x for x in ENTRIES if not x.right], ids=lambda x: x.name)
def test_a_mistake_gets_its_own_hint_under_any_id(entry):
    for student_id in IDS[:40]:
        namespace = solve_variant(student_id)
        exec(entry.code, namespace)
        assert {wrong.mistake for wrong in collect_failures(namespace, entry.question)} == {
            entry.name
        }


def test_every_wrong_option_gets_a_catalogued_hint():
    picks = [
        (activation, size, loss)
        for activation, loss in typed_answers.LOSS_BY_ACTIVATION.items()
        for size in range(1, 14)
    ]
    options = {
        "pick": picks,
        "bend": typed_answers.HIDDEN_ACTIVATIONS.values(),
        "design": typed_answers.DESIGNS.values(),
        "next": typed_answers.STEPS.values(),
    }
    checks = {
        name: lambda env, name=name: run_checks(env, typed.check_choice(name))
        for name in typed.CHOICES
    }
    checks |= {f"pick_{x}": case for x, case in zip("abcdef", CASES["scenarios"], strict=True)}
    checks |= {f"next_step_{n}": case for n, case in enumerate(CASES["learning_curves"], start=1)}
    for name, check in checks.items():
        mistakes = set()
        for option in options[name.partition("_")[0]]:
            try:
                check({"student_id": IDS[0], name: option})
            except Wrong as wrong:
                mistakes.add(wrong.mistake)
        assert mistakes and all(ANSWERS[mistake].hint for mistake in mistakes), name


@pytest.mark.parametrize(
    ("question", "names"),
    [
        ("scenarios", ["pick_a", "pick_d", "pick_f"]),
        ("hidden_activations", ["bend_in_transformer", "bend_after_dying"]),
        ("starting_designs", ["design_for_orders", "design_for_photos"]),
        ("learning_curves", ["next_step_1", "next_step_5"]),
    ],
)
def test_a_public_check_reports_every_malformed_part(question, names):
    failures = MASTER.collect_failures(question, " = ".join([*names, "'banana'"]), hidden=False)
    assert [re.search(r"`(\w+)`", str(wrong))[1] for wrong in failures.values()] == names


@pytest.mark.parametrize(
    ("pick", "is_valid"),
    [
        (("sigmoid", 1, "bce"), True),
        (("softmax", 2, "ce"), True),
        (("softmax", 2, "bce"), False),
        (("softmax", 1, "ce"), False),
        (("sigmoid", 2, "bce"), False),
        (("sigmoid", 1, "ce"), False),
    ],
)
def test_yes_or_no_takes_either_head_when_its_parts_agree(pick, is_valid):
    assigned = variants.scenarios_for(IDS[0])
    letter = next(
        letter for letter in assigned if get_task_kind(assigned[letter].title) == "yes_no"
    )
    assert (
        not collect_failures(solve_variant(IDS[0]) | {f"pick_{letter}": pick}, "scenarios")
    ) == is_valid


@pytest.mark.parametrize("size", [0, -1, 1.5, math.nan, math.inf, "many", None, [1, 2]])
def test_an_output_size_must_be_a_count(size):
    with pytest.raises(Wrong, match="output size"):
        typed_answers.parse_pick(("none", size, "mse"), "pick_a")


def test_variant_questions_fail_visibly_without_an_id():
    errors = collect_failures(solve_variant(IDS[0]) | {"student_id": ...})
    assert len(errors) == sum(map(len, CASES.values()))
    assert all("student_id" in wrong.advice for wrong in errors)


def test_scenario_sets_are_disjoint_and_their_order_reveals_no_answer():
    # With overlapping sets, scenarios that never share a set would be exposed as of one kind.
    assert (
        max(Counter(title for scenario_set in SCENARIO_SETS for title in scenario_set).values())
        == 1
    )
    assert all(list(scenario_set) == sorted(scenario_set) for scenario_set in SCENARIO_SETS)
    index_counts = Counter(
        (index, get_task_kind(x))
        for scenario_set in SCENARIO_SETS
        for index, x in enumerate(scenario_set)
    )
    assert max(index_counts.values()) == math.ceil(len(SCENARIO_SETS) / len(variants.LETTERS))
    index_counts = Counter(
        (row % variants.RUNS_PER_SET, x) for row, x in enumerate(runs.EXPECTED_STEPS)
    )
    assert set(index_counts.values()) == {runs.RUN_SET_COUNT // variants.RUNS_PER_SET}


def test_placeholders_do_not_reveal_which_is_the_output_size():
    for scenario_set in SCENARIO_SETS:
        assert all(
            re.findall(r"\{.*?\}", template) == ["{}", "{}"] for template in scenario_set.values()
        )
    number_indices = Counter(index for _, index in scenarios.TASK_BY_TITLE.values())
    assert number_indices[0] == number_indices[1]


def test_stored_runs_are_the_simulated_losses_and_nothing_else():
    assert variants.RUNS_FILE.read_text("utf-8") == runs.format_runs_csv()
    assert variants.load_runs().shape == (len(runs.EXPECTED_STEPS), 2, variants.EPOCH_COUNT)


def test_no_answer_is_in_neuronkit():
    answers = {
        *typed_answers.OUTPUT_ACTIVATIONS,
        *typed_answers.LOSSES,
        *typed_answers.STEPS,
        *map(get_task_kind, scenarios.TASK_BY_TITLE),
    }
    for path in Path(variants.__file__).parent.rglob("*.py"):
        nodes = ast.walk(ast.parse(path.read_text("utf-8")))
        strings = {node.value for node in nodes if isinstance(node, ast.Constant)}
        words = {word for string in strings for word in re.findall(r"\w+", str(string))}
        if path.name in ("scenario_sets.py", "variants.py"):
            assert not answers & (strings | words), path.name
        else:
            assert not words & scenarios.TASK_BY_TITLE.keys(), path.name


def test_the_floor_matches_the_notebooks_picture():
    assert typed.compute_loss_floor(3) == pytest.approx(0.551, abs=1e-3)


@pytest.fixture
def seed(request, tmp_path, monkeypatch):
    (tmp_path / "seed.txt").write_text(request.param)
    monkeypatch.setattr(reference, "HERE", tmp_path)


@pytest.mark.parametrize("seed", ["one", "two", "three"], indirect=True)
def test_any_seed_separates_right_functions_from_mistakes(seed):
    for answer in ANSWERS.values():
        if answer.question in FUNCTION_QUESTIONS:
            failures = MASTER.collect_failures(answer.question, answer.code)
            assert answer.right == (not failures), answer.name


def test_public_checks_catch_every_mistake_in_a_function():
    for answer in ANSWERS.values():
        if answer.question in FUNCTION_QUESTIONS:
            failures = MASTER.collect_failures(answer.question, answer.code, hidden=False)
            assert answer.right == (not failures), answer.name


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_solution_passes_the_examples_that_choose_hints(name):
    function = MASTER.run_solution()[name]
    for example in EXAMPLES[name]:
        assert close(function(*example.args), example.gives, atol=1e-4), example.hint


@pytest.mark.parametrize(
    ("case", "head", "observation"),
    [
        ("tags", "None", "returns nothing"),
        ("tags", "nn.Linear(n, m), nn.BCEWithLogitsLoss(), None", "three things"),
        ("tags", "nn.Linear(m, n), nn.BCEWithLogitsLoss(), nn.Sigmoid()", "order of the two sizes"),
        ("tags", "nn.Linear(n, m), nn.MSELoss(), nn.Sigmoid()", "predictions are right"),
        ("one_of_many", "nn.Linear(n, m), nn.BCEWithLogitsLoss(), nn.Sigmoid()", "the sigmoid of"),
        ("one_of_many", "nn.Linear(n, m), nn.BCELoss(), nn.Softmax(1)", "loss raised an error"),
        (
            "quantity",
            "nn.Linear(n, m).requires_grad_(False), nn.MSELoss(), nn.Identity()",
            "no gradient",
        ),
    ],
)
def test_a_wrong_head_gets_a_true_observation(case, head, observation):
    code = f"make_head = lambda task, n, m: ({head}) if task else None"
    assert observation in MASTER.collect_failures("make_head", code, hidden=False)[case].hint
