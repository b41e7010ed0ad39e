"""The commands about the whole course's record: its roster, backups and erasure."""

from pathlib import Path

import click

from autograder.cli.console import print_message
from autograder.cli.options import DIRECTORY, EXISTING_FILE, run_confirmed, yes_option
lazy from autograder.cli.summary import print_changes
lazy from autograder.course.paths import Course
lazy from autograder.gradebook.directory import GRADES_NAME
lazy from autograder.services.erase import erase_student
lazy from autograder.services.life_cycle import write_backup
lazy from autograder.services.roster import set_roster

grades_option = click.option(
    "--grades", type=DIRECTORY, help="A grades directory elsewhere. Default: the course's."
)


def _resolve_directory(grades: Path | None) -> Path:
    return grades or Course.find().resolve_default(None, GRADES_NAME)


@click.command("roster")
@click.argument("paths", metavar="FILE...", nargs=-1, required=True, type=EXISTING_FILE)
@click.option("--trust-ids", is_flag=True, help="Accept ids whose names or emails have changed.")
@grades_option
def run_roster(paths: tuple[Path, ...], trust_ids: bool, grades: Path | None) -> None:
    """Replace the course's roster. Give the CSV files of all sections together."""
    course = Course.find()
    print_message(course.format_location())
    changes, messages = set_roster(
        _resolve_directory(grades), list(paths), course.settings.labs, trusts_ids=trust_ids
    )
    if changes:
        print_changes(changes)
    print_message("\n".join(messages))


@click.command("backup")
@click.argument("path", metavar="FILE", type=click.Path(dir_okay=False, path_type=Path))
@grades_option
def run_backup(path: Path, grades: Path | None) -> None:
    """Write a consistent copy of the course's database to FILE, even while it is in use."""
    print_message(f"Copied {write_backup(_resolve_directory(grades), path)} to {path}.")


@click.command("erase")
@click.argument("student")
@yes_option
@grades_option
def run_erase(student: str, yes: bool, grades: Path | None) -> None:
    """Remove every trace of STUDENT from the course's grades. This cannot be undone."""

    def erase(is_confirmed: bool) -> None:
        directory = _resolve_directory(grades)
        messages = erase_student(directory, student, print_message, is_confirmed=is_confirmed)
        print_message(
            "\n".join([f"Erased {student}. Backups and downloads are unchanged.", *messages])
        )

    run_confirmed(erase, yes)


COMMANDS = (run_roster, run_backup, run_erase)
