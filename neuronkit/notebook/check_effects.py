"""The changes that public checks make to values in the kernel, such as by `stack.pop()`.

A runner runs no check until the notebook has ended, so such a change is not a lost value.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from neuronkit.runtime.answer_descriptions import Part, describe_answers, is_same_part
from neuronkit.runtime.rpc import Namespace

# By name: its value before consecutive checks changed it, and then after each of them.
VALUE_HISTORIES: dict[str, list[Part]] = {}


@contextmanager
def record_check_effects(namespace: Namespace, answers: list[str]) -> Iterator[None]:
    old_parts = _describe_parts(namespace, answers)
    yield
    for name, new_part in _describe_parts(namespace, answers).items():
        if (old_part := old_parts.get(name)) and not is_same_part(old_part, new_part):
            history = VALUE_HISTORIES.get(name)
            if not (history and is_same_part(history[-1], old_part)):
                history = [old_part]
            VALUE_HISTORIES[name] = [*history, new_part]


def is_check_effect(name: str, old_part: Part | None, new_part: Part) -> bool:
    """Whether checks alone changed `name` from `old_part` to `new_part`."""
    history = VALUE_HISTORIES.get(name, [])
    return any(
        is_same_part(later_part, new_part)
        for index, part in enumerate(history)
        if is_same_part(part, old_part)
        for later_part in history[index + 1 :]
    )


def _describe_parts(namespace: Namespace, answers: list[str]) -> dict[str, Part]:
    with suppress(Exception):  # a description must not fail a check
        descriptions = describe_answers(namespace, answers).values()
        return {name: part for parts in descriptions for name, part in parts.items()}
    return {}
