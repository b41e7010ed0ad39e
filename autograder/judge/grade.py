"""Grade one submission. Gradescope, the command line, containers and clusters all call this."""

import math
import traceback
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial

import msgspec

from autograder.judge.candidates import QuestionRun, fetch_changes
from autograder.judge.lab import Lab
from autograder.judge.supervisor import ConfinedSupervisor, convert_limits
from autograder.models import (
    CaseResult,
    CellProblem,
    Job,
    QuestionResult,
    Result,
    Usage,
    create_grader_error,
)
from autograder.runner.fork_server import ForkServer
from autograder.storage import compute_digest
from neuronkit.runtime.cases import Outcome
from neuronkit.runtime.commands import LoadCommand
from neuronkit.runtime.libraries import find_slow_modules
from neuronkit.runtime.remote_notebook import LimitExceededError, RemoteNotebook
from neuronkit.runtime.rpc import Wrong
from neuronkit.runtime.supervision import MB
from neuronkit.variants import student_id

MAX_MESSAGE_LENGTH = 4000
BEHAVIOUR_LENGTH = 12
# A hidden case's own message may quote its input, or text that the notebook chose.
HIDDEN_FEEDBACK = {
    "not_attempted": "Not attempted.",
    "error": "Your code raised an error on this input.",
    "timeout": "Your code ran past its CPU time limit.",
    "crashed": "Your code ended Python, or passed a limit on memory, threads or disk.",
    "grader_error": "The grader failed on this check.",
}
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
            with closing(self._create_notebook(job)) as notebook:
                return _grade_notebook(self.lab, notebook, job)
        except Exception:
            return create_grader_error(traceback.format_exc())

    def _create_notebook(self, job: Job) -> RemoteNotebook:
        info, submission = self.lab.info, job.submission
        cells = {cell.number: cell.source for cell in submission.cells}
        command = LoadCommand(
            cells, self.lab.answer_names, info.cell_prelude, submission.helpers, submission.files
        )
        modules = find_slow_modules(command.get_source())
        is_preloaded = self.preloaded_modules.issuperset(modules)
        server = self.base_server if is_preloaded else self.extended_server
        deadline = job.deadline or math.inf
        start_runner = partial(ConfinedSupervisor, server, info.limits, deadline, modules)
        return RemoteNotebook(start_runner, command, convert_limits(info.limits), deadline)


def _grade_notebook(lab: Lab, notebook: RemoteNotebook, job: Job) -> Result:
    result = Result("graded", filename=job.submission.filename, notes=job.submission.notes)
    try:
        report = notebook.load()
    except LimitExceededError as error:
        return _withhold_score(result, str(error))
    questions = [item for item in lab.questions if job.only is None or item.name in job.only]
    changes = fetch_changes(lab, notebook, questions)
    runs = [QuestionRun(notebook, question, changes.get(question.name)) for question in questions]
    typed_id = ""
    if "student_id" in lab.answer_names:
        with suppress(Wrong):
            typed_id = student_id(notebook.create_view())
    public_outcomes = [lab.add_hints(run.question, run.run_public()) for run in runs]
    # Data-science notebooks change their tables further down as a matter of course.
    own_runs = [run for run in runs if run.question.name not in lab.info.stock_questions]
    result = msgspec.structs.replace(
        result,
        notes=result.notes + [note for run in own_runs for note in run.create_notes()],
        problems=[CellProblem(error.cell, error.line, error.text) for error in report.errors],
        typed_id=typed_id,
    )
    if notebook.exceeded_limit:
        return _withhold_score(result, notebook.exceeded_limit)

    # Everything that the student sees at once is now final. Only now are hidden inputs sent.
    question_results = [
        _finish_question(lab, run, outcomes, job)
        for run, outcomes in zip(runs, public_outcomes, strict=True)
    ]
    if detail := _find_first_message(runs, "not_run") or notebook.exceeded_limit:
        return _withhold_score(result, LATE_LIMIT_CAUSE, detail)
    flags = [*(flag for run in runs for flag in run.create_flags()), *notebook.flags]
    result = msgspec.structs.replace(
        result,
        questions=question_results,
        flags=list(dict.fromkeys(flags)),
        usage=_measure_usage(notebook) if job.record else None,
    )
    if fault := _find_first_message(runs, "grader_error"):
        error_result = create_grader_error(fault)
        return msgspec.structs.replace(
            result, status=error_result.status, reason=error_result.reason, detail=fault
        )
    return result


def _find_first_message(runs: list[QuestionRun], status: str) -> str:
    messages = (message or status for run in runs for message in run.find_messages(status))
    return next(messages, "")[-MAX_MESSAGE_LENGTH:]


def _withhold_score(result: Result, cause: str, detail: str = "") -> Result:
    reason = (
        f"The notebook {cause}, so it has no score. Remove or shorten the cells that no answer "
        "needs, and hand it in again, or tell your instructor."
    )
    return msgspec.structs.replace(result, status="limit_exceeded", reason=reason, detail=detail)


def _finish_question(
    lab: Lab, run: QuestionRun, shown_outcomes: list[Outcome], job: Job
) -> QuestionResult:
    question = run.question
    candidate, score = run.run_hidden()
    outcomes = lab.add_hints(question, candidate.get_outcomes())
    hidden_outcomes = [outcome for outcome in outcomes if outcome.case.hidden]
    cases = [_create_case_result(outcome, job) for outcome in shown_outcomes + hidden_outcomes]
    behaviour = _compute_behaviour(outcomes) if score < question.max_score else ""
    passed_cases = candidate.get_passed_cases()
    return QuestionResult(question.name, score, question.max_score, cases, behaviour, passed_cases)


def _compute_behaviour(outcomes: list[Outcome]) -> str:
    summary = [
        (item.case.name, item.status, item.outputs if item.status in ("failed", "error") else None)
        for item in outcomes
    ]
    return compute_digest([msgspec.msgpack.encode(summary)])[:BEHAVIOUR_LENGTH]


def _create_case_result(outcome: Outcome, job: Job) -> CaseResult:
    case = outcome.case
    is_private = case.hidden or outcome.status == "grader_error"
    is_recorded = (
        job.record
        and outcome.status in ("failed", "error")
        and not outcome.mistake
        # Outputs of a public case go into the handout, which must hold no typed answer.
        and (case.hidden or not outcome.reads_typed_answers)
    )
    safe_feedback = outcome.advice or HIDDEN_FEEDBACK.get(outcome.status, "")
    return CaseResult(
        name=case.name,
        title=case.title,
        hidden=case.hidden,
        points=case.points,
        status=outcome.status,
        feedback=safe_feedback if is_private else outcome.message[:MAX_MESSAGE_LENGTH],
        detail=outcome.message[-MAX_MESSAGE_LENGTH:] if is_private else "",
        mistake=outcome.mistake,
        hint=outcome.hint,
        outputs=outcome.outputs if is_recorded else None,
    )


def _measure_usage(notebook: RemoteNotebook) -> Usage:
    runners = notebook.supervisors
    if notebook.is_running and isinstance(runners[-1], ConfinedSupervisor):
        runners[-1].measure_disk()
    step_seconds = [seconds for runner in runners for seconds in runner.step_seconds.values()]
    return Usage(
        statement_seconds=max(step_seconds, default=0),
        notebook_seconds=max(notebook.load_seconds),
        call_seconds=notebook.max_call_seconds,
        memory_mb=max(runner.peak_memory_bytes for runner in runners) / MB,
        disk_mb=max(runner.peak_disk_bytes for runner in runners) / MB,
    )
