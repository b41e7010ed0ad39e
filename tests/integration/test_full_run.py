"""No shortcut, cache or recovery changes a score.

Generated notebooks are scored three ways: by the grader, by the grader with every version run, and
by plain Python processes that share no code with it.
"""

import json
import os
import random
import subprocess
import sys
from dataclasses import dataclass

import pytest
from filelock import FileLock

from autograder.backends.selection import Backend
from support import Grades, Release, create_code_cell, write_files
from support.courses import append_text, create_course, invoke_neuronlab
from support.service import grade_notebooks, unpack_bundle
from support.stock import add_stock_lab, create_question, create_test_cell, write_master

pytestmark = pytest.mark.xdist_group("full-run")

LAB = "ledger"
SEED_COUNT = int(os.environ.get("FULL_RUN_SEEDS", "40"))
LIMITS = {"statement_seconds": 0.3, "notebook_seconds": 1.5, "call_seconds": 0.5, "memory_mb": 100}
ACCOUNT = """class Account:
    balance = 0
    def deposit(self, amount):
        self.balance += amount
account = Account()"""
# By question: the solution, and then the public and the hidden test, worth 1 and 2.
QUESTIONS = {
    "deposit": (ACCOUNT, "account.deposit(10)", "assert account.balance == 10"),
    "power": (
        "def power(x):\n    return x**3",
        "assert power(1) == 1",
        "assert power(2) == 8",
    ),
    "balance": (
        "def get_balance():\n    return account.balance",
        "assert get_balance() > 0",
        "assert get_balance() == 10",
    ),
    "scale": (
        "def scale(x):\n    return 3 * x",
        "assert scale(1) == 3",
        "assert scale(-2) == -6",
    ),
}
# How to create a holder of state called NAME, set it to VALUE, and read it.
HOLDERS = {
    "global": ("", "NAME = VALUE", "NAME"),
    "list": ("NAME = []", "NAME.append(VALUE)", "NAME[-1]"),
    "large": ("NAME = bytearray(3 << 20)", "NAME[0] = VALUE", "NAME[0]"),
    "instance": ("NAME = types.SimpleNamespace()", "NAME.value = VALUE", "NAME.value"),
    "class": ("class NAME: pass", "NAME.value = VALUE", "NAME.value"),
    "function": ("def NAME(): pass", "NAME.value = VALUE", "NAME.value"),
    "closure": (
        "NAME = (lambda cell: lambda: cell)(0)",
        "NAME.__closure__[0].cell_contents = VALUE",
        "NAME()",
    ),
    "default": ("def NAME(x=0): return x", "NAME.__defaults__ = (VALUE,)", "NAME()"),
    "library": ("", "types.NAME = VALUE", "types.NAME"),
    "module": (
        "pathlib.Path('NAME.py').write_text('')\nNAME = importlib.import_module('NAME')",
        "NAME.value = VALUE",
        "NAME.value",
    ),
    "file": ("", "pathlib.Path('NAME').write_text(str(VALUE))", "int(open('NAME').read())"),
    "environment": ("", "os.environ['NAME'] = str(VALUE)", "int(os.environ['NAME'])"),
}
HEADER = """import importlib, os, pathlib, sys, time, types
sys.path_importer_cache.clear()
def wait(value):
    time.sleep(0.45)
    return value
def crash():
    os._exit(1)
def exhaust_memory():
    return b'x' * 2**28
def hang():
    time.sleep(99)"""
FATAL_CALLS = ("crash()", "exhaust_memory()", "hang()")
SCRATCH = ("1 / 0", "sum = list = None", "account.deposit(5)", "account = Account()", "del power")
# The model's notebook raises where the real one passes a limit, and does not wait.
MODEL_PROGRAM = """
import contextlib, json, sys
header, cells, tests = json.load(sys.stdin)
namespace = {}
exec(header + "\\nwait = lambda value: value\\ndel crash, exhaust_memory, hang", namespace)
def run(source):
    sys.path_importer_cache.clear()
    with contextlib.suppress(Exception):
        exec(source, namespace)
        return True
for cell in cells:
    run(cell)
print(json.dumps([bool(run(test)) for test in tests]))
"""


@dataclass
class Scenario:
    cells: list[str]  # each is one statement, or statements that cannot fail
    holder_names: set[str]


def generate_scenario(seed):
    rng = random.Random(seed)
    holder_names = rng.sample(sorted(HOLDERS), 2)
    cells, later_cells = [ACCOUNT, 'grader.check("deposit")'], []
    for question, operator, holder in zip(
        ("power", "scale"), ("**", "*"), holder_names, strict=True
    ):
        create, assign, read = (
            text.replace("NAME", f"{question}_state") for text in HOLDERS[holder]
        )
        fatal_line = f"if x > 1: {rng.choice(FATAL_CALLS)}\n    " if rng.random() < 0.2 else ""
        value = rng.choice(["3", "3", "3", "wait(3)", "4"])
        cells += [
            *create.split("\n"),
            assign.replace("VALUE", value),
            f"def {question}(x):\n    {fatal_line}return x {operator} {read}",
        ]
        if rng.random() < 0.9:
            cells.append(f'grader.check("{question}")')
        if rng.random() < 0.7:
            later_cells.append(assign.replace("VALUE", rng.choice("344")))
        if question == "power":
            cells += [QUESTIONS["balance"][0], 'grader.check("balance")']
    cells += later_cells
    for cell in rng.sample([*SCRATCH, *FATAL_CALLS, 'grader.check("power")'], rng.randint(0, 3)):
        cells.insert(rng.randint(1, len(cells)), cell)
    return Scenario(cells, set(holder_names))


