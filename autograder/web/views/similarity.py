"""The list of similar submissions, and one pair side by side."""

from flask import Blueprint, abort, render_template

from autograder.analysis.answers import extract_answers
from autograder.gradebook.answer_index import get_solution, list_similar_pairs
from autograder.gradebook.records import Row
from autograder.gradebook.store import Gradebook
from autograder.web.context import get_gradebook, paginate

PAIRS_PER_PAGE = 50
blueprint = Blueprint("similarity", __name__, url_prefix="/labs/<lab>/similarity")


@blueprint.get("/")
def show_pairs(lab: str) -> str:
    gradebook = get_gradebook(lab)
    page = paginate(list_similar_pairs(gradebook, gradebook.list_rows()), PAIRS_PER_PAGE)
    return render_template("pairs.html", lab=gradebook.get_settings().lab, page=page)


@blueprint.get("/<first_id>/<second_id>")
def show_pair(lab: str, first_id: str, second_id: str) -> str:
    gradebook = get_gradebook(lab)
    for first, second, pair in list_similar_pairs(gradebook, gradebook.list_rows()):
        if (pair.first, pair.second) == (first_id, second_id):
            return render_template(
                "pair.html",
                lab=gradebook.get_settings().lab,
                pair=pair,
                sides=[(row, _load_answer_texts(gradebook, row)) for row in (first, second)],
            )
    abort(404, "This pair is not listed. The class may have been regraded.")


def _load_answer_texts(gradebook: Gradebook, row: Row | None) -> dict[str, str]:
    """By question, the code or text of `row`, or of the released solution if it is None."""
    submission = gradebook.get_submission(row.attempt) if row else get_solution(gradebook)
    if submission is None:
        return {}
    answers = extract_answers(submission.cells, gradebook.get_settings().lab)
    return {question: answer.source for question, answer in answers.items()} | {
        question: answer.text for question, answer in submission.manual_answers.items()
    }
