"""Read a grades directory of format 1, which has a JSON record for each student and no code.

The record types here are those of that format. They never change.
"""

import html
import re
from contextlib import suppress
from pathlib import Path, PurePosixPath

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from autograder.errors import UserError
from autograder.gradebook.directory import MANIFEST_NAME, STUDENTS_NAME
from autograder.gradebook.migrations import old_records as old
from autograder.gradebook.migrations.fingerprints import FORMAT_1_PREFIX
from autograder.gradebook.times import get_current_time
from autograder.intake.files import sanitize_name
from autograder.intake.people import Person
from autograder.intake.platforms import moodle
from autograder.intake.platforms.numbers import parse_points
from autograder.intake.platforms.spreadsheet import read_table
from autograder.intake.records import Worksheet
from autograder.models import LabInfo, Limits, Result
from autograder.storage import compute_digest

RECORD_NAME = "record.json"


class _Manifest(Struct, frozen=True):
    lab: str = ""
    written: dict[str, list[str]] = {}


class _Student(Struct, frozen=True):
    key: str
    upload: str
    person: Person = Person()
    late: bool = False
    group: list[Person] = []
    source: str = ""


class _Record(Struct, frozen=True):
    student: _Student
    build: str
    submission: str
    result: Result


def read_lab(directory: Path) -> old.Lab:
    manifest_data = (directory / MANIFEST_NAME).read_bytes()
    manifest = msgspec.json.decode(manifest_data, type=_Manifest)
    exported_rows = _read_exported_rows(directory / "grades.csv", "student")
    worksheet = _read_moodle_worksheet(directory / "moodle.csv")
    participants = worksheet and moodle.ParticipantIndex(worksheet)
    paths = [path for path in directory.glob(f"{STUDENTS_NAME}/*") if path.is_dir()]
    records, identities, attempts, rows, results = [], {}, [], [], {}
    now = get_current_time()
    for number, path in enumerate(sorted(sorted(paths), key=_get_record_time), 1):
        attempt = old.Attempt(number, number, RECORD_NAME, now)
        try:
            record = msgspec.json.decode((path / RECORD_NAME).read_bytes(), type=_Record)
        except (OSError, ValueError) as error:
            identity, attempt = _convert_damaged_record(path, error, exported_rows, attempt)
        else:
            records.append(record)
            identity, attempt = _convert_record(record, attempt)
            results[attempt.submission_digest] = record.result
        student = old.Student(number, identity.key, identity.person, [number])
        if participants and identity.origin == "moodle":
            entries = participants.find_entries(identity.person)
            if len(entries) == 1:
                entry = old.WorksheetEntry(entries[0].person, entries[0].identifier)
                student = replace(student, worksheet_entry=entry)
        identities[number] = identity
        attempts.append(attempt)
        rows.append(old.Row(student))
    return old.Lab(
        directory,
        compute_digest([manifest_data]),
        old.Settings(_create_lab_info(directory, manifest.lab, records)),
        identities,
        attempts,
        rows,
        _create_export_state(directory, manifest, records, paths),
        results.items,
        worksheet=worksheet,
    )


def _get_record_time(student_directory: Path) -> float:
    path = student_directory / RECORD_NAME
    return path.stat().st_mtime if path.is_file() else 0


def _read_exported_rows(path: Path, key_column: str) -> dict[str, dict[str, str]]:
    try:
        table = read_table(path, lambda names: key_column in names)
    except OSError, UserError:
        return {}
    if not table:
        return {}
    rows = [dict(zip(table.column_names, row, strict=True)) for row in table.rows]
    return {row[key_column]: row for row in rows}


def _read_moodle_worksheet(path: Path) -> Worksheet | None:
    """Format 1 did not store the worksheet, but `moodle.csv` is a filled-in copy of it."""
    with suppress(OSError, UserError):  # if it was edited, the next export keeps a copy
        if table := read_table(path, moodle.is_gradebook_header):
            return moodle.read_worksheet(table)
    return None