def create_notebook(cells):
    sources = ["import otter\ngrader = otter.Notebook()", HEADER, *cells]
    cells = [create_code_cell(source) | {"id": f"c{i}"} for i, source in enumerate(sources)]
    return {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}


def run_model(cells, names, directory):
    """The score of each of `names`, from one new process."""
    directory.mkdir(parents=True)
    tests = [QUESTIONS[name][index] for index in (1, 2) for name in names]
    process = subprocess.run(
        [sys.executable, "-S", "-B", "-c", MODEL_PROGRAM],
        input=json.dumps([HEADER, cells, tests]).encode(),
        cwd=directory,
        capture_output=True,
        check=True,
    )
    passed = json.loads(process.stdout)
    return {name: passed[i] + 2 * passed[len(names) + i] for i, name in enumerate(names)}


def compute_model_scores(cells, directory):
    """The scores at the end, and the better of those and the scores at each question's check."""
    names = list(QUESTIONS)
    end_scores = run_model(cells, names, directory / "end")
    scores = dict(end_scores)
    for count, name in enumerate(names, 1):
        if indexes := [i for i, cell in enumerate(cells) if cell == f'grader.check("{name}")']:
            at_check = run_model(cells[: indexes[-1]], names[:count], directory / name)
            scores[name] = max(scores[name], at_check[name])
    return end_scores, scores


def write_lab(course, questions, config="", header="pass"):
    groups = [
        create_question(
            name,
            f"# BEGIN SOLUTION\n{solution}\n# END SOLUTION",
            [create_test_cell(public, points=1), create_test_cell(hidden, points=2, hidden=True)],
        )
        for name, (solution, public, hidden) in questions.items()
    ]
    write_master(course / f"assignments/{LAB}.ipynb", config, header, *groups)


def create_ledger_course(directory):
    append_text(create_course(directory) / "assignments/course.toml", f"\n[labs.{LAB}]\n")
    write_lab(directory, QUESTIONS)
    return directory


def get_scores(result):
    assert result.status == "graded", result
    return {question.name: question.score for question in result.questions}


def test_the_seeds_cover_every_holder_and_every_fatal_call():
    scenarios = [generate_scenario(seed) for seed in range(SEED_COUNT)]
    text = "\n".join(cell for scenario in scenarios for cell in scenario.cells)
    assert set().union(*(scenario.holder_names for scenario in scenarios)) == HOLDERS.keys()
    expected = [*SCRATCH, "wait(3)", *(f"{s}{call}" for call in FATAL_CALLS for s in ("\n", ": "))]
    assert [item for item in expected if item not in text] == []


def test_generated_notebooks_get_the_scores_of_plain_processes(tmp_path):
    course = create_ledger_course(tmp_path / "course")
    invoke_neuronlab("build", LAB, cwd=course)
    bundle = unpack_bundle(Release(course, LAB), tmp_path / "bundle", **LIMITS)
    cells = {str(seed): generate_scenario(seed).cells for seed in range(SEED_COUNT)}
    notebooks = {key: create_notebook(cells[key]) for key in cells}
    model_scores = {key: compute_model_scores(cells[key], tmp_path / key) for key in cells}
    assert sum(at_end != best for at_end, best in model_scores.values()) > SEED_COUNT / 4
    for versions in ("needed", "all"):
        results = grade_notebooks(bundle, notebooks, versions=versions)
        for key, (_, expected) in model_scores.items():
            assert get_scores(results[key]) == expected, (versions, "\n".join(cells[key]))


def test_a_check_under_a_questions_former_name_still_counts(tmp_path):
    course, names = create_course(tmp_path / "course"), ("x", "y", "z")
    questions = [
        create_question(name, f"{name} = 1  # SOLUTION", [create_test_cell(name, "1")])
        for name in names
    ]
    add_stock_lab(course, LAB, "", *questions)
    invoke_neuronlab("build", LAB, cwd=course)
    cells = ["x = 0", "grader.check('q1')", "y = 1", "grader.check('y')", "z = 1"]
    cells += ["grader.check('q3')", "x = 1", "grader.check('q1')", "x = y = z = 0"]
    bundle = unpack_bundle(Release(course, LAB), tmp_path / "bundle")
    result = grade_notebooks(bundle, {"a": create_notebook(cells)})["a"]
    assert get_scores(result) == dict.fromkeys(names, 1)


