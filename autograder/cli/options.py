"""Options and set-up that several commands share."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any
lazy import getpass

import click

from autograder.cli.console import print_message
from autograder.errors import ConfirmationError
lazy from autograder.backends.selection import Backend
lazy from autograder.course.paths import Course

DIRECTORY = click.Path(file_okay=False, path_type=Path)
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
directory_argument = click.argument("directory", metavar="DIR", type=DIRECTORY)
# Files are allowed, since the pattern `grades/*` also matches the database.
directories_argument = click.argument(
    "directories", metavar="DIR...", nargs=-1, required=True, type=click.Path(path_type=Path)
)


def get_login_name() -> str:
    try:
        return getpass.getuser()
    except OSError:  # a container's user may have no name
        return "instructor"


author_option = click.option(
    "--author",
    envvar="NEURONLAB_AUTHOR",
    metavar="NAME",
    default=get_login_name,
    help="Who makes the decision. Default: your login name.",
)
yes_option = click.option("--yes", is_flag=True, help="Do not ask for confirmation.")
base_image_option = click.option(
    "--base-image",
    envvar="NEURONLAB_BASE_IMAGE",
    metavar="IMAGE",
    help="Debian or Ubuntu image to build the container from. Default: debian:bookworm-slim.",
)


def run_confirmed(action: Callable[[bool], None], is_confirmed: bool) -> None:
    """Call `action(is_confirmed)`. If it needs a confirmation, ask, and call it again."""
    try:
        action(is_confirmed)
    except ConfirmationError as error:
        click.confirm(f"{error} Continue (--yes skips this question)?", abort=True, err=True)
        action(True)


def create_backend(labs: Iterable[str] = (), **options: Any) -> Backend:
    """Find the course and check that it has `labs`. Unset `options` keep their defaults."""
    course = Course.find()
    for lab in labs:
        course.check_lab(lab)
    print_message(course.format_location())
    return Backend(course, print_message, **{key: value for key, value in options.items() if value})
