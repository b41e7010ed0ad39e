"""Store and read decisions."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any

import msgspec
from msgspec.structs import replace
from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from autograder.gradebook import schema
from autograder.gradebook.records import Decision, GradebookSettings
from autograder.gradebook.times import get_current_time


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


def load_decisions(
    session: Session, condition: ColumnElement[bool], labs: Mapping[int, GradebookSettings]
) -> list[tuple[int, int | None, Decision]]:
    """The lab id, target student id and record of each decision of `labs`, oldest first."""
    table = schema.Decision
    statement = (
        select(
            *table.__table__.columns,
            schema.Question.name.label("question"),
            schema.Rule.code_digest.label("rule_code_digest"),
            schema.Rubric.base_points,
        )
        .outerjoin(schema.Question, table.question_id == schema.Question.id)
        .outerjoin(schema.Rubric, table.question_id == schema.Rubric.question_id)
        .outerjoin(schema.Rule, table.rule_id == schema.Rule.id)
        .where(condition)
        .order_by(table.id)
    )
    rows = [row for row in session.execute(statement) if row.lab_id in labs]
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


def _load_mark_items(session: Session, ids: Collection[int]) -> dict[int, list[tuple[str, float]]]:
    items, item = defaultdict(list), schema.RubricItem
    statement = select(schema.MarkItem.decision_id, item.text, item.points).join(item)
    statement = statement.where(schema.MarkItem.decision_id.in_(ids)).order_by(item.position)
    for decision_id, text, points in session.execute(statement) if ids else ():
        items[decision_id].append((text, points))
    return items


def _load_kept_scores(session: Session, ids: Collection[int]) -> dict[int, dict[str, float]]:
    scores: dict[int, dict[str, float]] = defaultdict(dict)
    table = schema.KeptScore
    statement = select(table.decision_id, schema.Question.name, table.points).join(schema.Question)
    statement = statement.where(table.decision_id.in_(ids))
    for decision_id, name, points in session.execute(statement) if ids else ():
        scores[decision_id][name] = points
    return scores
