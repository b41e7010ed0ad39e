"""Load everything that some students' rows are computed from, and nothing about the others."""

import functools
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

import msgspec
from msgspec.structs import replace
from sqlalchemy import Executable, func, select
from sqlalchemy.orm import Session, aliased

from autograder.analysis.answers import extract_answers
from autograder.gradebook import schema
from autograder.gradebook.database import LAB_IDS, STUDENT_IDS
from autograder.gradebook.decisions import load_decisions
from autograder.gradebook.records import (
    MARK_KINDS,
    POINTS_KINDS,
    Attempt,
    Decision,
    GradebookSettings,
    ResultSummary,
    Student,
)
from autograder.gradebook.results import SUMMARY_DECODER, load_submissions
from autograder.gradebook.times import get_timestamp
from autograder.gradebook.worksheets import ENTRY_DECODER
from autograder.intake.records import WorksheetEntry
from autograder.models import LabInfo, Submission
from autograder.storage import compute_digest

ATTEMPT_COLUMNS = [c for c in schema.Attempt.__table__.columns if c.name != "fixed_result"]
_WORKSHEET_ROWS = (
    select(schema.WorksheetRow.__table__)
    .where(schema.WorksheetRow.student_id.in_(STUDENT_IDS))
    .order_by(schema.WorksheetRow.id)
)


@dataclass
class RowInputs:
    """One student in one lab."""

    student: Student
    settings: GradebookSettings
    attempts: list[Attempt] = field(default_factory=list)  # oldest first
    summaries: dict[int, ResultSummary] = field(default_factory=dict)  # by attempt id
    decisions: list[Decision] = field(default_factory=list)  # oldest first, with undone ones
    worksheet_entry: WorksheetEntry | None = None
    # By attempt id, then by question; "" is the whole submission. Empty with only one submission.
    answer_digests: dict[int, dict[str, str]] = field(default_factory=dict)

    def has_same_answer(self, decision: Decision, attempt: Attempt | None) -> bool:
        """Whether `attempt` holds the answer that the author of `decision` saw."""
        if not attempt or decision.attempt_id == attempt.id:
            return decision.attempt_id == (attempt and attempt.id)
        if not decision.attempt_id or all(a.id != decision.attempt_id for a in self.attempts):
            return False
        seen, current = (self.answer_digests.get(i, {}) for i in (decision.attempt_id, attempt.id))
        name = decision.question or ""
        return seen.get(name, seen.get("")) == current.get(name, current.get(""))


def load_inputs(
    session: Session, students: Collection[Student], labs: Mapping[int, GradebookSettings]
) -> dict[tuple[int, int], RowInputs]:
    """By student id and lab id."""
    inputs = {(s.id, i): RowInputs(s, settings) for s in students for i, settings in labs.items()}
    canonical_ids = {member_id: s.id for s in students for member_id in s.member_ids}
    owners: dict[int, dict[int, RowInputs]] = defaultdict(dict)  # by attempt id and student id
    for member_id, lab_id, attempt, summary in _load_attempts(session, canonical_ids, labs):
        item = inputs[canonical_ids[member_id], lab_id]
        if item.student.id not in owners[attempt.id]:
            owners[attempt.id][item.student.id] = item
            item.attempts.append(attempt)
            if summary:
                item.summaries[attempt.id] = SUMMARY_DECODER.decode(summary)
    for lab_id, target_id, decision in load_decisions(session, canonical_ids, owners, labs):
        if decision.kind in MARK_KINDS:
            student_ids = set(owners[decision.attempt_id or 0])
        else:
            member_ids = canonical_ids.keys() & {decision.student_id, target_id}
            student_ids = {canonical_ids[member_id] for member_id in member_ids}
        for student_id in student_ids:
            inputs[student_id, lab_id].decisions.append(decision)
    for row in session.execute(_WORKSHEET_ROWS, {"student_ids": list(canonical_ids)}):
        if row.lab_id in labs:
            item = inputs[canonical_ids[row.student_id], row.lab_id]
            if not item.worksheet_entry or row.student_id == item.student.id:
                item.worksheet_entry = ENTRY_DECODER.decode(row.entry)
    for item in inputs.values():
        if len(item.attempts) > 1:
            timezone = item.settings.policy.timezone
            item.attempts = _sort_attempts(_copy_times(item.attempts, timezone), timezone)
            _load_answer_digests(session, item)
    return inputs


