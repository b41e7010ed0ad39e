"""Read students, and find one by a key or an identifier."""

import difflib
import functools
from collections import defaultdict
from collections.abc import Collection

from sqlalchemy import Executable, func, or_, select
from sqlalchemy.orm import Session

from autograder.errors import UserError
from autograder.gradebook import schema
from autograder.gradebook.database import STUDENT_IDS
from autograder.gradebook.records import Student
from autograder.identifiers import normalize_identifier
from autograder.intake.people import Person, combine_people, normalize_text

SUGGESTION_COUNT = 3
PERSON_KINDS = ("sid", "email", "username", "canvas_id", "brightspace_id", "alias")
LOOKUP_KINDS = ("key", "sid", "email", "username")
CANONICAL_ID = func.coalesce(schema.Student.canonical_id, schema.Student.id)


@functools.cache
def _build_statements(is_filtered: bool) -> tuple[Executable, Executable]:
    student, identifier = schema.Student, schema.Identifier
    conditions = (
        [or_(student.id.in_(STUDENT_IDS), student.canonical_id.in_(STUDENT_IDS))]
        if is_filtered
        else []
    )
    identifiers = select(identifier.student_id, identifier.kind, identifier.value).join(student)
    members = select(student.__table__).where(*conditions)
    return (
        identifiers.where(identifier.kind.in_(PERSON_KINDS), *conditions).order_by(identifier.id),
        members.order_by(student.canonical_id, student.id),
    )


def load_students(session: Session, ids: Collection[int] | None = None) -> dict[int, Student]:
    """The students with these `ids`, or all. One who was merged into another is left out."""
    identifiers, members = _build_statements(ids is not None)
    parameters = {} if ids is None else {"student_ids": list(ids)}
    values: dict[int, dict[str, str]] = defaultdict(dict)
    for student_id, kind, value in session.execute(identifiers, parameters):
        values[student_id][kind] = value
    families = defaultdict(list)
    for member in session.execute(members, parameters):
        families[member.canonical_id or member.id].append(member)
    students = {}
    for student_id, (first, *others) in families.items():
        if first.id != student_id:
            continue
        # Identifiers that contradict each other are not shown, since one of them is another's.
        person = combine_people(
            Person(member.name, **({} if member.conflict else values[member.id]))
            for member in (first, *others)
        )
        is_enrolled = any(member.status == "enrolled" for member in others)
        students[student_id] = Student(
            student_id,
            first.key,
            person,
            "enrolled" if is_enrolled else first.status,
            first.role,
            first.section,
            first.conflict,
            [member.id for member in others],
        )
    return students


def find_student_id(session: Session, key: str) -> int | None:
    """The student with this `key`, else the only one with it as an id, email or former key."""
    key = key.encode(errors="replace").decode()  # SQLite cannot bind surrogates
    if student_id := session.scalar(select(CANONICAL_ID).where(schema.Student.key == key)):
        return int(student_id)
    value = normalize_identifier(key.removeprefix("'"))  # `encode_csv` may add that prefix
    statement = (
        select(CANONICAL_ID)
        .join(schema.Student.identifiers)
        .where(schema.Identifier.normalized_value == value, schema.Student.conflict == "")
        .where(schema.Identifier.kind.in_(LOOKUP_KINDS))
    )
    ids = set(session.scalars(statement))
    return ids.pop() if len(ids) == 1 else None


def get_student(session: Session, key: str) -> Student:
    """Like `find_student_id`, but raises `UserError`, with the nearest keys, if there is none."""
    if student_id := find_student_id(session, key):
        return load_students(session, [student_id])[student_id]
    query = normalize_text(key)
    labels_by_text = {
        normalize_text(text): repr(student.key) + (f" ({name})" if name else "")
        for student in load_students(session).values()
        for name in [student.person.name]
        for text in (name, student.person.email, student.key)
        if text
    }
    texts = [text for text in labels_by_text if query in text]
    texts += difflib.get_close_matches(query, labels_by_text, SUGGESTION_COUNT, cutoff=0)
    labels = list(dict.fromkeys(labels_by_text[text] for text in texts))[:SUGGESTION_COUNT]
    nearest = f" Nearest: {', '.join(labels)}." if labels else ""
    raise UserError(f"No student {key!r}.{nearest}")


def set_merge_target(
    session: Session, source: schema.Student, target: schema.Student | None
) -> None:
    """Merge `source`, with everyone who was merged into it, or with None undo its merge."""
    statement = select(schema.Student).filter_by(canonical_id=source.canonical_id or source.id)
    relatives = session.scalars(statement).all()
    source.merged_into_id = target.id if target else None
    source.canonical_id = (target.canonical_id or target.id) if target else None
    parents = [source]
    for parent in parents:
        for child in (item for item in relatives if item.merged_into_id == parent.id):
            child.canonical_id = source.canonical_id or source.id
            parents.append(child)
