"""A course's format, and the release that its labs came from."""

import importlib.metadata
import io
import zipfile
from collections.abc import Mapping
from pathlib import Path

import msgspec

from autograder.course.paths import get_packaged_course_root
from autograder.errors import UserError

COURSE_FORMAT = 3
MARKER_PATH = "assignments/release.json"
# The release's files before any edit: the common ancestor in the next upgrade's merge.
BASE_PATH = "assignments/release.zip"
JOURNAL_PATH = "assignments/upgrade-journal.zip"
FORMAT_1_BASE_PATH = "solutions/upgrade/format-1.zip"  # in the packaged course only


class Marker(msgspec.Struct, frozen=True):
    format: int
    release: str = ""  # empty in format 1, and in neuronlab's own source tree


def get_installed_release() -> str:
    return importlib.metadata.version("neuronlab")


def get_current_marker() -> Marker:
    return Marker(COURSE_FORMAT, get_installed_release())


def encode_current_marker() -> bytes:
    return msgspec.json.format(msgspec.json.encode(get_current_marker())) + b"\n"


def read_marker(root: Path) -> Marker:
    """Raises UserError if the course is newer than this release can read."""
    path = root / MARKER_PATH
    if not path.exists():
        return Marker(format=1)
    try:
        marker = msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=Marker)
    except ValueError as error:
        raise UserError(f"{path} is damaged: {error}. Restore it from a backup.") from None
    if marker.format > COURSE_FORMAT:
        raise UserError(
            f"The course in {root} has format {marker.format}, but neuronlab "
            f"{get_installed_release()} reads up to format {COURSE_FORMAT}. Install neuronlab "
            f"{marker.release} or later."
        )
    return marker


def check_no_journal(root: Path) -> None:
    if (root / JOURNAL_PATH).exists():
        raise UserError(f"An upgrade of {root} was interrupted. Run `neuronlab upgrade` again.")


def check_format(root: Path) -> None:
    """Raises UserError if the course must be upgraded before it can be built."""
    check_no_journal(root)
    if (course_format := read_marker(root).format) < COURSE_FORMAT:
        raise UserError(
            f"The course in {root} has format {course_format}, and this release builds format "
            f"{COURSE_FORMAT}. Run `neuronlab upgrade` there. It keeps your edits, settings and "
            "seed, and `neuronlab upgrade --dry-run` shows what it would change."
        )


def read_base_files(root: Path, only: str | None = None) -> dict[str, bytes]:
    """The files that the course's release shipped, or `only` one. Empty if there is no record."""
    is_format_1 = read_marker(root).format == 1
    path = get_packaged_course_root() / FORMAT_1_BASE_PATH if is_format_1 else root / BASE_PATH
    return read_archive(path, only) if path.exists() else {}


def read_archive(path: Path, only: str | None = None) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(path) as archive:
            return {name: archive.read(name) for name in archive.namelist() if only in (None, name)}
    except zipfile.BadZipFile as error:
        raise UserError(f"{path} is damaged: {error}. Restore it from a backup.") from None


def encode_archive(files: Mapping[str, bytes]) -> bytes:
    """A zip that depends only on `files`."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(files.items()):
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def normalize_text(content: bytes) -> bytes:
    """Without a byte order mark or CRLF line ends, which editors and git add unasked."""
    if b"\0" in content:
        return content
    return content.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
