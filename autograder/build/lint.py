"""Find errors in a master that `otter assign` does not report."""

import ast
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from autograder.build.cases import MESSAGE_KEYS, is_function_test
from autograder.build.files import Files, read_content
from autograder.build.imports import find_global_names
from autograder.build.leak_lint import find_marker_leaks
from autograder.build.master import Master, MasterQuestion, MasterTest
from autograder.build.otter_config import find_unknown_keys, read_otter_config
from autograder.catalogue import Answer
from autograder.course.samples import format_catalogue_error
from autograder.course.sources import KIT_PATH
from autograder.errors import UserError, format_suggestion

QUESTION_KEYS = ("name", "points", "check_cell", "all_or_nothing", "manual", "export")
TEST_KEYS = ("points", "hidden", *MESSAGE_KEYS)
GRADER_ONLY_PACKAGES = ("reference", "solutions", "autograder")
CONFLICT_MARKER = re.compile(rb'^(?: *")?<{7} ', re.MULTILINE)  # quoted in a notebook
QUESTION_NAME = re.compile(r"[A-Za-z0-9][\w.-]*", re.ASCII)


def lint_master(master: Master) -> Iterator[str]:
    """Errors, which stop the build."""
    keys = read_otter_config(master).keys
    seen_names: set[str] = set()
    for question in master.questions:
        names = {question.name.casefold(), question.manual_name.casefold()}
        if names & seen_names:
            yield question.begin.format_error(f"a second question is named `{question.name}`")
        seen_names |= names
        yield from _lint_question(question, keys.ok_format)
    yield from find_marker_leaks(master, strips_every_cell=keys.strip_solutions_from_all_cells)
    if not master.is_stock:
        yield from _lint_strictly(master)


def find_merge_conflicts(files: Files) -> Iterator[str]:
    for name, source in files.items():
        content = read_content(source)
        for match in CONFLICT_MARKER.finditer(content):
            line = content.count(b"\n", 0, match.start()) + 1
            yield (
                f"{name}:{line}: a merge conflict is unresolved. Keep the right lines, and delete "
                "the others and the markers"
            )


def find_syntax_errors(files: Files) -> Iterator[str]:
    """In the course's own modules among `files`, which are by path in the course."""
    for name, source in files.items():
        if name.endswith(".py") and "/" in name and isinstance(source, Path):
            try:
                ast.parse(source.read_bytes(), name)
            except SyntaxError as error:
                yield f"{name}:{error.lineno or 1}: SyntaxError: {error.msg}"


def lint_catalogue(master: Master, answers: list[Answer], slow: list[str]) -> Iterator[str]:
    """Errors in the catalogue `answers`, and in course.toml's list of `slow` questions."""
    lab, names = master.path.stem, [q.name for q in master.questions if q.tests and q.solutions]
    for answer in answers:
        if answer.question not in names:
            advice = format_suggestion(answer.question, names) or " Delete it."
            text = f"is for `{answer.question}`, which is not a question with tests.{advice}"
            yield format_catalogue_error(lab, answer, text)
        if not (answer.right or answer.hint):
            yield format_catalogue_error(lab, answer, "needs its hint as a docstring")
    for name in sorted({*slow} - {*names}):
        yield (
            f"course.toml lists `{name}` as slow, which is not a question with tests in "
            f"{master.path.name}.{format_suggestion(name, names)}"
        )


def find_unknown_names(master: Master, answers: list[Answer], files: Files) -> Iterator[str]:
    """Warnings for a mistake that is not in `answers`, or a figure that is not in `files`."""
    if master.is_stock:
        return
    mistakes = {answer.name for answer in answers}
    stem = f"{KIT_PATH}/{master.path.stem}/figures"
    source = read_content(files.get(f"{stem}.py") or files.get(f"{stem}/__init__.py", b"")).decode(
        errors="replace"
    )
    figures = find_global_names(source)
    for cell in (cell for cell in master.cells if cell.node.cell_type == "code"):
        with suppress(UserError):  # a cell magic
            for node in ast.walk(cell.parse_python()):
                match node:
                    case ast.Attribute(ast.Name("show"), name) if name not in figures:
                        if not ("import *" in source or "__getattr__" in figures):
                            text = f"{stem} defines no `{name}`.{format_suggestion(name, figures)}"
                            yield cell.format_error(text, node.lineno)
                    case ast.keyword("mistake" | "mistakes", value) if cell.block == "TESTS":
                        for names in _list_mistake_candidates(value):
                            if names and mistakes.isdisjoint(names):
                                yield cell.format_error(
                                    f"`{'` or `'.join(names)}` must be a catalogued mistake, or "
                                    "students get no hint for it",
                                    node.lineno,
                                )


