"""The stored features of each submission's answers, and the pairs of similar submissions.

All of it is a cache: `update_answer_index` computes only what a grading run has changed.
"""

import itertools

import msgspec

from autograder.analysis.features import (
    AnswerFeatures,
    SubmissionFeatures,
    compute_features,
    normalize_answers,
)
from autograder.analysis.groups import sort_by_content
from autograder.analysis.similarity import SimilarPair, find_similar_pairs
from autograder.gradebook.records import Row
from autograder.gradebook.store import Gradebook
from autograder.models import LabInfo, QuestionResult, Submission
from autograder.storage import compute_digest

INDEX_VERSION = "1"  # change it with the features' definition, so that stored ones are recomputed
BATCH_SIZE = 50  # submissions in memory at once
SOLUTION_ID = "solution"


class _IndexState(msgspec.Struct):
    lab_digest: str
    result_digests: dict[str, str] = {}  # of each indexed submission, by its digest
    class_digest: str = ""  # of the submissions that counted when the pairs were found


def get_answers(gradebook: Gradebook, question: str, rows: list[Row]) -> dict[str, AnswerFeatures]:
    """The features of each row's answer to `question`, by student key."""
    features = _load_features(gradebook, question)
    return {
        row.key: features[row.attempt.submission_digest]
        for row in rows
        if row.attempt and row.attempt.submission_digest in features
    }


def get_marking_order(gradebook: Gradebook, question: str) -> list[str]:
    """The code digests of the answers to a manual `question`, with similar ones adjacent."""
    return gradebook.get_document(f"marking_order:{question}", list[str]) or []


def list_similar_pairs(
    gradebook: Gradebook, rows: list[Row]
) -> list[tuple[Row, Row | None, SimilarPair]]:
    """The stored pairs of current students. None stands for the released solution."""
    rows_by_id = {str(row.student.id): row for row in rows}
    return [
        (rows_by_id[pair.first], rows_by_id.get(pair.second), pair)
        for pair in gradebook.get_document("similar_pairs", list[SimilarPair]) or []
        if pair.first in rows_by_id and (pair.second in rows_by_id or pair.second == SOLUTION_ID)
    ]


def get_solution(gradebook: Gradebook) -> Submission | None:
    return gradebook.get_document("solution", Submission)


def _load_features(gradebook: Gradebook, question: str) -> dict[str, AnswerFeatures]:
    return gradebook.get_document(f"answers:{question}", dict[str, AnswerFeatures]) or {}


def update_answer_index(gradebook: Gradebook, solution: Submission) -> None:
    """Index the current results of all attempts, and find similar pairs among those that count."""
    settings, rows = gradebook.get_settings(), gradebook.list_rows()
    lab = settings.lab
    result_digests = {
        digest: summary.digest
        for digest, summary in gradebook.get_summaries(settings.build).items()
        if summary.status == "graded"
    }
    # The members of a group share one attempt, and are one author here.
    first_rows = {row.attempt.id: row for row in reversed(rows) if row.attempt}
    counted = {
        str(row.student.id): row.attempt.submission_digest
        for row in first_rows.values()
        if row.attempt and row.attempt.submission_digest in result_digests
    }
    lab_parts = (INDEX_VERSION, lab.blank_code, lab.question_answers, lab.manual_blocks)
    state = _IndexState(
        compute_digest([msgspec.json.encode(lab_parts)]),
        result_digests,
        compute_digest([msgspec.json.encode(counted)]),
    )
    old_state = gradebook.get_document("answer_index", _IndexState)
    if state == old_state:
        return
    is_reusable = old_state and old_state.lab_digest == state.lab_digest
    indexed = old_state.result_digests if old_state and is_reusable else {}
    features: dict[str, SubmissionFeatures] = {key: {} for key in indexed.keys() & result_digests}
    for question in lab.points:
        for digest, answer in _load_features(gradebook, question).items():
            if digest in features:
                features[digest][question] = answer
    grams = gradebook.get_document("answer_grams", dict[str, list[int]]) or {}
    outdated = [key for key, digest in result_digests.items() if indexed.get(key) != digest]
    for batch in itertools.batched(outdated, BATCH_SIZE, strict=False):
        # A new result of an indexed submission does not need its code parsed again.
        submissions = gradebook.get_submissions(key for key in batch if key not in features)
        for digest, result in gradebook.get_results(batch).items():
            if digest in submissions:
                codes = _index_code(submissions[digest], lab, grams)
            elif digest in features:
                codes = {question: item.code_digest for question, item in features[digest].items()}
            else:
                continue  # format 1 did not store code
            features[digest] = compute_features(codes, result.questions, lab)
    authors = {student_id: features.get(digest, {}) for student_id, digest in counted.items()}
    results = [QuestionResult(name, points, points, []) for name, points in lab.points.items()]
    authors[SOLUTION_ID] = compute_features(_index_code(solution, lab, grams), results, lab)
    authors_digest = _compute_authors_digest(authors)
    pairs = None
    if not is_reusable or authors_digest != gradebook.get_document("similarity_inputs", str):
        pairs = find_similar_pairs(authors, grams)

    with gradebook.transaction():
        for question in lab.points:
            answers = {key: item[question] for key, item in features.items() if question in item}
            gradebook.set_document(f"answers:{question}", answers)
            if question in lab.manual_questions:
                words = {
                    answer.code_digest: grams.get(answer.code_digest, [])
                    for answer in answers.values()
                }
                gradebook.set_document(f"marking_order:{question}", sort_by_content(words))
        gradebook.set_document("answer_grams", grams)
        if pairs is not None:
            gradebook.set_document("similar_pairs", pairs)
            gradebook.set_document("similarity_inputs", authors_digest)
        gradebook.set_document("solution", solution)
        gradebook.set_document("answer_index", state)


def _compute_authors_digest(authors: dict[str, SubmissionFeatures]) -> str:
    """Covers what similarity compares, which excludes scores and hints."""
    inputs = {
        key: {question: (item.behaviour, item.code_digest) for question, item in answers.items()}
        for key, answers in authors.items()
    }
    return compute_digest([msgspec.json.encode(inputs, order="sorted")])


def _index_code(
    submission: Submission, lab: LabInfo, grams: dict[str, list[int]]
) -> dict[str, str]:
    """The code digest of each answer in `submission`. Adds the answers' n-grams to `grams`."""
    codes = normalize_answers(submission, lab)
    grams.update((code.digest, code.grams) for code in codes.values())
    return {question: code.digest for question, code in codes.items()}
