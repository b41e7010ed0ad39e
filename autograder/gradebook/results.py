"""Store and read each attempt's submission and automatic result."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping

import msgspec
from msgspec.structs import replace
from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from autograder.gradebook import schema
from autograder.gradebook.database import compress_record, decompress_record
from autograder.gradebook.records import Attempt, Flag, Mistake, ResultSummary
from autograder.models import LabInfo, QuestionResult, Result, Submission
from autograder.storage import compute_digest

SUMMARY_DECODER = msgspec.json.Decoder(ResultSummary)


def save_results(session: Session, results: Mapping[int, tuple[str, Result]]) -> None:
    """`results` has the version and result of attempts, by id. Call `refresh_rows` afterwards."""
    values = [
        {
            "attempt_id": attempt_id,
            "version": version,
            "summary": msgspec.json.encode(summarize_result(result)),
            "data": compress_record(result),
        }
        for attempt_id, (version, result) in results.items()
    ]
    if values:
        session.execute(insert(schema.AttemptResult).prefix_with("OR REPLACE"), values)


def load_results(session: Session, attempt_ids: Collection[int]) -> dict[int, Result]:
    table = schema.AttemptResult
    statement = select(table.attempt_id, table.data).where(table.attempt_id.in_(attempt_ids))
    return {key: decompress_record(data, Result) for key, data in session.execute(statement)}


def load_stored_submissions(session: Session, digests: Collection[str]) -> dict[str, Submission]:
    table = schema.Submission
    statement = select(table.digest, table.data).where(table.digest.in_(digests))
    return {key: decompress_record(data, Submission) for key, data in session.execute(statement)}


def load_submissions(
    session: Session, attempts: Iterable[Attempt], question_ids: Mapping[str, int]
) -> dict[int, Submission]:
    """By attempt id, with the manual answers under the names that `question_ids` gives them."""
    digests = {attempt.id: attempt for attempt in attempts if attempt.submission_digest}
    stored = load_stored_submissions(session, {a.submission_digest or "" for a in digests.values()})
    names = {question_id: name for name, question_id in question_ids.items()}
    submissions = {}
    for attempt in digests.values():
        submission = stored[attempt.submission_digest or ""]
        answers = {
            names[question_id]: answer
            for name, answer in submission.manual_answers.items()
            if (question_id := attempt.extracted_questions.get(name, 0)) in names
        }
        submissions[attempt.id] = replace(submission, manual_answers=answers)
    return submissions


def scale_fixed_result(result: Result, lab: LabInfo) -> Result:
    """`result` on the points of `lab`. Its code is not stored, so its tests cannot run again."""
    if result.status != "graded":
        return result
    questions = {question.name: question for question in result.questions}
    names = [name for name in lab.points if name not in lab.manual_questions]
    if any(lab.points[n] and not (n in questions and questions[n].max_score) for n in names):
        maximum = math.fsum(question.max_score for question in result.questions)
        return Result(
            "unreadable",
            f"An earlier release gave this {result.score:g} of {maximum:g}, and did not store its "
            "code. The lab's questions have changed since: grade the upload again.",
        )
    scaled = []
    for question in (questions[name] for name in names if name in questions):
        max_score = lab.points[question.name]
        ratio = max_score / (question.max_score or 1)
        cases = [replace(case, points=case.points * ratio) for case in question.cases]
        score = max_score * (question.score / (question.max_score or 1))
        scaled.append(replace(question, score=score, max_score=max_score, cases=cases))
    flag = "Graded with an earlier build, and its code is not stored. Grade its upload again."
    return replace(result, questions=scaled, flags=[*result.flags, flag])


def summarize_result(result: Result) -> ResultSummary:
    questions = result.questions if result.status == "graded" else []
    return ResultSummary(
        status=result.status,
        digest=compute_digest([msgspec.msgpack.encode(result)])[:16],
        question_scores={question.name: question.score for question in questions},
        mistakes=[mistake for question in questions for mistake in _list_mistakes(question)],
        typed_id=result.typed_id,
        flags=list(_generate_result_flags(result)),
    )


def _list_mistakes(question: QuestionResult) -> list[Mistake]:
    """The catalogued mistakes of a question that lost marks, or else its first general hint."""
    cases = question.cases if question.score < question.max_score else []
    hinted = list(dict.fromkeys(Mistake(question.name, c.mistake, c.hint) for c in cases if c.hint))
    return [mistake for mistake in hinted if mistake.name] or hinted[:1]


def _generate_result_flags(result: Result) -> Iterator[Flag]:
    if result.status == "grader_error":
        cause = result.detail.strip().rpartition("\n")[2] or result.reason
        yield Flag("no_score", f"The grader failed: {cause}")
    elif result.status != "graded":
        yield Flag("no_score", result.reason)
    elif any(case.status == "not_run" for case in result.cases):
        yield Flag("result", "Some checks did not run, because the notebook used up its time.")
    elif result.score == 0 and any(question.max_score for question in result.questions):
        is_blank = all(case.status == "not_attempted" for case in result.cases)
        text = "Nothing was attempted. Is this the right file?" if is_blank else "No marks at all."
        yield Flag("result", text)
    for text in (*result.notes, *result.flags):
        yield Flag("result", text)
