import shutil

import pytest
from filelock import FileLock

from autograder.backends.selection import Backend
from support import run_neuronlab
from support.courses import create_course
from support.gradebook import LAB, CachingGrader, Instructor, write_lab
from support.term import TermCourse, replace_engine


@pytest.fixture(scope="session")
def get_quiz_course(shared):
    """Returns a course with only that version of the lab, built. All versions share one seed."""

    def build_once(version):
        directory = shared / f"quiz-{version}"
        with FileLock(shared / f"quiz-{version}.lock"):
            if not directory.exists():
                if version == "original":
                    create_course(directory)
                    for path in list(directory.glob("*/**/lab[0-9]*")):
                        if path.is_dir():
                            shutil.rmtree(path)
                        path.unlink(missing_ok=True)
                else:
                    shutil.copytree(build_once("original"), directory)
                write_lab(directory, version)
                run_neuronlab("build", LAB, cwd=directory)
        return directory

    return build_once


@pytest.fixture(scope="session")
def session_grader():
    return CachingGrader()


@pytest.fixture
def grader(session_grader, monkeypatch):
    session_grader.jobs.clear()
    monkeypatch.setattr(Backend, "grade", lambda *arguments: session_grader.grade(*arguments))
    return session_grader


@pytest.fixture
def instructor(get_quiz_course, grader, tmp_path):
    return Instructor(tmp_path / "course", get_quiz_course)


@pytest.fixture
def term(tmp_path, monkeypatch):
    replace_engine(monkeypatch)
    return TermCourse(tmp_path / "course")


@pytest.fixture
def enrolled(term):
    """`term`, with the students s1 to s4 on its roster."""
    term.set_roster()
    return term
