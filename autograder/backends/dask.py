"""Grade on Dask workers. Each runs the same confined service, and needs no shared disk."""

import asyncio
import itertools
import logging
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec
from distributed import (
    Client,
    KilledWorker,
    Security,
    Worker,
    WorkerPlugin,
    as_completed,
    connect,
    get_worker,
)

from autograder.backends.client import ServiceClient, ServiceExitedError
from autograder.backends.requirements import check_requirements
from autograder.course.installation import compute_package_digest
from autograder.course.paths import get_packaged_course_root
from autograder.errors import ConfinementError, UserError
from autograder.judge.bundle import Bundle
from autograder.judge.protocol import JobResult, ServiceSettings
from autograder.judge.result_key import describe_environment
from autograder.models import Job, create_grader_error

ENCRYPTED_SCHEMES = ("tls", "wss")
LOOPBACK_HOSTS = ("127.0.0.1", "[::1]", "localhost")
CONNECT_TIMEOUT_SECONDS = 10
MAX_QUEUED_JOBS_PER_THREAD = 4
INSTALL_ADVICE = "Install the same neuronlab, with the same Python, on every machine."


class LabPlugin(WorkerPlugin):
    """Sends the bundle to each worker once, including workers that join later."""

    def __init__(self, bundle: bytes, settings: ServiceSettings, package_digest: str) -> None:
        self.name = f"neuronlab-{uuid.uuid4().hex}"
        self.bundle = bundle
        self.settings = settings
        self.package_digest = package_digest
        self.services: dict[int, ServiceClient] = {}  # by thread id

    def grade_job(self, job: Job, worker: Worker) -> JobResult:
        if (actual_digest := compute_package_digest()) != self.package_digest:
            raise UserError(
                f"Worker {worker.address} has package digest {actual_digest[:12]}; expected "
                f"{self.package_digest[:12]}. {INSTALL_ADVICE}"
            )
        thread_id = threading.get_ident()
        try:
            if thread_id not in self.services:
                bundle = Bundle(self.bundle)
                check_requirements(bundle.lab, f"worker {worker.address}")
                worker_secrets = [
                    worker.local_directory,
                    get_packaged_course_root() / "assignments",
                    get_packaged_course_root() / "solutions",
                ]
                secrets = [*self.settings.secrets, *map(str, worker_secrets)]
                settings = msgspec.structs.replace(self.settings, secrets=secrets)
                self.services[thread_id] = ServiceClient(bundle, settings)
            self.services[thread_id].send(job)
            return self.services[thread_id].receive()
        except ConfinementError as error:
            raise UserError(f"Worker {worker.address} cannot confine notebooks: {error}.") from None
        except ServiceExitedError as error:
            if thread_id in self.services:
                self.services.pop(thread_id).close()
            return JobResult(job.key, create_grader_error(str(error)))

    def teardown(self, worker: Worker) -> None:
        for service in self.services.values():
            service.close()


def _grade_on_worker(plugin_name: str, job: Job) -> JobResult:
    worker = get_worker()
    plugin: Any = worker.plugins[plugin_name]
    result: JobResult = plugin.grade_job(job, worker)
    return result


def describe_cluster(address: str, print_message: Callable[[str], None]) -> str:
    """`describe_environment` of the workers, once there is one."""
    with _connect_client(address) as client:
        if not client.nthreads():
            print_message(f"Waiting for workers to join {address}.")
            client.wait_for_workers(1)
        try:
            return " ".join(sorted(set(client.run(describe_environment).values())))
        except Exception as error:
            raise _create_load_error(error) from None


def _create_load_error(error: Exception) -> UserError:
    return UserError(f"The cluster cannot load the grader ({error}). {INSTALL_ADVICE}")


def grade_on_cluster(
    address: str,
    bundle: Bundle,
    jobs: Iterable[Job],
    settings: ServiceSettings,
) -> Iterator[JobResult]:
    content = bundle.source.read_bytes() if isinstance(bundle.source, Path) else bundle.source
    plugin = LabPlugin(content, settings, compute_package_digest())
    with _connect_client(address) as client:
        try:
            client.register_plugin(plugin)
        except Exception as error:
            raise _create_load_error(error) from None
        try:
            yield from _stream_results(client, plugin.name, iter(jobs))
        finally:
            if client.status == "running":
                client.unregister_worker_plugin(plugin.name)


def _connect_client(address: str) -> Client:
    async def check_connection() -> None:
        connection_args = Security().get_connection_args("client")
        await (await connect(address, timeout=CONNECT_TIMEOUT_SECONDS, **connection_args)).close()

    scheme, _, location = address.rpartition("://")
    if scheme not in ENCRYPTED_SCHEMES and location.rpartition(":")[0] not in LOOPBACK_HOSTS:
        raise UserError(
            f"The scheduler at {address} does not use TLS, so anyone who can reach it could read "
            "the hidden tests. Start it with --protocol tls, as docs/cluster.md shows."
        )
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # failures become a UserError
    try:
        asyncio.run(check_connection())  # a Client that failed to start hangs when Python exits
        return Client(address, timeout=CONNECT_TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError, TypeError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise UserError(f"No Dask scheduler answers at {address}: {cause}") from None


def _stream_results(client: Client, plugin_name: str, jobs: Iterator[Job]) -> Iterator[JobResult]:
    """Keep every worker busy without holding the whole class in memory."""
    finished = as_completed(loop=client.loop)
    job_keys: dict[object, str] = {}
    while True:
        thread_count = sum(client.nthreads().values()) or 1
        free_slot_count = MAX_QUEUED_JOBS_PER_THREAD * thread_count - len(job_keys)
        for job in itertools.islice(jobs, max(free_slot_count, 0)):
            future = client.submit(_grade_on_worker, plugin_name, job, pure=False)
            job_keys[future] = job.key
            finished.add(future)
        if not job_keys:
            return
        future = next(finished)
        key = job_keys.pop(future)
        try:
            result = future.result()
        except KilledWorker as error:
            result = JobResult(key, create_grader_error(str(error)))
        except UserError:
            raise
        except Exception as error:
            cause = f"{type(error).__name__}: {str(error).partition('\n')[0]}"
            raise UserError(f"The cluster failed ({cause}). Run again to resume.") from None
        yield result
