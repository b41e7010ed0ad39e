"""A bundle's secret half, loaded once for a whole class."""

import ast
import importlib
import json
from contextlib import suppress
from pathlib import Path

import msgspec

from autograder.models import Job, LabInfo
from neuronkit.runtime.cases import Outcome
from neuronkit.runtime.hints import add_hints
from neuronkit.runtime.otter_tests import Question


class Lab:
    def __init__(self, directory: Path) -> None:
        info = self.info = msgspec.json.decode((directory / "lab.json").read_bytes(), type=LabInfo)
        names = [name for name in info.points if name not in info.manual_questions]
        paths = [directory / "tests" / f"{name}.py" for name in names]
        self.questions = [Question(path) for path in paths]
        for path in paths:
            _import_dependencies(path)
        for question in self.questions:
            question.prepare()
        catalogue = json.loads((directory / "files/reference/mistakes.json").read_bytes())
        self._hints: dict[str, str] = catalogue["hints"]
        self._recorded_outputs = catalogue["recorded"]

    def add_hints(self, question: Question, outcomes: list[Outcome], job: Job) -> list[Outcome]:
        recorded = (job.recorded_outputs or self._recorded_outputs).get(question.name, {})
        return add_hints(outcomes, recorded, self._hints)


def _import_dependencies(test_path: Path) -> None:
    """Import what the test functions do, which would otherwise be repeated in every run."""
    for node in ast.walk(ast.parse(test_path.read_bytes())):
        with suppress(Exception):  # the test's own import will report it
            if isinstance(node, ast.Import):
                for alias in node.names:
                    importlib.import_module(alias.name)
            elif isinstance(node, ast.ImportFrom):
                __import__(node.module or "", fromlist=[alias.name for alias in node.names])
