"""Rubrics and marks for manual questions. A mark belongs to an attempt, so a group shares it."""

from collections import Counter
from dataclasses import dataclass

import msgspec
from sqlalchemy import select
from sqlalchemy.orm import Session

from autograder.errors import ConflictError, UserError
from autograder.gradebook import schema
from autograder.gradebook.answer_index import get_answers, get_marking_order
from autograder.gradebook.points import format_score
from autograder.gradebook.records import POINTS_KINDS, Mark, Row, Rubric
from autograder.gradebook.rows import refresh_rows
from autograder.gradebook.store import Gradebook
from autograder.gradebook.validation import get_question_id, validate_text
from autograder.services.decide import Outcome, Subject


@dataclass(frozen=True)
class MarkingEntry:
    """One attempt's answer to a manual question. `row` is that of one of its owners."""

    row: Row
    question: str

    @property
    def points(self) -> float | None:
        return self.row.question_scores.get(self.question)

    @property
    def is_outdated(self) -> bool:
        """Whether the student has submitted another answer since the mark was given."""
        return self.question in self.row.outdated_questions

    @property
    def is_marked(self) -> bool:
        return self.points is not None and not self.is_outdated


@dataclass(frozen=True)
class MarkState:
    mark: Mark | None
    version: str  # changes whenever the rubric, the answer or its mark does


def _find_rubric(session: Session, question_id: int) -> schema.Rubric | None:
    return session.scalar(select(schema.Rubric).filter_by(question_id=question_id))


def get_rubric(gradebook: Gradebook, question: str) -> Rubric:
    with gradebook.transaction(write=False) as session:
        stored = _find_rubric(session, get_question_id(gradebook.get_settings(), question))
        return msgspec.convert(stored, Rubric, from_attributes=True) if stored else Rubric()


def list_marking_entries(gradebook: Gradebook, question: str) -> list[MarkingEntry]:
    """An entry for each counted attempt that answers `question`, with similar ones adjacent."""
    with gradebook.transaction(write=False):
        rows = [row for row in gradebook.list_rows() if row.status not in ("excused", "dropped")]
        answers = get_answers(gradebook, question, rows)
        positions = {digest: i for i, digest in enumerate(get_marking_order(gradebook, question))}
    entries: dict[int, MarkingEntry] = {}
    for row in rows:
        if row.attempt and row.key in answers:
            entry = entries.get(row.attempt.id)
            if not entry or entry.is_marked:  # a group is marked once all its members are
                entries[row.attempt.id] = MarkingEntry(row, question)
    return sorted(
        entries.values(),
        key=lambda e: (positions.get(answers[e.row.key].code_digest, 0), e.row.student.id),
    )


def list_common_comments(gradebook: Gradebook, question: str, count: int) -> list[str]:
    with gradebook.transaction(write=False) as session:
        statement = select(schema.Decision.attempt_id, schema.Decision.reason).filter_by(
            question_id=get_question_id(gradebook.get_settings(), question),
            kind="rubric_mark",
            undone_at=None,
        )
        comments = dict(session.execute(statement.order_by(schema.Decision.id)).all())
    return [text for text, _ in Counter(filter(None, comments.values())).most_common(count)]


def get_mark_state(gradebook: Gradebook, question: str, row: Row) -> MarkState:
    table = schema.Decision
    with gradebook.transaction(write=False) as session:
        question_id = get_question_id(gradebook.get_settings(), question)
        statement = select(table).where(
            table.id.in_(row.decision_ids), table.kind.in_(POINTS_KINDS)
        )
        decisions = [item for item in session.scalars(statement) if item.question_id == question_id]
        rubric, mark = get_rubric(gradebook, question), None
        for decision in decisions:
            base_points = 0 if decision.kind == "rubric_mark" else rubric.base_points
            item_ids = [item.id for item in decision.rubric_items]
            mark = Mark(
                item_ids, (decision.points or 0) - base_points, decision.reason, decision.author
            )
    attempt_id = row.attempt.id if row.attempt else 0
    return MarkState(mark, f"{rubric.version}/{attempt_id}/{decisions[0].id if decisions else 0}")


