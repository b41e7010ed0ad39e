"""The `grade` command."""

import sys
from pathlib import Path
from typing import Any

import click

from autograder.cli.build import build_if_stale
from autograder.cli.console import print_message
from autograder.cli.options import (
    DIRECTORY,
    EXISTING_FILE,
    author_option,
    base_image_option,
    create_backend,
)
from autograder.errors import UserError
lazy from autograder.backends.selection import Backend
lazy from autograder.cli.summary import print_changes, print_class_summary, print_export_paths
lazy from autograder.services.grade import GradeRequest, grade_lab

BACKEND_OPTIONS = ("jobs", "container", "base_image", "scheduler", "trusted")


@click.command("grade")
@click.argument("lab")
@click.argument(
    "paths", metavar="[PATH]...", nargs=-1, type=click.Path(exists=True, path_type=Path)
)
@click.option("--out", type=DIRECTORY, help="The grades directory. Default: grades/LAB.")
@click.option("--student", metavar="KEY", help="The student that each PATH is an upload of.")
@click.option(
    "--roster",
    type=EXISTING_FILE,
    multiple=True,
    help="The course's roster, as CSV. Repeat it for several sections.",
)
@click.option(
    "--worksheet",
    type=EXISTING_FILE,
    help="The gradebook that Moodle, Canvas, Brightspace or Blackboard exported, to fill in.",
)
@click.option("--column", metavar="TITLE", help="This lab's assignment in the --worksheet.")
@click.option(
    "--replace-grades",
    is_flag=True,
    help="Let the export replace the grades that the worksheet already has.",
)
@click.option("--submitted-at", metavar="TIME", help="When each PATH arrived, if no platform says.")
@click.option("--keep-higher", is_flag=True, help="Let this regrade raise scores, but lower none.")
@click.option("--dry-run", is_flag=True, help="Show whose scores would change, and store nothing.")
@author_option
@click.option("--dist", type=DIRECTORY, help="The directory of builds. Default: dist.")
@click.option("--jobs", type=click.IntRange(1, 256), help="Notebooks at once. Default: one a core.")
@click.option("--container", is_flag=True, help="Grade in Docker or Podman.")
@base_image_option
@click.option("--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster.")
@click.option("--trusted", is_flag=True, help="No confinement. For your own notebooks only.")
def run_grade(
    lab: str, paths: tuple[Path, ...], out: Path | None, dist: Path | None, **options: Any
) -> None:
    """Grade LAB. Each PATH is a submission, a directory of them, or a platform's download.

    With no PATH, regrade the stored submissions.
    """
    if options["scheduler"] and options["container"]:
        raise UserError("--scheduler and --container do not combine: workers confine natively.")
    backend = create_backend([lab], **{name: options.pop(name) for name in BACKEND_OPTIONS})
    out = backend.course.resolve_default(out, f"grades/{lab}")
    dist = backend.course.resolve_default(dist, "dist")
    grade_and_report(backend, lab, list(paths), out, dist, **options)


def grade_and_report(
    backend: Backend, lab: str, paths: list[Path], out: Path, dist: Path, **options: Any
) -> None:
    """`options` are fields of `GradeRequest`. Exits with 1 if the grader failed on anyone."""
    request = GradeRequest(lab, paths, out, dist, **options)
    summary = grade_lab(backend, request, lambda: build_if_stale(backend, lab, dist))
    print_class_summary(summary)
    if summary.old_rows or summary.changes:
        print_changes(summary.changes, lab)
    for message in summary.messages:
        print_message(message)
    if request.dry_run:
        print_message(f"This was a dry run: {out} is unchanged.")
    else:
        print_export_paths(out, summary.rows)
    if any(row.status == "grader_error" for row in summary.rows):
        sys.exit(1)


COMMANDS = (run_grade,)
