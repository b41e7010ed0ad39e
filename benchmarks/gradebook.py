"""Time the gradebook and the review app. Run `python -m benchmarks.gradebook` in a course.

One lab is graded for real. The others are copies of its attempts and results.
"""

import itertools
import json
import random
import re
import resource
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import click
from flask.testing import FlaskClient
from msgspec.structs import replace
from sqlalchemy import delete, insert, select

from autograder.course import samples
from autograder.course.paths import Course
from autograder.gradebook import schema
from autograder.gradebook.answer_index import get_solution, update_answer_index
from autograder.gradebook.labs import ensure_lab
from autograder.gradebook.questions import activate_questions, resolve_questions
from autograder.gradebook.rows import refresh_rows
from autograder.gradebook.store import Gradebook
from autograder.services.decide import override_points
from autograder.services.directories import open_gradebook, open_gradebooks
from autograder.services.export import write_exports
from autograder.services.term import compute_term
from autograder.web.app import create_app
from autograder.web.security import AccessSettings
from autograder.web.workspace import Workspace
from benchmarks.harness import NEURONLAB, time_command

LAB = "lab1_neuron"
REPEAT_COUNT = 5
LINK_PATTERNS = {
    "student": r"/labs/\w+/students/\d+/",
    "answer groups": r"/labs/\w+/questions/\w+/",
    "marking": r"/labs/\w+/marking/\w+/",
    "similar work": r"/labs/\w+/similarity/",
}


def get_cpu_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def measure_call(call: Callable[[], object]) -> tuple[float, float]:
    """The median elapsed seconds and CPU seconds of `call`."""
    elapsed_times, cpu_times = [], []
    for _ in range(REPEAT_COUNT):
        start_time, start_cpu_seconds = time.perf_counter(), get_cpu_seconds()
        call()
        elapsed_times.append(time.perf_counter() - start_time)
        cpu_times.append(get_cpu_seconds() - start_cpu_seconds)
    return statistics.median(elapsed_times), statistics.median(cpu_times)


@contextmanager
def open_pages(directory: Path) -> Iterator[dict[str, Callable[[], str]]]:
    """By kind of page, a function that requests one from the review app."""

    def get_page(client: FlaskClient, path: str) -> str:
        response = client.get(path, follow_redirects=True)
        assert response.status_code == 200, path
        return response.text

    with Workspace([directory]) as workspace:
        workspace.wait_until_idle()
        client = create_app(workspace, AccessSettings("token"), "benchmark").test_client()
        client.get("/?token=token")
        class_path = f"/labs/{next(iter(workspace.gradebooks))}/"
        page = get_page(client, class_path)
        paths = {"term": "/", "class": class_path, "search": f"{class_path}?q=sample+7"}
        paths |= {
            name: match[0]
            for name, pattern in LINK_PATTERNS.items()
            if (match := re.search(pattern, page))
        }
        yield {name: partial(get_page, client, path) for name, path in paths.items()}


def time_pages(directory: Path) -> list[tuple[str, float]]:
    with open_pages(directory) as pages:
        return [(name, measure_call(get_page)[0]) for name, get_page in pages.items()]


def time_analysis(directory: Path) -> float:
    """The seconds that grouping and similarity take with no stored index."""
    names = ("code_index", "answer_versions", "similarity_inputs")
    with open_gradebook(directory) as gradebook:
        with gradebook.transaction() as session:
            session.execute(delete(schema.LabCache).where(schema.LabCache.name.in_(names)))
        solution, start_time = get_solution(gradebook), time.perf_counter()
        assert solution
        update_answer_index(gradebook, solution)
        return time.perf_counter() - start_time


