"""A process that has imported the libraries and read no secret. It forks one runner at a time."""

import gc
import importlib
import mmap
import os
import pickle
import resource
import signal
import socket
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import psutil

from autograder.models import Limits
from autograder.runner.request_loop import serve_commands
from autograder.runner.sandbox import linux
from autograder.runner.scratch import clear_directory, measure_initial_scratch, populate_scratch
from autograder.runner.step_limits import MAX_FILE_COUNT, StepLimits
from neuronkit.runtime.commands import PROGRESS_BYTES, Progress
from neuronkit.runtime.interpreter import Interpreter
from neuronkit.runtime.supervision import MB
lazy from autograder.runner.sandbox.confinement import Confinement  # needs libseccomp

MAX_OPEN_FILE_COUNT = 128
MAX_CONTROL_BYTES = 4096
SPARE_ADDRESS_SPACE_BYTES = 16 << 30  # a backstop: the judge limits resident memory


@dataclass(frozen=True)
class RunnerHandle:
    pid: int
    baseline_bytes: int  # resident memory before the notebook runs
    user_id: int | None  # set if the runner has a user id of its own
    channel: socket.socket
    progress: Progress


def get_max_file_bytes(limits: Limits) -> int:
    return int(limits.disk_mb * MB / 2)


def fork_child(function: Callable[[], object]) -> int:
    """Run `function` in a child that dies with this process, and return the child's pid."""
    parent_pid = os.getpid()
    if pid := os.fork():
        return pid
    try:
        linux.set_parent_death_signal(parent_pid)
        function()
    except EOFError, ConnectionError:
        pass
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


class ForkServer:
    """The judge's handle on a fork server. If `secret_paths` is None, runners are not confined."""

    def __init__(
        self,
        interpreter: Interpreter,
        public_directory: Path,
        scratch_directory: Path,
        secret_paths: list[Path] | None,
    ) -> None:
        self.scratch_directory = scratch_directory
        self.initial_entry_count, self.initial_bytes = measure_initial_scratch(public_directory)
        scratch_directory.mkdir(0o700)
        self._control, child_socket = socket.socketpair(type=socket.SOCK_SEQPACKET)
        server = _Server(
            child_socket,
            interpreter,
            public_directory,
            scratch_directory,
            secret_paths,
            self.initial_entry_count,
            self.initial_bytes,
        )
        with child_socket:
            self.pid = fork_child(server.serve_forks)

    def start_runner(self, limits: Limits, modules: Iterable[str] = ()) -> RunnerHandle:
        """Fork a runner, after importing `modules` into the fork server for good."""
        channel, child_socket = socket.socketpair()
        # New memory for each runner, so that none can leave data for the next.
        progress_fd = linux.create_memory_file()
        try:
            os.ftruncate(progress_fd, PROGRESS_BYTES)
            progress = _map_progress(progress_fd)
            message = pickle.dumps((limits, list(modules)))
            socket.send_fds(self._control, [message], [child_socket.fileno(), progress_fd])
        finally:
            child_socket.close()
            os.close(progress_fd)
        pid, baseline_bytes, user_id = self._receive()
        return RunnerHandle(pid, baseline_bytes, user_id, channel, progress)

    def stop_runner(self) -> int:
        """Kill the runner, clear its scratch directory, and return its exit code."""
        self._control.send(b"stop")
        return int(self._receive())

    def _receive(self) -> Any:
        if not (message := self._control.recv(MAX_CONTROL_BYTES)):
            raise ChildProcessError(f"the fork server (pid {self.pid}) has exited")
        return pickle.loads(message)


