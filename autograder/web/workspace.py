"""The gradebooks that the app has open, and the background thread that keeps exports current."""

import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Self

from autograder.errors import UserError
from autograder.gradebook.records import GradebookSettings, Row
from autograder.gradebook.store import Gradebook
from autograder.gradebook.term import TermRow, compute_term
from autograder.reports.exports import write_exports

LEASE_SECONDS = 300

type Term = tuple[list[tuple[GradebookSettings, list[Row]]], list[TermRow]]


class Workspace:
    def __init__(self, directories: list[Path]) -> None:
        self.gradebooks: dict[str, Gradebook] = {}  # by lab
        self.export_messages: dict[str, list[str]] = {}  # by lab: why an export is not current
        self._queued_exports: set[str] = set()
        self._leases: dict[tuple[str, str, str], tuple[int, float]] = {}
        self._lock, self._term_lock = threading.Lock(), threading.Lock()
        self._term: Term | None = None
        self._term_versions: list[object] = []
        with ExitStack() as stack:
            for directory in dict.fromkeys(path.resolve() for path in directories):
                gradebook = stack.enter_context(Gradebook.open(directory))
                lab = gradebook.get_settings().lab.name
                if (other := self.gradebooks.setdefault(lab, gradebook)) is not gradebook:
                    raise UserError(f"{other.directory} and {directory} both hold {lab}. Give one.")
            # A connection's `data_version` changes whenever any other connection commits.
            self._watchers = [
                stack.enter_context(closing(sqlite3.connect(item.path, check_same_thread=False)))
                for item in self.gradebooks.values()
            ]
            # Entered last, so that queued exports finish before the gradebooks close.
            self._executor = stack.enter_context(ThreadPoolExecutor(max_workers=1))
            self._resources = stack.pop_all()
        for lab in self.gradebooks:  # the last process may have been killed before its export
            self.schedule_export(lab)
        self._executor.submit(self.get_term)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    def schedule_export(self, lab: str) -> None:
        with self._lock:
            if lab not in self._queued_exports:
                self._queued_exports.add(lab)
                self._executor.submit(self._export_gradebook, lab)

    def _export_gradebook(self, lab: str) -> None:
        with self._lock:
            self._queued_exports.remove(lab)
        try:
            self.export_messages[lab] = write_exports(self.gradebooks[lab])
        except Exception as error:  # nothing else would report an error in this thread
            self.export_messages[lab] = [f"The exported files are not current: {error}"]

    def wait_until_idle(self) -> None:
        """Return once the exports that are queued now have been written."""
        self._executor.submit(int).result()

    def get_term(self) -> Term:
        """Each lab's settings and rows, and the joined rows. Cached until a gradebook changes."""
        with self._term_lock:
            versions = [
                connection.execute("PRAGMA data_version").fetchone()
                for connection in self._watchers
            ]
            if self._term is None or versions != self._term_versions:
                labs = [
                    (item.get_settings(), item.list_rows()) for item in self.gradebooks.values()
                ]
                self._term, self._term_versions = (labs, compute_term(labs)), versions
            return self._term

    def lease_answer(self, lab: str, question: str, marker: str, student_id: int) -> None:
        """Record which answer `marker` has open, so that the others are sent to another."""
        with self._lock:
            self._leases[lab, question, marker] = (student_id, time.monotonic() + LEASE_SECONDS)

    def get_other_leases(self, lab: str, question: str, marker: str) -> dict[int, str]:
        """By student id, the other markers who have that student's answer open."""
        with self._lock:
            return {
                student_id: key[2]
                for key, (student_id, expiry) in self._leases.items()
                if key[:2] == (lab, question) and key[2] != marker and expiry > time.monotonic()
            }
