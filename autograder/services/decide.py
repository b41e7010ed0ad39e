"""Record and undo decisions about a student. `key` is a STUDENT argument of the commands.

Each function is one transaction: it raises `UserError` and stores nothing if a value is invalid.
The caller then writes the exports.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from autograder.errors import ConfirmationError, UserError
from autograder.gradebook import schema
from autograder.gradebook.answer_index import reindex_answers
from autograder.gradebook.attempts import convert_attempt
from autograder.gradebook.decisions import create_decision
from autograder.gradebook.flags import get_baseline_points
from autograder.gradebook.inputs import RowInputs, load_inputs
from autograder.gradebook.owners import get_source_label
from autograder.gradebook.points import format_score, round_points
from autograder.gradebook.records import (
    MARK_KINDS,
    OWNERSHIP_KINDS,
    ROSTER_STATUSES,
    Row,
    RowChange,
)
from autograder.gradebook.registry import Registry
from autograder.gradebook.rows import refresh_rows
from autograder.gradebook.store import Gradebook
from autograder.gradebook.students import get_student, set_merge_target
from autograder.gradebook.times import format_time, get_current_time, parse_time
from autograder.gradebook.validation import get_question_id, validate_text
from autograder.intake.people import get_default_key
from autograder.services.roster import refresh_students
from autograder.services.rules import apply_rules

MAX_EXTENSION = timedelta(days=300)  # a longer one has a mistyped year
MAX_EXTRA_CREDIT_POINTS = 1_000_000
STATUS_PRECEDENCE = ("unassigned", "unlisted", "dropped", "enrolled")


@dataclass(frozen=True)
class Outcome:
    numbers: list[int] = field(default_factory=list)  # of the decisions; empty if nothing changed
    changes: list[RowChange] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Subject:
    """The student whom a decision is about, in an open transaction."""

    gradebook: Gradebook
    session: Session
    row: Row
    inputs: RowInputs

    @classmethod
    def load(cls, gradebook: Gradebook, session: Session, key: str) -> Subject:
        student = get_student(session, key)
        labs = {gradebook.lab_id: gradebook.get_settings()}
        (inputs,) = load_inputs(session, [student], labs).values()
        if student.status == "unassigned":
            return cls(gradebook, session, gradebook.get_row(key), inputs)
        row = gradebook.find_row(student.id) or Row(student, "missing")
        return cls(gradebook, session, row, inputs)

    def add_decision(
        self, kind: schema.DecisionKind, author: str, reason: str, **values: Any
    ) -> Outcome:
        """Store a decision with these columns, unless an equal one is in effect."""
        validate_text("author", author)
        validate_text("reason", reason, is_required=kind not in ("comment", *MARK_KINDS))
        row, session = self.row, self.session
        compared = values | {"kind": kind, "reason": reason, "rule_id": None}
        for decision in self.inputs.decisions if kind != "rubric_mark" else ():
            is_equal = all(getattr(decision, name) == value for name, value in compared.items())
            if is_equal and decision.id in row.decision_ids:
                return Outcome()
        values.setdefault("attempt_id", row.attempt.id if row.attempt else None)
        student_ids = {row.student.id}
        if kind in MARK_KINDS:
            student_ids |= _list_owner_ids(session, values["attempt_id"])
        else:
            values["student_id"] = row.student.id
        if kind == "dismissal":
            student_ids |= _list_duplicate_ids(session, student_ids)
        lab_id = self.gradebook.lab_id
        number = create_decision(session, lab_id, kind, author, reason, **values).number
        changes = refresh_rows(session, f"decision {number} by {author}", student_ids, [lab_id])
        return Outcome([number], changes)


def _list_owner_ids(session: Session, attempt_id: int | None) -> set[int]:
    owners = select(schema.AttemptOwner.student_id).filter_by(attempt_id=attempt_id)
    return set(session.scalars(owners))


def _list_duplicate_ids(session: Session, student_ids: set[int]) -> set[int]:
    pair = schema.PossibleDuplicate
    return set(session.scalars(select(pair.other_id).where(pair.student_id.in_(student_ids))))


def override_points(
    gradebook: Gradebook,
    key: str,
    question: str | None,
    points: float,
    *,
    reason: str,
    author: str,
    is_extra_credit: bool = False,
) -> Outcome:
    """Set the points of `question`, or of the total. A manual question's are the group's mark."""
    with gradebook.transaction() as session:
        subject = Subject.load(gradebook, session, key)
        row, inputs, settings = subject.row, subject.inputs, subject.inputs.settings
        question_id = get_question_id(settings, question) if question is not None else None
        maximum = settings.get_max_points(question) if question else settings.lab.max_score
        if (
            not 0
            <= round_points(points)
            <= (MAX_EXTRA_CREDIT_POINTS if is_extra_credit else maximum)
        ):
            advice = (
                " Add --extra-credit to give more."
                if points > maximum and not is_extra_credit
                else ""
            )
            raise UserError(
                f"{points:g} points is out of range: {question or 'the total'} takes 0 to "
                f"{format_score(maximum)}.{advice}"
            )
        if question and row.automatic_score is None:
            raise UserError(
                f"{row.key!r} has no graded submission, so {question} cannot be overridden. "
                "Override the total instead."
            )
        outcome = subject.add_decision(
            "mark" if question in settings.lab.manual_questions else "override",
            author,
            reason,
            question_id=question_id,
            points=points,
            attempt_id=row.attempt.id if row.attempt else None,
            max_points=settings.get_max_points(question),
            baseline_points=get_baseline_points(row, inputs, question),
        )
    outcome.notes.extend(_describe_precedence(subject, question))
    return outcome


def _describe_precedence(subject: Subject, question: str | None) -> list[str]:
    row = subject.row
    if row.status in ("excused", "dropped"):
        return [f"{row.key} is {row.status}, which takes precedence: they have no score."]
    return [
        f"Decision {decision.number} sets the total, and takes precedence."
        for decision in subject.inputs.decisions
        if question and decision.id in row.decision_ids
        if decision.kind == "override" and not decision.question
    ]


def extend_due_date(
    gradebook: Gradebook, key: str, due: str, *, reason: str, author: str
) -> Outcome:
    with gradebook.transaction() as session:
        subject = Subject.load(gradebook, session, key)
        policy = subject.inputs.settings.policy
        time = parse_time(due, policy.timezone)
        if (
            deadline := policy.due or policy.closes
        ) and not deadline <= time <= deadline + MAX_EXTENSION:
            relation = "before" if time < deadline else f"over {MAX_EXTENSION.days} days after"
            raise UserError(
                f"The extension to {due!r} is {relation} the lab's deadline, "
                f"{format_time(deadline, policy.timezone)}. Check its date and year."
            )
        outcome = subject.add_decision("extension", author, reason, due=time)
        closed_ids = Subject.load(gradebook, session, key).row.closed_attempt_ids
    outcome.notes.extend(
        f"Attempt {number} does not count: it arrived after the extension, at "
        f"{format_time(attempt.submitted_at, policy.timezone)}."
        for number, attempt in enumerate(subject.inputs.attempts, 1)
        if attempt.id in closed_ids and attempt.submitted_at
    )
    return outcome


def excuse_student(gradebook: Gradebook, key: str, *, reason: str, author: str) -> Outcome:
    with gradebook.transaction() as session:
        subject = Subject.load(gradebook, session, key)
        is_stray = subject.row.student.status not in ROSTER_STATUSES and subject.inputs.attempts
        return subject.add_decision("dismissal" if is_stray else "excusal", author, reason)


def add_comment(
    gradebook: Gradebook, key: str, question: str | None, text: str, *, author: str
) -> Outcome:
    validate_text("comment", text)
    with gradebook.transaction() as session:
        subject = Subject.load(gradebook, session, key)
        question_id = get_question_id(subject.inputs.settings, question) if question else None
        return subject.add_decision("comment", author, "", question_id=question_id, text=text)


def choose_attempt(
    gradebook: Gradebook, key: str, number: int, *, reason: str, author: str
) -> Outcome:
    """`number` counts the student's attempts from 1, oldest first."""
    with gradebook.transaction() as session:
        subject = Subject.load(gradebook, session, key)
        ids = [attempt.id for attempt in subject.inputs.attempts]
        if not 1 <= number <= len(ids):
            valid_range = f"1 to {len(ids)}" if ids else "none"
            raise UserError(f"{key!r} has no attempt {number}. Theirs are: {valid_range}.")
        if ids[number - 1] in subject.row.closed_attempt_ids:
            raise UserError(
                f"Attempt {number} arrived after the lab closed. Give an extension first."
            )
        values = {"attempt_id": ids[number - 1], "newest_attempt_id": max(ids)}
        return subject.add_decision("choice", author, reason, **values)


