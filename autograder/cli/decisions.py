"""The commands that record, list and undo decisions about a student."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from autograder.cli.console import print_message
from autograder.cli.options import author_option, directory_argument
from autograder.errors import UserError
lazy from autograder.cli.summary import print_changes
lazy from autograder.gradebook import records
lazy from autograder.gradebook.points import format_score, parse_points
lazy from autograder.gradebook.store import Gradebook
lazy from autograder.gradebook.times import format_time, parse_time
lazy from autograder.reports.exports import write_exports
lazy from autograder.reports.pages import describe_decision

student_argument = click.argument("student")
question_option = click.option("--question", metavar="NAME", help="Default: the whole lab.")
reason_option = click.option("--reason", required=True, help="Why. The student sees this.")


@contextmanager
def _change_gradebook(directory: Path) -> Iterator[Gradebook]:
    """Afterwards, print the changed scores and write the exports."""
    with Gradebook.open(directory) as gradebook:
        with gradebook.transaction():
            old_rows = gradebook.list_rows()
            yield gradebook
            rows = gradebook.list_rows()
        print_changes(old_rows, rows)
        for message in write_exports(gradebook):
            print_message(message)


def _add_decision(
    directory: Path,
    student: str,
    create_action: Callable[[Gradebook], records.Action],
    reason: str,
    author: str,
) -> None:
    with _change_gradebook(directory) as gradebook:
        request = (student, create_action(gradebook))
        added = gradebook.add_decisions([request], author=author, reason=reason)
    _print_outcome(directory, added)


def _print_outcome(directory: Path, added: list[records.Decision]) -> None:
    if added:
        print_message(f"Recorded. To undo it: neuronlab undo {directory} {added[0].id}")
    else:
        print_message("That decision was already in effect.")


@click.command("override")
@directory_argument
@student_argument
@question_option
@click.option("--points", metavar="N", required=True, help="The points before any late penalty.")
@reason_option
@author_option
def run_override(
    directory: Path, student: str, question: str | None, points: str, reason: str, author: str
) -> None:
    """Set STUDENT's points for a question or for the lab, or mark a manual question."""
    if (value := parse_points(points)) is None:
        raise UserError(f"--points {points!r} is not a number. Write it as 7 or 7.5.")
    _add_decision(directory, student, lambda _: records.Override(value, question), reason, author)


@click.command("extend")
@directory_argument
@student_argument
@click.option("--due", metavar="TIME", required=True, help="Such as 2027-02-08T23:59:00Z.")
@reason_option
@author_option
def run_extend(directory: Path, student: str, due: str, reason: str, author: str) -> None:
    """Give STUDENT another due date."""

    def create_extension(gradebook: Gradebook) -> records.Extension:
        return records.Extension(parse_time(due, gradebook.get_settings().policy.timezone))

    _add_decision(directory, student, create_extension, reason, author)


@click.command("excuse")
@directory_argument
@student_argument
@reason_option
@author_option
def run_excuse(directory: Path, student: str, reason: str, author: str) -> None:
    """Leave this lab out of STUDENT's term total."""
    _add_decision(directory, student, lambda _: records.Excusal(), reason, author)


@click.command("choose")
@directory_argument
@student_argument
@click.option("--attempt", type=int, required=True, help="Its number in `neuronlab history`.")
@reason_option
@author_option
def run_choose(directory: Path, student: str, attempt: int, reason: str, author: str) -> None:
    """Choose which of STUDENT's attempts counts."""

    def create_choice(gradebook: Gradebook) -> records.AttemptChoice:
        attempts = gradebook.get_detail(student).attempts
        if not 1 <= attempt <= len(attempts):
            valid_range = f"1 to {len(attempts)}" if attempts else "none"
            raise UserError(f"{student!r} has no attempt {attempt}. Theirs are: {valid_range}.")
        return records.AttemptChoice(attempts[attempt - 1].id)

    _add_decision(directory, student, create_choice, reason, author)


@click.command("merge")
@directory_argument
@student_argument
@click.option("--into", "target", metavar="STUDENT", required=True, help="The row that remains.")
@click.option("--reason", required=True, help="Why they are one person.")
@author_option
def run_merge(directory: Path, student: str, target: str, reason: str, author: str) -> None:
    """Record that two rows are one person."""
    with _change_gradebook(directory) as gradebook:
        source_row, target_row = gradebook.get_row(student), gradebook.get_row(target)
        request = (source_row.key, records.Merge(target_row.student.id))
        requests = [request] if source_row.key != target_row.key else []
        added = gradebook.add_decisions(requests, author=author, reason=reason)
    _print_outcome(directory, added)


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
    _add_decision(directory, student, lambda _: records.Comment(text, question), "", author)


@click.command("undo")
@directory_argument
@click.argument("decision_ids", metavar="DECISION...", type=int, nargs=-1, required=True)
@author_option
def run_undo(directory: Path, decision_ids: tuple[int, ...], author: str) -> None:
    """Undo decisions, by the numbers that `neuronlab history` shows."""
    with _change_gradebook(directory) as gradebook:
        undone = gradebook.undo_decisions(decision_ids, author=author)
    print_message("Undone." if undone else "That was already undone.")


@click.command("history")
@directory_argument
@student_argument
def run_history(directory: Path, student: str) -> None:
    """Show STUDENT's attempts, decisions and score history."""
    with Gradebook.open(directory) as gradebook:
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
            attempt == row.attempt and "counts",
        ]
        lines.append(f"  {number}. {', '.join(map(str, filter(None, parts)))}: {attempt.source}")
    lines.append(f"Decisions ({len(detail.decisions)}):")
    for decision in detail.decisions:
        state = "" if decision.id in row.decision_ids else " [superseded]"
        if decision.undone_at:
            state = f" [undone by {decision.undone_by}]"
        lines.append(
            f"  {decision.id}. {format_time(decision.created_at, timezone)}, {decision.author}: "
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
    run_history,
)
