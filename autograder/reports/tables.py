"""The tables of `grades.csv` and of the term's gradebook."""

from autograder.analysis.similarity import SimilarPair
from autograder.gradebook.points import format_score
from autograder.gradebook.records import GradebookSettings, Row
from autograder.gradebook.term import TermLab, TermRow
from autograder.gradebook.times import format_time

LEADING_COLUMNS = ("student", "status", "score", "max_score")
TRAILING_COLUMNS = (
    "name", "sid", "email", "late", "attention",
    "automatic_score", "adjustment", "late_penalty", "submitted_at", "attempt_count", "section",
)  # fmt: skip
TERM_COLUMNS = ("total", "name", "sid", "email", "notes")


def get_question_column(question: str) -> str:
    is_reserved = question in LEADING_COLUMNS or question in TRAILING_COLUMNS
    return f"{question} (question)" if is_reserved else question


def create_grades_table(settings: GradebookSettings, rows: list[Row]) -> list[list[str]]:
    lab = settings.lab
    max_score = format_score(settings.max_score)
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
                row.student.section,
            ]
        )
    return table


def create_term_table(
    labs: list[TermLab], term_rows: list[TermRow], *, has_letters: bool
) -> list[list[str]]:
    reserved_names = ("student", "letter", *TERM_COLUMNS)
    lab_columns = [f"{lab.name} (lab)" if lab.name in reserved_names else lab.name for lab in labs]
    table = [["student", *lab_columns, *TERM_COLUMNS, *["letter"] * has_letters]]
    for row in term_rows:
        scores, person = (row.scores.get(lab.name) for lab in labs), row.person
        table.append(
            [
                row.key,
                *(format_score(item.score if item else None) for item in scores),
                format_score(row.total),
                *(person.name, person.sid, person.email, " ".join(row.notes)),
                *[row.letter] * has_letters,
            ]
        )
    return table


def create_similarity_table(pairs: list[tuple[Row, Row | None, SimilarPair]]) -> list[list[str]]:
    table = [
        [
            first.key,
            second.key if second else "(released solution)",
            format_score(pair.score),
            "; ".join(f"{question}: {text}" for question, text in pair.evidence.items()),
        ]
        for first, second, pair in pairs
    ]
    return [["student_a", "student_b", "score", "evidence"], *table]