def write_class(directory: Path, student_count: int, notebook_count: int) -> None:
    """Write a generated Canvas download, and `roster.csv`."""
    course = Course.find()
    solved = json.loads((course.resolve_default(None, "dist") / LAB / "solved.ipynb").read_bytes())
    catalogue = samples.load_catalogue(course.root, LAB)
    generated = samples.generate_class(solved, catalogue, notebook_count, 0.5, random.Random(0))
    notebooks = [samples.encode_notebook(notebook) for _, notebook in generated]
    (directory / "download").mkdir()
    lines = ["name,sid,canvas id"]
    for index in range(student_count):
        name = f"sample{index}_{10_000 + index}_{500_000 + index}_lab.ipynb"
        (directory / "download" / name).write_bytes(notebooks[index % notebook_count])
        lines.append(f"Sample {index},s{index},{10_000 + index}")
    (directory / "roster.csv").write_text("\n".join(lines), encoding="utf-8")


def copy_lab(gradebook: Gradebook, name: str) -> None:
    with gradebook.transaction() as session:
        lab, info = ensure_lab(session, name), replace(gradebook.get_settings().lab, name=name)
        lab.directory = name
        activate_questions(session, lab.id, info, resolve_questions(session, lab.id, info))
        ids = session.scalars(select(schema.Attempt.id).filter_by(lab_id=gradebook.lab_id)).all()
        offset = max(session.scalars(select(schema.Attempt.id)))
        for table in (schema.Attempt, schema.AttemptOwner, schema.AttemptResult):
            key = "id" if table is schema.Attempt else "attempt_id"
            statement = select(table.__table__).where(getattr(table, key).in_(ids))
            changes = {"lab_id": lab.id, "id": None}
            rows = [
                {column: changes.get(column, value) for column, value in row.items()}
                | {key: row[key] + offset}
                for row in session.execute(statement).mappings()
            ]
            session.connection().execute(insert(table), rows)
        refresh_rows(session, "benchmark", None, [lab.id])
        session.refresh(lab)
        lab.exported_revision = lab.revision  # only the first lab's exports are timed


def measure_term(root: Path, lab_count: int) -> Iterator[tuple[str, tuple[float, float]]]:
    grades, out, points = root / "grades", root / "grades" / LAB, itertools.count(1)
    options = ("--roster", root / "roster.csv", "--out", out)
    time_command(*NEURONLAB, "grade", LAB, root / "download", *options)
    with open_gradebook(out) as gradebook:
        for number in range(2, lab_count + 1):
            copy_lab(gradebook, f"lab{number}_copy")

        def override_total() -> None:
            override_points(gradebook, "s1", None, next(points), reason="Timed", author="benchmark")

        def override_and_export() -> None:
            override_total()
            write_exports(gradebook)

        yield "A decision", measure_call(override_total)
        yield "An override with its exports", measure_call(override_and_export)
    command = (*NEURONLAB, "override", out, "s1", "--reason", "Timed", "--points")
    yield "`neuronlab override`", measure_call(lambda: time_command(*command, next(points)))
    with open_gradebooks([grades]) as gradebooks:
        yield "The term's totals", measure_call(partial(compute_term, gradebooks))
    term_command = (*NEURONLAB, "gradebook", grades, "--out", root / "term.csv")
    yield "`neuronlab gradebook`", measure_call(partial(time_command, *term_command))
    with open_pages(out) as pages:
        del pages["term"]  # it has only this lab
        for name, get_page in pages.items():
            yield f"Review app, {name}", measure_call(get_page)


@click.command()
@click.option("--students", "student_counts", multiple=True, default=(300, 3000), show_default=True)
@click.option("--labs", "lab_count", default=8, show_default=True)
@click.option(
    "--notebooks", "notebook_count", default=100, show_default=True, help="How many differ."
)
def main(student_counts: tuple[int, ...], lab_count: int, notebook_count: int) -> None:
    """Time a student's page, a decision, an override with its exports, and the term."""
    time_command(*NEURONLAB, "build", LAB)
    for student_count in student_counts:
        print(f"{student_count} students, {lab_count} labs")
        with tempfile.TemporaryDirectory() as directory:
            write_class(Path(directory), student_count, notebook_count)
            for label, (seconds, cpu_seconds) in measure_term(Path(directory), lab_count):
                print(
                    f"  {label}: {seconds * 1000:.0f} ms ({cpu_seconds * 1000:.0f} ms of CPU)",
                    flush=True,
                )


if __name__ == "__main__":
    main()
