"""Find errors in a master that `otter assign` does not report."""

import ast
import difflib
import io
import math
import re
import tokenize
from collections.abc import Collection, Iterator

from autograder.build.cases import MESSAGE_KEYS, is_function_test
from autograder.build.files import Files, read_content
from autograder.build.imports import MAGIC
from autograder.build.master import Master, MasterCell, MasterQuestion, MasterTest
from autograder.build.otter_config import find_unknown_keys, read_otter_config
from autograder.errors import UserError

LINE_MARKERS = ("SOLUTION", "SOLUTION NO PROMPT")
BLOCK_MARKERS = ("BEGIN SOLUTION", "BEGIN SOLUTION NO PROMPT", "END SOLUTION")
QUESTION_KEYS = ("name", "points", "check_cell", "all_or_nothing", "manual", "export")
TEST_KEYS = ("points", "hidden", *MESSAGE_KEYS)
GRADER_ONLY_PACKAGES = ("reference", "solutions", "autograder")
CONFLICT_MARKER = re.compile(rb'^(?: *")?<{7} ', re.MULTILINE)  # quoted in a notebook
QUESTION_NAME = re.compile(r"[A-Za-z0-9][\w.-]*", re.ASCII)


def lint_master(master: Master) -> Iterator[str]:
    """Errors, which stop the build."""
    keys = read_otter_config(master).keys
    if not master.questions:
        yield f"{master.path.name}: there is no question"
    seen_names: set[str] = set()
    for question in master.questions:
        names = {question.name.casefold(), question.manual_name.casefold()}
        if names & seen_names:
            yield question.begin.format_error(f"a second question is named `{question.name}`")
        seen_names |= names
        yield from _lint_question(question, keys.ok_format)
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


def find_lint_warnings(master: Master) -> Iterator[str]:
    """A master that `otter assign` accepts must build, so its suspected errors are warnings."""
    if master.is_stock:
        yield from _lint_strictly(master)


def _lint_strictly(master: Master) -> Iterator[str]:
    strips_every_cell = read_otter_config(master).keys.strip_solutions_from_all_cells
    for cell in master.cells:
        if cell.node.cell_type == "code" and cell.block != "TESTS":
            yield from _lint_markers(cell, strips_every_cell or cell.block == "SOLUTION")
    for question in master.questions:
        begin = question.begin
        yield from find_unknown_keys(begin, question.config, QUESTION_KEYS)
        if not (question.is_manual or question.tests):
            yield begin.format_error(f"`{question.name}` has no tests, so it is not graded")
        if not (question.is_manual or any("SOLUTION" in c.source for c in question.solutions)):
            yield begin.format_error(
                f"`{question.name}` hides no solution: mark one with `# SOLUTION`"
            )
        for test in question.tests:
            yield from _lint_test_config(test)


def _lint_markers(cell: MasterCell, is_stripped: bool) -> Iterator[str]:
    if cell.source.startswith("%%"):
        return  # the body of a cell magic need not be Python
    try:
        cell.parse_python()
        source = MAGIC.sub(r"\1pass", cell.source)
        tokens = list(tokenize.generate_tokens(io.StringIO(source + "\n").readline))
    except UserError as error:
        yield str(error)
        return
    except tokenize.TokenError, SyntaxError:  # a continuation line starts with `%` or `!=`
        tokens = list(tokenize.generate_tokens(io.StringIO(cell.source + "\n").readline))
    statement_start = None
    marked_lines: list[int] = []
    block_edges: list[tuple[bool, int]] = []
    for token in tokens:
        line = token.start[0]
        if token.type == tokenize.NEWLINE:
            if marked_lines and statement_start != line:
                yield cell.format_error(
                    "`# SOLUTION` hides one line, but this statement has several, so students "
                    "would see the rest. Use `# BEGIN SOLUTION` and `# END SOLUTION`",
                    marked_lines[0],
                )
            statement_start, marked_lines = None, []
        elif token.type == tokenize.COMMENT:
            words = token.string.rpartition("#")[2].strip()
            is_block_marker = words in BLOCK_MARKERS and token.line.strip() == f"# {words}"
            is_line_marker = words in LINE_MARKERS and bool(
                re.search(r"(# ?SOLUTION|# SOLUTION NO PROMPT)\s*$", token.string)
            )
            if is_block_marker or (is_line_marker and statement_start):
                if not is_stripped:
                    text = "outside a solution block, this marker hides nothing"
                    yield cell.format_error(text, line)
                if is_line_marker:
                    marked_lines.append(line)
                else:
                    block_edges.append((words.startswith("BEGIN"), line))
            elif marker := _find_similar(words, LINE_MARKERS + BLOCK_MARKERS):
                usage = "ends the line to hide" if marker in LINE_MARKERS else "has its own line"
                yield cell.format_error(
                    f"`# {words}` hides nothing here: `# {marker}` {usage}", line
                )
        elif token.string.strip() and statement_start is None:
            statement_start = line
    for index, (is_begin, line) in enumerate(block_edges):
        if is_begin == bool(index % 2) or (is_begin and index == len(block_edges) - 1):
            yield cell.format_error("`# BEGIN SOLUTION` and `# END SOLUTION` do not pair up", line)
            break


def _find_similar(words: str, markers: Collection[str]) -> str:
    return "".join(difflib.get_close_matches(words.upper(), markers, n=1, cutoff=0.8))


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
        yield begin.format_error(f"the points of `{question.name}` must be numbers, 0 or more")
    elif question.tests and total is not None and not question.is_stock:
        assigned = sum(points or 0 for points in case_points)
        is_complete = None not in case_points
        if assigned > total + 1e-9 or (is_complete and not math.isclose(assigned, total)):
            text = f"`{question.name}` has {total:g} points, but its cases add up to {assigned:g}"
            yield begin.format_error(text, begin.find_line("points:"))


def _lint_test_config(test: MasterTest) -> Iterator[str]:
    cell, config = test.cell, test.config
    yield from find_unknown_keys(cell, config, TEST_KEYS)
    first_line = cell.source.partition("\n")[0]
    is_misspelt = first_line.startswith("#") and _find_similar(first_line.lstrip("# "), ["HIDDEN"])
    if not config["hidden"] and (is_misspelt or re.search(r"(?m)^# *HIDDEN", cell.source)):
        yield cell.format_error(
            "this test would be public: `# HIDDEN` must be its cell's first line"
        )


def _lint_neuronkit_test(test: MasterTest, test_names: set[str]) -> Iterator[str]:
    cell = test.cell
    match test.statements:
        case [ast.FunctionDef() as function] | [ast.FunctionDef() as function, ast.Expr()] if [
            parameter.arg for parameter in function.args.args
        ] == ["env"]:
            if function.name in test_names:
                text = f"a second test is named `{function.name}`, and otter would drop one"
                yield cell.format_error(text, function.lineno)
            test_names.add(function.name)
        case _:
            yield cell.format_error(
                "a test that imports `neuronkit` or `reference` runs in the judge, so it must be "
                "one function, `def test_name(env):`, with its imports inside"
            )
    for node in [] if test.config["hidden"] else ast.walk(cell.parse_python()):
        if isinstance(node, ast.Import | ast.ImportFrom):
            modules = [getattr(node, "module", None) or alias.name for alias in node.names]
            if any(module.partition(".")[0] in GRADER_ONLY_PACKAGES for module in modules):
                text = f"a public test imports `{modules[0]}`, which students do not have"
                yield cell.format_error(text, node.lineno)
