"""Generated notebooks get the same answers from a real kernel, the grader and the hand-in cell."""

import random
import re
from dataclasses import dataclass

import pytest

from autograder.course.samples import get_code_sources
from support import create_code_cell
from support.kernel import Kernel
from support.service import format_problems, grade_notebooks, unpack_bundle

pytestmark = pytest.mark.xdist_group("differential")

SEEDS = range(40)
REHEARSED_SEEDS = SEEDS[:8]  # a rehearsal starts a new Python, so it runs on fewer
ANSWER = "network_parameters"
CHECK = 'grader.check("parameters")'
REPORT = f"raise ValueError('answer', {ANSWER})"
# Groups of cells that change `value`, in a way that depends on the order of the groups.
FEATURES = [
    ["value * 3 + 1", "value = _"],
    ["value + 5", "value + 6;", "value = _ * 2"],
    ["value + 2", "value + 7", "value = __ * 2 + Out[len(In) - 2]"],
    ["# 12345", "value = value * 2 + len(In[-2]) + len(_i)"],
    ["import asyncio\nvalue = await asyncio.sleep(0, value * 2 + 3)"],
    [
        "import asyncio\ntask = asyncio.create_task(asyncio.sleep(0, value * 5))",
        "value += await task",
    ],
    ["%%capture captured\nprint(value + 11)", "value += int(captured.stdout)"],
    ["%%time\nvalue += 13\nvalue * 2", "value = _"],
    ["%time value = value * 2 + 17"],
    ["timing = %timeit -o -q -n 2 -r 3 value", "value = value * timing.repeat + timing.loops"],
    ["%env SCALE=4", "import os\nvalue = value * int(os.environ['SCALE']) + 1"],
    ["%%writefile number.txt\n19", "value = value * 2 + int(open('number.txt').read())"],
    [
        "import os, pathlib\npathlib.Path('new.txt').write_text(str(value + 23))",
        "os.replace('new.txt', 'old.txt')\nvalue += int(open('old.txt').read())",
        "os.remove('old.txt')\nvalue += os.path.exists('old.txt')",
    ],
    [
        "from multiprocessing.pool import ThreadPool\n"
        "with ThreadPool(2) as pool:\n    value = sum(pool.map(abs, [value, value, 29]))"
    ],
    ['device = "cuda" if value < 0 else "cpu"\nvalue = value * 2 + (device == "cpu")'],
    ['table = {"k": value}\nvalue += int(f"{table["k"] + 41}")'],
    ["    value = value * 3\n    value += 43"],
    [">>> value = value * 2 + 47"],
    ["def scale[T](x: T):\n    return x * factor + 1", "factor = 3", "value = scale(value)"],
]
SCRATCH_CELLS = ["x = [1, 2]\nx", "print(value)", "", "len?", "%matplotlib inline", "%who"]
FAILING_CELLS = ["no_such_name", "print(value", "Is this right, or not"]


@dataclass
class Scenario:
    session_cells: list[str]  # in the order in which the student ran them
    saved_cells: list[str]


def generate_scenario(seed):
    rng = random.Random(seed)
    groups = rng.sample(FEATURES, 6) + [[cell] for cell in rng.sample(SCRATCH_CELLS, 2)]
    if seed % 8 == 7:
        groups.append([rng.choice(FAILING_CELLS)])
    rng.shuffle(groups)
    saved_groups = rng.sample(groups, len(groups)) if seed % 2 else groups
    ending = [f"{ANSWER} = value", CHECK, *([f"{ANSWER} = 7"] if seed % 4 >= 2 else [])]
    session_cells, saved_cells = (
        [f"value = {seed + 1}", *(cell for group in order for cell in group), *ending]
        for order in (groups, saved_groups)
    )
    return Scenario(session_cells, saved_cells)


def add_reports(cells):
    """Report the answer at its check and at the end, which are the grader's two candidates."""
    index = cells.index(CHECK) + 1
    return [*cells[:index], REPORT, *cells[index:], REPORT]


def parse_reports(text):
    return [int(number) for number in re.findall(r"\('answer', (\d+)\)", text)]


def get_solved_cells(lab1):
    sources = get_code_sources(lab1.solved)
    return [source for source in sources if not source.startswith(("show.", "grader."))]


def create_notebook(lab1, cells):
    sources = [*get_solved_cells(lab1), *cells]
    return lab1.solved | {"cells": list(map(create_code_cell, sources))}


@pytest.fixture(scope="module")
def grader_answers(lab1, tmp_path_factory):
    notebooks = {
        str(seed): create_notebook(lab1, add_reports(generate_scenario(seed).saved_cells))
        for seed in SEEDS
    }
    results = grade_notebooks(unpack_bundle(lab1, tmp_path_factory.mktemp("bundle")), notebooks)
    return {int(seed): parse_reports(format_problems(result)) for seed, result in results.items()}


@pytest.fixture(scope="module")
def kernel(lab1, tmp_path_factory):
    kernel = Kernel(lab1.unzip_handout(tmp_path_factory.mktemp("student")))
    yield kernel
    kernel.close()


def run_in_kernel(kernel, lab1, cells):
    kernel.reset()
    kernel.run("\n".join(get_solved_cells(lab1)))
    return parse_reports("".join(map(kernel.run, add_reports(cells))))


def test_the_seeds_cover_every_feature():
    cells = {cell for seed in SEEDS for cell in generate_scenario(seed).saved_cells}
    assert [group for group in FEATURES if not cells.issuperset(group)] == []


@pytest.mark.parametrize("seed", SEEDS)
def test_the_grader_gets_the_kernels_answers(kernel, lab1, grader_answers, seed):
    expected = run_in_kernel(kernel, lab1, generate_scenario(seed).saved_cells)
    assert len(expected) == 2
    assert grader_answers[seed] == expected


@pytest.mark.parametrize("seed", REHEARSED_SEEDS)
def test_the_hand_in_cell_agrees_with_the_grader(kernel, lab1, grader_answers, seed):
    scenario = generate_scenario(seed)
    checked_value, _ = run_in_kernel(kernel, lab1, scenario.session_cells)
    output = kernel.rehearse(f"{lab1.lab}.ipynb", create_notebook(lab1, scenario.saved_cells))
    is_seen = checked_value in grader_answers[seed]
    has_failing_cell = not set(FAILING_CELLS).isdisjoint(scenario.saved_cells)
    assert is_seen == (scenario.session_cells == scenario.saved_cells)
    assert ("Hand it in" in output) == (is_seen and not has_failing_cell), output
    if not is_seen:
        assert f"`{ANSWER}` is {checked_value} here, but {grader_answers[seed][0]} when" in output
