"""Import grades directories of formats 1 and 2."""

from pathlib import Path

from autograder.errors import UserError


def import_old_directories(directories: list[Path]) -> None:
    raise UserError(f"{directories[0]} has an earlier format, which this version cannot import.")
