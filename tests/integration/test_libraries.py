"""Process pools and data-science libraries give confined what they give with real processes."""

import re
import sys

import pytest

from neuronkit.notebook.local_supervisor import LocalSupervisor
from neuronkit.runtime.commands import LoadCommand
from neuronkit.runtime.libraries import find_slow_modules
from neuronkit.runtime.supervision import RunnerLimits
from support import Release, insert_cells, run_command
from support.courses import create_course, invoke_neuronlab
from support.libraries import LIBRARY_CELLS, PROCESS_CELLS, SETUP, TORCH_CELLS, USE_FORK
from support.service import grade_notebooks, unpack_bundle
from support.stock import add_stock_lab, create_question, create_test_cell, fill_in

pytestmark = pytest.mark.xdist_group("libraries")

CELLS = PROCESS_CELLS | LIBRARY_CELLS | TORCH_CELLS
SOURCES = {name: source for name, (source, _) in CELLS.items()}
COUNT_THREADS = """
import ctypes, threadpoolctl
pools = [item for item in threadpoolctl.ThreadpoolController().lib_controllers]
with threadpoolctl.threadpool_limits(8):
    value = {
        item.dynlib.omp_get_thread_limit() if item.user_api == 'openmp' else item.num_threads
        for item in pools
    }
"""
ENDLESS_POOL = """
def spin(x):
    while True: pass
pool = mp.Pool(2)
def first(): return pool.map(spin, range(8))
"""


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """It imports none of the libraries, so none is preloaded."""
    course = create_course(tmp_path_factory.mktemp("libraries") / "course")
    questions = [
        create_question(
            name,
            f"def {name}():\n    return [4]  # SOLUTION",
            [create_test_cell(f"{name}()", "[4]")],
        )
        for name in ("first", "second")
    ]
    add_stock_lab(course, "pools", "", *questions)
    invoke_neuronlab("build", "pools", cwd=course)
    return Release(course, "pools")


def create_cells(sources):
    """Each source, and then a cell whose error quotes its `value`."""
    reports = {name: f"raise ValueError(f'{name} = {{value!r}}')" for name in sources}
    return [
        SETUP,
        *(cell for name in sources for cell in ("value = 0", sources[name], reports[name])),
    ]


def parse_values(problems):
    values = dict(
        re.findall(r"ValueError: (\w+) = (.*)", "\n".join(item.text for item in problems))
    )
    return values | {"problems": [item for item in problems if "{value!r}" not in item.text]}


@pytest.fixture(scope="module")
def confined_values(lab, tmp_path_factory):
    cells = create_cells(SOURCES | {"threads": COUNT_THREADS})
    bundle = unpack_bundle(lab, tmp_path_factory.mktemp("bundle"))
    (result,) = grade_notebooks(bundle, {"a": insert_cells(lab.solved, cells)}).values()
    return parse_values(result.problems)


@pytest.mark.parametrize("name", CELLS)
def test_a_confined_cell_gives_the_expected_value(confined_values, name):
    assert confined_values[name] == CELLS[name][1], confined_values["problems"]


def test_native_pools_keep_to_one_thread(confined_values):
    assert confined_values["threads"] == "{1}"


@pytest.mark.system
def test_the_expected_values_are_those_of_real_processes():
    cells = [f"{source}\nprint(repr(value), flush=True)" for source, _ in CELLS.values()]
    output = run_command(sys.executable, "-c", "\n".join([SETUP, USE_FORK, *cells])).stdout
    assert output.splitlines() == [expected for _, expected in CELLS.values()]


@pytest.mark.system
def test_the_hand_in_checks_runner_gives_the_same_values(lab, tmp_path):
    command = LoadCommand(dict(enumerate(create_cells(SOURCES), 1)), {})
    modules = find_slow_modules(command.get_source())
    runner = LocalSupervisor(RunnerLimits(**lab.info["limits"]), modules, tmp_path, [])
    try:
        values = parse_values(runner.load(command, step_seconds=30).errors)
    finally:
        runner.stop()
    assert values == {name: expected for name, (_, expected) in CELLS.items()} | {"problems": []}


def test_an_endless_worker_costs_only_its_own_question(lab, tmp_path):
    answers = {"first": ENDLESS_POOL, "second": "def second(): return pool.map(square, [2])"}
    notebook = insert_cells(fill_in(lab.blank, answers), [SETUP])
    (result,) = grade_notebooks(
        unpack_bundle(lab, tmp_path, call_seconds=0.3), {"a": notebook}
    ).values()
    assert [case.status for case in result.cases] == ["timeout", "passed"]
