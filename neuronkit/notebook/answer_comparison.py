"""Compare one question's answers in the kernel with the two snapshots that a grader would see."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from neuronkit.runtime.remote_notebook import RemoteNotebook
from neuronkit.runtime.rpc import Env, Namespace, Wrong, ask
from neuronkit.runtime.snapshots import SNAPSHOTS
from neuronkit.runtime.state_probes import describe_answers

RELATIVE_TOLERANCE = 1e-5  # a kernel may sum in another order, on several threads

Descriptions = dict[str, dict[str, dict[str, Any]]]  # see `describe_answers`


@dataclass(frozen=True)
class Difference:
    answer: str
    name: str  # the answer itself, or a global that it reads
    expected: dict[str, Any]
    actual: dict[str, Any] | None  # None if the name is undefined, or is not a plain value


@dataclass(frozen=True)
class Comparison:
    lost: list[Difference]  # expected is what the student saw, and no snapshot holds it
    rebound: list[Difference]  # expected is the typed value at the check, actual that at the end
    opaque_answers: list[str]  # defined in the kernel, but neither code nor a plain value


def compare_answers(
    question: str, names: list[str], namespace: Namespace, notebook: RemoteNotebook
) -> Comparison:
    kernel = _describe(namespace, names)
    kernel_at_check = _describe(SNAPSHOTS.get(question, {}), names)
    at_check = _describe(notebook.create_view(question, question), names)
    at_end = _describe(notebook.create_view(question), names)
    for name in list(kernel):
        # After `mse = mse(...)`, the function that was checked is still the answer.
        if _is_code(at_check, name) and kernel[name] and not _is_code(kernel, name):
            kernel[name] = kernel_at_check.get(name, {}) if _is_code(kernel_at_check, name) else {}
    changes = _find_differences(at_check, at_end)
    lost = _find_differences(kernel, at_check)
    if lost:
        lost_at_end = _find_differences(kernel, at_end)
        if lost_at_end or not changes:
            lost = lost_at_end
        elif lost := _find_differences(kernel_at_check, at_end):
            # A cell below rebinds the answer, so what the student checked is what they meant.
            lost = _find_differences(kernel_at_check, at_check)
    rebound = [
        change
        for change in changes
        if change.name == change.answer
        and "text" in change.expected
        and "text" in (change.actual or {})
    ]
    return Comparison(lost, rebound, [name for name in kernel if name not in kernel[name]])


def _describe(env: Env, names: list[str]) -> Descriptions:
    with suppress(Wrong):
        descriptions: Descriptions = ask(env, describe_answers, names)
        return descriptions
    return {}


def _is_code(descriptions: Descriptions, name: str) -> bool:
    return "code" in descriptions.get(name, {}).get(name, {})


def _find_differences(expected: Descriptions, actual: Descriptions) -> list[Difference]:
    """The first difference for each answer in `expected`. Names that it lacks are ignored."""
    differences = []
    for answer, parts in expected.items():
        for name in sorted(parts, key=lambda name: name != answer):
            part = actual.get(answer, {}).get(name)
            if not part or not _is_same_part(parts[name], part):
                differences.append(Difference(answer, name, parts[name], part))
                break
    return differences


def _is_same_part(left: dict[str, Any], right: dict[str, Any]) -> bool:
    return left.get("code") == right.get("code") and _is_close(
        left.get("value"), right.get("value")
    )


def _is_close(left: Any, right: Any) -> bool:
    left, right = (
        item.tolist() if isinstance(item, np.ndarray) else item for item in (left, right)
    )
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(_is_close, left, right))
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(_is_close(left[key], right[key]) for key in left)
    if isinstance(left, float) and isinstance(right, float):
        return bool(np.isclose(left, right, rtol=RELATIVE_TOLERANCE, atol=0, equal_nan=True))
    return bool(left == right)
