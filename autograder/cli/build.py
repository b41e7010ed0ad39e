"""The `build` command."""

import sys
from pathlib import Path
lazy from dataclasses import replace

import click

from autograder.cli.console import get_console, print_message
from autograder.cli.options import DIRECTORY, base_image_option, create_backend
from autograder.errors import UserError
lazy from autograder.backends.selection import Backend
lazy from autograder.build.manifest import (
    BUNDLE_NAME,
    HANDOUT_NAME,
    is_build_current,
    read_manifest,
)
lazy from autograder.build.mutation.survivors import find_surviving_mutants
lazy from autograder.build.parallel import build_labs
lazy from autograder.build.release import build_lab, check_question
lazy from autograder.course.marker import check_format
lazy from autograder.course.paths import Course
lazy from autograder.course.seed import load_seed
lazy from autograder.course.watching import watch_labs


@click.command("build")
@click.argument("labs", metavar="[LAB]...", nargs=-1)
@click.option("--out", type=DIRECTORY, help="The output directory. Default: dist in the course.")
@click.option(
    "--photos",
    "data_source",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A directory of your own photos, for the labs that have a data script.",
)
@click.option(
    "--mutate",
    is_flag=True,
    help="Also list changes to the right answers that behave differently and earn full marks.",
)
@click.option(
    "--question",
    metavar="NAME",
    help="Check only this question and its catalogue entries, and write no build.",
)
@click.option("--watch", is_flag=True, help="Run again whenever a file of the lab is saved.")
@base_image_option
def run_build(
    labs: tuple[str, ...],
    out: Path | None,
    data_source: Path | None,
    mutate: bool,
    question: str | None,
    watch: bool,
    base_image: str | None,
) -> None:
    """Make and check student.zip and gradescope.zip, for every lab or the named ones."""
    if (question is not None or watch) and len(labs) != 1:
        raise UserError("--question and --watch need one LAB, as in `build lab1_neuron --watch`.")
    backend = _use_for_own_notebooks(create_backend(labs, base_image=base_image))
    course = backend.course
    labs = tuple(dict.fromkeys(labs or course.settings.labs))
    dist = course.resolve_default(out, "dist")
    if not watch:
        sys.exit(0 if _run_once(backend, labs, dist, data_source, question, mutate) else 1)
    for _ in watch_labs(course, labs):
        try:
            backend = replace(backend, course=Course.find())
            backend.course.check_lab(labs[0])
            _run_once(backend, labs, dist, data_source, question, mutate)
        except (UserError, OSError) as error:  # an editor may remove a file while it saves it
            print_message(f"Error: {error}")
        print_message(f"Waiting for a change to {labs[0]}. Press Ctrl-C to stop.")


def _run_once(
    backend: Backend,
    labs: tuple[str, ...],
    dist: Path,
    data_source: Path | None,
    question: str | None,
    mutate: bool,
) -> bool:
    """Returns False if a mutant survives."""
    course = backend.course
    labs_with_data = [lab for lab in labs if course.find_data_script(lab)]
    if data_source and not labs_with_data:
        raise UserError(f"--photos has no use in {', '.join(labs)}.")
    check_format(course.root)
    load_seed(course, dist)  # creates a first seed before parallel builds race to do so
    data_sources = {
        lab: (data_source or _find_previous_data_source(dist / lab))
        if lab in labs_with_data
        else None
        for lab in labs
    }
    if question is not None:
        _check_question(backend, labs[0], question, dist, data_sources[labs[0]])
    elif len(labs) == 1:
        _build_one(backend, labs[0], dist, data_sources[labs[0]])
    else:
        _build_many(backend, data_sources, dist)
    survivor_counts = [
        _report_mutants(backend, lab, dist, data_sources[lab], question) for lab in labs if mutate
    ]
    return not any(survivor_counts)


def build_if_stale(backend: Backend, lab: str, dist: Path) -> None:
    if not is_build_current(backend.course, lab, dist):
        data_source = _find_previous_data_source(dist / lab)
        _build_one(_use_for_own_notebooks(backend), lab, dist, data_source)


def _use_for_own_notebooks(backend: Backend) -> Backend:
    return replace(backend, own_notebooks=True, scheduler=None)


def _build_one(backend: Backend, lab: str, dist: Path, data_source: Path | None) -> None:
    with get_console().status(f"Building and checking {lab}"):
        summary = build_lab(backend, lab, dist, data_source, print_message)
    _print_summary(lab, summary, dist)


def _check_question(
    backend: Backend, lab: str, question: str, dist: Path, data_source: Path | None
) -> None:
    with backend.start_early() as backend, get_console().status(f"Checking {question}"):
        summary = check_question(backend, lab, question, dist, data_source, print_message)
    print_message(f"{lab}, {question}: {summary}. {dist / lab} is unchanged.")


def _build_many(backend: Backend, data_sources: dict[str, Path | None], dist: Path) -> None:
    errors = []
    with get_console().status(f"Building and checking {len(data_sources)} labs"):
        for outcome in build_labs(backend, data_sources, dist):
            for message in outcome.messages:
                print_message(message)
            if outcome.error:
                errors.append(outcome.error)
            else:
                _print_summary(outcome.lab, outcome.summary, dist)
    if errors:
        raise UserError("\n\n".join(errors))


def _print_summary(lab: str, summary: str, dist: Path) -> None:
    print_message(f"{lab}: {summary}.")
    print_message(f"  for students    {dist / lab / HANDOUT_NAME}")
    print_message(f"  for Gradescope  {dist / lab / BUNDLE_NAME}")


def _report_mutants(
    backend: Backend, lab: str, dist: Path, data_source: Path | None, question: str | None
) -> int:
    """Returns the number of surviving mutants."""
    with get_console().status(f"Grading mutants of {lab}"):
        report = find_surviving_mutants(backend, lab, dist, data_source, question)
    print_message(f"{lab}: {report.format_summary()}")
    return len(report.survivors)


def _find_previous_data_source(directory: Path) -> Path | None:
    """Students may already have the last build's data, so a rebuild uses the same source."""
    manifest = read_manifest(directory)
    if not (manifest and manifest.data_source):
        return None
    if not Path(manifest.data_source).is_dir():
        raise UserError(
            f"{directory.name} was built with --photos {manifest.data_source}, which no longer "
            f"exists. Build it with --photos DIR, or delete {directory} to use its default data."
        )
    print_message(f"Using --photos {manifest.data_source}, as the last build did.")
    return Path(manifest.data_source)


COMMANDS = (run_build,)
