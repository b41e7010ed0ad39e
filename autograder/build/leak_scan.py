"""Search the handout for solutions, hidden tests, the reference and the seed."""

import ast
import html
import io
import json
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from autograder.build.files import Files, read_content
from autograder.build.leak_lint import (
    PLACEHOLDER,
    SOLUTION_LABEL,
    is_model_answer,
    list_handout_lines,
)
from autograder.build.master import Master, MasterCell, MasterQuestion
from autograder.build.otter_assign import PROMPT_BLOCK, AssignOutput
from autograder.errors import UserError

MIN_LEAK_LENGTH = 25  # shorter code, such as `return x`, matches by chance
BINARY_PROBE_BYTES = 8000
MARKUP_SUFFIXES = (".html", ".htm", ".xml")
MARKUP_TAG = re.compile(r"</?[A-Za-z][^<>]*>")
# Whitespace, quotes, escapes and markers, which differ between copies of the same code. A stock
# test's source is a string literal in its test file.
INSIGNIFICANT_TEXT = re.compile(
    r"""# ?(?:BEGIN |END )?SOLUTION(?: NO PROMPT)?|\\+(?:n|t|x22)?|[\s'"]+"""
)
COMMENT = re.compile(r"(?:^|\s)#.*")


class LeakScan:
    def __init__(self, master: Master, assigned: AssignOutput, handout: Files) -> None:
        self._master = master
        self._assigned = assigned
        self._texts = {
            member: text
            for name, source in handout.items()
            for member, text in _extract_texts(name, read_content(source))
        }

    def find_leaks(self, reference: Files, student_files: Files) -> Iterator[str]:
        """`student_files` are the solution's versions of the files that students hand in."""
        secret_files = {
            "the secret seed" if name == "seed.txt" else f"reference/{name}": source
            for name, source in reference.items()
            if not name.endswith("__init__.py")
        } | {
            f"the solution's {name}": source
            for name, source in student_files.items()
            if name.endswith(".py")
        }
        for label, source in secret_files.items():
            secret = _normalize(_decode(read_content(source)))
            for match in _find_files_containing(secret, self._texts):
                yield f"{label} is in the handout's {match}"
        yield from self._find_hidden_tests()
        for question in self._master.questions:
            for secret, min_length in _list_solution_forms(question):
                for match in _find_files_containing(secret, self._texts, min_length):
                    text = f"the solution of `{question.name}` is in the handout's {match}"
                    yield question.begin.format_error(text)

    def _find_hidden_tests(self) -> Iterator[str]:
        solved_text = _normalize("".join(_list_strings(self._assigned.solved)))
        texts = self._texts | {"solved notebook": solved_text}
        tests = [test for question in self._master.questions for test in question.tests]
        public_code = _normalize(
            "".join(
                ast.unparse(node)
                for test in tests
                if test.is_stock and not test.config["hidden"]
                for node in test.statements
            )
        )
        for test in tests:
            statements = test.statements if test.is_stock else test.statements[:1]
            unparsed = _normalize("".join(map(ast.unparse, statements)))
            # Stock masters repeat a public test as a hidden one, to give it points.
            if not test.config["hidden"] or unparsed in public_code:
                continue
            written = [ast.get_source_segment(test.cell.source, node) or "" for node in statements]
            for form in {_normalize("".join(written)), unparsed}:
                for match in _find_files_containing(form, texts):
                    yield test.cell.format_error(f"this hidden test is in the handout's {match}")


def _list_solution_forms(question: MasterQuestion) -> Iterator[tuple[str, int]]:
    """Each normalized text that gives the answer away, and the length from which it counts."""
    for cell in filter(is_model_answer, question.prose):
        text = SOLUTION_LABEL.sub("", cell.source)
        if not PLACEHOLDER.search(text):
            yield from ((_normalize(form), MIN_LEAK_LENGTH) for form in (text, _strip_tags(text)))
    for cell in question.solutions:
        handout_lines = set(list_handout_lines(cell))
        lines = PROMPT_BLOCK.sub("", cell.source).split("\n")
        hidden_code = "\n".join(line for line in lines if line not in handout_lines)
        yield _normalize(hidden_code), MIN_LEAK_LENGTH
        yield _normalize(COMMENT.sub("", hidden_code)), MIN_LEAK_LENGTH
        for definition in _list_hidden_definitions(cell, handout_lines):
            yield _normalize(definition), 0


def _list_hidden_definitions(cell: MasterCell, handout_lines: set[str]) -> Iterator[str]:
    """Whole functions and classes never match by chance, however short they are."""
    lines = cell.source.split("\n")
    with suppress(UserError):  # the body of a cell magic need not be Python
        for node in cell.parse_python().body:
            if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                continue
            written = lines[node.lineno - 1 : node.end_lineno]
            if not handout_lines.issuperset(written):
                yield from ("\n".join(written), ast.unparse(node))
                if ast.get_docstring(node) and len(node.body) > 1:
                    del node.body[0]
                    yield ast.unparse(node)


def _extract_texts(name: str, content: bytes) -> Iterator[tuple[str, str]]:
    """The normalized text of a file, or of each file in a zip, such as a Word document."""
    if content.startswith(b"PK\x03\x04"):
        with (
            suppress(zipfile.BadZipFile, RuntimeError),  # damaged or encrypted
            zipfile.ZipFile(io.BytesIO(content)) as archive,
        ):
            for member in archive.namelist():
                if not member.endswith(".npy"):
                    yield from _extract_texts(f"{name}/{member}", archive.read(member))
        return
    text = _decode(content)
    if name.endswith(".ipynb"):
        with suppress(ValueError):  # `files` may list a damaged notebook
            text = "".join(_list_strings(json.loads(text)))
    yield name, _normalize(_strip_tags(text) if name.endswith(MARKUP_SUFFIXES) else text)


def _decode(content: bytes) -> str:
    """An empty string for binary content."""
    if content.startswith((b"\xff\xfe", b"\xfe\xff")):
        return content.decode("utf-16", errors="replace")
    return "" if b"\0" in content[:BINARY_PROBE_BYTES] else content.decode(errors="replace")


def _list_strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _list_strings(item)


def _strip_tags(text: str) -> str:
    return html.unescape(MARKUP_TAG.sub("", text))


def _normalize(text: str) -> str:
    return INSIGNIFICANT_TEXT.sub("", text)


def _find_files_containing(
    secret: str, texts: dict[str, str], min_length: int = MIN_LEAK_LENGTH
) -> list[str]:
    return [name for name, text in texts.items() if len(secret) >= min_length and secret in text]
