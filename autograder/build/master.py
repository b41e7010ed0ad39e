"""Parse a master into cells that know their position in the file, grouped into questions."""

import ast
import re
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import jupytext
import yaml
from otter.assign.blocks import extract_all_fenced_otter_cells
from otter.assign.utils import is_ignore_cell

from autograder.build.imports import find_global_names, find_imports
from autograder.build.source_formats import describe_missing_questions
from autograder.course.magics import mask_magics
from autograder.course.paths import ARCHIVE_ADVICE
from autograder.errors import UserError, format_suggestion

BOUNDARY = re.compile(r"#\s+(BEGIN|END)\s+(QUESTION|PROMPT|SOLUTION|TESTS)\b", re.IGNORECASE)
MARKERS = [
    f"# {edge} {block}"
    for edge in ("BEGIN", "END")
    for block in ("QUESTION", "PROMPT", "SOLUTION", "TESTS")
]
POSSIBLE_BOUNDARY = re.compile(r"\s*#\s*(BEG|END|ASSIGNMENT)", re.IGNORECASE)
ASSIGNMENT_CONFIG = re.compile(r"#\s+ASSIGNMENT\s+CONFIG", re.IGNORECASE)
TEST_CONFIG = re.compile(
    r"\A.*BEGIN\s*TEST\s*CONFIG.*\n((?s:.*?))^.*END\s*TEST\s*CONFIG.*\n", re.I | re.M
)
HIDDEN = re.compile(r"\A\s*#.*\bhidden\b.*\n", re.IGNORECASE)
EXAMPLE_ADVICE = "A `python` block is a cell, so show other text in a `text` block"
FENCE_ADVICE = (
    "Check the fences from here up: a test starts with ```python, a marker with ```otter, and "
    "each ends with ```"
)


@dataclass
class MasterCell:
    node: Any  # nbformat's cell
    path: Path
    number: int
    first_line: int | None  # in a Markdown master
    block: str = ""  # the innermost otter block that contains the cell

    @property
    def source(self) -> str:
        return str(self.node.source)

    @property
    def is_boundary(self) -> bool:
        return self.node.cell_type == "raw" and bool(BOUNDARY.match(self.source))

    def format_error(self, text: str, line: int = 1) -> str:
        """`text`, prefixed with the position in the master of this cell's `line`."""
        return f"{self.format_position(line)}: {text}"

    def format_position(self, line: int = 1) -> str:
        if self.first_line is None:
            return f"{self.path.name}, cell {self.number}, line {line}"
        return f"{self.path.name}:{self.first_line + line - 1}"

    def find_line(self, text: str) -> int:
        return self.source[: max(self.source.find(text), 0)].count("\n") + 1

    def parse_yaml(self, text: str) -> dict[str, Any]:
        try:
            config = yaml.safe_load(text) or {}
        except yaml.YAMLError as error:
            mark = getattr(error, "context_mark", None) or getattr(error, "problem_mark", None)
            line = self.find_line(text) + (mark.line if mark else 0)
            cause = f"not valid YAML: {getattr(error, 'problem', error)}. Write `key: value`"
            raise UserError(self.format_error(cause, line)) from None
        if not isinstance(config, dict):
            raise UserError(self.format_error("expected lines of `key: value`"))
        return config

    def parse_python(self) -> ast.Module:
        """IPython's magics and shell escapes are parsed as `pass`."""
        try:
            return ast.parse(mask_magics(self.source))
        except SyntaxError as error:
            advice = "" if self.block in ("SOLUTION", "TESTS") else f". {EXAMPLE_ADVICE}"
            message = self.format_error(f"SyntaxError: {error.msg}{advice}", error.lineno or 1)
            raise UserError(message) from None


@dataclass
class MasterTest:
    cell: MasterCell

    @property
    def config(self) -> dict[str, Any]:
        match = TEST_CONFIG.match(self.cell.source)
        defaults = {"hidden": bool(HIDDEN.match(self.cell.source))}
        return defaults | (self.cell.parse_yaml(match[1]) if match else {})

    @property
    def statements(self) -> list[ast.stmt]:
        body = self.cell.parse_python().body
        return body[1:] if TEST_CONFIG.match(self.cell.source) else body

    @property
    def is_stock(self) -> bool:
        return is_stock_test(self.cell.source)