@dataclass
class _Server:
    """The fork server's own side."""

    control: socket.socket
    interpreter: Interpreter
    public_directory: Path
    scratch_directory: Path
    secret_paths: list[Path] | None
    initial_entry_count: int
    initial_bytes: int
    confinement: Any = None  # a Confinement; `dataclass` would import it to evaluate the annotation

    def serve_forks(self) -> NoReturn:
        # The service's standard input and output carry secrets and results.
        null_fd = os.open(os.devnull, os.O_RDWR)
        os.dup2(null_fd, 0)
        os.dup2(null_fd, 1)
        _close_fds(_list_open_fds() - {self.control.fileno()})
        process = psutil.Process()
        while True:
            message, fds, _, _ = socket.recv_fds(self.control, MAX_CONTROL_BYTES, 2)
            if not fds:
                raise EOFError
            limits, modules = pickle.loads(message)
            self._prepare(modules)
            memory = process.memory_info()
            pid = fork_child(partial(self._run_runner, fds, limits, memory.rss, memory.vms))
            for fd in fds:
                os.close(fd)
            user_id = self.confinement and self.confinement.user_id
            self.control.send(pickle.dumps((pid, memory.rss, user_id)))
            self.control.recv(MAX_CONTROL_BYTES)
            os.kill(pid, signal.SIGKILL)
            exit_code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
            clear_directory(self.scratch_directory)
            self.control.send(pickle.dumps(exit_code))

    def _prepare(self, modules: list[str]) -> None:
        for module in modules:
            try:
                importlib.import_module(module)
            except ModuleNotFoundError:  # the notebook's own import will report it
                continue
        if self.secret_paths is not None and not self.confinement:
            self.confinement = Confinement(
                self.public_directory, self.scratch_directory, self.secret_paths
            )
        gc.freeze()  # a collection in the runner would copy every page that it visits
        gc.enable()

    def _run_runner(
        self, fds: list[int], limits: Limits, resident_bytes: int, address_space_bytes: int
    ) -> None:
        parent_pid = os.getppid()
        channel, progress_fd = fds
        progress = _map_progress(progress_fd)
        inherited_fds = _list_open_fds() - {channel}
        _enter_scratch_directory(self.scratch_directory)
        if self.confinement:
            self.confinement.switch_user()
        populate_scratch(self.public_directory)
        _set_resource_limits(limits, address_space_bytes)
        if self.confinement:
            self.confinement.restrict_process(parent_pid)
        _close_fds(inherited_fds)
        step_limits = StepLimits(
            self.scratch_directory,
            max_resident_bytes=resident_bytes + limits.memory_mb * MB,
            max_entry_count=self.initial_entry_count + MAX_FILE_COUNT,
            max_disk_bytes=self.initial_bytes + limits.disk_mb * MB,
        )
        serve_commands(channel, self.interpreter, progress, step_limits)


def _map_progress(fd: int) -> Progress:
    return Progress(mmap.mmap(fd, PROGRESS_BYTES, trackfd=False))


def _list_open_fds() -> set[int]:
    """Without the standard streams. On some builds `os.closerange` tries every number in turn."""
    return set(map(int, os.listdir("/proc/self/fd"))) - {0, 1, 2}  # noqa: PTH208


def _close_fds(fds: set[int]) -> None:
    for fd in fds:
        with suppress(OSError):  # one of them was the directory being listed
            os.close(fd)


def _enter_scratch_directory(directory: Path) -> None:
    os.dup2(1, 2)
    os.chdir(directory)
    os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = str(directory)
    sys.dont_write_bytecode = True
    # When the machine runs out of memory, the kernel kills this process first.
    fd = os.open("/proc/self/oom_score_adj", os.O_WRONLY)
    os.write(fd, b"1000")
    os.close(fd)


def _set_resource_limits(limits: Limits, address_space_bytes: int) -> None:
    spare_bytes = SPARE_ADDRESS_SPACE_BYTES + int(limits.memory_mb * MB)
    for kind, value in (
        (resource.RLIMIT_CORE, 0),
        (resource.RLIMIT_NOFILE, MAX_OPEN_FILE_COUNT),
        (resource.RLIMIT_FSIZE, get_max_file_bytes(limits)),
        (resource.RLIMIT_AS, address_space_bytes + spare_bytes),
    ):
        hard_limit = resource.getrlimit(kind)[1]
        value = value if hard_limit == resource.RLIM_INFINITY else min(value, hard_limit)
        resource.setrlimit(kind, (value, value))
