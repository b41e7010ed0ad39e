"""A generated class for an automatically graded lab, with each kind of trouble in it."""

import random

from autograder.catalogue import Answer
from autograder.course.samples import (
    ANSWERS_KEY,
    Notebook,
    encode_notebook,
    generate_class,
    insert_answers,
)

CLASS_SIZE = 20
SHARED_MISTAKE_COUNT = 4
# Wrong answers to lab 1 that its catalogue lacks, so that the review app has one to add.
UNCATALOGUED_ANSWERS = {
    "sample-uncatalogued-1": "def relu(z):\n    return np.clip(z, 0, 2)",
    "sample-uncatalogued-2": "def relu(values):\n    return np.minimum(np.maximum(values, 0), 2)",
}


def generate_demo_class(
    solved: Notebook, blank: Notebook, catalogue: list[Answer]
) -> dict[str, bytes]:
    """The uploads by file name."""
    rng = random.Random(1)
    questions = list(filter(None, (cell["metadata"].get(ANSWERS_KEY) for cell in solved["cells"])))
    endless_code = f"def {questions[0]}(*args):\n    while True:\n        pass"
    mistakes = list({answer.question: answer for answer in catalogue if not answer.right}.values())
    shared = insert_answers(solved, mistakes[:SHARED_MISTAKE_COUNT])

    def replace_answer(question: str, code: str) -> Notebook:
        return insert_answers(solved, [Answer("", question, code, right=False, hint="", line=0)])

    notebooks = {
        **dict(generate_class(solved, catalogue, CLASS_SIZE, mistaken=0.6, rng=rng)),
        **{name: replace_answer("relu", code) for name, code in UNCATALOGUED_ANSWERS.items()},
        "sample-solved": insert_answers(solved, []),
        "sample-blank": insert_answers(blank, []),
        "sample-endless-loop": replace_answer(questions[0], endless_code),
        "sample-similar-1": shared,
        "sample-similar-2": shared,
    }
    files = {f"{name}.ipynb": encode_notebook(notebook) for name, notebook in notebooks.items()}
    return files | {
        "sample-cut-short.ipynb": files["sample-solved.ipynb"][:5000],
        # Two uploads with one name, which may or may not be from one person.
        "sample-twice.ipynb": files["sample-0002.ipynb"],
        "sample-twice/lab.ipynb": files["sample-solved.ipynb"],
    }
