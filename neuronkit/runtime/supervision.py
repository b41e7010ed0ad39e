"""Enforce a runner's limits on time and memory from outside, on any operating system."""

import signal
import sys
import time
from abc import ABC, abstractmethod
from dataclasses import dataclass

import psutil

from neuronkit.runtime.commands import (
    OUT_OF_MEMORY_EXIT_CODE,
    AskCommand,
    LoadCommand,
    LoadReport,
    Progress,
    Step,
)
from neuronkit.runtime.rpc import Failure, Reply

MB = 1 << 20
SAMPLE_INTERVAL_SECONDS = 0.02
BUSY_SAMPLE_INTERVAL_SECONDS = 0.1  # while the runner replies promptly
GRACE_SECONDS = 0.5  # from the first interrupt until the runner is killed
INTERRUPT_INTERVAL_SECONDS = 0.1
MIN_STEP_SECONDS = 0.1  # a statement's limit once the notebook's budget is used up
LOAD_OVERRUN_FACTOR = 1.5  # a load is abandoned at this multiple of the notebook's budget
WALL_CLOCK_FACTOR = 40  # a backstop only: a busy machine must not change a score
IDLE_STATUSES = (psutil.STATUS_SLEEPING, psutil.STATUS_STOPPED)


@dataclass(frozen=True)
class RunnerLimits:
    statement_seconds: float
    notebook_seconds: float
    call_seconds: float
    memory_mb: float
    disk_mb: float
    platform_seconds: float


class RunnerExitedError(Exception):
    """The runner has ended. The message completes the sentence "This ...".

    `kind` is "not_run" when the cause is a limit of the grader, not of one statement or call.
    """

    def __init__(self, kind: Failure, message: str) -> None:
        super().__init__(message)
        self.kind: Failure = kind


