"""The course's secret seed, from which hidden inputs are generated."""

import os
import secrets
from collections.abc import Callable
from pathlib import Path

from autograder.course.paths import SEED_DIGEST_NAME, Course
from autograder.errors import UserError
from autograder.storage import compute_digest, write_if_changed

RECOVERY_ADVICE = (
    "Restore it from a backup, or from files/reference/seed.txt in any gradescope.zip of this "
    "course. To change the hidden inputs on purpose, write new random text into that file."
)


def create_seed(path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "x", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(secrets.token_hex(32) + "\n")


def load_seed(course: Course, dist: Path) -> str:
    """Creates the seed only if no lab has been built with an earlier one."""
    path = course.seed_file
    if not path.exists():
        # Builds of format-1 courses left no digest file.
        bundles = [*dist.glob("*/gradescope.zip"), *course.root.glob("dist/*/gradescope.zip")]
        if bundles or path.with_name(SEED_DIGEST_NAME).exists():
            raise UserError(
                f"{path} is missing, but this course has been built with it. A new seed would "
                f"give other hidden inputs, and could change scores. {RECOVERY_ADVICE}"
            )
        create_seed(path)
    if not (seed := path.read_text(encoding="utf-8-sig").strip()):
        raise UserError(f"{path} is empty. {RECOVERY_ADVICE}")
    return seed


def record_seed_use(course: Course, seed: str, warn: Callable[[str], None]) -> None:
    """Store the digest of `seed` after a build, so that its loss or change is noticed."""
    path, digest = course.seed_file.with_name(SEED_DIGEST_NAME), compute_digest([seed])
    if path.is_file() and path.read_text().strip() != digest:
        warn(f"{course.seed_file} has changed since the last build, and so have hidden inputs.")
    write_if_changed(path, f"{digest}\n".encode())
