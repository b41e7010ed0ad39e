"""Recognize an upload that format 1 graded. It stored a digest of the code, but not the code."""

import msgspec

from autograder.models import Submission
from autograder.storage import compute_digest

FORMAT_1_PREFIX = "format-1:"


def compute_format_1_fingerprint(submission: Submission) -> str:
    """The fingerprint that `submission` has if it was migrated from format 1."""
    fields = {
        "filename": submission.filename,
        "cells": [{"number": cell.number, "source": cell.source} for cell in submission.cells],
        "helpers": submission.helpers,
        "notes": submission.notes,
    }
    return FORMAT_1_PREFIX + compute_digest([msgspec.json.encode(fields)])
