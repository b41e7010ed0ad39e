"""A statement or an answer that passes a limit costs only itself, or else gives no score."""

import time

import pytest

from support import insert_cells
from support.service import (
    add_test_cases,
    edit_cell,
    format_problems,
    get_failed_questions,
    grade_notebooks,
    unpack_bundle,
)

pytestmark = pytest.mark.xdist_group("recovery")

LIMITS = {
    "statement_seconds": 0.7,
    "notebook_seconds": 4,
    "call_seconds": 0.2,
    "memory_mb": 100,
    "disk_mb": 1,
}
ENDLESS = "while True: pass"
SLEEP_FOREVER = "import time\nwhile True: time.sleep(1)"
EXIT = "import os; os._exit(3)"
FILL_DISK = "for n in range(3): open(f'file{n}', 'wb').write(bytes(400_000))"
START_THREADS = "for _ in range(64): threading.Thread(target=time.sleep, args=[99]).start()"
# Cells placed first, each with the text that the student must see.
FATAL_CELLS = {
    "endless": (f"x = 1\n{ENDLESS}", f"Cell 1, line 2: {ENDLESS}\n    This ran past its limit"),
    "uninterruptible": ("sum(range(10**14))", "Cell 1, line 1: sum(range(10**14))\n    This ran"),
    "asleep": (SLEEP_FOREVER, "Cell 1, line 2: while True: time.sleep(1)\n    This ran"),
    "memory": ("hoard = []\nwhile True: hoard.append(b'x' * 10**7)", "used more than 100 MB"),
    "kept-memory": ("hoard = b'x' * 200 * 2**20", "Cell 1, line 1: hoard"),
    "disk": (FILL_DISK, f"{FILL_DISK}\n    This wrote more than 1 MB"),
    "threads": (f"import threading, time\n{START_THREADS}", f"{START_THREADS}\n    This started"),
    "exit": (EXIT, "This ended Python itself (exit code 3)"),
    "segfault": ("import ctypes\nctypes.string_at(0)", "This ended Python"),
}
FATAL_ANSWERS = {
    "loop": ENDLESS,
    "uninterruptible": "while True:\n        try: import time; time.sleep(9)\n        except: pass",
    "os-exit": EXIT,
    "disk": FILL_DISK,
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
EXHAUST_DESCRIPTORS = """
import contextlib, os
fds = []
with contextlib.suppress(OSError):
    while True: fds.append(os.dup(0))
for fd in fds: os.close(fd)
"""
SLOW_SCRATCH = "import time\n" + "time.sleep(0.5)\n" * 10


def replace_relu(lab1, body):
    return lab1.replace_answer("relu", f"def relu(z):\n    {body}")


@pytest.fixture(scope="module")
def bundle(lab1, tmp_path_factory):
    return unpack_bundle(lab1, tmp_path_factory.mktemp("bundle"), **LIMITS)


@pytest.fixture(scope="module")
def results(lab1, bundle):
    solved = lab1.solved
    slow_relu = replace_relu(lab1, "return np.maximum(z, wait(0.02))")

    def use_zero(notebook):
        ending = "x, network_parameters = network_parameters, 0\nnetwork_parameters = x + zero"
        return edit_cell(notebook, "photo_input_count", lambda source: f"{source}\n{ending}")

    notebooks = {
        **{name: insert_cells(solved, first=[cell]) for name, (cell, _) in FATAL_CELLS.items()},
        **{f"answer-{name}": replace_relu(lab1, body) for name, body in FATAL_ANSWERS.items()},
        "helper-timed-out": insert_cells(
            use_zero(slow_relu), first=[SLOW_HELPER, "wait(99)", "zero = wait(0.3)"]
        ),
        "needed-slow-statement": insert_cells(
            use_zero(solved), first=[SLOW_HELPER, "zero = wait(1)"]
        ),
        "needed-after-endless": insert_cells(
            use_zero(solved), first=[SLOW_HELPER, "wait(99)", "zero = wait(1)"]
        ),
        "needed-endless-statement": insert_cells(
            use_zero(solved), first=[SLOW_HELPER, "zero = wait(99)"]
        ),
        "huge-literal": insert_cells(solved, last=[f"x = 1\ndata = [{'1, ' * 400_000}]\ny = x"]),
        "many-open-files": insert_cells(solved, first=[EXHAUST_DESCRIPTORS]),
        "stand-ins": replace_relu(
            lab1, "import os; os.getpid(); input(); breakpoint(); return np.maximum(z, 0)"
        ),
        "many-statements": insert_cells(solved, first=["x = 1\n" * 20_000]),
        "many-fatal-statements": insert_cells(solved, first=[f"{EXIT}\n" * 31]),
        "budget-spent-on-scratch": insert_cells(solved, first=[SLOW_SCRATCH]),
        "budget-cuts-an-answer": insert_cells(
            use_zero(solved), first=[SLOW_HELPER, SLOW_SCRATCH, "x = wait(0.5)", "zero = x"]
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


@pytest.mark.parametrize("name", sorted(FATAL_ANSWERS.keys() - {"sys-exit"}))
def test_a_mark_that_is_lost_to_a_limit_is_flagged(results, name):
    (flag,) = results[f"answer-{name}"].flags
    assert flag.startswith("`relu` lost marks to a limit")
    assert ("wrote more than 1 MB" in flag) == (name == "disk")


@pytest.mark.parametrize("name", ["needed-slow-statement", "needed-after-endless"])
def test_a_statement_that_an_answer_needs_may_use_the_notebooks_budget(results, name):
    assert (get_failed_questions(results[name]), results[name].flags) == (set(), [])


def test_a_needed_statement_that_never_ends_is_flagged(results):
    result = results["needed-endless-statement"]
    assert get_failed_questions(result) == {"parameters"}
    assert result.flags == [
        "A limit of the grader stopped cell 2, line 1. That may have cost marks in `parameters`."
    ]


@pytest.mark.parametrize("name", ["helper-timed-out", "many-statements", "budget-spent-on-scratch"])
def test_slow_scratch_work_costs_nothing(results, name):
    assert get_failed_questions(results[name]) == set()


def test_a_notebook_without_a_free_descriptor_passes_no_disk_limit(results):
    assert results["many-open-files"].problems == []


def test_the_graders_stand_ins_do_not_violate_the_by_hand_rule(results):
    assert get_failed_questions(results["stand-ins"]) == set()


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
    assert cause in results[name].reason + results[name].detail


def test_the_platforms_deadline_gives_no_score_and_the_cause(lab1, bundle):
    (result,) = grade_notebooks(bundle, {"a": lab1.solved}, deadline=time.monotonic()).values()
    assert (result.status, result.questions) == ("limit_exceeded", [])
    assert "platform's time limit" in result.reason


SEQUENCE_TESTS = """
from neuronkit.checks import Call, call
from neuronkit.runtime.compiled_tests import DataTest

@test_case(points=1, hidden=True)
def test_first_call(env):
    assert call(env, "record_call", "first") == ["first"]

@test_case(points=1, hidden=True)
def test_fatal_call(env):
    call(env, "record_call", "fatal")

@test_case(points=1, hidden=True)
def test_slow_call(env):
    assert call(env, "record_call", "slow") == ["first", "slow"]

@test_case(points=1, hidden=True)
def test_fatal_data(env):
    calls = lambda: [Call("record_call", name, gives=[]) for name in ("a", "fatal", "unsent")]
    return DataTest(calls).run_or_return(env)

@test_case(points=1, hidden=True)
def test_data_after_it(env):
    calls = lambda: Call("record_call", "b", gives=["first", "slow", "a", "b"])
    return DataTest(calls).run_or_return(env)
"""
RECORDING_ANSWER = """
import os, threading, time
calls = []
def spin():
    while True: pass
def record_call(name):
    calls.append(name)
    if name == "fatal":
        {fatal_code}
    if name == "slow":
        time.sleep(0.3)
    return calls
"""


def test_a_fatal_call_costs_its_own_case_and_leaves_no_effect(lab1, tmp_path):
    bundle = unpack_bundle(lab1, tmp_path, call_seconds=0.5, memory_mb=100)
    add_test_cases(tmp_path, "parameters", SEQUENCE_TESTS)
    fatal_codes = [
        "spin()",
        "thread = threading.Thread(target=spin); thread.start(); thread.join()",
        "os._exit(1)",
        "calls.append(b'x' * 2**28)",
    ]
    notebooks = {
        code: insert_cells(lab1.solved, first=[RECORDING_ANSWER.format(fatal_code=code)])
        for code in fatal_codes
    }
    for code, result in grade_notebooks(bundle, notebooks, only=["parameters"]).items():
        failed_cases = [case.name for case in result.cases if case.status != "passed"]
        assert failed_cases == ["test_fatal_call", "test_fatal_data"], code


STATEFUL_TESTS = """
import reference

@test_case(points=1, hidden=True)
def test_stores_a_value(env):
    from neuronkit.checks import read
    vars(reference).setdefault("total", read(env, "total"))

@test_case(points=1, hidden=True)
def test_reads_the_stored_value(env):
    from neuronkit.checks import read
    assert read(env, "mean") == reference.total / 2
"""


def test_state_in_a_reference_module_reaches_no_other_run(lab1, tmp_path):
    bundle = unpack_bundle(lab1, tmp_path)
    add_test_cases(tmp_path, "parameters", STATEFUL_TESTS)
    right = {f"right-{n}": [f"total, mean = {2 * n}, {n}"] for n in range(1, 5)}
    wrong = {f"wrong-{n}": [f"total, mean = 0, {n}"] for n in range(1, 5)}
    notebooks = {key: insert_cells(lab1.solved, cells) for key, cells in (right | wrong).items()}
    notebooks["right-at-check"] = insert_cells(lab1.solved, right["right-1"], ["total = 9"])
    results = grade_notebooks(bundle, notebooks, only=["parameters"])
    assert {key for key in results if get_failed_questions(results[key])} == wrong.keys()
