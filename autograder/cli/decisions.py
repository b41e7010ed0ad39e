"""The commands that record, list and undo decisions about a student."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from autograder.cli.console import print_message
from autograder.cli.options import author_option, directory_argument, run_confirmed, yes_option
from autograder.errors import UserError
lazy from autograder.cli.summary import print_changes
lazy from autograder.gradebook.points import format_score
lazy from autograder.gradebook.times import format_time
lazy from autograder.intake.platforms.numbers import parse_points
lazy from autograder.reports.pages import describe_decision
lazy from autograder.services import decide
lazy from autograder.services.directories import open_gradebook
lazy from autograder.services.export import list_import_instructions, write_exports

student_argument = click.argument("student")
question_option = click.option("--question", metavar="NAME", help="Default: the whole lab.")
reason_option = click.option("--reason", required=True, help="Why. The student sees this.")


def _apply_change(
    directory: Path, service: Callable[..., decide.Outcome], *arguments: Any, **options: Any
) -> decide.Outcome:
    """Call `service` on the gradebook, print the changed scores, and write the exports."""
    with open_gradebook(directory) as gradebook:
        outcome = service(gradebook, *arguments, **options)
        print_changes(outcome.changes, gradebook.lab_name)
        messages = [*outcome.notes, *write_exports(gradebook)]
        if outcome.changes:
            messages += list_import_instructions(gradebook.directory)
    for message in messages:
        print_message(message)
    return outcome


def _record_decision(
    directory: Path, service: Callable[..., decide.Outcome], *arguments: Any, **options: Any
) -> None:
    if numbers := _apply_change(directory, service, *arguments, **options).numbers:
        print_message(f"Recorded. To undo it: neuronlab undo {directory} {numbers[0]}")
    else:
        print_message("That decision was already in effect.")


@click.command("override")
@directory_argument
@student_argument
@question_option
@click.option("--points", metavar="N", required=True, help="The points before any late penalty.")
@click.option(
    "--extra-credit", "is_extra_credit", is_flag=True, help="Allow points above the maximum."
)
@reason_option
@author_option
def run_override(
    directory: Path, student: str, question: str | None, points: str, **options: Any
) -> None:
    """Set STUDENT's points for a question or for the lab, or mark a manual question."""
    if (value := parse_points(points)) is None:
        raise UserError(f"--points {points!r} is not a number. Write it as 7 or 7.5.")
    _record_decision(directory, decide.override_points, student, question, value, **options)


@click.command("extend")
@directory_argument
@student_argument
@click.option("--due", metavar="TIME", required=True, help="Such as 2027-02-08T23:59:00Z.")
@reason_option
@author_option
def run_extend(directory: Path, student: str, due: str, **options: str) -> None:
    """Give STUDENT a later due date."""
    _record_decision(directory, decide.extend_due_date, student, due, **options)


@click.command("excuse")
@directory_argument
@student_argument
@reason_option
@author_option
def run_excuse(directory: Path, student: str, **options: str) -> None:
    """Leave this lab out of STUDENT's term total."""
    _record_decision(directory, decide.excuse_student, student, **options)


@click.command("choose")
@directory_argument
@student_argument
@click.option("--attempt", type=int, required=True, help="Its number in `neuronlab history`.")
@reason_option
@author_option
def run_choose(directory: Path, student: str, attempt: int, **options: str) -> None:
    """Choose which of STUDENT's attempts counts."""
    _record_decision(directory, decide.choose_attempt, student, attempt, **options)


@click.command("merge")
@directory_argument
@student_argument
@click.option("--into", "target", metavar="STUDENT", required=True, help="The row that remains.")
@click.option("--reason", required=True, help="Why they are one person.")
@yes_option
@author_option
def run_merge(directory: Path, student: str, target: str, yes: bool, **options: str) -> None:
    """Record that two rows are one person, in every lab."""
    run_confirmed(
        lambda is_confirmed: _record_decision(
            directory, decide.merge_students, student, target, is_confirmed=is_confirmed, **options
        ),
        yes,
    )


@click.command("comment")
@directory_argument
@student_argument
@question_option
@click.option("--text", required=True, help="What the student's feedback will say.")
@author_option
def run_comment(
    directory: Path, student: str, question: str | None, text: str, author: str
) -> None:
    """Add a comment to STUDENT's feedback."""
    _record_decision(directory, decide.add_comment, student, question, text, author=author)


@click.command("undo")
@directory_argument
@click.argument("numbers", metavar="DECISION...", type=int, nargs=-1, required=True)
@author_option
def run_undo(directory: Path, numbers: tuple[int, ...], author: str) -> None:
    """Undo decisions, by the numbers that `neuronlab history` shows."""
    _apply_change(directory, decide.undo_decisions, numbers, author=author)


@click.command("rename")
@directory_argument
@click.argument("old_name", metavar="OLD")
@click.argument("name", metavar="NEW")
@author_option
def run_rename(directory: Path, old_name: str, name: str, author: str) -> None:
    """Move the marks, comments and rubric of the former question OLD to the question NEW."""
    _apply_change(directory, decide.rename_question, old_name, name, author=author)
    print_message(f"What was decided on {old_name} now applies to {name}.")


@click.command("history")
@directory_argument
@student_argument
def run_history(directory: Path, student: str) -> None:
    """Show STUDENT's attempts, decisions and score history."""
    with open_gradebook(directory) as gradebook:
        detail = gradebook.get_detail(student)
    row, timezone = detail.row, detail.settings.policy.timezone
    lines = [f"{row.key}: {format_score(row.score) or row.status}"]
    lines += [f"  {flag.text}" for flag in row.flags]
    lines.append(f"Attempts ({len(detail.attempts)}):")
    for number, attempt in enumerate(detail.attempts, 1):
        outcome = "not graded yet"
        if summary := detail.attempt_summaries.get(attempt.id):
            score = f"automatic score {format_score(sum(summary.question_scores.values()))}"
            outcome = score if summary.status == "graded" else summary.status
        parts = [
            outcome,
            attempt.submitted_at and f"submitted {format_time(attempt.submitted_at, timezone)}",
            attempt.is_marked_late and "marked late",
            attempt.id in row.closed_attempt_ids and "after the lab closed",
            row.attempt and attempt.id == row.attempt.id and "counts",
        ]
        lines.append(f"  {number}. {', '.join(map(str, filter(None, parts)))}: {attempt.source}")
    lines.append(f"Decisions ({len(detail.decisions)}):")
    for decision in detail.decisions:
        state = "" if decision.id in row.decision_ids else " [superseded]"
        if decision.undone_at:
            state = f" [undone by {decision.undone_by}]"
        time = format_time(decision.created_at, timezone)
        lines.append(
            f"  {decision.number}. {time}, {decision.author}: "
            f"{describe_decision(decision, detail)} {decision.reason}{state}"
        )
    lines.append("Scores:")
    lines += [
        f"  {format_time(record.recorded_at, timezone)}: "
        f"{format_score(record.score) or record.status} ({record.cause})"
        for record in detail.history
    ]
    print_message("\n".join(lines))


COMMANDS = (
    run_override,
    run_extend,
    run_excuse,
    run_choose,
    run_merge,
    run_comment,
    run_undo,
    run_rename,
    run_history,
)
