"""What the commands print about a class and about changed scores."""

from pathlib import Path

lazy from rich.table import Table

from autograder.cli.console import get_console, print_message
from autograder.gradebook.directory import CLASS_FILE_NAMES, SIMILARITY_NAME
from autograder.gradebook.flags import format_keys
from autograder.gradebook.points import format_score
from autograder.gradebook.records import Row, RowChange
from autograder.services.export import list_import_instructions
lazy from autograder.services.grade import GradeSummary

MAX_LISTED_STUDENT_COUNT = 40
WORKSHEET_PLATFORMS = ("moodle", "brightspace", "blackboard")


def print_class_summary(summary: GradeSummary) -> None:
    rows, max_score = summary.rows, format_score(summary.settings.max_score)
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
    seconds = summary.elapsed_seconds
    print_message(
        f"{len(scores)} of {len(rows)} students graded in {seconds:.1f} s{details}.{mean}"
    )
    _print_unscored_rows(rows)
    waiting_rows = [row for row in rows if row.student.status == "unassigned"]
    if keys := [row.key for row in waiting_rows if row.status != "excused"]:
        print_message(f"Not assigned to a student ({len(keys)}): {format_keys(keys)}")
    for text in sorted({f.text for row in rows for f in row.flags if f.kind == "rename"}):
        print_message(text)
    if kept_count := sum(bool(row.kept_points) for row in rows):
        print_message(f"Keeping a higher score from before a regrade: {kept_count}.")
    if flagged_count := sum(bool(row.flags) and row.automatic_score is not None for row in rows):
        print_message(f"Flagged in the report, for you to check: {flagged_count}.")


def _print_unscored_rows(rows: list[Row]) -> None:
    if missing_keys := [
        row.key for row in rows if row.status == "missing" and not row.attempt_count
    ]:
        listed_keys = ", ".join(missing_keys[:MAX_LISTED_STUDENT_COUNT])
        ellipsis = ", ..." if len(missing_keys) > MAX_LISTED_STUDENT_COUNT else ""
        print_message(f"No submission ({len(missing_keys)}): {listed_keys}{ellipsis}")
    active_rows = [row for row in rows if row.status not in ("excused", "dropped")]
    if keys := [row.key for row in active_rows if row.closed_attempt_ids]:
        print_message(
            f"Submitted after the lab closed, which counts only with `neuronlab extend` "
            f"({len(keys)}): {format_keys(keys)}"
        )
    if incomplete_rows := [row for row in rows if row.status == "incomplete"]:
        questions = dict.fromkeys(
            name for row in incomplete_rows for name in row.unmarked_questions
        )
        print_message(
            f"Incomplete until you mark {', '.join(questions)} with `neuronlab review`: "
            f"{len(incomplete_rows)}."
        )
    other_statuses = ("graded", "missing", "incomplete", "excused", "dropped")
    if unscored_rows := [row for row in rows if row.status not in other_statuses]:
        print_message("These have no score, and need you:")
        for row in unscored_rows:
            print_message(f"  {row.key} ({row.status}): {' '.join(f.text for f in row.flags)}")


def print_changes(changes: list[RowChange], lab: str = "") -> None:
    """Print whose scores changed and how. A change in another lab than `lab` names its lab."""
    lines = [
        f"  {item.row.key}{'' if item.lab == lab else f' in {item.lab}'}: "
        + _format_change(item.old_row, item.row)
        for item in sorted(changes, key=lambda item: (item.lab != lab, item.lab, item.row.key))
    ]
    if lines:
        print_message("\n".join([f"Scores changed ({len(lines)}):", *lines]))
    else:
        print_message("No earlier score changed.")


def _format_change(old_row: Row, row: Row) -> str:
    old_total, total = (format_score(item.score) or item.status for item in (old_row, row))
    if {old_row.status, row.status} & {"dropped", "excused"} and old_total != total:
        return f"{old_total} -> {total}"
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
    return f"{old_total} -> {total}" + (f" ({details})" if details else "")


def print_export_paths(directory: Path, rows: list[Row]) -> None:
    paths = [directory / name for name in (*CLASS_FILE_NAMES, SIMILARITY_NAME)]
    print_message(f"Results: {', '.join(str(path) for path in paths if path.exists())}")
    for text in list_import_instructions(directory):
        print_message(text)
    platforms = {row.attempt.platform for row in rows if row.attempt}
    for platform in platforms.intersection(WORKSHEET_PLATFORMS):
        if not (directory / f"{platform}.csv").exists():
            print_message(
                f"For {platform}.csv, add --worksheet with the gradebook that it exports."
            )
