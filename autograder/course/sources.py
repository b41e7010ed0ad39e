"""Which files belong to a lab, to the course, and to the installed release."""

import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from autograder.course.installation import read_core_files
from autograder.course.marker import BASE_PATH, MARKER_PATH, normalize_text, read_base_files
from autograder.course.paths import (
    COURSE_DIRECTORIES,
    Course,
    get_packaged_course_root,
    list_files,
)

KIT_PATH = "student_template/neuronkit"
HANDOUT_DOCUMENT_PATHS = ("student_template/README.md", "student_template/GLOSSARY.md")
HANDOUT_REQUIREMENTS_PATH = "student_template/requirements.txt"
REFERENCE_INIT_PATH = "solutions/reference/__init__.py"
GENERATED_PATH = re.compile(
    r"(solutions|student_template)/[\w-]+\.ipynb|student_template/tests/[\w-]+/[^/]+"
)


def list_kit_files(course: Course, lab: str) -> dict[str, bytes | Path]:
    """The neuronkit of `lab`: the installed core, and the course's files that no other lab owns."""
    excluded = _list_lab_names(course) - {lab}
    files = list_files(course.root / KIT_PATH)
    own_files = {name: files[name] for name in files if name.partition("/")[0] not in excluded}
    return {**own_files, **read_core_files()}


def list_lab_files(course: Course, lab: str, kind: str) -> dict[str, Path]:
    """`LAB.py`, `LAB_*.py` and `LAB/` in `solutions/KIND/`, which all labs share."""
    labs = _list_lab_names(course)
    return {
        name: path
        for name, path in list_files(course.root / "solutions" / kind).items()
        if find_owning_lab(name, labs) == lab
        and (name.endswith(".py") or name.startswith(f"{lab}/"))
    }


def list_reference_files(course: Course, lab: str, seed: str) -> dict[str, bytes | Path]:
    """The package `reference` of `lab`."""
    return {
        "__init__.py": read_shared_file(course, REFERENCE_INIT_PATH),
        "seed.txt": seed.encode(),
        **list_lab_files(course, lab, "reference"),
    }


def find_owning_lab(path: str, labs: Iterable[str]) -> str | None:
    """The lab that a part of `path` is named after. `lab6_b.py` is `lab6_b`'s, not `lab6`'s."""
    stems = [part.partition(".")[0] for part in PurePosixPath(path).parts]
    for stem in stems:
        if matches := [lab for lab in labs if stem == lab or stem.startswith(f"{lab}_")]:
            return max(matches, key=len)
    return None


def read_shared_file(course: Course, name: str) -> bytes:
    """The course's copy of the file `name` if it was edited, or else the installed release's."""
    if (path := course.root / name).is_file():
        content = normalize_text(path.read_bytes())
        if content != read_base_files(course.root, only=name).get(name):
            return content
    return normalize_text((get_packaged_course_root() / name).read_bytes())


def read_release_files() -> dict[str, bytes]:
    """What a new course gets from the installed release, by path relative to the course."""
    root = get_packaged_course_root()
    # A notebook that is run in place caches its data in student_template/data/.
    excluded_prefixes = ("student_template/data/", "solutions/upgrade/")
    return {
        name: normalize_text(path.read_bytes())
        for directory in COURSE_DIRECTORIES
        for relative, path in list_files(root / directory).items()
        if (name := f"{directory}/{relative}") not in (MARKER_PATH, BASE_PATH)
        and not name.startswith(excluded_prefixes)
    }


def exclude_generated(files: dict[str, bytes]) -> dict[str, bytes]:
    return {name: content for name, content in files.items() if not GENERATED_PATH.fullmatch(name)}


def _list_lab_names(course: Course) -> set[str]:
    return {*course.settings.labs, *course.list_master_names()}
