"""Generated submissions: the solved notebook with some of the catalogue's answers put in."""

import json
import random
import re
import runpy
import traceback
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from autograder.catalogue import Answer
from autograder.errors import UserError

Notebook = dict[str, Any]
ANSWERS_KEY = "answers"  # in the metadata of a question's last answer cell
EXAMPLE_ID = '"example-id"'
CATALOGUE_PATH = "solutions/mistakes/{}.py"
ENTRY_NAME = re.compile(r"^def (\w+)", re.MULTILINE)
LABEL = "*A generated sample submission. No student wrote it.*"


def load_catalogue(course_root: Path, lab: str) -> list[Answer]:
    """Raises UserError if the file raises an exception, or defines two entries of one name."""
    name = CATALOGUE_PATH.format(lab)
    if not (path := course_root / name).is_file():
        return []
    try:
        names = runpy.run_path(str(path))
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(path)]
        line = lines[-1] if lines else getattr(error, "lineno", 1)
        raise UserError(f"{name}:{line}: {type(error).__name__}: {error}") from None
    answers = [value for value in names.values() if isinstance(value, Answer)]
    entry_names = ENTRY_NAME.findall(path.read_text(encoding="utf-8-sig"))
    for answer in answers:
        if entry_names.count(answer.name) > 1:
            text = "is defined twice, so the first is lost. Rename one"
            raise UserError(format_catalogue_error(lab, answer, text))
    return answers


def format_catalogue_error(lab: str, answer: Answer, text: str) -> str:
    return f"{CATALOGUE_PATH.format(lab)}:{answer.line}: `{answer.name}` {text}"


def encode_notebook(notebook: Notebook) -> bytes:
    return (json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False) + "\n").encode()


def get_code_sources(notebook: Notebook) -> list[str]:
    return ["".join(cell["source"]) for cell in notebook["cells"] if cell["cell_type"] == "code"]


def insert_answers(solved: Notebook, answers: Iterable[Answer], student_id: str = "") -> Notebook:
    added = {answer.question: f"\n\n{answer.code}" for answer in answers}
    cells = [{"cell_type": "markdown", "id": "label", "metadata": {}, "source": LABEL}]
    for cell in solved["cells"]:
        source = "".join(cell["source"]) + added.get(cell["metadata"].get(ANSWERS_KEY), "")
        if student_id:
            source = source.replace(EXAMPLE_ID, json.dumps(student_id))
        cells.append(cell | {"source": source})
    return solved | {"cells": cells}


def generate_class(
    solved: Notebook, catalogue: list[Answer], size: int, mistaken: float, rng: random.Random
) -> Iterator[tuple[str, Notebook]]:
    """Notebooks that all differ, of which the fraction `mistaken` has one to three mistakes."""
    alternatives = [answer for answer in catalogue if answer.right]
    mistakes = [answer for answer in catalogue if not answer.right]
    rng.shuffle(mistakes)
    weights = [1 / rank for rank in range(1, len(mistakes) + 1)]  # a few mistakes are common
    for index in range(size):
        name = f"sample-{index + 1:04}"
        answers = rng.sample(alternatives, min(len(alternatives), 3))
        if mistakes and int((index + 1) * mistaken) > int(index * mistaken):
            answers += rng.choices(mistakes, weights, k=rng.randint(1, 3))
        labelled = [replace(answer, code=f"# {name}\n{answer.code}") for answer in answers]
        yield name, insert_answers(solved, labelled, name)


def generate_demo_class(
    solved: Notebook, handout: Path, catalogue: list[Answer], rng: random.Random
) -> dict[str, bytes]:
    """A small class by file name, including a blank, an endless and a truncated notebook."""
    with zipfile.ZipFile(handout) as archive:
        blank = json.loads(
            archive.read(next(n for n in archive.namelist() if n.endswith(".ipynb")))
        )
    question = next(
        filter(None, (cell["metadata"].get(ANSWERS_KEY) for cell in solved["cells"])), ""
    )
    endless_code = f"def {question}(*args):\n    while True:\n        pass"
    endless = Answer("endless_loop", question, endless_code, right=False, hint="", line=0)
    notebooks = {
        **dict(generate_class(solved, catalogue, size=20, mistaken=0.6, rng=rng)),
        "sample-solved": insert_answers(solved, []),
        "sample-blank": insert_answers(blank, []),
        "sample-endless-loop": insert_answers(solved, [endless]),
    }
    files = {f"{name}.ipynb": encode_notebook(notebook) for name, notebook in notebooks.items()}
    return files | {"sample-cut-short.ipynb": files["sample-solved.ipynb"][:5000]}
