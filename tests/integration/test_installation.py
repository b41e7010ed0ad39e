"""The pins, a lab's requirements, and the Python version that answers may use."""

import importlib.metadata
import os
import sys
import tomllib
import zipfile

import grimp
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from autograder.backends.container.image import read_grader_files
from support import REPOSITORY, run_command, run_neuronlab, write_files
from support.installation import (
    add_assignment_config,
    create_new_syntax_notebooks,
    write_distribution_metadata,
)

PINS_DIRECTORY = REPOSITORY / "autograder/backends/container"


def read_pins(path):
    lines = [line for line in path.read_text().splitlines() if not line.startswith("#")]
    return {pin.name: str(pin.specifier) for pin in map(Requirement, lines)}


@pytest.mark.parametrize("group", ["installer", "grader", "torch"])
def test_the_graders_pins_are_a_subset_of_the_constraints(group):
    pins = read_pins(PINS_DIRECTORY / f"{group}-pins.txt")
    assert pins.items() <= read_pins(REPOSITORY / "constraints.txt").items(), "run `make pins`"


def test_the_constraints_pin_every_dependency():
    pyproject = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())
    requirements = [
        *pyproject["project"]["dependencies"],
        *pyproject["project"]["optional-dependencies"]["dev"],
    ]
    names = {canonicalize_name(Requirement(text).name) for text in requirements}
    assert names <= read_pins(REPOSITORY / "constraints.txt").keys(), "run `make pins`"


def test_the_graders_pins_cover_every_import_of_its_entry_points():
    available = {"neuronlab", *read_pins(PINS_DIRECTORY / "grader-pins.txt")}
    unavailable_modules = [
        module
        for module, providers in importlib.metadata.packages_distributions().items()
        if available.isdisjoint(map(canonicalize_name, providers)) and module != "__pycache__"
    ]
    assert {"sqlalchemy", "torch"} <= set(unavailable_modules)
    source = (
        "import sys\n"
        "sys.modules.update(dict.fromkeys(sys.argv[1:]))  # an import of these now fails\n"
        "import autograder.gradescope.upload, autograder.judge.service\n"
        "import autograder.judge.grade\n"
        "import autograder.runner.fork_server, autograder.runner.sandbox.confinement\n"
        "import neuronkit.drawing"
    )
    run_command(sys.executable, "-c", source, *unavailable_modules)


def test_a_bundle_ships_what_its_entry_points_import_and_none_of_the_course_tools():
    graph = grimp.build_graph("autograder", cache_dir=None)
    entry_points = ("autograder.gradescope.__main__", "autograder.judge.service")
    imported = {name for entry in entry_points for name in graph.find_upstream_modules(entry)}
    shipped = {
        f"autograder/{name}".removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        for name in read_grader_files()
    }
    assert imported - shipped == set(), "add these to GRADER_PATTERNS, or do not import them"
    excluded = "build cli course gradebook reports services web intake.platforms".split()  # noqa: SIM905
    assert not shipped & {f"autograder.{name}" for name in excluded}


def test_answers_in_the_syntax_of_python_3_12_to_3_15_get_full_marks(small, tmp_path):
    notebooks = create_new_syntax_notebooks(small)
    grades = small.grade(tmp_path, {f"{name}.ipynb": item for name, item in notebooks.items()})
    assert {name: grades.get_score(name) for name in notebooks} == dict.fromkeys(
        notebooks, small.total
    )


def test_a_requirement_is_in_the_bundle_and_stops_a_native_run_that_lacks_it(small, tmp_path):
    add_assignment_config(small, 'requirements: ["tomlkit>=0.10"]')
    run_neuronlab("build", small.lab, cwd=small.course)
    with zipfile.ZipFile(small.bundle) as bundle:
        assert bundle.read("lab-requirements.txt") == b"tomlkit>=0.10\n"
        assert "torch-pins.txt" not in bundle.namelist()

    uploads = write_files(tmp_path / "uploads", {"a.ipynb": small.solved})
    packages = write_distribution_metadata(tmp_path / "packages", "tomlkit", "0.1")
    command = ("grade", small.lab, uploads, "--out", tmp_path / "grades")
    environment = os.environ | {"PYTHONPATH": str(packages)}
    error = run_neuronlab(*command, cwd=small.course, env=environment, code=1).stderr
    assert "pip install" in error
    assert "'tomlkit>=0.10'" in error
    assert not list(tmp_path.glob("grades/students/*/results.json"))
