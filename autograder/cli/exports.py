"""The commands that write the term's gradebook and the archive of feedback."""

from pathlib import Path

import click
lazy from msgspec.structs import replace

from autograder.cli.console import print_message
from autograder.cli.grade import create_policy
from autograder.cli.options import DIRECTORY, directory_argument
from autograder.errors import UserError
lazy from autograder.course.paths import Course
lazy from autograder.gradebook.records import GradebookSettings
lazy from autograder.gradebook.store import Gradebook
lazy from autograder.gradebook.term import compute_term
lazy from autograder.intake.platforms.spreadsheet import encode_csv, read_table
lazy from autograder.reports.exports import write_exports
lazy from autograder.reports.feedback_archive import write_feedback_archives
lazy from autograder.reports.tables import TERM_COLUMNS, create_term_table
lazy from autograder.storage import write_if_changed


@click.command("gradebook")
@click.argument("directories", metavar="DIR...", type=DIRECTORY, nargs=-1, required=True)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    required=True,
    help="The CSV file to write.",
)
def run_gradebook(directories: tuple[Path, ...], out: Path) -> None:
    """Join the labs' grades directories into one CSV file, with a weighted total in percent."""
    _check_output_path(out)
    course, is_course_used, labs = Course.find(), False, []
    for directory in dict.fromkeys(directories):
        with Gradebook.open(directory) as gradebook, gradebook.transaction(write=False):
            settings, rows = gradebook.get_settings(), gradebook.list_rows()
        if _is_own_course(course, directory, settings):
            settings, is_course_used = _apply_course_weight(settings, course), True
        labs.append((settings, rows))
    term_rows = compute_term(labs)
    table = create_term_table((settings.lab.name for settings, _ in labs), term_rows)
    write_if_changed(out, encode_csv(table))
    if is_course_used:
        print_message(course.format_location())
    weights = ", ".join(f"{settings.lab.name} {settings.policy.weight:g}" for settings, _ in labs)
    print_message(f"Wrote {len(term_rows)} students to {out}. Weights: {weights}.")
    if unfinished_count := sum(term_row.total is None for term_row in term_rows):
        print_message(f"With no total yet: {unfinished_count}. The notes column says why.")


def _check_output_path(path: Path) -> None:
    """Only an earlier term gradebook is replaced."""
    if not path.is_file() or not path.stat().st_size:
        return
    if not read_table(path, lambda names: tuple(names[-len(TERM_COLUMNS) :]) == TERM_COLUMNS):
        raise UserError(f"{path} exists, and is not a term gradebook. Use another --out.")


def _is_own_course(course: Course, directory: Path, settings: GradebookSettings) -> bool:
    """Whether `directory` was graded with `course`, perhaps before both were moved."""
    if not course.editable or settings.lab.name not in course.settings.labs:
        return False
    is_inside = directory.resolve().is_relative_to(course.root)
    return bool(settings.course_root) and (is_inside or settings.course_root == str(course.root))


def _apply_course_weight(settings: GradebookSettings, course: Course) -> GradebookSettings:
    """Inside a course, `weight` comes from `course.toml`, so changing it needs no regrade."""
    name = settings.lab.name
    policy, stored_policy = create_policy(course, name), settings.policy
    stored_policy = replace(stored_policy, weight=policy.weight, platform_points=None)
    points = course.settings.labs[name].points
    has_same_points = all(settings.lab.points.get(key) == value for key, value in points.items())
    if not has_same_points or stored_policy != replace(policy, platform_points=None):
        raise UserError(
            f"The points, due date or late policy of {name} in course.toml have changed since it "
            f"was graded. Run `neuronlab grade {name}`, with its --out, first."
        )
    return replace(settings, policy=policy)


@click.command("feedback")
@directory_argument
def run_feedback(directory: Path) -> None:
    """Write one zip that returns everyone's feedback to Canvas or Moodle."""
    with Gradebook.open(directory) as gradebook:
        for message in write_exports(gradebook):
            print_message(message)
        summary = write_feedback_archives(gradebook)
    print_message(f"Upload {' and '.join(map(str, summary.paths))}.")
    if summary.omitted_keys:
        print_message(f"Not included, having no file there: {', '.join(summary.omitted_keys)}")


COMMANDS = (run_gradebook, run_feedback)
