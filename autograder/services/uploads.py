"""Read uploads, and attach them to students together with a roster and a worksheet."""

import functools
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import IO

import msgspec
from sqlalchemy import select
from sqlalchemy.orm import Session

from autograder.errors import UserError
from autograder.gradebook import schema
from autograder.gradebook.attempts import AttemptWriter, ReceivedUpload, compute_content_digest
from autograder.gradebook.database import compress_record
from autograder.gradebook.migrations.fingerprints import (
    FORMAT_1_PREFIX,
    compute_format_1_fingerprint,
)
from autograder.gradebook.registry import Registry
from autograder.gradebook.roster import apply_roster, reconcile_with_roster
from autograder.gradebook.students import find_student_id, get_student
from autograder.gradebook.times import get_timestamp
from autograder.gradebook.validation import validate_text
from autograder.gradebook.worksheets import (
    add_replaceable_grades,
    apply_moodle_times,
    link_worksheet,
    load_worksheet,
    save_worksheet,
)
from autograder.intake.discovery import find_uploads
from autograder.intake.files import (
    MAX_UPLOAD_BYTES,
    UploadedFile,
    UploadRejectedError,
    select_visible_files,
)
from autograder.intake.people import Person
from autograder.intake.platforms.grades import normalize_grade
from autograder.intake.records import RosterEntry, Upload, Worksheet
from autograder.intake.selection import select_submission
from autograder.models import LabInfo, Result
from autograder.services.roster import (
    ANOTHER_CLASS_ADVICE,
    describe_roster_changes,
    refresh_students,
)
from autograder.storage import compute_digest

MAX_ATTEMPT_GAP = timedelta(days=120)


@dataclass(frozen=True)
class Intake:
    uploads: list[ReceivedUpload] = field(default_factory=list)
    roster: list[RosterEntry] = field(default_factory=list)  # replaces the course's
    worksheet: Worksheet | None = None
    student_key: str | None = None  # the student that all of `uploads` belong to
    submitted_at: datetime | None = None  # of those to which the platform gives no time
    replaces_grades: bool = False  # whether exports may replace the worksheet's grades
    author: str = ""
    recovered_uploads: list[ReceivedUpload] = field(default_factory=list)


def read_uploads(uploads: Iterable[Upload], lab: LabInfo, spool: IO[bytes]) -> list[ReceivedUpload]:
    """Submissions wait in the temporary file `spool`, since a class's may not fit in memory."""

    def read_spool(offset: int, size: int) -> bytes:
        spool.seek(offset)
        return spool.read(size)

    received = []
    for upload in uploads:
        files = [
            replace(file, read=functools.cache(file.read))
            for file in select_visible_files(upload.files)
        ]
        fingerprint = compute_digest(_generate_fingerprint_parts(files))
        try:
            submission = select_submission(files, lab)
        except UploadRejectedError as error:
            received.append(ReceivedUpload(upload, fingerprint, Result(error.status, str(error))))
            continue
        offset, size = spool.tell(), spool.write(compress_record(submission))
        item = ReceivedUpload(
            upload,
            fingerprint,
            submission_digest=compute_digest([msgspec.msgpack.encode(submission)]),
            content_digest=compute_content_digest(submission),
            read_submission=functools.partial(read_spool, offset, size),
            former_fingerprint=compute_format_1_fingerprint(submission),
        )
        received.append(item)
    return received


def _generate_fingerprint_parts(files: list[UploadedFile]) -> Iterator[bytes | str]:
    """Covers the raw files, so that it is the same under any build of the lab or the parser."""
    is_within_limit = sum(file.size for file in files) <= MAX_UPLOAD_BYTES
    for file in sorted(files, key=lambda file: file.name):
        yield f"{file.name}:{file.size}"
        try:
            yield file.read() if is_within_limit and not file.error else b""
        except OSError, UploadRejectedError:
            yield b""  # `select_submission` reports the cause


def find_unstored_uploads(session: Session, lab_name: str) -> list[Upload]:
    """What is now at the paths of attempts that were migrated without their code."""
    statement = select(schema.Attempt.source).join(schema.Lab).where(schema.Lab.name == lab_name)
    is_unstored = schema.Attempt.fingerprint.startswith(FORMAT_1_PREFIX)
    sources = map(Path, session.scalars(statement.where(is_unstored)).all())
    uploads = []
    for path in dict.fromkeys(source if source.is_file() else source.parent for source in sources):
        with suppress(OSError, UserError):  # the download was moved or deleted
            uploads += find_uploads([path]).uploads
    return uploads


