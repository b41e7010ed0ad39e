"""The gradebooks that the app has open, and the background thread that keeps exports current."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from autograder.services.directories import open_gradebooks
from autograder.services.export import write_exports

LEASE_SECONDS = 300


class Workspace:
    def __init__(self, directories: list[Path]) -> None:
        self.export_messages: dict[str, list[str]] = {}  # by lab: why an export is not current
        self._queued_exports: set[str] = set()
        self._leases: dict[tuple[str, str, str], tuple[int, float]] = {}
        self._lock = threading.Lock()
        with ExitStack() as stack:
            gradebooks = stack.enter_context(open_gradebooks(directories))
            self.gradebooks = {gradebook.lab_name: gradebook for gradebook in gradebooks}
            # Entered last, so that queued exports finish before the gradebooks close.
            self._executor = stack.enter_context(ThreadPoolExecutor(max_workers=1))
            self._resources = stack.pop_all()
        for lab in self.gradebooks:  # the last process may have been killed before its export
            self.schedule_export(lab)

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
