"""Time neuronlab beside stock otter: same cores, bundles and notebooks, with confinement on.

python -m benchmarks.speed [SECTION ...]
"""

import contextlib
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import repeat
from pathlib import Path

import click
from distributed import LocalCluster
from otter.api import grade_submission

from autograder.backends.client import ServiceClient, grade_jobs
from autograder.backends.container.image import find_engine
from autograder.build.files import write_files
from autograder.course.demo import written_class
from autograder.intake.files import list_directory
from autograder.intake.selection import select_submission
from autograder.judge.bundle import Bundle
from autograder.judge.protocol import ServiceSettings
from autograder.models import Job
from benchmarks.gradebook import time_analysis, time_pages
from benchmarks.harness import (
    NEURONLAB,
    get_class_directory,
    get_executed_notebook,
    measure_command,
    prepare_grade_command,
    prepare_gradescope_command,
    read_scores,
    replace_in_file,
    silence_stderr,
    time_command,
)

LABS = ("lab1_neuron", "lab2_xor", "lab3_slopes", "lab4_outputs", "lab6_backprop")
FIRST_LAB, PHOTO_LAB = LABS[0], "lab5_photos"
CONFIG = "assignments/course.toml"
CORE_COUNT = os.process_cpu_count() or 1
CLASS_SIZE = 300
PHOTO_CLASS_SIZE = 4
type Row = tuple[str, str]


@dataclass(frozen=True)
class Options:
    labs: tuple[str, ...]
    otter_sample: int
    repeat_count: int


def grade_with_otter(notebook: Path, lab: str) -> float:
    return float(grade_submission(str(notebook), f"dist/{lab}/gradescope.zip", quiet=True).total)


def measure_classes(options: Options) -> Iterator[Row]:
    with ProcessPoolExecutor(CORE_COUNT, initializer=silence_stderr) as pool:
        warm_up = [Path("dist", options.labs[0], "solved.ipynb")] * CORE_COUNT
        list(pool.map(grade_with_otter, warm_up, repeat(options.labs[0])))
        for lab in options.labs:
            for has_pictures in (False, True):
                uploads = get_class_directory(lab, CLASS_SIZE, has_pictures=has_pictures)
                seconds = time_command(*prepare_grade_command(lab, uploads)) / CLASS_SIZE
                sample, start = (
                    sorted(uploads.iterdir())[: options.otter_sample],
                    time.perf_counter(),
                )
                otter_scores = list(pool.map(grade_with_otter, sample, repeat(lab)))
                otter_seconds = (time.perf_counter() - start) / len(sample)
                scores = read_scores()
                for notebook, otter_score in zip(sample, otter_scores, strict=True):
                    assert abs(scores[notebook.stem] - otter_score) < 1e-3
                yield (
                    f"Class of {CLASS_SIZE}, {lab}{', with pictures' * has_pictures}",
                    f"{seconds * 1000:.0f} ms each against {otter_seconds:.2f} s: "
                    f"{otter_seconds / seconds:.0f} times",
                )


def measure_floor(options: Options) -> Iterator[Row]:
    """The service alone, running each notebook and no test: the part that no test can save."""
    for lab in options.labs:
        bundle = Bundle(Path("dist", lab, "gradescope.zip"))
        jobs = [
            Job(str(index), select_submission([file], bundle.lab), only=[], versions="first")
            for index, file in enumerate(list_directory(get_class_directory(lab, CLASS_SIZE)))
        ]
        settings, start = ServiceSettings(CORE_COUNT, False, []), time.perf_counter()
        results = list(grade_jobs(partial(ServiceClient, bundle, settings), jobs))
        seconds = (time.perf_counter() - start) / CLASS_SIZE
        assert [item.result.status for item in results] == ["graded"] * CLASS_SIZE
        yield f"Class of {CLASS_SIZE} with no test, {lab}", f"{seconds * 1000:.0f} ms each"


def measure_cold(options: Options) -> Iterator[Row]:
    for lab in options.labs:
        command = prepare_gradescope_command(lab)
        otter = ("otter", "run", "-a", f"dist/{lab}/gradescope.zip", get_executed_notebook(lab))
        runs = [(time_command(*command), time_command(*otter)) for _ in range(options.repeat_count)]
        seconds, otter_seconds = map(statistics.median, zip(*runs, strict=True))
        score = json.loads(Path(f"autograder-{lab}/results/results.json").read_bytes())["score"]
        otter_tests = json.loads(Path("results.json").read_bytes())["tests"]
        assert abs(score - sum(test.get("score", 0) for test in otter_tests)) < 1e-3
        yield (
            f"One cold submission, {lab}",
            f"{seconds:.2f} s against {otter_seconds:.2f} s: {otter_seconds / seconds:.1f} times",
        )


