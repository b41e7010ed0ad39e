"""What the commands print about a class and about changed scores."""

from pathlib import Path

lazy from rich.table import Table

from autograder.cli.console import get_console, print_message
from autograder.gradebook.directory import CLASS_FILE_NAMES
from autograder.gradebook.points import format_score
from autograder.gradebook.records import Row
from autograder.gradebook.store import has_equal_scores
from autograder.models import LabInfo
lazy from autograder.services.class_run import RunSummary
lazy from autograder.services.hooks import SIMILARITY_NAME

MAX_LISTED_STUDENT_COUNT = 40
WORKSHEET_PLATFORMS = ("moodle", "brightspace", "blackboard")


def print_class_summary(lab: LabInfo, summary: RunSummary, elapsed_seconds: float) -> None:
    rows, max_score = summary.rows, format_score(lab.max_score)
    if len(rows) <= MAX_LISTED_STUDENT_COUNT:
        table = Table("student", "status", f"score of {max_score}", "mistakes", box=None)
        table.columns[0].overflow = "fold"
        for row in rows:
            score = format_score(row.score and round(row.score, 2))
            mistakes = ", ".join(mistake.name for mistake in row.mistakes if mistake.name)
            table.add_row(row.key, row.status, score, mistakes)
        get_console().print(table, "", soft_wrap=False)
    scores = [row.score for row in rows if row.score is not None]
    mean = f" Mean {sum(scores) / len(scores):.1f} of {max_score}." if scores else ""
    old_digests = {row.result_digest for row in summary.old_rows}
    reused = [
        row.result_digest in old_digests or not summary.old_rows
        for row in rows
        if row.attempt
        and row.automatic_score is not None
        and row.attempt.submission_digest not in summary.executed_digests
    ]
    counts = {"unchanged since the last run": sum(reused), "rescored": reused.count(False)}
    details = "".join(f", {count} {label}" for label, count in counts.items() if count)
    print_message(
        f"{len(scores)} of {len(rows)} students graded in {elapsed_seconds:.1f} s{details}.{mean}"
    )
    _print_unscored_rows(rows)
    if flagged_count := sum(bool(row.flags) and row.automatic_score is not None for row in rows):
        print_message(f"Flagged in the report, for you to check: {flagged_count}.")


def _print_unscored_rows(rows: list[Row]) -> None:
    if missing_keys := [row.key for row in rows if row.status == "missing"]:
        listed_keys = ", ".join(missing_keys[:MAX_LISTED_STUDENT_COUNT])
        ellipsis = ", ..." if len(missing_keys) > MAX_LISTED_STUDENT_COUNT else ""
        print_message(f"No submission ({len(missing_keys)}): {listed_keys}{ellipsis}")
    if incomplete_rows := [row for row in rows if row.status == "incomplete"]:
        questions = dict.fromkeys(
            name for row in incomplete_rows for name in row.unmarked_questions
        )
        print_message(
            f"Incomplete until {', '.join(questions)} is marked, with `neuronlab review`: "
            f"{len(incomplete_rows)}."
        )
    other_statuses = ("graded", "missing", "incomplete", "excused")
    if unscored_rows := [row for row in rows if row.status not in other_statuses]:
        print_message("These have no score, and need you:")
        for row in unscored_rows:
            print_message(f"  {row.key} ({row.status}): {' '.join(f.text for f in row.flags)}")


def print_changes(old_rows: list[Row], rows: list[Row]) -> None:
    """Print whose scores changed, from what to what, and on which questions."""
    old_by_id = {row.student.id: row for row in old_rows}
    # A row may have been joined to the roster, or to a group, since.
    old_by_identity = {i: row for row in old_rows for i in row.student.identity_ids}
    lines = []
    for row in rows:
        candidates = map(old_by_identity.get, row.student.identity_ids)
        old_row = old_by_id.get(row.student.id) or next(filter(None, candidates), None)
        if old_row and not has_equal_scores(row, old_row):
            lines.append(f"  {row.key}: {_format_change(old_row, row)}")
    if lines:
        print_message("\n".join([f"Scores changed ({len(lines)}):", *lines]))
    elif old_rows:
        print_message("No earlier score changed.")


def _format_change(old_row: Row, row: Row) -> str:
    old_scores, scores = old_row.question_scores, row.question_scores
    parts = [
        (name, old_scores.get(name), scores.get(name))
        for name in (scores | old_scores if old_scores and scores else ())
    ]
    parts.append(("late penalty", old_row.late_penalty, row.late_penalty))
    details = ", ".join(
        f"{name} {format_score(old) or 'none'} -> {format_score(new) or 'none'}"
        for name, old, new in parts
        if old != new
    )
    old_total, total = (format_score(item.score) or item.status for item in (old_row, row))
    return f"{old_total} -> {total}" + (f" ({details})" if details else "")


def print_export_paths(directory: Path, rows: list[Row], messages: list[str]) -> None:
    for message in messages:
        print_message(message)
    paths = [directory / name for name in (*CLASS_FILE_NAMES, SIMILARITY_NAME)]
    print_message(f"Results: {', '.join(str(path) for path in paths if path.exists())}")
    platforms = {row.attempt.platform for row in rows if row.attempt}
    for platform in platforms.intersection(WORKSHEET_PLATFORMS):
        if not (directory / f"{platform}.csv").exists():
            print_message(
                f"For {platform}.csv, add --worksheet with the gradebook that it exports."
            )
