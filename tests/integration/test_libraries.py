"""Process pools and data-science libraries give confined what they give with real processes."""

import re
import sys

import pytest

from support import Release, insert_cells, run_command
from support.courses import create_course, invoke_neuronlab
from support.libraries import LIBRARY_CELLS, PROCESS_CELLS, SETUP, TORCH_CELLS, USE_FORK
from support.service import format_problems, grade_notebooks, unpack_bundle
from support.stock import add_stock_lab, create_question, create_test_cell, fill_in

pytestmark = pytest.mark.xdist_group("libraries")

CELLS = PROCESS_CELLS | LIBRARY_CELLS | TORCH_CELLS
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


def create_report(name):
    return f"raise ValueError(f'{name} = {{value!r}}')"


@pytest.fixture(scope="module")
def confined_values(lab, tmp_path_factory):
    sources = {name: source for name, (source, _) in CELLS.items()} | {"threads": COUNT_THREADS}
    cells = [cell for name in sources for cell in ("value = 0", sources[name], create_report(name))]
    bundle = unpack_bundle(lab, tmp_path_factory.mktemp("bundle"), statement_seconds=30)
    (result,) = grade_notebooks(bundle, {"a": insert_cells(lab.solved, [SETUP, *cells])}).values()
    values = dict(re.findall(r"ValueError: (\w+) = (.*)", format_problems(result)))
    return values | {"problems": [item for item in result.problems if "{value!r}" not in item.text]}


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


def test_an_endless_worker_costs_only_its_own_question(lab, tmp_path):
    answers = {"first": ENDLESS_POOL, "second": "def second(): return pool.map(square, [2])"}
    notebook = insert_cells(fill_in(lab.blank, answers), [SETUP])
    (result,) = grade_notebooks(
        unpack_bundle(lab, tmp_path, call_seconds=0.3), {"a": notebook}
    ).values()
    assert [case.status for case in result.cases] == ["timeout", "passed"]
