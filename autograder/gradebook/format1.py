"""Migrate a format-1 grades directory, which has a JSON record for each student and no code.

The record types here are those of that format. They never change.
"""

import html
import re
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from autograder.errors import UserError
from autograder.gradebook.adapters import convert_worksheet, create_identity
from autograder.gradebook.directory import MANIFEST_NAME, STUDENTS_NAME
from autograder.gradebook.intake import DAMAGED_TOKEN_PREFIX, Intake, ReceivedUpload, store_intake
from autograder.gradebook.people import Person
from autograder.gradebook.points import parse_points, round_points
from autograder.gradebook.records import (
    FORMAT_1_DIGEST_PREFIX,
    MIGRATED_BUILD,
    Attempt,
    ExportState,
    GradebookSettings,
    Identity,
)
from autograder.intake.files import sanitize_name
from autograder.intake.platforms import moodle
from autograder.intake.platforms.spreadsheet import read_table
from autograder.models import LabInfo, Limits, Result, Submission
from autograder.storage import compute_digest

if TYPE_CHECKING:
    from autograder.gradebook.store import Gradebook

ORIGINAL_BUILD = "format-1"  # results as they were recorded; kept until their code is stored
RECORD_NAME = "record.json"


class _Manifest(Struct, frozen=True):
    lab: str = ""
    written: dict[str, list[str]] = {}


class _Person(Struct, frozen=True):
    name: str = ""
    sid: str = ""
    email: str = ""
    canvas_id: str = ""
    moodle_id: str = ""


class _Student(Struct, frozen=True):
    key: str
    upload: str
    person: _Person = _Person()
    late: bool = False
    group: list[_Person] = []
    source: str = ""


class _CellProblem(Struct, frozen=True):
    cell: int
    line: int
    text: str


class _Case(Struct, frozen=True):
    name: str
    title: str
    hidden: bool
    points: float
    status: str
    feedback: str = ""
    detail: str = ""
    mistake: str = ""
    hint: str = ""


class _Question(Struct, frozen=True):
    name: str
    score: float
    max_score: float
    cases: list[_Case]


class _Result(Struct, frozen=True):
    status: str
    reason: str = ""
    detail: str = ""
    filename: str = ""
    notes: list[str] = []
    problems: list[_CellProblem] = []
    questions: list[_Question] = []
    typed_id: str = ""
    flags: list[str] = []


class _Record(Struct, frozen=True):
    student: _Student
    build: str
    submission: str
    result: _Result


def compute_format_1_fingerprint(submission: Submission) -> str:
    """The fingerprint that `submission` has if it was migrated from format 1."""
    fields = {
        "filename": submission.filename,
        "cells": [{"number": cell.number, "source": cell.source} for cell in submission.cells],
        "helpers": submission.helpers,
        "notes": submission.notes,
    }
    return FORMAT_1_DIGEST_PREFIX + compute_digest([msgspec.json.encode(fields)])


def migrate_format_1(gradebook: Gradebook, directory: Path) -> None:
    """Fill the empty `gradebook`. No file in `directory` is changed."""
    manifest = msgspec.json.decode((directory / MANIFEST_NAME).read_bytes(), type=_Manifest)
    exported_rows = _read_exported_rows(directory / "grades.csv", "student")
    records: list[_Record] = []
    uploads, results = [], {}
    student_directories = [path for path in directory.glob(f"{STUDENTS_NAME}/*") if path.is_dir()]
    for student_directory in sorted(student_directories, key=_get_record_time):
        try:
            data = (student_directory / RECORD_NAME).read_bytes()
            record = msgspec.json.decode(data, type=_Record)
            result = msgspec.convert(record.result, Result, from_attributes=True)
        except (OSError, ValueError) as error:
            uploads.append(_create_damaged_upload(student_directory, error, exported_rows))
            continue
        records.append(record)
        uploads.append(_create_upload(record, result))
        if digest := uploads[-1].attempt.submission_digest:
            results[digest] = result
    lab = _create_lab_info(directory, manifest.lab, records)
    settings = GradebookSettings(lab, build=MIGRATED_BUILD)
    gradebook.set_settings(settings)
    gradebook.save_results(ORIGINAL_BUILD, results)
    gradebook.save_results(
        settings.build, {digest: convert_result(result, lab) for digest, result in results.items()}
    )
    gradebook.set_export_state(_create_export_state(directory, manifest, records))
    store_intake(gradebook, Intake(uploads))
    _import_moodle_worksheet(gradebook, directory / "moodle.csv")
    gradebook.refresh_rows("migration from format 1")


