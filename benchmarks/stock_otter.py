"""Grade real student attempts with a stock otter master, beside otter's own warm pool.

python -m benchmarks.stock_otter ATTEMPTS [--limit N] [--otter-sample N]

ATTEMPTS is a gzipped JSON object. Each key is a function's name, and its value has `setup` (code),
`solution` (code), `tests` (pairs of an expression and its expected value) and `attempts`. An
attempt has `source`, `passed_count` (the tests that it passes under plain execution) and `endless`.
"""

import csv
import gzip
import json
import os
import random
import shutil
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path
from typing import Any

import click
import nbformat
import otter.assign
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output, new_raw_cell
from otter.api import grade_submission

from benchmarks.harness import NEURONLAB, measure_command, silence_stderr, time_command

CORE_COUNT = os.process_cpu_count() or 1
KERNEL = {"kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"}}
LAB = "attempts"


@dataclass(frozen=True)
class Attempt:
    student: str
    question: str
    source: str
    passed_count: int
    endless: bool


def write_master(questions: dict[str, Any], path: Path, ok_format: bool) -> None:
    """One point for each test. The first two tests of a question are public."""
    config = f"# ASSIGNMENT CONFIG\nexport_cell: false\ntests: {{ok_format: {ok_format}}}"
    cells = [new_raw_cell(config), new_markdown_cell("# Introductory Python")]
    for name, question in questions.items():
        header, _, body = question["solution"].partition("\n")
        cells += [
            new_code_cell(question["setup"]),
            new_raw_cell(f"# BEGIN QUESTION\nname: {name}\npoints: {len(question['tests'])}"),
            new_markdown_cell(f"Write `{name}`."),
            new_raw_cell("# BEGIN SOLUTION"),
            new_code_cell(f"{header}\n    # BEGIN SOLUTION\n{body}\n    # END SOLUTION"),
            new_raw_cell("# END SOLUTION"),
            new_raw_cell("# BEGIN TESTS"),
        ]
        for index, (expression, expected) in enumerate(question["tests"]):
            marker = "# HIDDEN\n" * (index >= 2)
            comparison = f"repr({expression}) == {expected!r}"  # `passed_count` tells False from 0
            output = new_output("execute_result", {"text/plain": "True"}, execution_count=1)
            function = f"def test_{index}({name}):\n    assert {comparison}"
            cells.append(
                new_code_cell(marker + comparison, outputs=[output])
                if ok_format
                else new_code_cell(marker + function)
            )
        cells += [new_raw_cell("# END TESTS"), new_raw_cell("# END QUESTION")]
    nbformat.write(new_notebook(cells=cells, metadata=KERNEL), path)


def write_class(attempts: list[Attempt], directory: Path) -> Path:
    """Each attempt in stock otter's handout. A comment makes each notebook's code unique."""
    directory.mkdir()
    handout = Path("otter/student", f"{LAB}.ipynb").read_text()
    for attempt in attempts:
        notebook = json.loads(handout)
        for cell in notebook["cells"]:
            if "".join(cell["source"]).startswith(f"def {attempt.question}("):
                cell["source"] = f"# {attempt.student}\n{attempt.source}"
        (directory / f"{attempt.student}.ipynb").write_text(json.dumps(notebook))
    return directory


def create_grade_command(uploads: Path) -> tuple[object, ...]:
    shutil.rmtree("grades", ignore_errors=True)
    return (*NEURONLAB, "grade", LAB, uploads, "--out", "grades")


def read_scores(attempts: list[Attempt]) -> dict[str, float | None]:
    with Path("grades/grades.csv").open(newline="", encoding="utf-8-sig") as file:
        rows = {row["student"]: row for row in csv.DictReader(file)}
    cells = {attempt.student: rows[attempt.student][attempt.question] for attempt in attempts}
    return {student: float(cell) if cell else None for student, cell in cells.items()}


def grade_with_otter(attempt: Attempt, bundle: Path) -> float:
    results = grade_submission(f"class/{attempt.student}.ipynb", str(bundle), quiet=True)
    return float(results.get_score(attempt.question))


