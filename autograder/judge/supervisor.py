"""The judge's supervisor: it distrusts the runner's messages, and also limits threads and disk."""

import os
import select
import signal
import time
from collections.abc import Iterable
from contextlib import suppress

import msgspec
import psutil

from autograder.judge.disk_usage import measure_deleted_files
from autograder.models import Limits
from autograder.runner import protocol
from autograder.runner.fork_server import ForkServer, get_max_file_bytes
from autograder.runner.frames import HEADER
from autograder.runner.request_loop import INTERRUPT_SIGNAL
from autograder.runner.scratch import measure_directory
from autograder.runner.step_limits import (
    DISK_LIMIT_EXIT_CODE,
    MAX_FILE_COUNT,
    MAX_THREAD_COUNT,
    THREAD_LIMIT_EXIT_CODE,
)
from neuronkit.runtime.supervision import (
    GRACE_SECONDS,
    MB,
    SAMPLE_INTERVAL_SECONDS,
    RunnerExitedError,
    RunnerLimits,
    Supervisor,
)

DISK_INTERVAL_SECONDS = 0.1  # of the runner's own time
RECEIVE_BYTES = 1 << 16


def convert_limits(limits: Limits) -> RunnerLimits:
    return RunnerLimits(**msgspec.structs.asdict(limits))


class ConfinedSupervisor(Supervisor):
    def __init__(
        self, fork_server: ForkServer, limits: Limits, deadline: float, modules: Iterable[str] = ()
    ) -> None:
        """Start a runner that has `modules` imported. `deadline` is on the monotonic clock."""
        runner = self._runner = fork_server.start_runner(limits, modules)
        super().__init__(runner.pid, runner.baseline_bytes, runner.progress, convert_limits(limits))
        self._fork_server = fork_server
        self._deadline = deadline
        self._max_file_bytes = get_max_file_bytes(limits)
        self._next_disk_seconds = DISK_INTERVAL_SECONDS
        self._exit_code: int | None = None
        self._channel = runner.channel
        self._received = bytearray()
        self._channel.setblocking(False)
        self._poller = select.poll()
        self._poller.register(self._channel, select.POLLIN)

    def receive[T](self, reply_type: type[T]) -> T:
        try:
            return protocol.decode_message(self._read_frame(), reply_type)
        except protocol.MalformedMessageError:
            raise self._create_protocol_error() from None

    def send_interrupt(self) -> None:
        os.kill(self._runner.pid, INTERRUPT_SIGNAL)

    def stop(self) -> int:
        if self._exit_code is None:
            self._exit_code = self._fork_server.stop_runner()
            self._channel.close()
        return self._exit_code

    def send(self, payload: bytes) -> None:
        self._check_deadline()
        if self._received:  # a runner sends exactly one frame for each command
            raise self._create_protocol_error()
        remaining = memoryview(payload)
        while remaining:
            try:
                remaining = remaining[self._channel.send(remaining) :]
            except BlockingIOError:
                self._poller.modify(self._channel, select.POLLOUT)
                self._wait_until_ready()
                self._poller.modify(self._channel, select.POLLIN)
            except ConnectionError:
                raise self._handle_closed_channel() from None

    def _read_frame(self) -> bytes:
        received = self._received
        while True:
            if len(received) >= HEADER.size:
                (size,) = HEADER.unpack_from(received)
                if size > protocol.MAX_MESSAGE_BYTES:
                    raise protocol.MalformedMessageError
                if len(received) >= (end := HEADER.size + size):
                    payload = bytes(received[HEADER.size : end])
                    del received[:end]
                    return payload
            self._wait_until_ready()
            try:
                chunk = self._channel.recv(RECEIVE_BYTES)
            except ConnectionError:
                chunk = b""
            if not chunk:
                raise self._handle_closed_channel()
            received += chunk

    def _wait_until_ready(self) -> None:
        while True:
            is_ready = bool(self._poller.poll(SAMPLE_INTERVAL_SECONDS * 1000))
            self.check_limits(is_waiting=not is_ready)
            if is_ready:
                return

    def _sample(self, now: float, is_waiting: bool) -> None:
        self._check_deadline()
        with self._process.oneshot():
            super()._sample(now, is_waiting)
            thread_count = self._process.num_threads()
            is_zombie = self._process.status() == psutil.STATUS_ZOMBIE
        if is_zombie:  # possibly only its main thread, which would hide the others from /proc
            raise self.create_exit_error(self.stop())
        if thread_count > MAX_THREAD_COUNT:
            raise self.create_exit_error(THREAD_LIMIT_EXIT_CODE)
        if self.used_seconds >= self._next_disk_seconds:
            self._check_disk()
            self._next_disk_seconds = self.used_seconds + DISK_INTERVAL_SECONDS

    def _check_deadline(self) -> None:
        if time.monotonic() > self._deadline:
            raise self.terminate("not_run", "did not finish within the platform's time limit")

    def _check_disk(self) -> None:
        # A running process could hide files by renaming them, or start its next step.
        os.kill(self._runner.pid, signal.SIGSTOP)
        entry_count = self.measure_disk()
        if entry_count > MAX_FILE_COUNT or self.peak_disk_bytes > self._limits.disk_mb * MB:
            raise self.create_exit_error(DISK_LIMIT_EXIT_CODE)
        os.kill(self._runner.pid, signal.SIGCONT)

    def create_exit_error(self, exit_code: int) -> RunnerExitedError:
        if exit_code == THREAD_LIMIT_EXIT_CODE:
            return self.terminate("crashed", f"started more than {MAX_THREAD_COUNT} threads")
        if exit_code == DISK_LIMIT_EXIT_CODE:
            limit = f"{self._limits.disk_mb:g} MB or {MAX_FILE_COUNT} files"
            return self.terminate("crashed", f"wrote more than {limit}")
        return super().create_exit_error(exit_code)

    def measure_disk(self) -> int:
        """Update `peak_disk_bytes`, and return the number of entries that the runner created."""
        server, runner = self._fork_server, self._runner
        max_entry_count = server.initial_entry_count + MAX_FILE_COUNT
        try:
            entry_count, byte_count = measure_directory(server.scratch_directory, max_entry_count)
        except OSError:  # nested too deeply to measure
            return MAX_FILE_COUNT + 1
        byte_count += measure_deleted_files(
            runner.pid, runner.user_id, server.scratch_directory, self._max_file_bytes
        )
        self.peak_disk_bytes = max(self.peak_disk_bytes, byte_count - server.initial_bytes)
        return entry_count - server.initial_entry_count

    def _handle_closed_channel(self) -> RunnerExitedError:
        # A process closes its files shortly before it becomes a zombie.
        deadline = time.monotonic() + GRACE_SECONDS
        with suppress(psutil.NoSuchProcess):
            while self._process.status() != psutil.STATUS_ZOMBIE:
                if time.monotonic() > deadline:
                    return self._create_protocol_error()
                time.sleep(0.001)
        return self.create_exit_error(self.stop())

    def _create_protocol_error(self) -> RunnerExitedError:
        return self.terminate("crashed", "interfered with the grader's messages")
