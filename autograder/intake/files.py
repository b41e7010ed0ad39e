"""List the files in directories and zips, within limits, without extracting anything to disk."""

import io
import os
import re
import stat
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from autograder.models import Status

MB = 1 << 20
MAX_UPLOAD_BYTES = 200 * MB  # uncompressed
MAX_FILE_COUNT = 50_000
MAX_ZIP_INDEX_BYTES = 8 * MB
MAX_ZIP_DEPTH = 3
ZIP_ENCRYPTED_FLAG, ZIP_UTF8_FLAG = 0x1, 0x800
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError)
IGNORED_NAMES = {
    "__MACOSX", "__pycache__", "site-packages", "Thumbs.db", "desktop.ini", ".DS_Store",
    ".ipynb_checkpoints", ".virtual_documents", ".git", ".venv", ".Trash",
}  # fmt: skip
VIRTUAL_ENVIRONMENT_NAMES = {"bin", "etc", "include", "lib", "lib64", "scripts", "share"}
DIRECTORY_MARKER = "(directory)"  # an ignored entry that keeps an empty directory in a listing
LINK_ERROR = "is a link, not a file. Hand in the file itself"


class UploadRejectedError(Exception):
    """An upload that cannot be graded. The message gives the cause and the remedy."""

    def __init__(self, message: str, status: Status = "unreadable") -> None:
        super().__init__(message)
        self.status: Status = status


@dataclass(frozen=True)
class UploadedFile:
    name: PurePosixPath
    size: int
    read: Callable[[], bytes]
    error: str = ""  # why it cannot be read; completes the sentence "NAME ..."
    is_ignored: bool = False  # made by an editor or the operating system, and never read

    def with_name(self, *parts: str | PurePosixPath) -> UploadedFile:
        return replace(self, name=PurePosixPath(*parts))


def is_ignored_name(name: str) -> bool:
    return name in IGNORED_NAMES or name.startswith("._")


def sanitize_name(name: str) -> str:
    """Replace control characters and undecodable bytes, keeping different names different."""
    return re.sub(
        r"[\x00-\x1f\x7f\ud800-\udfff]", lambda match: f"\ufffd{ord(match[0]) & 0xFF:02X}", name
    )


def stat_file(path: Path, name: PurePosixPath) -> UploadedFile:
    status = path.lstat()
    error = "" if stat.S_ISREG(status.st_mode) else LINK_ERROR
    return UploadedFile(name, status.st_size, path.read_bytes, error)


def _create_ignored_entry(name: PurePosixPath) -> UploadedFile:
    return UploadedFile(name, 0, bytes, is_ignored=True)


def list_directory(directory: Path, excluded: Collection[Path] = ()) -> Iterator[UploadedFile]:
    """Every directory yields at least one entry, so that no student is omitted."""
    pending = [(directory, PurePosixPath())]
    while pending:
        parent, prefix = pending.pop()
        try:
            names = sorted(os.listdir(parent))  # noqa: PTH208
        except OSError as error:
            yield UploadedFile(prefix, 0, bytes, f"cannot be opened: {error.strerror}")
            continue
        if not names:
            yield _create_ignored_entry(prefix / DIRECTORY_MARKER)
        environment_names = VIRTUAL_ENVIRONMENT_NAMES if "pyvenv.cfg" in names else ()
        for name in names:
            path, relative_path = parent / name, prefix / sanitize_name(name)
            if is_ignored_name(name) or name.lower() in environment_names or path in excluded:
                yield _create_ignored_entry(relative_path)
            elif path.is_dir(follow_symlinks=False):
                pending.append((path, relative_path))
            else:
                yield stat_file(path, relative_path)


class _BoundedIndexReader(io.BufferedReader):
    """zipfile reads a zip's whole index in one call, then allocates an object for each entry."""

    is_reading_index = True

    def read(self, size: int | None = -1) -> bytes:
        if self.is_reading_index and (size or 0) > MAX_ZIP_INDEX_BYTES:
            raise zipfile.BadZipFile("it lists far too many files")
        return super().read(size)


