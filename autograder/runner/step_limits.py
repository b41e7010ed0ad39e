"""The limits on memory, threads and disk, which a runner also checks itself after each step.

The judge enforces them, but only samples, so it could blame a later step or miss the violation.
"""

import os
import resource
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import active_count
from time import perf_counter

from autograder.runner.scratch import measure_directory
from neuronkit.runtime.commands import OUT_OF_MEMORY_EXIT_CODE

MAX_THREAD_COUNT = 64
MAX_FILE_COUNT = 2000
THREAD_LIMIT_EXIT_CODE = 87
DISK_LIMIT_EXIT_CODE = 88
MIN_DEFERRED_ENTRY_COUNT = 100  # a smaller scratch directory is scanned after every step


@dataclass
class StepLimits:
    scratch_directory: Path
    max_resident_bytes: float
    max_entry_count: int
    max_disk_bytes: float
    next_scan_time: float = 0

    def exit_if_exceeded(self) -> None:
        if resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 > self.max_resident_bytes:
            os._exit(OUT_OF_MEMORY_EXIT_CODE)
        if active_count() > MAX_THREAD_COUNT:
            os._exit(THREAD_LIMIT_EXIT_CODE)
        if (start_time := perf_counter()) < self.next_scan_time:
            return
        with suppress(OSError):  # the notebook may hold every file descriptor
            entry_count, byte_count = measure_directory(
                self.scratch_directory, self.max_entry_count
            )
            if entry_count > self.max_entry_count or byte_count > self.max_disk_bytes:
                os._exit(DISK_LIMIT_EXIT_CODE)
            if entry_count >= MIN_DEFERRED_ENTRY_COUNT:
                # Scans count as the notebook's time, so they take at most half of it.
                self.next_scan_time = 2 * perf_counter() - start_time
