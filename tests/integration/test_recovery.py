"""A statement or an answer that passes a limit costs only itself, or else gives no score."""

import time

import pytest

from support import insert_cells
from support.service import (
    edit_cell,
    format_problems,
    get_failed_questions,
    grade_notebooks,
    unpack_bundle,
)

pytestmark = pytest.mark.xdist_group("recovery")

LIMITS = {"statement_seconds": 0.7, "notebook_seconds": 4, "call_seconds": 0.3, "memory_mb": 100}
ENDLESS = "while True: pass"
SLEEP_FOREVER = "import time\nwhile True: time.sleep(1)"
EXIT = "import os; os._exit(3)"
# Cells placed first, each with the text that the student must see.
FATAL_CELLS = {
    "endless": (f"x = 1\n{ENDLESS}", f"Cell 1, line 2: {ENDLESS}\n    Stopped"),
    "uninterruptible": ("sum(range(10**14))", "Cell 1, line 1: sum(range(10**14))\n    This ran"),
    "asleep": (SLEEP_FOREVER, "Cell 1, line 2: while True: time.sleep(1)\n    Stopped"),
    "memory": ("hoard = []\nwhile True: hoard.append(b'x' * 10**7)", "used more than 100 MB"),
    "kept-memory": ("hoard = b'x' * 200 * 2**20", "Cell 1, line 1: hoard"),
    "exit": (EXIT, "This ended Python itself (exit code 3)"),
    "segfault": ("import ctypes\nctypes.string_at(0)", "This ended Python"),
}
FATAL_ANSWERS = {
    "loop": ENDLESS,
    "uninterruptible": "while True:\n        try: import time; time.sleep(9)\n        except: pass",
    "os-exit": EXIT,
    "sys-exit": "import sys; sys.exit()",
    "segfault": "import ctypes; ctypes.string_at(0)",
    "memory": "return [b'x' * 10**7 for _ in range(10**4)]",
}
SLOW_HELPER = """
import time
def wait(seconds):
    time.sleep(seconds)
    return 0
"""
SLOW_SCRATCH = "import time\n" + "time.sleep(0.5)\n" * 6


def replace_relu(lab1, body):
    return lab1.replace_answer("relu", f"def relu(z):\n    {body}")


@pytest.fixture(scope="module")
def bundle(lab1, tmp_path_factory):
    return unpack_bundle(lab1, tmp_path_factory.mktemp("bundle"), **LIMITS)


@pytest.fixture(scope="module")
def results(lab1, bundle):
    solved, crashing = lab1.solved, replace_relu(lab1, EXIT)
    slow_relu = replace_relu(lab1, "return np.maximum(z, wait(0.1))")

    def use_zero(notebook):
        return edit_cell(
            notebook, "photo_input_count", lambda source: f"{source}\nnetwork_parameters += zero"
        )

    notebooks = {
        **{name: insert_cells(solved, first=[cell]) for name, (cell, _) in FATAL_CELLS.items()},
        **{f"answer-{name}": replace_relu(lab1, body) for name, body in FATAL_ANSWERS.items()},
        "crash-with-slow-scratch": insert_cells(crashing, first=[SLOW_SCRATCH]),
        "crash-with-needed-slow-cells": insert_cells(
            use_zero(crashing),
            first=[SLOW_HELPER, "zeros = [1]", "zeros[0] = wait(0.5)\n" * 3, "zero = zeros[0]"],
        ),
        "helper-timed-out": insert_cells(
            use_zero(slow_relu), first=[SLOW_HELPER, "wait(99)", "zero = wait(0.3)"]
        ),
        "huge-literal": insert_cells(solved, last=[f"x = 1\ndata = [{'1, ' * 400_000}]\ny = x"]),
        "many-statements": insert_cells(solved, first=["x = 1\n" * 20_000]),
        "many-fatal-statements": insert_cells(solved, first=[f"{EXIT}\n" * 31]),
        "budget-spent-on-scratch": insert_cells(solved, first=[SLEEP_FOREVER] * 7),
        "budget-cuts-an-answer": insert_cells(
            use_zero(solved), first=[SLOW_HELPER, *[SLEEP_FOREVER] * 6, "x = wait(0.5)", "zero = x"]
        ),
    }
    return grade_notebooks(bundle, notebooks)


