"""Find misspelt and misplaced markers, which leave a solution or a hidden test in the handout."""

import difflib
import io
import re
import tokenize
from collections.abc import Collection, Iterator
from contextlib import suppress

from otter.assign.solutions import OTTER_INCLUDE_TAG, remove_ignored_lines, replace_solutions

from autograder.build.master import Master, MasterCell, MasterQuestion, MasterTest

LINE_MARKERS = ("SOLUTION", "SOLUTION NO PROMPT")
BLOCK_MARKERS = ("BEGIN SOLUTION", "BEGIN SOLUTION NO PROMPT", "END SOLUTION")
CELL_MARKERS = ("BEGIN TESTS", "END TESTS", "BEGIN HIDDEN TESTS", "END HIDDEN TESTS")
MIN_MARKER_SIMILARITY = 0.8
LINE_MARKER = re.compile(r"# ?SOLUTION")
BLOCK_MARKER_SYNONYM = re.compile(
    r"(?:(begin|start)|end|stop|finish)(?:[\W_]|of|the)*(?:solutions?|soln?)\W*", re.IGNORECASE
)
SUBSCRIPT = re.compile(r"\w\[[^\[\]]*\]")  # `...` is no placeholder inside one
HIDDEN_MARKER = re.compile(r"^[ \t]*#+ *HIDDEN\b", re.MULTILINE)
# `**SOLUTION:**` or `<b>Solution</b>:` at the start of a line, as otter's own masters write it.
SOLUTION_LABEL = re.compile(
    r"^(?:<[^<>\n]*>|[*_#> ])*+(solution|model answer)(?:</\w+>|[*_ ])*+(?::|$)(?:</\w+>|[*_ ])*+",
    re.IGNORECASE | re.MULTILINE,
)
PLACEHOLDER = re.compile(r"your (?:answer|response|solution)|answer here|^\W*$", re.IGNORECASE)


def find_marker_leaks(master: Master, *, strips_every_cell: bool) -> Iterator[str]:
    """`strips_every_cell` is otter's `strip_solutions_from_all_cells`."""
    for cell in master.cells:
        if cell.block == "TESTS" or cell.is_boundary:
            continue
        if cell.node.cell_type == "code":
            yield from _lint_code(cell, strips_every_cell or cell.block == "SOLUTION")
        elif not is_model_answer(cell):
            yield from _lint_text(cell)
    for question in master.questions:
        yield from _lint_solution_block(question)
        for test in question.tests:
            yield from _lint_public_test(test)


def is_model_answer(cell: MasterCell) -> bool:
    """Whether `cell` is a written answer that `otter assign` removes from the handout."""
    is_included = OTTER_INCLUDE_TAG in cell.node.metadata.get("tags", [])
    return cell.block == "SOLUTION" and cell.node.cell_type == "markdown" and not is_included


def list_handout_lines(cell: MasterCell, *, is_stripped: bool = True) -> list[str]:
    """The lines of a code cell that students get. Raises AssertionError for unpaired markers."""
    lines = remove_ignored_lines(cell.source.split("\n"))
    return list(replace_solutions(lines, "python") if is_stripped else lines)


def _lint_code(cell: MasterCell, is_stripped: bool) -> Iterator[str]:
    lines = cell.source.split("\n")
    try:
        handout_lines, is_paired = list_handout_lines(cell, is_stripped=is_stripped), True
    except AssertionError:
        handout_lines, is_paired = lines, False
        text = "the `# BEGIN` and `# END` markers of this cell do not pair up"
        yield cell.format_error(text, cell.find_line("# BEGIN"))
    for number, line in enumerate(lines, 1):
        if "#" not in line or line not in handout_lines:
            continue
        comment = line.rpartition("#")[2].strip()
        # Outside a solution block, `# solution` is an ordinary comment.
        marker = _find_similar_marker(comment, ignores_case=is_stripped)
        if not marker or (not is_paired and comment == marker):
            continue
        if marker in CELL_MARKERS:
            text = f"`# {comment}` hides nothing in a code cell: tests go between raw cells"
        elif not is_stripped:
            text = f"outside a solution block, `# {comment}` hides nothing"
        else:
            usage = "ends the line to hide" if marker in LINE_MARKERS else "has its own line"
            text = f"`# {comment}` hides nothing here: `# {marker}` {usage}"
        yield cell.format_error(text, number)
    if cell.block and HIDDEN_MARKER.match(cell.source):
        yield cell.format_error("outside a tests block, `# HIDDEN` hides nothing")
    if is_stripped and is_paired:
        yield from _lint_marked_statements(cell, lines, handout_lines)