def convert_result(result: Result, lab: LabInfo) -> Result:
    """`result` on the points of `lab`. Its code is not stored, so its tests cannot run again."""
    if result.status != "graded":
        return result
    questions = {question.name: question for question in result.questions}
    names = [name for name in lab.points if name not in lab.manual_questions]
    if any(lab.points[n] and not (n in questions and questions[n].max_score) for n in names):
        maximum = sum(question.max_score for question in result.questions)
        return Result(
            "unreadable",
            f"An earlier release gave this {result.score:g} of {maximum:g}, and did not store its "
            "code. The lab's questions have changed since: grade the upload again.",
        )
    converted = []
    for question in (questions[name] for name in names if name in questions):
        ratio = lab.points[question.name] / (question.max_score or 1)
        converted.append(
            replace(
                question,
                score=round_points(question.score * ratio),
                max_score=lab.points[question.name],
                cases=[replace(case, points=case.points * ratio) for case in question.cases],
            )
        )
    return replace(result, questions=converted)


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


def _create_damaged_upload(
    student_directory: Path, error: Exception, exported_rows: dict[str, dict[str, str]]
) -> ReceivedUpload:
    key = sanitize_name(student_directory.name)
    row = exported_rows.get(key, {})
    last_score = f" grades.csv had {row['score']} points." if row.get("score") else ""
    cause = error.strerror if isinstance(error, OSError) else error
    reason = (
        f"{STUDENTS_NAME}/{key}/{RECORD_NAME} is damaged ({cause}).{last_score} Grade the upload "
        "again, or override the total."
    )
    person = Person(row.get("name", ""), row.get("sid", ""), row.get("email", ""))
    identity = Identity(DAMAGED_TOKEN_PREFIX + key, "instructor", key, RECORD_NAME, person)
    attempt = Attempt(RECORD_NAME, fingerprint="damaged", rejection=Result("unreadable", reason))
    return ReceivedUpload([identity], attempt)


def _convert_person(person: _Person) -> Person:
    return msgspec.convert(person, Person, from_attributes=True)


def _create_upload(record: _Record, result: Result) -> ReceivedUpload:
    student, person = record.student, _convert_person(record.student.person)
    # For a plain upload, `upload` is "DIRECTORY/ENTRY", and `source` is either of those paths.
    directory_name, _, entry_name = student.upload.rpartition("/")
    source = PurePosixPath(student.source)
    if person.canvas_id or person.name == "anon":
        user_id = person.canvas_id or student.upload.removeprefix("anon_")
        identity = create_identity(
            "canvas", person if person.canvas_id else Person(alias=f"anon_{user_id}")
        )
    elif person.moodle_id:
        identity = create_identity("moodle", person)
    elif person != Person():
        identity = create_identity("gradescope", person, student.upload)
    else:
        if (source.parent.name, source.name) == (directory_name, entry_name):
            source = source.parent
        name = re.sub(rf" \({re.escape(student.upload)}\)( \d+)?$", "", student.key)
        identity = create_identity("plain", Person(alias=name), str(source / entry_name))
    fingerprint = FORMAT_1_DIGEST_PREFIX + record.submission
    attempt = Attempt(
        source=str(source / entry_name),
        platform=identity.origin,  # type: ignore[arg-type]
        is_marked_late=student.late,
        group=list(map(_convert_person, student.group)),
        fingerprint=fingerprint,
        # Equal submissions may have been graded by different builds.
        submission_digest=f"{fingerprint}:{record.build}" if record.submission else "",
        rejection=None if record.submission else result,
    )
    return ReceivedUpload([replace(identity, key=student.key)], attempt)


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
    directory: Path, manifest: _Manifest, records: list[_Record]
) -> ExportState:
    scores: dict[str, dict[str, Any]] = {}
    for record in records:
        questions = record.result.questions if record.result.status == "graded" else []
        total = round_points(sum(question.score for question in questions)) if questions else None
        scores[record.student.key] = {"": total} | {q.name: q.score for q in questions}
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
    return ExportState(manifest.written, [scores], platform_grades)


def _import_moodle_worksheet(gradebook: Gradebook, path: Path) -> None:
    """Format 1 did not store the worksheet, but `moodle.csv` is a filled-in copy of it."""
    try:
        if table := read_table(path, moodle.is_gradebook_header):
            store_intake(
                gradebook, Intake(worksheet=convert_worksheet(moodle.read_worksheet(table)))
            )
    except OSError, UserError:
        return  # there is none, or it was edited; `write_exports` keeps a copy of an edited file
