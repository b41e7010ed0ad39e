"""The student's session in a real kernel: checks, hints, figures and the hand-in cell."""

import json
import shutil
import time
from contextlib import closing

import pytest

from autograder.course.samples import get_code_sources
from support import Release, create_code_cell, write_files
from support.kernel import Kernel

pytestmark = pytest.mark.xdist_group("student")

RIGHT = "def centre(X):\n    return X - X.mean(axis=0)"
LOOP = "def centre(X):\n    for _ in [0]:\n        X = X - X.mean(axis=0)"
CHECK = "grader.check('centre')"
VSCODE_PREFIX = "vscode-notebook-cell:"
LIMITS = {"statement_seconds": 0.5, "notebook_seconds": 2, "call_seconds": 0.3, "memory_mb": 100}


@pytest.fixture(scope="module")
def lab(guide_course):
    return Release(guide_course, "lab6_scaling")


@pytest.fixture(scope="module")
def shared_kernel(lab, tmp_path_factory):
    directory = lab.unzip_handout(tmp_path_factory.mktemp("student"))
    edit_metadata(directory, lab.lab, lambda metadata: {"limits": metadata["limits"] | LIMITS})
    with closing(Kernel(directory)) as kernel:
        yield kernel


@pytest.fixture
def kernel(shared_kernel, lab):
    shared_kernel.reset()
    for path in shared_kernel.directory.glob("*.ipynb"):
        path.unlink()
    for source in get_setup_cells(lab):
        assert shared_kernel.run(source) == ""
    return shared_kernel


def edit_metadata(directory, lab_name, get_changes):
    path = directory / "tests" / lab_name / "lab.json"
    metadata = json.loads(path.read_bytes())
    path.write_text(json.dumps(metadata | get_changes(metadata)))


def get_setup_cells(lab):
    return get_code_sources(lab.blank)[:2]


def create_notebook(lab, cells):
    return lab.blank | {"cells": list(map(create_code_cell, [*get_setup_cells(lab), *cells]))}


def rehearse(kernel, lab, saved_cells, session_cells=None):
    """Run `session_cells`, which default to `saved_cells`, then save and run the hand-in cell."""
    for cell in saved_cells if session_cells is None else session_cells:
        kernel.run(cell)
    return kernel.rehearse(f"{lab.lab}.ipynb", create_notebook(lab, saved_cells))


def assert_contains(output, *texts):
    assert [text for text in texts if text not in output] == [], output


def test_a_check_says_not_attempted_then_names_the_mistake_then_passes(kernel, lab):
    assert "not attempted" in kernel.run(f"def centre(X):\n    ...\n{CHECK}")
    assert_contains(
        kernel.run(f"def centre(X):\n    return X - X.mean()\n{CHECK}"),
        "centre([[1, 10], [3, 30]])",
        "[[-10,",
        "[[-1,",
        f"Hint: {lab.mistakes[0].hint}",
    )
    assert "public checks passed" in kernel.run(f"{RIGHT}\n{CHECK}")


def test_an_error_stays_text_and_a_gpu_is_named(kernel):
    kernel.run("def centre(X):\n    raise ValueError('<b>')")
    assert "ValueError: &lt;b&gt;" in kernel.run(CHECK, "text/html")
    kernel.run("def centre(X):\n    raise RuntimeError('Found no NVIDIA driver')")
    assert "The labs run on the CPU" in kernel.run(CHECK)


def test_the_public_tests_also_run_under_otters_own_notebook(kernel, lab):
    check = f"import otter\nprint(otter.Notebook(tests_dir='tests/{lab.lab}').check('centre'))"
    assert "All test cases passed" in kernel.run(f"{RIGHT}\n{check}")
    assert "Test case failed" in kernel.run(f"centre = abs\n{check}")


@pytest.mark.parametrize(
    "saved",
    [
        f"{LOOP}\n        return X",
        f"{LOOP}\n    X = -X\n    return X",
    ],
    ids=["reindented", "deleted-line"],
)
def test_an_unsaved_edit_is_named_with_the_time_of_the_last_save(kernel, lab, saved):
    edited = f"{LOOP}\n    return X"
    kernel.run(saved)
    saved_at = time.time()
    kernel.run(edited)
    output = kernel.rehearse("mine.ipynb", create_notebook(lab, [saved]), saved_at)
    assert_contains(output, "has unsaved work", "`centre`", "last saved at")


def test_what_the_grader_accepts_raises_no_alarm(kernel, lab):
    cells = [
        f"%%time\nimport math\n{RIGHT} + math.floor(0)",
        CHECK,
        "centre = centre(np.random.rand(2, 2))",
        "%%writefile mine.py\nx = 1",
        "import mine\n!echo hello",
        "import multiprocessing\nwith multiprocessing.Pool(2) as pool:\n    pool.map(abs, [-1])",
        # A probe that traces calls must find its `sys.monitoring` id free.
        "import sys\nfrom neuronkit.runtime.introspection import MONITORING_TOOL_ID\n"
        "assert sys.monitoring.get_tool(MONITORING_TOOL_ID) is None",
        "try: import google.colab\nexcept ImportError: pass",
    ]
    assert_contains(rehearse(kernel, lab, cells), "Hand it in", "do nothing there:\necho hello")


