"""Each student's own numbers, derived from the id that they type and from nothing else."""

import hashlib
import unicodedata
from typing import Any

import numpy as np

from neuronkit.checks import read
from neuronkit.runtime.rpc import Env, Wrong

MAX_ID_LENGTH = 200
MISSING_ID_MESSAGE = (
    'Set `student_id` near the top of the notebook, in quotes: student_id = "0012345".'
)


def normalize_student_id(typed: Any) -> str:
    """The id trimmed and case-folded, or "" when none has been typed."""
    if isinstance(typed, bool) or not isinstance(typed, str | int):
        return ""
    cleaned = unicodedata.normalize("NFKC", str(typed)).strip().casefold()
    return "" if cleaned == "..." else cleaned[:MAX_ID_LENGTH]


def student_id(env: Env) -> str:
    """The notebook's id. Without one, a variant question fails and says why."""
    try:
        cleaned = normalize_student_id(read(env, "student_id"))
    except Wrong as wrong:
        if wrong.kind == "not_run":
            raise
        cleaned = ""
    if not cleaned:
        raise Wrong(
            f"This question needs your id. {MISSING_ID_MESSAGE}",
            advice=MISSING_ID_MESSAGE,
            kind="not_attempted",
        )
    return cleaned


def variant_rng(typed_id: Any, topic: str) -> np.random.RandomState:
    """A generator for one student and topic.

    RandomState's streams are frozen, so a student's NumPy and the grader's draw the same variant.
    """
    cleaned = normalize_student_id(typed_id)
    if not cleaned:
        raise ValueError(MISSING_ID_MESSAGE)
    digest = hashlib.sha256(f"{topic}\n{cleaned}".encode()).digest()
    return np.random.RandomState(np.frombuffer(digest, dtype="<u4"))
