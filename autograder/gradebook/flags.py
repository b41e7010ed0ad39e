"""What an instructor should check in a row, and why. Nothing here changes a score."""

import math
import shlex
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from autograder.gradebook.inputs import RowInputs
from autograder.gradebook.points import format_score, round_points
from autograder.gradebook.records import POINTS_KINDS, Decision, Flag, Row
from autograder.gradebook.scoring import get_submission_time, is_orphaned, is_rejected
from autograder.gradebook.times import format_time
from autograder.identifiers import describe_id_mismatch
from autograder.intake.platforms.grades import describe_omission
from autograder.intake.records import PlatformGrade

MAX_LISTED_KEY_COUNT = 5


@dataclass(frozen=True)
class ExportContext:
    """What one lab's platform files depend on, beside a student's own row."""

    worksheet_platform: str | None
    has_canvas_uploads: bool
    replaceable_grades: Mapping[str, Collection[str]]  # by the platform's identifier


def create_platform_grade(
    row: Row, replaceable_grades: Mapping[str, Collection[str]]
) -> PlatformGrade:
    entry, person = row.worksheet_entry, row.student.person
    grades = replaceable_grades.get(entry.identifier if entry else person.canvas_id, ())
    return PlatformGrade(person, entry, row.score, row.status == "excused", grades)


def format_keys(keys: list[str]) -> str:
    suffix = " and others" if len(keys) > MAX_LISTED_KEY_COUNT else ""
    return ", ".join(keys[:MAX_LISTED_KEY_COUNT]) + suffix


def format_override_command(directory: str, key: str, question: str | None, points: float) -> str:
    options = ["--question", question] if question else []
    options += ["--points", format_score(points), "--reason", "Adjusted by the instructor"]
    arguments = [directory, key, *options]
    if key.startswith("-"):
        arguments = [*options, "--", directory, key]
    return shlex.join(["neuronlab", "override", *arguments])


def create_shared_id_flag(typed_id: str, other_keys: list[str]) -> Flag:
    text = f"The id {typed_id!r} is also used by {format_keys(other_keys)}."
    return Flag("student_id", text, other_keys[0])


def create_row_flags(
    row: Row,
    candidates: list[Row],
    inputs: RowInputs,
    duplicate_keys: list[str],
    context: ExportContext,
) -> list[Flag]:
    """`row` and `candidates` are from `compute_row`."""
    if row.status in ("excused", "dropped"):
        return []
    return [
        *_generate_result_flags(row, inputs),
        *_generate_time_flags(row, inputs),
        *_generate_attempt_flags(row, candidates, inputs),
        *_generate_identity_flags(row, duplicate_keys),
        *dict.fromkeys(_generate_decision_flags(row, inputs)),
        *_generate_export_flags(row, inputs, context),
    ]


def _generate_result_flags(row: Row, inputs: RowInputs) -> Iterator[Flag]:
    if not (attempt := row.attempt):
        return
    if summary := inputs.summaries.get(attempt.id):
        yield from (flag for flag in summary.flags if flag.kind != "no_score" or row.score is None)
    else:
        yield Flag("no_score", "Not graded yet. Run `neuronlab grade` again.")
    lab, question_ids = inputs.settings.lab, inputs.settings.question_ids
    extracted_ids = attempt.extracted_questions.values()
    missing_names = [n for n in lab.manual_questions if question_ids[n] not in extracted_ids]
    missing_names += [name for name in lab.student_files if name not in attempt.extracted_files]
    if missing_names and attempt.submission_digest:
        text = f"Stored before the lab had {', '.join(missing_names)}. Grade its upload again."
        yield Flag("result", text)
    # The other members of a group are known here only if the platform listed them.
    if row.typed_id and attempt.owner_count <= max(len(attempt.uploaders), 1):
        people = [row.student.person, *attempt.uploaders]
        student_ids = list(dict.fromkeys(person.sid for person in people if person.sid))
        logins = (value for p in people for value in (p.email, p.username, p.alias))
        if mismatch := describe_id_mismatch(row.typed_id, student_ids, logins):
            yield Flag("student_id", mismatch)


def _generate_time_flags(row: Row, inputs: RowInputs) -> Iterator[Flag]:
    policy = inputs.settings.policy
    if row.closed_attempt_ids and policy.closes:
        yield Flag(
            "late",
            f"{len(row.closed_attempt_ids)} of {row.attempt_count} attempts arrived after the lab "
            f"closed at {format_time(policy.closes, policy.timezone)}, and count only with an "
            "extension.",
        )
    if not (attempt := row.attempt):
        return
    time, cause = get_submission_time(attempt, inputs), ""
    if time and policy.opens and time < policy.opens:
        opens = format_time(policy.opens, policy.timezone)
        yield Flag("late", f"Submitted before the lab opened at {opens}.")
    has_deadline = policy.due or policy.closes
    if has_deadline and attempt.submitted_at and not time:
        cause = "The platform's time has no UTC offset, and course.toml has no `timezone`"
    elif row.is_late and not row.late_days and policy.percent_per_day:
        cause = "Marked late, but " + (
            "the lab has no `due`" if time else "with no time (give it with `--submitted-at`)"
        )
    elif has_deadline and not time and not attempt.sequence:  # Canvas marks what is late
        remedy = (
            "it is in `--worksheet`" if attempt.platform == "moodle" else "use `--submitted-at`"
        )
        cause = f"The submission time is not known ({remedy})"
    if cause:
        yield Flag("late", f"{cause}, so no late penalty was applied.")


