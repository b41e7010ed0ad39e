"""Start and supervise a runner on the student's own machine, which may be Windows or macOS."""

import mmap
import os
import pickle
import queue
import shutil
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from neuronkit.notebook.figure_proxy import GRADING_FLAG
from neuronkit.notebook.handout import CORE_PARENT_DIRECTORY
from neuronkit.runtime.commands import PROGRESS_BYTES, Progress
from neuronkit.runtime.remote_notebook import LimitExceededError
from neuronkit.runtime.supervision import SAMPLE_INTERVAL_SECONDS, RunnerLimits, Supervisor

RUNNER_MODULE = "neuronkit.notebook.local_runner"
RUNNER_ENVIRONMENT = {
    GRADING_FLAG: "1",
    "CUDA_VISIBLE_DEVICES": "",
    "MPLBACKEND": "Agg",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
}
EXIT_TIMEOUT_SECONDS = 5


class LocalSupervisor(Supervisor):
    def __init__(
        self, limits: RunnerLimits, modules: list[str], handout: Path, filenames: list[str]
    ) -> None:
        """Start a runner that has `modules` imported, and a copy of the handout's `filenames`."""
        self._directory = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        progress_path = Path(self._directory.name, "progress")
        progress_path.write_bytes(bytes(PROGRESS_BYTES))
        scratch_directory = Path(self._directory.name, "scratch")
        scratch_directory.mkdir()
        for name in filenames:
            if source := next(filter(Path.is_file, (handout / name, Path(name))), None):
                (scratch_directory / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, scratch_directory / name)
        # The current directory holds the student's own modules.
        import_path = os.pathsep.join(map(str, (CORE_PARENT_DIRECTORY, handout, Path.cwd())))
        self._popen = subprocess.Popen(
            [sys.executable, "-m", RUNNER_MODULE, progress_path, handout, *modules],
            cwd=scratch_directory,
            env=os.environ | RUNNER_ENVIRONMENT | {"PYTHONPATH": import_path},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self._messages: queue.SimpleQueue[Any] = queue.SimpleQueue()
        threading.Thread(target=self._read_messages, daemon=True).start()
        if (greeting := self._messages.get()) is None:
            self._directory.cleanup()
            raise LimitExceededError(f"could not be started with {sys.executable}")
        # On Windows, `Popen.pid` may be that of a virtual environment's launcher.
        pid, baseline_bytes, startup_seconds = greeting
        with progress_path.open("r+b") as file:
            progress = Progress(mmap.mmap(file.fileno(), PROGRESS_BYTES))
        super().__init__(pid, baseline_bytes, progress, limits, startup_seconds)

    def _read_messages(self) -> None:
        """Runs in a thread, since Windows cannot wait on a pipe with a timeout."""
        assert self._popen.stdout
        with suppress(Exception), self._popen.stdout as stream:
            while True:
                self._messages.put(pickle.load(stream))
        self._messages.put(None)

    def send(self, payload: bytes) -> None:
        assert self._popen.stdin
        with suppress(OSError):  # the runner has exited, which the reader reports
            self._popen.stdin.write(payload)
            self._popen.stdin.flush()

    def receive[T](self, reply_type: type[T]) -> T:
        while True:
            try:
                message = self._messages.get(timeout=SAMPLE_INTERVAL_SECONDS)
            except queue.Empty:
                with suppress(psutil.NoSuchProcess):
                    self.check_limits(is_waiting=True)
                continue
            if not isinstance(message, reply_type):
                with suppress(subprocess.TimeoutExpired):
                    self._popen.wait(EXIT_TIMEOUT_SECONDS)
                raise self.create_exit_error(self.stop())
            with suppress(psutil.NoSuchProcess):
                self.check_limits(is_waiting=False)
            return message

    def send_interrupt(self) -> None:
        """A thread of the runner watches `progress`, since Windows has no suitable signal."""

    def stop(self) -> int:
        assert self._popen.stdin
        with suppress(psutil.NoSuchProcess):
            self._process.kill()
        with suppress(OSError):
            self._popen.stdin.close()
        exit_code = self._popen.wait()
        self._directory.cleanup()
        return exit_code
