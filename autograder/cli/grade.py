"""The `grade` command."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
lazy import shutil
lazy import tempfile

import click
lazy from filelock import FileLock, Timeout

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
lazy from autograder.build.manifest import BUNDLE_NAME
lazy from autograder.cli.summary import print_changes, print_class_summary, print_export_paths
lazy from autograder.course.paths import Course
lazy from autograder.gradebook.adapters import convert_roster, convert_worksheet
lazy from autograder.gradebook.directory import DATABASE_NAME, check_directory
lazy from autograder.gradebook.intake import Intake, store_intake
lazy from autograder.gradebook.records import GradebookSettings, Policy
lazy from autograder.gradebook.store import Gradebook
lazy from autograder.intake.discovery import find_uploads
lazy from autograder.intake.platforms.dispatch import read_worksheet
lazy from autograder.intake.platforms.roster import read_roster
lazy from autograder.judge.bundle import Bundle
lazy from autograder.reports.edits import record_score_edits
lazy from autograder.reports.exports import write_exports
lazy from autograder.services.class_run import grade_class
lazy from autograder.services.uploads import recover_format_1_submissions, store_submissions
lazy from autograder.storage import compute_digest

RUN_LOCK_NAME = ".grade.lock"


@dataclass(frozen=True)
class GradeOptions:
    student: str | None = None
    roster: tuple[Path, ...] = field(default_factory=tuple)
    worksheet: Path | None = None
    column: str | None = None
    dry_run: bool = False
    author: str = ""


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
    help="A CSV file of the class. Repeat it for several sections.",
)
@click.option(
    "--worksheet",
    type=EXISTING_FILE,
    help="The gradebook that Moodle, Canvas, Brightspace or Blackboard exported, to fill in.",
)
@click.option("--column", metavar="TITLE", help="This lab's assignment in the --worksheet.")
@click.option("--dry-run", is_flag=True, help="Show whose scores would change, and store nothing.")
@author_option
@click.option("--dist", type=DIRECTORY, help="The directory of builds. Default: dist.")
@click.option("--jobs", type=click.IntRange(1, 256), help="Notebooks at once. Default: one a core.")
@click.option("--container", is_flag=True, help="Grade in Docker or Podman.")
@base_image_option
@click.option("--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster.")
@click.option("--trusted", is_flag=True, help="No confinement. For your own notebooks only.")
def run_grade(
    lab: str, paths: tuple[Path, ...], out: Path | None, dist: Path | None, **arguments: Any
) -> None:
    """Grade LAB. Each PATH is a submission, a directory of them, or a platform's download.

    With no PATH, regrade the stored submissions.
    """
    options = GradeOptions(**{name: arguments.pop(name) for name in GradeOptions.__match_args__})
    if arguments["scheduler"] and arguments["container"]:
        raise UserError("--scheduler and --container do not combine: workers confine natively.")
    if options.student is not None and not paths:
        raise UserError("--student needs the PATH of that student's upload.")
    if options.column and not options.worksheet:
        raise UserError("--column names a column of the --worksheet, which is missing.")
    backend = create_backend([lab], **arguments)
    out = backend.course.resolve_default(out, f"grades/{lab}")
    dist = backend.course.resolve_default(dist, "dist")
    grade_and_report(backend, lab, list(paths), out, dist, options)


def grade_and_report(
    backend: Backend,
    lab: str,
    paths: list[Path],
    out: Path,
    dist: Path,
    options: GradeOptions | None = None,
) -> None:
    """Exits with status 1 if the grader failed on any submission."""
    options, course = options or GradeOptions(), backend.course
    has_gradebook = check_directory(out, lab) or (out / DATABASE_NAME).exists()
    if not (has_gradebook or paths or options.roster):
        raise UserError(f"{out} holds no submissions to regrade. Give the PATH of some.")
    if not course.editable and (out / DATABASE_NAME).exists():
        _check_packaged_course(out)
    roster = convert_roster(read_roster(options.roster, course.settings.labs), lab)
    discovery = find_uploads(
        paths, [out, dist], course.settings.labs, is_one_student=options.student is not None
    )
    build_if_stale(backend, lab, dist)
    bundle = Bundle(dist / lab / BUNDLE_NAME)
    worksheet = None
    if options.worksheet:
        worksheet = convert_worksheet(read_worksheet(options.worksheet, bundle.lab, options.column))
    build = f"{backend.compute_result_key(bundle)} {compute_digest([repr(bundle.lab)])}"
    course_root = str(course.root) if course.editable else ""
    settings = GradebookSettings(bundle.lab, build, create_policy(course, lab), course_root)
    start_time = time.monotonic()
    open_gradebook = _open_copy if options.dry_run else _open_exclusively
    with open_gradebook(out, settings) as gradebook:
        if not options.dry_run and (commands := record_score_edits(gradebook)):
            raise UserError(
                f"{out / 'grades.csv'} has scores that were edited by hand, and a regrade would "
                "replace them. Record them as overrides, then grade again (or move the file, to "
                "go on with them flagged):\n" + "\n".join(commands)
            )
        if recovered_uploads := recover_format_1_submissions(gradebook, bundle.lab):
            store_intake(gradebook, Intake(recovered_uploads))
        uploads = store_submissions(gradebook, discovery.uploads, bundle.lab)
        intake = Intake(
            uploads,
            discovery.listed_containers,
            roster or None,
            worksheet,
            options.student,
            options.author,
        )
        store_intake(gradebook, intake)
        secret_paths = [dist, gradebook.directory, *paths, *([out] if out.exists() else [])]
        summary = grade_class(gradebook, settings, backend, bundle, secret_paths)
        messages = [] if options.dry_run else write_exports(gradebook)
    print_class_summary(bundle.lab, summary, time.monotonic() - start_time)
    print_changes(summary.old_rows, summary.rows)
    if discovery.ignored_paths:
        print_message(f"Ignored: {', '.join(discovery.ignored_paths)}")
    if options.dry_run:
        print_message(f"This was a dry run: {out} is unchanged.")
    else:
        print_export_paths(out, summary.rows, messages)
    if any(row.status == "grader_error" for row in summary.rows):
        sys.exit(1)


def _check_packaged_course(directory: Path) -> None:
    with Gradebook(directory) as gradebook:
        course_root = gradebook.get_revision() and gradebook.get_settings().course_root
    if course_root:
        raise UserError(
            f"{directory} was graded with the course in {course_root}, and the packaged course has "
            "another seed and other points. Run this command inside your course."
        )


def create_policy(course: Course, lab: str) -> Policy:
    late_policy, lab_settings = course.settings.late, course.settings.labs[lab]
    return Policy(
        due=lab_settings.due,
        percent_per_day=late_policy.percent_per_day if late_policy else None,
        grace_minutes=late_policy.grace_minutes if late_policy else 0,
        timezone=course.settings.timezone,
        weight=lab_settings.weight,
        platform_points=lab_settings.platform_points,
    )


@contextmanager
def _open_exclusively(directory: Path, settings: GradebookSettings) -> Iterator[Gradebook]:
    """The operating system releases the lock if this process is killed."""
    lock = FileLock(directory / RUN_LOCK_NAME)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        print_message(f"Waiting for another grading run in {directory} to finish.")
        lock.acquire()
    try:
        with Gradebook.open(directory, settings) as gradebook:
            yield gradebook
    finally:
        lock.release()


@contextmanager
def _open_copy(directory: Path, settings: GradebookSettings) -> Iterator[Gradebook]:
    with tempfile.TemporaryDirectory(prefix="neuronlab-dry-run-") as temporary_directory:
        copy = Path(temporary_directory)
        manifest = check_directory(directory, settings.lab.name)
        if manifest and manifest.format == 1:
            shutil.copytree(directory, copy, dirs_exist_ok=True)
        elif (directory / DATABASE_NAME).exists():
            with Gradebook(directory) as original:
                original.copy_to(copy / DATABASE_NAME)
        with Gradebook.open(copy, settings) as gradebook:
            yield gradebook


COMMANDS = (run_grade,)
