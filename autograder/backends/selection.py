"""Choose where jobs are graded: natively, in a container, or on a cluster."""

import importlib
import itertools
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from autograder.backends.client import ServiceClient, ServiceSession, grade_jobs
from autograder.backends.container import image
from autograder.backends.process import ServiceProcess
from autograder.backends.requirements import check_requirements
from autograder.course.paths import Course
from autograder.errors import ConfinementError, UserError
from autograder.judge.bundle import Bundle
from autograder.judge.protocol import ServiceSettings
from autograder.judge.result_key import compute_result_key, describe_environment
from autograder.models import Job, Result


@dataclass(frozen=True)
class Backend:
    course: Course
    print_message: Callable[[str], None]
    jobs: int | None = None
    trusted: bool = False
    container: bool = False
    base_image: str = image.DEFAULT_BASE_IMAGE
    scheduler: str | None = None
    # The build's own notebooks run unconfined where native confinement is unavailable.
    own_notebooks: bool = False
    idle_processes: list[ServiceProcess] = field(default_factory=list)  # see `start_early`

    def compute_result_key(self, bundle: Bundle) -> str:
        """Results with equal keys are equal, once `rescore_result` has applied the points."""
        if self.scheduler:
            environment = _import_dask().describe_cluster(self.scheduler, self.print_message)
        elif self.container or sys.platform != "linux":
            environment = image.get_image_id(self._ensure_image(bundle))
        else:
            environment = describe_environment()
        return compute_result_key(bundle, f"{environment} trusted={self.trusted}")

    def grade(
        self, bundle: Bundle, jobs: Iterable[Job], secrets: list[Path]
    ) -> Iterator[tuple[str, Result]]:
        """Yield each job's key and result as it finishes. Runners cannot read `secrets`."""
        paths = self._resolve_secrets(secrets)
        if self.scheduler:
            settings = ServiceSettings(1, self.trusted, paths)
            results = _import_dask().grade_on_cluster(self.scheduler, bundle, jobs, settings)
        else:
            pending = iter(jobs)
            first_jobs = list(itertools.islice(pending, self._get_job_count()))
            settings = ServiceSettings(len(first_jobs), self.trusted, paths)
            results = grade_jobs(
                lambda: self._start_service(bundle, settings), itertools.chain(first_jobs, pending)
            )
        return ((job_result.key, job_result.result) for job_result in results)

    def open_session(self, bundle: Bundle, secrets: list[Path], max_jobs: int) -> ServiceSession:
        """For batches of jobs that depend on earlier batches' results. The caller closes it."""
        job_count = min(max_jobs, self._get_job_count())
        settings = ServiceSettings(job_count, self.trusted, self._resolve_secrets(secrets))
        return ServiceSession(lambda: self._start_service(bundle, settings))

    @contextmanager
    def start_early(self) -> Iterator[Backend]:
        """A backend whose first native service starts now, while the caller prepares a bundle."""
        if sys.platform != "linux":
            yield self
            return
        with closing(ServiceProcess()) as process:
            yield replace(self, idle_processes=[process])

    def _get_job_count(self) -> int:
        return self.jobs or os.process_cpu_count() or 1

    def _resolve_secrets(self, secrets: list[Path]) -> list[str]:
        return [str(path.resolve()) for path in (*self.course.list_secret_paths(), *secrets)]

    def _start_service(self, bundle: Bundle, settings: ServiceSettings) -> ServiceClient:
        if not self.container:
            if sys.platform == "linux":  # elsewhere only a container can grade
                check_requirements(bundle.lab)
            try:
                process = self.idle_processes.pop() if self.idle_processes else None
                return ServiceClient(bundle, settings, process)
            except ConfinementError as error:
                if self.own_notebooks and sys.platform == "linux":
                    return ServiceClient(bundle, ServiceSettings(settings.jobs, True, []))
                if not image.find_engine():
                    raise UserError(
                        f"Notebooks cannot be confined here: {error}. Install Docker or Podman "
                        "to grade in a container. For your own notebooks, you can use --trusted."
                    ) from None
                self.print_message(f"Grading in a container, because otherwise {error}.")
        tag = self._ensure_image(bundle)
        command = image.build_run_command(tag, settings.jobs, bundle.lab.limits)
        try:
            # The host's secret paths do not exist in the container.
            return ServiceClient(
                bundle,
                ServiceSettings(settings.jobs, settings.trusted, []),
                ServiceProcess(command),
            )
        except ConfinementError as error:
            raise UserError(
                f"Notebooks cannot be confined in this container: {error}. Try another "
                "--base-image or another machine."
            ) from None

    def _ensure_image(self, bundle: Bundle) -> str:
        setup_files = image.collect_setup_files(self.course.settings.torch_index, bundle.lab)
        return image.ensure_image(self.base_image, setup_files, self.print_message)


def _import_dask() -> Any:
    try:
        return importlib.import_module("autograder.backends.dask")
    except ModuleNotFoundError:
        raise UserError('--scheduler needs Dask: pip install ".[cluster]"') from None
