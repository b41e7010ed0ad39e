"""Reuse a result from an earlier build of a lab: rescore it, and rerun only what changed."""

from msgspec.structs import replace

from autograder.gradebook.points import round_points
from autograder.models import LabInfo, QuestionResult, Result, Submission


def list_changed_questions(old_lab: LabInfo, lab: LabInfo) -> list[str] | None:
    """The automatic questions of `lab` whose cases may differ. None means the whole notebook."""
    if _get_runner_inputs(old_lab) != _get_runner_inputs(lab):
        return None
    names = _list_automatic_questions(lab)
    changed = [
        name
        for name in names
        if name not in lab.question_digests
        or lab.question_digests[name] != old_lab.question_digests.get(name)
    ]
    return None if changed == names else changed


def _get_runner_inputs(lab: LabInfo) -> tuple[object, ...]:
    has_student_id = "student_id" in lab.answers[lab.name]
    return lab.limits, lab.cell_prelude, lab.requirements, has_student_id


def _list_automatic_questions(lab: LabInfo) -> list[str]:
    return [name for name in lab.points if name not in lab.manual_questions]


def is_reusable(result: Result, submission: Submission, lab: LabInfo, changed: list[str]) -> bool:
    """Whether `result` holds for the questions that are not in `changed`."""
    if result.status != "graded":
        return False
    names = [question.name for question in result.questions]
    if not changed and names == _list_automatic_questions(lab):
        return True
    # A note or a flag does not say which question it came from.
    is_separable = result.notes == submission.notes and not result.flags
    return is_separable and not any(case.status == "not_run" for case in result.cases)


def merge_results(old_result: Result, new_result: Result | None, lab: LabInfo) -> Result:
    """The questions of `new_result`, and the others from `old_result` on the points of `lab`."""
    if new_result and new_result.status != "graded":
        return new_result
    old_questions = {question.name: question for question in old_result.questions}
    new_questions = {q.name: q for q in new_result.questions} if new_result else {}
    questions = [
        new_questions.get(name) or _rescore_question(old_questions[name], lab)
        for name in _list_automatic_questions(lab)
    ]
    return replace(new_result or old_result, questions=questions)


def _rescore_question(question: QuestionResult, lab: LabInfo) -> QuestionResult:
    case_points, max_score = lab.case_points[question.name], lab.points[question.name]
    passed_names = set(question.passed_cases)
    if passed_names >= case_points.keys():
        score = max_score
    elif question.name in lab.all_or_nothing:
        score = 0
    else:
        score = sum(points for name, points in case_points.items() if name in passed_names)
    cases = [replace(case, points=case_points.get(case.name, 0)) for case in question.cases]
    return replace(question, score=round_points(score), max_score=max_score, cases=cases)