def merge_students(
    gradebook: Gradebook,
    key: str,
    target_key: str,
    *,
    reason: str,
    author: str,
    is_confirmed: bool = False,
) -> Outcome:
    """Join two students in every lab. The roster's key and name remain, else the target's."""
    validate_text("author", author)
    validate_text("reason", reason)
    with gradebook.transaction() as session:
        source, target = sorted(
            (get_student(session, key), get_student(session, target_key)),
            key=lambda student: STATUS_PRECEDENCE.index(student.status),
        )
        if source.id == target.id:
            return Outcome()
        if source.status == "enrolled" and not is_confirmed:
            names = (
                f"{s.key} ({s.person.name})" if s.person.name else s.key for s in (source, target)
            )
            raise ConfirmationError(
                f"{' and '.join(names)} are both on the roster. Merging makes them one student, "
                "in every lab."
            )
        set_merge_target(
            session, *(session.get_one(schema.Student, s.id) for s in (source, target))
        )
        ids = {"student_id": source.id, "target_student_id": target.id}
        number = create_decision(session, gradebook.lab_id, "merge", author, reason, **ids).number
        changes = refresh_students(session, set(ids.values()), None, f"merge by {author}")
    return Outcome([number], changes, [f"{source.key} is now part of {target.key}, in every lab."])


