"""The grading service: it reads jobs from standard input, and writes results to standard output.

It starts as a fresh interpreter, so that its fork servers start before any secret has been read.
"""

import contextlib
import gc
import importlib
import importlib.util
import json
import multiprocessing
import os
import select
import signal
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import msgspec

from autograder.judge.protocol import FileMessage, JobResult, ReadyMessage, ServiceSettings
from autograder.models import Job
from autograder.runner.frames import read_frame, write_frame
from autograder.runner.scratch import clear_directory

# These import neuronkit, which must come from the bundle, and so only after it has arrived.
lazy from autograder.judge.confinement_check import find_confinement_gap
lazy from autograder.judge.grade import Worker
lazy from autograder.judge.lab import Lab
lazy from autograder.runner.fork_server import ForkServer, fork_child
lazy from neuronkit.runtime.interpreter import Interpreter
lazy from neuronkit.runtime.libraries import patch_libraries
lazy from neuronkit.runtime.otter_stand_in import install_otter_stand_in

STDIN = 0
POLL_MILLISECONDS = 100
# Imported while a client that has started this process early still prepares the bundle.
EARLY_MODULES = ("numpy", "IPython.core.interactiveshell")
# Every runner imports these, in addition to the lab's `preload_modules`.
RUNNER_MODULES = (
    "_multiprocessing",
    "neuronkit.checks",
    "neuronkit.notebook.startup",
    "neuronkit.runtime.introspection",
    "neuronkit.variants",
)


def main() -> None:
    results_fd = os.dup(1)
    os.dup2(2, 1)  # a stray print must not corrupt a frame
    gc.disable()  # nearly all that imports create is kept, so collections only cost time
    for module in EARLY_MODULES:
        importlib.import_module(module)
    settings = msgspec.msgpack.decode(read_frame(STDIN), type=ServiceSettings)
    os.umask(0o022)
    with tempfile.TemporaryDirectory(prefix="neuronlab-") as directory:
        root = Path(directory).resolve()
        root.chmod(0o711)
        with contextlib.suppress(EOFError, BrokenPipeError):
            _serve(root, settings, results_fd)
    os._exit(0)  # finalising PyTorch takes longer than grading a notebook


def _serve(root: Path, settings: ServiceSettings, results_fd: int) -> None:
    public_directory, secret_directory = root / "public", root / "secret"
    _receive_files(public_directory)
    interpreter = _preload(public_directory)
    preloaded_modules = frozenset(sys.modules)
    secret_paths = [secret_directory, *(Path(path).resolve() for path in settings.secrets)]
    servers = [
        ForkServer(
            interpreter,
            public_directory,
            root / f"scratch-{index}",
            None if settings.trusted else secret_paths,
        )
        for index in range(2 * settings.jobs)  # two for each Worker
    ]
    child_pids = [server.pid for server in servers]
    try:
        secret_directory.mkdir(0o700)
        _receive_files(secret_directory)
        lab, gap = _load_lab(
            secret_directory, None if settings.trusted else servers[0], secret_paths
        )
        if gap:
            write_frame(results_fd, msgspec.msgpack.encode(ReadyMessage(gap)))
            return
        workers = [
            Worker(lab, base, extended, preloaded_modules)
            for base, extended in zip(servers[::2], servers[1::2], strict=True)
        ]
        gc.freeze()
        gc.enable()
        write_frame(results_fd, msgspec.msgpack.encode(ReadyMessage()))
        context = multiprocessing.get_context("fork")  # the default starts a tracker process
        read_lock, write_lock = context.Lock(), context.Lock()

        def serve_jobs(worker: Worker) -> None:
            while True:
                with read_lock:
                    frame = read_frame(STDIN)
                job = msgspec.msgpack.decode(frame, type=Job)
                payload = msgspec.msgpack.encode(JobResult(job.key, worker.grade(job)))
                with write_lock:
                    write_frame(results_fd, payload)

        child_pids += [fork_child(partial(serve_jobs, worker)) for worker in workers]
        _wait_for_disconnect(child_pids)
    finally:
        for pid in child_pids:
            os.kill(pid, signal.SIGKILL)
        for pid in child_pids:
            os.waitpid(pid, 0)
        for server in servers:
            clear_directory(server.scratch_directory)


def _load_lab(
    directory: Path, confined_server: ForkServer | None, secret_paths: list[Path]
) -> tuple[Lab, str]:
    """The lab, and the result of the self-test, which `confined_server` runs in the meantime."""
    with ThreadPoolExecutor(1) as thread:
        gap = confined_server and thread.submit(find_confinement_gap, confined_server, secret_paths)
        _import_package(directory / "files/reference")
        return Lab(directory), gap.result() if gap else ""


def _receive_files(directory: Path) -> None:
    while (file := msgspec.msgpack.decode(read_frame(STDIN), type=FileMessage)).name:
        (directory / file.name).parent.mkdir(parents=True, exist_ok=True)
        (directory / file.name).write_bytes(file.content)


def _import_package(directory: Path) -> None:
    """Import the package in `directory` under its own name, in place of any installed one."""
    assert directory.name not in sys.modules, f"{directory.name} was imported too early"
    spec = importlib.util.spec_from_file_location(directory.name, directory / "__init__.py")
    assert spec
    assert spec.loader
    module = sys.modules[directory.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)


def _preload(public_directory: Path) -> Interpreter:
    """Do once what every runner would otherwise do for itself."""
    os.environ["IPYTHONDIR"] = str(public_directory)
    _import_package(public_directory / "files/neuronkit")
    patch_libraries()
    install_otter_stand_in()  # the judge needs only `otter.test_files`
    interpreter = Interpreter()
    lab_modules = json.loads((public_directory / "preload_modules.json").read_bytes())
    for module in (*RUNNER_MODULES, *lab_modules):
        importlib.import_module(module)
    return interpreter


def _wait_for_disconnect(child_pids: list[int]) -> None:
    """Return when the client closes standard input or dies, or when a child process exits."""
    poller = select.poll()
    poller.register(STDIN, select.POLLRDHUP)
    flags = os.WEXITED | os.WNOHANG | os.WNOWAIT
    while not poller.poll(POLL_MILLISECONDS):
        if any(os.waitid(os.P_PID, pid, flags) for pid in child_pids):
            return


if __name__ == "__main__":
    main()
