"""Compute one student's row: the automatic result, then marks and overrides, then lateness."""

import math
from datetime import datetime, timedelta

from msgspec.structs import replace

from autograder.gradebook.inputs import RowInputs
from autograder.gradebook.points import round_points
from autograder.gradebook.records import (
    OWNERSHIP_KINDS,
    POINTS_KINDS,
    Attempt,
    Decision,
    ResultSummary,
    Row,
)
from autograder.gradebook.times import count_late_days, localize_time


def is_rejected(summary: ResultSummary | None) -> bool:
    """Whether the upload itself, and not the grader, is the reason for having no score."""
    return summary is not None and summary.status not in ("graded", "grader_error")


def is_orphaned(decision: Decision, inputs: RowInputs) -> bool:
    """Whether the lab no longer has the decision's question."""
    return decision.question_id != inputs.settings.question_ids.get(decision.question or "")


def _get_slot(decision: Decision) -> tuple[object, ...]:
    """Of one student's decisions with an equal slot, only one is in effect."""
    if decision.kind in POINTS_KINDS:
        return "points", decision.question_id
    if decision.kind in (*OWNERSHIP_KINDS, "kept_score"):
        return decision.kind, decision.id
    kind = "excusal" if decision.kind == "dismissal" else decision.kind
    return kind, decision.question_id, decision.text


def select_decisions(inputs: RowInputs, attempt: Attempt | None) -> list[Decision]:
    """The decisions that are in effect if `attempt` counts, oldest first."""

    def is_applicable(decision: Decision) -> bool:
        if decision.rule_id or decision.kind == "kept_score":
            return attempt is not None and decision.attempt_id == attempt.id
        if decision.kind == "choice":
            return any(other.id == decision.attempt_id for other in inputs.attempts)
        return decision.kind != "dismissal" or decision.student_id == inputs.student.id

    def get_precedence(decision: Decision) -> tuple[bool, bool, int]:
        """A person's own decision, then a rule for one code, then a rule for a whole group."""
        if decision.rule_id:
            return False, bool(decision.rule_code_digest), decision.id
        is_mark = decision.question in inputs.settings.lab.manual_questions
        return True, is_mark and inputs.has_same_answer(decision, attempt), decision.id

    applicable = [d for d in inputs.decisions if not d.undone_at and is_applicable(d)]
    slots = {_get_slot(decision): decision for decision in sorted(applicable, key=get_precedence)}
    commented_ids = {d.question_id for d in applicable if d.kind == "comment" and not d.rule_id}

    def is_superseded(decision: Decision) -> bool:
        if decision.kind == "score_edit":
            override = slots.get(("points", decision.question_id))
            return override is not None and override.id > decision.id
        is_rule_comment = decision.kind == "comment" and decision.rule_id is not None
        return is_rule_comment and decision.question_id in commented_ids

    return sorted((d for d in slots.values() if not is_superseded(d)), key=lambda d: d.id)


def get_extension(inputs: RowInputs) -> datetime | None:
    """The later of the student's extensions: the one decided here, and the platform's."""
    entry, timezone = inputs.worksheet_entry, inputs.settings.policy.timezone
    decided = [d.due for d in inputs.decisions if d.kind == "extension" and not d.undone_at]
    times = [*decided[-1:], entry and entry.due and localize_time(entry.due, timezone)]
    return max((time for time in times if isinstance(time, datetime)), default=None)


def get_submission_time(attempt: Attempt, inputs: RowInputs) -> datetime | None:
    time = attempt.submitted_at
    return localize_time(time, inputs.settings.policy.timezone) if time else None


def _list_closed_attempt_ids(inputs: RowInputs) -> list[int]:
    policy = inputs.settings.policy
    if not (cutoff := policy.closes):
        return []
    if extension := get_extension(inputs):
        cutoff = max(cutoff, extension + timedelta(minutes=policy.grace_minutes))
    times = {attempt.id: get_submission_time(attempt, inputs) for attempt in inputs.attempts}
    return [attempt_id for attempt_id, time in times.items() if time and time > cutoff]


def compute_row(inputs: RowInputs, slip_days: int) -> tuple[Row, list[Row]]:
    """The student's row without flags, and the row that each eligible attempt would give.

    `slip_days` is how many the student has left after the labs that were due earlier.
    """
    closed_ids = _list_closed_attempt_ids(inputs)
    candidates = [
        _score_attempt(inputs, attempt, slip_days)
        for attempt in inputs.attempts
        if attempt.id not in closed_ids
    ]
    row = _select_row(inputs, candidates) or _score_attempt(inputs, None, slip_days)
    is_excused = any(
        decision.kind in ("excusal", "dismissal") and decision.id in row.decision_ids
        for decision in inputs.decisions
    )
    if is_excused or inputs.student.status == "dropped":
        status = "dropped" if inputs.student.status == "dropped" else "excused"
        row = replace(row, status=status, score=None, unmarked_questions=[], slip_days_used=0)
    row = replace(
        row,
        attempt_count=len(inputs.attempts),
        closed_attempt_ids=closed_ids,
        slip_days_left=slip_days - row.slip_days_used,
        worksheet_entry=inputs.worksheet_entry,
    )
    return row, candidates


