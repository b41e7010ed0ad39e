"""Compare the identifiers of students."""

import unicodedata
from collections.abc import Iterable


def normalize_identifier(identifier: str) -> str:
    """Ignores case, and what spreadsheets do to a number: 01042, 1042 and 1042.0 are equal."""
    text = unicodedata.normalize("NFKC", identifier).casefold()
    if (integer := text.removesuffix(".0")).isdecimal():
        text = integer
    return text.lstrip("0") or text[:1]


def describe_id_mismatch(typed_id: str, student_ids: list[str], logins: Iterable[str]) -> str:
    """A message if there are `student_ids`, and `typed_id` is none of them and none of `logins`.

    An email address in `logins` also matches by its local part.
    """
    forms = {form for login in logins for form in (login, login.partition("@")[0]) if form}
    accepted = set(map(normalize_identifier, [*student_ids, *forms]))
    if not typed_id or not student_ids or normalize_identifier(typed_id) in accepted:
        return ""
    return (
        f"The notebook's student_id is {typed_id!r}, but the platform has {', '.join(student_ids)}."
    )
