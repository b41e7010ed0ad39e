"""Keep each student's cached rows, and their score history, equal to what the tables give."""

import itertools
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

import msgspec
from msgspec.structs import replace
from sqlalchemy import delete, exists, insert, select, update
from sqlalchemy.orm import Session

from autograder.course.config import TermPolicy
from autograder.gradebook import schema
from autograder.gradebook.database import LAB_IDS, STUDENT_IDS
from autograder.gradebook.flags import ExportContext, create_row_flags
from autograder.gradebook.inputs import RowInputs, load_inputs
from autograder.gradebook.labs import load_settings
from autograder.gradebook.records import (
    OWNERSHIP_KINDS,
    REGRADE_CAUSE,
    ROSTER_STATUSES,
    GradebookSettings,
    Row,
    RowChange,
    ScoreRecord,
    Student,
    has_equal_scores,
)
from autograder.gradebook.scoring import compute_row
from autograder.gradebook.students import CANONICAL_ID, load_students
from autograder.gradebook.term import LabScore, TermRow, add_total, create_term_lab
from autograder.gradebook.times import get_current_time
from autograder.gradebook.worksheets import load_replaceable_grades
from autograder.intake.people import Person
from autograder.storage import compute_digest

BATCH_SIZE = 500  # students in memory at once
ROW_DECODER = msgspec.json.Decoder(Row)

_DUPLICATES = (
    select(
        schema.PossibleDuplicate.student_id,
        schema.Student.id,
        schema.Student.key,
        schema.Student.status,
    )
    .join(schema.Student, schema.Student.id == schema.PossibleDuplicate.other_id)
    .where(
        schema.PossibleDuplicate.student_id.in_(STUDENT_IDS), schema.Student.canonical_id.is_(None)
    )
    .order_by(schema.Student.id)
)
_LAB_PLATFORMS = select(
    schema.Lab.id,
    schema.Worksheet.platform,
    exists().where(schema.Attempt.lab_id == schema.Lab.id, schema.Attempt.platform == "canvas"),
).outerjoin(schema.Worksheet, schema.Worksheet.lab_id == schema.Lab.id)
_CACHED_ROWS = select(schema.Grade.student_id, schema.Grade.lab_id, schema.Grade.row).where(
    schema.Grade.student_id.in_(STUDENT_IDS), schema.Grade.lab_id.in_(LAB_IDS)
)
_SCORE_CHANGES = (
    select(schema.ScoreChange.__table__)
    .where(schema.ScoreChange.student_id.in_(STUDENT_IDS), schema.ScoreChange.lab_id.in_(LAB_IDS))
    .order_by(schema.ScoreChange.id)
)

type Rows = dict[tuple[int, int], Row]  # by student id and lab id


def refresh_rows(
    session: Session,
    cause: str,
    student_ids: Collection[int] | None = None,
    lab_ids: Collection[int] | None = None,
    *,
    is_grading_run: bool = False,
) -> list[RowChange]:
    """Recompute the rows of these students in these labs, by default all. Returns new scores.

    All labs are included under a policy by which a change in one can change the others.
    """
    changes = []
    for students, labs, rows in generate_rows(session, student_ids, lab_ids):
        changes += _save_rows(session, students, labs, rows, cause, is_grading_run)
    return changes


def generate_rows(
    session: Session, student_ids: Collection[int] | None, lab_ids: Collection[int] | None
) -> Iterator[tuple[list[Student], dict[int, GradebookSettings], Rows]]:
    """Compute rows in batches, without storing them."""
    labs = load_settings(session)
    if lab_ids is not None and not any(item.depends_on_other_labs for item in labs.values()):
        labs = {lab_id: settings for lab_id, settings in labs.items() if lab_id in lab_ids}
    statement = select(CANONICAL_ID)
    if student_ids is not None:
        statement = statement.where(schema.Student.id.in_(student_ids))
    canonical_ids = sorted(set(session.scalars(statement)))
    for batch in itertools.batched(canonical_ids, BATCH_SIZE, strict=False):
        students = list(load_students(session, batch).values())
        yield students, labs, _compute_rows(session, students, labs)


