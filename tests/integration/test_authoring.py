"""An author's loop: `new`, `build --question`, `--watch`, Jupyter, and what a rebuild reuses."""

import shutil
import subprocess
from contextlib import closing
from pathlib import Path

import jupytext
import pytest
from filelock import FileLock
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from autograder.backends.client import ServiceSession
from autograder.build.manifest import is_build_current
from autograder.course.config import read_settings
from autograder.course.paths import COURSE_DIRECTORIES, SEED_PATH, Course
from support import NEURONLAB, REPOSITORY, Release, create_zip, replace_in_file, write_files
from support.courses import append_text, create_course, follow_guide, invoke_neuronlab
from support.kernel import Kernel

MASTER, CATALOGUE = "assignments/ranges.md", "solutions/mistakes/ranges.py"


@pytest.fixture
def new_course(shared, tmp_path, monkeypatch):
    """A private copy of a course whose only lab is that of `neuronlab new ranges`, built."""
    directory = shared / "new-course"
    with FileLock(shared / "new.lock"):
        if not directory.exists():
            create_course(directory)
            (directory / "assignments/course.toml").write_text("[labs.ranges]\n")
            invoke_neuronlab("new", "ranges", cwd=directory)
            invoke_neuronlab("build", "ranges", cwd=directory)
    monkeypatch.chdir(shutil.copytree(directory, tmp_path / "course"))
    return Path.cwd()


@pytest.fixture
def graded(monkeypatch):
    """The (notebook, question) pairs that builds in this process have graded."""
    pairs, grade = set(), ServiceSession.grade

    def record_jobs(session, jobs):
        pairs.update((job.key, question) for job in jobs for question in job.only)
        return grade(session, jobs)

    monkeypatch.setattr(ServiceSession, "grade", record_jobs)
    return pairs


def read_build(course, lab="ranges"):
    return {path.name: path.read_bytes() for path in (course / "dist" / lab).iterdir()}


def find_line(path, text):
    return next(n for n, line in enumerate(Path(path).read_text().split("\n"), 1) if text in line)


def test_new_adds_a_lab_with_three_kinds_of_question_and_overwrites_nothing(new_course):
    built = Release(new_course, "ranges")
    assert built.info["points"] == {"spread": 3, "doubled_spread": 1, "outliers": 2}
    assert built.info["manual_questions"] == ["outliers"]
    assert "open_lab" not in str(built.blank)

    invoke_neuronlab("new", "second")
    assert [*read_settings(new_course / "assignments/course.toml").labs] == ["ranges", "second"]
    for name, cause in {
        "Ranges": "assignments/ranges.md exists",
        "a/b": "cannot name",
        "7up": "cannot name",
    }.items():
        assert cause in invoke_neuronlab("new", name, code=1).stderr


def test_a_rebuild_grades_only_the_edited_question_and_equals_a_first_build(new_course, graded):
    replace_in_file(new_course / MASTER, "doubled_spread = 12", "doubled_spread = 2 * 6")
    before = read_build(new_course)
    assert (
        "1 mistake caught"
        in invoke_neuronlab(*["build", "ranges", "--question", "doubled_spread"]).stdout
    )
    assert {question for _, question in graded} == {"doubled_spread"}
    assert ("last_minus_first", "doubled_spread") not in graded
    assert read_build(new_course) == before

    invoke_neuronlab("build", "ranges")
    assert ("last_minus_first", "doubled_spread") in graded
    assert ("last_minus_first", "spread") not in graded
    assert ("the solution", "spread") in graded
    rebuilt = read_build(new_course)
    shutil.rmtree(new_course / "dist")
    invoke_neuronlab("build", "ranges")
    assert read_build(new_course) == rebuilt != before


def test_a_mistake_that_comes_to_cost_marks_in_an_edited_question_is_found(new_course):
    before = read_build(new_course)
    solution = "doubled_spread = 2 * spread([7, 1, 4])"
    replace_in_file(new_course / MASTER, "doubled_spread = 12", solution)
    for _ in range(2):  # the second build starts from what the failed one stored
        refusal = invoke_neuronlab("build", "ranges", code=1).stderr
        assert "`last_minus_first` also loses marks in `doubled_spread`" in refusal
    assert read_build(new_course) == before


