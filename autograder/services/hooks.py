"""The steps between a grading run and its exports: answer groups, their rules, and similarity."""

from collections.abc import Callable
from pathlib import Path

from autograder.course.paths import get_packaged_course_root
from autograder.gradebook.answer_index import list_similar_pairs, update_answer_index
from autograder.gradebook.group_rules import apply_rules
from autograder.gradebook.points import format_score
from autograder.gradebook.store import Gradebook
from autograder.intake.parsing import read_notebook
from autograder.intake.platforms.spreadsheet import encode_csv
from autograder.models import Submission
from autograder.storage import write_if_changed

SIMILARITY_NAME = "similarity.csv"


def index_answers(gradebook: Gradebook) -> None:
    settings = gradebook.get_settings()
    root = Path(settings.course_root) if settings.course_root else get_packaged_course_root()
    path = root / "solutions" / f"{settings.lab.name}.ipynb"
    cells = read_notebook(path.name, path.read_bytes()).cells if path.is_file() else []
    update_answer_index(gradebook, Submission(path.name, cells))


def write_similarity_csv(gradebook: Gradebook) -> None:
    table = [
        [
            first.key,
            second.key if second else "(released solution)",
            format_score(pair.score),
            "; ".join(f"{question}: {text}" for question, text in pair.evidence.items()),
        ]
        for first, second, pair in list_similar_pairs(gradebook, gradebook.list_rows())
    ]
    header = ["student_a", "student_b", "score", "evidence"]
    write_if_changed(gradebook.directory / SIMILARITY_NAME, encode_csv([header, *table]))


# In a dry run these get a temporary copy of the gradebook, so they write only to its directory.
POST_GRADING_HOOKS: tuple[Callable[[Gradebook], None], ...] = (
    index_answers,
    apply_rules,
    write_similarity_csv,
)
