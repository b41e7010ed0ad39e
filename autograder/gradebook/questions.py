"""Identify a lab's questions from one build to the next, so that decisions follow a rename."""

from collections import Counter

import msgspec
from sqlalchemy import select
from sqlalchemy.orm import Session

from autograder.gradebook import schema
from autograder.models import LabInfo
from autograder.storage import compute_digest


def compute_signatures(lab: LabInfo) -> dict[str, str]:
    """By question, a digest of its prompt or of the names that it asks for, if that is unique."""
    contents: dict[str, object] = dict(lab.question_answers)
    for name in lab.manual_questions:
        prompt = "".join(lab.manual_blocks.get(name, [])[:1])
        contents[name] = prompt or lab.manual_contexts.get(name)
    digests = {
        name: compute_digest([msgspec.json.encode(content)])[:16]
        for name, content in contents.items()
        if content and name in lab.points
    }
    counts = Counter(digests.values())
    return {name: digest for name, digest in digests.items() if counts[digest] == 1}


def _list_questions(session: Session, lab_id: int) -> list[schema.Question]:
    """The active ones first, then the newest."""
    statement = select(schema.Question).filter_by(lab_id=lab_id)
    order = (schema.Question.is_active.desc(), schema.Question.id.desc())
    return list(session.scalars(statement.order_by(*order)))


def resolve_questions(session: Session, lab_id: int, lab: LabInfo) -> dict[str, int]:
    """The id of each question of `lab`: by signature, else by name, else a new inactive one."""
    unclaimed, signatures = _list_questions(session, lab_id), compute_signatures(lab)
    questions: dict[str, schema.Question] = {}
    # An inactive question is never preferred to an active one.
    for is_active in (True, False):
        for field, values in (("signature", signatures), ("name", {n: n for n in lab.points})):
            for question in [item for item in unclaimed if item.is_active == is_active]:
                names = (name for name, v in values.items() if v == getattr(question, field))
                if (name := next(names, None)) and name not in questions:
                    questions[name] = question
                    unclaimed.remove(question)
    for name in lab.points:
        if name not in questions:
            signature = signatures.get(name, "")
            questions[name] = schema.Question(lab_id=lab_id, name=name, signature=signature)
            session.add(questions[name])
    session.flush()
    return {name: questions[name].id for name in lab.points}


def activate_questions(
    session: Session, lab_id: int, lab: LabInfo, question_ids: dict[str, int]
) -> None:
    """Make `lab` the current build. `question_ids` is from `resolve_questions`."""
    names = {question_id: name for name, question_id in question_ids.items()}
    signatures = compute_signatures(lab)
    for question in _list_questions(session, lab_id):
        question.is_active = question.id in names
        if question.is_active:
            question.name = names[question.id]
            question.signature = signatures.get(question.name, "")
    session.get_one(schema.Lab, lab_id).info = msgspec.json.encode(lab)
