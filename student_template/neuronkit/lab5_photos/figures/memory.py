"""Measure how much memory a piece of work adds to this process."""

import threading
from types import TracebackType
from typing import Self

import psutil

SAMPLING_SECONDS = 0.01


class MemoryMonitor:
    """Within a `with` block, `peak_mb` is the largest growth of the resident memory so far."""

    def __init__(self) -> None:
        self.peak_mb = 0.0
        self._process = psutil.Process()
        self._initial_bytes = self._process.memory_info().rss
        self._is_finished = threading.Event()
        self._thread = threading.Thread(target=self._sample_until_finished, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(
        self,
        error_type: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self._is_finished.set()
        self._thread.join()

    def _sample_until_finished(self) -> None:
        while not self._is_finished.wait(SAMPLING_SECONDS):
            growth = self._process.memory_info().rss - self._initial_bytes
            self.peak_mb = max(self.peak_mb, growth / 2**20)
