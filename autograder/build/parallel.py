"""Build several labs at once, each in a process of its own."""

import os
from collections.abc import Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.backends.selection import Backend
from autograder.errors import UserError
lazy from autograder.build.release import build_lab

MIN_JOBS_PER_LAB = 2  # so that the last lab to finish does not leave cores idle


@dataclass(frozen=True)
class BuildOutcome:
    lab: str
    messages: list[str]
    summary: str = ""
    error: str = ""


def build_labs(
    backend: Backend, data_sources: Mapping[str, Path | None], dist: Path
) -> Iterator[BuildOutcome]:
    """An outcome for each lab in `data_sources`, in that order. One failure stops no other lab."""
    core_count = os.process_cpu_count() or 1
    worker_count = min(len(data_sources), core_count)
    backend = replace(backend, jobs=max(core_count // worker_count, MIN_JOBS_PER_LAB))

    def build_in_subprocess(lab: str) -> BuildOutcome:
        # `otter assign` changes the working directory, so builds cannot share a process. A shared
        # pool would start its queued builds even after Ctrl-C.
        with ProcessPoolExecutor(1) as process:
            return process.submit(_build, backend, lab, dist, data_sources[lab]).result()

    with ThreadPoolExecutor(worker_count) as threads:
        yield from threads.map(build_in_subprocess, data_sources)


def _build(backend: Backend, lab: str, dist: Path, data_source: Path | None) -> BuildOutcome:
    messages: list[str] = []
    try:
        summary = build_lab(backend, lab, dist, data_source, messages.append)
    except UserError as error:
        return BuildOutcome(lab, messages, error=str(error))
    return BuildOutcome(lab, messages, summary)
