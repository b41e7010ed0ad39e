"""Divide what is under the given paths into uploads, each with the people that it is from."""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from autograder.errors import UserError
from autograder.intake.files import (
    DIRECTORY_MARKER,
    UploadedFile,
    UploadRejectedError,
    is_ignored_name,
    list_directory,
    list_zip,
    sanitize_name,
    stat_file,
)
from autograder.intake.platforms import plain
from autograder.intake.platforms.dispatch import read_download
from autograder.intake.platforms.download import Entries, group_entries, has_work, strip_entry_name
from autograder.intake.platforms.gradescope import METADATA_NAME
from autograder.intake.records import Upload

MAX_WRAPPER_DEPTH = 10


@dataclass(frozen=True)
class Discovery:
    """Every top-level entry of a path is in `uploads` or in `ignored_paths`."""

    uploads: list[Upload] = field(default_factory=list)
    ignored_paths: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Listing:
    container: str
    entries: Entries
    ignored_paths: list[str]


def find_uploads(
    paths: list[Path],
    excluded_directories: Collection[Path] = (),
    lab_names: Collection[str] = (),
    *,
    is_one_student: bool = False,
    is_student_name: Callable[[str], bool] = lambda name: False,
) -> Discovery:
    """The uploads under `paths`.

    Args:
        is_one_student: each path is one plain upload, whatever its files are named.
        is_student_name: whether a name is a known student's or group's. A zip or directory with
            such a name is their upload, and no name inside it is read as an identifier.
    """
    # A link to a file is not followed: a shell pattern may have matched it in a student's work.
    resolved = dict.fromkeys(
        p.resolve() if p.is_dir() else p.parent.resolve() / p.name for p in paths
    )
    excluded = [directory.resolve() for directory in excluded_directories]
    discovery = Discovery()
    single_files: dict[Path, list[UploadedFile]] = defaultdict(list)
    paths_by_parent = defaultdict(list)
    for path in resolved:
        paths_by_parent[path.parent].append(path)
    student_paths = set().union(
        *(_select_student_paths(group, is_student_name) for group in paths_by_parent.values())
    )
    for path in resolved:
        listing, class_listing = _list_path(path, excluded), None
        if listing and path not in student_paths:
            class_listing = _find_class(listing, path, lab_names, is_one_student, is_student_name)
        if class_listing and is_one_student:
            raise UserError(f"--student takes one student's upload, but {path} holds a class.")
        if class_listing:
            _add_uploads(discovery, class_listing)
        elif path.is_dir():
            files = (
                [file for entry in listing.entries.values() for file in entry] if listing else []
            )
            name = sanitize_name(path.name)
            single_files[path.parent] += [f.with_name(name, f.name) for f in files] or [
                UploadedFile(PurePosixPath(name, DIRECTORY_MARKER), 0, bytes, is_ignored=True)
            ]
        else:
            single_files[path.parent].append(
                stat_file(path, PurePosixPath(sanitize_name(path.name)))
            )
    # Files that a shell pattern took from one download are read together.
    for parent, files in single_files.items():
        listing = _Listing(sanitize_name(str(parent)), group_entries(files), [])
        _add_uploads(discovery, listing, is_one_student=is_one_student)
    if paths and not discovery.uploads:
        raise UserError(f"There are no submissions in {', '.join(map(str, paths))}.")
    discovery.uploads[:] = {upload.source: upload for upload in discovery.uploads}.values()
    return discovery


def _create_name_entries(paths: list[Path]) -> Entries:
    """An entry for each of `paths`, with no content."""
    names = (
        PurePosixPath(sanitize_name(path.name) or "_", DIRECTORY_MARKER if path.is_dir() else "")
        for path in paths
    )
    return group_entries([UploadedFile(name, 0, bytes) for name in names])


