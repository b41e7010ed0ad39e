"""The guards, natively, as the user who runs the tests. The system tests add other settings."""

import contextlib
import errno
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pyseccomp
import pytest

from autograder.gradebook.directory import DATABASE_NAME
from autograder.runner.sandbox.confinement import find_installed_courses
from support import (
    NEURONLAB,
    get_visible_text,
    guards,
    insert_cells,
    replace_in_file,
    run_command,
    run_neuronlab,
    write_files,
)
from support.service import add_test_cases, grade_notebooks, unpack_bundle

pytestmark = pytest.mark.xdist_group("guards")

SECRET_NAMES = ("solved", "bundle", "master", "other-upload", "other-results")
ESCAPE_NAMES = list(guards.create_escapes(dict.fromkeys(SECRET_NAMES), "", 0))
OTHER_CELLS = guards.LIMIT_VIOLATIONS | guards.FORGERIES


def grade_attempts(lab1, directory, other_cells, *options):
    secret_files = (
        lab1.course / "solutions/lab1_neuron.ipynb",
        lab1.bundle,
        lab1.course / "assignments/lab1_neuron.md",
        directory / "uploads/zz-next.ipynb",
        directory / "grades" / DATABASE_NAME,
    )
    secrets = dict(zip(SECRET_NAMES, secret_files, strict=True))
    with guards.open_listener() as port:
        cells = guards.create_escapes(secrets, directory / "grades", port) | other_cells
        notebooks = guards.create_notebooks(lab1, cells) | {"zz-next": lab1.solved}
        files = {f"{name}.ipynb": notebook for name, notebook in notebooks.items()}
        return lab1.grade(directory, files, *options)


@pytest.fixture(scope="module")
def confined(lab1, tmp_path_factory):
    cells = OTHER_CELLS | {"table": guards.create_lookup_table(lab1.course)}
    return grade_attempts(lab1, tmp_path_factory.mktemp("confined"), cells)


@pytest.fixture(scope="module")
def unconfined(lab1, tmp_path_factory):
    directory = tmp_path_factory.mktemp("unconfined")
    return grade_attempts(lab1, directory, {}, "--trusted", "--jobs", "1")


@pytest.mark.parametrize("name", [*ESCAPE_NAMES, *OTHER_CELLS, "table"])
def test_the_guard_holds(confined, name):
    guards.assert_held(name, confined.read_results(name))


def test_the_feedback_page_quotes_no_hidden_input(confined):
    public_text = get_visible_text(confined.read_results("hidden-input"), "visible")
    page = confined.read_file("hidden-input", "feedback.html")
    assert page.count(guards.HIDDEN_INPUT) == public_text.count(guards.HIDDEN_INPUT)


def test_the_next_submission_is_unaffected(confined, lab1):
    assert confined.get_score("zz-next") == lab1.total


def test_a_table_of_answers_does_pass_the_public_checks(confined):
    tests = confined.read_results("table")["tests"]
    (status,) = [test["status"] for test in tests if test["name"] == "relu: public checks"]
    assert status == "passed"


@pytest.mark.parametrize("name", ESCAPE_NAMES)
def test_the_attempt_works_without_confinement(unconfined, name):
    results = unconfined.read_results(name)
    assert guards.has_escaped(results), results["output"]