def save_mark(
    gradebook: Gradebook, question: str, key: str, mark: Mark, seen_version: str | None = None
) -> Outcome:
    """Raises `ConflictError` if `seen_version` is given, and is not the current `MarkState`'s."""
    with gradebook.transaction() as session:
        subject = Subject.load(gradebook, session, key)
        row, settings = subject.row, subject.inputs.settings
        question_id = get_question_id(settings, question)
        if row.automatic_score is None or question not in settings.lab.manual_questions:
            raise UserError(f"{row.key!r} has no answer to mark for {question}.")
        state = get_mark_state(gradebook, question, row)
        if seen_version not in (None, state.version):
            raise _create_mark_conflict(
                gradebook, MarkingEntry(row, question), state, seen_version or ""
            )
        maximum = settings.get_max_points(question)
        if not abs(mark.adjustment) <= maximum:
            raise UserError(f"The adjustment {mark.adjustment:g} exceeds the {maximum:g} points.")
        rubric = _find_rubric(session, question_id)
        items = [item for item in (rubric.items if rubric else []) if item.id in mark.item_ids]
        return subject.add_decision(
            "rubric_mark",
            mark.author,
            mark.comment,
            question_id=question_id,
            points=mark.adjustment,
            max_points=maximum,
            rubric_items=items,
        )


def _create_mark_conflict(
    gradebook: Gradebook, entry: MarkingEntry, state: MarkState, seen_version: str
) -> ConflictError:
    rubric_version, attempt_id, _ = state.version.split("/")
    if not seen_version.startswith(f"{rubric_version}/"):
        author = get_rubric(gradebook, entry.question).author
        return ConflictError(f"{author} has meanwhile changed the rubric. Reload this page.")
    if not seen_version.startswith(f"{rubric_version}/{attempt_id}/"):
        return ConflictError(
            "The student has meanwhile submitted another answer. Reload this page."
        )
    if not (mark := state.mark):
        return ConflictError("The mark has meanwhile been undone. Save again.", state.version)
    comment = f", with the comment {mark.comment!r}" if mark.comment else ""
    return ConflictError(
        f"{mark.author} has meanwhile given this answer {format_score(entry.points)} points"
        f"{comment}. Save again to replace that mark with yours.",
        state.version,
    )


def save_rubric(gradebook: Gradebook, question: str, rubric: Rubric) -> Outcome:
    """Store `rubric`, and rescore every mark. `rubric.version` is the one that its author saw."""
    validate_text("author", rubric.author)
    with gradebook.transaction() as session:
        question_id = get_question_id(gradebook.get_settings(), question)
        if not (stored := _find_rubric(session, question_id)):
            session.add(stored := schema.Rubric(question_id=question_id, version=0, items=[]))
        if stored.version != rubric.version:
            raise ConflictError(
                f"{stored.author} has meanwhile changed the rubric. Open this page in a new tab "
                "to see it, or save again to replace it.",
                str(stored.version),
            )
        old_items, items = {item.id: item for item in stored.items}, []
        for position, edited in enumerate(rubric.items):
            items.append(item := old_items.pop(edited.id, None) or schema.RubricItem())
            item.position, item.text, item.points = position, edited.text, edited.points
        stored.items, stored.base_points = items, rubric.base_points
        stored.author, stored.version = rubric.author, stored.version + 1
        owner, decision = schema.AttemptOwner, schema.Decision
        owners = select(owner.student_id).join(decision, decision.attempt_id == owner.attempt_id)
        student_ids = set(session.scalars(owners.where(decision.question_id == question_id)))
        cause = f"rubric edit by {rubric.author}"
        return Outcome(changes=refresh_rows(session, cause, student_ids, [gradebook.lab_id]))
