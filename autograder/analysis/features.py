"""What grouping and similarity need to know about one submission."""

from collections.abc import Iterable, Mapping

import msgspec

from autograder.analysis.answers import extract_answers
from autograder.analysis.normalization import (
    CodeFeatures,
    compute_code_features,
    compute_text_features,
)
from autograder.models import LabInfo, QuestionResult, Submission

FULL_MARKS, NOT_ATTEMPTED, MANUAL = "full-marks", "not-attempted", "manual"


class AnswerFeatures(msgspec.Struct, frozen=True, array_like=True):
    behaviour: str  # equal for answers that the tests cannot tell apart, or with the same mistakes
    code_digest: str  # "" if no code or text of the student's own was found
    score: float
    hint: str


type SubmissionFeatures = dict[str, AnswerFeatures]  # by question


def normalize_answers(submission: Submission, lab: LabInfo) -> dict[str, CodeFeatures]:
    """The normalized code or text of each question that `submission` answers."""
    codes = {
        question: compute_code_features(answer.source, tuple(lab.question_answers[question]))
        for question, answer in extract_answers(submission.cells, lab).items()
        if question not in lab.manual_questions
    }
    return codes | {
        question: compute_text_features(answer)
        for question, answer in submission.manual_answers.items()
        if answer.text or answer.images
    }


def compute_features(
    code_digests: Mapping[str, str], results: Iterable[QuestionResult], lab: LabInfo
) -> SubmissionFeatures:
    """Join the digests from `normalize_answers` with the automatic `results`."""
    features = {
        result.name: AnswerFeatures(
            _classify_behaviour(result),
            code_digests.get(result.name, ""),
            result.score,
            _select_hint(result),
        )
        for result in results
    }
    for question in lab.manual_questions:
        digest = code_digests.get(question, "")
        features[question] = AnswerFeatures(MANUAL if digest else NOT_ATTEMPTED, digest, 0, "")
    return features


def _classify_behaviour(result: QuestionResult) -> str:
    if result.score >= result.max_score:
        return FULL_MARKS
    if all(case.status == "not_attempted" for case in result.cases):
        return NOT_ATTEMPTED
    failed = [case for case in result.cases if case.status != "passed" and case.points]
    if failed and all(case.mistake for case in failed):  # its outputs may depend on the variant
        names = "+".join(sorted({case.mistake for case in failed}))
        return f"{names}@{result.score / result.max_score:.0%}"
    return result.behaviour


def _select_hint(result: QuestionResult) -> str:
    """The hint of a catalogued mistake if there is one, else the first general hint."""
    hinted = sorted((case for case in result.cases if case.hint), key=lambda c: not c.mistake)
    return hinted[0].hint if hinted else ""
