"""Convert the outcomes of test cases into results, and keep hidden inputs out of feedback."""

import msgspec

from autograder.models import CaseResult, Job, QuestionResult
from autograder.storage import compute_digest
from neuronkit.runtime.cases import Outcome

MAX_MESSAGE_LENGTH = 4000
BEHAVIOUR_LENGTH = 12
# A hidden case's own message may quote its input, or text that the notebook chose.
HIDDEN_FEEDBACK = {
    "not_attempted": "Not attempted.",
    "error": "Your code raised an error on this input.",
    "timeout": "Your code ran past its CPU time limit.",
    "crashed": "Your code ended Python, or passed a limit on memory, threads or disk.",
    "grader_error": "The grader failed on this check.",
}


def convert_public_outcomes(outcomes: list[Outcome], job: Job) -> list[CaseResult]:
    return [_create_case_result(outcome, job) for outcome in outcomes]


def create_question_result(
    name: str, public_cases: list[CaseResult], outcomes: list[Outcome], job: Job
) -> QuestionResult:
    """`public_cases` were converted before the hidden ones among `outcomes` ran."""
    hidden_cases = [_create_case_result(item, job) for item in outcomes if item.case.hidden]
    passed_cases = [outcome.case.name for outcome in outcomes if outcome.status == "passed"]
    behaviour = _compute_behaviour(outcomes) if len(passed_cases) < len(outcomes) else ""
    return QuestionResult(name, 0, 0, public_cases + hidden_cases, behaviour, passed_cases)


def _compute_behaviour(outcomes: list[Outcome]) -> str:
    summary = [
        (item.case.name, item.status, item.outputs if item.status in ("failed", "error") else None)
        for item in outcomes
    ]
    return compute_digest([msgspec.msgpack.encode(summary)])[:BEHAVIOUR_LENGTH]


def _create_case_result(outcome: Outcome, job: Job) -> CaseResult:
    case = outcome.case
    is_private = case.hidden or outcome.status == "grader_error"
    is_recorded = (
        job.record
        and outcome.status in ("failed", "error")
        and not outcome.mistake
        # Outputs of a public case go into the handout, which must hold no typed answer.
        and (case.hidden or not outcome.reads_typed_answers)
    )
    safe_feedback = outcome.advice or HIDDEN_FEEDBACK.get(outcome.status, "")
    return CaseResult(
        name=case.name,
        title=case.title,
        hidden=case.hidden,
        points=0,
        status=outcome.status,
        feedback=safe_feedback if is_private else outcome.message[:MAX_MESSAGE_LENGTH],
        detail=outcome.message[-MAX_MESSAGE_LENGTH:] if is_private else "",
        mistake=outcome.mistake,
        hint=outcome.hint,
        outputs=outcome.outputs if is_recorded else None,
    )
