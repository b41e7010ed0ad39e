"""Search the handout for solutions, hidden tests, the reference and the seed."""

import ast
import difflib
import json
from collections.abc import Iterator
from contextlib import suppress

from autograder.build.files import Files, read_content
from autograder.build.master import Master
from autograder.build.otter_assign import AssignOutput
from autograder.course.samples import ANSWERS_KEY, encode_notebook, get_code_sources

MIN_LEAK_LENGTH = 25  # shorter code, such as `return x`, matches by chance
TEXT_SUFFIXES = (".py", ".ipynb", ".json", ".md", ".txt", ".csv", ".toml")


class LeakScan:
    def __init__(self, master: Master, assigned: AssignOutput, handout: Files) -> None:
        self._master = master
        self._assigned = assigned
        self._texts = {
            name: _extract_text(name, read_content(source))
            for name, source in handout.items()
            if name.endswith(TEXT_SUFFIXES)
        }

    def find_reference_leaks(self, reference: Files) -> Iterator[str]:
        for name, source in reference.items():
            if not name.endswith("__init__.py"):
                label = "the secret seed" if name == "seed.txt" else f"reference/{name}"
                secret = _extract_text(name, read_content(source))
                for match in _find_files_containing(secret, self._texts):
                    yield f"{label} is in the handout's {match}"

    def find_question_leaks(self, *, stock: bool) -> Iterator[str]:
        """The leaks of the questions that have stock tests or none, or else of the others."""
        questions = {
            question.name: question
            for question in self._master.questions
            if (question.is_stock or not question.tests) == stock
        }
        solved_text = _extract_text(".ipynb", encode_notebook(self._assigned.solved))
        released_texts = self._texts | {"solved notebook": solved_text}
        for test in (test for question in questions.values() for test in question.tests):
            if not (test.config["hidden"] and test.statements):
                continue
            statements = test.statements if test.is_stock else test.statements[:1]
            written = [ast.get_source_segment(test.cell.source, node) or "" for node in statements]
            for form in {"".join(written), "".join(map(ast.unparse, statements))}:
                for match in _find_files_containing(_remove_whitespace(form), released_texts):
                    yield test.cell.format_error(f"this hidden test is in the handout's {match}")
        for name, solution in self._extract_solutions():
            for match in _find_files_containing(solution, self._texts) if name in questions else []:
                text = f"the solution of `{name}` is in the handout's {match}"
                yield questions[name].begin.format_error(text)

    def _extract_solutions(self) -> Iterator[tuple[str, str]]:
        """For each code cell, its question and the lines that the blank notebook lacks."""
        solved, blank = self._assigned.solved, self._assigned.blank
        cells = [cell for cell in solved["cells"] if cell["cell_type"] == "code"]
        triples = zip(cells, get_code_sources(solved), get_code_sources(blank), strict=True)
        question = ""
        for cell, solved_source, blank_source in reversed(list(triples)):
            question = cell["metadata"].get(ANSWERS_KEY, question)
            if solved_source != blank_source:
                diff = difflib.ndiff(blank_source.split("\n"), solved_source.split("\n"))
                added = "".join(line[2:] for line in diff if line.startswith("+ "))
                yield question, _remove_whitespace(added)


def _extract_text(name: str, content: bytes) -> str:
    if name.endswith(".ipynb"):
        with suppress(ValueError, LookupError):  # `files` may list any notebook
            notebook = json.loads(content)
            sources = ("".join(cell["source"]) for cell in notebook["cells"])
            return _remove_whitespace("".join(sources) + json.dumps(notebook["metadata"]))
    return _remove_whitespace(content.decode(errors="replace"))


def _remove_whitespace(text: str) -> str:
    return "".join(text.split())


def _find_files_containing(secret: str, texts: dict[str, str]) -> list[str]:
    if len(secret) < MIN_LEAK_LENGTH:
        return []
    return [name for name, text in texts.items() if secret in text]
