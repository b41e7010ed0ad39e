"""The layout of a grades directory, and which directories may be written to."""

import re
from pathlib import Path

import msgspec
from msgspec import Struct

from autograder.errors import UserError
from autograder.storage import compute_digest, write_atomically

FORMAT = 2
MANIFEST_NAME = "neuronlab.json"
DATABASE_NAME = "gradebook.sqlite"
STUDENTS_NAME = "students"
CLASS_FILE_NAMES = (
    "grades.csv",
    "report.html",
    "canvas.csv",
    "moodle.csv",
    "brightspace.csv",
    "blackboard.csv",
)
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


def check_directory(directory: Path, lab: str | None) -> Manifest | None:
    """Return the manifest of `directory`, or None if it has none yet. Writes nothing.

    Raises `UserError` unless `directory` holds the grades of `lab`, or can be given them without
    overwriting anything. For `lab` None, it must already hold some lab's grades.
    """
    manifest_path, database_path = directory / MANIFEST_NAME, directory / DATABASE_NAME
    if not manifest_path.exists():
        if database_path.exists():
            return None
        if lab is None:
            raise _create_missing_directory_error(directory)
        for name in (STUDENTS_NAME, *CLASS_FILE_NAMES):
            if (directory / name).exists():
                raise UserError(
                    f"{directory / name} was written or changed by someone else, so it will not "
                    "be overwritten. Move it, or use another --out."
                )
        return None
    try:
        manifest = msgspec.json.decode(manifest_path.read_bytes(), type=Manifest)
    except ValueError as error:
        if database_path.exists():
            return None  # `Gradebook.open` writes it again
        raise UserError(f"{manifest_path} is damaged: {error}. Restore it.") from None
    if manifest.format > FORMAT:
        raise UserError(f"{directory} was written by a newer neuronlab. Upgrade to open it.")
    if lab is not None and manifest.lab != lab:
        raise UserError(f"{directory} holds the results of {manifest.lab}. Use another --out.")
    if manifest.format == FORMAT and not database_path.exists():
        raise UserError(
            f"{database_path} is missing. It holds the submissions and decisions: restore it "
            "from a backup, or use another directory."
        )
    return manifest


def _create_missing_directory_error(directory: Path) -> UserError:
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
    write_atomically(directory / MANIFEST_NAME, msgspec.json.encode(Manifest(FORMAT, lab)))