def undo_decisions(gradebook: Gradebook, numbers: Iterable[int], *, author: str) -> Outcome:
    validate_text("author", author)
    with gradebook.transaction() as session:
        undone, student_ids = [], set()
        notes = []
        last_number = session.get_one(schema.Lab, gradebook.lab_id).last_decision_number
        statement = select(schema.Decision).filter_by(lab_id=gradebook.lab_id)
        for number in sorted(set(numbers), reverse=True):
            is_valid = 1 <= number <= last_number
            if not (is_valid and (decision := session.scalar(statement.filter_by(number=number)))):
                valid_range = f"1 to {last_number}" if last_number else "none"
                raise UserError(f"No decision {number}; {gradebook.lab_name} has {valid_range}.")
            if decision.undone_at:
                notes.append(f"Decision {number} was already undone.")
            else:
                notes.append(_describe_undo(session, decision))
                decision.undone_at, decision.undone_by = get_current_time(), author
                if decision.kind == "merge":
                    set_merge_target(
                        session, session.get_one(schema.Student, decision.student_id), None
                    )
                elif decision.kind == "assignment":
                    _undo_assignment(session, decision)
                student_ids |= set(filter(None, (decision.student_id, decision.target_student_id)))
                student_ids |= _list_owner_ids(session, decision.attempt_id)
                undone.append(decision)
        cause = f"undo of decision{f' {undone[0].number}' if len(undone) == 1 else 's'} by {author}"
        if any(decision.kind in OWNERSHIP_KINDS for decision in undone):
            apply_rules(gradebook)
            changes = refresh_students(session, student_ids, None, cause)
        else:
            student_ids |= _list_duplicate_ids(session, student_ids)
            changes = refresh_rows(session, cause, student_ids, [gradebook.lab_id])
    return Outcome([decision.number for decision in undone], changes, notes)


def _describe_undo(session: Session, decision: schema.Decision) -> str:
    """Names the students, since each lab has its own decision with this number."""
    student_ids = [i for i in (decision.student_id, decision.target_student_id) if i]
    keys = [
        session.get_one(schema.Student, student_id).key
        for student_id in student_ids or sorted(_list_owner_ids(session, decision.attempt_id))
    ]
    kind = decision.kind.replace("_", " ")
    return f"Undid decision {decision.number}: {decision.author}'s {kind} for {', '.join(keys)}."


def _undo_assignment(session: Session, decision: schema.Decision) -> None:
    """The attempt returns to its last owner, or else to a row of its own."""
    attempt = session.get_one(schema.Attempt, decision.attempt_id)
    owners = [owner for owner in attempt.owners if owner.student_id == decision.target_student_id]
    if not owners:
        raise UserError(
            f"The upload of decision {decision.number} has been assigned again. Undo that first."
        )
    attempt.owners.remove(owners[0])
    previous_id = decision.student_id
    if not (previous_id or attempt.owners):
        registry, (person, *_) = Registry(session, attempt.lab_id), convert_attempt(attempt).people
        label = get_source_label(attempt.source, attempt.platform)
        student = registry.create_student(get_default_key(person), person, "unassigned", label)
        student.conflict = "its assignment was undone"
        session.flush()
        previous_id = student.id
    if previous_id:
        attempt.owners.append(schema.AttemptOwner(student_id=previous_id))


def rename_question(gradebook: Gradebook, old_name: str, name: str, *, author: str) -> Outcome:
    """Give the question `name` the decisions, rubric and answers that wait under `old_name`."""
    with gradebook.transaction() as session:
        question_id = get_question_id(gradebook.get_settings(), name)
        statement = select(schema.Question).filter_by(lab_id=gradebook.lab_id, is_active=False)
        removed = {
            item.name: item for item in session.scalars(statement.order_by(schema.Question.id))
        }
        if not (old_question := removed.get(old_name)):
            advice = f"Those are: {', '.join(removed)}." if removed else "None is left to rename."
            raise UserError(
                f"{old_name!r} is not a question that {gradebook.lab_name} used to have. {advice}"
            )
        rubrics = select(schema.Rubric.id).filter_by(question_id=question_id)
        old_rubrics = select(schema.Rubric.id).filter_by(question_id=old_question.id)
        if session.scalar(rubrics) and session.scalar(old_rubrics):
            raise UserError(f"{old_name} and {name} each have a rubric, so they cannot be joined.")
        for table in (schema.Decision, schema.Rule, schema.Rubric, schema.KeptScore):
            moved = update(table).filter_by(question_id=old_question.id).prefix_with("OR REPLACE")
            session.execute(moved.values(question_id=question_id))
        for attempt in session.scalars(select(schema.Attempt).filter_by(lab_id=gradebook.lab_id)):
            attempt.extracted_questions = {
                key: question_id if value == old_question.id else value
                for key, value in attempt.extracted_questions.items()
            }
        session.delete(old_question)
        reindex_answers(gradebook)
        cause = f"rename of {old_name} by {author}"
        return Outcome(changes=refresh_rows(session, cause, None, [gradebook.lab_id]))
