"""A stock master that uses each library gets stock otter's score, natively and in a container."""

import pytest

from support import Release, run_neuronlab
from support.courses import create_course
from support.libraries import LIBRARY_CELLS, PROCESS_CELLS, SETUP, USE_FORK
from support.stock import add_stock_lab, create_question, create_test_cell

pytestmark = [pytest.mark.system, pytest.mark.xdist_group("containers")]

CELLS = PROCESS_CELLS | LIBRARY_CELLS
CONFIG = """\
requirements: [joblib, scikit-learn, scipy, statsmodels, threadpoolctl, xgboost-cpu]
generate: true"""


def test_each_library_gets_stock_otters_score(engine, base_image, tmp_path):
    course = create_course(tmp_path / "course")
    groups = []
    for name, (source, expected) in CELLS.items():
        test = create_test_cell(f"print({name}_result)", stdout=f"{expected}\n", hidden=True)
        solution = f"{name}_result = repr(value)  # SOLUTION"
        groups += [f"value = None\n{source}", create_question(name, solution, [test])]
    add_stock_lab(course, "libraries", CONFIG, SETUP + USE_FORK, *groups)
    run_neuronlab("build", "libraries", cwd=course)
    release = Release(course, "libraries")
    expected_scores = dict.fromkeys(CELLS, 1)
    assert release.grade_with_otter(tmp_path / "otter", release.solved) == expected_scores
    for name, options in {
        "native": (),
        "container": ("--container", "--base-image", base_image),
    }.items():
        row = release.grade(tmp_path / name, {"a.ipynb": release.solved}, *options).rows["a"]
        assert {question: float(row[question]) for question in CELLS} == expected_scores, name
