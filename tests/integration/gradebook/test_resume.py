"""A grades directory survives interruptions, and never loses what is not the tool's own."""

import itertools
import multiprocessing
import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import psutil
import pytest
import sqlalchemy

from support import NEURONLAB, Grades, insert_cells, run_neuronlab, write_files
from support.gradebook import LAB, NOTEBOOKS, get_scores


@pytest.fixture
def slow_class(instructor):
    files = {
        f"s{index}.ipynb": insert_cells(notebook, ["import time\ntime.sleep(0.4)"])
        for index, notebook in enumerate([*NOTEBOOKS.values()] * 3)
    }
    instructor.write("in", files)
    return {f"s{index}": score for index, score in enumerate([*NOTEBOOKS] * 3)}


def start_grading(instructor, **options):
    command = [*NEURONLAB, "grade", LAB, "in", "--jobs", "2"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}

    def restore_sigint():
        """A shell starts a background job with SIGINT ignored, and its children inherit that."""
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    options |= {"cwd": instructor.directory, "preexec_fn": restore_sigint}
    return subprocess.Popen(command, **pipes, **options)


def count_results(directory):
    uri = f"file:{directory.parent / 'gradebook.sqlite'}?mode=ro"
    with suppress(sqlite3.Error), closing(sqlite3.connect(uri, uri=True)) as connection:
        return connection.execute("SELECT count(*) FROM cached_results").fetchone()[0]
    return 0


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_leaves_no_process_and_resumes(
    instructor, slow_class, tmp_path, signal_number
):
    (tmp_path / "tmp").mkdir()
    process = start_grading(instructor, env=os.environ | {"TMPDIR": str(tmp_path / "tmp")})
    while not count_results(instructor.out):
        assert process.poll() is None
        time.sleep(0.02)
    descendants = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(signal_number)
    assert "Traceback" not in process.communicate()[1]
    _, alive = psutil.wait_procs(descendants, timeout=10)
    assert descendants
    assert [process for process in alive if process.status() != psutil.STATUS_ZOMBIE] == []
    assert not list(tmp_path.glob("tmp/neuronlab-*"))
    assert not (instructor.out / "grades.csv").exists()

    grades = instructor.grade()
    assert "unchanged" in grades.stdout
    assert get_scores(grades) == slow_class


def test_a_second_run_waits_for_the_first(instructor, slow_class):
    processes = [start_grading(instructor) for _ in range(2)]
    outputs = [process.communicate()[0] for process in processes]
    assert [process.returncode for process in processes] == [0, 0]
    assert sum("12 unchanged" in output for output in outputs) == 1
    assert get_scores(Grades(instructor.out)) == slow_class


def run_until_write(instructor, write_index, arguments):
    """Run a command, and kill this process just before that commit or file replacement."""
    counter, change_counts = itertools.count(), {}

    def count_write():
        if next(counter) == write_index:
            os.kill(os.getpid(), signal.SIGKILL)

    @sqlalchemy.event.listens_for(sqlalchemy.Engine, "commit")
    def count_commit(connection):
        driver = connection.connection.driver_connection
        if change_counts.get(driver, 0) != driver.total_changes:
            change_counts[driver] = driver.total_changes
            count_write()

    sys.addaudithook(lambda event, _: event == "os.rename" and count_write())
    instructor.run(*arguments)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("scenario", ["first run", "regrade", "override"])
def test_a_kill_before_each_write_leaves_a_store_that_resumes(instructor, tmp_path, scenario):
    def read_exports():
        files = instructor.read_files().items()
        return {name: data for name, data in files if not name.endswith((".sqlite", ".partial"))}

    instructor.write("in", {"a_1_91_a.ipynb": NOTEBOOKS[4], "b_2_92_a.ipynb": NOTEBOOKS[10]})
    arguments = ["grade", LAB, "in"]
    instructor.out.mkdir(parents=True)
    if scenario != "first run":
        instructor.grade("in")
        instructor.decide("override", "b_2", "--question", "negate", "--points", 1)
    if scenario == "regrade":
        instructor.use_lab("reweighted")
        instructor.write("in/a_1_93_a.ipynb", NOTEBOOKS[6])
        (instructor.directory / "in/a_1_91_a.ipynb").unlink()
    if scenario == "override":
        arguments = ["override", instructor.out, "a_1", "--points", 5, "--reason", "A test"]
    initial_state = shutil.copytree(instructor.out.parent, tmp_path / "initial")
    instructor.run(*arguments)
    expected = read_exports()
    for write_index in itertools.count():
        shutil.rmtree(instructor.out.parent)
        shutil.copytree(initial_state, instructor.out.parent)
        process = multiprocessing.get_context("fork").Process(
            target=run_until_write, args=(instructor, write_index, arguments)
        )
        process.start()
        process.join()
        if process.exitcode == 0:
            break
        assert process.exitcode == -signal.SIGKILL
        instructor.run(*arguments)
        assert read_exports() == expected, write_index
    assert write_index > 5


def test_a_refused_write_gets_one_line_and_keeps_earlier_grades(instructor):
    instructor.grade(instructor.write("in", {"a.ipynb": NOTEBOOKS[10]}))
    instructor.write("in/b.ipynb", NOTEBOOKS[4])
    files = instructor.read_files()

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    options = {"cwd": instructor.directory, "preexec_fn": limit_file_size, "code": 1}
    (line,) = run_neuronlab("grade", LAB, "in", **options).stderr.splitlines()
    assert line.startswith("Error: ")
    assert instructor.read_files() == files
    assert get_scores(instructor.grade("in")) == {"a": 10, "b": 4}


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"grades.csv": "my own"}, "grades.csv was written or changed by someone else"),
        ({"students/notes.txt": "my own"}, "students was written or changed by someone else"),
        ({"neuronlab.json": '{"format": 1, "lab": "other"}'}, "holds the results of other"),
        ({"neuronlab.json": '{"format": 99}'}, "a newer neuronlab"),
        ({"neuronlab.json": '{"format": 2, "lab": "quiz"}'}, "gradebook.sqlite is missing"),
        ({"neuronlab.json": '{"format": 3, "lab": "quiz"}'}, "gradebook.sqlite is missing"),
        ({"gradebook.sqlite": "damaged " * 99}, "file is not a database"),
    ],
)
def test_other_files_are_never_overwritten(instructor, files, cause):
    write_files(instructor.out, files)
    instructor.write("a.ipynb", NOTEBOOKS[10])
    assert cause in instructor.run("grade", LAB, "a.ipynb", code=1)
    assert instructor.read_files() == {name: text.encode() for name, text in files.items()}


def test_the_packaged_course_does_not_overwrite_a_courses_grades(lab1, tmp_path):
    grades = lab1.grade(tmp_path, {"a.pdf": b"%PDF"})
    error = run_neuronlab("grade", lab1.lab, "--out", grades.directory, cwd=tmp_path, code=1).stderr
    assert f"was graded with the course in {lab1.course}" in error
