"""What every view needs: the gradebook and marker of a request, its form fields, and pagination."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from flask import abort, current_app, flash, jsonify, request, session
from werkzeug import Response

from autograder.errors import UserError
from autograder.gradebook.points import round_points
from autograder.gradebook.records import Row
from autograder.gradebook.store import Gradebook
from autograder.gradebook.validation import validate_text
from autograder.intake.platforms.numbers import parse_points
from autograder.web.workspace import Workspace


class FieldError(UserError):
    """An invalid value, whose message is shown beside the form field `name`."""

    def __init__(self, name: str, message: str) -> None:
        super().__init__(message)
        self.name = name


@dataclass(frozen=True)
class Page[T]:
    items: Sequence[T]
    number: int
    page_count: int
    item_count: int
    parameter: str  # the query parameter that selects the page


def get_workspace() -> Workspace:
    workspace: Workspace = current_app.extensions["workspace"]
    return workspace


def get_gradebook(lab: str) -> Gradebook:
    return get_workspace().gradebooks.get(lab) or abort(404, f"No open gradebook holds {lab}.")


def get_marker() -> str:
    """The name under which this browser's changes are recorded. Empty until one is entered."""
    return str(session.get("marker") or current_app.config["DEFAULT_MARKER"])


def get_row(gradebook: Gradebook, student_id: int) -> Row:
    row = gradebook.find_row(student_id)
    return row or abort(404, "There is no such student. They may have been merged with another.")


def paginate[T](items: Sequence[T], size: int, parameter: str = "page") -> Page[T]:
    page_count = max(math.ceil(len(items) / size), 1)
    number = min(max(request.args.get(parameter, 1, type=int), 1), page_count)
    selected = items[(number - 1) * size : number * size]
    return Page(selected, number, page_count, len(items), parameter)


def read_text(name: str, *, is_required: bool = True) -> str:
    text = request.form.get(name, "").replace("\r\n", "\n").strip()
    try:
        validate_text(name.partition("-")[0], text, is_required=is_required)
    except UserError as error:
        raise FieldError(name, str(error)) from None
    return text


def read_points(name: str, minimum: float, maximum: float, default: float | None = None) -> float:
    """The number in field `name`. Without a `default`, the field is required."""
    text = request.form.get(name, "").strip()
    points = parse_points(text.removeprefix("+").replace("−", "-")) if text else default
    if points is None or not minimum <= round_points(points) <= round_points(maximum):
        found = f"{text[:40]!r} is not" if text else "Enter"
        raise FieldError(name, f"{found} a number from {minimum:g} to {maximum:g}.")
    return points


def confirm_change(lab: str, message: str, location: str | None = None) -> Response:
    """The reply to a form whose change is committed. Without `location`, the page reloads."""
    get_workspace().schedule_export(lab)
    flash(message)
    return jsonify(location=location)
