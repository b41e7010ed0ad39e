"""Find the statements of a submission that make up its answer to each question."""

import ast
import functools
import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from autograder.models import Cell, LabInfo

MAX_PARSED_CELL_LENGTH = 30_000  # a longer cell holds pasted data
MAX_STATEMENT_COUNT = 40  # in one answer
MAGIC_LINE = re.compile(r"^[%!].*+", re.MULTILINE)
DEFINITION = re.compile(r"^(?:(?:def|class) ++(\w++)|(\w++) *+(?::[^=\n]*+)?=)", re.MULTILINE)


@dataclass(frozen=True)
class Statement:
    source: str
    line: int
    defined_names: frozenset[str]
    used_names: frozenset[str]
    is_update: bool = False  # it changes a value that an earlier statement defined


@dataclass(frozen=True)
class AnswerCode:
    source: str  # the answer's last definitions, with those of the helpers that they use
    cell_numbers: tuple[int, ...]


type _Definitions = dict[str, list[tuple[int, int, Statement]]]  # cell index, cell number


def extract_answers(cells: Iterable[Cell], lab: LabInfo) -> dict[str, AnswerCode]:
    """The code for each question of `lab`. A question left as in the handout has no entry."""
    definitions: _Definitions = {}
    handout_sources = _list_handout_sources(lab.blank_code)
    for index, cell in enumerate(cells):
        if cell.source in lab.blank_code:
            continue
        for statement in _parse_cell(cell.source):
            for name in statement.defined_names if statement.source not in handout_sources else ():
                if not statement.is_update:
                    definitions[name] = []
                definitions.setdefault(name, []).append((index, cell.number, statement))
    answer_names = {name for names in lab.question_answers.values() for name in names}
    answers = {}
    for question, names in lab.question_answers.items():
        if found := _collect_statements(names, definitions, answer_names):
            source = "\n".join(statement.source for _, _, statement in found)
            answers[question] = AnswerCode(source, tuple(dict.fromkeys(item[1] for item in found)))
    return answers


def _collect_statements(
    names: list[str], definitions: _Definitions, answer_names: set[str]
) -> list[tuple[int, int, Statement]]:
    found: dict[tuple[int, int, Statement], None] = {}
    pending, visited = names[::-1], set(answer_names)
    while pending and len(found) < MAX_STATEMENT_COUNT:
        for entry in definitions.get(pending.pop(), [])[:MAX_STATEMENT_COUNT]:
            found[entry] = None
            helpers = sorted(entry[2].used_names - visited)
            visited.update(helpers)
            pending[:0] = helpers
    return sorted(found, key=lambda entry: (entry[0], entry[2].line))


@functools.lru_cache(maxsize=8)
def _list_handout_sources(blank_code: str) -> frozenset[str]:
    return frozenset(statement.source for statement in _split_statements(blank_code))


@functools.lru_cache(maxsize=2000)
def _parse_cell(source: str) -> list[Statement]:
    return [] if len(source) > MAX_PARSED_CELL_LENGTH else list(_split_statements(source))


def parse_code(source: str) -> ast.Module | None:
    """The syntax tree of `source` without its IPython magics, or None if it does not parse."""
    try:
        with warnings.catch_warnings(action="ignore"):  # such as an invalid escape sequence
            return ast.parse(MAGIC_LINE.sub("", source))
    except SyntaxError, ValueError, RecursionError, MemoryError:
        return None


def match_defined_names(code: str) -> set[str]:
    """The names defined at the start of a line. Unlike parsing, this tolerates syntax errors."""
    return {function or variable for function, variable in DEFINITION.findall(code)}


def _split_statements(source: str) -> Iterator[Statement]:
    if (tree := parse_code(source)) is None:
        yield Statement(source.strip("\n"), 1, frozenset(match_defined_names(source)), frozenset())
        return
    lines = source.split("\n")
    for node in tree.body:
        start = min(item.lineno for item in [node, *getattr(node, "decorator_list", [])])
        shares_line = node.col_offset or len(lines[start - 1]) > MAX_PARSED_CELL_LENGTH / 100
        if shares_line and start == node.end_lineno:  # statements separated by semicolons
            text = lines[start - 1].encode()[node.col_offset : node.end_col_offset].decode()
        else:
            text = "\n".join(lines[start - 1 : node.end_lineno])
        defined, is_update = _find_defined_names(node)
        if defined:
            used = frozenset(re.findall(r"(?<![\w.])[^\W\d]\w*+", text))
            yield Statement(text, start, defined, used, is_update)


def _find_defined_names(node: ast.stmt) -> tuple[frozenset[str], bool]:
    """The global names that `node` binds or modifies, and whether it updates their values."""
    match node:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            return frozenset([name]), False
        case ast.Import(aliases) | ast.ImportFrom(names=aliases):
            return frozenset((a.asname or a.name).partition(".")[0] for a in aliases), False
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append" | "extend" | "update"))):
            return frozenset([name]), True
        case ast.Expr():
            return frozenset(), False
    roots = node.targets if isinstance(node, ast.Assign) else [node]
    stores = [
        child
        for root in roots
        for child in ast.walk(root)
        if isinstance(getattr(child, "ctx", None), ast.Store)
    ]
    modified = [item.value for item in stores if isinstance(item, ast.Subscript | ast.Attribute)]
    names = frozenset(item.id for item in [*stores, *modified] if isinstance(item, ast.Name))
    return names, bool(modified) or not isinstance(node, ast.Assign | ast.AnnAssign)
