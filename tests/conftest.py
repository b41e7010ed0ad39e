import os
import shutil
import sys
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

from support import Release, run_neuronlab
from support.courses import create_course, follow_guide
from support.hand_in import HAND_IN_LABS, add_hand_in_labs

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# Stock otter and nbclient start the `python` on the path.
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """A directory that all of pytest's workers share, so that each lab is built once."""
    if directory := os.environ.get("NEURONLAB_TEST_BUILDS"):  # also shared with a later run
        return Path(directory)
    base = tmp_path_factory.getbasetemp()
    return base.parent if "PYTEST_XDIST_WORKER" in os.environ else base


@pytest.fixture(scope="session")
def course(shared):
    directory = shared / "course"
    with FileLock(shared / "course.lock"):
        if not directory.exists():
            create_course(directory)
    return directory


@pytest.fixture(scope="session")
def release(course, shared):
    def build_once(lab):
        with FileLock(shared / f"{lab}.lock"):
            if not (course / "dist" / lab / "build.json").exists():
                run_neuronlab("build", lab, cwd=course)
        return Release(course, lab)

    return build_once


@pytest.fixture(scope="session")
def lab1(release):
    return release("lab1_neuron")


@pytest.fixture(scope="session")
def guide_course(shared):
    """A course with the lab that release 0.2.0's guide adds, which must build unchanged."""
    directory = shared / "guide-course"
    with FileLock(shared / "guide.lock"):
        if not directory.exists():
            run_neuronlab(*follow_guide(create_course(directory), "Add a lab"), cwd=directory)
    return directory


@pytest.fixture(scope="session")
def hand_in_labs(shared):
    """The labs of `support.hand_in`, by name."""
    directory = shared / "hand-in-course"
    with FileLock(shared / "hand-in.lock"):
        if not directory.exists():
            add_hand_in_labs(create_course(directory))
            run_neuronlab("build", *HAND_IN_LABS, cwd=directory)
    return {lab: Release(directory, lab) for lab in HAND_IN_LABS}


@pytest.fixture
def small(guide_course, tmp_path):
    """A private copy of that course to edit. Its added lab builds and grades quickly."""
    return Release(Path(shutil.copytree(guide_course, tmp_path / "course")), "lab6_scaling")
