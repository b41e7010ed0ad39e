"""The versions of a notebook on which a question is graded. The best result counts.

A notebook is run to its end, and cut off at the question's last check. If a statement was left out
for its time, both are also run with the notebook's whole budget. Each version is a full run.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from autograder.judge.full_run import FullRun, Run
from autograder.judge.lab import Lab
from autograder.models import CaseResult, Job, QuestionResult
from neuronkit.runtime.check_log import Cutoff
from neuronkit.runtime.commands import Step
from neuronkit.runtime.otter_tests import Question
from neuronkit.runtime.remote_notebook import FatalReplies, RemoteNotebook


class Version(NamedTuple):
    allow_slow: bool = False
    cutoff: Cutoff | None = None
    skipped_steps: tuple[tuple[Step, str], ...] = ()


FIRST_VERSION = Version()


class IncompleteRunError(Exception):
    """A run ended at a limit on the whole notebook, or at a fault of the grader."""

    def __init__(self, run: Run) -> None:
        self.run = run


def count_failures(cases: Iterable[CaseResult]) -> int:
    return sum(case.status != "passed" for case in cases)


class VersionRunner:
    """Runs each version once, and only while it could improve a result. See `Job.versions`."""

    def __init__(self, lab: Lab, job: Job, notebook: RemoteNotebook) -> None:
        """`notebook` is a template, and is never loaded."""
        self._lab, self._job, self._notebook = lab, job, notebook
        self.questions = [q for q in lab.questions if job.only is None or q.name in job.only]
        self.runs: dict[Version, Run] = {}
        self.has_sent_hidden_inputs = False
        self._used_seconds = 0.0
        self._fatal_replies: dict[str, FatalReplies] = {}  # from each question's own latest run

    def run_first_version(self) -> Run:
        """Run the notebook to its end. The hidden cases wait if what students see may change."""

        def is_public_result_final(run: Run) -> bool:
            return self._job.versions == "first" or not any(
                count_failures(cases) and (run.has_slow_steps or name in run.changes)
                for name, cases in run.public_cases.items()
            )

        return self._execute(FIRST_VERSION, is_public_result_final)

    def select_public_cases(self, question: Question) -> tuple[list[CaseResult], Version]:
        """The public cases that students see at once, from the version that passes the most."""
        shown = []
        for version in self._generate_versions(question, hidden=False):
            cases = self._get_run(version, hidden=False).public_cases[question.name]
            shown.append((cases, version))
            if not count_failures(cases):
                break
        return min(shown, key=lambda item: count_failures(item[0]))

    def run_question(self, question: Question) -> list[QuestionResult]:
        """The question's result in each version that has to be run."""
        results = []
        for version in self._generate_versions(question, hidden=True):
            results.append(self._get_run(version, hidden=True).results[question.name])
            if not count_failures(results[-1].cases) and self._job.versions != "all":
                break
        return results

    def _generate_versions(self, question: Question, *, hidden: bool) -> Iterator[Version]:
        if self._job.versions == "first":
            yield FIRST_VERSION
            return
        for version in (FIRST_VERSION, Version(allow_slow=True)):
            yield version
            run = self._get_run(version, hidden=hidden)
            check = run.report.checks.get(question.name)
            # What students see at once is not a score, so it may rest on `changes`.
            if check and (hidden or question.name in run.changes):
                is_same_run = check.is_final and question is self.questions[-1]
                if not is_same_run or self._job.versions == "all":
                    skipped_steps = run.skipped_steps.items()
                    earlier_steps = [item for item in skipped_steps if item[0].cell <= check.cell]
                    cutoff = Cutoff(question.name, check.check_count)
                    yield Version(True, cutoff, tuple(sorted(earlier_steps)))
            if not run.has_slow_steps:
                return

    def _get_run(self, version: Version, *, hidden: bool) -> Run:
        run = self.runs.get(version)
        if run and (run.has_hidden_cases or not hidden):
            return run
        return self._execute(version, lambda _: hidden)

    def _execute(self, version: Version, should_run_hidden: Callable[[Run], bool]) -> Run:
        """Raises IncompleteRunError."""
        questions, template = self.questions, self._notebook
        names = [question.name for question in questions]
        answers = self._lab.info.question_answers
        is_described = self._job.versions != "first"
        command = replace(
            template.command,
            question_answers={name: answers[name] if is_described else [] for name in names},
            skipped_steps=dict(version.skipped_steps),
            cutoff=version.cutoff,
        )
        if previous := self.runs.get(version):  # its slow statements need not be found again
            command = replace(command, skipped_steps=previous.skipped_steps)
        fatal_replies = {}
        if version.cutoff:
            index = names.index(version.cutoff.question)
            questions = questions[: index + 1]
            fatal_replies = {name: self._fatal_replies.get(name, {}) for name in names[:index]}
        notebook = replace(
            template, command=command, spent_seconds=self._used_seconds, skipped_calls=fatal_replies
        )
        allow_slow = version.allow_slow or bool(previous)
        run = FullRun(
            self._lab, self._job, notebook, questions, allow_slow, should_run_hidden
        ).execute()
        run.has_slow_steps |= bool(previous and previous.has_slow_steps)
        self.runs[version] = run
        self.has_sent_hidden_inputs |= run.has_hidden_cases
        self._used_seconds = run.used_seconds
        self._fatal_replies |= {name: run.fatal_replies.get(name, {}) for name in run.public_cases}
        if run.exceeded_limit or run.fault:
            raise IncompleteRunError(run)
        return run