def store_intake(
    session: Session, lab_id: int, lab: LabInfo, question_ids: dict[str, int], intake: Intake
) -> list[str]:
    """Returns messages for the instructor. This lab's rows change only on `refresh_rows`."""
    registry, messages = Registry(session, lab_id), []
    if intake.roster:
        messages += describe_roster_changes(apply_roster(registry, intake.roster))
    if intake.worksheet:
        save_worksheet(session, lab_id, intake.worksheet)
    worksheet = load_worksheet(session, lab_id)
    if intake.replaces_grades:
        if not worksheet:
            raise UserError("--replace-grades needs a --worksheet, and none is stored.")
        grades = ((entry.identifier, normalize_grade(entry.grade)) for entry in worksheet.entries)
        add_replaceable_grades(session, lab_id, grades)
    if intake.roster or intake.worksheet:
        # Groups come first: a group's upload on Canvas has one member's id.
        writer = AttemptWriter(registry, lab, question_ids, worksheet)
        writer.expand_groups(writer.attempts)
        reconcile_with_roster(registry)
    had_attempts = bool(session.scalar(select(schema.Attempt.id).limit(1)))
    writer = AttemptWriter(registry, lab, question_ids, worksheet)
    old_attempts = list(writer.attempts)
    writer.restore_submissions(intake.recovered_uploads)
    if intake.student_key is None:
        writer.add_uploads(intake.uploads, intake.submitted_at)
    else:
        student = _find_or_create_student(registry, intake.student_key)
        moves = writer.assign_uploads(intake.uploads, student, intake.submitted_at, intake.author)
        messages += _describe_assignments(registry, moves, student)
    session.flush()
    if not link_worksheet(registry) and intake.worksheet:
        raise UserError(
            "None of these submissions is in the worksheet. Download both from one "
            f"{intake.worksheet.platform.capitalize()} assignment, or add --roster to connect "
            "their ids."
        )
    reconcile_with_roster(registry)
    apply_moodle_times(registry, writer.attempts)
    other_lab_ids = set(session.scalars(select(schema.Lab.id))) - {lab_id}
    refresh_students(session, registry.changed_ids, other_lab_ids, "roster or uploads")
    new_attempts = writer.attempts[len(old_attempts) :]
    unknown_count = writer.resolver.created_count if had_attempts else 0
    return messages + _warn_of_another_class(old_attempts, new_attempts, unknown_count)


def _find_or_create_student(registry: Registry, key: str) -> schema.Student:
    validate_text("student key", key)
    if registry.list_rostered() or find_student_id(registry.session, key):
        return registry.students[get_student(registry.session, key).id]
    return registry.create_student(key, Person(alias=key), "unlisted")


def _describe_assignments(
    registry: Registry, moves: list[tuple[schema.Attempt, int | None]], student: schema.Student
) -> Iterator[str]:
    for attempt, previous_id in moves:
        if previous_id:
            key = registry.get_canonical(previous_id).key
            statement = select(schema.Decision.number).where(
                schema.Decision.kind.in_(("override", "comment", "extension"))
            )
            statement = statement.filter_by(
                student_id=previous_id, attempt_id=attempt.id, undone_at=None, rule_id=None
            )
            numbers = ", ".join(map(str, registry.session.scalars(statement)))
            note = f" These decisions did not move with it: {numbers}." if numbers else ""
            yield f"Moved {attempt.source} from {key} to {student.key}.{note}"


def _warn_of_another_class(
    old_attempts: list[schema.Attempt], new_attempts: list[schema.Attempt], unknown_count: int
) -> list[str]:
    old_times, new_times = (
        [get_timestamp(attempt.submitted_at, "") for attempt in attempts if attempt.submitted_at]
        for attempts in (old_attempts, new_attempts)
    )
    gap = timedelta(seconds=min(new_times) - max(old_times) if old_times and new_times else 0)
    if gap > MAX_ATTEMPT_GAP:
        cause = f"these uploads are {gap.days} days later than any that is stored"
    elif unknown_count > max(1, len(new_attempts) / 2):
        cause = f"{unknown_count} uploads are from people whom these grades did not have"
    else:
        return []
    return [f"Warning: {cause}. {ANOTHER_CLASS_ADVICE}"]
