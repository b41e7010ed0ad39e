"""Check the values of a decision. Each error names the value and the nearest valid ones."""

import difflib

from autograder.errors import UserError
from autograder.gradebook.records import GradebookSettings

SUGGESTION_COUNT = 3
MAX_TEXT_LENGTH = 20_000


def validate_text(label: str, text: str, *, is_required: bool = True) -> None:
    if is_required and not text.strip():
        raise UserError(f"The {label} is empty.")
    if len(text) > MAX_TEXT_LENGTH:
        raise UserError(
            f"The {label} has {len(text):,} characters; the limit is {MAX_TEXT_LENGTH:,}."
        )
    if any("\ud800" <= character <= "\udfff" for character in text):
        raise UserError(f"The {label} {text!a} is not valid UTF-8.")


def get_question_id(settings: GradebookSettings, question: str) -> int:
    if question not in settings.question_ids:
        names = difflib.get_close_matches(question, settings.lab.points, SUGGESTION_COUNT, 0)
        raise UserError(
            f"{settings.lab.name} has no question {question!r}. Nearest: {', '.join(names)}."
        )
    return settings.question_ids[question]
