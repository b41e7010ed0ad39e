"""Trace an error in generated code back to its line in the author's files."""

import ast
import difflib
import re

from autograder.build.master import Master, MasterCell
from autograder.course.samples import Notebook
from autograder.models import CellProblem

# A traceback's frame: the path, the line number, and the source line if it was available.
FRAME = re.compile(r'^  File "(.*)", line (\d+).*\n(?:    (.*)\n)?(?:    .*\n)*', re.MULTILINE)
NOTEBOOK_POSITION = re.compile(r"at cell (\d+), line (\d+)")
# The first pattern that an error's message matches gives its fix.
ADVICE = {
    r"No module named 'reference\.": (
        "A lab's reference is solutions/reference/LAB.py, LAB_*.py or LAB/, and no other file."
    ),
    r"No module named 'neuronkit\.": "A lab's package is student_template/neuronkit/LAB/.",
    r"cannot import name .* from 'neuronkit\.checks'": "docs/api.md lists the names that it has.",
    r"No module named": "Install that package beside neuronlab, and list it under `requirements`.",
    r"FileNotFoundError": "Put the file in assignments/, and list it under `files`.",
    r"unexpected keyword argument '(equals|expected)'": "Give an expected result as `gives=`.",
    r"must return or yield .* gave \[None\]": "Put `return` or `yield` before its checks.",
}
IMPORT_ADVICE = (
    "A test sees none of the notebook's names, so import what it uses inside it, and name an "
    'answer in quotes, as in `Call("spread", ...)`.'
)


def find_advice(message: str) -> str:
    """The usual fix for the error `message`, or else ""."""
    return next((text for pattern, text in ADVICE.items() if re.search(pattern, message)), "")


def describe_cell_problem(
    master: Master, notebook: Notebook, problem: CellProblem, text: str
) -> str:
    """`text` and the cause, at the master's line for `problem` in the generated `notebook`."""
    cell, line = _find_master_line(master, notebook, problem.cell, problem.line)
    lines = [text, *problem.text.split("\n"), find_advice(problem.text)]
    return cell.format_error("\n    ".join(filter(None, lines)), line)


def translate_positions(master: Master, notebook: Notebook, message: str) -> str:
    """`message`, with the master's position for each that it gives in the generated `notebook`."""

    def translate(match: re.Match[str]) -> str:
        cell, line = _find_master_line(master, notebook, int(match[1]), int(match[2]))
        return f"at {cell.format_position(line)}"

    return NOTEBOOK_POSITION.sub(translate, message)


def describe_test_error(cell: MasterCell, subject: str, traceback: str) -> str:
    """For an exception that the test in `cell` raised while it graded `subject`."""
    statement_lines = {
        ast.unparse(node).partition("\n")[0]: node.lineno
        for node in ast.walk(cell.parse_python())
        if isinstance(node, ast.stmt)
    }
    sources = [frame[3] for frame in FRAME.finditer(traceback)]
    test_lines = [statement_lines[source] for source in sources if source in statement_lines]
    lines = summarize_traceback(cell.path.stem, traceback)
    if lines[0].startswith("NameError"):
        lines.append(IMPORT_ADVICE)
    text = f"this test raises an error when it grades {subject}. Correct it, or what it calls:"
    line = test_lines[-1] if test_lines else min(statement_lines.values(), default=1)
    return cell.format_error("\n    ".join([text, *lines]), line)


def summarize_traceback(lab: str, traceback: str) -> list[str]:
    """The frames in the course's modules, by their paths there, then the error and its fix."""
    frames, lines = [*FRAME.finditer(traceback)], []
    course_path = re.compile(rf".*/(?:(reference/.*)|(neuronkit/(?:{re.escape(lab)}|shared)/.*))")
    for path, line, source in (frame.groups() for frame in frames):
        if match := course_path.fullmatch(path):
            name = f"solutions/{match[1]}" if match[1] else f"student_template/{match[2]}"
            lines.append(f"{name}:{line}: {source or ''}")
    cause = traceback[frames[-1].end() :] if frames else traceback
    return [*lines, *cause.strip().split("\n"), *filter(None, [find_advice(cause)])]


def _find_master_line(
    master: Master, notebook: Notebook, cell_number: int, line_number: int
) -> tuple[MasterCell, int]:
    source = "".join(notebook["cells"][cell_number - 1]["source"])
    cells = [c for c in master.cells if c.node.cell_type == "code" and c.block != "TESTS"]
    cell = max(cells, key=lambda c: difflib.SequenceMatcher(None, c.source, source).ratio())
    return cell, cell.find_line("".join(source.split("\n")[line_number - 1 : line_number]))
