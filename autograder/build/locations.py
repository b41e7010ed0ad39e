"""Trace an error in generated code back to its line in the author's files."""

import ast
import difflib
import re

from autograder.build.master import Master, MasterCell
from autograder.course.samples import Notebook
from autograder.models import CellProblem

# A traceback's frame: the path, the line number, and the source line if it was available.
FRAME = re.compile(r'^  File "(.*)", line (\d+).*\n(?:    (.*)\n)?(?:    .*\n)*', re.MULTILINE)


def describe_cell_problem(
    master: Master, notebook: Notebook, problem: CellProblem, text: str
) -> str:
    """`text` and the cause, at the master's line for `problem` in the generated `notebook`."""
    source = "".join(notebook["cells"][problem.cell - 1]["source"])
    cells = [c for c in master.cells if c.node.cell_type == "code" and c.block != "TESTS"]
    cell = max(cells, key=lambda c: difflib.SequenceMatcher(None, c.source, source).ratio())
    line = "".join(source.split("\n")[problem.line - 1 : problem.line])
    cause = problem.text.replace("\n", "\n    ")
    return cell.format_error(f"{text} {cause}", cell.find_line(line))


def describe_test_error(cell: MasterCell, subject: str, traceback: str) -> str:
    """For an exception that the test in `cell` raised while it graded `subject`."""
    frames = [*FRAME.finditer(traceback)]
    cause = traceback[frames[-1].end() :] if frames else traceback
    lab_path = re.compile(rf".*/(?:(reference/.*)|(neuronkit/{re.escape(cell.path.stem)}/.*))")
    statement_lines = {
        ast.unparse(node).partition("\n")[0]: node.lineno
        for node in ast.walk(cell.parse_python())
        if isinstance(node, ast.stmt)
    }
    test_line, lines = min(statement_lines.values(), default=1), []
    for path, line, source in (frame.groups() for frame in frames):
        if match := lab_path.fullmatch(path):
            name = f"solutions/{match[1]}" if match[1] else f"student_template/{match[2]}"
            lines.append(f"{name}:{line}: {source or ''}")
        test_line = statement_lines.get(source, test_line)
    text = f"this test raises an error when it grades {subject}. Correct it, or what it calls:"
    return cell.format_error("\n    ".join([text, *lines, *cause.strip().split("\n")]), test_line)
