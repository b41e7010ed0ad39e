"""Read a grades directory of format 2: a database for one lab, whose records are JSON."""

import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from autograder.errors import UserError
from autograder.gradebook.database import decompress_record
from autograder.gradebook.directory import DATABASE_NAME, ORIGINALS_NAME
from autograder.gradebook.migrations import old_records as old
from autograder.intake.platforms import blackboard, brightspace, moodle
from autograder.intake.platforms.numbers import parse_points
from autograder.intake.platforms.spreadsheet import Table, normalize_column_name
from autograder.intake.platforms.worksheet import create_worksheet
from autograder.intake.records import Worksheet, WorksheetEntry
from autograder.models import Result, Submission

REVISION = "0001"
FORMAT_1_BUILD = "format-1"  # holds the results that format 2 had migrated, before any scaling
IMPORT_COLUMN_NAMES = {
    "moodle": moodle.IMPORT_COLUMN_NAMES,
    "brightspace": brightspace.IDENTIFIER_COLUMN_NAMES,
    "blackboard": blackboard.IDENTIFIER_COLUMN_NAMES,
}


def _select(path: Path, statement: str, *parameters: str) -> Iterator[Any]:
    try:
        with closing(sqlite3.connect(path)) as connection:
            yield from connection.execute(statement, parameters)
    except sqlite3.Error as error:
        raise UserError(f"{path} cannot be read: {error}. Restore it from a backup.") from None


def find_database(directory: Path) -> Path | None:
    """The database of format 2, which a migration moves before it imports it."""
    for path in (directory / DATABASE_NAME, directory / ORIGINALS_NAME / DATABASE_NAME):
        has_tables = path.is_file() and list(_select(path, "SELECT 1 FROM sqlite_master"))
        if has_tables and (REVISION,) in list(_select(path, "SELECT * FROM alembic_version")):
            return path
    return None


def read_lab(directory: Path, path: Path) -> old.Lab:
    documents = dict(_select(path, "SELECT name, data FROM documents"))

    def read_document[T](name: str, document_type: type[T], default: bytes = b"null") -> T:
        return msgspec.json.decode(documents.get(name, default), type=document_type)

    def read_documents[T](prefix: str, document_type: type[T]) -> dict[str, T]:
        names = (name for name in documents if name.startswith(prefix))
        return {name.removeprefix(prefix): read_document(name, document_type) for name in names}

    def read_records[T](table: str, record_type: type[T]) -> list[T]:
        found = _select(path, f"SELECT data FROM {table} ORDER BY id")
        return [msgspec.json.decode(data, type=record_type) for (data,) in found]

    def read_results() -> Iterator[tuple[str, Result]]:
        """Where a submission has two, format 1's comes last."""
        statement = "SELECT submission_digest, data FROM results WHERE build = ?"
        for build in (settings.build, FORMAT_1_BUILD):
            for digest, data in _select(find_database(directory) or path, statement, build):
                yield digest, decompress_record(data, Result)

    settings = read_document("settings", old.Settings)
    with path.open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256").hexdigest()
    return old.Lab(
        directory,
        digest,
        settings,
        {identity.id: identity for identity in read_records("identities", old.Identity)},
        read_records("attempts", old.Attempt),
        read_records("student_rows", old.Row),
        read_document("export_state", old.ExportState, b"{}"),
        read_results,
        lambda: _select(find_database(directory) or path, "SELECT digest, data FROM submissions"),
        _convert_worksheet(path, read_document("worksheet", dict[str, Any], b"{}")),
        {
            identity["id"]: identity["person"].get("groups", [])
            for identity in read_records("identities", dict[str, Any])
            if identity["origin"] == "roster" and identity.get("is_listed", True)
        },
        read_records("decisions", old.Decision),
        read_records("score_history", old.HistoryEntry),
        read_documents("rubric:", old.Rubric),
        read_documents("marks:", dict[int, old.Mark]),
        read_document("group_rules", list[old.GroupRule], b"[]"),
        read_document("solution", Submission) if "solution" in documents else None,
    )


def _convert_worksheet(path: Path, document: dict[str, Any]) -> Worksheet | None:
    if not document:
        return None
    platform, header, column = document["platform"], document["header"], document["grade_column"]
    entries = []
    for stored in document["entries"]:
        entry = msgspec.convert(stored, WorksheetEntry)
        # Canvas's rows were not stored, and a grade that neuronlab had exported was cleared.
        cells = document["rows"][stored["row_index"]] if document["rows"] else [""] * len(header)
        grade = entry.grade if parse_points(cells[column]) is None else cells[column].strip()
        group = next(iter(stored["person"].get("groups", [])), "")
        entries.append(replace(entry, cells=cells, grade=grade, group=group))
    table = Table(path, header, list(map(normalize_column_name, header)), [], [])
    return create_worksheet(platform, table, column, IMPORT_COLUMN_NAMES.get(platform, ()), entries)