def test_what_the_grader_lacks_is_reported(kernel, lab):
    answer = "def centre(X):\n    return X - X.mean(axis=axis)"
    write_files(kernel.directory, {"helper.py": "", "private.csv": "1"})
    saved_cells = [
        answer,
        "import pytest, helper",
        "import subprocess\nsubprocess.run(['true'])",
        "import socket\nsocket.socket().bind(('127.0.0.1', 0))",
        f"open({str(kernel.directory / 'private.csv')!r})",
    ]
    assert_contains(
        rehearse(kernel, lab, saved_cells, ["axis = 0", answer]),
        "`axis`, which `centre` uses, is 0 here, but not defined",
        "The grader does not have `pytest`",
        "Hand in your module `helper`",
        "subprocess.run(['true'])\nPermissionError",
        "0))\nPermissionError",
        "allows no processes, no network",
        "The grader has no such file",
    )


def test_the_graders_limits_apply(kernel, lab):
    saved_cells = ["while True: pass", "x = b'x' * 2**28\nimport time; time.sleep(0.1)"]
    saved_cells.append("def centre(X):\n    while True: pass")
    assert_contains(
        rehearse(kernel, lab, saved_cells, []),
        "while True: pass\nThis was too slow",
        "used more than 100 MB",
        "`centre` exceeds a limit",
    )


def test_a_slow_statement_that_an_answer_needs_is_only_a_note(kernel, lab):
    cells = ["import time\naxis = time.sleep(0.9) or 0", RIGHT.replace("axis=0", "axis=axis")]
    output = rehearse(kernel, lab, cells)
    assert_contains(output, "Hand it in", "line 2 of cell [3] near the top takes more than 0.5 CPU")


def test_a_deprecated_call_is_reported_even_if_warnings_are_off(kernel, lab):
    library = (
        "import warnings\ndef old(X): return warnings.warn('gone', DeprecationWarning, 2) or X"
    )
    cells = [
        f"%%writefile library.py\n{library}",
        "import warnings, library\nwarnings.filterwarnings('ignore')",
        "def centre(X):\n    return library.old(X - X.mean(axis=0))",
    ]
    output = rehearse(kernel, lab, cells)
    assert_contains(
        output,
        "look at this first",
        "Line 2 of cell [5] near the top uses something deprecated",
        "gone",
    )


def test_the_hand_in_cell_asks_which_of_two_notebooks_is_open(kernel, lab):
    kernel.run(RIGHT)
    write_files(kernel.directory, {"mine.ipynb": create_notebook(lab, [RIGHT])})
    output = kernel.rehearse("mine-Copy1.ipynb", lab.blank)
    assert_contains(output, "Which notebook", "mine-Copy1.ipynb, mine.ipynb")
    assert "mine.ipynb runs cleanly" in kernel.run("grader.rehearse('mine.ipynb')")


def test_the_name_that_the_kernel_started_with_is_not_trusted(kernel, lab):
    kernel.run(f"{RIGHT}\n__vsc_ipynb_file__ = 'old.ipynb'")
    write_files(kernel.directory, {"renamed.ipynb": create_notebook(lab, [RIGHT])})
    assert "Which notebook is this?" in kernel.rehearse("old.ipynb", lab.blank)
    cell_uri = (kernel.directory / "renamed.ipynb").as_uri().replace("file://", VSCODE_PREFIX)
    kernel.set_request_metadata({"cellId": f"{cell_uri}#W0sZmlsZQ%3D%3D"})
    assert "renamed.ipynb runs cleanly" in kernel.run("grader.rehearse()")
    kernel.set_request_metadata({})


def test_typed_answers_and_the_student_id_are_compared(lab, tmp_path):
    directory = lab.unzip_handout(tmp_path)
    names = {"answers": ["centre", "student_id", "count"]}
    question_answers = {"question_answers": {"centre": names["answers"]}}
    edit_metadata(directory, lab.lab, lambda _: names | question_answers)
    with closing(Kernel(directory)) as kernel:
        for source in get_setup_cells(lab):
            kernel.run(source)
        assert "Your id is missing" in rehearse(kernel, lab, [RIGHT])
        kernel.run("student_id = 'first'\ncount = 3")
        saved_cells = ["student_id = 'second'", "count = 3", RIGHT, CHECK, "count = 4"]
        assert_contains(
            rehearse(kernel, lab, saved_cells, saved_cells[:-1]),
            "look at this first",
            "`student_id` changed from 'first' to 'second' after you typed `count`",
            "`count` is 3 at its check, but 4 at the end",
        )


def test_a_figure_names_the_students_line_instead_of_raising(lab1, tmp_path):
    with closing(Kernel(lab1.unzip_handout(tmp_path))) as kernel:
        kernel.run(get_code_sources(lab1.blank)[0])
        output = kernel.run("def softmax(z):\n    return z.sun()\nshow.team_shares(softmax)")
    assert output.startswith("Not shown yet")
    assert "line 2: return z.sun()" in output


def test_a_notebook_alone_says_how_to_get_the_handout_and_then_works(lab, tmp_path):
    with closing(Kernel(tmp_path)) as kernel:
        setup_cell = get_code_sources(lab.blank)[0]
        assert "student.zip" in kernel.run(setup_cell)
        shutil.copy(lab.handout, tmp_path / "student (1).zip")
        assert kernel.run(setup_cell) == ""
        assert "Hand it in" in rehearse(kernel, lab, [RIGHT], [get_setup_cells(lab)[1], RIGHT])
