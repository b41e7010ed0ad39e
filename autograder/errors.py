"""Failures that a person can act on. The command line prints them without a traceback."""

import difflib
from collections.abc import Iterable


class UserError(Exception):
    """Something in the call, the course or the machine needs changing."""


class ConfinementError(UserError):
    """Runners cannot be confined here."""


class ConflictError(UserError):
    """Someone else changed the same record first. Saving with `version` replaces their change."""

    def __init__(self, message: str, version: str | None = None) -> None:
        super().__init__(message)
        self.version = version


def format_suggestion(name: str, known_names: Iterable[str]) -> str:
    """A sentence, with a leading space, that offers the most similar name. Empty if none is."""
    matches = difflib.get_close_matches(name, known_names, n=1, cutoff=0.5)
    return f" Did you mean {matches[0]}?" if matches else ""


class ConfirmationError(UserError):
    """The change is valid, but is made only if the caller repeats it with a confirmation."""