def measure_edits(options: Options) -> Iterator[Row]:
    time_command(*prepare_grade_command(FIRST_LAB, get_class_directory(FIRST_LAB, CLASS_SIZE)))
    regrade = (*NEURONLAB, "grade", FIRST_LAB, "--out", "grades")
    yield f"Unchanged regrade of {CLASS_SIZE}", f"{time_command(*regrade):.2f} s"
    replace_in_file(CONFIG, f"[labs.{FIRST_LAB}]", f"[labs.{FIRST_LAB}]\npoints = {{ relu = 20 }}")
    runs = [time_command(*regrade)]
    for points in range(20, 19 + options.repeat_count):
        replace_in_file(CONFIG, f"relu = {points}", f"relu = {points + 1}")
        runs.append(time_command(*regrade))
    yield f"Reweighting {CLASS_SIZE}, with the rebuild", f"{statistics.median(runs):.2f} s"
    build = (*NEURONLAB, "build", FIRST_LAB, "--out", "rebuilt")
    first = time_command(*build)
    replace_in_file(f"assignments/{FIRST_LAB}.md", "Cartwise is", "Cartwise, our example, is")
    second = time_command(*build)
    yield (
        "Rebuilding after an edit to prose",
        f"{second:.1f} s of {first:.1f} s: {second / first:.0%}",
    )


def measure_scale(_: Options) -> Iterator[Row]:
    runs = []
    for size in (CLASS_SIZE, 10 * CLASS_SIZE):
        uploads = get_class_directory(FIRST_LAB, size)
        runs.append(measure_command(*prepare_grade_command(FIRST_LAB, uploads)))
        seconds = time_analysis(Path("grades"))
        yield f"Grouping and similarity, {size}", f"{seconds:.1f} s: {seconds / runs[-1][0]:.0%}"
    (small_seconds, small_mb), (large_seconds, large_mb) = runs
    yield (
        f"{10 * CLASS_SIZE} against {CLASS_SIZE}",
        f"{large_seconds:.0f} s against {small_seconds:.1f} s: {large_seconds / small_seconds:.1f} "
        f"times; {large_mb:.0f} MB against {small_mb:.0f} MB: {large_mb / small_mb:.2f} times",
    )
    for page, seconds in time_pages(Path("grades")):
        yield f"Review app at {10 * CLASS_SIZE}, {page}", f"{seconds * 1000:.0f} ms"


def measure_marking(_: Options) -> Iterator[Row]:
    root, lab = written_class.create_written_course(Path("written")).root, written_class.LAB
    with contextlib.chdir(root):
        time_command(*NEURONLAB, "build", lab)
        shutil.unpack_archive(f"dist/{lab}/student.zip", "handouts")
        blank = json.loads(Path("handouts", lab, f"{lab}.ipynb").read_bytes())
        names = [f"sample-{index:04}" for index in range(10 * CLASS_SIZE)]
        write_files(written_class.generate_written_class(blank, names), Path("uploads"))
        time_command(*prepare_grade_command(lab, Path("uploads")))
        seconds = dict(time_pages(Path("grades")))["marking"]
    yield f"Review app at {len(names)}, marking", f"{seconds * 1000:.0f} ms"


def measure_backends(_: Options) -> Iterator[Row]:
    uploads = get_class_directory(FIRST_LAB, CLASS_SIZE)
    native_seconds = time_command(*prepare_grade_command(FIRST_LAB, uploads))
    expected_scores = read_scores()

    def compare_backend(*options: str) -> Row:
        seconds = time_command(*prepare_grade_command(FIRST_LAB, uploads, *options))
        assert read_scores() == expected_scores
        return f"`{options[0]}`, {CLASS_SIZE}", f"{seconds:.1f} s against {native_seconds:.1f} s"

    with LocalCluster(
        n_workers=CORE_COUNT, threads_per_worker=1, dashboard_address=None
    ) as cluster:
        yield compare_backend("--scheduler", cluster.scheduler_address)
    if find_engine():
        solved = Path("dist", FIRST_LAB, "solved.ipynb")
        time_command(*prepare_grade_command(FIRST_LAB, solved, "--container"))  # builds the image
        yield compare_backend("--container")