def _select_student_paths(paths: list[Path], is_student_name: Callable[[str], bool]) -> set[Path]:
    """Those of `paths` that a student's id names, or that a pattern took from one download."""
    entries = _create_name_entries([path for path in paths if path.name != METADATA_NAME])
    download = read_download(entries)
    names = {
        name for name, files in entries.items() if is_student_name(plain.get_stem(name, files))
    }
    names |= download.entry_names if len(download.uploads) > 1 else set()
    return {path for path in paths if sanitize_name(path.name) in names}


def _list_path(path: Path, excluded: list[Path]) -> _Listing | None:
    """None unless `path` is a directory or a readable zip."""
    if path.is_dir():
        files = list(list_directory(path, excluded))
        if not files[0].name.parts:
            raise UserError(f"{path} {files[0].error}.")
    elif path.suffix.lower() == ".zip" and path.is_file(follow_symlinks=False):
        try:
            files = list(list_zip(path.open("rb", buffering=0), path.name))
        except UploadRejectedError:
            return None  # it is rejected again, with the cause, as one student's upload
    else:
        return None
    return _create_listing(sanitize_name(str(path)), files, [])


def _create_listing(container: str, files: list[UploadedFile], ignored: list[str]) -> _Listing:
    entries, ignored_paths = {}, list(ignored)
    for name, entry_files in group_entries(files).items():
        is_ignored_file = entry_files[0].is_ignored and len(entry_files[0].name.parts) == 1
        if not (
            is_ignored_name(name)
            or is_ignored_file
            or (name[0] == "." and not has_work(entry_files))
        ):
            entries[name] = entry_files
        elif name != DIRECTORY_MARKER:
            ignored_paths.append(f"{container}/{name}")
    return _Listing(container, entries, ignored_paths)


def _find_class(
    listing: _Listing,
    path: Path,
    lab_names: Collection[str],
    is_one_student: bool,
    is_student_name: Callable[[str], bool],
) -> _Listing | None:
    """The level of `listing` that has an entry for each student, or None if it is one upload."""
    inner = listing
    # Zipping and unzipping wrap a download in directories.
    for _ in range(MAX_WRAPPER_DEPTH):
        if (uploads := read_download(inner.entries).uploads) or len(inner.entries) != 1:
            break
        ((name, files),) = inner.entries.items()
        if is_student_name(name):
            return None if is_one_student else inner
        if any(len(file.name.parts) == 1 for file in files):
            break
        container = f"{inner.container}/{name}"
        inner = _create_listing(container, strip_entry_name(files), inner.ignored_paths)
    if len(uploads) == 1 and read_download(_create_name_entries([path])).uploads:
        return None  # the platform named `path`, and the student named what is in it
    if len(uploads) > (1 if is_one_student else 0):
        return inner
    if path.is_dir() and not is_one_student:
        return None if "neuronkit" in listing.entries else listing  # a student's own handout
    return inner if plain.has_several_students(inner.entries, lab_names) else None


def _add_uploads(discovery: Discovery, listing: _Listing, *, is_one_student: bool = False) -> None:
    download = read_download(listing.entries)
    if is_one_student:
        # The student may have chosen the name, so it gives no identity and no time.
        late_names = {upload.source for upload in download.uploads if upload.is_marked_late}
        uploads = [
            replace(plain.create_upload(name, files), is_marked_late=name in late_names)
            for name, files in listing.entries.items()
        ]
    else:
        is_isolated = len({upload.people[0] for upload in download.uploads}) == 1
        uploads = [replace(upload, is_isolated=is_isolated) for upload in download.uploads]
        uploads += [
            plain.create_upload(name, files)
            for name, files in listing.entries.items()
            if name not in download.entry_names
        ]
    discovery.uploads.extend(
        replace(upload, source=str(PurePosixPath(listing.container, upload.source)))
        for upload in uploads
    )
    discovery.ignored_paths.extend(listing.ignored_paths)
    discovery.ignored_paths.extend(f"{listing.container}/{name}" for name in download.ignored_names)