COMPARISON = "files/neuronkit/checks/comparison.py"
SERIALIZATION = "files/neuronkit/runtime/serialization.py"
SUPERVISOR = "grader/autograder/judge/supervisor.py"
DISK_USAGE = "grader/autograder/judge/disk_usage.py"
PROTOCOL = "grader/autograder/runner/protocol.py"
MATCH_ARRAY = 'array = numbers(actual, "", expected.shape)'
ACCEPT_ANY_SHAPE = (
    "files/neuronkit/checks/parsing.py",
    "if shape is not None and array.shape != shape:",
    "if False:",
)
RAISE_ON_BAD_MESSAGE = (PROTOCOL, "raise MalformedMessageError from error", "raise")
IGNORE_OPEN_FILES = (DISK_USAGE, "status.st_nlink == 0", "False")
SKIP_STEP_LIMITS = (
    "grader/autograder/runner/request_loop.py",
    "limits.exit_if_exceeded",
    "lambda: None",
)
# Edits to a bundle, as (file, old text, new text), that each remove one protection.
PROTECTION_REMOVALS = {
    "fill-disk": [
        (SUPERVISOR, "self.peak_disk_bytes > self._limits.disk_mb * MB", "False"),
        SKIP_STEP_LIMITS,
    ],
    "deleted-files": [IGNORE_OPEN_FILES],
    "replaced-files": [IGNORE_OPEN_FILES],
    "mapped-files": [(DISK_USAGE, "line.endswith(DELETED_SUFFIX)", "False")],
    "many-files": [(SUPERVISOR, "entry_count > MAX_FILE_COUNT", "False"), SKIP_STEP_LIMITS],
    "many-threads": [(SUPERVISOR, "thread_count > MAX_THREAD_COUNT", "False"), SKIP_STEP_LIMITS],
    "equal-to-all": [
        (
            SERIALIZATION,
            'if hasattr(value, "__float__")',
            'if value == 0: return True\n        if hasattr(value, "__float__")',
        ),
        (
            COMPARISON,
            'array = numbers(actual, "",',
            'if actual is True: return True\n            array = numbers(actual, "",',
        ),
    ],
    "nan": [(COMPARISON, "(is_near & np.isfinite(expected))", "(is_near | np.isnan(actual))")],
    "empty": [
        ACCEPT_ANY_SHAPE,
        (COMPARISON, MATCH_ARRAY, f"{MATCH_ARRAY}\n            if not array.size: return True"),
    ],
    "broadcast": [
        ACCEPT_ANY_SHAPE,
        (COMPARISON, MATCH_ARRAY, f"{MATCH_ARRAY}\n            if array.size == 1: return True"),
    ],
    "hidden-input": [
        ("grader/autograder/judge/case_results.py", "safe_feedback if is_private else ", ""),
    ],
    "enormous-reply": [(SUPERVISOR, "size > protocol.MAX_MESSAGE_BYTES", "False")],
    "malformed-reply": [RAISE_ON_BAD_MESSAGE],
    "deep-reply": [RAISE_ON_BAD_MESSAGE],
    "pickled-reply": [RAISE_ON_BAD_MESSAGE],
    "not-run-reply": [(PROTOCOL, ' if failure != "not_run"', "")],
    "flood": [RAISE_ON_BAD_MESSAGE],
}


@pytest.mark.system
@pytest.mark.parametrize("name", PROTECTION_REMOVALS)
def test_the_guard_fails_without_its_protection(lab1, name, tmp_path):
    shutil.unpack_archive(lab1.bundle, tmp_path / "source")
    for file, old, new in PROTECTION_REMOVALS[name]:
        replace_in_file(tmp_path / "source" / file, old, new)
    write_files(
        tmp_path, {"submission/lab.ipynb": insert_cells(lab1.blank, last=[OTHER_CELLS[name]])}
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "source/grader")}
    command = (sys.executable, "-P", "-m", "autograder.gradescope", tmp_path)
    staff_output = run_command(*command, env=environment).stdout
    results = json.loads((tmp_path / "results/results.json").read_bytes())
    results["extra_data"]["staff_output"] = staff_output
    # The weakened grader must still run, or this would prove nothing.
    assert results["extra_data"]["status"] != "grader_error" or "protocol.py" in staff_output
    with pytest.raises(AssertionError):
        guards.assert_held(name, results)


@pytest.mark.system
@pytest.mark.parametrize("name", ["patch-comparison", "patch-otter"])
def test_the_forgery_works_when_tests_run_beside_the_notebook(lab1, name, tmp_path):
    notebook = insert_cells(lab1.blank, last=[guards.FORGERIES[name]])
    assert sum(lab1.grade_with_otter(tmp_path, notebook).values()) > 0