def is_expected(attempt: Attempt, score: float | None) -> bool:
    if score is None:
        return False
    return score <= attempt.passed_count if attempt.endless else score == attempt.passed_count


def run_benchmark(
    questions: dict[str, Any], attempts: list[Attempt], sample_size: int, ok_format: bool
) -> bool:
    """Runs in a course. Returns whether every score is as expected."""
    master = Path("assignments", f"{LAB}.ipynb")
    write_master(questions, master, ok_format)
    with Path("assignments/course.toml").open("a") as file:
        file.write(f"\n[labs.{LAB}]\n")
    otter.assign.main(str(master), "otter", no_pdfs=True, no_run_tests=True)
    subprocess.run([*NEURONLAB, "build", LAB], check=True, stdout=subprocess.DEVNULL)

    our_seconds = time_command(*create_grade_command(write_class(attempts, Path("class")))) / len(
        attempts
    )
    scores = read_scores(attempts)
    unexpected = [item for item in attempts if not is_expected(item, scores[item.student])]
    click.echo(f"{len(attempts) - len(unexpected)} of {len(attempts)} scores equal passed_count")
    for item in unexpected:
        click.echo(f"  {item.student}: {scores[item.student]}, expected {item.passed_count}")

    # Otter has no time limit, so its sample has no endless attempt. Our time includes them.
    sample = [attempt for attempt in attempts if not attempt.endless][:sample_size]
    bundle = next(Path("otter/autograder").glob("*.zip"))
    with ProcessPoolExecutor(CORE_COUNT, initializer=silence_stderr) as pool:
        list(pool.map(grade_with_otter, sample[:CORE_COUNT], repeat(bundle)))
        start = time.perf_counter()
        otter_scores = list(pool.map(grade_with_otter, sample, repeat(bundle)))
        otter_seconds = (time.perf_counter() - start) / len(sample)
    equal_count = sum(scores[a.student] == s for a, s in zip(sample, otter_scores, strict=True))
    click.echo(f"{equal_count} of {len(sample)} sampled scores equal stock otter's")
    click.echo(
        f"On {CORE_COUNT} cores: {our_seconds * 1000:.1f} ms a submission against otter's "
        f"{otter_seconds:.2f} s, {otter_seconds / our_seconds:.0f} times as fast"
    )

    # A runaway attempt takes as much memory as its limit allows, whatever the class's size.
    bounded = [attempt for attempt in attempts if not attempt.endless]
    for size in (len(bounded) // 10, len(bounded)):
        uploads = write_class(bounded[:size], Path(f"class-{size}"))
        click.echo(
            f"Peak memory for {size}: {measure_command(*create_grade_command(uploads))[1]:.0f} MB"
        )
    return not unexpected and equal_count == len(sample)


@click.command()
@click.argument("path", metavar="ATTEMPTS", type=click.Path(exists=True, path_type=Path))
@click.option("--limit", type=click.IntRange(20), help="Grade a random sample of this size.")
@click.option("--otter-sample", default=20, show_default=True, help="How many otter grades.")
@click.option("--doctests", is_flag=True, help="Use doctests, which fail an answer that prints.")
def main(path: Path, limit: int | None, otter_sample: int, doctests: bool) -> None:
    questions = json.loads(gzip.decompress(path.read_bytes()))
    attempts = [
        Attempt(f"{name}-{index:04}", name, item["source"], item["passed_count"], item["endless"])
        for name, question in questions.items()
        for index, item in enumerate(question["attempts"])
    ]
    random.Random(0).shuffle(attempts)
    with tempfile.TemporaryDirectory(prefix="neuronlab-benchmark-") as directory:
        subprocess.run([*NEURONLAB, "init", directory], check=True, stdout=subprocess.DEVNULL)
        with chdir(directory):
            if not run_benchmark(questions, attempts[:limit], otter_sample, doctests):
                raise click.ClickException("Some scores differ.")


if __name__ == "__main__":
    main()
