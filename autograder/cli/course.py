"""The commands that create and maintain a course directory."""

import sys
from pathlib import Path

import click

from autograder.cli.options import DIRECTORY
from autograder.errors import UserError
lazy from autograder.course.init import create_course
lazy from autograder.course.marker import JOURNAL_PATH, get_installed_release
lazy from autograder.course.new_lab import create_lab
lazy from autograder.course.paths import CONFIG_PATH, SEED_PATH, Course, find_course_root
lazy from autograder.course.upgrade.journal import apply_journal, read_journal_report, write_journal
lazy from autograder.course.upgrade.plan import Report, plan_upgrade
lazy from autograder.services.next_term import copy_course


@click.command("init")
@click.argument("directory", metavar="DIR", type=DIRECTORY)
@click.option(
    "--from",
    "source",
    metavar="COURSE",
    type=DIRECTORY,
    help="An earlier term's course, whose labs, settings and rubrics are copied.",
)
def run_init(directory: Path, source: Path | None) -> None:
    """Copy the course into DIR to edit, with a fresh secret seed."""
    if source:
        rubric_count = copy_course(source, directory)
        click.echo(
            f"Copied the labs, the settings and {rubric_count} rubric(s) of {source}, and no "
            f"students. Change the dates in {directory / CONFIG_PATH}."
        )
    else:
        create_course(directory)
    click.echo(
        f"The course is in {directory}. Run `neuronlab build` there.\n"
        f"Keep it private: it holds the solutions, the hidden tests and {SEED_PATH}."
    )


@click.command("new")
@click.argument("lab")
def run_new(lab: str) -> None:
    """Add a small lab with a coded, a typed and a written question, to edit."""
    course = Course.find()
    paths = create_lab(course, lab)
    click.echo(
        f"{course.format_location()}\nWrote {' and '.join(paths)}.\n"
        f"Edit them while `neuronlab build {lab} --watch` runs."
    )


@click.command("upgrade")
@click.option("--dry-run", is_flag=True, help="List the changes, and make none.")
def run_upgrade(dry_run: bool) -> None:
    """Migrate the course, and merge this release's labs with your edits.

    Exits with status 1 if there are conflicts for you to resolve.
    """
    root, release = find_course_root(), get_installed_release()
    if not root:
        raise UserError(f"There is no course to upgrade: no {CONFIG_PATH} is here or above.")
    click.echo(f"Course: {root}")
    if (root / JOURNAL_PATH).exists():
        click.echo("An earlier upgrade was interrupted, and continues where it stopped.")
        report = read_journal_report(root)
    else:
        plan = plan_upgrade(root)
        if not (plan.changes or plan.report.conflicts):
            click.echo(f"It is up to date with release {release}.")
            return
        report = plan.report
        if not plan.changes:
            _print_report(report, lists_every_file=False)
            sys.exit(1)
        if not dry_run:
            write_journal(root, plan)
    if dry_run:
        _print_report(report, lists_every_file=True)
        click.echo("Nothing was changed. Run `neuronlab upgrade` to make these changes.")
        return
    report, backup_path = apply_journal(root)
    _print_report(report, lists_every_file=False)
    click.echo(f"Upgraded to release {release}. The previous files are in {backup_path}.")
    if report.conflicts:
        click.echo("Resolve the conflicts, then run `neuronlab build`.")
        sys.exit(1)
    click.echo("Run `neuronlab build` next.")


def _print_report(report: Report, *, lists_every_file: bool) -> None:
    groups = {"added": report.added, "updated": report.updated, "removed": report.removed}
    listed_groups = (groups if lists_every_file else {}) | {
        "merged": report.merged,
        "note": report.notes,
        "CONFLICT": report.conflicts,
    }
    for label, lines in listed_groups.items():
        for line in lines:
            click.echo(f"  {label:9}{line}")
    counts = (
        f"{len(names)} {label}" for label, names in (groups | {"merged": report.merged}).items()
    )
    click.echo(f"Files: {', '.join(counts)}.")


COMMANDS = (run_init, run_new, run_upgrade)