def measure_commands(options: Options) -> Iterator[Row]:
    seconds = min(time_command(*NEURONLAB, "--help") for _ in range(options.repeat_count))
    yield "`neuronlab --help`", f"{seconds:.2f} s"
    for arguments in (["init", "another"], ["upgrade", "--dry-run"], ["demo"]):
        yield f"`neuronlab {arguments[0]}`", f"{time_command(*NEURONLAB, *arguments):.2f} s"


def measure_notebooks(options: Options) -> Iterator[Row]:
    """A slider redraws one figure, so the slowest figure bounds it."""
    kinds = {
        "set-up": "neuronkit.start",
        "check": "grader.check",
        "figure": "show.",
        "hand-in": "rehearse",
    }
    for lab in options.labs:
        slowest = dict.fromkeys(kinds, 0.0)
        for cell in json.loads(get_executed_notebook(lab).read_bytes())["cells"]:
            times = cell["metadata"].get("execution", {})
            for kind in (
                kind for kind in kinds if times and kinds[kind] in "".join(cell["source"])
            ):
                start, end = (
                    datetime.fromisoformat(times[f"iopub.status.{s}"]) for s in ("busy", "idle")
                )
                slowest[kind] = max(slowest[kind], (end - start).total_seconds())
        yield f"Slowest cells, {lab}", ", ".join(f"{k} {s:.2f} s" for k, s in slowest.items())


def measure_photos(_: Options) -> Iterator[Row]:
    yield f"Building {PHOTO_LAB}", f"{time_command(*NEURONLAB, 'build', PHOTO_LAB):.0f} s"
    command = prepare_gradescope_command(PHOTO_LAB)
    seconds, peak_mb = measure_command(*command)
    output = subprocess.check_output(
        [sys.executable, str(Path(__file__).with_name("own_training.py")), str(command[-1])],
        env=os.environ | {"PYTHONPATH": f"{command[-1]}/source/files"},
    )
    yield (
        f"One cold submission, {PHOTO_LAB}",
        f"{seconds:.0f} s, of which {float(output.split()[-1]):.0f} s train; {peak_mb:.0f} MB",
    )
    first = time_command(
        *prepare_grade_command(PHOTO_LAB, get_class_directory(PHOTO_LAB, PHOTO_CLASS_SIZE))
    )
    replace_in_file(f"assignments/{PHOTO_LAB}.md", "def test_few_photos(", "def test_some_photos(")
    rebuild = time_command(*NEURONLAB, "build", PHOTO_LAB)
    second = time_command(*NEURONLAB, "grade", PHOTO_LAB, "--out", "grades")
    yield (
        f"Fixing another question's test, {PHOTO_CLASS_SIZE} students",
        f"{second:.1f} s of {first:.0f} s: {second / first:.0%}, after a rebuild of "
        f"{rebuild:.0f} s",
    )


SECTIONS: dict[str, Callable[[Options], Iterator[Row]]] = {
    "classes": measure_classes,
    "floor": measure_floor,
    "cold": measure_cold,
    "notebooks": measure_notebooks,
    "scale": measure_scale,
    "marking": measure_marking,
    "backends": measure_backends,
    "commands": measure_commands,
    "edits": measure_edits,
    "photos": measure_photos,
}


@click.command()
@click.argument("sections", nargs=-1, type=click.Choice(list(SECTIONS)))
@click.option("--lab", "labs", multiple=True, default=LABS, type=click.Choice(LABS))
@click.option("--otter-sample", default=10, help="How many of each class stock otter grades.")
@click.option("--repeat-count", default=3, help="Runs of each cold command. The median is shown.")
def main(
    sections: tuple[str, ...], labs: tuple[str, ...], otter_sample: int, repeat_count: int
) -> None:
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as directory:
        time_command(*NEURONLAB, "init", directory)
        os.chdir(directory)
        if (index := os.environ.get("TORCH_INDEX")) is not None:
            replace_in_file(CONFIG, "torch_index =", f'torch_index = "{index}" #')
        print(f"| Work | Measured on {CORE_COUNT} cores |\n|---|---|")
        built_labs = sorted({FIRST_LAB, *labs})
        seconds = time_command(*NEURONLAB, "build", *built_labs)
        print(f"| Building {len(built_labs)} labs, with their checks | {seconds:.0f} s |")
        for name in sections or SECTIONS:
            for work, figures in SECTIONS[name](Options(labs, otter_sample, repeat_count)):
                print(f"| {work} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
