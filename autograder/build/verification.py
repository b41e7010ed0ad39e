"""Check a build with the real grader: right answers pass, and each mistake gets its own hint."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from autograder.build.master import Master
from autograder.build.otter_assign import AssignOutput
from autograder.build.result_cache import GradeJobs, ResultCache, Trial
from autograder.build.verdicts import BLANK, SOLVED, Verdicts, format_import_statement
from autograder.catalogue import Answer
from autograder.models import Result

Catalogue = dict[str, Any]  # the content of a bundle's mistakes.json


@dataclass(frozen=True)
class VerificationOutcome:
    catalogue: Catalogue
    results: dict[str, Result]  # by trial
    warnings: list[str]
    errors: dict[str, list[str]]  # by trial


@dataclass(frozen=True)
class Verification:
    master: Master
    assigned: AssignOutput
    answers: list[Answer]
    slow: list[str]
    student_files: dict[str, bytes]  # handed in with the solution
    suspect_modules: list[str]  # they may hold working answers

    def create_solved_trial(self, questions: list[str], *, record: bool = False) -> Trial:
        solved, files = self.assigned.solved, self.student_files
        return Trial(SOLVED, solved, questions, files, record=record, versions="needed")

    def create_answer_trial(
        self, answer: Answer, questions: list[str], *, record: bool = False
    ) -> Trial:
        solved, files = self.assigned.solved, self.student_files
        return Trial(answer.name, solved, questions, files, answer, record)

    def find_provided_cells(self, outcome: VerificationOutcome) -> dict[str, list[int]]:
        """By the source of each cell that students get complete, its lines that fail anyway."""
        blank_sources, solved_sources = (
            [cell.source for cell in Trial("", notebook, [], {}).create_job().submission.cells]
            for notebook in (self.assigned.blank, self.assigned.solved)
        )
        # Matched by the quoted line: a stored result's cell numbers predate edits to the prose.
        problems = outcome.results[SOLVED].problems
        quotes = {(item.line, item.text.partition("\n")[0]) for item in problems}
        return {
            source.strip(): [
                number
                for number, line in enumerate(source.split("\n"), 1)
                if any(number == at and line.strip().startswith(text) for at, text in quotes)
            ]
            for source in solved_sources
            if source in blank_sources
        }

    def select_questions(self, question: str | None) -> list[str]:
        """Those whose tests run to check `question`. Stock tests may rely on earlier ones."""
        if question is None or any(item.is_stock for item in self.master.questions):
            return list(self.assigned.cases)
        return [question]

    def run(
        self, grade_jobs: GradeJobs, cache: ResultCache, question: str | None = None
    ) -> VerificationOutcome:
        """With `question`, only that question and its own catalogue entries are checked."""
        outcome = self._run_trials(partial(cache.grade, grade_jobs), question)
        # Tests may share state, and load may cause a timeout: no error rests on a stored result.
        needs_rerun = bool(outcome.errors.keys() & cache.partly_reused_names)
        if needs_rerun:
            cache.discard(outcome.errors)
            outcome = self._run_trials(partial(cache.grade, grade_jobs), question)
        cache.discard(outcome.errors)
        cache.save(keeps_unused=bool(question or outcome.errors))
        return outcome

    def _run_trials(
        self, grade: Callable[[list[Trial]], dict[str, Result]], question: str | None
    ) -> VerificationOutcome:
        questions = self.select_questions(question)
        answers = [answer for answer in self.answers if question in (None, answer.question)]
        mistakes = [answer for answer in answers if not answer.right]
        recordable = [mistake for mistake in mistakes if mistake.question not in self.slow]
        results = grade(
            [
                *self._create_notebook_trials(questions),
                *(self.create_answer_trial(m, [m.question], record=True) for m in recordable),
            ],
        )
        recorded = _collect_outputs(recordable, results)
        catalogue = {"hints": {item.name: item.hint for item in mistakes}, "recorded": recorded}
        verdicts = Verdicts(self.master, self.assigned, self.answers, self.suspect_modules)
        if not (errors := verdicts.find_notebook_errors(results)):
            results |= grade([self._create_check_trial(a, questions, recorded) for a in answers])
            errors = verdicts.find_answer_errors(results)
        return VerificationOutcome(catalogue, results, [*verdicts.find_warnings(results)], errors)

    def _create_check_trial(
        self, answer: Answer, questions: list[str], recorded: Catalogue
    ) -> Trial:
        own = answer.question
        trial = self.create_answer_trial(
            answer, [q for q in questions if q == own or q not in self.slow]
        )
        return replace(trial, recorded_outputs={own: recorded.get(own, {})})

    def _create_notebook_trials(self, questions: list[str]) -> Iterator[Trial]:
        blank = self.assigned.blank
        yield self.create_solved_trial(questions)
        yield Trial(BLANK, blank, questions, {})
        for statement in map(format_import_statement, self.suspect_modules):
            cell = {"cell_type": "code", "metadata": {}, "source": statement}
            yield Trial(statement, blank | {"cells": [*blank["cells"], cell]}, questions, {})


def _collect_outputs(mistakes: list[Answer], results: dict[str, Result]) -> Catalogue:
    """What each mistake returns in the cases that it fails: by question, case and mistake."""
    recorded: Catalogue = {}
    for mistake in mistakes:
        for case in results[mistake.name].cases:
            if case.outputs:
                cases = recorded.setdefault(mistake.question, {})
                cases.setdefault(case.name, {})[mistake.name] = case.outputs
    return recorded


def select_public_catalogue(outcome: VerificationOutcome, public_text: str) -> Catalogue:
    """The outputs and hints that public cases can use. The rest stays with the grader."""
    catalogue, results = outcome.catalogue, outcome.results
    public_cases = {
        question.name: {case.name for case in question.cases if not case.hidden}
        for question in results[SOLVED].questions
    }
    recorded = {}
    for question, cases in catalogue["recorded"].items():
        if selected := {case: cases[case] for case in cases if case in public_cases[question]}:
            recorded[question] = selected
    names = {
        case.mistake
        for name, result in results.items()
        for case in result.cases
        if not case.hidden and name in (case.mistake, BLANK)
    }
    names |= {name for cases in recorded.values() for outputs in cases.values() for name in outputs}
    hints = {
        name: hint
        for name, hint in catalogue["hints"].items()
        if name in names or f'"{name}"' in public_text or f"'{name}'" in public_text
    }
    return {"hints": hints, "recorded": recorded}
