"""Remove every trace of one student from the database and from the files beside it."""

import os
import re
import shutil
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import msgspec
from sqlalchemy import delete, exists, or_, select
from sqlalchemy.orm import Session

from autograder.errors import ConfirmationError, UserError
from autograder.gradebook import schema
from autograder.gradebook.answer_index import get_solution, update_answer_index
from autograder.gradebook.database import Database
from autograder.gradebook.directory import (
    CLASS_FILE_NAMES,
    ORIGINALS_NAME,
    SIMILARITY_NAME,
    STUDENTS_NAME,
    get_directory_name,
)
from autograder.gradebook.duplicates import update_possible_duplicates
from autograder.gradebook.flags import format_keys
from autograder.gradebook.records import ROSTER_STATUSES, Student
from autograder.gradebook.rows import refresh_rows
from autograder.gradebook.store import Gradebook, list_gradebooks
from autograder.gradebook.students import get_student
from autograder.gradebook.worksheets import ENTRY_DECODER
from autograder.intake.platforms.spreadsheet import encode_csv, read_table
from autograder.models import Submission
from autograder.services.directories import lock_directory, open_database
from autograder.services.export import (
    FEEDBACK_ARCHIVE_NAMES,
    write_stale_exports,
)
from autograder.services.score_edits import EXPORT_STATE_NAME
from autograder.storage import write_atomically

REPLACEMENT = "[erased]"
MIN_TERM_LENGTH = 3  # a shorter identifier also occurs in other text
MIN_NUMBER_LENGTH = 5  # a shorter number may be a score or a year
MAX_SEARCHED_FILE_BYTES = 200 << 20
TERM_KINDS = ("key", "sid", "email", "username", "alias")


@dataclass(frozen=True)
class _Traces:
    student_ids: set[int]
    keys: set[str]
    canvas_ids: set[str]
    pattern: re.Pattern[str]  # the names and identifiers that no other student has

    def redact_text(self, text: str) -> str:
        return self.pattern.sub(REPLACEMENT, text)


def erase_student(
    directory: Path, key: str, print_message: Callable[[str], None], *, is_confirmed: bool
) -> list[str]:
    """Returns messages about what could not be removed."""
    with open_database(directory) as database, ExitStack() as stack:
        with database.transaction(write=False) as session:
            student = get_student(session, key)
        gradebooks = list_gradebooks(database)
        if not is_confirmed:
            raise ConfirmationError(_describe_erasure(student, gradebooks))
        for gradebook in gradebooks:
            stack.enter_context(lock_directory(gradebook.directory, print_message))
        with database.transaction(write=False) as session:
            traces = _collect_traces(session, student)
        # Files go first, so that the command can be run again after an interruption.
        messages = write_stale_exports(database, gradebooks)
        _delete_files(gradebooks, traces)
        _redact_tables(database.path.parent, traces)
        with database.transaction() as session:
            messages += _delete_records(session, traces)
            update_possible_duplicates(session)
            refresh_rows(session, "erasure of another student")
        for gradebook in gradebooks:
            update_answer_index(gradebook, get_solution(gradebook) or Submission("", []))
        write_stale_exports(database, gradebooks)
        database.vacuum()
        return messages + _list_remaining_files(database, traces)


def _describe_erasure(student: Student, gradebooks: list[Gradebook]) -> str:
    name = f" ({student.person.name})" if student.person.name else ""
    has_originals = any((item.directory / ORIGINALS_NAME).exists() for item in gradebooks)
    originals = f" It also deletes each lab's {ORIGINALS_NAME}/ directory." if has_originals else ""
    return (
        f"This deletes the attempts, decisions and scores of {student.key}{name} in every lab, "
        f"and cannot be undone.{originals}"
    )


def _collect_traces(session: Session, student: Student) -> _Traces:
    table, decision, identifier = schema.Student, schema.Decision, schema.Identifier
    # A row that held their upload until it was assigned has their name too.
    former_holders = (
        select(table.id)
        .join(decision, decision.student_id == table.id)
        .where(decision.kind == "assignment", decision.target_student_id.in_(student.member_ids))
        .where(table.status.in_(("unlisted", "unassigned")), table.canonical_id.is_(None))
        .where(~exists().where(schema.AttemptOwner.student_id == table.id))
    )
    ids = {*student.member_ids, *session.scalars(former_holders)}
    values = [
        *session.execute(select(table.id, table.name)),
        *session.execute(
            select(identifier.student_id, identifier.value).where(identifier.kind.in_(TERM_KINDS))
        ),
    ]
    other_terms = {value.casefold() for owner_id, value in values if owner_id not in ids}
    # The name of a file that was merged or assigned, such as "notebook", may be any word.
    file_names = select(identifier.student_id).filter_by(kind="alias")
    file_ids = set(
        session.scalars(file_names.join(table).where(table.status.not_in(ROSTER_STATUSES)))
    )
    person_ids = ids - file_ids | {student.id}
    terms = {value for owner_id, value in values if owner_id in person_ids}
    for name in [term for term in terms if " " in term]:  # "Ada Example" and "Example, Ada"
        first, _, last = name.rpartition(" ")
        family, comma, given = name.partition(", ")
        terms.add(f"{given} {family}" if comma else f"{last}, {first}")
    patterns = [
        re.escape(term)
        for term in sorted(terms, key=len, reverse=True)
        if len(term) >= (MIN_NUMBER_LENGTH if term.isdigit() else MIN_TERM_LENGTH)
        and term.casefold() not in other_terms
    ]
    canvas_ids = select(identifier.value).filter_by(kind="canvas_id")
    return _Traces(
        ids,
        set(session.scalars(select(table.key).where(table.id.in_(ids)))),
        set(session.scalars(canvas_ids.where(identifier.student_id.in_(ids)))),
        re.compile(
            rf"(?<![^\W_])(?<!\d\.)(?:{'|'.join(patterns) or '(?!)'})(?![^\W_])", re.IGNORECASE
        ),
    )


