"""Rules that give one comment or score to every answer in a group, late arrivals included."""

from collections import Counter

import msgspec
from sqlalchemy import exists, select, update
from sqlalchemy.orm import Session

from autograder.errors import ConflictError
from autograder.gradebook import schema
from autograder.gradebook.decisions import create_decision
from autograder.gradebook.records import Row
from autograder.gradebook.rows import refresh_rows
from autograder.gradebook.store import Gradebook
from autograder.gradebook.times import get_current_time
from autograder.gradebook.validation import get_question_id, validate_text


class GroupRule(msgspec.Struct):
    behaviour: str
    code_digest: str | None  # None: every variant of the code
    comment: str
    points: float | None  # None: the score is unchanged
    author: str
    id: int = 0
    applied_count: int = 0  # students for whom it is in effect
    superseded_count: int = 0  # members who have a more specific decision


def list_rules(gradebook: Gradebook, question: str, rows: list[Row]) -> list[GroupRule]:
    """The rules in effect for `question`, oldest first, with their counts among `rows`."""
    decision = schema.Decision
    with gradebook.transaction(write=False) as session:
        question_id = get_question_id(gradebook.get_settings(), question)
        statement = select(schema.Rule).filter_by(question_id=question_id, is_removed=False)
        stored = list(session.scalars(statement.order_by(schema.Rule.id)))
        columns = select(decision.id, decision.rule_id, decision.attempt_id)
        decisions = session.execute(columns.where(decision.rule_id.in_(r.id for r in stored))).all()
    effective_ids = {decision_id for row in rows for decision_id in row.decision_ids}
    counted_ids = {row.attempt.id for row in rows if row.attempt}
    counts = Counter(
        (rule_id, decision_id in effective_ids)
        for decision_id, rule_id, attempt_id in decisions
        if attempt_id in counted_ids
    )
    rules = msgspec.convert(stored, list[GroupRule], from_attributes=True)
    for rule in rules:
        rule.applied_count, rule.superseded_count = counts[rule.id, True], counts[rule.id, False]
    return rules


def save_rule(gradebook: Gradebook, question: str, rule: GroupRule, replaced_id: int) -> GroupRule:
    """Store and apply `rule`, and return it with its counts.

    `replaced_id` is the id of the rule with the same scope that the author saw, or 0. Raises
    `ConflictError` if another one is in effect.
    """
    validate_text("author", rule.author)
    with gradebook.transaction() as session:
        scope = {
            "question_id": get_question_id(gradebook.get_settings(), question),
            "behaviour": rule.behaviour,
            "code_digest": rule.code_digest,
        }
        existing = session.scalar(select(schema.Rule).filter_by(**scope, is_removed=False))
        if existing and existing.id != replaced_id:
            points = "" if existing.points is None else f" and {existing.points:g} points"
            raise ConflictError(
                f"{existing.author} has meanwhile given this group the comment "
                f"{existing.comment!r}{points}. Save again to replace that.",
                str(existing.id),
            )
        student_ids = _withdraw_rule(session, existing, rule.author) if existing else set()
        session.add(
            schema.Rule(**scope, comment=rule.comment, points=rule.points, author=rule.author)
        )
        student_ids |= apply_rules(gradebook)
        refresh_rows(session, f"group rule by {rule.author}", student_ids, [gradebook.lab_id])
        return list_rules(gradebook, question, gradebook.list_rows())[-1]


def remove_rule(gradebook: Gradebook, question: str, rule_id: int, author: str) -> None:
    with gradebook.transaction() as session:
        question_id = get_question_id(gradebook.get_settings(), question)
        rule = session.get(schema.Rule, rule_id)
        if not rule or rule.is_removed or rule.question_id != question_id:
            raise ConflictError(
                "This rule has meanwhile been replaced or removed. Reload the page."
            )
        student_ids = _withdraw_rule(session, rule, author)
        refresh_rows(session, f"rule removed by {author}", student_ids, [gradebook.lab_id])


def _withdraw_rule(session: Session, rule: schema.Rule, author: str) -> set[int]:
    rule.is_removed = True
    statement = update(schema.Decision).filter_by(rule_id=rule.id, undone_at=None)
    statement = statement.values(undone_at=get_current_time(), undone_by=author)
    return set(filter(None, session.scalars(statement.returning(schema.Decision.student_id))))


def apply_rules(gradebook: Gradebook) -> set[int]:
    """Extend each rule to new members of its group. Returns their ids, for `refresh_rows`.

    A regrade never withdraws a rule, and a decision that was undone is not made again.
    """
    answer, owner, decision = schema.Answer, schema.AttemptOwner, schema.Decision
    student_ids = set()
    with gradebook.transaction() as session:
        settings = gradebook.get_settings()
        names = {question_id: name for name, question_id in settings.question_ids.items()}
        rules = select(schema.Rule).where(
            schema.Rule.question_id.in_(names), ~schema.Rule.is_removed
        )
        for rule in session.scalars(rules.order_by(schema.Rule.id)).all():
            is_applied = exists().where(
                decision.attempt_id == answer.attempt_id,
                decision.student_id == owner.student_id,
                decision.rule_id == rule.id,
            )
            members = (
                select(owner.student_id, answer.attempt_id, answer.score)
                .join(owner, owner.attempt_id == answer.attempt_id)
                .where(answer.question_id == rule.question_id, answer.behaviour == rule.behaviour)
                .where(~is_applied)
            )
            if rule.code_digest:
                members = members.where(answer.code_digest == rule.code_digest)
            is_comment = rule.points is None
            maximum = settings.get_max_points(names[rule.question_id])
            for student_id, attempt_id, score in session.execute(members).all():
                create_decision(
                    session,
                    gradebook.lab_id,
                    "comment" if is_comment else "override",
                    rule.author,
                    "" if is_comment else rule.comment,
                    student_id=student_id,
                    attempt_id=attempt_id,
                    question_id=rule.question_id,
                    rule_id=rule.id,
                    text=rule.comment if is_comment else "",
                    points=None if rule.points is None else min(rule.points, maximum),
                    max_points=maximum,
                    baseline_points=score,
                )
                student_ids.add(student_id)
    return student_ids
