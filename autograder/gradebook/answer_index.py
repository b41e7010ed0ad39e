"""The features of each attempt's answers, and the pairs of similar submissions.

All of it is a cache. Each function computes only what a grading run has changed.
"""

import itertools
from collections import defaultdict

import msgspec
from sqlalchemy import delete, insert, select

from autograder.analysis.features import (
    AnswerFeatures,
    SubmissionFeatures,
    compute_features,
    normalize_answers,
)
from autograder.analysis.groups import sort_by_content
from autograder.analysis.similarity import SimilarPair, find_similar_pairs
from autograder.gradebook import schema
from autograder.gradebook.inputs import ATTEMPT_COLUMNS
from autograder.gradebook.records import Attempt, Row
from autograder.gradebook.results import load_results, load_submissions
from autograder.gradebook.store import Gradebook
from autograder.models import LabInfo, QuestionResult, Submission
from autograder.storage import compute_digest

INDEX_VERSION = "1"  # change it with the features' definition, so that stored ones are recomputed
BATCH_SIZE = 50  # submissions in memory at once
SOLUTION_ID = "solution"
FEATURE_COLUMNS = [getattr(schema.Answer, name) for name in AnswerFeatures.__struct_fields__]


class CodeIndex(msgspec.Struct):
    lab_digest: str
    # By attempt id: the digest of its submission, and the code digest of each answer.
    codes: dict[int, tuple[str, dict[str, str]]] = {}
    grams: dict[str, list[int]] = {}  # by code digest

    def add_submission(self, submission: Submission, lab: LabInfo) -> dict[str, str]:
        """Returns the code digest of each answer."""
        codes = normalize_answers(submission, lab)
        self.grams.update((code.digest, code.grams) for code in codes.values())
        return {question: code.digest for question, code in codes.items()}


def get_answers(gradebook: Gradebook, question: str, rows: list[Row]) -> dict[str, AnswerFeatures]:
    """The features of each row's answer to `question`, by student key."""
    with gradebook.transaction(write=False) as session:
        statement = select(schema.Answer.attempt_id, *FEATURE_COLUMNS).filter_by(
            question_id=gradebook.get_settings().question_ids[question]
        )
        features = {key: AnswerFeatures(*values) for key, *values in session.execute(statement)}
    return {r.key: features[r.attempt.id] for r in rows if r.attempt and r.attempt.id in features}


def get_marking_order(gradebook: Gradebook, question: str) -> list[str]:
    """The code digests of the answers to a manual `question`, with similar ones adjacent."""
    return (gradebook.get_cached("marking_order", dict[str, list[str]]) or {}).get(question, [])


def list_similar_pairs(
    gradebook: Gradebook, rows: list[Row]
) -> list[tuple[Row, Row | None, SimilarPair]]:
    """The stored pairs of current students. None stands for the released solution."""
    rows_by_id = {str(i): row for row in rows for i in row.student.member_ids if row.attempt}
    return [
        (first, rows_by_id.get(pair.second), pair)
        for pair in gradebook.get_cached("similar_pairs", list[SimilarPair]) or []
        if (first := rows_by_id.get(pair.first))
        and (rows_by_id.get(pair.second, first) is not first or pair.second == SOLUTION_ID)
    ]


def get_solution(gradebook: Gradebook) -> Submission | None:
    return gradebook.get_cached("solution", Submission)


def update_answer_index(gradebook: Gradebook, solution: Submission) -> None:
    """All three steps, for a lab whose results and rows are current."""
    settings = gradebook.get_settings()
    index = index_code(gradebook, settings.lab, settings.question_ids)
    update_answers(gradebook, index)
    update_similarity(gradebook, index, solution)


def index_code(gradebook: Gradebook, lab: LabInfo, question_ids: dict[str, int]) -> CodeIndex:
    """Parse new submissions. This is the slow step, and holds no lock while it parses."""
    parts = (
        INDEX_VERSION,
        lab.blank_code,
        lab.question_answers,
        lab.manual_questions,
        question_ids,
    )
    lab_digest = compute_digest([msgspec.json.encode(parts, order="sorted")])
    index = gradebook.get_cached("code_index", CodeIndex)
    if not index or index.lab_digest != lab_digest:
        index = CodeIndex(lab_digest)
    statement = select(*ATTEMPT_COLUMNS).filter_by(lab_id=gradebook.lab_id)
    with gradebook.transaction(write=False) as session:
        attempts = [msgspec.convert(row._asdict(), Attempt) for row in session.execute(statement)]
    outdated = [
        attempt
        for attempt in attempts
        if attempt.submission_digest not in (None, index.codes.get(attempt.id, ("",))[0])
    ]
    for batch in itertools.batched(outdated, BATCH_SIZE, strict=False):
        with gradebook.transaction(write=False) as session:
            submissions = load_submissions(session, batch, question_ids)
        for attempt in batch:
            codes = index.add_submission(submissions[attempt.id], lab)
            index.codes[attempt.id] = (attempt.submission_digest or "", codes)
    if outdated:
        gradebook.set_cached("code_index", index)
    return index


