"""The term's totals, for every command, page and export."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace
from sqlalchemy import exists, func, select, update

from autograder.course.config import CourseSettings, TermPolicy, read_settings
from autograder.course.paths import CONFIG_PATH
from autograder.errors import UserError
from autograder.gradebook import schema
from autograder.gradebook.database import Database
from autograder.gradebook.flags import format_keys
from autograder.gradebook.labs import create_policy, load_settings, save_term_policy
from autograder.gradebook.matching import StudentIndex
from autograder.gradebook.records import GradebookSettings
from autograder.gradebook.registry import allocate_key, normalize_key
from autograder.gradebook.rows import refresh_rows
from autograder.gradebook.store import Gradebook
from autograder.gradebook.students import load_students
from autograder.gradebook.term import LabScore, TermLab, TermRow, add_total, create_term_lab
from autograder.intake.people import combine_people
from autograder.intake.platforms.spreadsheet import encode_csv, read_table
from autograder.reports.tables import TERM_COLUMNS, create_term_table
from autograder.services.export import write_stale_exports
from autograder.storage import write_if_changed


@dataclass
class Term:
    labs: list[TermLab] = field(default_factory=list)
    rows: list[TermRow] = field(default_factory=list)
    policy: TermPolicy = field(default_factory=TermPolicy)
    course_root: Path | None = None  # whose `course.toml` gave the weights and the policy
    stale_labs: list[str] = field(default_factory=list)  # graded under other points or dates
    warnings: list[str] = field(default_factory=list)


def compute_term(gradebooks: list[Gradebook]) -> Term:
    """Weights and `[term]` are read from the course now, so changing them needs no regrade."""
    term, by_database = Term(), defaultdict(list)
    for gradebook in gradebooks:
        by_database[gradebook.database].append(gradebook)
    for database, own_gradebooks in by_database.items():
        _join_rows(term.rows, _load_rows(term, database, own_gradebooks))
    names = [gradebook.lab_name for gradebook in gradebooks]
    term.labs.sort(key=lambda lab: names.index(lab.name))
    for row in term.rows:
        add_total(row, term.labs, term.policy)
    term.rows.sort(key=lambda row: normalize_key(row.key))
    return term


class LabSummary(NamedTuple):
    row_count: int
    graded_count: int
    mean: float | None
    flagged_count: int


def summarize_labs(gradebooks: list[Gradebook]) -> dict[str, LabSummary]:
    grade, summaries = schema.Grade, {}
    columns = (func.count(), func.count(grade.score), func.avg(grade.score))
    statement = select(*columns, func.count().filter(grade.is_flagged))
    for gradebook in gradebooks:
        with gradebook.transaction(write=False) as session:
            values = session.execute(statement.where(grade.lab_id == gradebook.lab_id)).one()
        summaries[gradebook.lab_name] = LabSummary(*values)
    return summaries


def write_term_csv(gradebooks: list[Gradebook], path: Path) -> Term:
    """Only an earlier term gradebook is replaced."""
    is_used = path.is_file() and path.stat().st_size
    if is_used and not read_table(path, lambda names: {"student", *TERM_COLUMNS} <= set(names)):
        raise UserError(f"{path} exists, and is not a term gradebook. Use another --out.")
    term = compute_term(gradebooks)
    if term.stale_labs:
        raise UserError(describe_stale_lab(term.stale_labs[0]))
    table = create_term_table(term.labs, term.rows, has_letters=bool(term.policy.letters))
    write_if_changed(path, encode_csv(table))
    for database in {gradebook.database for gradebook in gradebooks}:
        term.warnings += _store_term_policy(database)
    return term


def _store_term_policy(database: Database) -> list[str]:
    """Bring what feedback says about the term up to date with the weights and `[term]`."""
    with database.transaction() as session:
        stored, old_labs = session.get_one(schema.Course, 1), load_settings(session)
        if root := _find_course_root(database, stored.root):
            save_term_policy(session, read_settings(root / CONFIG_PATH))
        if (labs := load_settings(session)) == old_labs:
            return []
        if any(item.term != TermPolicy() for item in (*old_labs.values(), *labs.values())):
            session.execute(update(schema.Lab).values(revision=schema.Lab.revision + 1))
            refresh_rows(session, "term policy")
    return write_stale_exports(database)


def describe_stale_lab(name: str) -> str:
    return (
        f"The points, dates or policy of {name} in course.toml have changed since it was graded. "
        f"Run `neuronlab grade {name}`, with its --out, first."
    )


def _find_course_root(database: Database, stored_root: str) -> Path | None:
    """The course that graded into `database`. They may have been moved together since."""
    candidates = [*database.path.resolve().parents, Path(stored_root)] if stored_root else []
    return next((path for path in candidates if (path / CONFIG_PATH).is_file()), None)


def _add_lab(term: Term, settings: GradebookSettings, course: CourseSettings | None) -> None:
    lab, weight = settings.lab, settings.policy.weight
    if course and lab.name in course.labs:
        policy = create_policy(course, lab.name)
        weight, points = policy.weight, course.labs[lab.name].points
        stored = replace(settings.policy, weight=weight, platform_points=policy.platform_points)
        if stored != policy or any(lab.points.get(name) != points[name] for name in points):
            term.stale_labs.append(lab.name)
    term.labs.append(create_term_lab(settings, weight))


def _load_rows(term: Term, database: Database, gradebooks: list[Gradebook]) -> list[TermRow]:
    """Add these labs of one database to `term`, and return the rows of its students."""
    names = {gradebook.lab_id: gradebook.lab_name for gradebook in gradebooks}
    grade, pair, attempt = schema.Grade, schema.PossibleDuplicate, schema.Attempt
    grades = select(grade.lab_id, grade.student_id, grade.status, grade.score)
    is_pending = ~exists().where(schema.AttemptResult.attempt_id == attempt.id)
    with database.transaction(write=False) as session:
        stored, labs = session.get_one(schema.Course, 1), load_settings(session)
        students = load_students(session)
        scores = session.execute(grades.where(grade.lab_id.in_(names))).all()
        pairs = session.execute(select(pair.student_id, pair.other_id)).all()
        pending = select(attempt.lab_id).where(attempt.lab_id.in_(names), is_pending).distinct()
        pending_ids = session.scalars(pending).all()
    root = _find_course_root(database, stored.root)
    course = read_settings(root / CONFIG_PATH) if root else None
    if not term.course_root:
        term.policy = course.term if course else labs[min(names)].term
        term.course_root = root
    for lab_id in names:
        _add_lab(term, labs[lab_id], course)
    term.warnings += [f"A grading run of {names[i]} has not finished." for i in pending_ids]
    by_member_id = {i: student for student in students.values() for i in student.member_ids}
    rows: dict[int, TermRow] = {}
    waiting_ids = set()
    for lab_id, member_id, status, score in scores:
        student = by_member_id[member_id]
        if student.is_in_term:
            if student.id not in rows:
                rows[student.id] = TermRow(student.key, student.person, student.section)
            rows[student.id].scores[names[lab_id]] = LabScore(student.id, status, score)  # type: ignore[arg-type]
        elif student.status == "unassigned" and status != "excused":
            waiting_ids.add(student.id)
    for student_id, other_id in pairs:
        other = by_member_id[other_id]
        if student_id in rows and (other.status != "unassigned" or other.id in waiting_ids):
            rows[student_id].notes.append(f"May be the same person as {other.key}.")
    if keys := sorted(students[student_id].key for student_id in waiting_ids):
        term.warnings.append(f"Left out, as not assigned to a student: {format_keys(keys)}.")
    return list(rows.values())


def _join_rows(rows: list[TermRow], new_rows: list[TermRow]) -> None:
    """Join the students of another database to `rows`, as uploads are matched to a roster."""
    if not rows:
        rows += new_rows
        return
    index, claims = StudentIndex(), defaultdict(list)
    for position, row in enumerate(rows, 1):
        index.add_person(position, row.key, row.person)
    for row in new_rows:
        claims[index.match_person(row.person, ignores_names=True).student_id].append(row)
    used_keys = {normalize_key(row.key) for row in rows}
    for position, claimants in claims.items():  # type: ignore[assignment]
        if position and len(claimants) == 1:
            row, (other,) = rows[position - 1], claimants
            row.person = combine_people([row.person, other.person])
            row.scores |= other.scores
            row.notes += other.notes
            continue
        for row in claimants:
            row.key = allocate_key(row.key, used_keys)
            used_keys.add(normalize_key(row.key))
            for namesake in [rows[i - 1] for i in sorted(index.find_by_name(row.person))][:1]:
                row.notes.append(f"May be the same person as {namesake.key}.")
                namesake.notes.append(f"May be the same person as {row.key}.")
            rows.append(row)
