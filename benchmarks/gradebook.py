"""Time the gradebook on a large class. Run `python -m benchmarks.gradebook` in a course."""

import json
import random
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click
from autograder.gradebook.intake import Intake, store_intake
from msgspec.structs import replace

from autograder.course import samples
from autograder.course.paths import Course
from autograder.gradebook.store import Gradebook
from autograder.intake.discovery import find_uploads
from autograder.services.uploads import store_submissions

LAB = "lab1_neuron"
TERM_LAB_COUNT = 6
REPEAT_COUNT = 3


def run_neuronlab(*arguments: object) -> None:
    command = [sys.executable, "-m", "autograder", *map(str, arguments)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def get_cpu_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def measure_calls(label: str, calls: list[Callable[[], None]]) -> float:
    """Print the median elapsed and CPU seconds of `calls`, and return the former."""
    elapsed_times, cpu_times = [], []
    for call in calls:
        start_time, start_cpu_seconds = time.perf_counter(), get_cpu_seconds()
        call()
        elapsed_times.append(time.perf_counter() - start_time)
        cpu_times.append(get_cpu_seconds() - start_cpu_seconds)
    elapsed_seconds = statistics.median(elapsed_times)
    print(f"{label}: {elapsed_seconds:.2f} s ({statistics.median(cpu_times):.2f} s of CPU)")
    return elapsed_seconds


def write_canvas_download(directory: Path, student_count: int, notebook_count: int) -> None:
    course = Course.find()
    solved = json.loads((course.resolve_default(None, "dist") / LAB / "solved.ipynb").read_bytes())
    catalogue = samples.load_catalogue(course.root, LAB)
    generated = samples.generate_class(solved, catalogue, notebook_count, 0.5, random.Random(0))
    notebooks = [samples.encode_notebook(notebook) for _, notebook in generated]
    directory.mkdir()
    for index in range(student_count):
        path = directory / f"sample_{10_000 + index}_{500_000 + index}_lab.ipynb"
        path.write_bytes(notebooks[index % notebook_count])


def store_download(download: Path, graded_directory: Path, directory: Path) -> None:
    with Gradebook.open(graded_directory) as graded:
        settings = graded.get_settings()
    with Gradebook.open(directory, settings) as gradebook:
        uploads = store_submissions(gradebook, find_uploads([download]).uploads, settings.lab)
        store_intake(gradebook, Intake(uploads))


def copy_as_other_lab(source: Path, directory: Path) -> Path:
    directory.mkdir()
    shutil.copy(source / "gradebook.sqlite", directory)
    with Gradebook.open(directory) as gradebook:
        settings = gradebook.get_settings()
        gradebook.set_settings(replace(settings, lab=replace(settings.lab, name=directory.name)))
    return directory


@click.command()
@click.option("--students", "student_count", default=3000, show_default=True)
@click.option("--notebooks", "notebook_count", type=int, help="How many differ. Default: all.")
def main(student_count: int, notebook_count: int | None) -> None:
    """Time grading, storing submissions, an override with its exports, and a term's gradebook."""
    run_neuronlab("build", LAB)
    with tempfile.TemporaryDirectory() as temporary_directory:
        root = Path(temporary_directory)
        download, out = root / "download", root / "grades"
        write_canvas_download(download, student_count, notebook_count or student_count)
        grading_seconds = measure_calls(
            f"Grade {student_count} students",
            [partial(run_neuronlab, "grade", LAB, download, "--out", out)],
        )
        storing_seconds = measure_calls(
            "Read, parse and store their submissions",
            [partial(store_download, download, out, root / "stored")],
        )
        print(f"  That is {storing_seconds / grading_seconds:.1%} of grading.")
        override = partial(run_neuronlab, "override", out, "sample_10001", "--reason", "Benchmark")
        measure_calls(
            "Override, with exports",
            [partial(override, "--points", points) for points in range(REPEAT_COUNT)],
        )
        labs = [copy_as_other_lab(out, root / f"copy{index}") for index in range(TERM_LAB_COUNT)]
        measure_calls(
            f"Term gradebook of {TERM_LAB_COUNT} labs",
            [partial(run_neuronlab, "gradebook", *labs, "--out", root / "term.csv")] * REPEAT_COUNT,
        )


if __name__ == "__main__":
    main()
