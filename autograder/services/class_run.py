"""Grade a class: bring the result of every stored submission up to date with one build."""

import itertools
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from autograder.backends.selection import Backend
from autograder.gradebook import schema
from autograder.gradebook.format1 import ORIGINAL_BUILD, convert_result
from autograder.gradebook.records import Attempt, GradebookSettings, Row
from autograder.gradebook.store import Gradebook
from autograder.judge.bundle import Bundle
from autograder.judge.scoring import rescore_result
from autograder.models import Job, Result
from autograder.services.hooks import POST_GRADING_HOOKS

LOAD_BATCH_SIZE = 50
SAVE_INTERVAL_SECONDS = 0.5


@dataclass(frozen=True)
class RunSummary:
    old_rows: list[Row]
    rows: list[Row]
    executed_digests: set[str]  # the submissions whose notebooks ran


def grade_class(
    gradebook: Gradebook,
    settings: GradebookSettings,
    backend: Backend,
    bundle: Bundle,
    secret_paths: list[Path],
) -> RunSummary:
    """Results are saved as they finish, and the gradebook switches to `settings` at the end.

    After an interruption, the gradebook therefore still shows one build, and a rerun resumes.
    """
    run = _ClassRun(gradebook, settings)
    run.grade_submissions(backend, bundle, secret_paths)
    with gradebook.transaction():
        old_rows, old_settings = gradebook.list_rows(), gradebook.get_settings()
        gradebook.set_settings(settings)
        gradebook.delete_results(kept_builds=[settings.build, ORIGINAL_BUILD])
        gradebook.refresh_rows("grading run" if settings == old_settings else "regrade")
    for hook in POST_GRADING_HOOKS:
        hook(gradebook)
    return RunSummary(old_rows, gradebook.list_rows(), run.executed_digests)


class _ClassRun:
    def __init__(self, gradebook: Gradebook, settings: GradebookSettings) -> None:
        self.executed_digests: set[str] = set()
        self._gradebook = gradebook
        self._settings = settings
        self._unsaved_results: dict[str, Result] = {}
        self._last_save_time = time.monotonic()
        attempts = gradebook.load_records(schema.attempts, Attempt)
        summaries = gradebook.get_summaries(settings.build)
        # A result with no score is never final: the grader's fault may have been fixed.
        self._pending_digests = [
            digest
            for digest in dict.fromkeys(attempt.submission_digest for attempt in attempts)
            if digest and (digest not in summaries or summaries[digest].status != "graded")
        ]
        tqdm.set_lock(threading.RLock())  # the default lock starts a tracker process
        self._progress = tqdm(
            total=len(self._pending_digests), desc="Grading", leave=False, disable=None
        )

    def grade_submissions(self, backend: Backend, bundle: Bundle, secret_paths: list[Path]) -> None:
        try:
            jobs = self._generate_jobs()
            if first_job := next(jobs, None):
                jobs = itertools.chain([first_job], jobs)
                for digest, result in backend.grade(bundle, jobs, secret_paths):
                    self.executed_digests.add(digest)
                    self._add_result(digest, result)
        finally:
            self._progress.close()
            self._save_results()

    def _generate_jobs(self) -> Iterator[Job]:
        """Jobs for the pending submissions. Those that need no run are finished here."""
        gradebook, lab = self._gradebook, self._settings.lab
        is_same_key = gradebook.get_settings().build.split()[:1] == self._settings.build.split()[:1]
        for digests in itertools.batched(self._pending_digests, LOAD_BATCH_SIZE, strict=False):
            submissions = gradebook.get_submissions(digests)
            old_results = gradebook.get_results(digests) if is_same_key else {}
            format_1_results = gradebook.get_results(digests, ORIGINAL_BUILD)
            for digest in digests:
                if digest in format_1_results:
                    self._add_result(digest, convert_result(format_1_results[digest], lab))
                    continue
                submission, old_result = submissions[digest], old_results.get(digest)
                if old_result and old_result.status == "graded":
                    self._add_result(digest, rescore_result(old_result, lab))
                else:
                    yield Job(digest, submission)

    def _add_result(self, digest: str, result: Result) -> None:
        self._unsaved_results[digest] = result
        self._progress.update()
        if time.monotonic() - self._last_save_time > SAVE_INTERVAL_SECONDS:
            self._save_results()

    def _save_results(self) -> None:
        results, self._unsaved_results = self._unsaved_results, {}
        self._gradebook.save_results(self._settings.build, results)
        self._last_save_time = time.monotonic()