def _lint_marked_statements(
    cell: MasterCell, lines: list[str], handout_lines: list[str]
) -> Iterator[str]:
    """A marker on inner lines alone is accepted: it hides one argument or one list item."""
    shown = {n for n, line in enumerate(lines, 1) if line.strip() and line in handout_lines}
    marked = {n for n, line in enumerate(lines, 1) if LINE_MARKER.search(line)}
    for number in sorted(marked):
        if LINE_MARKER.fullmatch(lines[number - 1].strip()) and number + 1 in shown:
            text = "`# SOLUTION` hides nothing here: `# SOLUTION` ends the line to hide"
            yield cell.format_error(text, number)
    for first, last in _list_statement_ranges(cell.source):
        if marked & {first, last} and shown.intersection(range(first, last + 1)):
            yield cell.format_error(
                "`# SOLUTION` hides one line, but this statement has several, so students "
                "would see the rest. Use `# BEGIN SOLUTION` and `# END SOLUTION`",
                min(marked & {first, last}),
            )


def _list_statement_ranges(source: str) -> Iterator[tuple[int, int]]:
    """The first and last line number of each logical line, up to the first tokenizer error."""
    first = None
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO(source + "\n").readline):
            if token.type == tokenize.NEWLINE and first:
                yield first, token.start[0]
                first = None
            elif token.type != tokenize.COMMENT and token.string.strip():
                first = first or token.start[0]


def _lint_text(cell: MasterCell) -> Iterator[str]:
    """`cell` is a Markdown or raw cell that students get."""
    if cell.block == "SOLUTION" and cell.node.cell_type == "raw" and cell.source.strip():
        yield cell.format_error("students would get this raw cell: write a solution in Markdown")
        return
    for number, line in enumerate(cell.source.split("\n"), 1):
        words = line.rpartition("#")[2].strip(" <!->")
        marker = _find_similar_marker(words, ignores_case=False)
        if marker and (marker not in LINE_MARKERS or "#" in line):
            yield cell.format_error(
                f"`{words}` hides nothing in a text cell. A block's marker is a raw cell that "
                "holds only `# BEGIN SOLUTION`, `# END SOLUTION` or the like",
                number,
            )
    for label in SOLUTION_LABEL.finditer(cell.source):
        # Outside a question, `Solution:` may introduce a worked example.
        if (cell.block or label[1].isupper()) and not PLACEHOLDER.search(
            cell.source[label.end() :].strip().partition("\n")[0]
        ):
            yield cell.format_error(
                f"students would get the text after `{label[1]}`. Move it into a solution block, "
                "or reword the label",
                cell.find_line(label[0]),
            )


def _lint_solution_block(question: MasterQuestion) -> Iterator[str]:
    if any(map(is_model_answer, question.prose)):
        return
    with suppress(AssertionError):  # `_lint_code` reports unpaired markers
        lines = [line for cell in question.solutions for line in cell.source.split("\n")]
        handout_lines = [line for cell in question.solutions for line in list_handout_lines(cell)]
        code = "".join(line.partition("#")[0].strip() for line in handout_lines)
        is_template = code in ("", "pass") or "..." in SUBSCRIPT.sub("", code)
        if lines == handout_lines and not is_template:
            yield question.begin.format_error(
                f"`{question.name}` hides no solution: mark one with `# SOLUTION`, or move code "
                "that students may see out of the solution block"
            )


def _lint_public_test(test: MasterTest) -> Iterator[str]:
    cell, config = test.cell, test.config
    if config["hidden"]:
        return
    first_line = cell.source.partition("\n")[0].strip()
    first_word = next(iter(first_line.lstrip("#").split()), "") if first_line[:1] == "#" else ""
    if _find_similar(first_word, ["HIDDEN"]) or HIDDEN_MARKER.search(cell.source):
        yield cell.format_error(
            "this test would be public: `# HIDDEN` must be its cell's first line"
        )
    for key in map(str, config.keys() - {"hidden"}):
        if _find_similar(key, ["HIDDEN"]):
            text = f"this test would be public: the key is `hidden`, not `{key}`"
            yield cell.format_error(text, cell.find_line(key))


def _find_similar_marker(comment: str, *, ignores_case: bool) -> str:
    """The marker that `comment` is, or is a misspelling of, or else an empty string."""
    first_word = next(iter(re.findall(r"\w+", comment)), "")
    if first_word == "SOLN" or (first_word.isupper() and _is_same_word(first_word, "SOLUTION")):
        return "SOLUTION"
    if not (comment.isupper() or ignores_case):
        return ""
    if synonym := BLOCK_MARKER_SYNONYM.fullmatch(comment):
        return "BEGIN SOLUTION" if synonym[1] else "END SOLUTION"
    marker = _find_similar(comment, LINE_MARKERS + BLOCK_MARKERS + CELL_MARKERS)
    return marker if marker and _is_same_word(first_word, marker.split()[0]) else ""


def _is_same_word(word: str, expected: str) -> bool:
    """True for a typing error, and False for a word such as `resolution` or `evolution`."""
    has_same_letters = sorted(word.upper()) == sorted(expected) or word.upper() == expected[1:]
    is_similar = word[:1].upper() == expected[0] and bool(_find_similar(word, [expected]))
    return has_same_letters or is_similar or word.upper().startswith(expected)


def _find_similar(text: str, markers: Collection[str]) -> str:
    return "".join(difflib.get_close_matches(text.upper(), markers, 1, MIN_MARKER_SIMILARITY))
