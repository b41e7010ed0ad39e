"""Bring the result of every attempt at one lab up to date with one build."""

import itertools
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec
from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session
from tqdm import tqdm

from autograder.backends.selection import Backend
from autograder.gradebook import schema
from autograder.gradebook.database import compress_record, decompress_record
from autograder.gradebook.results import load_stored_submissions, save_results, scale_fixed_result
from autograder.gradebook.store import Gradebook
from autograder.judge.bundle import Bundle
from autograder.judge.scoring import rescore_result
from autograder.models import Job, Result
from autograder.storage import compute_digest

BATCH_SIZE = 50
SAVE_INTERVAL_SECONDS = 0.5


@dataclass(frozen=True)
class ClassRun:
    """Results are cached as they finish, and `apply_results` switches the class to them at once.

    After an interruption, the gradebook therefore still shows one build, and a rerun resumes.
    """

    gradebook: Gradebook
    bundle: Bundle
    result_key: str

    def grade_submissions(self, backend: Backend, secret_paths: list[Path]) -> set[str]:
        """Run the submissions that have no reusable result. Returns their digests."""
        cache, attempt = schema.CachedResult, schema.Attempt
        # A result with no score is never final: the grader's fault may have been fixed.
        reusable = select(cache.submission_digest).filter_by(
            lab_id=self.gradebook.lab_id, result_key=self.result_key, status="graded"
        )
        statement = select(attempt.submission_digest).where(
            attempt.lab_id == self.gradebook.lab_id,
            attempt.submission_digest.is_not(None),
            attempt.submission_digest.not_in(reusable),
        )
        with self.gradebook.transaction(write=False) as session:
            digests = list(
                dict.fromkeys(filter(None, session.scalars(statement.order_by(attempt.id))))
            )
        if not digests:
            return set()
        tqdm.set_lock(threading.RLock())  # the default lock starts a tracker process
        unsaved: dict[str, Result] = {}
        save_time = time.monotonic()
        try:
            with tqdm(total=len(digests), desc="Grading", leave=False, disable=None) as progress:
                jobs = self._generate_jobs(digests)
                for digest, result in backend.grade(self.bundle, jobs, secret_paths):
                    unsaved[digest] = result
                    progress.update()
                    if time.monotonic() - save_time > SAVE_INTERVAL_SECONDS:
                        self._cache_results(unsaved)
                        unsaved, save_time = {}, time.monotonic()
        finally:
            self._cache_results(unsaved)
        return set(digests)

    def _generate_jobs(self, digests: list[str]) -> Iterator[Job]:
        for batch in itertools.batched(digests, BATCH_SIZE, strict=False):
            with self.gradebook.transaction(write=False) as session:
                submissions = load_stored_submissions(session, batch)
            yield from (Job(digest, submissions[digest]) for digest in batch)

    def _cache_results(self, results: dict[str, Result]) -> None:
        keys = {"lab_id": self.gradebook.lab_id, "result_key": self.result_key}
        values = [
            keys | {"submission_digest": digest, "status": r.status, "data": compress_record(r)}
            for digest, r in results.items()
        ]
        if values:
            with self.gradebook.transaction() as session:
                session.execute(insert(schema.CachedResult).prefix_with("OR REPLACE"), values)

    def apply_results(self, session: Session, executed_digests: set[str]) -> None:
        """Give each attempt its cached result on the build's points, and drop the other keys'."""
        cache, attempt, lab = schema.CachedResult, schema.Attempt, self.bundle.lab
        lab_id = self.gradebook.lab_id
        session.execute(
            delete(cache).where(cache.lab_id == lab_id, cache.result_key != self.result_key)
        )
        build = compute_digest([self.result_key, msgspec.json.encode(lab)])
        current = select(
            attempt.id, attempt.submission_digest, attempt.fingerprint, schema.AttemptResult.version
        ).outerjoin(schema.AttemptResult)
        versions = {}
        for key, digest, fingerprint, old_version in session.execute(
            current.where(attempt.lab_id == lab_id)
        ):
            version = compute_digest([build, digest or fingerprint])[:16]
            if version != old_version or digest in executed_digests:
                versions[key] = version
        has_result = (cache.submission_digest == attempt.submission_digest) & (
            cache.lab_id == lab_id
        )
        statement = select(attempt.id, attempt.fixed_result, cache.data).outerjoin(
            cache, has_result
        )
        for batch in itertools.batched(versions, BATCH_SIZE, strict=False):
            results = {}
            for key, fixed, cached in session.execute(statement.where(attempt.id.in_(batch))):
                if data := fixed or cached:
                    convert = scale_fixed_result if fixed else rescore_result
                    results[key] = (versions[key], convert(decompress_record(data, Result), lab))
            save_results(session, results)