@pytest.mark.parametrize("name", FATAL_CELLS)
def test_a_fatal_statement_is_named_and_costs_nothing(results, name):
    assert get_failed_questions(results[name]) == set()
    assert FATAL_CELLS[name][1] in format_problems(results[name])
    assert len(results[name].problems) == 1


@pytest.mark.parametrize("name", FATAL_ANSWERS)
def test_a_fatal_answer_costs_that_answer_only(results, name):
    assert get_failed_questions(results[f"answer-{name}"]) == {"relu"}


@pytest.mark.parametrize("name", ["crash-with-slow-scratch", "crash-with-needed-slow-cells"])
def test_a_crash_in_a_slow_notebook_costs_that_answer_only(results, name):
    assert get_failed_questions(results[name]) == {"relu"}


@pytest.mark.parametrize("name", ["helper-timed-out", "many-statements", "budget-spent-on-scratch"])
def test_slow_scratch_work_costs_nothing(results, name):
    assert get_failed_questions(results[name]) == set()


def test_a_statement_too_large_to_parse_is_the_only_one_blamed(results):
    assert get_failed_questions(results["huge-literal"]) == set()
    assert [problem.line for problem in results["huge-literal"].problems] == [2]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("many-fatal-statements", "more than 30 statements"),
        ("budget-cuts-an-answer", "4 CPU seconds for all cells"),
    ],
)
def test_an_exhausted_budget_gives_no_score_and_the_cause(results, name, cause):
    assert (results[name].status, results[name].questions) == ("limit_exceeded", [])
    assert cause in results[name].reason


def test_the_platforms_deadline_gives_no_score_and_the_cause(lab1, bundle):
    (result,) = grade_notebooks(bundle, {"a": lab1.solved}, deadline=time.monotonic()).values()
    assert (result.status, result.questions) == ("limit_exceeded", [])
    assert "platform's time limit" in result.reason


def test_replays_skip_slow_scratch_cells(lab1, tmp_path):
    # Grading may use the time of one load and a half, and `relu` crashes in every case.
    bundle = unpack_bundle(lab1, tmp_path, **LIMITS, platform_seconds=5.5)
    notebook = insert_cells(replace_relu(lab1, EXIT), first=[SLOW_SCRATCH])
    (result,) = grade_notebooks(bundle, {"a": notebook}).values()
    assert get_failed_questions(result) == {"relu"}


TRAINING_TEST = """
@test_case(points=1, hidden=True)
def test_training(env):
    from neuronkit import probes
    from neuronkit.runtime.rpc import ask, flag_submission, once

    def train():
        reply = ask(env, probes.call_function, "relu", (123,), {}, seconds=2)
        flag_submission(env, f"run {len(env.flags)} gave {reply['result']:g}")
        return reply["result"]

    assert once(env, "training", train) == once(env, "training", train) == -1
"""


def test_slow_work_runs_again_only_for_a_snapshot_with_other_code(lab1, tmp_path):
    bundle = unpack_bundle(lab1, tmp_path)
    with (tmp_path / "tests/relu.py").open("a") as test_file:
        test_file.write(TRAINING_TEST)
    notebooks = {
        "same": insert_cells(lab1.solved, first=["x = 1"], last=["x = sum = sigmoid = 2"]),
        "other": insert_cells(lab1.solved, last=["relu = lambda z: -1"]),
    }
    results = grade_notebooks(bundle, notebooks, only=["relu"])
    assert results["same"].flags == ["run 0 gave 123"]
    assert results["other"].flags == ["run 0 gave 123", "run 1 gave -1"]
