"""Choose the hint for each failed test case of a question.

In order: a failing earlier answer, a catalogued mistake, then observations about the exception, the
input and the result. Every text is fixed, so a hint for a hidden case quotes nothing from the run.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from neuronkit.probes import call_function
from neuronkit.runtime.cases import Outcome
from neuronkit.runtime.diagnosis import RecordedOutputs, match_outputs
from neuronkit.runtime.exception_hints import TABLE_KEY_HINT, explain_exception
from neuronkit.runtime.rpc import Request
from neuronkit.runtime.tables import is_pandas_table

FAILED = ("failed", "error")
HUGE_MAGNITUDE = 100
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")
NONE_HINT = (
    "The function returned `None`. Every path through it needs a `return`: `print` only shows "
    "a value."
)
TIMEOUT_HINT = (
    "The code was still running at the time limit. Check that each loop's condition can become "
    "false, and that each recursion has a base case."
)


def add_hints(
    outcomes: list[Outcome], recorded: RecordedOutputs, hints: Mapping[str, str]
) -> list[Outcome]:
    """Set `mistake` and `hint` on the `outcomes` of one question that did not pass."""
    if all(outcome.status == "passed" for outcome in outcomes):
        return outcomes
    matched = _match_mistakes(outcomes, recorded)
    explained = []
    for outcome in outcomes:
        mistake = outcome.mistake or matched.get(outcome.case.name, "")
        hint = hints.get(mistake) or " ".join(filter(None, _list_observations(outcome, outcomes)))
        explained.append(replace(outcome, mistake=mistake, hint=hint))
    return explained


def _match_mistakes(outcomes: list[Outcome], recorded: RecordedOutputs) -> dict[str, str]:
    """By case, the one catalogued mistake that behaves like the answer in all of its cases."""
    comparable = [
        outcome
        for outcome in outcomes
        if outcome.status in ("passed", *FAILED)
        and not (outcome.mistake or outcome.failing_dependency)
        # The outputs of these are not recorded, since the handout must hold no typed answer.
        and (outcome.case.hidden or not outcome.reads_typed_answers)
    ]
    failed = {item.case.name: item.outputs for item in comparable if item.status != "passed"}
    candidates: dict[str, list[str]] = {case: [] for case in failed}
    for mistake in {name for case in failed for name in recorded.get(case, {})}:
        affected = [item for item in comparable if mistake in recorded.get(item.case.name, {})]
        # A question may ask for several answers, each with a mistake of its own.
        answers = {name for item in affected for name in item.answer_names}
        related = {
            item.case.name
            for item in comparable
            if item.case.name in failed and item.transcript and item.answer_names <= answers
        }
        cases = {item.case.name for item in affected}
        if cases == related and all(
            match_outputs(failed[case], recorded[case][mistake]) for case in cases
        ):
            for case in cases:
                candidates[case].append(mistake)
    return {case: names[0] for case, names in candidates.items() if len(names) == 1}


def _list_observations(outcome: Outcome, outcomes: list[Outcome]) -> Iterator[str]:
    if outcome.status == "timeout":
        yield outcome.hint or TIMEOUT_HINT
    if outcome.status not in FAILED:
        return
    if outcome.failing_dependency:
        yield (
            f"This calls your `{outcome.failing_dependency}`, whose own check fails. Fix "
            "that first."
        )
        return
    if not outcome.transcript or outcome.reads_typed_answers:
        yield outcome.hint
        return
    request, reply = outcome.transcript[-1]
    if isinstance(reply.value, dict) and reply.value.get("result", ...) is None:
        yield NONE_HINT
        return
    if reply.failure == "error":
        yield _describe_failing_input(outcome, outcomes)
    if outcome.unused_parameter is not None and 0 <= outcome.unused_parameter < len(ORDINALS):
        yield f"The function never uses its {ORDINALS[outcome.unused_parameter]} parameter."
    yield outcome.hint or (_explain_error(request, reply.value) if reply.failure == "error" else "")


def _explain_error(request: Request, error_text: str) -> str:
    has_table = any(map(is_pandas_table, _iterate_arguments(request.args)))
    is_label_error = has_table and "KeyError" in error_text.partition("\n")[0]
    return TABLE_KEY_HINT if is_label_error else explain_exception(error_text)


def _describe_failing_input(outcome: Outcome, outcomes: list[Outcome]) -> str:
    """What the inputs on which the function raises have in common, and no other input has."""
    calls = [
        (_list_input_traits(request), reply.failure == "error")
        for item in outcomes
        if item.answer_names == outcome.answer_names
        for request, reply in item.transcript
        if request.probe is call_function
    ]
    if all(raised for _, raised in calls):
        return ""
    distinct = [
        trait
        for trait in _list_input_traits(outcome.transcript[-1][0])
        if all((trait in traits) == raised for traits, raised in calls)
    ]
    return f"It raises only in the checks with {' and '.join(distinct)}." if distinct else ""


def _list_input_traits(request: Request) -> list[str]:
    arguments = _iterate_arguments(request.args)
    values: list[Any] = [item for item in arguments if isinstance(item, np.ndarray | int | float)]
    if not values:
        return []
    first = values[0]
    traits = {
        "a plain number as the input": not isinstance(first, np.ndarray),
        "integers in the input": np.asarray(first).dtype.kind in "iu" and np.ndim(first) > 0,
        "very large numbers in the input": any(
            np.any(np.abs(value) >= HUGE_MAGNITUDE)
            for value in values
            if np.asarray(value).dtype.kind == "f"
        ),
        "a one-dimensional input": np.ndim(first) == 1,
        "an input with several rows": np.ndim(first) == 2 and len(first) > 1,
        "an input with a single row": np.ndim(first) == 2 and len(first) == 1,
        "an input with three or more dimensions": np.ndim(first) > 2,
        "an input that is not square": np.ndim(first) == 2 and len(set(np.shape(first))) > 1,
        "a keyword argument": any(isinstance(item, dict) and item for item in request.args),
    }
    return [trait for trait, is_present in traits.items() if is_present]


def _iterate_arguments(value: Any) -> Iterator[Any]:
    if isinstance(value, tuple):
        for item in value:
            yield from _iterate_arguments(item)
    else:
        yield value
