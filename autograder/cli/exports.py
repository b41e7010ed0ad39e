"""The commands that write the term's gradebook and the archive of feedback."""

from pathlib import Path

import click

from autograder.cli.console import print_message
from autograder.cli.options import directories_argument, directory_argument
lazy from autograder.services.directories import open_gradebook, open_gradebooks
lazy from autograder.services.export import list_import_instructions, write_exports
lazy from autograder.services.feedback import write_feedback_archives
lazy from autograder.services.term import write_term_csv


@click.command("gradebook")
@directories_argument
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    required=True,
    help="The CSV file to write.",
)
def run_gradebook(directories: tuple[Path, ...], out: Path) -> None:
    """Write the term's totals, in percent, for the labs in each DIR, to one CSV file."""
    with open_gradebooks(directories) as gradebooks:
        term = write_term_csv(gradebooks, out)
    if term.course_root:
        print_message(f"Course: {term.course_root}")
    weights = ", ".join(f"{lab.name} {lab.weight:g}" for lab in term.labs)
    print_message(f"Wrote {len(term.rows)} students to {out}. Weights: {weights}.")
    if unfinished_count := sum(row.total is None for row in term.rows):
        print_message(f"With no total yet: {unfinished_count}. The notes column says why.")
    for warning in term.warnings:
        print_message(warning)


@click.command("feedback")
@directory_argument
def run_feedback(directory: Path) -> None:
    """Write one zip that returns everyone's feedback to Canvas or Moodle."""
    with open_gradebook(directory) as gradebook:
        for message in write_exports(gradebook):
            print_message(message)
        summary = write_feedback_archives(gradebook)
    print_message(f"Upload {' and '.join(map(str, summary.paths))}.")
    for text in list_import_instructions(gradebook.directory):
        print_message(text)
    if summary.omitted_keys:
        print_message(f"Not included, having no file there: {', '.join(summary.omitted_keys)}")


COMMANDS = (run_gradebook, run_feedback)
