"""Compare the cells that this kernel has run with the cells of the saved notebook."""

import ast
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.core.inputtransformer2 import TransformerManager

from neuronkit.runtime import cell_parser
from neuronkit.runtime.dependencies import find_bound_names, find_mentioned_names, get_root_name
from neuronkit.variants import normalize_student_id

MUTATING_METHODS = frozenset(
    {"add", "append", "clear", "discard", "extend", "insert", "pop", "remove", "reverse", "sort"}
    | {"update"}
)
DEFINITION_TYPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
CONSTANT_MODULES = frozenset({"np", "math", "torch", "float"})

ParsedCell = list[ast.stmt]
_start_times: dict[str, float] = {}  # of each cell's latest run, by its source


def record_start_times() -> None:
    """From now on, record when each cell runs. IPython registers a callback only once."""
    if shell := get_ipython():
        shell.events.register("pre_run_cell", _record_start_time)


def _record_start_time(info: Any) -> None:
    _start_times[info.raw_cell.strip()] = time.time()


def parse_cells(sources: Iterable[str]) -> list[ParsedCell]:
    """The statements that parse, in each of `sources`."""
    transform = TransformerManager().transform_cell

    def parse(block: str, line: int) -> list[ast.stmt]:
        return cell_parser.parse_block(block, line, transform)

    cells = []
    for source in sources:
        body, _ = cell_parser.strip_wrapping_magics(cell_parser.normalize_newlines(source))
        try:
            cells.append(parse(body, 1))
        except SyntaxError:
            items = cell_parser.parse_by_block(body, parse)
            cells.append([item for item in items if isinstance(item, ast.stmt)])
    return cells


def _find_changed_names(statement: ast.stmt) -> set[str]:
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(receiver, method))) if method in MUTATING_METHODS:
            return {get_root_name(receiver)}
    return find_bound_names(statement)


def _group_by_name(cell: ParsedCell) -> dict[str, ParsedCell]:
    """For each name that `cell` changes, the statements that change it."""
    groups: dict[str, ParsedCell] = {}
    for statement in cell:
        for name in _find_changed_names(statement):
            groups.setdefault(name, []).append(statement)
    return groups


def _dump_statements(statements: ParsedCell) -> tuple[str, ...]:
    return tuple(map(ast.dump, statements))


class KernelHistory:
    def __init__(self, saved_cells: list[ParsedCell]) -> None:
        shell: Any = get_ipython()
        sources = shell.history_manager.input_hist_raw if shell else []
        self._execution_counts = {source.strip(): count for count, source in enumerate(sources)}
        self._cells = parse_cells(sources)
        self._latest: dict[str, ParsedCell] = {}
        self._start_times: dict[str, float] = {}  # of the statements in `_latest`
        for source, cell in zip(sources, self._cells, strict=True):
            groups = _group_by_name(cell)
            self._latest |= groups
            self._start_times |= dict.fromkeys(groups, _start_times.get(source.strip(), 0))
        self._saved: dict[str, set[tuple[str, ...]]] = {}
        for cell in saved_cells:
            for name, statements in _group_by_name(cell).items():
                self._saved.setdefault(name, set()).add(_dump_statements(statements))

    def get_execution_count(self, source: str) -> int | None:
        """The number in brackets beside the cell with `source`, if this kernel has run it."""
        return self._execution_counts.get(source.strip())

    def find_missing_code_time(self, answer: str, dependencies: set[str]) -> float | None:
        """When code last ran for `answer`, or for a name that it uses, that is in no saved cell.

        A helper that the file lacks altogether was probably deleted, so it does not count.
        """
        pending, seen = [answer, *dependencies], set()
        start_times = []
        while pending:
            name = pending.pop()
            if name in seen or name not in self._latest:
                continue
            seen.add(name)
            statements = self._latest[name]
            is_expected = name == answer or name in self._saved
            if is_expected and _dump_statements(statements) not in self._saved.get(name, ()):
                start_times.append(self._start_times[name])
            for statement in statements:
                if not isinstance(statement, DEFINITION_TYPES):
                    pending += find_mentioned_names(statement)
        return max(start_times, default=None)

    def find_answers_for_old_id(self, answers: list[str]) -> tuple[str, list[str]]:
        """An earlier `student_id`, and the `answers` that were typed for it and not since."""
        typed_id = ""
        typed_for: dict[tuple[str, ...], str] = {}  # the id in effect when code first ran
        for statement in (statement for cell in self._cells for statement in cell):
            if find_bound_names(statement) == {"student_id"} and isinstance(statement, ast.Assign):
                with suppress(ValueError, TypeError):
                    typed_id = normalize_student_id(ast.literal_eval(statement.value)) or typed_id
            elif typed_id and _is_typed_assignment(statement):
                typed_for.setdefault(_dump_statements([statement]), typed_id)
        ids = {
            name: typed_for.get(_dump_statements(self._latest.get(name, [])[-1:]), typed_id)
            for name in answers
        }
        old_ids = {name: old_id for name, old_id in ids.items() if old_id != typed_id}
        return next(iter(old_ids.values()), ""), list(old_ids)


def _is_typed_assignment(statement: ast.stmt) -> bool:
    """Whether `statement` assigns a constant other than the handout's `...`."""
    if not isinstance(statement, ast.Assign | ast.AnnAssign):
        return False
    read_names = find_mentioned_names(statement) - find_bound_names(statement)
    is_blank = any(getattr(node, "value", None) is ... for node in ast.walk(statement))
    return read_names <= CONSTANT_MODULES and not is_blank