class Supervisor(ABC):
    """One runner. A subclass provides the transport, and calls `check_limits` while it waits.

    Time is CPU time plus time asleep, since an endless wait is an endless loop too.
    """

    def __init__(
        self,
        pid: int,
        baseline_bytes: int,
        progress: Progress,
        limits: RunnerLimits,
        startup_seconds: float = 0,
    ) -> None:
        """`baseline_bytes` and `startup_seconds` were used before the notebook, and are free."""
        self._startup_seconds = startup_seconds
        self.progress = progress
        self.step_seconds: dict[Step, float] = {}  # the load's steps that were sampled
        self.interrupted_steps: dict[Step, float] = {}  # with the limit that each one had
        self.peak_memory_bytes = self.peak_disk_bytes = 0
        self._process = psutil.Process(pid)
        self._baseline_bytes = baseline_bytes
        self._limits = limits
        self._is_loading = False
        self._step: Step | None = None
        self._cpu_seconds = self._idle_seconds = 0.0
        self._last_sample_time = time.monotonic()
        self._start_timer(limits.statement_seconds)

    @abstractmethod
    def exchange[T](self, command: object, reply_type: type[T]) -> T:
        """Send `command` and wait for the reply. Raises RunnerExitedError."""

    @abstractmethod
    def send_interrupt(self) -> None:
        """Make the runner call `Session.handle_interrupt`."""

    @abstractmethod
    def stop(self) -> int:
        """Kill the runner if it is alive, and return its exit code. May be called twice."""

    @property
    def used_seconds(self) -> float:
        return self._cpu_seconds + self._idle_seconds

    def load(self, command: LoadCommand) -> LoadReport:
        self._is_loading = True
        report = self.exchange(command, LoadReport)
        self._is_loading = False
        return report

    def ask(self, command: AskCommand) -> Reply:
        self._start_timer(command.seconds)
        return self.exchange(command, Reply)

    def _start_timer(self, seconds: float) -> None:
        self.elapsed_seconds = 0.0  # in the current step or request, at the last sample
        self._limit_seconds = seconds
        self._start_seconds: float | None = None  # set by the next sample, so it is never stale
        self._next_interrupt_seconds = seconds
        self._wall_deadline = time.monotonic() + WALL_CLOCK_FACTOR * (seconds + GRACE_SECONDS)

    def check_limits(self, *, is_waiting: bool) -> None:
        """Sample the runner if a sample is due. `is_waiting` says that it has sent nothing."""
        now = time.monotonic()
        interval = SAMPLE_INTERVAL_SECONDS if is_waiting else BUSY_SAMPLE_INTERVAL_SECONDS
        if now - self._last_sample_time >= interval:
            self._sample(now, is_waiting)

    def _sample(self, now: float, is_waiting: bool) -> None:
        self._measure(now, is_waiting)
        step = self.progress.get_step()
        if self._is_loading and step != self._step:
            budget_seconds = max(
                self._limits.notebook_seconds - self.used_seconds, MIN_STEP_SECONDS
            )
            self._start_timer(min(self._limits.statement_seconds, budget_seconds))
        self._step = step
        if self._start_seconds is None:
            self._start_seconds = self.used_seconds
        elapsed_seconds = self.elapsed_seconds = self.used_seconds - self._start_seconds
        if self._is_loading and step:
            self.step_seconds[step] = elapsed_seconds
        if self.peak_memory_bytes > self._limits.memory_mb * MB:
            raise self.create_exit_error(OUT_OF_MEMORY_EXIT_CODE)
        self._check_budgets(now)
        was_interrupted = self._next_interrupt_seconds > self._limit_seconds
        if elapsed_seconds > self._limit_seconds + GRACE_SECONDS and was_interrupted:
            message = f"ran past its limit of {self._limit_seconds:g} CPU seconds"
            raise self.terminate("timeout", message)
        if elapsed_seconds > self._next_interrupt_seconds:
            self._next_interrupt_seconds = elapsed_seconds + INTERRUPT_INTERVAL_SECONDS
            if step:
                if self._is_loading:
                    self.interrupted_steps[step] = self._limit_seconds
                self.progress.request_interrupt(step)
                self.send_interrupt()

    def _measure(self, now: float, is_waiting: bool) -> None:
        with self._process.oneshot():
            cpu_seconds = sum(self._process.cpu_times()[:2]) - self._startup_seconds
            # Windows and macOS report a sleeping process as running.
            is_asleep = sys.platform != "linux" or self._process.status() in IDLE_STATUSES
            memory_bytes = self._process.memory_info().rss - self._baseline_bytes
        if is_waiting and is_asleep and cpu_seconds == self._cpu_seconds:
            self._idle_seconds += min(now - self._last_sample_time, 2 * SAMPLE_INTERVAL_SECONDS)
        self._cpu_seconds, self._last_sample_time = cpu_seconds, now
        self.peak_memory_bytes = max(self.peak_memory_bytes, memory_bytes)

    def _check_budgets(self, now: float) -> None:
        limits = self._limits
        max_load_seconds = LOAD_OVERRUN_FACTOR * limits.notebook_seconds + limits.statement_seconds
        if self._is_loading and self.used_seconds > max_load_seconds:
            raise self.terminate("not_run", describe_notebook_timeout(limits))
        if now > self._wall_deadline:
            raise self.terminate("not_run", "made no progress, or the machine was too busy")

    def terminate(self, kind: Failure, message: str) -> RunnerExitedError:
        """Stop the runner, and return the error to raise."""
        self.stop()
        return RunnerExitedError(kind, message)

    def create_exit_error(self, exit_code: int) -> RunnerExitedError:
        # The kernel's out-of-memory killer sends signal 9, which Windows does not define.
        if exit_code in (OUT_OF_MEMORY_EXIT_CODE, -9):
            return self.terminate(
                "crashed", f"used more than {self._limits.memory_mb:g} MB of memory"
            )
        cause = signal.strsignal(-exit_code) if exit_code < 0 else f"exit code {exit_code}"
        return self.terminate("crashed", f"ended Python itself ({cause})")


def describe_notebook_timeout(limits: RunnerLimits) -> str:
    return f"used up its {limits.notebook_seconds:g} CPU seconds for all cells together"
