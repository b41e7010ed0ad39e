"""The layout of a grades directory, and which directories may be written to."""

import re
from pathlib import Path

import msgspec
from msgspec import Struct

from autograder.errors import UserError
from autograder.storage import compute_digest, read_cached_json, write_if_changed

FORMAT = 3
GRADES_NAME = "grades"
MANIFEST_NAME = "neuronlab.json"
DATABASE_NAME = "gradebook.sqlite"
STUDENTS_NAME = "students"
ORIGINALS_NAME = "originals"  # what an earlier release wrote, after a migration
CLASS_FILE_NAMES = (
    "grades.csv",
    "report.html",
    "canvas.csv",
    "moodle.csv",
    "brightspace.csv",
    "blackboard.csv",
)
SIMILARITY_NAME = "similarity.csv"
MAX_NAME_BYTES = 150
UNSAFE_NAME_PATTERN = re.compile(
    r'[<>:"/\\|?*\x00-\x1f]|^[.\s]|[.\s]$|^(?=(?:con|prn|aux|nul|com\d|lpt\d)\b)', re.IGNORECASE
)


class Manifest(Struct, frozen=True):
    """Marks a grades directory. An earlier release reads `format`, and refuses a newer one."""

    format: int
    lab: str = ""


def get_directory_name(key: str) -> str:
    """`key` itself if every file system accepts it, else a safe form that is still unique."""
    name = UNSAFE_NAME_PATTERN.sub("_", key).encode()[:MAX_NAME_BYTES].decode(errors="ignore")
    return key if name == key and key else f"{name}-{compute_digest([key])[:8]}"


def get_database_path(directory: Path, lab: str) -> Path:
    """`grades/LAB` shares the course's database. Any other directory holds its own."""
    parent = directory.parent if directory.name not in ("", "..") else directory.absolute() / ".."
    resolved = directory.resolve()
    if (resolved.parent.name, resolved.name) == (GRADES_NAME, lab):
        return (resolved.parent if directory.is_symlink() else parent) / DATABASE_NAME
    if (directory.absolute().parent.name, directory.name) == (GRADES_NAME, lab):
        return parent / DATABASE_NAME  # `grades` is a symbolic link
    return directory / DATABASE_NAME


def read_manifest(directory: Path) -> Manifest | None:
    """None if it is missing or damaged. It is then written again from the database."""
    manifest = read_cached_json(directory / MANIFEST_NAME, Manifest)
    if manifest and manifest.format > FORMAT:
        raise UserError(f"{directory} was written by a newer neuronlab. Upgrade to open it.")
    return manifest


def check_unused(directory: Path) -> None:
    """Raises `UserError` if exports to `directory` would overwrite anything."""
    if (path := directory / MANIFEST_NAME).exists() and not read_manifest(directory):
        raise UserError(f"{path} is damaged. Restore it.")
    for name in (STUDENTS_NAME, *CLASS_FILE_NAMES):
        if (directory / name).exists():
            raise UserError(
                f"{directory / name} was written or changed by someone else, so it will not be "
                "overwritten. Move it, or use another --out."
            )


def create_missing_directory_error(directory: Path) -> UserError:
    patterns = (f"*/{MANIFEST_NAME}", f"grades/*/{MANIFEST_NAME}")
    candidates = {
        str(path.parent)
        for parent in (directory, directory.parent)
        for pattern in patterns
        for path in parent.glob(pattern)
    }
    suggestion = f" These are: {', '.join(sorted(candidates)[:10])}." if candidates else ""
    return UserError(f"{directory} is not a grades directory.{suggestion}")


def write_manifest(directory: Path, lab: str) -> None:
    write_if_changed(directory / MANIFEST_NAME, msgspec.json.encode(Manifest(FORMAT, lab)))
