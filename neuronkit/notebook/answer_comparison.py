"""Compare one question's answers in the kernel with the two versions that a grader would see."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from neuronkit.notebook.check_effects import is_check_effect
from neuronkit.runtime.answer_descriptions import Descriptions, describe_answers, is_same_part
from neuronkit.runtime.check_log import get_descriptions_at_check
from neuronkit.runtime.remote_notebook import RemoteNotebook
from neuronkit.runtime.rpc import Env, Namespace, Wrong, ask


@dataclass(frozen=True)
class Difference:
    answer: str
    name: str  # the answer itself, or a global that it reads
    expected: dict[str, Any]
    actual: dict[str, Any] | None  # None if the name is undefined, or is not a plain value


@dataclass(frozen=True)
class Comparison:
    lost: list[Difference]  # expected is what the student saw, and no version holds it
    rebound: list[Difference]  # expected is the typed value at the check, actual that at the end
    opaque_answers: list[str]  # defined in the kernel, but neither code nor a plain value


def compare_answers(
    question: str, names: list[str], namespace: Namespace, notebook: RemoteNotebook
) -> Comparison:
    view = notebook.create_view()
    kernel = _describe(namespace, describe_answers, names)
    kernel_at_check = _describe(namespace, get_descriptions_at_check, question)
    at_end = _describe(view, describe_answers, names)
    at_check = _describe(view, get_descriptions_at_check, question) or at_end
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


def _describe(env: Env, probe: Callable[..., Descriptions], argument: object) -> Descriptions:
    """Without the parts that are neither code nor a typed value."""
    with suppress(Wrong):
        return {
            answer: {name: part for name, part in parts.items() if part}
            for answer, parts in ask(env, probe, argument).items()
        }
    return {}


def _is_code(descriptions: Descriptions, name: str) -> bool:
    return "code" in descriptions.get(name, {}).get(name, {})


def _find_differences(expected: Descriptions, actual: Descriptions) -> list[Difference]:
    """The first difference for each answer in `expected`. Names that it lacks are ignored."""
    differences = []
    for answer, parts in expected.items():
        for name in sorted(parts, key=lambda name: name != answer):
            part = actual.get(answer, {}).get(name)
            if not (is_same_part(parts[name], part) or is_check_effect(name, part, parts[name])):
                differences.append(Difference(answer, name, parts[name], part))
                break
    return differences
