"""Grade one submission. Gradescope, the command line, containers and clusters all call this."""

import math
import traceback
from dataclasses import dataclass
from functools import partial

from msgspec.structs import replace

from autograder.judge import notices
from autograder.judge.full_run import AnswerChange
from autograder.judge.lab import Lab
from autograder.judge.scoring import score_question
from autograder.judge.supervisor import ConfinedSupervisor, convert_limits
from autograder.judge.versions import IncompleteRunError, VersionRunner
from autograder.models import CaseResult, CellProblem, Job, Result, create_grader_error
from autograder.runner.fork_server import ForkServer
from neuronkit.runtime.commands import LoadCommand
from neuronkit.runtime.libraries import find_slow_modules
from neuronkit.runtime.remote_notebook import RemoteNotebook

# Fixed text, since the cause may depend on a hidden input.
LATE_LIMIT_CAUSE = "could not be graded within the grader's time limit"


@dataclass(frozen=True)
class Worker:
    """Grades one job at a time."""

    lab: Lab
    base_server: ForkServer
    # For notebooks that need more libraries, which would make every later fork slower.
    extended_server: ForkServer
    preloaded_modules: frozenset[str]

    def grade(self, job: Job) -> Result:
        try:
            return _Grading(self.lab, job, self._create_notebook(job)).create_result()
        except Exception:
            return create_grader_error(traceback.format_exc())

    def _create_notebook(self, job: Job) -> RemoteNotebook:
        info, submission = self.lab.info, job.submission
        cells = {cell.number: cell.source for cell in submission.cells}
        command = LoadCommand(cells, {}, info.cell_prelude, submission.helpers, submission.files)
        modules = find_slow_modules(command.get_source())
        is_preloaded = self.preloaded_modules.issuperset(modules)
        server = self.base_server if is_preloaded else self.extended_server
        deadline = job.deadline or math.inf
        start_runner = partial(ConfinedSupervisor, server, info.limits, deadline, modules)
        return RemoteNotebook(start_runner, command, convert_limits(info.limits), deadline)


class _Grading:
    def __init__(self, lab: Lab, job: Job, notebook: RemoteNotebook) -> None:
        self._info = lab.info
        self._runner = VersionRunner(lab, job, notebook)
        self._result = Result(
            "graded", filename=job.submission.filename, notes=job.submission.notes
        )

    def create_result(self) -> Result:
        try:
            public_cases = self._run_public_phase()
            # Everything that the student sees at once is now final.
            return self._run_hidden_phase(public_cases)
        except IncompleteRunError as error:
            if error.run.fault:
                return create_grader_error(error.run.fault)
            return self._withhold_score(error.run.exceeded_limit)

    def _run_public_phase(self) -> dict[str, list[CaseResult]]:
        first_run = self._runner.run_first_version()
        public_cases, notes, errors = {}, [], first_run.report.errors
        for question in self._runner.questions:
            public_cases[question.name], version = self._runner.select_public_cases(question)
            change = first_run.changes.get(question.name, AnswerChange())
            # Data-science notebooks change their tables further down as a matter of course.
            if (change.names or version.cutoff) and question.name not in self._info.stock_questions:
                notes.append(notices.describe_change(question.name, change))
            if version.allow_slow and not version.cutoff:
                errors = self._runner.runs[version].report.errors
        self._result = replace(
            self._result,
            notes=self._result.notes + notes,
            problems=[CellProblem(error.cell, error.line, error.text) for error in errors],
            typed_id=first_run.typed_id,
            usage=first_run.usage,
        )
        return public_cases

    def _run_hidden_phase(self, public_cases: dict[str, list[CaseResult]]) -> Result:
        runner = self._runner
        results = {question.name: runner.run_question(question) for question in runner.questions}
        cases = [case for items in results.values() for item in items for case in item.cases]
        messages = {case.status: case.detail or case.feedback for case in reversed(cases)}
        if "not_run" in messages:
            return self._withhold_score(messages["not_run"])
        questions = []
        for name, versions in results.items():
            shown = [
                replace(item, cases=public_cases[name] + [c for c in item.cases if c.hidden])
                for item in versions
            ]
            questions.append(score_question(shown, self._info))
        end_runs = [run for version, run in runner.runs.items() if not version.cutoff]
        changes = end_runs[0].changes.values()
        flags = [
            *(flag for change in changes for flag in notices.generate_value_flags(change)),
            *(flag for run in runner.runs.values() for flag in run.flags),
            *notices.generate_limit_flags(results, end_runs[-1]),
        ]
        result = replace(self._result, questions=questions, flags=list(dict.fromkeys(flags)))
        if "grader_error" in messages:
            error = create_grader_error(messages["grader_error"])
            return replace(result, status=error.status, reason=error.reason, detail=error.detail)
        return result

    def _withhold_score(self, cause: str) -> Result:
        is_late = self._runner.has_sent_hidden_inputs
        reason = (
            f"The notebook {LATE_LIMIT_CAUSE if is_late else cause}, so it has no score. Remove or "
            "shorten the cells that no answer needs, and hand it in again, or tell your instructor."
        )
        detail = cause if is_late else ""
        return replace(self._result, status="limit_exceeded", reason=reason, detail=detail)
