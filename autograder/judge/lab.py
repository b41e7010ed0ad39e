"""A bundle's secret half, loaded once for a whole class."""

import json
from pathlib import Path

import msgspec

from autograder.judge.case_cache import CaseCache
from autograder.models import LabInfo
from neuronkit.runtime.cases import Outcome
from neuronkit.runtime.hints import add_hints
from neuronkit.runtime.otter_tests import Question


class Lab:
    def __init__(self, directory: Path) -> None:
        info = self.info = msgspec.json.decode((directory / "lab.json").read_bytes(), type=LabInfo)
        names = [name for name in info.points if name not in info.manual_questions]
        run_test = CaseCache().run_test_function if info.pure_tests else None
        self.questions = [Question(directory / "tests" / f"{name}.py", run_test) for name in names]
        self.answer_names = info.answers[info.name]
        catalogue = json.loads((directory / "files/reference/mistakes.json").read_bytes())
        self._hints: dict[str, str] = catalogue["hints"]
        self._recorded_outputs = catalogue["recorded"]

    def get_answer_names(self, question: Question) -> list[str]:
        return self.info.question_answers.get(question.name) or self.answer_names

    def add_hints(self, question: Question, outcomes: list[Outcome]) -> list[Outcome]:
        return add_hints(outcomes, self._recorded_outputs.get(question.name, {}), self._hints)
