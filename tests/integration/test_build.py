"""`neuronlab build`: what it refuses, what it reuses, and which course and seed it uses."""

import inspect
import re
import shutil
import zipfile

import jupytext
import nbformat
import pytest

from autograder.backends.selection import Backend
from autograder.build.handout import collect_handout_files
from autograder.build.imports import find_preload_modules
from autograder.build.lint import lint_master
from autograder.build.manifest import is_build_current
from autograder.build.master import read_master
from autograder.build.staging import stage_lab
from autograder.catalogue import Answer
from autograder.course.config import read_settings
from autograder.course.marker import BASE_PATH, encode_archive, read_base_files
from autograder.course.paths import Course
from autograder.course.samples import insert_answers
from autograder.course.sources import read_shared_file
from autograder.errors import UserError
from neuronkit import checks
from support import REPOSITORY, Release, replace_in_file, write_files
from support.courses import append_text, follow_guide, invoke_neuronlab

MASTER = "assignments/lab6_scaling.md"
SOLUTION = "    return X - X.mean(axis=0)  # SOLUTION"
CONFIG = '""" # BEGIN TEST CONFIG\n{}\n""" # END TEST CONFIG\ndef test_example(env):'
PUBLIC = "def test_example(env):"
# The edit, the text on the line that must be named, and the cause.
LINT_ERRORS = {
    "two-tests": ("def test_any_table", "def test_example ", "def test_example ", "a second test"),
    "lower-case": ("axis=0)  # SOLUTION", "axis=0)  # solution", "# solution", "hides nothing"),
    "misspelt": ("axis=0)  # SOLUTION", "axis=0)  # SOLUTOIN", "# SOLUTOIN", "hides nothing"),
    "misspelt-block": (
        SOLUTION,
        "    # BEGIN SOLUTON\n    return X",
        "# BEGIN SOLUTON",
        "hides nothing",
    ),
    "unended": (
        SOLUTION,
        "    # BEGIN SOLUTION \n    return X",
        "    # BEGIN SOLUTION",
        "do not pair up",
    ),
    "multi-line": (SOLUTION, "    return X - X.mean(\n  0)  # SOLUTION", "  0)  #", "has several"),
    "outside": (
        "import numpy as np\n```",
        "x = 1  # SOLUTION\n```",
        "x = 1",
        "outside a solution block",
    ),
    "misspelt-hidden": ("# HIDDEN", "# HIDEN", "# HIDEN", "would be public"),
    "grader-only": (
        "    import numpy as np",
        "    import reference",
        "import reference",
        "do not have",
    ),
    "question-key": ("points: 2", "pionts: 2", "pionts", "did you mean `points`"),
    "test-key": (PUBLIC, CONFIG.format("hiden: true"), "hiden", "did you mean `hidden`"),
    "assignment-key": (
        "# Lab 6",
        "```otter\n# ASSIGNMENT CONFIG\nfilez: []\n```\n\n# Lab 6",
        "filez",
        "`files`",
    ),
    "parameters": (PUBLIC, "def test_example(centre):", "def test_example", "def test_name(env)"),
    "block-marker": ("# END TESTS", "# END TEST", "# END TEST", "not one of otter's block markers"),
}
VERIFICATION_ERRORS = {
    "wrong-solution": (
        MASTER,
        "X.mean(axis=0)",
        "X.mean(axis=-1)[:, None]",
        "the solution fails `centre`",
    ),
    "blank-earns": (
        MASTER,
        '    expect(env, "centre", X, gives=centred)',
        "",
        "blank notebook earns",
    ),
    "uncaught": ("solutions/mistakes/lab6_scaling.py", "X.mean()", "X.mean(0)", "is not caught"),
}


def collect_errors(path):
    try:
        return "\n".join(lint_master(read_master(path)))
    except UserError as error:
        return str(error)


@pytest.mark.parametrize("name", LINT_ERRORS)
def test_an_error_that_otter_assign_ignores_is_named_with_its_line(guide_course, tmp_path, name):
    old, new, on_line, cause = LINT_ERRORS[name]
    master = shutil.copy(guide_course / MASTER, tmp_path / "lab6_scaling.md")
    assert collect_errors(master) == ""
    replace_in_file(master, old, new)
    line = next(n for n, text in enumerate(master.read_text().split("\n"), 1) if on_line in text)
    (error,) = [error for error in collect_errors(master).split("\n") if cause in error]
    assert error.startswith(f"lab6_scaling.md:{line}: ")


def test_points_that_would_vanish_are_named(guide_course, tmp_path):
    master = shutil.copy(guide_course / MASTER, tmp_path / "lab6_scaling.md")
    replace_in_file(master, PUBLIC, CONFIG.format("points: 0"))
    replace_in_file(
        master, "# HIDDEN\n", CONFIG.format("points: 1\nhidden: true").removesuffix(PUBLIC)
    )
    assert "has 2 points, but its cases add up to 1" in collect_errors(master)


