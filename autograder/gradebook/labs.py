"""Load and store the settings of the course and its labs."""

import functools
from collections import defaultdict
from datetime import UTC, datetime
from typing import Any

import msgspec
from sqlalchemy import select
from sqlalchemy.orm import Session

from autograder.course.config import CourseSettings, TermPolicy
from autograder.gradebook import schema
from autograder.gradebook.records import GradebookSettings, Policy
from autograder.models import LabInfo

LAB_POLICY_FIELDS = ("opens", "due", "closes", "weight", "platform_points", "extra_credit")
COURSE_POLICY_FIELDS = tuple(f for f in Policy.__struct_fields__ if f not in LAB_POLICY_FIELDS)
_COURSE = select(schema.Course.__table__)
_LABS = select(schema.Lab.__table__).order_by(schema.Lab.due.nulls_last(), schema.Lab.name)
_ACTIVE_QUESTIONS = select(schema.Question.lab_id, schema.Question.name, schema.Question.id).where(
    schema.Question.is_active
)


def create_policy(settings: CourseSettings, lab_name: str) -> Policy:
    lab_settings = settings.labs[lab_name]
    return Policy(
        timezone=settings.timezone,
        counted_attempt=settings.counted_attempt,
        **msgspec.structs.asdict(settings.late),
        **{name: _convert_to_utc(getattr(lab_settings, name)) for name in LAB_POLICY_FIELDS},
    )


def _convert_to_utc(value: Any) -> Any:
    """A zoned time in the hour that repeats is unequal to its own stored form."""
    return value.astimezone(UTC) if isinstance(value, datetime) else value


def ensure_lab(session: Session, name: str) -> schema.Lab:
    if not (lab := session.scalar(select(schema.Lab).filter_by(name=name))):
        session.add(lab := schema.Lab(name=name))
        session.flush()
    return lab


def _list_configured_labs(session: Session, settings: CourseSettings) -> list[schema.Lab]:
    return list(session.scalars(select(schema.Lab).where(schema.Lab.name.in_(settings.labs))))


def save_term_policy(session: Session, settings: CourseSettings) -> None:
    """Store the weights and `[term]`, which change no lab's score."""
    course = session.get_one(schema.Course, 1)
    course.drop_lowest, course.letters = settings.term.drop_lowest, settings.term.letters
    for lab in _list_configured_labs(session, settings):
        lab.weight = settings.labs[lab.name].weight


def save_policies(session: Session, settings: CourseSettings) -> None:
    """A lab that `settings` no longer lists keeps its own dates and weight."""
    course = session.get_one(schema.Course, 1)
    save_term_policy(session, settings)
    for lab in _list_configured_labs(session, settings):
        for name, value in msgspec.structs.asdict(create_policy(settings, lab.name)).items():
            setattr(lab if name in LAB_POLICY_FIELDS else course, name, value)


@functools.lru_cache(maxsize=64)
def _decode_lab_info(data: bytes) -> LabInfo:
    return msgspec.json.decode(data, type=LabInfo)


def load_settings(session: Session) -> dict[int, GradebookSettings]:
    """The settings of each lab that has been graded, by id, in order of due date."""
    session.flush()
    course = session.execute(_COURSE).one()
    course_values = {name: getattr(course, name) for name in COURSE_POLICY_FIELDS}
    question_ids: dict[int, dict[str, int]] = defaultdict(dict)
    for lab_id, name, question_id in session.execute(_ACTIVE_QUESTIONS):
        question_ids[lab_id][name] = question_id
    return {
        lab.id: GradebookSettings(
            lab.id,
            _decode_lab_info(lab.info),
            Policy(**course_values, **{name: getattr(lab, name) for name in LAB_POLICY_FIELDS}),
            question_ids[lab.id],
            TermPolicy(course.drop_lowest, course.letters),
            course.root,
        )
        for lab in session.execute(_LABS)
        if lab.info
    }
