"""Run a master's tests, hidden ones too, in the Jupyter kernel in which its author has it open."""

import ast
import difflib
import importlib
import linecache
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.core.interactiveshell import ExecutionResult
from IPython.display import display

import neuronkit
from autograder.build.cases import compile_cases
from autograder.build.files import compute_files_digest, write_files
from autograder.build.locations import describe_test_error
from autograder.build.manifest import BUNDLE_NAME, collect_source_files
from autograder.build.master import Master, MasterQuestion, MasterTest, is_stock_test, read_master
from autograder.build.otter_config import read_otter_config
from autograder.course.marker import check_format
from autograder.course.paths import Course
from autograder.course.samples import load_catalogue
from autograder.course.seed import load_seed
from autograder.course.sources import KIT_PATH, list_reference_files
from autograder.errors import UserError
from autograder.judge.bundle import Bundle
from neuronkit.notebook.feedback import SYMBOLS, Feedback, FeedbackItem, get_status
from neuronkit.notebook.figure_proxy import FigureProxy
from neuronkit.runtime.cases import Case, run_case
from neuronkit.runtime.hints import add_hints

__all__ = ["open_lab"]


def open_lab(lab: str) -> tuple[MasterGrader, FigureProxy]:
    """Return `grader` and `show`. From now on, running a test's cell also runs that test."""
    course, namespace = Course.find(), sys._getframe(1).f_globals
    course.check_lab(lab)
    check_format(course.root)
    grader = MasterGrader(course, lab, namespace)
    if shell := get_ipython():
        for callback in [*shell.events.callbacks["post_run_cell"]]:
            if isinstance(getattr(callback, "__self__", None), MasterGrader):
                shell.events.unregister("post_run_cell", callback)
        shell.events.register("post_run_cell", grader.run_test_cell)
    return grader, FigureProxy(lab, namespace)


class MasterGrader:
    def __init__(self, course: Course, lab: str, namespace: dict[str, Any]) -> None:
        self._course, self._lab, self._namespace = course, lab, namespace
        self._directory = tempfile.TemporaryDirectory(prefix="neuronlab-master-")
        self._sources_digest = ""
        sys.dont_write_bytecode = True  # a cached module hides an edit made in the same second
        sys.path.insert(0, self._directory.name)
        neuronkit.__path__.insert(1, str(course.root / KIT_PATH))
        self._reload_modules()

    def check(self, question: str) -> Feedback:
        """Run every test of `question` in the saved master."""
        master = self._read_master()
        selected = master.get_question(question)
        return self._run_tests(master, selected, selected.tests)

    def run_test_cell(self, result: ExecutionResult) -> None:
        """Display the outcome if the cell that has just run is a test, with its unsaved edits."""
        source = str(result.info and result.info.raw_cell).strip("\n")
        if not (result.success and (name := _find_test_name(source))):
            return
        try:
            master = self._read_master()
            candidates = [
                (question, test)
                for question in master.questions
                for test in question.tests
                if _find_test_name(test.cell.source) == name
            ]
            if not candidates:
                raise UserError(
                    f"No TESTS block of {master.path.name} has `{name}`. Save the notebook, and "
                    "run this cell again."
                )
            # Two questions may each have a test of this name.
            question, test = max(
                candidates,
                key=lambda item: difflib.SequenceMatcher(None, item[1].cell.source, source).ratio(),
            )
            test.cell.node.source = source
            display(self._run_tests(master, question, [test]))
        except UserError as error:
            display(Feedback("failed", str(error)))

    def _read_master(self) -> Master:
        return read_master(self._course.get_master_path(self._lab))

    def _run_tests(
        self, master: Master, question: MasterQuestion, tests: list[MasterTest]
    ) -> Feedback:
        self._reload_modules()
        sources = compile_cases(question, read_otter_config(master), master)
        outcomes = []
        for test in tests:
            source, namespace = sources[question.tests.index(test)], dict[str, Any]()
            filename = f"<{question.name} {source.name}>"
            linecache.cache[filename] = (0, None, source.code.splitlines(True), filename)
            exec(compile(source.code, filename, "exec"), namespace)
            function = namespace[source.name]
            case = Case(source.name, function.__doc__ or source.name, 0, source.hidden, function)
            outcomes.append(run_case(case, self._namespace))
        hints = {
            answer.name: answer.hint for answer in load_catalogue(self._course.root, self._lab)
        }
        items = [
            FeedbackItem(
                f"{SYMBOLS[get_status([outcome])]} {outcome.case.title}",
                describe_test_error(test.cell, "this notebook", outcome.message)
                if outcome.status == "grader_error"
                else outcome.message,
                outcome.hint,
            )
            for test, outcome in zip(tests, add_hints(outcomes, {}, hints), strict=True)
        ]
        passed_count = sum(outcome.status == "passed" for outcome in outcomes)
        headline = f"{question.name}: {passed_count} of {len(outcomes)} passed"
        return Feedback(get_status(outcomes), headline, tuple(items))

    def _reload_modules(self) -> None:
        """Import the reference and the lab's package anew if a file of theirs has changed."""
        course, lab = self._course, self._lab
        sources = collect_source_files(course, lab)
        digest = compute_files_digest({name: sources[name] for name in sources if "/" in name})
        if digest == self._sources_digest:
            return
        self._sources_digest = digest
        for name in [*sys.modules]:
            if f"{name}.".startswith(("reference.", f"neuronkit.{lab}.")):
                del sys.modules[name]
        vars(neuronkit).pop(lab, None)
        write_files(dict(self._collect_reference_files()), Path(self._directory.name, "reference"))
        importlib.invalidate_caches()
        # The lab's modules are imported from the course, so that tracebacks name the real files.
        importlib.import_module("reference").__path__.append(
            str(course.root / "solutions/reference")
        )

    def _collect_reference_files(self) -> Iterator[tuple[str, bytes | Path]]:
        """What a build adds to `reference`: the seed, and the last build's secret data."""
        dist = self._course.root / "dist"
        files = list_reference_files(self._course, self._lab, load_seed(self._course, dist))
        yield from ((name, files[name]) for name in ("__init__.py", "seed.txt"))
        if (path := dist / self._lab / BUNDLE_NAME).is_file():
            for name, content in Bundle(path).read_files(("files/reference/data/",)):
                yield name.removeprefix("files/reference/"), content


def _find_test_name(source: str) -> str:
    """The name of the neuronkit test that the cell `source` defines, or else ""."""
    if is_stock_test(source):
        return ""
    with suppress(SyntaxError):
        for node in ast.parse(source).body[:2]:  # the first may be a TEST CONFIG block
            if isinstance(node, ast.FunctionDef):
                return node.name
    return ""
