"""Enforce a runner's limits on time and memory from outside, on any operating system."""

import pickle
import signal
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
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


class NotebookTimeoutError(RunnerExitedError):
    """The statements together passed `notebook_seconds`."""


class Supervisor(ABC):
    """One runner. A subclass provides the transport, and calls `check_limits` while it waits.

    Time is the CPU time of all threads, plus the time for which all of them are asleep, since an
    endless wait is an endless loop too. Time spent waiting for a busy CPU does not count.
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
        self.peak_memory_bytes = self.peak_disk_bytes = 0
        self._process = psutil.Process(pid)
        self._baseline_bytes = baseline_bytes
        self._limits = limits
        self._is_loading = self._was_asleep = False
        self._step: Step | None = None
        self._cpu_seconds = self._idle_seconds = 0.0
        self._last_sample_time = time.monotonic()
        self._start_timer(limits.statement_seconds)

    @abstractmethod
    def send(self, payload: bytes) -> None:
        """Send a pickled command. Raises RunnerExitedError."""

    @abstractmethod
    def receive[T](self, reply_type: type[T]) -> T:
        """Wait for the next reply. Raises RunnerExitedError."""

    @abstractmethod
    def send_interrupt(self) -> None:
        """Make the runner call `Session.handle_interrupt`."""

    @abstractmethod
    def stop(self) -> int:
        """Kill the runner if it is alive, and return its exit code. May be called twice."""

    @property
    def used_seconds(self) -> float:
        return self._cpu_seconds + self._idle_seconds

    def load(self, command: LoadCommand, step_seconds: float) -> LoadReport:
        """Run the notebook, with a limit of `step_seconds` for each statement."""
        self._is_loading = True
        self._start_timer(min(step_seconds, 2 * self._limits.notebook_seconds))
        self.send(pickle.dumps(command))
        report = self.receive(LoadReport)
        self._is_loading = False
        return report

    def ask(self, commands: list[AskCommand]) -> Iterator[Reply]:
        self._start_timer(commands[0].seconds)
        self.send(pickle.dumps(commands))
        for command in commands:
            self._start_timer(command.seconds)
            yield self.receive(Reply)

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
            self._start_timer(self._limit_seconds)
        self._step = step
        if self._start_seconds is None:
            self._start_seconds = self.used_seconds
        elapsed_seconds = self.elapsed_seconds = self.used_seconds - self._start_seconds
        if self._is_loading and step:
            self.step_seconds[step] = elapsed_seconds
        if self.peak_memory_bytes > self._limits.memory_mb * MB:
            raise self.create_exit_error(OUT_OF_MEMORY_EXIT_CODE)
        self._check_budgets(now)
        # A request is interrupted first, so that the runner can name the line that it had reached.
        was_interrupted = self._next_interrupt_seconds > self._limit_seconds
        overrun_seconds = elapsed_seconds - self._limit_seconds
        is_overdue = was_interrupted and overrun_seconds > GRACE_SECONDS
        if is_overdue or (self._is_loading and overrun_seconds > 0):
            message = f"ran past its limit of {self._limit_seconds:g} CPU seconds"
            raise self.terminate("timeout", message)
        if step and elapsed_seconds > self._next_interrupt_seconds:
            self._next_interrupt_seconds = elapsed_seconds + INTERRUPT_INTERVAL_SECONDS
            self.progress.request_interrupt(step)
            self.send_interrupt()

    def _measure(self, now: float, is_waiting: bool) -> None:
        with self._process.oneshot():
            cpu_seconds = sum(self._process.cpu_times()[:2]) - self._startup_seconds
            memory_bytes = self._process.memory_info().rss - self._baseline_bytes
            is_asleep = is_waiting and self._is_asleep(cpu_seconds)
        if is_asleep and self._was_asleep:
            interval_seconds = now - self._last_sample_time
            self._idle_seconds += max(interval_seconds - (cpu_seconds - self._cpu_seconds), 0)
        self._cpu_seconds, self._last_sample_time, self._was_asleep = cpu_seconds, now, is_asleep
        self.peak_memory_bytes = max(self.peak_memory_bytes, memory_bytes)

    def _is_asleep(self, cpu_seconds: float) -> bool:
        if sys.platform != "linux":  # Windows and macOS report a sleeping process as running
            return cpu_seconds == self._cpu_seconds
        if self._process.status() not in IDLE_STATUSES:  # that of the main thread
            return False
        with suppress(psutil.NoSuchProcess):  # a thread has just ended
            threads = (psutil.Process(thread.id) for thread in self._process.threads())
            return all(thread.status() in IDLE_STATUSES for thread in threads)
        return False

    def _check_budgets(self, now: float) -> None:
        if self._is_loading and self.used_seconds > (seconds := self._limits.notebook_seconds):
            self.stop()
            message = f"used up its {seconds:g} CPU seconds for all cells together"
            raise NotebookTimeoutError("timeout", message)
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
