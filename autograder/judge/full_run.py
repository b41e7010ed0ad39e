"""The full run, which defines a score.

A fresh runner runs the notebook's statements from the top. A fresh copy of the judge then runs
the tests in order: the public cases of every question, and then the hidden cases.
"""

import os
import pickle
import traceback
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from autograder.judge.case_results import convert_public_outcomes, create_question_result
from autograder.judge.lab import Lab
from autograder.judge.supervisor import ConfinedSupervisor
from autograder.models import CaseResult, Job, QuestionResult, Usage
from autograder.runner.fork_server import fork_child
from autograder.runner.frames import read_frame, write_frame
from neuronkit.runtime.check_log import find_changes_since_checks
from neuronkit.runtime.commands import LoadReport, Step
from neuronkit.runtime.otter_tests import Question
from neuronkit.runtime.remote_notebook import FatalReplies, LimitExceededError, RemoteNotebook
from neuronkit.runtime.rpc import Wrong, ask
from neuronkit.runtime.supervision import MB
from neuronkit.variants import student_id

ShortText = Annotated[str, Meta(max_length=500)]


class AnswerChange(Struct, frozen=True):
    """What `find_changes` reports. It explains a result, and never decides one."""

    names: list[ShortText] = []
    values: list[tuple[ShortText, ShortText, ShortText]] = []


@dataclass
class Run:
    """What one full run found. The fields are filled in order, as far as it got."""

    report: LoadReport = field(default_factory=lambda: LoadReport([], {}, []))
    skipped_steps: dict[Step, str] = field(default_factory=dict)
    has_slow_steps: bool = False
    changes: dict[str, AnswerChange] = field(default_factory=dict)  # by question
    typed_id: str = ""
    public_cases: dict[str, list[CaseResult]] = field(default_factory=dict)  # by question
    has_hidden_cases: bool = False  # if so, the run's text is for staff only
    results: dict[str, QuestionResult] = field(default_factory=dict)  # without points
    flags: list[str] = field(default_factory=list)
    fatal_replies: dict[str, FatalReplies] = field(default_factory=dict)
    used_seconds: float = 0  # including the submission's earlier runs
    usage: Usage | None = None
    exceeded_limit: str = ""
    fault: str = ""  # the traceback of an error in the grader


@dataclass(frozen=True)
class FullRun:
    lab: Lab
    job: Job
    notebook: RemoteNotebook
    questions: list[Question]  # for a notebook that is cut off, only the last one is reported
    allow_slow: bool
    should_run_hidden: Callable[[Run], bool]

    def execute(self) -> Run:
        """Runs in a child process, so that no state of a test reaches another run."""
        read_fd, write_fd = os.pipe()
        pid = fork_child(lambda: write_frame(write_fd, pickle.dumps(self._collect_run())))
        os.close(write_fd)
        try:
            run: Run = pickle.loads(read_frame(read_fd))
        except EOFError:  # the fork server may still hold its runner, so the service must end
            raise SystemExit("a test ended the judge's process") from None
        finally:
            os.close(read_fd)
            os.waitpid(pid, 0)
        return run

    def _collect_run(self) -> Run:
        run, notebook = Run(), self.notebook
        try:
            with closing(notebook):
                self._load_notebook(run)
                self._run_tests(run)
                run.usage = _measure_usage(notebook) if self.job.record else None
        except LimitExceededError as error:
            notebook.exceeded_limit = str(error)
        except Exception:
            run.fault = traceback.format_exc()
        run.flags, run.fatal_replies = notebook.flags, notebook.fatal_replies
        run.used_seconds, run.exceeded_limit = notebook.used_seconds, notebook.exceeded_limit
        return run

    def _load_notebook(self, run: Run) -> None:
        notebook = self.notebook
        run.report = notebook.load(allow_slow=self.allow_slow)
        run.skipped_steps = notebook.command.skipped_steps
        run.has_slow_steps = bool(notebook.slow_steps)
        if notebook.command.cutoff:
            return
        if any(notebook.command.question_answers.values()):
            try:
                changes = ask(notebook.create_view(), find_changes_since_checks)
                run.changes = msgspec.convert(changes, dict[str, AnswerChange])
            except Wrong, msgspec.ValidationError:
                run.changes = dict.fromkeys(run.report.checks, AnswerChange())
        if "student_id" in self.lab.info.answers[self.lab.info.name]:
            with suppress(Wrong):
                run.typed_id = student_id(notebook.create_view())

    def _run_tests(self, run: Run) -> None:
        lab, notebook = self.lab, self.notebook
        reported = self.questions[-1:] if notebook.command.cutoff else self.questions
        outcomes = {
            question: question.run(notebook.create_view(question.name), hidden=False)
            for question in self.questions
        }
        for question in reported:
            hinted = lab.add_hints(question, outcomes[question], self.job)
            run.public_cases[question.name] = convert_public_outcomes(hinted, self.job)
        if notebook.exceeded_limit or not self.should_run_hidden(run):
            return
        run.has_hidden_cases = True
        for question in self.questions:
            outcomes[question] += question.run(notebook.create_view(question.name), hidden=True)
        for question in reported:
            hinted = lab.add_hints(question, outcomes[question], self.job)
            public_cases = run.public_cases[question.name]
            run.results[question.name] = create_question_result(
                question.name, public_cases, hinted, self.job
            )


def _measure_usage(notebook: RemoteNotebook) -> Usage:
    runners = notebook.supervisors
    if notebook.is_running and isinstance(runners[-1], ConfinedSupervisor):
        runners[-1].measure_disk()
    step_seconds = [seconds for runner in runners for seconds in runner.step_seconds.values()]
    return Usage(
        statement_seconds=max(step_seconds, default=0),
        notebook_seconds=notebook.load_seconds,
        call_seconds=notebook.max_call_seconds,
        memory_mb=max(runner.peak_memory_bytes for runner in runners) / MB,
        disk_mb=max(runner.peak_disk_bytes for runner in runners) / MB,
    )
