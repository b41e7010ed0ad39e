"""A solution in a handout stops the build of a stock master, and ordinary masters still build."""

import io
import json
import zipfile

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_raw_cell

from autograder.build.leak_scan import LeakScan
from autograder.build.lint import lint_master
from autograder.build.master import read_master
from autograder.build.otter_assign import run_otter_assign
from autograder.build.otter_config import read_otter_config
from autograder.build.points import resolve_points
from autograder.course.samples import encode_notebook
from support import write_files
from support.courses import create_course, invoke_neuronlab
from support.stock import add_stock_lab, create_question, create_test_cell, write_master

TESTS = [create_test_cell("x", "1")]
HIDDEN_LINE = "y = 2  # SOLUTION\n"
MODEL_ANSWER = "The step size exceeds twice the inverse curvature."
CODE = 'total = sum(row["price"] for row in rows)'


def create_code_question(source, tests=TESTS):
    return create_question("q1", source, tests)


def create_written_question(extra_cell):
    begin, *rest = create_question("q1", new_markdown_cell(MODEL_ANSWER), manual=True)
    return [begin, extra_cell, *rest]


LEAKS = {
    **{
        comment: (create_code_question(f"{HIDDEN_LINE}x = 1  {comment}"), "hides nothing")
        for comment in ("# SOLUTON", "# solution", "#  SOLUTION", "# SOLN", "# OSLUTION (one)")
    },
    **{
        comment: (create_code_question(f"{HIDDEN_LINE}{comment}\nx = 1"), "has its own line")
        for comment in ("# START SOLUTION", "# stop solution", "# BEGIN_SOL", "# START OF SOLUTION")
    },
    "cell-magic": (create_code_question(f"%%time\n{HIDDEN_LINE}x = 1  # SOLUTON"), "hides nothing"),
    "syntax-error": (create_code_question(f"{HIDDEN_LINE}x = (1  # SOLUTON"), "hides nothing"),
    "own-line": (create_code_question("# SOLUTION\nx = 1"), "ends the line to hide"),
    "no-space": (
        create_code_question(f"{HIDDEN_LINE}#BEGIN SOLUTION\nx = 1\n#END SOLUTION"),
        "has its own line",
    ),
    "first-line": (create_code_question("x = max(0,  # SOLUTION\n  1)"), "has several"),
    "no-marker": (create_code_question("x = table[..., 0]"), "hides no solution"),
    "outside": ([new_code_cell("x = 1  # SOLUTION")], "outside a solution block"),
    "markdown-marker": ([new_markdown_cell("# BEGIN SOLUTION")], "in a text cell"),
    "html-marker": ([new_markdown_cell("<!-- BEGIN SOLUTION -->\nNo.")], "in a text cell"),
    "fenced-code": ([new_markdown_cell("```\nx = 1  # SOLUTION\n```")], "in a text cell"),
    "code-marker": ([new_code_cell("# BEGIN TESTS")], "tests go between raw cells"),
    "raw-answer": (create_question("q1", new_raw_cell("No."), manual=True), "this raw cell"),
    "label": (create_written_question(new_markdown_cell("**Solution:** No.")), "the text after"),
    "stray-test": (create_written_question(new_code_cell("# HIDDEN\nx")), "outside a tests block"),
    "test-marker": (
        create_code_question(HIDDEN_LINE, [create_test_cell("# HIDEN\nx", "1")]),
        "would be public",
    ),
    "test-key": (
        create_code_question(HIDDEN_LINE, [create_test_cell("x", "1", hiden=True)]),
        "would be public",
    ),
}
SAFE_CELLS = {
    "similar-word": create_code_question(f"dpi = 300  # resolution\n{HIDDEN_LINE}"),
    "comment": [new_code_cell("root = solve(a, b)  # solution")],
    "prompt-comment": create_code_question(f"# YOUR SOLUTION HERE\n{HIDDEN_LINE}"),
    "marker-that-otter-accepts": create_code_question("x = 1  # SOLUTION NO PROMPT) "),
    "one-argument": create_code_question("x = max(\n  0,\n  1,  # SOLUTION\n)"),
    "every-line": create_code_question("x = max(0,  # SOLUTION\n  1)  # SOLUTION"),
    "comment-in-solution": create_code_question(
        "# BEGIN SOLUTION\nx = 1  # solution\n# END SOLUTION"
    ),
    "template": create_code_question("x = ..."),
    "worked-example": [new_markdown_cell("**Solution:** factor the polynomial.")],
    "answer-label": create_written_question(new_markdown_cell("**Solution:** your answer here")),
}


def lint_cells(directory, cells):
    other_question = create_question("other", "z = 3  # SOLUTION")
    path = write_master(directory / "hw.ipynb", "", cells, other_question)
    return "\n".join(lint_master(read_master(path)))


