"""Failures that a person can act on. The command line prints them without a traceback."""


class UserError(Exception):
    """Something in the call, the course or the machine needs changing."""


class ConfinementError(UserError):
    """Runners cannot be confined here."""


class ConflictError(UserError):
    """Someone else changed the same record first. Saving with `version` replaces their change."""

    def __init__(self, message: str, version: str | None = None) -> None:
        super().__init__(message)
        self.version = version