@functools.cache
def _build_attempts_statement() -> Executable:
    owner, other_owner = schema.AttemptOwner, aliased(schema.AttemptOwner)
    owner_count = select(func.count()).where(other_owner.attempt_id == schema.Attempt.id)
    return (
        select(
            *ATTEMPT_COLUMNS,
            owner_count.scalar_subquery().label("owner_count"),
            owner.student_id,
            schema.AttemptResult.summary,
        )
        .select_from(owner)
        .join(schema.Attempt)
        .outerjoin(schema.AttemptResult)
        # "+ 0" keeps SQLite from choosing the index of `lab_id`, which would read the whole class.
        .where(owner.student_id.in_(STUDENT_IDS), (schema.Attempt.lab_id + 0).in_(LAB_IDS))
        .order_by(owner.attempt_id)
    )


def _load_attempts(
    session: Session, member_ids: Collection[int], lab_ids: Collection[int]
) -> Iterator[tuple[int, int, Attempt, bytes | None]]:
    parameters = {"student_ids": list(member_ids), "lab_ids": list(lab_ids)}
    for row in session.execute(_build_attempts_statement(), parameters):
        yield row.student_id, row.lab_id, msgspec.convert(row._asdict(), Attempt), row.summary


def _copy_times(attempts: list[Attempt], timezone: str) -> list[Attempt]:
    """An attempt with no time takes the earliest time, or the late mark, of an equal one."""
    times = {a.id: get_timestamp(a.submitted_at, timezone) for a in attempts if a.submitted_at}
    timed = sorted((a for a in attempts if a.id in times), key=lambda attempt: times[attempt.id])
    originals = {
        attempt.content_digest: attempt
        for attempt in reversed(timed + [a for a in attempts if a.sequence])
        if attempt.content_digest
    }
    return [
        replace(
            attempt,
            submitted_at=original.submitted_at,
            is_marked_late=original.is_marked_late,
            sequence=original.sequence,
        )
        if not (attempt.submitted_at or attempt.sequence)
        and (original := originals.get(attempt.content_digest))
        else attempt
        for attempt in attempts
    ]


def _sort_attempts(attempts: list[Attempt], timezone: str) -> list[Attempt]:
    """By time or by Canvas's sequence where two attempts have one, else in the order of storing."""

    def is_later(first: Attempt, second: Attempt) -> bool:
        if first.submitted_at and second.submitted_at:
            times = (first.submitted_at, second.submitted_at)
            return get_timestamp(times[0], timezone) > get_timestamp(times[1], timezone)
        return first.sequence > second.sequence > 0

    ordered: list[Attempt] = []
    for attempt in attempts:
        later_indexes = (index for index, other in enumerate(ordered) if is_later(other, attempt))
        ordered.insert(next(later_indexes, len(ordered)), attempt)
    return ordered


def _load_answer_digests(session: Session, item: RowInputs) -> None:
    if any(decision.kind in POINTS_KINDS and not decision.rule_id for decision in item.decisions):
        submissions = load_submissions(session, item.attempts, item.settings.question_ids)
        item.answer_digests = {
            attempt.id: {"": attempt.content_digest or attempt.fingerprint}
            | _compute_answer_digests(submissions.get(attempt.id), item.settings.lab)
            for attempt in item.attempts
        }


def _compute_answer_digests(submission: Submission | None, lab: LabInfo) -> dict[str, str]:
    """Exact, unlike the digests that group answers, which ignore punctuation and names."""
    if not submission:
        return {}
    codes = {name: code.source for name, code in extract_answers(submission.cells, lab).items()}
    answers = {name: msgspec.msgpack.encode(a) for name, a in submission.manual_answers.items()}
    return {name: compute_digest([content]) for name, content in (codes | answers).items()}
