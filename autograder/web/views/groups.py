"""A question's answer groups, the rules that apply to them, and catalogue drafts."""

from dataclasses import dataclass
from pathlib import Path

from flask import Blueprint, abort, flash, jsonify, render_template, request
from werkzeug import Response

from autograder.analysis.answers import extract_answers
from autograder.analysis.groups import AnswerGroup, group_answers
from autograder.errors import UserError
from autograder.gradebook.answer_index import get_answers
from autograder.gradebook.records import Row
from autograder.gradebook.store import Gradebook
from autograder.services.rules import GroupRule, list_rules, remove_rule, save_rule
from autograder.web.catalogue_draft import append_catalogue_entry
from autograder.web.context import (
    confirm_change,
    get_gradebook,
    get_marker,
    paginate,
    read_points,
    read_text,
)

GROUPS_PER_PAGE = 8
VARIANTS_PER_PAGE = 10
PREVIEW_VARIANT_COUNT = 2
blueprint = Blueprint("groups", __name__, url_prefix="/labs/<lab>/questions/<question>")


@dataclass(frozen=True)
class Variant:
    """The members of a group whose normalized code is equal."""

    code_digest: str
    rows: list[Row]
    source: str  # of the first member


def _load_groups(lab: str, question: str) -> tuple[Gradebook, dict[str, Row], list[AnswerGroup]]:
    gradebook = get_gradebook(lab)
    if question not in gradebook.get_settings().lab.points:
        abort(404, f"{lab} has no question {question}.")
    rows = gradebook.list_rows()
    groups = group_answers(get_answers(gradebook, question, rows))
    return gradebook, {row.key: row for row in rows}, groups


def _load_variant(
    gradebook: Gradebook, question: str, code_digest: str, rows: list[Row]
) -> Variant:
    submission = gradebook.get_submission(rows[0].attempt)
    answer = extract_answers(
        submission.cells if submission else [], gradebook.get_settings().lab
    ).get(question)
    return Variant(code_digest, rows, answer.source if answer else "")


@blueprint.get("/")
def show_groups(lab: str, question: str) -> str:
    """With `?group=` one group with all its code; with `?mistake=` the groups that have it."""
    gradebook, rows, groups = _load_groups(lab, question)
    wrong_count = sum(group.size for group in groups if group.is_wrong)
    if mistake := request.args.get("mistake"):
        holders = {
            key
            for key, row in rows.items()
            if any((item.question, item.name) == (question, mistake) for item in row.mistakes)
        }
        groups = [group for group in groups if not holders.isdisjoint(group.list_keys())]
    if behaviour := request.args.get("group"):
        groups = [group for group in groups if group.behaviour == behaviour]
    page = paginate(groups, GROUPS_PER_PAGE)
    variant_pages = {
        group.behaviour: paginate(
            list(group.variants), VARIANTS_PER_PAGE if behaviour else PREVIEW_VARIANT_COUNT, "code"
        )
        for group in page.items
    }
    variants = {
        group.behaviour: [
            _load_variant(gradebook, question, digest, [rows[k] for k in group.variants[digest]])
            for digest in variant_pages[group.behaviour].items
        ]
        for group in page.items
    }
    examples = {
        behaviour: next(item for item in result.questions if item.name == question)
        for behaviour, (first, *_) in variants.items()
        if (attempt := first.rows[0].attempt)
        for result in gradebook.get_results([attempt]).values()
    }
    return render_template(
        "groups.html",
        lab=gradebook.get_settings().lab,
        question=question,
        page=page,
        wrong_count=wrong_count,
        variant_pages=variant_pages,
        variants=variants,
        examples=examples,
        rules={
            (rule.behaviour, rule.code_digest): rule
            for rule in list_rules(gradebook, question, list(rows.values()))
        },
    )


def _select_group(groups: list[AnswerGroup]) -> AnswerGroup:
    group = next((item for item in groups if item.behaviour == request.form.get("group")), None)
    if group is None:
        raise UserError(
            "This group no longer exists, since the class was regraded. Reload the page."
        )
    return group


@blueprint.post("/rules")
def add_rule(lab: str, question: str) -> Response:
    gradebook, _, groups = _load_groups(lab, question)
    group, code_digest = _select_group(groups), request.form.get("code") or None
    points = None
    if request.form.get("points", "").strip():
        points = read_points("points", 0, gradebook.get_settings().lab.points[question])
    rule = GroupRule(group.behaviour, code_digest, read_text("comment"), points, get_marker())
    rule = save_rule(gradebook, question, rule, request.form.get("version", 0, type=int))
    count = rule.superseded_count
    skipped = f" {count} more keep a decision of their own." if count else ""
    return confirm_change(lab, f"Saved for {rule.applied_count} in this group.{skipped}")


@blueprint.post("/rules/<int:rule_id>/remove")
def delete_rule(lab: str, question: str, rule_id: int) -> Response:
    remove_rule(get_gradebook(lab), question, rule_id, get_marker())
    return confirm_change(lab, "Removed from the whole group.")


@blueprint.post("/catalogue")
def draft_catalogue_entry(lab: str, question: str) -> Response:
    gradebook, rows, groups = _load_groups(lab, question)
    code_digest, keys = next(iter(_select_group(groups).variants.items()))
    source = _load_variant(gradebook, question, code_digest, [rows[keys[0]]]).source
    course_root = gradebook.get_settings().course_root
    if not (course_root and Path(course_root, "solutions").is_dir()):
        raise UserError(
            "These grades are not from a course directory on this machine. Make one with "
            "`neuronlab init`, and regrade there."
        )
    path = Path(course_root, "solutions/mistakes", f"{lab}.py")
    with gradebook.transaction():  # serializes markers' writes to the file
        name = append_catalogue_entry(path, question, source, read_text("comment"))
    flash(f"Added `{name}` to {path}. Run `neuronlab build {lab}` to verify it.")
    return jsonify(location=None)