def _select_row(inputs: RowInputs, candidates: list[Row]) -> Row | None:
    """The chosen attempt's, else the latest or best of those that were not rejected."""
    if len(candidates) < 2:
        return next(iter(candidates), None)
    rows = {row.attempt.id: row for row in candidates if row.attempt}
    for decision in select_decisions(inputs, None):
        if decision.kind == "choice" and decision.attempt_id in rows:
            return rows[decision.attempt_id]
    gradable = [
        row
        for attempt_id, row in rows.items()
        if row.automatic_score is not None or not is_rejected(inputs.summaries.get(attempt_id))
    ]
    if not gradable or inputs.settings.policy.counted_attempt == "latest":
        return (gradable or candidates)[-1]
    # An attempt with no result yet may be the best one, so there is no score until it has one.
    return max(
        reversed(gradable),
        key=lambda row: (row.automatic_score is None, row.provisional_score, -row.slip_days_used),
    )


def _score_attempt(inputs: RowInputs, attempt: Attempt | None, slip_days: int) -> Row:
    lab, decisions = inputs.settings.lab, select_decisions(inputs, attempt)
    overrides = [d for d in decisions if d.kind in POINTS_KINDS and not is_orphaned(d, inputs)]
    points = {decision.question: _get_points(decision, inputs) for decision in overrides}
    total_override = points.pop(None, None)
    kept = [decision for decision in decisions if decision.kind == "kept_score"]
    row = Row(
        inputs.student,
        "pending" if attempt else "missing",
        attempt=attempt,
        decision_ids=[decision.id for decision in decisions],
    )
    automatic_options = [_limit_kept_scores(decision, inputs) for decision in kept]
    automatic_scores: dict[str, float] = {}
    if attempt and (summary := inputs.summaries.get(attempt.id)):
        automatic_scores = summary.question_scores
        row = replace(
            row,
            status=summary.status,
            result_digest=summary.digest,
            mistakes=summary.mistakes,
            typed_id=summary.typed_id,
        )
        if summary.status == "graded":
            automatic_options.insert(0, automatic_scores)
    if not automatic_options and total_override is None:
        return _add_lateness(row, inputs, slip_days=0)
    row = _add_lateness(row, inputs, slip_days)
    earned = 0.0
    if automatic_options:
        options = [scores | points for scores in automatic_options]
        scores = max(options, key=lambda option: round_points(math.fsum(option.values())))
        earned = math.fsum(scores.values())
        row = replace(
            row,
            automatic_score=round_points(math.fsum(automatic_scores.values())),
            kept_points=round_points(earned - math.fsum((automatic_scores | points).values())),
            question_scores={n: round_points(scores[n]) for n in lab.points if n in scores},
            unmarked_questions=[name for name in lab.manual_questions if name not in scores],
            outdated_questions=[
                decision.question
                for decision in overrides
                if decision.question in lab.manual_questions
                and not inputs.has_same_answer(decision, attempt)
            ],
        )
    if total_override is not None:
        earned, row = total_override, replace(row, kept_points=0)
    is_final = total_override is not None or not row.unmarked_questions
    late_percent = min([row.late_percent, *(decision.points or 0 for decision in kept)])
    late_penalty = earned * late_percent / 100
    return replace(
        row,
        status="graded" if is_final else "incomplete",
        score=round_points(earned - late_penalty) if is_final else None,
        adjustment=round_points(earned - math.fsum(automatic_scores.values())),
        late_percent=late_percent,
        late_penalty=round_points(late_penalty),
    )


def _get_points(decision: Decision, inputs: RowInputs) -> float:
    """Full marks that were typed with five decimals are the exact maximum."""
    points, maximum = decision.points or 0, inputs.settings.lab.points.get(decision.question or "")
    if maximum is None:
        return points
    if round_points(points) == round_points(maximum):
        return maximum
    return min(points, maximum) if decision.rule_id else points  # it may have been reweighted


def _limit_kept_scores(decision: Decision, inputs: RowInputs) -> dict[str, float]:
    """Cap kept points at the automatic questions' maximum, separately for extra credit."""
    lab, extra_names = inputs.settings.lab, inputs.settings.policy.extra_credit
    maxima = {name: p for name, p in lab.points.items() if name not in lab.manual_questions}

    def compute_ratio(is_extra_credit: bool) -> float:
        limit, kept_total = (
            math.fsum(p for name, p in scores.items() if (name in extra_names) == is_extra_credit)
            for scores in (maxima, decision.kept_scores)
        )
        return min(1, limit / (kept_total or 1))

    return {n: p * compute_ratio(n in extra_names) for n, p in decision.kept_scores.items()}


def _add_lateness(row: Row, inputs: RowInputs, slip_days: int) -> Row:
    policy, extension = inputs.settings.policy, get_extension(inputs)
    due = max(policy.due, extension) if policy.due and extension else policy.due
    if not (attempt := row.attempt):
        return replace(row, due=due)
    submitted_at = get_submission_time(attempt, inputs)
    if not (submitted_at and due):
        return replace(row, due=due, is_late=attempt.is_marked_late and not extension)
    late_days = count_late_days(submitted_at, due, policy.grace_minutes, policy.timezone)
    slip_days_used = min(late_days, slip_days)
    return replace(
        row,
        due=due,
        is_late=late_days > 0,
        late_days=late_days,
        slip_days_used=slip_days_used,
        late_percent=min(100, (late_days - slip_days_used) * policy.percent_per_day),
    )
