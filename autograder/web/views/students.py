"""One student's page, and the decisions that can be made about a student."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from flask import Blueprint, Response, abort, render_template, request, url_for
from werkzeug import Response as BaseResponse

from autograder.analysis.answers import extract_answers
from autograder.errors import ConfirmationError, ConflictError, UserError
from autograder.gradebook.points import format_score
from autograder.gradebook.records import Row
from autograder.gradebook.store import Gradebook
from autograder.models import Result
from autograder.services import decide
from autograder.web.context import (
    FieldError,
    confirm_change,
    get_gradebook,
    get_marker,
    get_row,
    read_points,
    read_text,
)

ERROR_LOCATION = re.compile(r"^  at cell (\d{1,6}), line (\d{1,6}):", re.MULTILINE)
blueprint = Blueprint("students", __name__, url_prefix="/labs/<lab>/students/<int:student_id>")


@blueprint.get("/")
def show_student(lab: str, student_id: int) -> str:
    gradebook = get_gradebook(lab)
    with gradebook.transaction(write=False):
        row = get_row(gradebook, student_id)
        (detail,) = gradebook.list_details([row])
    attempt, submission, result = row.attempt, detail.submission, detail.result
    shown_id = request.args.get("attempt", type=int)
    if other := next((item for item in detail.attempts if item.id == shown_id), None):
        attempt, submission = other, gradebook.get_submission(other)
        result = gradebook.get_results([other]).get(other.id)
    return render_template(
        "student.html",
        lab=detail.settings.lab,
        detail=detail,
        row=row,
        attempt=attempt,
        submission=submission,
        result=result,
        answers=extract_answers(submission.cells, detail.settings.lab) if submission else {},
        failing_lines=_find_failing_lines(result) if result else {},
    )


def _find_failing_lines(result: Result) -> dict[int, tuple[int, ...]]:
    """By cell number, the lines at which a statement or a check raised."""
    lines = defaultdict(set)
    for problem in result.problems:
        lines[problem.cell].add(problem.line)
    for case in result.cases:
        for cell, line in ERROR_LOCATION.findall(case.feedback + "\n" + case.detail):
            lines[int(cell)].add(int(line))
    return {cell: tuple(sorted(numbers)) for cell, numbers in lines.items()}


@blueprint.post("/decisions")
def add_decision(lab: str, student_id: int) -> BaseResponse:
    gradebook, location = get_gradebook(lab), None
    with gradebook.transaction():
        row = get_row(gradebook, student_id)
        outcome = _apply_form(gradebook, row)
        if request.form["action"] == "merge":
            merged_id = gradebook.get_row(row.key).student.id
            location = url_for(".show_student", lab=lab, student_id=merged_id)
    message = "Saved." if outcome.numbers else "That decision was already made."
    return confirm_change(lab, " ".join([message, *outcome.notes]), location)


def _check_unchanged(row: Row, question: str | None) -> None:
    """The form's `version` is the score that its author saw."""
    current = format_score(row.question_scores.get(question) if question else row.score)
    if request.form.get("version") != current:
        raise ConflictError(
            f"This score has meanwhile become {current or 'empty'}. Save again to replace it.",
            current,
        )


def _apply_form(gradebook: Gradebook, row: Row) -> decide.Outcome:
    key, question = row.key, request.form.get("question") or None
    reason, author = read_text("reason"), get_marker()
    match request.form.get("action"):
        case "override" if not request.form.get("points", "").strip() and question:
            return decide.add_comment(gradebook, key, question, reason, author=author)
        case "override":
            lab = gradebook.get_settings().lab
            points = read_points("points", 0, lab.points.get(question or "", lab.max_score))
            _check_unchanged(row, question)
            return decide.override_points(
                gradebook, key, question, points, reason=reason, author=author
            )
        case "extend":
            due = request.form.get("due", "")
            with _report_errors_at("due"):
                return decide.extend_due_date(gradebook, key, due, reason=reason, author=author)
        case "excuse":
            return decide.excuse_student(gradebook, key, reason=reason, author=author)
        case "choose":
            ids = [attempt.id for attempt in gradebook.list_details([row])[0].attempts]
            attempt_id = request.form.get("attempt", type=int)
            number = ids.index(attempt_id) + 1 if attempt_id in ids else 0
            return decide.choose_attempt(gradebook, key, number, reason=reason, author=author)
        case "merge":
            target_key = read_text("student")
            is_confirmed = request.form.get("version") == target_key
            with _report_errors_at("student"):
                return decide.merge_students(
                    gradebook,
                    key,
                    target_key,
                    reason=reason,
                    author=author,
                    is_confirmed=is_confirmed,
                )
    abort(400, "The form names no known action.")


@contextmanager
def _report_errors_at(field: str) -> Iterator[None]:
    """To confirm a change, the form is sent again with the value of `field` as its `version`."""
    try:
        yield
    except ConfirmationError as error:
        raise ConflictError(f"{error} Save again to confirm.", read_text(field)) from None
    except UserError as error:
        raise FieldError(field, str(error)) from None


@blueprint.post("/decisions/<int:number>/undo")
def undo_decision(lab: str, student_id: int, number: int) -> BaseResponse:
    gradebook = get_gradebook(lab)
    outcome = decide.undo_decisions(gradebook, [number], author=get_marker())
    location = None if gradebook.find_row(student_id) else url_for("overview.show_class", lab=lab)
    return confirm_change(
        lab, "Undone." if outcome.numbers else "That was already undone.", location
    )


@blueprint.get("/attempts/<int:attempt_id>/images/<question>/<int:index>")
def get_image(lab: str, student_id: int, attempt_id: int, question: str, index: int) -> Response:
    gradebook = get_gradebook(lab)
    (detail,) = gradebook.list_details([get_row(gradebook, student_id)])
    attempt = next((item for item in detail.attempts if item.id == attempt_id), None)
    if submission := gradebook.get_submission(attempt):
        answer = submission.manual_answers.get(question)
        if answer and index < len(answer.images):
            image = answer.images[index]
            # An SVG that is opened in its own tab is a document: `sandbox` disables its scripts.
            policy = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:"
            headers = {"Content-Security-Policy": policy}
            return Response(image.content, mimetype=image.media_type, headers=headers)
    abort(404, "There is no such picture.")
