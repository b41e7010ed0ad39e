"""A notebook that runs in a supervised process.

A statement or request that passes a limit ends its runner. A new runner then repeats everything
else, in the same order, so that the one which is left out has no effect at all.
"""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from neuronkit.runtime.commands import AskCommand, LoadCommand, LoadReport, Step
from neuronkit.runtime.rpc import FATAL_FAILURES, Namespace, RemoteEnvironment, Reply, Request
from neuronkit.runtime.supervision import (
    NotebookTimeoutError,
    RunnerExitedError,
    RunnerLimits,
    Supervisor,
)

MAX_FATAL_STEP_COUNT = 30
SHORT_STEP_SECONDS = 0.1  # a statement's limit in a notebook that has used up `notebook_seconds`

# By the index of a request among those of its question, and the pickled request.
FatalReplies = dict[tuple[int, bytes], Reply]


class LimitExceededError(Exception):
    """A limit on the whole notebook ran out. The message completes "The notebook ..."."""


@dataclass
class RemoteNotebook:
    start_runner: Callable[[], Supervisor]
    command: LoadCommand  # `load` adds to its `skipped_steps`
    limits: RunnerLimits
    deadline: float = math.inf
    spent_seconds: float = 0  # by the submission's other runs
    # By question: the `fatal_replies` of an earlier run. Those requests are left out of this one.
    skipped_calls: Mapping[str, FatalReplies] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.flags: list[str] = []
        self.memo: Namespace = {}
        self.exceeded_limit = ""  # once set, every request gets a "not_run" reply
        self.slow_steps: set[Step] = set()  # those left out for the limit on one statement
        self.fatal_replies: dict[str, FatalReplies] = {}  # by question
        self.supervisors: list[Supervisor] = []
        self.load_seconds = 0.0
        self.max_call_seconds = 0.0  # of the requests that set no `seconds` of their own
        self._runner: Supervisor | None = None
        self._history: list[AskCommand] = []  # the requests that completed
        self._request_counts: Counter[str] = Counter()  # by question
        self._seeded_view: NotebookView | None = None

    @property
    def used_seconds(self) -> float:
        return self.spent_seconds + sum(runner.used_seconds for runner in self.supervisors)

    @property
    def is_running(self) -> bool:
        return self._runner is not None

    def load(self, *, allow_slow: bool = False) -> LoadReport:
        """Run the statements. Raises LimitExceededError.

        With `allow_slow`, `statement_seconds` does not apply: while the notebook takes longer than
        `notebook_seconds`, its slowest statement is left out.
        """
        step_seconds = math.inf if allow_slow else self.limits.statement_seconds
        for _ in range(MAX_FATAL_STEP_COUNT + 1):
            self._check_total_time()
            runner = self._runner = self.start_runner()
            self.supervisors.append(runner)
            try:
                report = runner.load(self.command, step_seconds)
            except NotebookTimeoutError as error:
                durations = runner.step_seconds
                if allow_slow:
                    slowest = max(durations, key=durations.__getitem__)
                    if durations[slowest] <= self.limits.statement_seconds:
                        raise LimitExceededError(str(error)) from None
                    steps = [slowest]
                elif step_seconds > SHORT_STEP_SECONDS:
                    step_seconds = SHORT_STEP_SECONDS
                    steps = [step for step in durations if durations[step] > step_seconds]
                else:
                    raise LimitExceededError(str(error)) from None
                self._skip_steps(steps, f"was too slow in a notebook that {error}", is_slow=True)
            except RunnerExitedError as error:
                step = runner.progress.get_step()
                if error.kind == "not_run" or not step or step in self.command.skipped_steps:
                    raise LimitExceededError(str(error)) from None
                self._skip_steps([step], str(error), is_slow=error.kind == "timeout")
            else:
                self.load_seconds = runner.used_seconds
                return report
        raise LimitExceededError(
            f"has more than {MAX_FATAL_STEP_COUNT} statements that end Python or pass a limit"
        )

    def create_view(self, question: str = "") -> "NotebookView":
        """The environment for the public or the hidden cases of `question`."""
        return NotebookView(self, question)

    def close(self) -> None:
        if self._runner:
            self._runner.stop()
            self._runner = None

    def send_all(self, requests: Sequence[Request], view: "NotebookView") -> list[Reply]:
        replies: list[Reply] = []
        batch_size = len(requests)
        while len(replies) < len(requests) and not self.exceeded_limit:
            try:
                batch = requests[len(replies) :][:batch_size]
                replies += self._send_batch(batch, view)
            except LimitExceededError as error:
                self.exceeded_limit = str(error)
            else:
                if replies and replies[-1].failure in FATAL_FAILURES:
                    return replies + replies[-1:] * (len(requests) - len(replies))
                if not self._runner:  # it crashed in one of several requests
                    batch_size = 1
        not_run = Reply(f"Not run: the notebook {self.exceeded_limit}.", "not_run")
        return replies + [not_run] * (len(requests) - len(replies))

    def _send_batch(self, requests: Sequence[Request], view: "NotebookView") -> list[Reply]:
        """The replies to some of the first `requests`. Only the last can be fatal."""
        skipped_calls = self.skipped_calls.get(view.question, {})
        first_index = self._request_counts[view.question]
        commands: list[AskCommand] = []
        for index, request in enumerate(requests, first_index):
            if skipped_calls and (index, request.payload) in skipped_calls:
                break
            # Each view starts from the same seeds, whatever the earlier ones have drawn.
            is_reseeded = bool(request.seconds) or not (commands or view is self._seeded_view)
            seconds = request.seconds or self.limits.call_seconds
            commands.append(AskCommand(request.payload, seconds, is_reseeded))
        if not commands:
            self._request_counts[view.question] += 1
            return [skipped_calls[first_index, requests[0].payload]]
        self._restore_runner()
        replies = self._ask(commands)
        completed_count = len(replies) if self._runner else len(replies) - 1
        if completed_count:
            self._history += commands[:completed_count]
            self._seeded_view = view
        if replies[-1].failure == "crashed" and len(commands) > 1:
            replies.pop()  # the runner may have been ahead, so it is not known which one crashed
        elif not self._runner:
            key = (first_index + completed_count, commands[completed_count].payload)
            self.fatal_replies.setdefault(view.question, {})[key] = replies[-1]
        self._request_counts[view.question] += len(replies)
        return replies

    def _ask(self, commands: list[AskCommand]) -> list[Reply]:
        """The replies, up to and including one that ends the runner."""
        assert self._runner
        replies = []
        try:
            for command, reply in zip(commands, self._runner.ask(commands), strict=True):
                replies.append(reply)
                if reply.failure in FATAL_FAILURES:
                    self.close()
                    break
                if command.seconds == self.limits.call_seconds:
                    self.max_call_seconds = max(self.max_call_seconds, self._runner.elapsed_seconds)
        except RunnerExitedError as error:
            self.close()
            if error.kind == "not_run":
                raise LimitExceededError(str(error)) from None
            replies.append(Reply(f"Your code {error}.", error.kind))
        self._check_total_time()
        return replies

    def _restore_runner(self) -> None:
        """If the runner has ended, bring a new one to the same state."""
        while not self._runner:
            self.load(allow_slow=True)
            for index, command in enumerate(self._history):
                self._ask([command])
                if not self._runner:  # the notebook is not deterministic, or is close to a limit
                    del self._history[index]
                    break

    def _skip_steps(self, steps: list[Step], cause: str, *, is_slow: bool) -> None:
        reasons = dict.fromkeys(steps, f"This {cause}, so it was left out.")
        self.command = replace(self.command, skipped_steps=self.command.skipped_steps | reasons)
        if is_slow:
            self.slow_steps.update(steps)

    def _check_total_time(self) -> None:
        if self.used_seconds > (seconds := self.limits.platform_seconds):
            raise LimitExceededError(f"took more than {seconds:g} CPU seconds to grade")


class NotebookView(RemoteEnvironment):
    def __init__(self, notebook: RemoteNotebook, question: str) -> None:
        super().__init__(notebook.memo, notebook.flags, notebook.deadline)
        self._notebook = notebook
        self.question = question

    def send_all(self, requests: Sequence[Request]) -> list[Reply]:
        return self._notebook.send_all(requests, self)
