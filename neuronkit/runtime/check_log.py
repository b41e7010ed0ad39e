"""The notebook's calls of `grader.check`, and the one at which a run is cut off."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from neuronkit.runtime.answer_descriptions import Descriptions, describe_answers, find_changes
from neuronkit.runtime.rpc import Namespace


class Cutoff(NamedTuple):
    question: str
    check_count: int  # the run ends within this call of `grader.check(question)`, counting from 1


class CutoffReached(BaseException):
    """Not an Exception, so that a student's `except Exception` does not catch it."""


class SkippedCheck:
    """The result of a check under a grader. It is not None, so it enters `Out` as in a kernel."""


@dataclass
class CheckLog:
    """It refers to no value of the notebook, so it keeps none from being freed."""

    question_answers: Mapping[str, list[str]] = field(default_factory=dict)  # by question
    cutoff: Cutoff | None = None
    counts: Counter[str] = field(default_factory=Counter)
    new_names: dict[str, str] = field(default_factory=dict)  # of renamed questions, by old name
    descriptions: dict[str, Descriptions] = field(default_factory=dict)  # at the last check
    recent_questions: set[str] = field(default_factory=set)  # checked since the session cleared it

    @property
    def is_cut_off(self) -> bool:
        return bool(self.cutoff and self.counts[self.cutoff.question] >= self.cutoff.check_count)


# A process runs one notebook, and `Grader` objects come and go within it.
CHECK_LOG = CheckLog()


def record_check(question: str, namespace: Namespace) -> SkippedCheck:
    """Raises CutoffReached if the run is to end here."""
    if question not in CHECK_LOG.question_answers:
        question = _find_renamed_question(question, namespace)
    CHECK_LOG.counts[question] += 1
    CHECK_LOG.recent_questions.add(question)
    if CHECK_LOG.is_cut_off:
        raise CutoffReached
    if not CHECK_LOG.cutoff and (names := CHECK_LOG.question_answers.get(question)):
        with suppress(Exception):  # a description only explains a result, so it must not fail one
            CHECK_LOG.descriptions[question] = describe_answers(namespace, names)
    return SkippedCheck()


def _find_renamed_question(old_name: str, namespace: Namespace) -> str:
    """The unchecked question whose answer was defined last, or else `old_name`."""
    if old_name not in CHECK_LOG.new_names:
        questions = {
            answer: question
            for question, answers in reversed([*CHECK_LOG.question_answers.items()])
            if not CHECK_LOG.counts[question]
            for answer in answers
        }
        if not (defined_answers := [name for name in [*namespace] if name in questions]):
            return old_name
        CHECK_LOG.new_names[old_name] = questions[defined_answers[-1]]
    return CHECK_LOG.new_names[old_name]


# The probes, which run beside the notebook.


def get_descriptions_at_check(_: Namespace, question: str) -> Descriptions:
    return CHECK_LOG.descriptions.get(question, {})


def find_changes_since_checks(namespace: Namespace) -> dict[str, object]:
    """By question, for those whose answers may differ between their last check and now."""
    changes = {
        question: find_changes(at_check, describe_answers(namespace, answers))
        for question, at_check in CHECK_LOG.descriptions.items()
        if (answers := CHECK_LOG.question_answers[question])
    }
    return {question: change for question, change in changes.items() if change}