@pytest.mark.parametrize("name", VERIFICATION_ERRORS)
def test_a_build_that_fails_verification_is_refused_and_the_last_good_one_stays(small, name):
    file, old, new, cause = VERIFICATION_ERRORS[name]
    before = {path: path.read_bytes() for path in small.directory.iterdir()}
    replace_in_file(small.course / file, old, new)
    assert cause in invoke_neuronlab("build", small.lab, cwd=small.course, code=1).stderr
    assert {path: path.read_bytes() for path in small.directory.iterdir()} == before


def test_a_solution_a_hidden_test_or_the_seed_in_the_handout_is_refused(small):
    replace_in_file(small.course / MASTER, "X.mean(axis=0)", "np.mean(X, axis=0, keepdims=True)")
    secrets = [
        (small.course / name).read_text() for name in (MASTER, "assignments/secret_seed.txt")
    ]
    (small.course / "student_template/neuronkit/notes.txt").write_text("".join(secrets))
    refusal = invoke_neuronlab("build", small.lab, cwd=small.course, code=1).stderr
    for secret in ("the secret seed", "this hidden test", "the solution of `centre`"):
        assert f"{secret} is in the handout's lab6_scaling/neuronkit/notes.txt" in refusal


@pytest.mark.system
def test_a_rebuild_keeps_the_photos_of_the_last_build(small, tmp_path):
    package = {
        "__main__.py": "import sys\nfrom data.lab6_scaling.labels import LABEL\n"
        "print(LABEL, *sys.argv[5:])",
        "labels.py": "LABEL = 'given'",
    }
    write_files(small.course / "solutions/data/lab6_scaling", package)
    photos = tmp_path / "photos"
    photos.mkdir()
    invoke_neuronlab("build", small.lab, "--photos", photos, cwd=small.course)
    assert f"given {photos}" in invoke_neuronlab("build", small.lab, cwd=small.course).stdout
    photos.rmdir()
    assert (
        "no longer exists" in invoke_neuronlab("build", small.lab, cwd=small.course, code=1).stderr
    )


def test_two_builds_are_byte_identical_also_from_a_notebook_master(small, tmp_path):
    nbformat.write(
        jupytext.read(small.course / MASTER), (small.course / MASTER).with_suffix(".ipynb")
    )
    (small.course / MASTER).unlink()
    invoke_neuronlab("build", small.lab, "--out", tmp_path / "second", cwd=small.course)
    for first in (small.handout, small.bundle):  # built by another process
        assert (tmp_path / "second" / small.lab / first.name).read_bytes() == first.read_bytes()


@pytest.mark.system
def test_a_question_is_dropped_and_visibility_is_changed_in_course_toml(small, tmp_path):
    config = small.course / "assignments/course.toml"
    replace_in_file(config, 'visibility = "after_published"', 'visibility = "after_due_date"')
    replace_in_file(config, "[labs.lab6_scaling]", "[labs.lab6_scaling]\npoints = { centre = 0 }")
    grades = small.grade(tmp_path, {"a.ipynb": small.solved})
    assert (grades.get_score("a"), Release(small.course, small.lab).total) == (0, 0)
    assert [test["visibility"] for test in grades.read_results("a")["tests"]] == [
        "visible",
        "after_due_date",
    ]


def test_each_course_has_its_own_private_seed(course, guide_course):
    seeds = [directory / "assignments/secret_seed.txt" for directory in (course, guide_course)]
    assert seeds[0].read_text() != seeds[1].read_text()
    assert seeds[0].stat().st_mode & 0o077 == 0


def test_the_bundle_has_what_gradescope_needs_at_its_root(small):
    with zipfile.ZipFile(small.bundle) as bundle:
        for name in ("setup.sh", "run_autograder"):
            assert bundle.getinfo(name).external_attr >> 16 & 0o111 == 0o111


def test_an_edit_to_prose_or_points_reuses_the_verification_and_a_code_edit_does_not(small):
    """Also builds from a subdirectory, into the course's own dist."""
    replace_in_file(small.course / MASTER, "Networks train best", "Networks learn best")
    stdout = invoke_neuronlab("build", small.lab, cwd=small.course / "solutions").stdout
    rebuilt = Release(small.course, small.lab)
    assert "no code has changed" in stdout
    assert f"Course: {small.course}\n" in stdout
    assert "Networks learn best" in str(rebuilt.blank)

    append_text(small.course / "assignments/course.toml", "\npoints = { centre = 7 }\n")
    stdout = invoke_neuronlab("build", small.lab, cwd=small.course).stdout
    assert "7 points" in stdout
    assert "no code has changed" in stdout

    replace_in_file(small.course / "solutions/reference/lab6_scaling.py", "1 / 7", "1 / 6")
    assert (
        "the solution fails"
        in invoke_neuronlab("build", small.lab, cwd=small.course, code=1).stderr
    )


def test_a_due_date_or_a_weight_needs_no_new_build(small):
    config = small.course / "assignments/course.toml"
    append_text(config, "\ndue = 2027-02-01T23:59:00Z\nweight = 3\n")
    course = Course(small.course, read_settings(config), editable=True)
    assert is_build_current(course, small.lab, small.course / "dist")


