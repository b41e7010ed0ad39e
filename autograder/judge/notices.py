"""Notes for the student and flags for staff about how a result came about. Neither is a score."""

from collections.abc import Iterator

from autograder.judge.full_run import AnswerChange, Run
from autograder.models import QuestionResult
from neuronkit.runtime.rpc import FATAL_FAILURES
from neuronkit.runtime.session import REFUSAL_PHRASES

MAX_LISTED_COUNT = 5
# These limits raise an exception in the notebook, and do not end its runner.
LIMIT_PHRASES = (
    "MemoryError",
    "File too large",
    "Too many open files",
    "can't start new thread",
    "The result is larger than",
    *REFUSAL_PHRASES,
)
# These occur in the message of a call that a limit other than `call_seconds` has ended.
FATAL_LIMIT_PHRASES = ("code used more than", "code wrote more than", "code started more than")


def describe_change(question: str, change: AnswerChange) -> str:
    subject = ", ".join(f"`{name}`" for name in change.names[:MAX_LISTED_COUNT]) or "A value"
    return (
        f"{subject} changed after the check of `{question}`. The question was graded as it stood "
        "at that check and at the end of the notebook, and the better score counts."
    )


def generate_value_flags(change: AnswerChange) -> Iterator[str]:
    for name, at_check, at_end in change.values[:MAX_LISTED_COUNT]:
        yield (
            f"`{name}` has two values: {at_check} at a check, and {at_end} at the end of the "
            "notebook. The better one counts."
        )


def generate_limit_flags(results: dict[str, list[QuestionResult]], run: Run) -> Iterator[str]:
    """`results` has each question's versions. `run` is the last one that ran to the end."""
    failed_names = []
    for name, versions in results.items():
        if any(len(version.passed_cases) == len(version.cases) for version in versions):
            continue
        failed_names.append(f"`{name}`")
        for case in (case for version in versions for case in version.cases):
            message = case.detail or case.feedback
            if case.status in FATAL_FAILURES or (case.status != "passed" and _names_limit(message)):
                phrases = (*LIMIT_PHRASES, *FATAL_LIMIT_PHRASES)
                causes = (
                    line.strip() for line in message.split("\n") if _names_limit(line, phrases)
                )
                cause = next(causes, case.status)
                yield f"`{name}` lost marks to a limit of the grader, in {case.name}: {cause}"
                break
    skipped_lines = {(step.cell, step.line) for step in run.skipped_steps}
    raised_lines = {(item.cell, item.line) for item in run.report.errors if _names_limit(item.text)}
    if failed_names and (lines := sorted(skipped_lines | raised_lines)):
        locations = "; ".join(f"cell {c}, line {line}" for c, line in lines[:MAX_LISTED_COUNT])
        yield (
            f"A limit of the grader stopped {locations}. That may have cost marks in "
            f"{', '.join(failed_names)}."
        )


def _names_limit(text: str, phrases: tuple[str, ...] = LIMIT_PHRASES) -> bool:
    return any(phrase in text for phrase in phrases)