def _compute_rows(
    session: Session, students: list[Student], labs: dict[int, GradebookSettings]
) -> Rows:
    inputs = load_inputs(session, students, labs)
    duplicate_keys = _load_duplicate_keys(session, [student.id for student in students], labs)
    contexts = _load_export_contexts(session, inputs)
    rows = {}
    for student in students:
        own_rows, used_slip_days = {}, 0
        for lab_id, settings in labs.items():  # in order of due date
            if _has_row(item := inputs[student.id, lab_id]):
                row, candidates = compute_row(item, settings.policy.slip_days - used_slip_days)
                used_slip_days += row.slip_days_used
                keys = duplicate_keys[student.id, lab_id]
                flags = create_row_flags(row, candidates, item, keys, contexts[lab_id])
                own_rows[lab_id] = replace(row, flags=flags)
        if own_rows and student.is_in_term:
            _add_term_results(own_rows, labs)
        for lab_id, row in own_rows.items():
            item = inputs[student.id, lab_id]
            content = msgspec.json.encode([row, item.attempts, item.summaries, item.decisions])
            rows[student.id, lab_id] = replace(row, digest=compute_digest([content])[:16])
    return rows


def _add_term_results(rows: dict[int, Row], labs: dict[int, GradebookSettings]) -> None:
    """Record in one student's `rows` which labs are dropped, and their letter, for feedback."""
    last_id = list(rows)[-1]
    if (policy := labs[last_id].term) == TermPolicy():
        return
    scores = {labs[i].lab.name: LabScore(0, row.status, row.score) for i, row in rows.items()}
    term_row = TermRow("", Person(), scores=scores)
    add_total(
        term_row, [create_term_lab(item, item.policy.weight) for item in labs.values()], policy
    )
    for lab_id, row in rows.items():
        is_dropped = labs[lab_id].lab.name in term_row.dropped_labs
        letter = term_row.letter if lab_id == last_id else ""
        rows[lab_id] = replace(row, is_dropped_lab=is_dropped, letter=letter)


def _has_row(inputs: RowInputs) -> bool:
    student = inputs.student
    if inputs.attempts or (student.status in ROSTER_STATUSES and student.role == "student"):
        return True
    # An unassigned row is only its uploads, so it goes when they have all been assigned.
    kinds = {d.kind for d in inputs.decisions if not (d.undone_at or d.rule_id)}
    return student.status != "unassigned" and not kinds <= {*OWNERSHIP_KINDS, "dismissal"}


def _load_duplicate_keys(
    session: Session, student_ids: list[int], lab_ids: Collection[int]
) -> dict[tuple[int, int], list[str]]:
    """By student id and lab id, who may be the same person."""
    keys: dict[tuple[int, int], list[str]] = defaultdict(list)
    if not (pairs := session.execute(_DUPLICATES, {"student_ids": student_ids}).all()):
        return keys
    other_ids = {other_id for _, other_id, _, _ in pairs}
    dismissals = select(schema.Decision.student_id, schema.Decision.lab_id).where(
        schema.Decision.student_id.in_(other_ids)
    )
    dismissed = set(session.execute(dismissals.filter_by(kind="dismissal", undone_at=None)))
    uploads = select(schema.AttemptOwner.student_id, schema.Attempt.lab_id).join(schema.Attempt)
    submitted = set(session.execute(uploads.where(schema.AttemptOwner.student_id.in_(other_ids))))
    for (student_id, other_id, key, status), lab_id in itertools.product(pairs, lab_ids):
        is_absent = status == "unassigned" and (other_id, lab_id) not in submitted
        if not is_absent and (other_id, lab_id) not in dismissed:
            keys[student_id, lab_id].append(key)
    return keys


def _load_export_contexts(
    session: Session, inputs: dict[tuple[int, int], RowInputs]
) -> dict[int, ExportContext]:
    identifiers = defaultdict(list)  # of the rows whose grade on the platform may conflict
    for (_, lab_id), item in inputs.items():
        if item.worksheet_entry and item.worksheet_entry.grade:
            identifiers[lab_id].append(item.worksheet_entry.identifier)
    grades = {i: load_replaceable_grades(session, i, values) for i, values in identifiers.items()}
    return {
        lab_id: ExportContext(platform, has_canvas_uploads, grades.get(lab_id, {}))
        for lab_id, platform, has_canvas_uploads in session.execute(_LAB_PLATFORMS)
    }