@pytest.mark.parametrize("name", LEAKS)
def test_a_marker_that_hides_nothing_is_an_error(tmp_path, name):
    cells, cause = LEAKS[name]
    assert cause in lint_cells(tmp_path, cells)


@pytest.mark.parametrize("name", SAFE_CELLS)
def test_text_that_only_resembles_a_leak_is_accepted(tmp_path, name):
    assert lint_cells(tmp_path, SAFE_CELLS[name]) == ""


@pytest.fixture(scope="module")
def scan_files(tmp_path_factory):
    """A function that gives the leaks of a handout with some extra files."""
    repeated = "double(1234567) == 2 * 1234567"
    tests = [
        create_test_cell(repeated, "True"),
        create_test_cell(repeated, "True", hidden=True),
        create_test_cell("double('a long secret input') == 0", "False", hidden=True),
    ]
    copying_test = create_test_cell("if True:\n    low = min(rows)\n    high = max(rows, key=len)")
    path = write_master(
        tmp_path_factory.mktemp("scan") / "hw.ipynb",
        "",
        create_question("double", "def double(x):\n    return x * 2  # SOLUTION", tests),
        create_question("total", f"{CODE}  # SOLUTION"),
        create_question(
            "span",
            "# BEGIN SOLUTION\nlow = min(rows)\nhigh = max(rows, key=len)\n# END SOLUTION",
            [copying_test],
        ),
        create_question("why", new_markdown_cell(f"**SOLUTION:** {MODEL_ANSWER}"), manual=True),
    )
    master = read_master(path)
    points = resolve_points(master, {}, None)
    assigned = run_otter_assign(master, read_otter_config(master), points, "")

    def scan(files):
        handout = {"hw.ipynb": encode_notebook(assigned.blank), **assigned.public_tests, **files}
        student_files = {"model.py": b"def predict(rows):\n    return [0] * len(rows)"}
        leaks = LeakScan(master, assigned, handout).find_leaks({}, student_files)
        return {leak.rpartition(": ")[2] for leak in leaks}

    return scan


def create_zip(name, text):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, text)
    return buffer.getvalue()


def test_a_solution_in_a_public_test_is_found_and_a_repeated_public_test_is_no_leak(scan_files):
    assert scan_files({}) == {"the solution of `span` is in the handout's span.py"}


@pytest.mark.parametrize(
    ("name", "content", "secret"),
    [
        ("notes.tex", CODE.replace('"', "'").encode(), "the solution of `total`"),
        ("notes.txt", CODE.encode("utf-16"), "the solution of `total`"),
        ("old.html", f"<b>total</b>{CODE[5:]}".replace('"', "&quot;").encode(), "`total`"),
        ("old.zip", create_zip("a.py", CODE), "the solution of `total`"),
        ("old.py.bak", b"def double(x):\n\treturn x*2", "the solution of `double`"),
        (
            "demo.ipynb",
            json.dumps({"cells": [{"outputs": [{"text": [CODE[:9], CODE[9:]]}]}]}).encode(),
            "the solution of `total`",
        ),
        ("key.md", f"1. {MODEL_ANSWER}".encode(), "the solution of `why`"),
        ("check.py", b'assert double("a long secret input") == 0', "this hidden test"),
        ("model.py", b"def predict(rows):\n  return [0] * len(rows)\n", "the solution's model.py"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_secret_is_found_in_any_handed_out_file(scan_files, name, content, secret):
    (leak,) = scan_files({name: content}) - scan_files({})
    assert f"{secret} is in the handout's {name}" in leak


@pytest.mark.parametrize(
    ("marker", "helper", "cause"),
    [
        ("# SOLUTON", "", "hides nothing"),
        ("# SOLUTION", "def double(n):\n    return n + n", "`from helper import *` earns marks"),
        ("# SOLUTION", "# def double(x): return x * 2", "is in the handout's hw/helper.py"),
    ],
)
def test_a_stock_master_with_a_leak_is_not_built(tmp_path, marker, helper, cause):
    course = create_course(tmp_path / "course")
    write_files(course / "assignments", {"helper.py": helper})
    solution = f"def double(x):\n    return x * 2  {marker}"
    question = create_question("q1", solution, [create_test_cell("double(2)", "4")])
    add_stock_lab(course, "hw", "files: [helper.py]", question)
    assert cause in invoke_neuronlab("build", "hw", cwd=course, code=1).stderr
    assert not list(course.rglob("student.zip"))


def test_an_unmarked_answer_outside_a_solution_block_is_not_built(tmp_path):
    course = create_course(tmp_path / "course")
    cells = [cell for cell in create_code_question("x = 1") if "SOLUTION" not in cell.source]
    add_stock_lab(course, "hw", "", cells)
    refusal = invoke_neuronlab("build", "hw", cwd=course, code=1).stderr
    assert "whose `x` passes every test of `q1`" in refusal
