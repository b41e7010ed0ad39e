"""Load on the machine changes no score."""

import os
import random
import subprocess
import sys
from contextlib import ExitStack

import pytest

from autograder.course.samples import generate_class
from support import insert_cells
from support.service import grade_notebooks, unpack_bundle

pytestmark = pytest.mark.system

BUSY_PROCESSES_PER_CPU = 4
HELPERS = """
import time
from concurrent.futures import ThreadPoolExecutor
def compute(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end: pass
def compute_in_threads(seconds):
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(compute, [seconds / 2] * 2))
"""
# What the first call of `relu` does, and whether that passes the limit of 1 s.
FIRST_CALLS = {
    "computes": ("compute(0.6)", False),
    "computes-in-threads": ("compute_in_threads(0.6)", False),
    "sleeps": ("time.sleep(0.6)", False),
    "alternates": ("[(compute(0.003), time.sleep(0.003)) for _ in range(100)]", False),
    "computes-too-long": ("compute_in_threads(1.5)", True),
    "sleeps-too-long": ("time.sleep(1.5)", True),
}
ANSWER = """def relu(z):
    if np.shape(z) == (6,) and not hasattr(relu, "has_run"):
        relu.has_run = True
        {code}
    return np.maximum(z, 0)"""


def test_a_class_has_equal_scores_on_an_overloaded_machine(lab1, tmp_path):
    bundle = unpack_bundle(lab1, tmp_path, call_seconds=1)
    notebooks = dict(generate_class(lab1.solved, lab1.catalogue, 10, 0.5, random.Random(0)))
    for name, (code, _) in FIRST_CALLS.items():
        notebook = lab1.replace_answer("relu", ANSWER.format(code=code))
        notebooks[name] = insert_cells(notebook, first=[HELPERS])
    idle_results = grade_notebooks(bundle, notebooks)
    with ExitStack() as stack:
        for _ in range(BUSY_PROCESSES_PER_CPU * os.process_cpu_count()):
            process = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while 1: pass"]))
            stack.callback(process.kill)
        loaded_results = grade_notebooks(bundle, notebooks)
    for name, (_, expected) in FIRST_CALLS.items():
        for results in (idle_results, loaded_results):
            assert any(case.status == "timeout" for case in results[name].cases) == expected, name
    idle_scores, loaded_scores = (
        {key: [question.score for question in result.questions] for key, result in results.items()}
        for results in (idle_results, loaded_results)
    )
    assert loaded_scores == idle_scores