@pytest.mark.system
def test_a_lab_without_a_catalogue_builds_though_another_lab_fails(small):
    (small.course / "solutions/mistakes/lab6_scaling.py").unlink()
    append_text(small.course / "assignments/course.toml", "\n[labs.absent]\n")
    process = invoke_neuronlab("build", "absent", small.lab, cwd=small.course, code=1)
    assert "lab6_scaling: 2 points" in process.stdout
    assert "mistakes caught" not in process.stdout
    assert "assignments/absent.md" in process.stderr


def test_a_handout_module_that_holds_an_answer_is_refused(small):
    module = {"tools/centring.py": "def centre(table):\n    return table - table.mean(0)\n"}
    write_files(small.course / "student_template/neuronkit/lab6_scaling", module)
    refusal = invoke_neuronlab("build", small.lab, cwd=small.course, code=1).stderr
    assert (
        "`from neuronkit.lab6_scaling.tools.centring import *` earns marks in `centre`" in refusal
    )


@pytest.mark.parametrize("deleted", ["dist", "assignments/secret_seed.sha256"])
def test_a_seed_that_is_missing_after_a_build_is_refused(small, deleted):
    path = small.course / deleted
    shutil.rmtree(path) if path.is_dir() else path.unlink()
    seed = small.course / "assignments/secret_seed.txt"
    seed.unlink()
    assert (
        "is missing, but" in invoke_neuronlab("build", small.lab, cwd=small.course, code=1).stderr
    )
    assert not seed.exists()


def test_a_course_holds_no_core_and_follows_the_releases_readme_unless_edited(small):
    kit = small.course / "student_template/neuronkit"
    assert {path.name for path in kit.iterdir()} <= {*small.info["answers"], "shared"}
    name = "student_template/README.md"
    base = read_base_files(small.course) | {name: b"An older text.\n"}
    write_files(small.course, {BASE_PATH: encode_archive(base), name: base[name]})
    course = Course(small.course, read_settings(small.course / "assignments/course.toml"), True)
    assert read_shared_file(course, name) == (REPOSITORY / name).read_bytes()
    (small.course / name).write_text("Our own text.\n")
    assert read_shared_file(course, name) == b"Our own text.\n"


def test_preloaded_modules_follow_imports_through_the_lab_but_not_into_figures():
    bundled_sources = {
        "neuronkit/lab/__init__.py": "",
        "neuronkit/lab/a/__init__.py": "from ..b import thing",
        "neuronkit/lab/b.py": "import json\nfrom PIL import Image\nfrom . import figures",
        "neuronkit/lab/figures.py": "import matplotlib",
        "neuronkit/lab/unused.py": "import torch",
        "reference/lab.py": "def stub():\n    from numpy import linalg, pi",
    }
    sources = ["%matplotlib inline\nimport neuronkit.lab.a, not_installed", "import reference.lab"]
    assert find_preload_modules("lab", sources, bundled_sources) == [
        "PIL",
        "PIL.Image",
        "neuronkit.lab",
        "neuronkit.lab.a",
        "neuronkit.lab.b",
        "numpy",
        "numpy.linalg",
    ]


@pytest.mark.system
def test_the_guides_variant_and_probe_grade_each_student_on_their_own_numbers(small, tmp_path):
    command = follow_guide(small.course, "Example: a variant and a probe")
    invoke_neuronlab(*command, cwd=small.course)
    release = Release(small.course, "running_mean")
    copied = Answer("copied", "own_mean", "student_id = 'someone-else'", False, "", 0)
    uploads = {
        "own.ipynb": insert_answers(release.solved, [], "s123"),
        "copied.ipynb": insert_answers(release.solved, [copied], "s123"),
    }
    grades = release.grade(tmp_path, uploads)
    assert (grades.get_score("own"), grades.get_score("copied")) == (2, 1)


def test_the_api_page_has_every_function_of_the_author_api_with_its_parameters():
    page = (REPOSITORY / "docs/api.md").read_text()
    for name in checks.__all__:
        assert re.search(rf"`@?{name}\b", page), name
        value = getattr(checks, name)
        if inspect.isfunction(value) and name != "stub":
            documented = re.search(rf"`{name}\((.*?)\)(`| ->)", page)[1]
            names = re.findall(r"(?:^|, )\**(\w+)", documented)
            assert names == list(inspect.signature(value).parameters), name


def test_the_handout_requires_torch_when_only_a_figure_imports_it(small):
    figures = {"lab6_scaling/figures.py": "import torch\n"}
    write_files(small.course / "student_template/neuronkit", figures)
    course = Course(small.course, read_settings(small.course / "assignments/course.toml"), True)
    with stage_lab(Backend(course, print), small.lab, small.course / "dist", None, print) as staged:
        handout = collect_handout_files(course, staged.contents, {})
    assert "torch" not in staged.contents.info.preload_modules
    assert b"torch" in handout["lab6_scaling/requirements.txt"]