def load_cached_rows(session: Session, students: list[Student], lab_ids: Collection[int]) -> Rows:
    """The stored rows of `students`, and of those who were merged into them since."""
    member_ids = [member_id for student in students for member_id in student.member_ids]
    found = session.execute(_CACHED_ROWS, {"student_ids": member_ids, "lab_ids": list(lab_ids)})
    return {(student_id, lab_id): ROW_DECODER.decode(row) for student_id, lab_id, row in found}


def find_old_row(old_rows: Rows, student: Student, lab_id: int) -> Row | None:
    return next(filter(None, (old_rows.get((i, lab_id)) for i in student.member_ids)), None)


def load_history(
    session: Session, students: Collection[Student], lab_ids: Collection[int]
) -> dict[tuple[int, int], list[ScoreRecord]]:
    """By student id and lab id, oldest first."""
    canonical_ids = {member_id: s.id for s in students for member_id in s.member_ids}
    parameters = {"student_ids": list(canonical_ids), "lab_ids": list(lab_ids)}
    history = defaultdict(list)
    for row in session.execute(_SCORE_CHANGES, parameters):
        record = msgspec.convert(row._asdict(), ScoreRecord)
        history[canonical_ids[row.student_id], row.lab_id].append(record)
    return history


def _save_rows(
    session: Session,
    students: list[Student],
    labs: Mapping[int, GradebookSettings],
    rows: Rows,
    cause: str,
    is_grading_run: bool,
) -> list[RowChange]:
    old_rows = load_cached_rows(session, students, labs)
    removed_keys = old_rows.keys() - rows.keys()
    for student_id, lab_id in removed_keys:
        session.execute(delete(schema.Grade).filter_by(student_id=student_id, lab_id=lab_id))
    changed_rows = {key: row for key, row in rows.items() if row != old_rows.get(key)}
    if changed_lab_ids := {lab_id for _, lab_id in (*changed_rows, *removed_keys)}:
        changed_labs = update(schema.Lab).where(schema.Lab.id.in_(changed_lab_ids))
        session.execute(changed_labs.values(revision=schema.Lab.revision + 1))
    if not changed_rows:
        return []
    history, now = load_history(session, students, changed_lab_ids), get_current_time()
    grades, score_changes, changes = [], [], []
    for (student_id, lab_id), row in changed_rows.items():
        values: dict[str, object] = {"student_id": student_id, "lab_id": lab_id}
        values |= {"status": row.status, "score": row.score}
        attempt_id = row.attempt.id if row.attempt else None
        grade = {"attempt_id": attempt_id, "is_flagged": bool(row.flags), "typed_id": row.typed_id}
        grades.append(values | grade | {"row": msgspec.json.encode(row)})
        old_row = find_old_row(old_rows, row.student, lab_id)
        if old_row and not has_equal_scores(old_row, row):
            changes.append(RowChange(labs[lab_id].lab.name, old_row, row))
        records = history[student_id, lab_id]
        if not (records and has_equal_scores(records[-1], row)):
            is_regrade = (
                is_grading_run
                and old_row
                and is_regraded(old_row, row)
                and not _is_slip_day_change(old_row, row)
            )
            values |= {"recorded_at": now, "question_scores": row.question_scores}
            score_changes.append(values | {"cause": REGRADE_CAUSE if is_regrade else cause})
    connection = session.connection()
    connection.execute(insert(schema.Grade).prefix_with("OR REPLACE"), grades)
    if score_changes:
        connection.execute(insert(schema.ScoreChange), score_changes)
    return changes


def _is_slip_day_change(old_row: Row, row: Row) -> bool:
    """Whether only the available slip days changed, as after a late upload to an earlier lab."""
    is_equal = (old_row.question_scores, old_row.late_days) == (row.question_scores, row.late_days)
    return is_equal and old_row.slip_days_used != row.slip_days_used


def is_regraded(old_row: Row, row: Row) -> bool:
    """Whether work that had a score was scored again, and not replaced by a new attempt."""
    if not (old_row.attempt and row.attempt) or old_row.automatic_score is None:
        return False
    is_same_work = (
        old_row.attempt.id == row.attempt.id or old_row.attempt_count == row.attempt_count
    )
    return is_same_work and "dropped" not in (old_row.status, row.status)
