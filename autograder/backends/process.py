"""The grading service's process. This module imports little, so that it can be started first."""

import os
import subprocess
import sys
import tempfile
from contextlib import closing

from autograder.errors import ConfinementError

SERVICE_ARGUMENTS = ["-P", "-m", "autograder.judge.service"]
SERVICE_ENVIRONMENT = {
    "NEURONKIT_GRADING": "1",
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # a fork copies fewer page table entries
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "MPLBACKEND": "Agg",
    "CUDA_VISIBLE_DEVICES": "",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}
# Runners inherit the service's environment, so it must not include the caller's credentials.
INHERITED_VARIABLES = (
    "PATH",
    "HOME",
    "TMPDIR",
    "LD_LIBRARY_PATH",
    "PYTHONPATH",
    "OPENBLAS_CORETYPE",
)


class ServiceProcess:
    def __init__(self, command: list[str] | None = None) -> None:
        """Without a `command`, the service runs on this interpreter."""
        if command is None and sys.platform != "linux":
            raise ConfinementError("grading natively needs Linux")
        inherited = {name: os.environ[name] for name in INHERITED_VARIABLES if name in os.environ}
        self._stderr_file = tempfile.TemporaryFile()  # noqa: SIM115
        process = self._process = subprocess.Popen(
            command or [sys.executable, *SERVICE_ARGUMENTS],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._stderr_file,
            env=None if command else inherited | SERVICE_ENVIRONMENT,
            start_new_session=True,  # only the client receives SIGINT from the terminal
        )
        assert process.stdin
        assert process.stdout
        self.stdin_fd, self.stdout_fd = process.stdin.fileno(), process.stdout.fileno()

    def wait_for_error(self) -> str:
        """Wait until the process exits, and return its standard error."""
        exit_code = self._process.wait()
        self._stderr_file.seek(0)
        return self._stderr_file.read().decode(errors="replace").strip() or f"exit code {exit_code}"

    def close(self) -> None:
        """On EOF the service kills its runners and removes its directory. May be called twice."""
        with closing(self._stderr_file), self._process:
            pass
