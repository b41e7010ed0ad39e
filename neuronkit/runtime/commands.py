"""What a supervisor and a runner exchange.

A runner is the process that runs a notebook. A supervisor enforces its limits from outside: the
judge's when grading, and the kernel's in the hand-in check.
"""

import mmap
import struct
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from neuronkit.runtime.check_log import Cutoff

MAX_CELL_ERROR_COUNT = 30
MAX_CELL_ERROR_LENGTH = 2000
OUT_OF_MEMORY_EXIT_CODE = 86
PROGRESS_BYTES = 32


class Step(NamedTuple):
    """A unit of a runner's work that has its own time limit, and that can be left out.

    For a statement, the fields are its position. Other steps have a negative field.
    """

    cell: int
    line: int
    column: int


@dataclass(frozen=True)
class LoadCommand:
    """Run the notebook. The runner replies with a LoadReport."""

    cells: Mapping[int, str]  # source by cell number
    question_answers: Mapping[str, list[str]]  # the answers to describe at each check
    prelude: str = ""  # code that runs before each cell and request
    helpers: Mapping[str, str] = field(default_factory=dict)  # modules by relative path
    files: Mapping[str, bytes] = field(default_factory=dict)
    skipped_steps: dict[Step, str] = field(default_factory=dict)  # with the error to report
    cutoff: Cutoff | None = None

    def get_source(self) -> str:
        return "\n".join([*self.cells.values(), *self.helpers.values()])


class AskCommand(NamedTuple):
    """Run a probe. A supervisor sends a list of these, and the runner sends a Reply for each."""

    payload: bytes  # a pickled Request
    seconds: float
    is_reseeded: bool  # whether the random generators are reset first


@dataclass(frozen=True)
class CellError:
    cell: int
    line: int
    text: str


@dataclass(frozen=True)
class LastCheck:
    """The last call of `grader.check` for one question."""

    check_count: int  # see Cutoff
    cell: int
    is_final: bool  # only calls of `grader` and `show` follow, which do nothing in a runner


@dataclass(frozen=True)
class LoadReport:
    errors: list[CellError]
    checks: dict[str, LastCheck]  # by question
    skipped_commands: list[str]  # shell commands, which do nothing in a runner


class Progress:
    """Shared memory that holds the runner's current step, and the step to interrupt.

    It replaces a message for each statement, and can still be read after the runner has died.
    """

    _STEP = struct.Struct("3i")
    _INTERRUPT_OFFSET = PROGRESS_BYTES // 2

    def __init__(self, memory: mmap.mmap) -> None:
        self._memory = memory

    def set_step(self, step: Step) -> None:
        self._STEP.pack_into(self._memory, 0, *step)

    def get_step(self) -> Step | None:
        """The current step, or None before the first one."""
        step = Step(*self._STEP.unpack_from(self._memory))
        return step if any(step) else None

    def request_interrupt(self, step: Step) -> None:
        self._STEP.pack_into(self._memory, self._INTERRUPT_OFFSET, *step)

    def is_interrupt_requested(self) -> bool:
        return self._STEP.unpack_from(self._memory, self._INTERRUPT_OFFSET) == self.get_step()
