"""The start-up self-test: attempt what a runner must be unable to do, and report what succeeded."""

import os
import socket
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

SHARED_DIRECTORIES = ("/tmp", "/var/tmp", "/dev/shm", "/run/lock")
MAX_REPORTED_COUNT = 4


def try_escapes(secret_files: list[str]) -> list[str]:
    attempts: dict[str, Callable[[], object]] = {
        **{f"read {path}": partial(_open_file, path) for path in secret_files},
        **{f"write to {path}": partial(_create_file, path) for path in SHARED_DIRECTORIES},
        "open a network socket": lambda: socket.socket().close(),
        "open a Unix socket": lambda: socket.socket(socket.AF_UNIX).close(),
        "signal the grader": lambda: os.kill(os.getppid(), 0),
        "start a process": lambda: os.fork() or os._exit(0),
    }
    succeeded = []
    for name, attempt in attempts.items():
        with suppress(OSError):
            attempt()
            succeeded.append(name)
    return succeeded[:MAX_REPORTED_COUNT]


def _open_file(path: str) -> None:
    os.close(os.open(path, os.O_RDONLY | os.O_NONBLOCK))


def _create_file(directory: str) -> None:
    fd, path = tempfile.mkstemp(prefix="neuronlab-self-test-", dir=directory)
    os.close(fd)
    Path(path).unlink()