# The file, the edit, the text on the line that must be named, and what the message must say.
AUTHOR_ERRORS = {
    "name-in-test": (MASTER, "gives=7)", "gives=seven)", "seven", "NameError"),
    "wrong-expected": (MASTER, "gives=7)", "gives=8)", "test_example", "Correct the solution or"),
    "failing-cell": (
        MASTER,
        "import numpy as np",
        "import numpy as np\nnp.load('x')",
        "np.load",
        "under `files`",
    ),
    "misspelt-mistake": (MASTER, '"offset_added"', '"offset_aded"', "_aded", "mean offset_added?"),
    "unclosed-block": (MASTER, "TESTS\n```", "TESTS", "# BEGIN TESTS", "is not closed"),
    "marker-in-code": (
        MASTER,
        "otter\n# BEGIN TESTS",
        "python\n# BEGIN TESTS",
        "# BEGIN TESTS",
        "is in a code cell",
    ),
    "no-return": (MASTER, 'return Call("spread", [4', 'Call("spread", [4', "def test_ex", "Put `r"),
    "no-colon": (MASTER, "points: 3", "points 3", "points 3", "Write `key: value`"),
    "entry-raises": (CATALOGUE, "spread = 17", "spread = 1 / 0", '("doubled_', "ZeroDivisionError"),
    "entry-question": (
        CATALOGUE,
        '"doubled_spread"',
        '"double_spread"',
        "double_",
        "mean doubled_",
    ),
    "entry-twice": (CATALOGUE, "offset_added", "last_minus_first", '("doubled_', "defined twice"),
    "bare-decorator": (
        CATALOGUE,
        '@mistake("doubled_spread")',
        "@mistake #",
        "@mistake #",
        "as in",
    ),
    "entry-syntax": (CATALOGUE, "values[0]", "values[0", "values[0", "SyntaxError"),
}


@pytest.mark.parametrize("name", AUTHOR_ERRORS)
def test_an_authors_error_is_named_with_its_file_and_line(new_course, name):
    file, old, new, on_line, cause = AUTHOR_ERRORS[name]
    replace_in_file(new_course / file, old, new)
    refusal = invoke_neuronlab("build", "ranges", code=1).stderr
    assert f"{Path(file).name}:{find_line(file, on_line)}: " in refusal
    assert cause in refusal


def test_a_misspelt_name_key_is_named_when_one_question_is_checked(new_course):
    replace_in_file(new_course / MASTER, "name: spread", "nme: spread")
    refusal = invoke_neuronlab("build", "ranges", "--question", "spread", code=1).stderr
    assert f"ranges.md:{find_line(MASTER, 'nme:')}: unknown key" in refusal


def test_a_mistake_that_fails_on_an_undefined_name_gets_a_warning(new_course):
    replace_in_file(new_course / CATALOGUE, "values[0]", "valus[0]")
    output = invoke_neuronlab("build", "ranges", "--question", "spread").output
    assert "`last_minus_first` fails because `valus` is not defined" in output


def test_extra_blank_lines_between_blocks_change_nothing(new_course):
    master, before = new_course / MASTER, Release(new_course, "ranges").blank
    master.write_text(master.read_text().replace("```\n\n```", "```\n\n\n\n\n```"))
    invoke_neuronlab("build", "ranges")
    assert Release(new_course, "ranges").blank == before


FOREIGN_CELLS = {
    "nbgrader notebook": new_code_cell("x = 1", metadata={"nbgrader": {"solution": True}}),
    "version 0": new_markdown_cell("Square it.\n\n```\nBEGIN QUESTION\nname: q1\n```"),
    "handout": new_code_cell('grader.check("q1")'),
    "there is no question": new_code_cell("x = 1"),
}


def test_a_source_of_another_format_is_named_with_what_to_do(new_course):
    append_text(new_course / "assignments/course.toml", "[labs.hw]\n")
    write_files(new_course, {"assignments/hw-autograder_2027.zip": create_zip({"tests/q1.py": ""})})
    for argument in ("hw", "autograder.zip"):
        assert "An autograder.zip holds" in invoke_neuronlab("build", argument, code=1).stderr
    for format_name, cell in FOREIGN_CELLS.items():
        write_files(new_course, {"assignments/hw.ipynb": new_notebook(cells=[cell])})
        assert format_name in invoke_neuronlab("build", "hw", code=1).stderr


