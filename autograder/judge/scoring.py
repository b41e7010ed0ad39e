"""Turn passed cases into points. Nothing else in the judge reads a lab's points."""

import math

from msgspec.structs import replace

from autograder.models import LabInfo, QuestionResult, Result


def rescore_result(result: Result, lab: LabInfo) -> Result:
    """`result` as the judge would give it under the points of `lab`."""
    return replace(result, questions=[score_question([item], lab) for item in result.questions])


def score_question(versions: list[QuestionResult], lab: LabInfo) -> QuestionResult:
    """The best of one question's results, with the others that differ as its `alternatives`."""
    distinct: dict[tuple[str, ...], QuestionResult] = {}
    for version in versions:
        for item in (version, *version.alternatives):
            distinct.setdefault(tuple(item.passed_cases), _apply_points(item, lab))
    best, *others = sorted(
        distinct.values(),
        key=lambda item: (-item.score, -len(item.passed_cases), item.passed_cases),
    )
    return replace(best, alternatives=others)


def _apply_points(question: QuestionResult, lab: LabInfo) -> QuestionResult:
    case_points, max_score = lab.case_points[question.name], lab.points[question.name]
    if case_points.keys() <= set(question.passed_cases):
        score = max_score
    elif question.name in lab.all_or_nothing:
        score = 0
    else:
        score = math.fsum(case_points[name] for name in question.passed_cases)
    cases = [replace(case, points=case_points[case.name]) for case in question.cases]
    return replace(question, score=score, max_score=max_score, cases=cases, alternatives=[])
