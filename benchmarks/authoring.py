"""Time an author's loop on lab 1: `python -m benchmarks.authoring`."""

import os
import resource
import statistics
import tempfile
from collections.abc import Callable
from functools import partial

import click

from benchmarks.harness import NEURONLAB, replace_in_file, time_command

LAB, QUESTION = "lab1_neuron", "silu"
MASTER = f"assignments/{LAB}.md"
# Each edit appends to this text, so that no repetition finds a stored result.
EDITS = {
    "a test": ('create_call("silu", -1.0', "0"),
    "the solution": ("return sigmoid(z) * z", " * 1"),
}


def measure_build(*options: str) -> tuple[float, float]:
    """Wall seconds, and the CPU seconds of all processes."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    seconds = time_command(*NEURONLAB, "build", LAB, *options)
    return seconds, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def measure_after_edit(edit: Callable[[], None], count: int, *options: str) -> tuple[float, float]:
    """The medians of `count` builds, each after `edit`."""
    runs = []
    for _ in range(count):
        edit()
        runs.append(measure_build(*options))
    return statistics.median(run[0] for run in runs), statistics.median(run[1] for run in runs)


@click.command()
@click.option("--repeat", "repeat_count", default=3, help="Runs for each median.")
def main(repeat_count: int) -> None:
    with tempfile.TemporaryDirectory() as directory:
        time_command(*NEURONLAB, "init", directory)
        os.chdir(directory)
        first = measure_build()
        print("| Work | Wall time | CPU time | Share of a first build |\n|---|---|---|---|")

        def print_row(work: str, times: tuple[float, float]) -> None:
            shares = f"{times[0] / first[0]:.0%} wall, {times[1] / first[1]:.0%} CPU"
            print(f"| {work} | {times[0]:.1f} s | {times[1]:.1f} s | {shares} |", flush=True)

        print_row("First build", first)
        for subject, (text, suffix) in EDITS.items():
            edit = partial(replace_in_file, MASTER, text, text + suffix)
            check = measure_after_edit(edit, repeat_count, "--question", QUESTION)
            print_row(f"`--question {QUESTION}` after an edit to {subject}", check)
            print_row(f"Rebuild after an edit to {subject}", measure_after_edit(edit, repeat_count))


if __name__ == "__main__":
    main()
