"""Migrate grades directories of formats 1 and 2 into the database that each one now uses.

Each step can be repeated, and a directory's manifest changes last, so an interrupted migration
resumes when the directory is next opened.
"""

import itertools
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path

import msgspec
from filelock import FileLock

from autograder.errors import UserError
from autograder.gradebook.database import Database
from autograder.gradebook.directory import (
    CLASS_FILE_NAMES,
    DATABASE_NAME,
    FORMAT,
    MANIFEST_NAME,
    ORIGINALS_NAME,
    STUDENTS_NAME,
    Manifest,
    get_database_path,
    read_manifest,
    write_manifest,
)
from autograder.gradebook.migrations import format1, format2
from autograder.gradebook.migrations import old_records as old
from autograder.gradebook.migrations.lab_import import SOURCE_DIGEST_NAME, import_labs
from autograder.gradebook.store import list_gradebooks
from autograder.storage import write_atomically

LOCK_NAME = ".migration.lock"


def import_old_directories(directories: list[Path]) -> None:
    """Labs that share a database are imported in one transaction."""
    with ExitStack() as locks:
        for directory in sorted({directory.resolve() for directory in directories}):
            locks.enter_context(FileLock(directory / LOCK_NAME))
        labs_by_database = defaultdict(list)
        for lab in filter(None, map(_read_lab, directories)):
            labs_by_database[get_database_path(lab.directory, lab.name).resolve()].append(lab)
        for path, labs in labs_by_database.items():
            for lab in labs:
                if path.parent.samefile(lab.directory):  # the new database takes its path
                    _move_database(lab)
            with Database.open(path, create=True) as database:
                if new_labs := [lab for lab in labs if not _is_imported(database, lab)]:
                    import_labs(database, new_labs)
            for lab in labs:
                _move_database(lab)
                _keep_original_files(lab.directory)
                write_manifest(lab.directory, lab.name)


def _read_lab(directory: Path) -> old.Lab | None:
    """None if another process has migrated `directory` meanwhile."""
    manifest = read_manifest(directory)
    if manifest and manifest.format == FORMAT:
        return None
    try:
        if path := format2.find_database(directory):
            return format2.read_lab(directory, path)
        if manifest and manifest.format == 1:
            return format1.read_lab(directory)
    except msgspec.MsgspecError as error:
        raise UserError(f"{directory} is damaged: {error}. Restore it from a backup.") from None
    raise UserError(
        f"{directory / DATABASE_NAME} is missing or empty. It holds the submissions and decisions: "
        "restore it from a backup, or move the directory."
    )


def _is_imported(database: Database, lab: old.Lab) -> bool:
    gradebook = next((g for g in list_gradebooks(database) if g.lab_name == lab.name), None)
    if gradebook and gradebook.get_cached(SOURCE_DIGEST_NAME, str) != lab.digest:
        raise UserError(
            f"{lab.directory} is from an earlier release, but {database.path} already has other "
            f"grades of {lab.name}. Move the directory to another name, where it opens by itself."
        )
    return gradebook is not None


def _move_database(lab: old.Lab) -> None:
    source, originals = lab.directory / DATABASE_NAME, lab.directory / ORIGINALS_NAME
    if format2.find_database(lab.directory) != source:
        return
    if not read_manifest(lab.directory):  # without one, nothing would mark the directory as old
        write_atomically(lab.directory / MANIFEST_NAME, msgspec.json.encode(Manifest(2, lab.name)))
    originals.mkdir(exist_ok=True)
    if (destination := originals / DATABASE_NAME).exists():  # from a migration that was reverted
        copies = (destination.with_stem(f"{destination.stem}-{n}") for n in itertools.count(1))
        destination.rename(next(copy for copy in copies if not copy.exists()))
    source.rename(destination)


def _keep_original_files(directory: Path) -> None:
    """Move format 1's records. Copy the class's exports, which the next command replaces."""
    originals = directory / ORIGINALS_NAME
    for path in list(directory.glob(f"{STUDENTS_NAME}/*/{format1.RECORD_NAME}")):
        destination = originals / path.relative_to(directory)
        destination.parent.mkdir(parents=True, exist_ok=True)
        path.replace(destination)
    for name in (MANIFEST_NAME, *CLASS_FILE_NAMES):
        if (directory / name).is_file():
            write_atomically(originals / name, (directory / name).read_bytes())