@dataclass
class MasterQuestion:
    begin: MasterCell
    config: dict[str, Any]
    prose: list[MasterCell] = field(default_factory=list)
    solutions: list[MasterCell] = field(default_factory=list)
    provided_code: list[MasterCell] = field(default_factory=list)  # outside its solution block
    tests: list[MasterTest] = field(default_factory=list)

    @property
    def name(self) -> str:
        return str(self.config.get("name", ""))

    @property
    def is_manual(self) -> bool:
        return bool(self.config.get("manual"))

    @property
    def manual_name(self) -> str:
        """The name under which it is marked. With tests, `name` holds the automatic score."""
        return f"{self.name}_manual" if self.is_manual and self.tests else self.name

    @property
    def is_stock(self) -> bool:
        return any(test.is_stock for test in self.tests)

    @property
    def bound_names(self) -> list[str]:
        """Every global name that the solution binds, whether or not students are asked for it."""
        names = (name for cell in self.solutions for name in find_global_names(cell.source))
        return list(dict.fromkeys(names))


@dataclass
class Master:
    path: Path
    cells: list[MasterCell]
    questions: list[MasterQuestion]
    config_cells: list[MasterCell]

    @property
    def title(self) -> str:
        prose = "\n".join(cell.source for cell in self.cells if cell.node.cell_type == "markdown")
        heading = re.search(r"^# (.+)", prose, re.MULTILINE)
        return heading[1].strip() if heading else self.path.stem

    @property
    def is_stock(self) -> bool:
        """Whether it has no neuronkit test, so that it is held only to `otter assign`'s rules."""
        return all(test.is_stock for question in self.questions for test in question.tests)

    def get_question(self, name: str) -> MasterQuestion:
        """Raises UserError if there is none of that name."""
        questions = {question.name: question for question in self.questions}
        if name not in questions:
            raise UserError(
                f"Unknown question {name!r}.{format_suggestion(name, questions)} "
                f"{self.path.stem} has {', '.join(questions)}."
            )
        return questions[name]


def is_stock_test(source: str) -> bool:
    """False for a neuronkit test: one that imports `neuronkit` or `reference`."""
    return not {name.partition(".")[0] for name in find_imports(source)} & {
        "neuronkit",
        "reference",
    }


def read_master(path: Path) -> Master:
    if zipfile.is_zipfile(path):
        raise UserError(f"{path.name} is a zip archive. {ARCHIVE_ADVICE}")
    try:
        text = path.read_text(encoding="utf-8-sig")
        notebook = jupytext.reads(text, path.suffix[1:])
        nodes = extract_all_fenced_otter_cells(notebook.cells)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UserError(f"{path.name}:{line}: this is not UTF-8. Save the file as UTF-8.") from None
    except Exception as error:  # jupytext, nbformat and otter share no error type
        raise UserError(f"{path.name} cannot be read: {' '.join(str(error).split())}") from None
    language = str(notebook.metadata.get("kernelspec", {}).get("language", "python"))
    if language.lower() != "python":
        raise UserError(f"{path.name} is written in {language}. Only Python can be graded.")
    cells, offset = [], 0
    for number, node in enumerate(nodes, 1):
        # In Markdown, extra blank lines between two blocks are read as an empty text cell.
        is_blank_text = node.cell_type == "markdown" and not node.source.strip()
        if is_ignore_cell(node) or (is_blank_text and path.suffix == ".md"):
            continue
        node.source = node.source.strip("\n")
        first_line = None
        if path.suffix == ".md" and (start := text.find(node.source, offset)) >= 0:
            first_line, offset = text.count("\n", 0, start) + 1, start + len(node.source)
        cells.append(MasterCell(node, path, number, first_line))
    config_cells = [cell for cell in cells if _is_config_cell(cell)]
    cells = [cell for cell in cells if not _is_config_cell(cell)]
    if not (questions := _group_questions(cells)):
        raise UserError(f"{path.name}: {describe_missing_questions(notebook)}.")
    return Master(path, cells, questions, config_cells)


def _is_config_cell(cell: MasterCell) -> bool:
    return cell.node.cell_type == "raw" and bool(ASSIGNMENT_CONFIG.match(cell.source))


