"""The instructor's report and each student's feedback page."""

import functools
import re
from urllib.parse import quote

import jinja2
import msgspec
from markupsafe import Markup, escape

from autograder.analysis.answers import extract_answers
from autograder.gradebook.directory import STUDENTS_NAME, get_directory_name
from autograder.gradebook.people import LETTER_SUBSTITUTES, normalize_text
from autograder.gradebook.points import format_score
from autograder.gradebook.records import (
    AttemptChoice,
    Comment,
    Decision,
    Excusal,
    Extension,
    GradebookSettings,
    Merge,
    Override,
    Row,
    ScoreEdit,
    StudentDetail,
)
from autograder.gradebook.times import format_time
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
    values = (row.key, person.name, person.sid, person.email, person.username, row.status)
    return normalize_text(" ".join(filter(None, (*values, "late" if row.is_late else ""))))


def get_feedback_url(row: Row) -> str:
    return f"{STUDENTS_NAME}/{quote(get_directory_name(row.key), safe='')}/feedback.html"


def describe_decision(decision: Decision, detail: StudentDetail) -> str:
    """What `decision` does, as one sentence without its reason."""
    match decision.action:
        case Override(points, question):
            verb = "marked" if question in detail.settings.lab.manual_questions else "set to"
            return f"{question or 'Total'}: {verb} {format_score(points)}."
        case Comment(text, question):
            return f"Comment{f' on {question}' if question else ''}: {text}"
        case Extension(due):
            return f"Extension until {format_time(due, detail.settings.policy.timezone)}."
        case Excusal():
            return "Excused from this lab."
        case AttemptChoice(attempt_id):
            numbers = {attempt.id: number for number, attempt in enumerate(detail.attempts, 1)}
            return f"Attempt {numbers.get(attempt_id, '?')} of {len(numbers)} counts."
        case Merge():
            return "Merged with another row."
        case ScoreEdit(points, question):
            return f"{question or 'Total'}: {format_score(points)} typed, and not applied."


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
        action = decision.action
        question = action.question if isinstance(action, Override | Comment) else None
        if question in decisions and not isinstance(action, Merge | ScoreEdit):
            decisions[question].append(decision)
    automatic_scores = {question.name: question.score for question in questions}
    scores = automatic_scores if is_shared else detail.row.question_scores
    lost_names = {
        name
        for name, score in automatic_scores.items()
        if min(score, scores.get(name, score)) < lab.points.get(name, 0)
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
            quotes={name: answer for name, answer in answers.items() if name in lost_names},
        )
    )
    return page.encode(errors="replace")


def render_report_page(
    settings: GradebookSettings, rows: list[Row], similar_pair_count: int
) -> bytes:
    statistics = compute_statistics(settings.lab, rows)
    template = _get_environment().get_template("report.html")
    return template.render(
        lab=settings.lab, rows=rows, statistics=statistics, similar_pair_count=similar_pair_count
    ).encode()
