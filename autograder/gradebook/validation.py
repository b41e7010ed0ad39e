"""Check a student key or a decision. Each error names the value and the nearest valid ones."""

import difflib
from collections.abc import Collection

from autograder.errors import UserError
from autograder.gradebook.people import normalize_identifier, normalize_text
from autograder.gradebook.points import format_score
from autograder.gradebook.records import (
    Action,
    Attempt,
    AttemptChoice,
    Comment,
    Extension,
    Merge,
    Override,
    Row,
)
from autograder.models import LabInfo

SUGGESTION_COUNT = 3
MAX_TEXT_LENGTH = 20_000


def find_row(rows: list[Row], key: str) -> Row | None:
    """The row with this `key`, else the only one with it as an id, email or former key."""
    if exact_row := next((row for row in rows if row.key == key), None):
        return exact_row
    matches = []
    identifier = normalize_identifier(key.removeprefix("'"))  # `encode_csv` may add that prefix
    for row in rows:
        person = row.student.person
        values = (row.key, person.sid, person.email, person.username, *row.student.former_keys)
        if identifier in {normalize_identifier(value) for value in values if value}:
            matches.append(row)
    return matches[0] if len(matches) == 1 else None


def create_unknown_student_error(rows: list[Row], key: str) -> UserError:
    query = normalize_text(key)
    keys_by_text = {
        normalize_text(text): row.key
        for row in rows
        for text in (row.student.person.name, row.student.person.email, row.key)
        if text
    }
    texts = [text for text in keys_by_text if query in text]
    texts += difflib.get_close_matches(query, keys_by_text, SUGGESTION_COUNT, cutoff=0)
    nearest_keys = list(dict.fromkeys(keys_by_text[text] for text in texts))[:SUGGESTION_COUNT]
    return UserError(f"No student {key!r}. Nearest: {', '.join(map(repr, nearest_keys))}.")


def validate_text(label: str, text: str, *, is_required: bool = True) -> None:
    if is_required and not text.strip():
        raise UserError(f"The {label} is empty.")
    if len(text) > MAX_TEXT_LENGTH:
        raise UserError(
            f"The {label} has {len(text):,} characters; the limit is {MAX_TEXT_LENGTH:,}."
        )
    if any("\ud800" <= character <= "\udfff" for character in text):
        raise UserError(f"The {label} {text!a} is not valid UTF-8.")


def validate_decision(
    action: Action,
    reason: str,
    row: Row,
    attempts: list[Attempt],
    lab: LabInfo,
    student_ids: Collection[int],
) -> None:
    """Raises `UserError` unless `action` can be applied to `row`."""
    if isinstance(action, Override | Comment) and action.question not in (None, *lab.points):
        names = difflib.get_close_matches(action.question or "", lab.points, SUGGESTION_COUNT, 0)
        raise UserError(
            f"{lab.name} has no question {action.question!r}. Nearest: {', '.join(names)}."
        )
    is_mark = isinstance(action, Override) and action.question in lab.manual_questions
    validate_text("reason", reason, is_required=not (is_mark or isinstance(action, Comment)))
    match action:
        case Override(points, question):
            maximum = lab.points[question] if question else lab.max_score
            if not 0 <= points <= maximum:
                raise UserError(
                    f"{points:g} points is out of range: {question or 'the total'} takes 0 to "
                    f"{format_score(maximum)}."
                )
            if question and row.automatic_score is None:
                raise UserError(
                    f"{row.key!r} has no graded submission, so {question} cannot be overridden. "
                    "Override the total instead."
                )
        case Comment(text):
            validate_text("comment", text)
        case Extension(due) if due.tzinfo is None:
            raise UserError(f"The time {due.isoformat()} has no UTC offset.")
        case AttemptChoice(attempt_id) if all(attempt.id != attempt_id for attempt in attempts):
            raise UserError(f"{row.key!r} has no attempt with the id {attempt_id}.")
        case Merge(target_id) if target_id == row.student.id or target_id not in student_ids:
            raise UserError(f"{row.key!r} can only be merged into another student of this lab.")