def update_answers(gradebook: Gradebook, index: CodeIndex) -> None:
    """Join `index` with the current results."""
    result = schema.AttemptResult
    statement = select(result.attempt_id, result.summary).join(schema.Attempt)
    with gradebook.transaction() as session:
        settings = gradebook.get_settings()
        versions = {
            key: compute_digest([index.lab_digest, index.codes[key][0], summary])[:16]
            for key, summary in session.execute(statement.filter_by(lab_id=gradebook.lab_id))
            if key in index.codes
        }
        old_versions = gradebook.get_cached("answer_versions", dict[int, str]) or {}
        outdated_ids = [key for key, value in versions.items() if old_versions.get(key) != value]
        for batch in itertools.batched(outdated_ids, BATCH_SIZE, strict=False):
            session.execute(delete(schema.Answer).where(schema.Answer.attempt_id.in_(batch)))
            values = [
                {"attempt_id": key, "question_id": settings.question_ids[name]}
                | msgspec.structs.asdict(features)
                for key, item in load_results(session, batch).items()
                if item.status == "graded"
                for name, features in compute_features(
                    index.codes[key][1], item.questions, settings.lab
                ).items()
                if name in settings.question_ids
            ]
            if values:
                session.connection().execute(insert(schema.Answer), values)
        if outdated_ids:
            gradebook.set_cached("answer_versions", versions)


def update_similarity(gradebook: Gradebook, index: CodeIndex, solution: Submission) -> None:
    """Find the similar pairs among the attempts that count, and the order of marking."""
    answer = schema.Answer
    features: dict[int, SubmissionFeatures] = defaultdict(dict)
    with gradebook.transaction(write=False) as session:
        settings, rows = gradebook.get_settings(), gradebook.list_rows()
        names = {question_id: name for name, question_id in settings.question_ids.items()}
        statement = select(answer.attempt_id, answer.question_id, *FEATURE_COLUMNS)
        statement = statement.where(answer.question_id.in_(names)).order_by(answer.question_id)
        for attempt_id, question_id, *values in session.execute(statement):
            features[attempt_id][names[question_id]] = AnswerFeatures(*values)
    lab = settings.lab
    # The members of a group share one attempt, and are one author here.
    student_ids = {row.attempt.id: row.student.id for row in reversed(rows) if row.attempt}
    authors = {str(i): features[key] for key, i in student_ids.items() if key in features}
    results = [QuestionResult(name, points, points, []) for name, points in lab.points.items()]
    authors[SOLUTION_ID] = compute_features(index.add_submission(solution, lab), results, lab)
    compared = {
        key: {question: (item.behaviour, item.code_digest) for question, item in answers.items()}
        for key, answers in authors.items()
    }
    digest = compute_digest([msgspec.json.encode(compared, order="sorted")])
    if digest == gradebook.get_cached("similarity_inputs", str):
        return
    pairs = find_similar_pairs(authors, index.grams)
    orders = {
        question: sort_by_content(
            {
                item[question].code_digest: index.grams.get(item[question].code_digest, [])
                for item in features.values()
                if question in item
            }
        )
        for question in lab.manual_questions
    }
    with gradebook.transaction():
        gradebook.set_cached("similar_pairs", pairs)
        gradebook.set_cached("marking_order", orders)
        gradebook.set_cached("solution", solution)
        gradebook.set_cached("similarity_inputs", digest)


def reindex_answers(gradebook: Gradebook) -> None:
    """Index every attempt again, after a change to the questions that its answers belong to."""
    settings = gradebook.get_settings()
    gradebook.set_cached("code_index", CodeIndex(lab_digest=""))
    gradebook.set_cached("answer_versions", {})
    update_answers(gradebook, index_code(gradebook, settings.lab, settings.question_ids))
