"""The tables of `grades.csv` and of the term's gradebook."""

from collections.abc import Iterable

from autograder.gradebook.points import format_score
from autograder.gradebook.records import GradebookSettings, Row
from autograder.gradebook.term import TermRow
from autograder.gradebook.times import format_time

LEADING_COLUMNS = ("student", "status", "score", "max_score")
TRAILING_COLUMNS = (
    "name", "sid", "email", "late", "attention",
    "automatic_score", "adjustment", "late_penalty", "submitted_at", "attempt_count",
)  # fmt: skip
TERM_COLUMNS = ("total", "name", "sid", "email", "notes")


def get_question_column(question: str) -> str:
    is_reserved = question in LEADING_COLUMNS or question in TRAILING_COLUMNS
    return f"{question} (question)" if is_reserved else question


def create_grades_table(settings: GradebookSettings, rows: list[Row]) -> list[list[str]]:
    lab = settings.lab
    max_score = format_score(lab.max_score)
    table = [[*LEADING_COLUMNS, *map(get_question_column, lab.points), *TRAILING_COLUMNS]]
    for row in rows:
        person, submitted_at = row.student.person, row.attempt and row.attempt.submitted_at
        has_points = row.status in ("graded", "incomplete")
        table.append(
            [
                *(row.key, row.status, format_score(row.score), max_score),
                *(format_score(row.question_scores.get(name)) for name in lab.points),
                *(person.name, person.sid, person.email),
                "late" if row.is_late else "",
                " ".join(flag.text for flag in row.flags),
                format_score(row.automatic_score),
                format_score(row.adjustment if has_points else None),
                format_score(row.late_penalty if has_points else None),
                format_time(submitted_at, settings.policy.timezone) if submitted_at else "",
                str(row.attempt_count),
            ]
        )
    return table


def create_term_table(lab_names: Iterable[str], term_rows: list[TermRow]) -> list[list[str]]:
    lab_names = list(lab_names)
    reserved_names = ("student", *TERM_COLUMNS)
    lab_columns = [f"{name} (lab)" if name in reserved_names else name for name in lab_names]
    table = [["student", *lab_columns, *TERM_COLUMNS]]
    for term_row in term_rows:
        rows, person = map(term_row.rows.get, lab_names), term_row.person
        table.append(
            [
                term_row.key,
                *(format_score(row.score if row else None) for row in rows),
                format_score(term_row.total),
                *(person.name, person.sid, person.email, " ".join(term_row.notes)),
            ]
        )
    return table