def _convert_damaged_record(
    path: Path, error: Exception, exported_rows: dict[str, dict[str, str]], attempt: old.Attempt
) -> tuple[old.Identity, old.Attempt]:
    key = sanitize_name(path.name)
    row = exported_rows.get(key, {})
    last_score = f" grades.csv had {row['score']} points." if row.get("score") else ""
    cause = error.strerror if isinstance(error, OSError) else error
    reason = (
        f"{STUDENTS_NAME}/{key}/{RECORD_NAME} is damaged ({cause}).{last_score} Grade the upload "
        "again with --student, or override the total."
    )
    person = Person(row.get("name", ""), row.get("sid", ""), row.get("email", ""), alias=key)
    return (
        old.Identity(attempt.id, "", "instructor", key, person=person),
        replace(attempt, source=f"{key}/{RECORD_NAME}", rejection=Result("unreadable", reason)),
    )


def _convert_record(record: _Record, attempt: old.Attempt) -> tuple[old.Identity, old.Attempt]:
    student, person = record.student, record.student.person
    # For a plain upload, `upload` is "DIRECTORY/ENTRY", and `source` is either of those paths.
    directory_name, _, entry_name = student.upload.rpartition("/")
    source = PurePosixPath(student.source)
    if person.canvas_id:
        platform = "canvas"
    elif person.name == "anon":
        platform, person = "canvas", Person(alias=student.upload)
    elif person.moodle_id:
        platform = "moodle"
    elif person != Person():
        platform = "gradescope"
    else:
        if (source.parent.name, source.name) == (directory_name, entry_name):
            source = source.parent
        name = re.sub(rf" \({re.escape(student.upload)}\)( \d+)?$", "", student.key)
        platform, person = "plain", Person(alias=name)
    fingerprint = FORMAT_1_PREFIX + record.submission
    attempt = replace(
        attempt,
        source=str(source / entry_name),
        platform=platform,
        is_marked_late=student.late,
        group=student.group,
        fingerprint=fingerprint,
        # Equal submissions may have been graded by different builds.
        submission_digest=f"{fingerprint}:{record.build}" if record.submission else "",
        rejection=None if record.submission else record.result,
    )
    token = f"path:{attempt.source}"
    return old.Identity(attempt.id, token, platform, student.key, person=person), attempt


def _create_lab_info(directory: Path, name: str, records: list[_Record]) -> LabInfo:
    """The lab as the most recent record shows it. The next grading run replaces it."""
    questions = next((r.result.questions for r in reversed(records) if r.result.questions), [])
    report_path = directory / "report.html"
    report = report_path.read_text("utf-8", errors="replace") if report_path.is_file() else ""
    match = re.search(r"<h1>(.*?)</h1>", report)
    title = html.unescape(match[1]) if match else name
    points = {question.name: question.max_score for question in questions}
    return LabInfo(name, title, points, {name: []}, "", Limits(), "after_published")


def _create_export_state(
    directory: Path, manifest: _Manifest, records: list[_Record], paths: list[Path]
) -> old.ExportState:
    scores: dict[str, dict[str, float | None]] = {}
    for record in records:
        questions = record.result.questions if record.result.status == "graded" else []
        total = record.result.score if questions else None
        scores[record.student.key] = {"": total, **{q.name: q.score for q in questions}}
    platform_grades = {}
    for name, key_column, grade_column in (("moodle", "identifier", "grade"), ("canvas", "id", "")):
        graded_ids = {
            getattr(record.student.person, f"{name}_id")
            for record in records
            if record.result.status == "graded"
        }
        for key, row in _read_exported_rows(directory / f"{name}.csv", key_column).items():
            identifier = re.sub(r"\D", "", key)
            grade = parse_points(row.get(grade_column) or list(row.values())[-1])
            if identifier and identifier in graded_ids and grade is not None:
                platform_grades[identifier] = [grade]
    page_digests = {path.name: "" for path in paths}
    return old.ExportState(manifest.written, [scores], platform_grades, page_digests)
