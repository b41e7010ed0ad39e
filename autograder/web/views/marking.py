"""Marking a manual question, one answer at a time, and editing its rubric."""

from flask import Blueprint, abort, jsonify, redirect, render_template, request, session, url_for
from werkzeug import Response

from autograder.gradebook.records import Mark, Rubric, RubricItem
from autograder.gradebook.store import Gradebook
from autograder.models import ManualAnswer
from autograder.services.mark import (
    MarkingEntry,
    get_mark_state,
    get_rubric,
    list_common_comments,
    list_marking_entries,
    save_mark,
    save_rubric,
)
from autograder.web.context import (
    confirm_change,
    get_gradebook,
    get_marker,
    get_row,
    get_workspace,
    read_points,
    read_text,
)

REUSABLE_COMMENT_COUNT = 12
blueprint = Blueprint("marking", __name__, url_prefix="/labs/<lab>/marking/<question>")


def _get_gradebook_with(lab: str, question: str) -> Gradebook:
    gradebook = get_gradebook(lab)
    if question not in gradebook.get_settings().lab.manual_questions:
        abort(404, f"{lab} has no manual question {question}.")
    return gradebook


def _load_entries(lab: str, question: str) -> list[MarkingEntry]:
    return list_marking_entries(_get_gradebook_with(lab, question), question)


@blueprint.get("/")
def open_next_answer(lab: str, question: str) -> Response | str:
    """Go to the first unmarked answer after `?after=` that no other marker has open."""
    entries, workspace = _load_entries(lab, question), get_workspace()
    student_ids = [entry.row.student.id for entry in entries]
    previous_id = request.args.get("after", type=int)
    start = student_ids.index(previous_id) + 1 if previous_id in student_ids else 0
    unmarked_ids = [e.row.student.id for e in entries[start:] + entries[:start] if not e.is_marked]
    if not unmarked_ids:
        return _render_page(lab, question, entries, None)
    leases = workspace.get_other_leases(lab, question, get_marker())
    student_id = next((item for item in unmarked_ids if item not in leases), unmarked_ids[0])
    workspace.lease_answer(lab, question, get_marker(), student_id)
    return redirect(url_for(".show_answer", lab=lab, question=question, student_id=student_id))


@blueprint.get("/<int:student_id>")
def show_answer(lab: str, question: str, student_id: int) -> str:
    entries = _load_entries(lab, question)
    attempt = get_row(get_gradebook(lab), student_id).attempt
    attempt_ids = [entry.row.attempt and entry.row.attempt.id for entry in entries]
    index = attempt_ids.index(attempt.id) if attempt and attempt.id in attempt_ids else None
    if index is None:
        abort(404, f"This student has no answer to {question}.")
    get_workspace().lease_answer(lab, question, get_marker(), student_id)
    return _render_page(lab, question, entries, index)


def _render_page(lab: str, question: str, entries: list[MarkingEntry], index: int | None) -> str:
    gradebook, answer, state = get_gradebook(lab), ManualAnswer(""), None
    if index is not None:
        state = get_mark_state(gradebook, question, entries[index].row)
        if submission := gradebook.get_submission(entries[index].row.attempt):
            answer = submission.manual_answers.get(question, answer)
    return render_template(
        "marking.html",
        lab=gradebook.get_settings().lab,
        question=question,
        entries=entries,
        index=index,
        answer=answer,
        state=state,
        rubric=get_rubric(gradebook, question),
        marked_count=sum(entry.is_marked for entry in entries),
        comments=list_common_comments(gradebook, question, REUSABLE_COMMENT_COUNT),
        leases=get_workspace().get_other_leases(lab, question, get_marker()),
    )


@blueprint.post("/<int:student_id>")
def mark_answer(lab: str, question: str, student_id: int) -> Response:
    gradebook = _get_gradebook_with(lab, question)
    maximum = gradebook.get_settings().lab.points[question]
    mark = Mark(
        item_ids=request.form.getlist("item", type=int),
        adjustment=read_points("adjustment", -maximum, maximum, default=0),
        comment=read_text("comment", is_required=False),
        author=get_marker(),
    )
    key = get_row(gradebook, student_id).key
    save_mark(gradebook, question, key, mark, request.form.get("version", ""))
    location = url_for(".open_next_answer", lab=lab, question=question, after=student_id)
    return confirm_change(lab, "The previous answer's mark is saved.", location)


@blueprint.post("/rubric")
def edit_rubric(lab: str, question: str) -> Response:
    """Row N has the fields `text-N`, `points-N` and `id-N`. An empty row is deleted."""
    gradebook = _get_gradebook_with(lab, question)
    maximum = gradebook.get_settings().lab.points[question]
    suffixes = [name.removeprefix("text-") for name in request.form if name.startswith("text-")]
    items = [
        RubricItem(
            request.form.get(f"id-{suffix}", 0, type=int),
            read_text(f"text-{suffix}"),
            read_points(f"points-{suffix}", -maximum, maximum),
        )
        for suffix in suffixes
        if (request.form[f"text-{suffix}"] + request.form.get(f"points-{suffix}", "")).strip()
    ]
    version = request.form.get("version", 0, type=int)
    rubric = Rubric(read_points("base", 0, maximum), items, get_marker(), version)
    rescored_count = len(save_rubric(gradebook, question, rubric).changes)
    return confirm_change(lab, f"The rubric is saved. Marks that it changed: {rescored_count}.")


@blueprint.post("/names")
def toggle_names(lab: str, question: str) -> Response:
    session["shows_names"] = not session.get("shows_names")
    return jsonify(location=None)
