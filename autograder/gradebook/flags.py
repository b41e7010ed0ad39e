"""What an instructor should check in a row, and why. Nothing here changes a score."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from autograder.gradebook.identities import MAX_LISTED_KEY_COUNT, format_keys
from autograder.gradebook.people import describe_id_mismatch
from autograder.gradebook.points import format_score, has_conflicting_grade, scale_score
from autograder.gradebook.records import (
    FORMAT_1_DIGEST_PREFIX,
    MIGRATED_BUILD,
    Attempt,
    AttemptChoice,
    Decision,
    Flag,
    GradebookSettings,
    Override,
    ResultSummary,
    Row,
    ScoreEdit,
)
from autograder.gradebook.scoring import compute_score, is_rejected


def create_row_flags(
    row: Row,
    attempts: list[Attempt],
    summaries: Mapping[int, ResultSummary],
    decisions: list[Decision],
    settings: GradebookSettings,
) -> list[Flag]:
    """`attempts` are sorted, and `decisions` are the effective ones."""
    if row.status == "excused":
        return []
    flags = []
    if attempt := row.attempt:
        if summary := summaries.get(attempt.id):
            flags += [f for f in summary.flags if f.kind != "no_score" or row.score is None]
        else:
            flags.append(Flag("no_score", "Not graded yet. Run `neuronlab grade` again."))
        if (
            attempt.submission_digest.startswith(FORMAT_1_DIGEST_PREFIX)
            and settings.build != MIGRATED_BUILD
        ):
            text = (
                "Graded with an earlier build, and its code is not stored. Grade its upload again."
            )
            flags.append(Flag("result", text))
        required_names = (*settings.lab.manual_questions, *settings.lab.student_files)
        missing_names = [name for name in required_names if name not in attempt.extracted_names]
        if missing_names and not attempt.rejection:
            text = f"Stored before the lab had {', '.join(missing_names)}. Grade its upload again."
            flags.append(Flag("result", text))
        people = [row.student.person, *attempt.group, *row.student.group]
        if mismatch := describe_id_mismatch(row.typed_id, people):
            flags.append(Flag("student_id", mismatch))
        if settings.policy.percent_per_day and (cause := _explain_no_penalty(row, settings)):
            flags.append(Flag("late", f"{cause}, so no late penalty was applied."))
        if len(attempts) > 1:
            flags += _generate_attempt_flags(row, attempts, summaries, decisions, settings)
    flags += row.student.flags
    flags += _generate_decision_flags(row, attempts, decisions, settings)
    entry = row.student.worksheet_entry
    if entry and row.score is not None:
        scaled_score = scale_score(row.score, settings, entry)
        if has_conflicting_grade(entry, scaled_score):
            text = (
                f"The worksheet has the grade {entry.grade}, entered by hand, which is kept in "
                f"place of {format_score(scaled_score)}. Clear that cell, or override the score."
            )
            flags.append(Flag("export", text))
    return flags


def _explain_no_penalty(row: Row, settings: GradebookSettings) -> str:
    """Why lateness cannot be computed for an attempt that may be late, or ""."""
    assert row.attempt
    time = row.attempt.submitted_at
    if time and row.due and not (time.tzinfo or settings.policy.timezone):
        return "The platform's time has no UTC offset, and course.toml has no `timezone`"
    if row.is_late and not row.late_days:
        return "Marked late, but " + ("the lab has no `due`" if time else "with no time")
    if row.due and not time and row.attempt.platform in ("moodle", "brightspace"):
        return "The submission time is not known (Moodle's is in its `--worksheet`)"
    return ""


def _generate_attempt_flags(
    row: Row,
    attempts: list[Attempt],
    summaries: Mapping[int, ResultSummary],
    decisions: list[Decision],
    settings: GradebookSettings,
) -> Iterator[Flag]:
    assert row.attempt
    counted = row.attempt
    numbers = {attempt.id: number for number, attempt in enumerate(attempts, 1)}
    prefix = f"Attempt {numbers[counted.id]} of {len(attempts)} counts"
    for decision in decisions:
        if isinstance(decision.action, AttemptChoice) and decision.action.attempt_id in numbers:
            if decision.attempt_id != max(numbers):
                yield Flag("attempt", f"{prefix}, as chosen, but another has arrived since.")
            return
    if (latest := attempts[-1]) is not counted and is_rejected(summaries.get(latest.id)):
        reason = summaries[latest.id].flags[0].text
        yield Flag("attempt", f"{prefix}. The latest cannot be graded: {reason}")
    others = [a for a in attempts if not a.rejection and a.fingerprint != counted.fingerprint]
    for attempt in (counted, *others) if others else ():
        if attempt.is_isolated:
            yield Flag(
                "attempt",
                f"{prefix}. Attempt {numbers[attempt.id]} came from {attempt.source}, not from a "
                "class download: check that it is this student's.",
            )
    is_ordered = all(a.submitted_at for a in attempts) or all(a.sequence for a in attempts)
    if not is_ordered and any(other.added_at == counted.added_at for other in others):
        yield Flag("attempt", f"{prefix}, but their order is not known. Choose one.")
    scores = {
        numbers[other.id]: compute_score(row.student, other, summaries, decisions, settings).score
        for other in others
    }
    best_number = max(scores, key=lambda number: scores[number] or 0, default=0)
    if row.score is not None and (best_score := scores.get(best_number) or 0) > row.score:
        yield Flag("attempt", f"{prefix}; attempt {best_number} scores {format_score(best_score)}.")


def _generate_decision_flags(
    row: Row, attempts: list[Attempt], decisions: list[Decision], settings: GradebookSettings
) -> Iterator[Flag]:
    lab = settings.lab
    digests = {attempt.id: attempt.submission_digest for attempt in attempts}
    counted_digest = row.attempt.submission_digest if row.attempt else None
    for decision in decisions:
        action = decision.action
        if isinstance(action, ScoreEdit):
            command = format_override_command("DIR", row.key, action)
            yield Flag("decision", f"An edit to grades.csv is not applied. Run `{command}`.")
        if not isinstance(action, Override):
            continue
        subject = f"Decision {decision.id}, on " + (
            f"`{action.question}`," if action.question else "the total,"
        )
        maximum = lab.points.get(action.question) if action.question else lab.max_score
        if maximum is None:
            yield Flag("decision", f"{subject} has no effect: the lab no longer has that question.")
        elif maximum != decision.max_points:
            yield Flag(
                "decision",
                f"{subject} gave {format_score(action.points)} of "
                f"{format_score(decision.max_points)}; the maximum is now {format_score(maximum)}.",
            )
        if digests.get(decision.attempt_id or 0) != counted_digest:
            yield Flag("decision", f"{subject} was made before the submission changed.")


def format_override_command(directory: str, key: str, edit: ScoreEdit) -> str:
    options = ["--question", edit.question] if edit.question else []
    options += ["--points", format_score(edit.points), "--reason", "Adjusted by the instructor"]
    arguments = [directory, key, *options]
    if key.startswith("-"):
        arguments = [*options, "--", directory, key]
    return shlex.join(["neuronlab", "override", *arguments])


def add_class_flags(rows: list[Row], worksheet_platform: str | None) -> list[Row]:
    """`rows` with the flags that depend on other students."""
    rows_by_typed_id: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        if row.typed_id and row.attempt:
            rows_by_typed_id[row.typed_id][row.attempt.source].append(row)
    new_flags = defaultdict(list)
    for typed_id, rows_by_source in rows_by_typed_id.items():
        first_keys = [members[0].key for members in rows_by_source.values()]
        for members in rows_by_source.values() if len(first_keys) > 1 else ():
            keys = [key for key in first_keys[: MAX_LISTED_KEY_COUNT + 1] if key != members[0].key]
            text = f"The id {typed_id!r} is also used by {format_keys(keys, len(first_keys) - 1)}."
            for row in members:
                new_flags[row.key].append(Flag("student_id", text, keys[0]))
    is_canvas_class = any(
        row.attempt and row.attempt.platform == "canvas" and row.student.person.canvas_id
        for row in rows
    )
    for row in rows:
        if row.score is None:
            continue
        if worksheet_platform and not row.student.worksheet_entry:
            text = f"Not in the {worksheet_platform.capitalize()} worksheet."
            new_flags[row.key].append(Flag("export", text))
        elif is_canvas_class and not worksheet_platform and not row.student.person.canvas_id:
            text = "Not in canvas.csv: no Canvas user id is known."
            new_flags[row.key].append(Flag("export", text))
    return [
        replace(row, flags=row.flags + new_flags[row.key]) if row.key in new_flags else row
        for row in rows
    ]