def _generate_attempt_flags(row: Row, candidates: list[Row], inputs: RowInputs) -> Iterator[Flag]:
    attempts, counted = inputs.attempts, row.attempt
    if len(attempts) < 2 or not counted:
        return
    numbers = {attempt.id: number for number, attempt in enumerate(attempts, 1)}
    prefix = f"Attempt {numbers[counted.id]} of {len(attempts)} counts"
    for decision in inputs.decisions:
        if decision.kind == "choice" and decision.id in row.decision_ids:
            if decision.newest_attempt_id != max(numbers):
                yield Flag("attempt", f"{prefix}, as chosen, but another has arrived since.")
            return
    latest = attempts[-1]
    if latest.id != counted.id and is_rejected(summary := inputs.summaries.get(latest.id)):
        reason = summary.flags[0].text if summary else ""
        yield Flag("attempt", f"{prefix}. The latest cannot be graded: {reason}")
    others = [a for a in attempts if a.content_digest not in ("", counted.content_digest)]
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
    other_ids = {attempt.id for attempt in others}
    scores = [(c.score, c.attempt.id) for c in candidates if c.attempt and c.score is not None]
    best_score, best_id = max((item for item in scores if item[1] in other_ids), default=(0, 0))
    if row.score is not None and best_score > row.score:
        text = f"{prefix}; attempt {numbers[best_id]} scores {format_score(best_score)}."
        yield Flag("attempt", text)


def _generate_identity_flags(row: Row, duplicate_keys: list[str]) -> Iterator[Flag]:
    student = row.student
    if student.conflict:
        yield Flag("identity", f"Not assigned to a student, since {student.conflict}.")
    elif student.status == "unassigned":
        yield Flag("identity", "Not on the roster.")
    elif student.role != "student":
        yield Flag("identity", f"Staff ({student.role}), so left out of the term and the platform.")
    is_file_name_only = student.status != "enrolled" and row.key == student.person.alias
    if row.attempt and row.attempt.is_source_missing and is_file_name_only:
        yield Flag("identity", "This upload has gone or been renamed since it was graded.")
    if duplicate_keys:
        text = (
            f"May be the same person as {format_keys(duplicate_keys)}. Use `neuronlab merge`, or "
            "grade the upload with `--student KEY` to say whose it is."
        )
        yield Flag("identity", text, duplicate_keys[0])


def get_baseline_points(row: Row, inputs: RowInputs, question: str | None) -> float:
    """The points that `question`, or the total, would have with no override of its own."""
    if not question:
        return round_points(math.fsum(row.question_scores.values()))
    summary = inputs.summaries.get(row.attempt.id) if row.attempt else None
    return round_points(summary.question_scores.get(question, 0)) if summary else 0


def _generate_decision_flags(row: Row, inputs: RowInputs) -> Iterator[Flag]:
    for decision in inputs.decisions:
        if decision.id not in row.decision_ids:
            continue
        subject = f"Decision {decision.number}, on " + (
            f"`{decision.question}`," if decision.question else "the total,"
        )
        if is_orphaned(decision, inputs):
            yield Flag(
                "rename",
                f"Decisions on `{decision.question}` are waiting: the lab no longer has that "
                "question. If it has a new name, run "
                f"`neuronlab rename DIR {decision.question} NAME`.",
            )
        elif decision.kind == "score_edit":
            command = format_override_command(
                "DIR", row.key, decision.question, decision.points or 0
            )
            yield Flag("decision", f"An edit to grades.csv is not applied. Run `{command}`.")
        elif decision.kind in POINTS_KINDS:
            texts = _describe_changes(decision, row, inputs)
            yield from (Flag("decision", f"{subject} {text}.") for text in texts)


def _describe_changes(decision: Decision, row: Row, inputs: RowInputs) -> Iterator[str]:
    points, maximum = decision.points or 0, inputs.settings.get_max_points(decision.question)
    if decision.max_points is not None and maximum != round_points(decision.max_points):
        yield (
            f"gave {format_score(points)} of {format_score(decision.max_points)}; the maximum is "
            f"now {format_score(maximum)}"
        )
    if not inputs.has_same_answer(decision, row.attempt):
        yield "was made before the submission changed"
    baseline = get_baseline_points(row, inputs, decision.question)
    old_baseline = decision.baseline_points
    if old_baseline is not None and old_baseline <= round_points(points) < baseline:
        yield f"now lowers the score: it gives {format_score(points)}, not {format_score(baseline)}"


def _generate_export_flags(row: Row, inputs: RowInputs, context: ExportContext) -> Iterator[Flag]:
    entry, person = row.worksheet_entry, row.student.person
    if entry and row.attempt_count:
        yield from (Flag("export", text) for text in entry.flags)
        emails = {email.casefold() for email in (entry.person.email, person.email) if email}
        if entry.person.moodle_id and len(emails) > 1:
            text = f"The worksheet has the email {entry.person.email}, not {person.email}."
            yield Flag("identity", text)
    if row.score is None or not row.student.is_exported:
        return
    if platform := context.worksheet_platform:
        grade = create_platform_grade(row, context.replaceable_grades)
        if not entry:
            yield Flag("export", f"Not in the {platform.capitalize()} worksheet.")
        elif text := describe_omission(grade, inputs.settings.assignment):
            yield Flag("export", text)
    elif context.has_canvas_uploads and not person.canvas_id:
        yield Flag("export", "Not in canvas.csv: no Canvas user id is known.")
