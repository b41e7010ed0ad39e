"""The term's page, and each lab's class page."""

from collections.abc import Callable, Sequence

from flask import Blueprint, render_template, request

from autograder.gradebook.answer_index import list_similar_pairs
from autograder.gradebook.records import Row
from autograder.gradebook.term import TermRow
from autograder.intake.people import normalize_text
from autograder.reports.pages import create_search_text
from autograder.reports.statistics import compute_statistics
from autograder.services.term import compute_term, describe_stale_lab, summarize_labs
from autograder.web.context import get_gradebook, get_workspace, paginate

STUDENTS_PER_PAGE = 100
FLAGGED_PER_PAGE = 20
MISCONCEPTIONS_PER_PAGE = 15
blueprint = Blueprint("overview", __name__)


def _filter_by_query[T](items: Sequence[T], get_text: Callable[[T], str]) -> Sequence[T]:
    """The `items` whose text has every word of `?q=`, in any order and ignoring accents."""
    if not (words := normalize_text(request.args.get("q", "")).split()):
        return items
    return [item for item in items if all(map(get_text(item).__contains__, words))]


@blueprint.get("/")
def show_term() -> str:
    def get_text(term_row: TermRow) -> str:
        person, statuses = term_row.person, (item.status for item in term_row.scores.values())
        values = (term_row.key, person.name, person.sid, person.email, term_row.section, *statuses)
        return normalize_text(" ".join(values))

    gradebooks = list(get_workspace().gradebooks.values())
    term = compute_term(gradebooks)
    return render_template(
        "term.html",
        term=term,
        warnings=[*map(describe_stale_lab, term.stale_labs), *term.warnings],
        summaries=summarize_labs(gradebooks),
        page=paginate(_filter_by_query(term.rows, get_text), STUDENTS_PER_PAGE),
    )


@blueprint.get("/labs/<lab>/")
def show_class(lab: str) -> str:
    gradebook = get_gradebook(lab)
    settings, rows = gradebook.get_settings(), gradebook.list_rows()
    statistics = compute_statistics(settings, rows)
    listed = _filter_by_query(rows, create_search_text)
    if column := request.args.get("sort"):
        listed = sorted(listed, key=lambda row: _get_sort_value(row, column))
    flagged = paginate(statistics.flagged_rows, FLAGGED_PER_PAGE, "flagged")
    return render_template(
        "class.html",
        lab=settings.lab,
        max_score=settings.max_score,
        rows=rows,
        statistics=statistics,
        flagged=flagged,
        details={item.row.key: item for item in gradebook.list_details(flagged.items)},
        misconceptions=paginate(statistics.misconceptions, MISCONCEPTIONS_PER_PAGE, "mistakes"),
        pair_count=len(list_similar_pairs(gradebook, rows)),
        page=paginate(listed, STUDENTS_PER_PAGE),
    )


def _get_sort_value(row: Row, column: str) -> float:
    """`column` is a question, or anything else for the total. Rows with no score come first."""
    score = row.question_scores.get(column, row.score)
    return -1 if score is None else score
