"""Summarize replies as JSON data, and compare them with a catalogued mistake's recorded ones."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from neuronkit.runtime.rpc import Reply

MAX_ERROR_SUMMARY_LENGTH = 200
SIGNIFICANT_DIGITS = 6

# The outputs of each catalogued mistake in each case that it fails: case -> mistake -> outputs.
RecordedOutputs = Mapping[str, Mapping[str, Any]]


def summarize_replies(replies: list[Reply]) -> list[Any]:
    """`replies` as JSON data, rounded so that every machine records the same."""
    return [
        [reply.failure, reply.value.partition("\n")[0][:MAX_ERROR_SUMMARY_LENGTH]]
        if reply.failure
        else _round_value(reply.value)
        for reply in replies
    ]


def _round_value(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return _round_value(value.tolist())
    if isinstance(value, list):
        return [_round_value(item) for item in value]
    if isinstance(value, dict):
        return {key: _round_value(item) for key, item in value.items()}
    if isinstance(value, float):
        return float(f"{value:.{SIGNIFICANT_DIGITS}g}") if math.isfinite(value) else str(value)
    return value


def match_outputs(actual: Any, recorded: Any) -> bool:
    """Whether two summaries are equal, up to rounding and the case of text."""
    match actual, recorded:
        case list(), list():
            pairs = zip(actual, recorded, strict=False)
            return len(actual) == len(recorded) and all(match_outputs(*pair) for pair in pairs)
        case dict(), dict():
            return actual.keys() == recorded.keys() and all(
                match_outputs(actual[key], recorded[key]) for key in actual
            )
        case str(), str():
            return bool(actual.strip().casefold() == recorded.strip().casefold())
        case int(), int():
            return bool(actual == recorded)
        case int() | float(), int() | float():
            return math.isclose(actual, recorded, rel_tol=2e-4, abs_tol=1e-9)
    return actual is None and recorded is None
