"""Store a platform's exported gradebook, and link its rows to students."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import msgspec
from msgspec.structs import replace
from sqlalchemy import delete, select
from sqlalchemy.dialects.sqlite import insert
from sqlalchemy.orm import Session

from autograder.gradebook import schema
from autograder.gradebook.matching import Match
from autograder.gradebook.registry import Registry
from autograder.gradebook.times import get_timestamp
from autograder.intake.people import compact_name
from autograder.intake.records import Worksheet, WorksheetEntry

ENTRY_DECODER = msgspec.json.Decoder(WorksheetEntry)


def _list_rows(session: Session, lab_id: int | None) -> list[schema.WorksheetRow]:
    statement = select(schema.WorksheetRow).filter_by(lab_id=lab_id)
    return list(session.scalars(statement.order_by(schema.WorksheetRow.id)))


def load_worksheet(session: Session, lab_id: int, *, has_entries: bool = True) -> Worksheet | None:
    if not (stored := session.get(schema.Worksheet, lab_id)):
        return None
    rows = _list_rows(session, lab_id) if has_entries else []
    worksheet = msgspec.convert(stored, Worksheet, from_attributes=True)
    return replace(worksheet, entries=[ENTRY_DECODER.decode(row.entry) for row in rows])


def save_worksheet(session: Session, lab_id: int, worksheet: Worksheet) -> None:
    if worksheet == load_worksheet(session, lab_id):
        return
    values = {name: getattr(worksheet, name) for name in ("platform", "header", "grade_column")}
    session.merge(schema.Worksheet(lab_id=lab_id, **values))
    session.execute(delete(schema.WorksheetRow).filter_by(lab_id=lab_id))
    session.add_all(
        schema.WorksheetRow(lab_id=lab_id, entry=msgspec.json.encode(entry))
        for entry in worksheet.entries
    )


def add_replaceable_grades(
    session: Session, lab_id: int, grades: Iterable[tuple[str, str]]
) -> None:
    """`grades` has pairs of a platform's identifier and a normalized grade."""
    if values := [{"lab_id": lab_id, "identifier": i, "grade": grade} for i, grade in grades]:
        statement = insert(schema.ReplaceableGrade).on_conflict_do_nothing()
        session.connection().execute(statement, values)


def load_replaceable_grades(
    session: Session, lab_id: int, identifiers: list[str] | None = None
) -> dict[str, list[str]]:
    table, grades = schema.ReplaceableGrade, defaultdict(list)
    statement = select(table.identifier, table.grade).filter_by(lab_id=lab_id)
    if identifiers is not None:
        statement = statement.where(table.identifier.in_(identifiers))
    for identifier, grade in session.execute(statement):
        grades[identifier].append(grade)
    return grades


def link_worksheet(registry: Registry) -> bool:
    """Link the lab's worksheet to students, who gain its identifiers.

    Returns False if the lab has attempts, and the worksheet lists the owner of none.
    """
    rows = _list_rows(registry.session, registry.lab_id)
    if not rows:
        return True
    entries = {row: ENTRY_DECODER.decode(row.entry) for row in rows}
    name_counts = Counter(compact_name(entry.person.name) for entry in entries.values())
    submitter_ids = {
        i for i, labs in registry.load_attempt_labs().items() if registry.lab_id in labs
    }
    # In order of precedence: students who submitted, a platform's unassigned uploads, the others.
    tiers: list[list[schema.Student]] = [[], [], []]
    for student in registry.students.values():
        if student.status != "unassigned":
            tiers[0 if student.id in submitter_ids else 2].append(student)
        elif student.id in submitter_ids and not registry.get_person(student).alias:
            tiers[1].append(student)
    links: dict[schema.WorksheetRow, int] = {}
    for tier in tiers:
        index = registry.build_index(student for student in tier if not student.conflict)
        claims: dict[int, list[tuple[schema.WorksheetRow, Match]]] = defaultdict(list)
        for row, entry in entries.items():
            match = Match() if row in links else index.match_person(entry.person)
            has_namesake = entry.person.name and name_counts[compact_name(entry.person.name)] > 1
            is_by_name = match.is_weak and not index.find_by_login(entry.person)
            if match.student_id and not (is_by_name and has_namesake):
                claims[match.student_id].append((row, match))
        for student_id, student_claims in claims.items():
            strongest = [claim for claim in student_claims if not claim[1].is_weak]
            if len(candidates := strongest or student_claims) == 1:
                links[candidates[0][0]] = student_id
    enriched = []
    for row, entry in entries.items():
        row.student_id = links.get(row)
        if row.student_id in submitter_ids:
            student = registry.students[row.student_id]
            if registry.add_identifiers(student, replace(entry.person, moodle_id="", alias="")):
                enriched.append(student)
    registry.reconcile_students(enriched)
    return not submitter_ids or not submitter_ids.isdisjoint(links.values())


def apply_moodle_times(registry: Registry, attempts: list[schema.Attempt]) -> None:
    """Moodle's download has no times. Its worksheet has that of each student's latest attempt."""
    attempts_by_student = defaultdict(list)
    for attempt in attempts:
        for owner in attempt.owners if attempt.platform == "moodle" else ():
            attempts_by_student[registry.get_canonical(owner.student_id).id].append(attempt)
    for row in _list_rows(registry.session, registry.lab_id):
        if row.student_id and (
            own := attempts_by_student[registry.get_canonical(row.student_id).id]
        ):
            entry = ENTRY_DECODER.decode(row.entry)
            time = entry.submitted_at
            times = [get_timestamp(a.submitted_at, "") for a in own if a.submitted_at]
            is_stale = time and times and get_timestamp(time, "") < max(times)
            if not own[-1].submitted_at and not is_stale:
                own[-1].submitted_at = time
            if own[-1].submitted_at == time:
                own[-1].is_marked_late = entry.is_marked_late
