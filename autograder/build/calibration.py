"""Grade the solution of a lab with stock tests, to find the limits and the files that it needs."""

from collections.abc import Callable
from dataclasses import replace

import msgspec

from autograder.build.bundle import BundleContents
from autograder.errors import UserError
from autograder.models import Limits, Result

# A student's answer and the grading machine may both be slower than the solution here.
HEADROOM = {
    "statement_seconds": 3,
    "notebook_seconds": 3,
    "call_seconds": 3,
    "memory_mb": 1.5,
    "disk_mb": 2,  # a single file may take half of the limit
}
MEASUREMENT_LIMITS = {
    "statement_seconds": 600,
    "notebook_seconds": 1800,
    "call_seconds": 120,
    "memory_mb": 8000,
    "disk_mb": 8000,
}
GRADESCOPE_MEMORY_MB = 768


def calibrate(
    contents: BundleContents,
    fixed_limits: tuple[str, ...],
    grade_solution: Callable[[BundleContents], Result],
    warn: Callable[[str], None],
) -> BundleContents:
    """Raises UserError if the solution exceeds a limit that is named in `fixed_limits`."""
    lab, limits = contents.info.name, contents.info.limits
    generous = {key: max(value, getattr(limits, key)) for key, value in MEASUREMENT_LIMITS.items()}
    unlimited = _replace_limits(contents, msgspec.structs.replace(limits, **generous))
    exposed_entries, result = _find_needed_entries(unlimited, grade_solution)
    if exposed_entries:
        warn(
            f"{lab}: the solution needs {', '.join(sorted(exposed_entries))} from "
            "`autograder_files` before the hidden tests, so a student's notebook can read that too"
        )
    if result.usage:
        usage = msgspec.structs.asdict(result.usage)
        fitted = {key: _fit_limit(lab, key, limits, usage[key], fixed_limits) for key in HEADROOM}
        if raised := [f"{k} = {v:g}" for k, v in fitted.items() if v != getattr(limits, k)]:
            warn(f"{lab}: to fit the solution, the limits are raised to {', '.join(raised)}")
        if fitted["memory_mb"] > limits.memory_mb:
            warn(f"{lab}: on Gradescope, choose more than the default {GRADESCOPE_MEMORY_MB} MB")
        limits = msgspec.structs.replace(limits, **fitted)
    return replace(_replace_limits(contents, limits), exposed_entries=exposed_entries)


def _find_needed_entries(
    contents: BundleContents, grade_solution: Callable[[BundleContents], Result]
) -> tuple[frozenset[str], Result]:
    """The entries of `autograder_files` without which the solution has more failures."""
    result = grade_solution(contents)
    entries = frozenset(contents.config.autograder_files)
    if not (entries and _count_failures(result)):
        return frozenset(), result
    result = grade_solution(replace(contents, exposed_entries=entries))
    for entry in sorted(entries):
        trial = grade_solution(replace(contents, exposed_entries=entries - {entry}))
        if _count_failures(trial) <= _count_failures(result):
            entries, result = entries - {entry}, trial
    return entries, result


def _count_failures(result: Result) -> int:
    return len(result.problems) + sum(case.status != "passed" for case in result.cases)


def _fit_limit(
    lab: str, key: str, limits: Limits, used: float, fixed_limits: tuple[str, ...]
) -> float:
    """Doubles the limit until it fits, so that noise in `used` seldom changes the build."""
    limit: float = getattr(limits, key)
    if key in fixed_limits:
        if used > limit:
            raise UserError(
                f"{lab} was not built.\n[labs.{lab}.limits] has {key} = {limit:g}, but the "
                f"solution uses {used:.3g}. Raise it, or remove it so that the build sets it."
            )
        return limit
    while limit < used * HEADROOM[key]:
        limit *= 2
    return limit


def _replace_limits(contents: BundleContents, limits: Limits) -> BundleContents:
    return replace(contents, info=msgspec.structs.replace(contents.info, limits=limits))
