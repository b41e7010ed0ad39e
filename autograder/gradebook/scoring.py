"""Compute one student's row: the automatic result, then marks and overrides, then lateness."""

from collections.abc import Iterable, Iterator, Mapping

import msgspec
from msgspec.structs import replace

from autograder.gradebook.points import round_points
from autograder.gradebook.records import (
    Action,
    Attempt,
    AttemptChoice,
    Comment,
    Decision,
    Excusal,
    Extension,
    Flag,
    GradebookSettings,
    Merge,
    Mistake,
    Override,
    ResultSummary,
    Row,
    RowStatus,
    ScoreEdit,
    Student,
)
from autograder.gradebook.times import count_late_days, get_sort_key, localize_time
from autograder.models import QuestionResult, Result
from autograder.storage import compute_digest


def summarize_result(result: Result) -> ResultSummary:
    questions = result.questions if result.status == "graded" else []
    return ResultSummary(
        status=result.status,
        digest=compute_digest([msgspec.msgpack.encode(result)])[:16],
        question_scores={question.name: question.score for question in questions},
        mistakes=[mistake for question in questions for mistake in _list_mistakes(question)],
        typed_id=result.typed_id,
        flags=list(_generate_result_flags(result)),
    )


def _list_mistakes(question: QuestionResult) -> list[Mistake]:
    """The catalogued mistakes of a question that lost marks, or else its first general hint."""
    cases = question.cases if question.score < question.max_score else []
    hinted = list(dict.fromkeys(Mistake(question.name, c.mistake, c.hint) for c in cases if c.hint))
    return [mistake for mistake in hinted if mistake.name] or hinted[:1]


def _generate_result_flags(result: Result) -> Iterator[Flag]:
    if result.status == "grader_error":
        cause = result.detail.strip().rpartition("\n")[2] or result.reason
        yield Flag("no_score", f"The grader failed: {cause}")
    elif result.status != "graded":
        yield Flag("no_score", result.reason)
    elif any(case.status == "not_run" for case in result.cases):
        yield Flag("result", "Some checks did not run, because the notebook used up its time.")
    elif result.score == 0 and any(question.max_score for question in result.questions):
        is_blank = all(case.status == "not_attempted" for case in result.cases)
        text = "Nothing was attempted. Is this the right file?" if is_blank else "No marks at all."
        yield Flag("result", text)
    for text in (*result.notes, *result.flags):
        yield Flag("result", text)


def get_slot(action: Action, identity_id: int) -> tuple[object, ...]:
    """Among one student's decisions, a newer one supersedes those with an equal slot."""
    match action:
        case Override() | ScoreEdit():
            return type(action), action.question
        case Comment():
            return Comment, action.question, action.text
        case Merge():
            return Merge, identity_id
        case _:
            return (type(action),)


def select_effective_decisions(decisions: Iterable[Decision]) -> list[Decision]:
    """The decisions of one student that are neither undone nor superseded, oldest first."""
    slots = {}
    for decision in sorted(decisions, key=lambda decision: decision.id):
        if decision.undone_at is None:
            slots[get_slot(decision.action, decision.identity_id)] = decision
            if isinstance(decision.action, Override):
                slots.pop((ScoreEdit, decision.action.question), None)
    return sorted(slots.values(), key=lambda decision: decision.id)


def sort_attempts(attempts: list[Attempt]) -> list[Attempt]:
    """Oldest first: by the platform's order where it covers all, else in the order of storing."""
    times = {a.id: get_sort_key(a.submitted_at) for a in attempts if a.submitted_at}
    if len(times) == len(attempts):
        return sorted(attempts, key=lambda attempt: (times[attempt.id], attempt.id))
    if all(attempt.sequence for attempt in attempts):
        return sorted(attempts, key=lambda attempt: (attempt.sequence, attempt.id))
    return sorted(attempts, key=lambda attempt: attempt.id)


def is_rejected(summary: ResultSummary | None) -> bool:
    """Whether the upload itself, and not the grader, is the reason for having no score."""
    return summary is not None and summary.status not in ("graded", "grader_error")


def select_attempt(
    attempts: list[Attempt], summaries: Mapping[int, ResultSummary], decisions: list[Decision]
) -> Attempt | None:
    """The chosen attempt, else the last of `attempts` that was not rejected, else the last."""
    chosen_ids = [d.action.attempt_id for d in decisions if isinstance(d.action, AttemptChoice)]
    candidates = (
        [attempt for attempt in attempts if attempt.id in chosen_ids]
        or [attempt for attempt in attempts if not is_rejected(summaries.get(attempt.id))]
        or attempts
    )
    return candidates[-1] if candidates else None


def compute_score(
    student: Student,
    attempt: Attempt | None,
    summaries: Mapping[int, ResultSummary],
    decisions: list[Decision],
    settings: GradebookSettings,
) -> Row:
    """The row, without flags, if `attempt` counts. `decisions` are the effective ones."""
    lab = settings.lab
    actions = [decision.action for decision in decisions]
    overrides = {a.question: a.points for a in actions if isinstance(a, Override)}
    due = next((a.due for a in actions if isinstance(a, Extension)), settings.policy.due)
    row = Row(student, "pending" if attempt else "missing", due=due, attempt=attempt)
    if attempt and (summary := summaries.get(attempt.id)):
        row = replace(
            row,
            status=summary.status,
            result_digest=summary.digest,
            mistakes=summary.mistakes,
            typed_id=summary.typed_id,
        )
        if summary.status == "graded":
            scores = summary.question_scores | overrides
            row = replace(
                row,
                automatic_score=round_points(sum(summary.question_scores.values())),
                question_scores={name: scores[name] for name in lab.points if name in scores},
                unmarked_questions=[name for name in lab.manual_questions if name not in scores],
            )
    row = _add_lateness(row, settings, has_extension=any(isinstance(a, Extension) for a in actions))
    if any(isinstance(action, Excusal) for action in actions):
        return replace(row, status="excused", unmarked_questions=[])
    if row.status != "graded" and None not in overrides:
        return row
    earned = overrides.get(None, sum(row.question_scores.values()))
    status: RowStatus = "graded"
    if row.unmarked_questions and None not in overrides:
        status = "incomplete"
    late_penalty = round_points(earned * row.late_percent / 100)
    return replace(
        row,
        status=status,
        score=round_points(earned - late_penalty) if status == "graded" else None,
        adjustment=round_points(earned - (row.automatic_score or 0)),
        late_penalty=late_penalty,
    )


def _add_lateness(row: Row, settings: GradebookSettings, *, has_extension: bool) -> Row:
    attempt, policy = row.attempt, settings.policy
    if not attempt:
        return row
    submitted_at = attempt.submitted_at and localize_time(attempt.submitted_at, policy.timezone)
    if not (submitted_at and row.due):
        return replace(row, is_late=attempt.is_marked_late and not has_extension)
    late_days = count_late_days(submitted_at, row.due, policy.grace_minutes)
    late_percent = min(100, late_days * (policy.percent_per_day or 0))
    return replace(row, is_late=late_days > 0, late_days=late_days, late_percent=late_percent)
