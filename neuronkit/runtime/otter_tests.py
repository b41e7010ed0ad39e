"""Load and score otter test files. The rest of neuronkit does not import otter."""

import inspect
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from otter.test_files.abstract_test import TestCase, TestCaseResult
from otter.test_files.exception_test import ExceptionTestFile

from neuronkit.runtime.cases import Case, Outcome, TestRunner, run_case
from neuronkit.runtime.rpc import Env


class Question:
    def __init__(self, path: Path, run_test: TestRunner | None = None) -> None:
        self._run_test = run_test
        self._file = ExceptionTestFile.from_string(path.read_text(encoding="utf-8"), str(path))
        self.name: str = self._file.name
        self.cases = [
            Case(
                name=case.body.test_func.__name__,
                title=inspect.getdoc(case.body.test_func) or case.body.test_func.__name__,
                points=case.points or 0,
                hidden=case.hidden,
                run=case.body.test_func,
            )
            for case in self._file.test_cases
        ]

    def run(self, env: Env, *, hidden: bool) -> list[Outcome]:
        return [
            _add_message(run_case(case, env, self._run_test), otter_case)
            for case, otter_case in zip(self.cases, self._file.test_cases, strict=True)
            if case.hidden == hidden
        ]

    def score(self, passed: Collection[str]) -> float:
        """Otter's score when exactly these cases passed."""
        self._file.test_case_results = [
            TestCaseResult(otter_case, None, case.name in passed)
            for otter_case, case in zip(self._file.test_cases, self.cases, strict=True)
        ]
        return round(float(self._file.score), 5)

    @property
    def max_score(self) -> float:
        return round(float(self._file.possible), 5)


def _add_message(outcome: Outcome, otter_case: TestCase) -> Outcome:
    """Add the test's `success_message` or `failure_message`, which students may always see."""
    if outcome.status == "passed" and (text := otter_case.success_message):
        return replace(outcome, message=text, advice=text)
    if outcome.status in ("failed", "error") and (text := otter_case.failure_message):
        return replace(
            outcome,
            message=f"{text}\n{outcome.message}",
            advice=f"{text}\n{outcome.advice}".strip(),
        )
    return outcome