def _list_mistake_candidates(node: ast.expr) -> Iterator[list[str]]:
    """For each mistake that the literal `node` names, its strings: a key or a value is the name."""
    items = zip(node.keys, node.values, strict=True) if isinstance(node, ast.Dict) else [[node]]
    for item in items:
        if all(isinstance(part, ast.Constant) for part in item):
            values = [part.value for part in item if isinstance(part, ast.Constant)]
            yield [value for value in values if value and isinstance(value, str)]


def find_lint_warnings(master: Master) -> Iterator[str]:
    """The suspected errors of a stock master that leak nothing."""
    if master.is_stock:
        yield from _lint_strictly(master)


def _lint_strictly(master: Master) -> Iterator[str]:
    for cell in master.cells:
        # The body of a cell magic need not be Python.
        if cell.node.cell_type == "code" and cell.block != "TESTS" and cell.source[:2] != "%%":
            try:
                cell.parse_python()
            except UserError as error:
                yield str(error)
    for question in master.questions:
        begin = question.begin
        yield from find_unknown_keys(begin, question.config, QUESTION_KEYS)
        if not (question.is_manual or question.tests):
            yield begin.format_error(f"`{question.name}` has no tests, so it is not graded")
        for test in question.tests:
            yield from find_unknown_keys(test.cell, test.config, TEST_KEYS)


def _is_valid_points(value: object) -> bool:
    return type(value) in (int, float) and isinstance(value, int | float) and 0 <= value < math.inf


def _lint_question(question: MasterQuestion, ok_format: bool | None) -> Iterator[str]:
    begin, total = question.begin, question.config.get("points")
    if not QUESTION_NAME.fullmatch(question.name):
        yield begin.format_error("a question needs a `name:` of letters, digits, `_`, `.` and `-`")
    test_names: set[str] = set()
    for test in question.tests:
        if not test.is_stock:
            yield from _lint_neuronkit_test(test, test_names)
        elif ok_format is False and not is_function_test(test, ok_format):
            text = "with `ok_format: false`, a test is a function and at most one call of it"
            yield test.cell.format_error(text)
    case_points = [test.config.get("points") for test in question.tests]
    totals = [total]
    if question.is_stock and isinstance(total, list | dict):
        totals = list(total.values() if isinstance(total, dict) else total)
    if not all(_is_valid_points(value) for value in [*totals, *case_points] if value is not None):
        text = f"the points of `{question.name}` must be numbers, 0 or more"
        yield begin.format_error(text, begin.find_line("points:"))
    elif question.tests and total is not None and not question.is_stock:
        assigned = sum(points or 0 for points in case_points)
        is_complete = None not in case_points
        if assigned > total + 1e-9 or (is_complete and not math.isclose(assigned, total)):
            text = f"`{question.name}` has {total:g} points, but its cases add up to {assigned:g}"
            yield begin.format_error(text, begin.find_line("points:"))


def _lint_neuronkit_test(test: MasterTest, test_names: set[str]) -> Iterator[str]:
    cell = test.cell
    match test.statements:
        case [ast.FunctionDef() as function] | [ast.FunctionDef() as function, ast.Expr()] if [
            parameter.arg for parameter in function.args.args
        ] in (["env"], []):
            if function.name in test_names:
                text = f"a second test is named `{function.name}`, and otter would drop one"
                yield cell.format_error(text, function.lineno)
            test_names.add(function.name)
        case _:
            yield cell.format_error(
                "a test that imports `neuronkit` or `reference` runs in the judge, so it must be "
                "one function, `def test_name():` or `def test_name(env):`, with its imports inside"
            )
    for node in [] if test.config["hidden"] else ast.walk(cell.parse_python()):
        if isinstance(node, ast.Import | ast.ImportFrom):
            modules = [getattr(node, "module", None) or alias.name for alias in node.names]
            if any(module.partition(".")[0] in GRADER_ONLY_PACKAGES for module in modules):
                text = f"a public test imports `{modules[0]}`, which students do not have"
                yield cell.format_error(text, node.lineno)
