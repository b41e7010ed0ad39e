"""The hand-in check's runner process. It is not confined, but it refuses what a grader would.

Usage: python -m neuronkit.notebook.local_runner PROGRESS_FILE HANDOUT_DIRECTORY [MODULE...]
"""

import _thread
import errno
import importlib
import mmap
import os
import pickle
import signal
import site
import sys
import tempfile
import threading
import time
import warnings
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from neuronkit.notebook.call_log import monitor_calls
from neuronkit.notebook.deprecations import record_deprecation
from neuronkit.runtime.commands import PROGRESS_BYTES, Progress
from neuronkit.runtime.interpreter import Interpreter
from neuronkit.runtime.libraries import patch_libraries, refuse_call
from neuronkit.runtime.otter_stand_in import install_otter_stand_in
from neuronkit.runtime.session import Session
from neuronkit.runtime.supervision import INTERRUPT_INTERVAL_SECONDS

PROCESS_EVENTS = frozenset(
    {"subprocess.Popen", "os.exec", "os.fork", "os.forkpty", "os.posix_spawn", "os.spawn"}
    | {"os.startfile", "os.system"}
)
NETWORK_EVENTS = frozenset(
    {"socket.bind", "socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"}
)
# Libraries read these wherever they lie.
LIBRARY_SUFFIXES = (".py", ".pyc", ".ttf", ".otf", ".ttc")
SYSTEM_DIRECTORIES = ("/dev", "/etc", "/proc", "/sys", "/usr", "/System", "/Library")


def _imitate_confinement(handout: Path) -> None:
    """Make processes, the network and the student's other files fail, as they do in a grader."""
    directories: list[str | Path] = [
        Path.cwd(),
        Path(__file__).parents[1],
        handout / "data",
        *SYSTEM_DIRECTORIES,
    ]
    directories += [sys.prefix, sys.base_prefix, site.getusersitepackages()]
    directories += site.getsitepackages()
    allowed = [Path(directory).resolve() for directory in directories]

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event in PROCESS_EVENTS or (
            event in NETWORK_EVENTS and "socketpair" not in sys._getframe(1).f_code.co_name
        ):
            refuse_call()
        elif event == "open" and not isinstance(arguments[0], int):
            name = os.fsdecode(arguments[0])
            if name != os.devnull and not name.endswith(LIBRARY_SUFFIXES):
                path = Path(name).resolve()
                if not any(map(path.is_relative_to, allowed)):
                    raise FileNotFoundError(errno.ENOENT, "The grader has no such file", name)

    sys.addaudithook(audit)


def _watch_progress(progress: Progress) -> None:
    parent = psutil.Process(os.getppid())
    while parent.is_running():
        time.sleep(INTERRUPT_INTERVAL_SECONDS)
        if progress.is_interrupt_requested():
            _thread.interrupt_main(signal.SIGINT)
    os._exit(1)


def _show_deprecations() -> None:
    """Called after every step, since a notebook may turn warnings off."""
    vars(warnings)["showwarning"] = record_deprecation
    warnings.filterwarnings("default", category=DeprecationWarning, module="__main__")


def main(progress_path: str, handout: str, *modules: str) -> None:
    commands, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    null_fd = os.open(os.devnull, os.O_RDWR)
    os.dup2(null_fd, 0)
    os.dup2(null_fd, 1)
    with Path(progress_path).open("r+b") as file:
        progress = Progress(mmap.mmap(file.fileno(), PROGRESS_BYTES))
    os.environ["IPYTHONDIR"] = str(Path(progress_path).parent)
    patch_libraries()
    install_otter_stand_in()
    for module in modules:
        with suppress(ImportError):  # the notebook's own import will report it
            importlib.import_module(module)
    session = Session(Interpreter(), progress, _show_deprecations)
    signal.signal(signal.SIGINT, session.handle_interrupt)
    threading.Thread(target=_watch_progress, args=[progress], daemon=True).start()
    tempfile.tempdir = str(Path.cwd())
    sys.dont_write_bytecode = True
    monitor_calls()
    _imitate_confinement(Path(handout))
    process = psutil.Process()
    messages: Iterable[object] = [
        (process.pid, process.memory_info().rss, sum(process.cpu_times()[:2]))
    ]
    while True:
        for message in messages:
            replies.write(pickle.dumps(message))
            replies.flush()
        command = pickle.load(commands)
        is_batch = isinstance(command, list)
        messages = map(session.answer, command) if is_batch else [session.load(command)]


if __name__ == "__main__":
    # IPython replaces `__main__`, and functions of that module count as the notebook's own.
    importlib.import_module("neuronkit.notebook.local_runner").main(*sys.argv[1:])
