"""What the grader and the build compute only once, or skip, changes no result."""

import json
import random
import sys

import pytest

from autograder.course.samples import generate_class
from support import Release, replace_in_file, run_command, run_neuronlab
from support.gradebook import QUESTION_TEMPLATE
from support.service import get_failed_questions, grade_notebooks, unpack_bundle

CLASS_SIZE = 8
WORKER_COUNT = 2
TEST_FILE = """
from otter.test_files import test_case
OK_FORMAT = False
name = "relu"
points = None

@test_case(points=1, hidden=False)
def test_case_under_test(env):
    from neuronkit.checks import call, flag_submission, once
    with open({log!r}, "a") as log:
        log.write("x")
    {body}
"""
# Each call returns the next multiple of `step`, so a repeated or skipped request is detected.
COUNTER = (
    "calls = []\ndef relu():\n    calls.append(0)\n    return [1, 2, 3 * {step}][len(calls) - 1]"
)


def unpack_with_purity(release, directory, *, pure_tests):
    bundle = unpack_bundle(release, directory)
    (directory / "lab.json").write_text(json.dumps(release.info | {"pure_tests": pure_tests}))
    return bundle


def grade_with_test(lab1, directory, body, answers):
    """Each answer's result on a case with this `body`, and how often the case's function ran."""
    bundle, log = unpack_with_purity(lab1, directory / "bundle", pure_tests=True), directory / "log"
    (directory / "bundle/tests/relu.py").write_text(TEST_FILE.format(log=str(log), body=body))
    notebooks = {str(i): lab1.replace_answer("relu", code) for i, code in enumerate(answers)}
    results = grade_notebooks(bundle, notebooks, only=["relu"])
    return [results[key] for key in notebooks], len(log.read_text())


@pytest.mark.parametrize("lab", ["lab1_neuron", "lab3_slopes", "lab6_backprop"])
def test_a_class_has_the_same_results_without_the_case_cache(release, lab, tmp_path):
    built = release(lab)
    assert built.info["pure_tests"]
    notebooks = dict(generate_class(built.solved, built.catalogue, 24, 0.5, random.Random(1)))
    cached, uncached = (
        grade_notebooks(unpack_with_purity(built, tmp_path / str(flag), pure_tests=flag), notebooks)
        for flag in (True, False)
    )
    assert {bool(get_failed_questions(result)) for result in cached.values()} == {True, False}
    assert cached == uncached


def test_a_case_runs_again_only_for_a_new_reply_and_repeats_no_request(lab1, tmp_path):
    body = "assert [call(env, 'relu') for _ in range(3)] in ([1, 2, 3], [1, 2, 6])"
    answers = [COUNTER.format(step=step) for step in [1] * CLASS_SIZE + [2, 3]]
    results, run_count = grade_with_test(lab1, tmp_path, body, answers)
    assert [result.score for result in results] == [1] * (CLASS_SIZE + 1) + [0]
    assert run_count <= WORKER_COUNT + 2


def test_a_case_that_raises_a_flag_runs_for_every_notebook(lab1, tmp_path):
    body = "call(env, 'relu'); flag_submission(env, 'Look at this.')"
    results, run_count = grade_with_test(
        lab1, tmp_path, body, [COUNTER.format(step=1)] * CLASS_SIZE
    )
    assert [result.flags for result in results] == [["Look at this."]] * CLASS_SIZE
    assert run_count == CLASS_SIZE


def test_a_cached_case_leaves_its_shared_result_for_the_next_case(lab1, tmp_path):
    body = """assert once(env, 'first', lambda: call(env, 'relu')) == 1

@test_case(points=1, hidden=True)
def test_shared_result(env):
    from neuronkit.checks import call, once
    assert once(env, 'first', lambda: call(env, 'relu')) == 1
    assert call(env, 'relu') == 2
"""
    results, run_count = grade_with_test(
        lab1, tmp_path, body, [COUNTER.format(step=1)] * CLASS_SIZE
    )
    assert [result.score for result in results] == [2] * CLASS_SIZE
    assert run_count <= WORKER_COUNT


def test_a_lab_whose_tests_import_a_clock_is_never_cached(small):
    table = f"[labs.{small.lab}]"
    replace_in_file(small.course / "assignments/course.toml", table, f"{table}\npure_tests = true")
    run_neuronlab("build", small.lab, cwd=small.course)
    assert Release(small.course, small.lab).info["pure_tests"]
    docstring = '    """Each column ends up with mean 0."""\n'
    master = small.course / f"assignments/{small.lab}.md"
    replace_in_file(master, docstring, f"{docstring}    import time\n")
    run_neuronlab("build", small.lab, cwd=small.course)
    assert not Release(small.course, small.lab).info["pure_tests"]


def test_a_rebuild_reads_a_changed_master_and_imports_neither_pandas_nor_nbconvert(small):
    assert "silu" in small.info["answers"]["lab1_neuron"]
    replace_in_file(small.course / "assignments/lab1_neuron.md", "def silu(", "def swish(")
    command = (sys.executable, "-X", "importtime", "-m", "autograder", "build", small.lab)
    imports = run_command(*command, cwd=small.course).stderr.split()
    assert "swish" in Release(small.course, small.lab).info["answers"]["lab1_neuron"]
    assert {"otter.assign", "pandas", "nbconvert"}.intersection(imports) == {"otter.assign"}


def test_an_edit_to_another_test_does_not_verify_a_slow_question_again(small, tmp_path):
    table, log = f"[labs.{small.lab}]", tmp_path / "log"
    master = small.course / f"assignments/{small.lab}.md"
    replace_in_file(small.course / "assignments/course.toml", table, f'{table}\nslow = ["triple"]')
    question = QUESTION_TEMPLATE.format(
        name="triple", points=1, solution="3 * x", factor=3, hidden_input=5
    )
    master.write_text(master.read_text() + question)
    docstring = '    "It is right on an example."\n'
    replace_in_file(master, docstring, f"{docstring}    open({str(log)!r}, 'a').write('x')\n")

    def count_slow_runs():
        log.write_text("")
        assert (
            "no code has changed" not in run_neuronlab("build", small.lab, cwd=small.course).stdout
        )
        return len(log.read_text())

    first_count = count_slow_runs()
    replace_in_file(master, "def test_example(", "def test_renamed_example(")
    assert (first_count > 0, count_slow_runs()) == (True, 0)
    replace_in_file(master, "right on an example", "right on 3")
    assert count_slow_runs() == first_count


TRAINING_PROGRAM = """
import sys
from neuronkit.runtime.dynamo_bypass import bypass_dynamo
if sys.argv[1] == "bypass":
    bypass_dynamo()
import torch

def train(optimizer_class):
    weights = torch.ones(3, requires_grad=True)
    optimizer = optimizer_class([weights], lr=0.1)
    for _ in range(3):
        optimizer.zero_grad()
        (weights**2 * torch.arange(3)).sum().backward()
        optimizer.step()
    optimizer.load_state_dict(optimizer.state_dict())
    return weights.tolist(), torch.is_grad_enabled()

print([train(item) for item in (torch.optim.SGD, torch.optim.Adam, torch.optim.RMSprop)])
print("torch._dynamo" in sys.modules)
print(torch.compile(train, backend="eager")(torch.optim.AdamW))
"""


def test_optimizers_give_the_same_weights_without_importing_dynamo():
    bypassed, stock = (
        run_command(sys.executable, "-c", TRAINING_PROGRAM, mode).stdout.splitlines()
        for mode in ("bypass", "stock")
    )
    assert (bypassed.pop(1), stock.pop(1)) == ("False", "True")
    assert bypassed == stock
