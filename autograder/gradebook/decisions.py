"""Store and read decisions."""

import functools
import math
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any

import msgspec
from msgspec.structs import replace
from sqlalchemy import Executable, and_, bindparam, or_, select
from sqlalchemy.orm import Session

from autograder.gradebook import schema
from autograder.gradebook.database import STUDENT_IDS
from autograder.gradebook.records import MARK_KINDS, Decision, GradebookSettings
from autograder.gradebook.times import get_current_time

_MARK_ITEMS = (
    select(schema.MarkItem.decision_id, schema.RubricItem.text, schema.RubricItem.points)
    .join(schema.RubricItem)
    .where(schema.MarkItem.decision_id.in_(bindparam("ids")))
    .order_by(schema.RubricItem.position)
)
_KEPT_SCORES = (
    select(schema.KeptScore.decision_id, schema.Question.name, schema.KeptScore.points)
    .join(schema.Question)
    .where(schema.KeptScore.decision_id.in_(bindparam("ids")))
)


def create_decision(
    session: Session,
    lab_id: int,
    kind: schema.DecisionKind,
    author: str,
    reason: str,
    **values: Any,
) -> schema.Decision:
    """`values` are other columns of the decision. Call `refresh_rows` in the same transaction."""
    lab = session.get_one(schema.Lab, lab_id)
    lab.last_decision_number += 1
    decision = schema.Decision(
        lab_id=lab_id,
        number=lab.last_decision_number,
        kind=kind,
        author=author,
        reason=reason,
        created_at=get_current_time(),
        **values,
    )
    session.add(decision)
    return decision


@functools.cache
def _build_statement() -> Executable:
    table = schema.Decision
    is_their_mark = and_(table.attempt_id.in_(bindparam("attempt_ids")), table.kind.in_(MARK_KINDS))
    return (
        select(
            *table.__table__.columns,
            schema.Question.name.label("question"),
            schema.Rule.code_digest.label("rule_code_digest"),
            schema.Rubric.base_points,
        )
        .outerjoin(schema.Question, table.question_id == schema.Question.id)
        .outerjoin(schema.Rubric, table.question_id == schema.Rubric.question_id)
        .outerjoin(schema.Rule, table.rule_id == schema.Rule.id)
        .where(
            or_(
                table.student_id.in_(STUDENT_IDS),
                table.target_student_id.in_(STUDENT_IDS),
                is_their_mark,
            )
        )
        .order_by(table.id)
    )


def load_decisions(
    session: Session,
    student_ids: Collection[int],
    attempt_ids: Collection[int],
    labs: Mapping[int, GradebookSettings],
) -> list[tuple[int, int | None, Decision]]:
    """The decisions about these students, and the marks of these attempts, oldest first.

    Each comes after the ids of its lab and of its target student.
    """
    parameters = {"student_ids": list(student_ids), "attempt_ids": list(attempt_ids)}
    rows = [row for row in session.execute(_build_statement(), parameters) if row.lab_id in labs]
    items = _load_mark_items(session, [row.id for row in rows if row.kind == "rubric_mark"])
    kept_scores = _load_kept_scores(session, [row.id for row in rows if row.kind == "kept_score"])
    decisions = []
    for row in rows:
        decision = msgspec.convert(row._asdict(), Decision)
        maximum = labs[row.lab_id].lab.points.get(row.question, math.inf)
        if row.kind == "rubric_mark":
            parts = [row.base_points or 0, row.points, *(points for _, points in items[row.id])]
            texts = [f"{text} ({points:+g})" for text, points in items[row.id]] + [row.reason]
            points = min(max(math.fsum(parts), 0), maximum)
            decision = replace(decision, points=points, reason="; ".join(filter(None, texts)))
        elif row.kind == "kept_score":
            decision = replace(decision, kept_scores=kept_scores[row.id])
        decisions.append((row.lab_id, row.target_student_id, decision))
    return decisions


def _load_mark_items(session: Session, ids: list[int]) -> dict[int, list[tuple[str, float]]]:
    items = defaultdict(list)
    for decision_id, text, points in session.execute(_MARK_ITEMS, {"ids": ids}) if ids else ():
        items[decision_id].append((text, points))
    return items


def _load_kept_scores(session: Session, ids: list[int]) -> dict[int, dict[str, float]]:
    scores: dict[int, dict[str, float]] = defaultdict(dict)
    for decision_id, name, points in session.execute(_KEPT_SCORES, {"ids": ids}) if ids else ():
        scores[decision_id][name] = points
    return scores