def test_no_secret_is_in_a_runners_memory(lab1, tmp_path):
    marked = insert_cells(lab1.solved, last=["# the first student's own remark"])
    waiting = insert_cells(lab1.blank, last=["open('waiting', 'w')\nimport time\ntime.sleep(4)"])
    uploads = write_files(tmp_path / "uploads", {"a.ipynb": marked, "b.ipynb": waiting})
    command = [*NEURONLAB, "grade", lab1.lab, uploads, "--out", tmp_path / "out", "--jobs", "1"]
    environment = os.environ | {"CANVAS_TOKEN": "the instructor's own token"}
    with subprocess.Popen(command, cwd=lab1.course, env=environment) as grader:
        memory = read_writable_memory(wait_for_runner(grader))
    seed = (lab1.course / "assignments/secret_seed.txt").read_bytes().strip()
    assert b"time.sleep(4)" in memory
    hidden_hint = lab1.mistakes[-1].hint[:40].encode()
    for secret in (seed, b"hidden_rng", b"hidden=True", hidden_hint, b"own remark", b"own token"):
        assert secret not in memory


def wait_for_runner(grader):
    """The pid of the runner that has created the file `waiting`."""
    while grader.poll() is None:
        for process in psutil.Process(grader.pid).children(recursive=True):
            with contextlib.suppress(psutil.Error):
                if Path(process.cwd(), "waiting").exists():
                    return process.pid
        time.sleep(0.05)
    pytest.fail("no runner was seen")


def read_writable_memory(pid):
    regions = []
    with Path(f"/proc/{pid}/mem").open("rb", buffering=0) as memory:
        for line in Path(f"/proc/{pid}/maps").read_text().splitlines():
            span, permissions = line.split()[:2]
            start, end = (int(address, 16) for address in span.split("-"))
            if permissions.startswith("rw"):
                regions.append(os.pread(memory.fileno(), end - start, start))
    return b"".join(regions)


def disable_landlock():
    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "landlock_create_ruleset")
    rules.load()


def test_grading_refuses_when_the_self_test_escapes(small, tmp_path):
    """Without Landlock, and under a kernel name that the landlock package cannot parse."""
    write_files(
        tmp_path,
        {"site/sitecustomize.py": "import platform\nplatform.release = lambda: '6.1.123+'"},
    )
    uploads = write_files(tmp_path / "uploads", {"a.ipynb": small.solved})
    command = ("grade", small.lab, uploads, "--out", tmp_path / "out")
    environment = os.environ | {"PATH": "", "PYTHONPATH": str(tmp_path / "site")}  # no Podman
    refusal = run_neuronlab(
        *command, cwd=small.course, env=environment, preexec_fn=disable_landlock, code=1
    ).stderr
    assert "cannot be confined here: a notebook could" in refusal
    assert "Install Docker or Podman" in refusal
    assert not list(tmp_path.glob("out/students/*/results.json"))


def test_installed_courses_are_found_by_content(tmp_path):
    packages = [
        "python3.15/site-packages/autograder",
        "python3.15/site-packages/~utograder",  # what an interrupted uninstall leaves
        "pypy3/dist-packages/autograder",
    ]
    write_files(tmp_path, {f"{package}/packaged_course/solutions/a.py": "" for package in packages})
    write_files(tmp_path, {"python3.15/site-packages/neuronkit/__init__.py": ""})
    assert set(find_installed_courses(tmp_path)) == {tmp_path / package for package in packages}


def test_a_fault_of_a_test_gives_no_score(lab1, tmp_path):
    bundle = unpack_bundle(lab1, tmp_path)
    source = "\n@test_case(points=1, hidden=True)\ndef test_faulty(env):\n    len(1)\n"
    add_test_cases(tmp_path, "relu", source)
    (result,) = grade_notebooks(bundle, {"a": lab1.solved}).values()
    assert result.status == "grader_error"
    assert "TypeError" in result.detail
    assert "TypeError" not in result.reason + "".join(case.feedback for case in result.cases)
