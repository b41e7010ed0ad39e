"""The `demo` command."""

from pathlib import Path
lazy import json
lazy import shlex
lazy import zipfile
lazy from dataclasses import replace

import click

from autograder.cli.build import build_if_stale
from autograder.cli.console import print_message
from autograder.cli.grade import grade_and_report
from autograder.cli.options import DIRECTORY, base_image_option, create_backend
lazy from autograder.backends.selection import Backend
lazy from autograder.build.manifest import HANDOUT_NAME, SOLVED_NAME
lazy from autograder.course.demo import written_class
lazy from autograder.course.demo.coded_class import generate_demo_class
lazy from autograder.course.samples import Notebook, load_catalogue
lazy from autograder.storage import write_if_changed


@click.command("demo")
@click.option("--out", type=DIRECTORY, default="demo", show_default=True, help="Where to work.")
@base_image_option
def run_demo(out: Path, base_image: str | None) -> None:
    """Build the first lab and a sample with written answers, and grade a generated class."""
    backend, dist = create_backend(base_image=base_image), out / "dist"
    lab = next(iter(backend.course.settings.labs))
    blank = _build_blank_notebook(backend, lab, dist)
    solved = json.loads((dist / lab / SOLVED_NAME).read_bytes())
    files = generate_demo_class(solved, blank, load_catalogue(backend.course.root, lab))

    sample = out / "written-sample"
    sample_backend = replace(backend, course=written_class.create_written_course(sample))
    sample_blank = _build_blank_notebook(sample_backend, written_class.LAB, sample / "dist")
    names = [name.removesuffix(".ipynb") for name in files if name.startswith("sample-00")]
    sample_files = written_class.generate_written_class(sample_blank, names)

    _grade_files(sample_backend, written_class.LAB, sample_files, sample)
    _grade_files(backend, lab, files, out)
    command = shlex.join(["neuronlab", "review", str(out / "grades"), str(sample / "grades")])
    print_message(f"\nTo explore, comment on and mark this class in a browser:\n  {command}")


def _build_blank_notebook(backend: Backend, lab: str, dist: Path) -> Notebook:
    build_if_stale(backend, lab, dist)
    with zipfile.ZipFile(dist / lab / HANDOUT_NAME) as archive:
        notebook: Notebook = json.loads(archive.read(f"{lab}/{lab}.ipynb"))
    return notebook


def _grade_files(backend: Backend, lab: str, files: dict[str, bytes], out: Path) -> None:
    directory = out / "generated-class"
    for name, content in files.items():
        write_if_changed(directory / name, content)
    print_message(f"\nGrading {len(files)} generated submissions in {directory}\n")
    grade_and_report(backend, lab, [directory], out / "grades", out / "dist")


COMMANDS = (run_demo,)
