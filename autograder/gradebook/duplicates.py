"""Find the pairs of students who may be one person, so that both are flagged."""

import re

from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session

from autograder.gradebook import schema
from autograder.gradebook.matching import StudentIndex
from autograder.gradebook.records import ROSTER_STATUSES, Student
from autograder.gradebook.students import CANONICAL_ID, load_students
from autograder.intake.people import Person

MAX_CANDIDATE_COUNT = 5


def update_possible_duplicates(session: Session) -> set[int]:
    """Returns the ids of the students whose pairs changed."""
    students, index = load_students(session), StudentIndex()
    lab_ids: dict[int, set[int]] = {student_id: set() for student_id in students}
    owners = select(CANONICAL_ID, schema.Attempt.lab_id).select_from(schema.AttemptOwner)
    for student_id, lab_id in session.execute(owners.join(schema.Student).join(schema.Attempt)):
        lab_ids[student_id].add(lab_id)
    for student in students.values():
        if lab_ids[student.id] or student.status == "enrolled":
            index.add_person(student.id, student.key, student.person)
    typed_ids = dict(
        session.execute(
            select(schema.Student.id, schema.Identifier.value)
            .join(schema.Student.identifiers)
            .where(schema.Student.conflict != "", schema.Identifier.kind == "sid")
        ).all()
    )
    enrolled_ids = {student.id for student in students.values() if student.status == "enrolled"}
    pairs = set()
    for student in students.values():
        if student.status == "enrolled" or not lab_ids[student.id]:
            continue
        person = student.person
        login_ids = index.find_by_login(
            Person(sid=typed_ids.get(student.id, person.sid), alias=person.alias)
        )
        if student.status == "unassigned":  # a file name may contain an id, as in hw1_s1042
            for word in re.findall(r"[^\W_]{2,}", person.alias):
                login_ids |= index.find_by_login(Person(sid=word)) & enrolled_ids
        candidate_ids = [
            other_id
            for other_id in sorted((login_ids | index.find_by_name(person)) - {student.id})
            if student.status == "unassigned"
            or (other_id in login_ids and student.status not in ROSTER_STATUSES)
            or _may_be_renamed(student, students[other_id], lab_ids)
            or _has_plain_namesake(student, students[other_id])
        ]
        for other_id in candidate_ids[:MAX_CANDIDATE_COUNT]:
            pairs |= {(student.id, other_id), (other_id, student.id)}
    table = schema.PossibleDuplicate
    old_pairs = {(a, b) for a, b in session.execute(select(table.student_id, table.other_id))}
    if pairs != old_pairs:
        session.execute(delete(table))
        if pairs:
            session.execute(insert(table), [{"student_id": a, "other_id": b} for a, b in pairs])
    return {student_id for student_id, _ in pairs ^ old_pairs}


def _may_be_renamed(student: Student, other: Student, lab_ids: dict[int, set[int]]) -> bool:
    """Namesakes are two people if their ids differ, or if both submitted one lab."""
    has_other_id = student.person.sid and other.person.sid not in ("", student.person.sid)
    return not has_other_id and lab_ids[student.id].isdisjoint(lab_ids[other.id])


def _has_plain_namesake(student: Student, other: Student) -> bool:
    """Whether a file is named after a student who already has an upload."""
    return student.status == "unlisted" and bool(student.person.alias) != bool(other.person.alias)
