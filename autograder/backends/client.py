"""Send a bundle to a grading service, and stream jobs through it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress

import msgspec

from autograder.backends.process import ServiceProcess
from autograder.errors import ConfinementError, UserError
from autograder.judge.bundle import PUBLIC_PREFIXES, SECRET_PREFIXES, Bundle
from autograder.judge.protocol import FileMessage, JobResult, ReadyMessage, ServiceSettings
from autograder.models import Job, create_grader_error
from autograder.runner.frames import read_frame, write_frame


class ServiceExitedError(UserError):
    def __init__(self, output: str) -> None:
        super().__init__(f"The grader stopped: {output.rpartition('\n')[2]}")
        self.output = output


class ServiceClient:
    def __init__(
        self, bundle: Bundle, settings: ServiceSettings, process: ServiceProcess | None = None
    ) -> None:
        """Takes ownership of `process`. The default is a new native one."""
        self.job_count = settings.jobs
        self._process = process or ServiceProcess()
        try:
            self.send(settings)
            for prefixes in (PUBLIC_PREFIXES, SECRET_PREFIXES):
                for name, content in bundle.read_files(prefixes):
                    self.send(FileMessage(name, content))
                self.send(FileMessage())
            ready = msgspec.msgpack.decode(self._read_frame(), type=ReadyMessage)
            if ready.unconfined:
                raise ConfinementError(ready.unconfined)
        except BaseException:
            self.close()
            raise

    def send(self, message: ServiceSettings | FileMessage | Job) -> None:
        with suppress(BrokenPipeError):  # the next read reports the cause
            write_frame(self._process.stdin_fd, msgspec.msgpack.encode(message))

    def receive(self) -> JobResult:
        return msgspec.msgpack.decode(self._read_frame(), type=JobResult)

    def _read_frame(self) -> bytes:
        try:
            return read_frame(self._process.stdout_fd)
        except EOFError:
            raise ServiceExitedError(self._process.wait_for_error()) from None

    def close(self) -> None:
        self._process.close()


class ServiceSession:
    """Grades batches of jobs with one service, which starts when the first job needs it."""

    def __init__(self, start_service: Callable[[], ServiceClient]) -> None:
        self._start_service = start_service
        self._service: ServiceClient | None = None

    def grade(self, jobs: Iterable[Job]) -> Iterator[JobResult]:
        """Yield results as they finish. If the service exits, retry its jobs once, singly."""
        pending = iter(jobs)
        next_job = next(pending, None)
        running: dict[str, Job] = {}
        while next_job or running:
            service = self._service = self._service or self._start_service()
            try:
                for key in list(running):
                    service.send(running.pop(key))
                    try:
                        yield service.receive()
                    except ServiceExitedError as error:
                        yield JobResult(key, create_grader_error(str(error)))
                        raise
                finished = None
                while True:
                    while next_job and len(running) < service.job_count:
                        running[next_job.key] = next_job
                        service.send(next_job)
                        next_job = next(pending, None)
                    if finished:  # after sending, so that no judge is idle while the caller writes
                        yield finished
                    if not running:
                        break
                    finished = service.receive()
                    del running[finished.key]
            except ServiceExitedError:
                self.close()

    def close(self) -> None:
        service, self._service = self._service, None
        if service:
            service.close()


def grade_jobs(
    start_service: Callable[[], ServiceClient], jobs: Iterable[Job]
) -> Iterator[JobResult]:
    """Grade one batch, and stop the service."""
    with closing(ServiceSession(start_service)) as session:
        yield from session.grade(jobs)
