"""Prove at start-up that runners are confined, by running the self-test in one."""

import itertools
import math
import os
import pickle
from collections.abc import Iterator
from pathlib import Path

from autograder.judge.supervisor import ConfinedSupervisor
from autograder.models import Limits
from autograder.runner.fork_server import ForkServer
from autograder.runner.protocol import SelfTestCommand
from neuronkit.runtime.rpc import Reply
from neuronkit.runtime.supervision import RunnerExitedError

MAX_FILE_COUNT = 200  # tried in each secret directory
SELF_TEST_LIMITS = Limits(statement_seconds=60)


def find_confinement_gap(fork_server: ForkServer, secret_paths: list[Path]) -> str:
    """Why runners are not confined, or "" if every attempt of the self-test failed."""
    files = [
        str(file)
        for path in secret_paths
        for file in itertools.islice(_iterate_files(path), MAX_FILE_COUNT)
    ]
    try:
        runner = ConfinedSupervisor(fork_server, SELF_TEST_LIMITS, math.inf)
        runner.send(pickle.dumps(SelfTestCommand(files)))
        escapes = runner.receive(Reply).value
        runner.stop()
    except RunnerExitedError, OSError:
        return "this kernel or container does not allow seccomp, or libseccomp is missing"
    return f"a notebook could {', '.join(escapes)}" if escapes else ""


def _iterate_files(path: Path) -> Iterator[Path]:
    """Skips links and virtual environments, which lead to libraries that runners may read."""
    if path.is_file():
        yield path
    for directory, subdirectories, names in os.walk(path):
        if "pyvenv.cfg" in names:
            subdirectories.clear()
        else:
            yield from (file for name in names if not (file := Path(directory, name)).is_symlink())