def _group_questions(cells: list[MasterCell]) -> list[MasterQuestion]:
    questions: list[MasterQuestion] = []
    open_blocks: list[tuple[str, MasterCell]] = []
    for cell in cells:
        enclosing = cell.block = open_blocks[-1][0] if open_blocks else ""
        first_line = cell.source.partition("\n")[0]
        if cell.node.cell_type == "raw" and POSSIBLE_BOUNDARY.match(first_line):
            if not (boundary := BOUNDARY.match(first_line)):
                advice = format_suggestion(first_line.upper(), MARKERS)
                text = f"`{first_line}` is not one of otter's block markers.{advice}"
                raise UserError(cell.format_error(text))
            if re.search(r"^```", cell.source, re.MULTILINE):
                raise UserError(cell.format_error("this block is not closed. End it with ```"))
            edge, block = boundary[1].upper(), boundary[2].upper()
            expected = block if edge == "END" else "" if block == "QUESTION" else "QUESTION"
            if enclosing != expected:
                _reject_markers_in_code(cells[: cells.index(cell)])
                text = _describe_misplaced_marker(edge, block, open_blocks)
                raise UserError(cell.format_error(f"`{first_line}` is not allowed {text}"))
            open_blocks = open_blocks[:-1] if edge == "END" else [*open_blocks, (block, cell)]
            if (edge, block) == ("BEGIN", "QUESTION"):
                questions.append(MasterQuestion(cell, cell.parse_yaml(cell.source)))
        elif enclosing == "TESTS":
            if cell.node.cell_type != "code":
                raise UserError(
                    cell.format_error(
                        f"only code cells are allowed in a TESTS block. {FENCE_ADVICE}"
                    )
                )
            questions[-1].tests.append(MasterTest(cell))
        elif enclosing == "SOLUTION" and cell.node.cell_type == "code":
            questions[-1].solutions.append(cell)
        elif enclosing and cell.node.cell_type == "markdown":
            questions[-1].prose.append(cell)
        elif enclosing and cell.node.cell_type == "code":
            questions[-1].provided_code.append(cell)
    if open_blocks:
        block, cell = open_blocks[-1]
        raise UserError(cell.format_error(f"this {block} block has no `# END {block}`. Add it"))
    return questions


def _reject_markers_in_code(cells: list[MasterCell]) -> None:
    """Raises UserError for a block marker in a code cell, where it is only a comment."""
    for cell in cells:
        marker = cell.source.partition("\n")[0].strip()
        marks_lines = cell.block == "SOLUTION" and marker.endswith(("SOLUTION", "PROMPT"))
        if cell.node.cell_type == "code" and marker in MARKERS and not marks_lines:
            text = f"`{marker}` is in a code cell. Put it in an `otter` block or a raw cell"
            raise UserError(cell.format_error(text))


def _describe_misplaced_marker(
    edge: str, block: str, open_blocks: list[tuple[str, MasterCell]]
) -> str:
    if not open_blocks:
        return "outside a question. Add `# BEGIN QUESTION` above it"
    enclosing, begin = open_blocks[-1]
    is_unopened = edge == "END" and block not in dict(open_blocks)
    marker = f"BEGIN {block}" if is_unopened else f"END {enclosing}"
    return (
        f"inside a {enclosing} block, which starts at {begin.format_position()}. Add "
        f"`# {marker}` above it, in an `otter` block or a raw cell"
    )


def find_answer_names(*questions: MasterQuestion) -> list[str]:
    """The names that students are asked to define: those on or around a solution marker."""
    names = []
    for cell in (cell for question in questions for cell in question.solutions):
        lines = cell.source.split("\n")
        blocks = re.finditer(r"# BEGIN SOLUTION(?s:.*?)# END SOLUTION", cell.source)
        removed_text = "".join(block[0] for block in blocks)
        try:
            statements = cell.parse_python().body
        except UserError:
            statements = []  # such as a cell magic; the linter reports real errors
        for node in statements:
            text = "\n".join(lines[node.lineno - 1 : node.end_lineno])
            is_removed = "NO PROMPT" in lines[node.lineno - 1] or text in removed_text
            if "SOLUTION" not in text or is_removed:
                continue
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                names.append(node.name)
            elif isinstance(node, ast.Assign):
                names += [target.id for target in node.targets if isinstance(target, ast.Name)]
        # A prompt replaces a solution that is removed whole.
        for prompt in re.findall(r"# BEGIN PROMPT((?s:.*?))# END PROMPT", cell.source):
            names += re.findall(r"(?m)^(?:def )?(\w+)(?: = |\()", prompt)
    return list(dict.fromkeys(names))
