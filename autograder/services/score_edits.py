"""Find the scores that a person typed into `grades.csv`, so that an export does not lose them."""

from typing import NamedTuple

from autograder.errors import UserError
from autograder.gradebook.decisions import create_decision
from autograder.gradebook.flags import format_override_command
from autograder.gradebook.points import round_points
from autograder.gradebook.records import POINTS_KINDS, ExportState, Row
from autograder.gradebook.rows import refresh_rows
from autograder.gradebook.store import Gradebook
from autograder.identifiers import normalize_identifier
from autograder.intake.platforms.numbers import parse_points
from autograder.intake.platforms.spreadsheet import read_table
from autograder.reports.tables import get_question_column
from autograder.storage import compute_digest

GRADES_FILE_NAME = "grades.csv"
EXPORT_STATE_NAME = "export_state"
ROUNDING_TOLERANCE = 0.0051  # a spreadsheet may save the two decimals that it displays


class ScoreEdit(NamedTuple):
    points: float
    question: str | None = None


def get_export_state(gradebook: Gradebook) -> ExportState:
    return gradebook.get_cached(EXPORT_STATE_NAME, ExportState) or ExportState()


def get_row_scores(row: Row) -> dict[str, float | None]:
    """The scores that `grades.csv` has for `row`, by question. "" is the total."""
    return {"": row.score, **row.question_scores}


def record_score_edits(gradebook: Gradebook) -> list[str]:
    """Flag each edited score that no override has settled, and return its `override` command."""
    path, state = gradebook.directory / GRADES_FILE_NAME, get_export_state(gradebook)
    known_digests = state.file_digests.get(GRADES_FILE_NAME, [])
    if not path.is_file() or compute_digest([path.read_bytes()]) in known_digests:
        return []
    commands, student_ids = [], set()
    with gradebook.transaction() as session:
        question_ids = gradebook.get_settings().question_ids
        for row, (points, question) in _find_score_edits(gradebook, state.scores):
            related = [
                decision
                for decision in gradebook.list_details([row])[0].decisions
                if decision.number > state.last_decision_number
                and decision.kind in ("score_edit", *POINTS_KINDS)
                and decision.question == question
            ]
            if any(decision.kind != "score_edit" or decision.undone_at for decision in related):
                continue
            if all(decision.points != points for decision in related):
                create_decision(
                    session,
                    gradebook.lab_id,
                    "score_edit",
                    GRADES_FILE_NAME,
                    f"Typed into {GRADES_FILE_NAME}",
                    student_id=row.student.id,
                    question_id=question_ids.get(question or ""),
                    points=points,
                )
                student_ids.add(row.student.id)
            directory = str(gradebook.directory)
            commands.append(format_override_command(directory, row.key, question, points))
        refresh_rows(session, f"edit to {GRADES_FILE_NAME}", student_ids, [gradebook.lab_id])
    return commands


def _find_score_edits(
    gradebook: Gradebook, exported_versions: list[dict[str, dict[str, float | None]]]
) -> list[tuple[Row, ScoreEdit]]:
    try:
        table = read_table(gradebook.directory / GRADES_FILE_NAME, {"student", "score"}.issubset)
    except UserError:
        return []  # `write_exports` still keeps a copy of the file
    if not table:
        return []
    questions = {get_question_column(name): name for name in gradebook.get_settings().lab.points}
    columns = {questions[cell]: i for i, cell in enumerate(table.header) if cell in questions}
    columns[""] = table.column_names.index("score")
    rows = gradebook.list_rows()
    # A spreadsheet may have removed a key's leading zeros, or its protective apostrophe.
    rows_by_key = {normalize_identifier(row.key): row for row in rows} | {r.key: r for r in rows}
    edits = []
    for cells in table.rows:
        key = cells[table.column_names.index("student")]
        row = rows_by_key.get(key) or rows_by_key.get(normalize_identifier(key.removeprefix("'")))
        if not row:
            continue
        versions = [get_row_scores(row), *(scores.get(row.key, {}) for scores in exported_versions)]
        edited_scores = {
            name: points
            for name, index in columns.items()
            if (points := parse_points(cells[index])) is not None
            and not any(_is_close(points, version.get(name)) for version in versions)
        }
        total = edited_scores.pop("", None)
        edits += [(row, ScoreEdit(points, name)) for name, points in edited_scores.items()]
        if total is not None:
            # An override applies before the late penalty.
            points = round_points(total / ((1 - row.late_percent / 100) or 1))
            question_sum = sum((row.question_scores | edited_scores).values())
            if not (edited_scores and _is_close(points, question_sum)):
                edits.append((row, ScoreEdit(points)))
    return edits


def _is_close(points: float, other: float | None) -> bool:
    return other is not None and abs(points - other) <= ROUNDING_TOLERANCE
