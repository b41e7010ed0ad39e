"""A notebook that runs in a supervised process, and that is replayed when the process dies."""

import math
import pickle
import pickletools
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from neuronkit.runtime.commands import AskCommand, LoadCommand, LoadReport, Step
from neuronkit.runtime.rpc import Namespace, RemoteEnvironment, Reply, Request
from neuronkit.runtime.state_probes import compute_global_digests
from neuronkit.runtime.supervision import (
    MIN_STEP_SECONDS,
    RunnerExitedError,
    RunnerLimits,
    Supervisor,
    describe_notebook_timeout,
)

MAX_FATAL_STEP_COUNT = 30
SLOW_STEP_SECONDS = 0.2
SLOW_LOAD_SECONDS = 1  # a replay skips the slow steps if together they take longer than this
RECOVERY_BUDGET_FRACTION = 0.5  # of `notebook_seconds`, for the replays that one view causes
TIMEOUT_REASON = "This ran past its time limit, so it was left out."


class LimitExceededError(Exception):
    """A limit on the whole notebook ran out. The message completes "The notebook ..."."""


class RemoteNotebook:
    """Loads a notebook, and reloads it whenever a request has ended its runner.

    A replay first skips the slow statements. It is used for as long as requests need only names
    whose digests equal those of the first load.
    """

    def __init__(
        self,
        start_runner: Callable[[], Supervisor],
        command: LoadCommand,
        limits: RunnerLimits,
        deadline: float = math.inf,
    ) -> None:
        self.limits = limits
        self.deadline = deadline
        self.flags: list[str] = []
        self.exceeded_limit = ""  # once set, every request gets a "not_run" reply
        self.supervisors: list[Supervisor] = []
        self.load_seconds: list[float] = []  # of each load that finished
        self.max_call_seconds = 0.0
        self.slow_questions: set[str] = set()  # they sent a request with its own `seconds`
        self._start_runner = start_runner
        self._command = command
        self._runner: Supervisor | None = None
        self._fatal_steps: dict[Step, str] = {}
        self._shortened_steps: set[Step] = set()  # stopped early, by the notebook's budget
        self._slow_steps: dict[Step, str] = {}
        self._digests: dict[str, str] | None = None
        self._stale_names: set[str] | None = None  # they differ when the slow steps are skipped
        self._is_partial = False
        self._last_view: NotebookView | None = None
        self._memos: dict[str | None, Namespace] = {}
        self._timeout_counts: Counter[object] = Counter()

    def load(self) -> LoadReport:
        """Run the notebook for the first time. Raises LimitExceededError."""
        runner, report = self._load_runner({})
        if self._shortened_steps.intersection(report.essential_steps):
            raise LimitExceededError(describe_notebook_timeout(self.limits))
        slow = {
            step: time for step, time in runner.step_seconds.items() if time > SLOW_STEP_SECONDS
        }
        if sum(slow.values()) > SLOW_LOAD_SECONDS:
            self._slow_steps = dict.fromkeys(slow, "")
            self._digests = self._fetch_digests()
        return report

    def create_view(self, question: str = "", snapshot: str | None = None) -> "NotebookView":
        """The environment for some cases of `question`. For `snapshot`, see AskCommand."""
        return NotebookView(self, question, snapshot, self._memos.setdefault(snapshot, {}))

    @property
    def is_running(self) -> bool:
        return self._runner is not None

    def close(self) -> None:
        if self._runner:
            self._runner.stop()
            self._runner = None

    def send(self, request: Request, view: "NotebookView") -> Reply:
        if not self.exceeded_limit:
            try:
                return self._send(request, view)
            except LimitExceededError as error:
                self.exceeded_limit = str(error)
        return Reply(f"Not run: the notebook {self.exceeded_limit}.", "not_run")

    def _send(self, request: Request, view: "NotebookView") -> Reply:
        # An endless answer must not cost the whole limit in every case, so each timeout halves
        # the limit for that same call. No other question, answer or helper is affected.
        target = request.args[0] if request.args and isinstance(request.args[0], str) else ""
        key = (view.question, view.snapshot, request.probe, target, *request.swap)
        seconds = request.seconds or self.limits.call_seconds
        if request.seconds:
            self.slow_questions.add(view.question)
        elif timeout_count := self._timeout_counts.get(key):
            seconds = max(seconds * 0.5**timeout_count, min(seconds, MIN_STEP_SECONDS))
        runner = self._get_runner(request)
        # Each view starts from the same seeds, so no question's result depends on another's.
        is_reseeded = view is not self._last_view or request.seconds is not None
        self._last_view = view
        reply = self._ask(runner, AskCommand(request, view.snapshot, seconds, is_reseeded))
        if reply.failure == "timeout":
            self._timeout_counts[key] += 1
        if not request.seconds:
            self.max_call_seconds = max(self.max_call_seconds, runner.elapsed_seconds)
        if runner.elapsed_seconds:
            self._check_total_time()
        return reply

    def _ask(self, runner: Supervisor, command: AskCommand) -> Reply:
        try:
            return runner.ask(command)
        except RunnerExitedError as error:
            self._runner = None
            if error.kind == "not_run":
                raise LimitExceededError(str(error)) from None
            return Reply(f"Your code {error}.", error.kind)

    def _check_total_time(self) -> None:
        if sum(runner.used_seconds for runner in self.supervisors) > self.limits.platform_seconds:
            seconds = self.limits.platform_seconds
            raise LimitExceededError(f"took more than {seconds:g} CPU seconds to grade")

    def _get_runner(self, request: Request) -> Supervisor:
        if not self._runner and self._digests and not self._needs_slow_steps(request):
            self._load_runner(self._slow_steps)
            if self._stale_names is None:
                digests = self._fetch_digests() or {}
                self._stale_names = {
                    name
                    for name in self._digests.keys() | digests.keys()
                    if not digests.get(name) or digests[name] != self._digests.get(name)
                }
        if self._is_partial and self._needs_slow_steps(request):
            self.close()
        return self._runner or self._load_runner({})[0]

    def _needs_slow_steps(self, request: Request) -> bool:
        if not self._stale_names:
            return False
        texts = (argument for _, argument, _ in pickletools.genops(pickle.dumps(request)))
        words = re.findall(r"\w+", " ".join(text for text in texts if isinstance(text, str)))
        return not self._stale_names.isdisjoint([*words, *self._command.answer_names])

    def _fetch_digests(self) -> dict[str, str] | None:
        assert self._runner
        command = AskCommand(Request(compute_global_digests), None, self.limits.statement_seconds)
        digests = self._ask(self._runner, command).value
        is_valid = isinstance(digests, dict) and all(type(d) is str for d in digests.values())
        return digests if is_valid else None

    def _load_runner(self, skipped_steps: dict[Step, str]) -> tuple[Supervisor, LoadReport]:
        """Load a new runner. After a step has ended one, start again without that step."""
        skipped_steps = dict(skipped_steps)
        self._is_partial = bool(skipped_steps)
        self._last_view = None
        while True:
            self._check_total_time()
            runner = self._runner = self._start_runner()
            self.supervisors.append(runner)
            command = replace(self._command, skipped_steps=skipped_steps | self._fatal_steps)
            try:
                report = runner.load(command)
            except RunnerExitedError as error:
                self._runner = None
                self._record_fatal_step(runner.progress.get_step(), error)
                skipped_steps |= dict.fromkeys(runner.interrupted_steps, TIMEOUT_REASON)
            else:
                self.load_seconds.append(runner.used_seconds)
                return runner, report
            finally:
                self._shortened_steps.update(
                    step
                    for step, seconds in runner.interrupted_steps.items()
                    if seconds < self.limits.statement_seconds
                )

    def _record_fatal_step(self, step: Step | None, error: RunnerExitedError) -> None:
        if error.kind == "not_run" or step is None or step in self._fatal_steps:
            raise LimitExceededError(str(error))
        if len(self._fatal_steps) == MAX_FATAL_STEP_COUNT:
            raise LimitExceededError(
                f"has more than {MAX_FATAL_STEP_COUNT} statements that end Python or pass a limit"
            )
        self._fatal_steps[step] = f"This {error}, so it was left out."


class NotebookView(RemoteEnvironment):
    """One snapshot of a notebook, for the public or the hidden cases of one question.

    Each view has its own budget for replays, so a crashing answer costs no other question.
    """

    def __init__(
        self, notebook: RemoteNotebook, question: str, snapshot: str | None, memo: Namespace
    ) -> None:
        super().__init__(memo, notebook.flags, notebook.deadline)
        self._notebook = notebook
        self.question = question
        self.snapshot = snapshot
        self._crash_reply: Reply | None = None
        self._recovery_seconds = 0.0

    def send(self, request: Request) -> Reply:
        notebook = self._notebook
        if self._crash_reply and not notebook.is_running:
            expected_seconds = notebook.load_seconds[-1] if len(notebook.load_seconds) > 1 else 0
            budget_seconds = RECOVERY_BUDGET_FRACTION * notebook.limits.notebook_seconds
            if self._recovery_seconds + expected_seconds > budget_seconds:
                return self._crash_reply
        load_count = len(notebook.load_seconds)
        reply = notebook.send(request, self)
        if self._crash_reply:
            self._recovery_seconds += sum(notebook.load_seconds[load_count:])
        if not notebook.is_running:
            self._crash_reply = reply
        return reply
