"""Tell whether a lab's build is current, without the slow imports that building needs."""

from collections.abc import Iterable
from pathlib import Path

import msgspec

from autograder.build.files import add_prefix, compute_files_digest
from autograder.course.installation import compute_package_digest
from autograder.course.marker import check_format
from autograder.course.paths import Course, list_files
from autograder.course.seed import load_seed
from autograder.course.sources import (
    HANDOUT_DOCUMENT_PATHS,
    HANDOUT_REQUIREMENTS_PATH,
    KIT_PATH,
    REFERENCE_INIT_PATH,
    list_kit_files,
    list_lab_files,
    read_shared_file,
)
from autograder.storage import compute_digest, read_cached_json

HANDOUT_NAME = "student.zip"
BUNDLE_NAME = "gradescope.zip"
SOLVED_NAME = "solved.ipynb"
MANIFEST_NAME = "build.json"


class Manifest(msgspec.Struct, frozen=True):
    inputs_digest: str = msgspec.field(name="inputs")
    data_source: str | None = msgspec.field(name="photos")  # the directory given as --photos
    attachments: list[str] = []  # the paths that the master's config names


def read_manifest(directory: Path) -> Manifest | None:
    return read_cached_json(directory / MANIFEST_NAME, Manifest)


def collect_source_files(course: Course, lab: str) -> dict[str, bytes | Path]:
    master_path = course.get_master_path(lab)
    shared_paths = (*HANDOUT_DOCUMENT_PATHS, HANDOUT_REQUIREMENTS_PATH, REFERENCE_INIT_PATH)
    files: dict[str, bytes | Path] = {
        master_path.name: master_path,
        **{name: read_shared_file(course, name) for name in shared_paths},
        **add_prefix(KIT_PATH, list_kit_files(course, lab)),
    }
    for kind in ("data", "mistakes", "reference"):
        files |= add_prefix(f"solutions/{kind}", list_lab_files(course, lab, kind))
    return files


def compute_inputs_digest(course: Course, lab: str, seed: str, attachments: Iterable[str]) -> str:
    """Covers everything that the build of `lab` reads, and no other lab's files."""
    files = collect_source_files(course, lab)
    for name in attachments:
        path = course.root / "assignments" / name
        files |= {name: path} if path.is_file() else add_prefix(name, list_files(path))
    # Due dates, weights and the late policy apply in the gradebook, so they are not build inputs.
    lab_settings = course.settings.labs[lab]
    settings = (
        course.settings.visibility,
        course.settings.torch_index,
        course.settings.handout_url,
        lab_settings.points,
        lab_settings.slow,
        lab_settings.limits,
        lab_settings.fixed_limits,
    )
    return compute_digest(
        [compute_package_digest(), seed, msgspec.json.encode(settings), compute_files_digest(files)]
    )


def is_build_current(course: Course, lab: str, dist: Path) -> bool:
    """Raises UserError if the course needs an upgrade, or its seed is missing."""
    check_format(course.root)
    seed = load_seed(course, dist)
    manifest = read_manifest(dist / lab)
    return (
        manifest is not None
        and all((dist / lab / name).is_file() for name in (HANDOUT_NAME, BUNDLE_NAME, SOLVED_NAME))
        and manifest.inputs_digest == compute_inputs_digest(course, lab, seed, manifest.attachments)
    )