def _delete_files(gradebooks: list[Gradebook], traces: _Traces) -> None:
    for directory in (gradebook.directory for gradebook in gradebooks):
        pages = (directory / STUDENTS_NAME / get_directory_name(key) for key in traces.keys)
        for path in filter(Path.exists, (directory / ORIGINALS_NAME, *pages)):
            shutil.rmtree(path)
        archives = (directory / name for name in FEEDBACK_ARCHIVE_NAMES.values())
        for path in (*archives, *directory.rglob(".*.partial")):
            path.unlink(missing_ok=True)
        for path in directory.glob("*.edited-*.html"):
            path.write_text(traces.redact_text(path.read_text("utf-8", errors="replace")), "utf-8")


def _redact_tables(root: Path, traces: _Traces) -> None:
    """Remove the student's rows from term gradebooks, and from exports that a person edited."""
    for path in {*root.glob("*.csv"), *root.rglob("*.edited-*.csv")}:
        if path.name in (*CLASS_FILE_NAMES, SIMILARITY_NAME):
            continue  # it is written again
        try:
            table = read_table(path, lambda names: len(names) > 1)
        except UserError:
            continue  # `_list_remaining_files` names it
        if table:
            rows = [
                list(map(traces.redact_text, row))
                for row in table.rows
                if row[0].removeprefix("'") not in traces.keys
                and not any(traces.pattern.fullmatch(cell.strip()) for cell in row[:4])
            ]
            if rows != table.rows:
                write_atomically(path, encode_csv([table.header, *rows]))


def _delete_records(session: Session, traces: _Traces) -> list[str]:
    ids, owner, decision = traces.student_ids, schema.AttemptOwner, schema.Decision
    pair = schema.PossibleDuplicate
    similar = select(schema.Student.key).join(pair, pair.other_id == schema.Student.id)
    similar_keys = session.scalars(
        similar.where(pair.student_id.in_(ids), pair.other_id.not_in(ids))
    )
    messages = [f"{key} may be the same person, and was not erased." for key in set(similar_keys)]
    owned_ids = select(owner.attempt_id).where(owner.student_id.in_(ids))
    shared_sources = []
    for attempt in session.scalars(
        select(schema.Attempt).where(schema.Attempt.id.in_(owned_ids))
    ).all():
        if any(item.student_id not in ids for item in attempt.owners):
            attempt.uploaders = [
                person
                for person in attempt.uploaders
                if person.get("canvas_id") not in traces.canvas_ids
                and not any(map(traces.pattern.search, person.values()))
            ] or [{"alias": REPLACEMENT}]
            attempt.source = traces.redact_text(attempt.source)
            attempt.download_name = traces.redact_text(attempt.download_name)
            shared_sources.append(attempt.source)
        else:
            is_about_attempt = or_(decision.student_id.is_(None), decision.kind == "assignment")
            session.execute(
                delete(decision).where(decision.attempt_id == attempt.id, is_about_attempt)
            )
            session.delete(attempt)
    if shared_sources:
        messages.append(f"Group work is kept for its other members: {format_keys(shared_sources)}.")
    grade = schema.ReplaceableGrade
    session.execute(delete(grade).where(grade.identifier.in_(traces.canvas_ids)))
    for row in session.scalars(select(schema.WorksheetRow)).all():
        entry = ENTRY_DECODER.decode(row.entry)
        values = msgspec.structs.astuple(entry.person)
        if row.student_id in ids or (
            not row.student_id and any(map(traces.pattern.fullmatch, values))
        ):
            session.execute(delete(grade).filter_by(lab_id=row.lab_id, identifier=entry.identifier))
            session.delete(row)
    session.flush()
    session.execute(delete(schema.Student).where(schema.Student.id.in_(ids)))
    is_used = exists().where(schema.Attempt.submission_digest == schema.Submission.digest)
    session.execute(delete(schema.Submission).where(~is_used))
    kept_names = (EXPORT_STATE_NAME, "solution")  # the next export replaces the first
    session.execute(delete(schema.LabCache).where(schema.LabCache.name.not_in(kept_names)))
    for column in (decision.reason, decision.text, schema.Rule.comment, schema.Student.conflict):
        table = column.parent.class_
        for key, text in session.execute(select(table.id, column).where(column != "")).all():
            if (redacted := traces.redact_text(text)) != text:
                setattr(session.get_one(table, key), column.key, redacted)
    return messages


def _list_remaining_files(database: Database, traces: _Traces) -> list[str]:
    """Name the files that still mention the student, such as a backup or a person's own notes."""
    root = database.path.parent
    paths = [Path(parent, name) for parent, _, names in os.walk(root) for name in names]
    remaining = [
        str(path)
        for path in paths
        if path != database.path and path.is_file()
        if path.stat().st_size > MAX_SEARCHED_FILE_BYTES
        or traces.pattern.search(
            f"{path.relative_to(root)} {path.read_bytes().decode(errors='replace')}"
        )
    ]
    return [f"These files may still mention them: {format_keys(remaining)}."] if remaining else []
