"""One student's page, and the decisions that can be made about a student."""

import re
from collections import defaultdict

from flask import Blueprint, Response, abort, render_template, request, url_for
from werkzeug import Response as BaseResponse

from autograder.analysis.answers import extract_answers
from autograder.errors import ConflictError, UserError
from autograder.gradebook.points import format_score
from autograder.gradebook.records import (
    Action,
    AttemptChoice,
    Comment,
    Excusal,
    Extension,
    Merge,
    Override,
    Row,
)
from autograder.gradebook.store import Gradebook
from autograder.gradebook.times import parse_time
from autograder.models import Result
from autograder.web.context import (
    FieldError,
    confirm_change,
    get_gradebook,
    get_marker,
    read_points,
    read_text,
    select_row,
)

ERROR_LOCATION = re.compile(r"^  at cell (\d{1,6}), line (\d{1,6}):", re.MULTILINE)
blueprint = Blueprint("students", __name__, url_prefix="/labs/<lab>/students/<int:student_id>")


@blueprint.get("/")
def show_student(lab: str, student_id: int) -> str:
    gradebook = get_gradebook(lab)
    row = select_row(gradebook.list_rows(), student_id)
    (detail,) = gradebook.list_details([row.key])
    attempt, submission, result = row.attempt, detail.submission, detail.result
    shown_id = request.args.get("attempt", type=int)
    if other := next((item for item in detail.attempts if item.id == shown_id), None):
        attempt, digest = other, other.submission_digest
        submission = gradebook.get_submissions([digest]).get(digest)
        result = other.rejection or gradebook.get_results([digest]).get(digest)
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
        row = select_row(gradebook.list_rows(), student_id)
        action = _read_action(gradebook, row)
        reason = read_text("reason")
        if isinstance(action, Comment):
            reason = ""
        if isinstance(action, Override):
            _check_unchanged(row, action.question)
        if isinstance(action, Merge):
            location = url_for(".show_student", lab=lab, student_id=action.target_id)
        added = gradebook.add_decisions([(row.key, action)], author=get_marker(), reason=reason)
    return confirm_change(lab, "Saved." if added else "That decision was already made.", location)


def _check_unchanged(row: Row, question: str | None) -> None:
    """The form's `version` is the score that its author saw."""
    current = format_score(row.question_scores.get(question) if question else row.score)
    if request.form.get("version") != current:
        raise ConflictError(
            f"This score has meanwhile become {current or 'empty'}. Save again to replace it.",
            current,
        )


def _read_action(gradebook: Gradebook, row: Row) -> Action:
    settings, question = gradebook.get_settings(), request.form.get("question") or None
    match request.form.get("action"):
        case "override" if not request.form.get("points", "").strip() and question:
            return Comment(read_text("reason"), question)
        case "override":
            maximum = settings.lab.points.get(question or "", settings.lab.max_score)
            return Override(read_points("points", 0, maximum), question)
        case "extend":
            try:
                return Extension(parse_time(request.form.get("due", ""), settings.policy.timezone))
            except UserError as error:
                raise FieldError("due", str(error)) from None
        case "excuse":
            return Excusal()
        case "choose":
            return AttemptChoice(request.form.get("attempt", 0, type=int))
        case "merge":
            try:
                return Merge(gradebook.get_row(read_text("student")).student.id)
            except UserError as error:
                raise FieldError("student", str(error)) from None
    abort(400, "The form names no known action.")


@blueprint.post("/decisions/<int:decision_id>/undo")
def undo_decision(lab: str, student_id: int, decision_id: int) -> BaseResponse:
    get_gradebook(lab).undo_decisions([decision_id], author=get_marker())
    return confirm_change(lab, "Undone.")


@blueprint.get("/attempts/<int:attempt_id>/images/<question>/<int:index>")
def get_image(lab: str, student_id: int, attempt_id: int, question: str, index: int) -> Response:
    gradebook = get_gradebook(lab)
    (detail,) = gradebook.list_details([select_row(gradebook.list_rows(), student_id).key])
    digests = [item.submission_digest for item in detail.attempts if item.id == attempt_id]
    for submission in gradebook.get_submissions(digests).values():
        answer = submission.manual_answers.get(question)
        if answer and index < len(answer.images):
            image = answer.images[index]
            # An SVG that is opened in its own tab is a document: `sandbox` disables its scripts.
            policy = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:"
            headers = {"Content-Security-Policy": policy}
            return Response(image.content, mimetype=image.media_type, headers=headers)
    abort(404, "There is no such picture.")