def list_zip(stream: IO[bytes], label: str) -> Iterator[UploadedFile]:
    reader = _BoundedIndexReader(stream)  # type: ignore[arg-type]
    try:
        archive = zipfile.ZipFile(reader)
    except (*ZIP_ERRORS, OSError) as error:
        raise UploadRejectedError(
            f"{label} cannot be opened as a zip: {error}. Zip the work again."
        ) from None
    reader.is_reading_index = False
    for info in archive.infolist():
        name = PurePosixPath(sanitize_name(_decode_member_name(info)).replace("\\", "/"))
        if not name.name:
            continue
        if info.is_dir():
            yield _create_ignored_entry(name / DIRECTORY_MARKER)
        elif any(map(is_ignored_name, name.parts)):
            yield _create_ignored_entry(name)
        else:
            read = partial(_read_member, archive, info)
            yield UploadedFile(name, info.file_size, read, _get_member_error(name, info))


def _decode_member_name(info: zipfile.ZipInfo) -> str:
    # macOS and Canvas write UTF-8 names without setting ZIP_UTF8_FLAG.
    if not info.flag_bits & ZIP_UTF8_FLAG:
        with suppress(UnicodeError):
            return info.filename.encode("cp437").decode()
    return info.filename


def _get_member_error(name: PurePosixPath, info: zipfile.ZipInfo) -> str:
    if name.is_absolute() or ".." in name.parts or re.fullmatch("[A-Za-z]:", name.parts[0]):
        return "has a path that leaves its zip. Zip the lab's directory again"
    if stat.S_ISLNK(info.external_attr >> 16):
        return LINK_ERROR
    if info.flag_bits & ZIP_ENCRYPTED_FLAG:
        return "is locked with a password. Hand it in without one"
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return "uses an unsupported compression method. Hand in the notebook itself, not a zip"
    return ""


def _read_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    try:
        with archive.open(info) as member:
            # Bound the read: zipfile decompresses the whole member even if file_size is false.
            return member.read(info.file_size + 1)
    except ZIP_ERRORS as error:
        raise UploadRejectedError(
            f"{sanitize_name(info.filename)} is damaged: {error}. Upload it again."
        ) from None


def select_visible_files(files: list[UploadedFile]) -> list[UploadedFile]:
    """Drop ignored entries, and hidden ones (with a leading dot) unless there are no others."""
    files = [file for file in files if not file.is_ignored]
    visible_files = [
        file
        for file in files
        if not any(part.startswith(".") and part != ".." for part in file.name.parts)
    ]
    return visible_files or files


def expand_zips(files: list[UploadedFile]) -> list[UploadedFile]:
    """One upload's visible files, with each zip replaced by its members."""
    expanded: list[UploadedFile] = []
    total_size = file_count = 0
    files = select_visible_files(files)
    for depth in range(MAX_ZIP_DEPTH + 1):
        for file in files:
            total_size, file_count = total_size + file.size, file_count + 1
            if file.error:
                raise UploadRejectedError(f"{file.name} {file.error}.")
            if total_size > MAX_UPLOAD_BYTES or file_count > MAX_FILE_COUNT:
                raise UploadRejectedError(
                    f"{file.name} takes this upload past the limit of {MAX_UPLOAD_BYTES // MB} MB "
                    f"or {MAX_FILE_COUNT:,} files. Clear the notebook's outputs and hand it in "
                    "alone."
                )
        zips = [file for file in files if file.name.suffix.lower() == ".zip"]
        expanded += [file for file in files if file.name.suffix.lower() != ".zip"]
        if zips and depth == MAX_ZIP_DEPTH:
            raise UploadRejectedError(
                f"{zips[0].name} is a zip inside too many zips. Hand in the notebook."
            )
        files = []
        for outer in zips:
            members = select_visible_files(
                list(list_zip(io.BytesIO(outer.read()), str(outer.name)))
            )
            files += [member.with_name(outer.name, *member.name.parts) for member in members]
            if len(files) > MAX_FILE_COUNT:
                break
    if not expanded:
        raise UploadRejectedError("This upload is empty. Hand in the notebook.")
    return expanded
