"""The instructor's report and each student's feedback page."""

import functools
import itertools
import re
from urllib.parse import quote

import jinja2
import msgspec
from markupsafe import Markup, escape

from autograder.analysis.answers import extract_answers
from autograder.gradebook.directory import STUDENTS_NAME, get_directory_name
from autograder.gradebook.points import format_score, round_points
from autograder.gradebook.records import (
    OWNERSHIP_KINDS,
    REGRADE_CAUSE,
    Decision,
    GradebookSettings,
    Row,
    StudentDetail,
)
from autograder.gradebook.times import format_time
from autograder.intake.people import LETTER_SUBSTITUTES, normalize_text
from autograder.models import CaseResult
from autograder.reports.statistics import compute_statistics


@functools.lru_cache(maxsize=4096)
def format_inline_code(text: str) -> Markup:
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


@functools.lru_cache(maxsize=4096)
def format_points(points: float | None) -> Markup:
    return Markup(format_score(None if points is None else round(points, 2)))


def create_search_text(row: Row) -> str:
    person = row.student.person
    values = (
        row.key,
        person.name,
        person.sid,
        person.email,
        person.username,
        row.student.section,
        row.status,
    )
    return normalize_text(" ".join(filter(None, (*values, "late" if row.is_late else ""))))


def get_feedback_url(row: Row) -> str:
    return f"{STUDENTS_NAME}/{quote(get_directory_name(row.key), safe='')}/feedback.html"


def describe_decision(decision: Decision, detail: StudentDetail) -> str:
    """What `decision` does, as one sentence without its reason."""
    subject, points = decision.question or "Total", format_score(decision.points)
    numbers = {attempt.id: number for number, attempt in enumerate(detail.attempts, 1)}
    match decision.kind:
        case "override" | "mark" | "rubric_mark":
            is_mark = decision.question in detail.settings.lab.manual_questions
            return f"{subject}: {'marked' if is_mark else 'set to'} {points}."
        case "comment":
            return f"Comment{f' on {subject}' if decision.question else ''}: {decision.text}"
        case "extension":
            assert decision.due
            return f"Extension until {format_time(decision.due, detail.settings.policy.timezone)}."
        case "excusal" | "dismissal":
            return "Excused from this lab."
        case "choice":
            return f"Attempt {numbers.get(decision.attempt_id or 0, '?')} of {len(numbers)} counts."
        case "merge":
            return "Merged with another row."
        case "assignment":
            return "An upload was assigned."
        case "kept_score":
            return "The score from before a regrade is kept, while it is higher."
        case "score_edit":
            return f"{subject}: {points} typed, and not applied."


def create_environment(*extra_loaders: jinja2.BaseLoader) -> jinja2.Environment:
    """`macros.html` links to students through the global `get_student_url(row)`."""
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([*extra_loaders, jinja2.PackageLoader("autograder.reports")]),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
        auto_reload=False,
    )
    environment.filters |= {
        "code": format_inline_code,
        "points": format_points,
        "search_text": create_search_text,
        "time": format_time,
    }
    environment.globals.update(
        get_student_url=get_feedback_url,
        describe_decision=describe_decision,
        letter_substitutes=LETTER_SUBSTITUTES,
    )
    return environment


@functools.cache
def _get_environment() -> jinja2.Environment:
    return create_environment()


def _render_cases(cases: list[CaseResult]) -> Markup:
    return _render_encoded_cases(msgspec.msgpack.encode(cases))


@functools.lru_cache(maxsize=256)  # most of a class has the same results for a question
def _render_encoded_cases(encoded_cases: bytes) -> Markup:
    cases = msgspec.msgpack.decode(encoded_cases, type=list[CaseResult])
    return Markup(_get_environment().get_template("cases.html").render(cases=cases))


def render_feedback_page(detail: StudentDetail, *, is_shared: bool = False) -> bytes:
    """With `is_shared`, the page is for a whole group: it has only the automatic result."""
    lab, result = detail.settings.lab, detail.result
    questions = result.questions if result and result.status == "graded" else []
    decisions: dict[str | None, list[Decision]] = {name: [] for name in (None, *lab.points)}
    for decision in [] if is_shared else detail.effective_decisions:
        if decision.kind in (*OWNERSHIP_KINDS, "score_edit"):
            continue
        if decision.question_id == detail.settings.question_ids.get(decision.question or ""):
            decisions[decision.question].append(decision)
        elif decision.kind == "comment":  # on a question that the lab no longer has
            decisions[None].append(decision)
    regrades = [
        (before, after)
        for before, after in itertools.pairwise(detail.history)
        if after.cause == REGRADE_CAUSE and before.score != after.score
    ]
    automatic_scores = {question.name: question.score for question in questions}
    scores = automatic_scores if is_shared else detail.row.question_scores
    lost_names = {
        name
        for name, score in automatic_scores.items()
        if round_points(min(score, scores.get(name, score))) < detail.settings.get_max_points(name)
    }
    answers = (
        extract_answers(detail.submission.cells, lab) if detail.submission and lost_names else {}
    )
    page = (
        _get_environment()
        .get_template("feedback.html")
        .render(
            detail=detail,
            lab=lab,
            row=detail.row,
            result=result,
            is_shared=is_shared,
            questions={question.name: question for question in questions},
            scores=scores,
            render_cases=_render_cases,
            decisions=decisions,
            regrades=regrades,
            quotes={name: answer for name, answer in answers.items() if name in lost_names},
        )
    )
    return page.encode(errors="replace")


def render_report_page(
    settings: GradebookSettings, rows: list[Row], similar_pair_count: int
) -> bytes:
    statistics = compute_statistics(settings, rows)
    template = _get_environment().get_template("report.html")
    return template.render(
        lab=settings.lab,
        max_score=settings.max_score,
        rows=rows,
        statistics=statistics,
        similar_pair_count=similar_pair_count,
    ).encode()