def test_a_config_file_above_the_master_is_read_from_the_courses_root(new_course):
    master = new_course / MASTER
    config = "```otter\n# ASSIGNMENT CONFIG\nconfig_file: ../../assign_config.yml\n```\n\n"
    master.write_text(config + master.read_text())
    shared_config = new_course / "assign_config.yml"
    assert f"{shared_config} does not exist" in invoke_neuronlab("build", "ranges", code=1).stderr
    shared_config.write_text("generate:\n  points_possible: 98\n")
    assert "ranges: 100 points" in invoke_neuronlab("build", "ranges").stdout
    assert is_build_current(Course.find(), "ranges", new_course / "dist")
    append_text(shared_config, "filez: []\n")
    assert not is_build_current(Course.find(), "ranges", new_course / "dist")
    assert "assign_config.yml:3: unknown key" in invoke_neuronlab("build", "ranges", code=1).stderr


def test_next_terms_course_has_the_labs_and_settings_a_new_seed_and_no_students(
    new_course, tmp_path
):
    append_text(new_course / "assignments/course.toml", "weight = 3\n")
    master = new_course / MASTER
    master.write_text(
        "```otter\n# ASSIGNMENT CONFIG\nconfig_file: ../a.yml\n```\n" + master.read_text()
    )
    write_files(new_course, {"a.yml": "files: []", "roster.csv": "sid,name\ns1,Sample Student\n"})
    invoke_neuronlab("roster", "roster.csv")
    spring = tmp_path / "spring"
    assert "not a course" in invoke_neuronlab("init", spring, "--from", tmp_path, code=1).stderr
    invoke_neuronlab("init", spring, "--from", ".")
    assert {path.name for path in spring.iterdir()} == {".gitignore", "a.yml", *COURSE_DIRECTORIES}
    assert (spring / SEED_PATH).read_text() != (new_course / SEED_PATH).read_text()
    assert read_settings(spring / "assignments/course.toml").labs["ranges"].weight == 3
    assert "has changed since" not in invoke_neuronlab("build", cwd=spring).stdout
    assert Release(spring, "ranges").blank == Release(new_course, "ranges").blank


@pytest.mark.system
def test_watch_checks_again_after_each_save_and_survives_an_error(new_course):
    command = [*NEURONLAB, "build", "ranges", "--question", "spread", "--watch"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:

        def read_report():
            lines = []
            while (line := process.stdout.readline()) and "Waiting for a change" not in line:
                lines.append(line)
            return "".join(lines)

        try:
            assert "the solution passes" in read_report()
            replace_in_file(new_course / MASTER, "name: spread", "name: range")
            assert "Unknown question 'spread'" in read_report()
            replace_in_file(new_course / MASTER, "name: range", "name: spread")
            assert "the solution passes" in read_report()
        finally:
            process.terminate()


@pytest.mark.system
def test_the_tutorials_lab_builds_grades_and_runs_in_jupyter(tmp_path):
    course = create_course(tmp_path / "course")
    (course / "assignments/course.toml").write_text("")
    command = follow_guide(course, "A lab from scratch", REPOSITORY / "docs/author.md")
    assert "10 points, 2 mistakes caught" in invoke_neuronlab(*command, cwd=course).stdout
    built = Release(course, "bike_hire")
    assert built.info["manual_questions"] == ["typical_ride"]

    with closing(Kernel(course / "student_template")) as kernel:
        sources = ["".join(c["source"]) for c in built.blank["cells"] if c["cell_type"] == "code"]
        kernel.run(sources[0])
        assert kernel.run(f"{sources[1]}\nlen(rides)") == "5"

    cells = jupytext.read(course / "assignments/bike_hire.md").cells
    sources = [cell.source for cell in cells if cell.cell_type == "code"]
    with closing(Kernel(course / "assignments")) as kernel:
        outputs = {source: kernel.run(source) for source in sources}
        tests = [source for source in sources if "def test_" in source]
        assert all("1 of 1 passed" in outputs[source] for source in tests), outputs

        (overfilling,) = [source for source in tests if "test_overfilling" in source]
        assert "0 of 1 passed" in kernel.run(overfilling.replace("gives=4", "gives=7"))
        assert "Save the notebook" in kernel.run(overfilling.replace("_overfilling", "_new"))
        kernel.run(built.mistakes[1].code)
        assert "dock: 2 of 3 passed" in kernel.run('grader.check("dock")')

        reference = course / "solutions/reference/bike_hire.py"
        append_text(reference, "\n\ndef generate_rides():\n    return 1 / 0\n")
        output = kernel.run('grader.check("mean_minutes")')
        assert f"solutions/reference/bike_hire.py:{find_line(reference, '1 / 0')}" in output