def test_a_build_during_a_grading_run_does_not_change_its_tests(tmp_path, monkeypatch):
    course = create_ledger_course(tmp_path / "course")
    notebook = create_notebook(
        [f'{solution}\ngrader.check("{name}")' for name, (solution, _, _) in QUESTIONS.items()]
    )
    uploads, grade = write_files(tmp_path / "uploads", {"a.ipynb": notebook}), Backend.grade

    def replace_bundle_and_grade(*args):
        (course / f"dist/{LAB}/gradescope.zip").write_bytes(b"")
        return grade(*args)

    monkeypatch.setattr(Backend, "grade", replace_bundle_and_grade)
    invoke_neuronlab("grade", LAB, uploads, "--out", tmp_path / "grades", cwd=course)
    assert Grades(tmp_path / "grades").get_score("a") == 3 * len(QUESTIONS)


def test_a_build_waits_for_another_build_of_its_lab(tmp_path):
    course = create_ledger_course(tmp_path / "course")
    command = [sys.executable, "-m", "autograder", "build", LAB]
    with FileLock(course / f"dist/.cache/{LAB}.lock"):
        build = subprocess.Popen(
            command, cwd=course, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        assert any("Waiting for another build" in line for line in build.stdout)
        assert not (course / f"dist/{LAB}").exists()
    output = build.communicate()[0]
    assert build.returncode == 0, output


class EditedLab:
    """Each `edit_` method changes one thing that a result depends on, or must not depend on."""

    def __init__(self, course):
        self.course, self.questions, self.factor, self.prose = course, dict(QUESTIONS), 3, ""

    def edit_message(self):
        solution, public, hidden = self.questions["balance"]
        self.questions["balance"] = (solution, public, f"{hidden}, 'Read the balance'")

    def edit_side_effect(self):
        solution, public, hidden = self.questions["deposit"]
        self.questions["deposit"] = (solution, f"account.balance = 0\n{public}", hidden)

    def edit_order(self):
        self.questions["power"] = self.questions.pop("power")

    def edit_name(self):
        self.questions = {k.replace("scale", "times"): v for k, v in self.questions.items()}

    def edit_data(self):
        self.factor = 4

    def edit_points(self):
        append_text(self.course / "assignments/course.toml", "points = { deposit = 7 }\n")

    def edit_prose(self):
        self.prose = "# Read this first."

    def write(self):
        write_files(self.course / "assignments", {"factor.txt": str(self.factor)})
        write_lab(self.course, self.questions, "files: [factor.txt]", f"pass  {self.prose}")


@pytest.mark.parametrize("seed", range(SEED_COUNT // 40))
def test_a_regrade_after_any_edit_equals_a_run_from_nothing(tmp_path, monkeypatch, seed):
    lab = EditedLab(create_ledger_course(tmp_path / "course"))
    scenarios = (generate_scenario(index) for index in range(100 * seed, 100 * seed + 100))
    quick = [s.cells for s in scenarios if not any(w in str(s.cells) for w in ("wait", "hang"))]
    reads_data = [*quick[0], "def scale(x):\n    return x * int(open('factor.txt').read())"]
    notebooks = [[cell for cell in reads_data if '"scale"' not in cell], *quick[1:6]]
    files = {f"s{index}.ipynb": create_notebook(cells) for index, cells in enumerate(notebooks)}
    uploads = write_files(tmp_path / "uploads", files)
    bundles, grade = [], Backend.grade
    monkeypatch.setattr(Backend, "grade", lambda *args: bundles.append(args[1]) or grade(*args))

    def run_grade(name, *paths):
        invoke_neuronlab("grade", LAB, *paths, "--out", tmp_path / name, cwd=lab.course)
        grades = Grades(tmp_path / name)
        return {key: grades.read_results(key) for key in grades.rows}

    lab.write()
    results = run_grade("kept", uploads)
    edits = sorted(name for name in vars(EditedLab) if name.startswith("edit_"))
    for edit in random.Random(seed).sample(edits, len(edits)):
        getattr(lab, edit)()
        lab.write()
        invoke_neuronlab("build", LAB, cwd=lab.course)
        bundles.clear()
        previous_results, results = results, run_grade("kept")
        assert bool(bundles) == (edit not in ("edit_points", "edit_prose")), edit
        assert results == run_grade(edit, uploads), edit
        assert results != previous_results or edit != "edit_data"


def test_installing_a_package_regrades(small, tmp_path):
    notebook = small.replace_answer("centre", "del centre\nfrom new_package import centre")
    solution = next(s for c in small.solved["cells"] if "def centre" in (s := "".join(c["source"])))
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "packages")}
    grades = small.grade(tmp_path, {"a.ipynb": notebook}, "--trusted", env=environment)
    assert grades.get_score("a") < small.total
    write_files(tmp_path / "packages", {"new_package.py": f"import numpy as np\n{solution}"})
    grades = small.grade_paths([], tmp_path / "grades", "--trusted", env=environment)
    assert grades.get_score("a") == small.total
