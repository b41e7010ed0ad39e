"""Extract each answer of the worked solution from a master, and embed it in hidden tests."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from autograder.build.imports import find_global_names
from autograder.build.master import Master, MasterCell, MasterQuestion, find_answer_names
from autograder.errors import UserError

DEFINITION_TYPES = (ast.FunctionDef, ast.ClassDef)
SOLUTION_BLOCK = re.compile(r"# BEGIN SOLUTION(?s:.*?)# END SOLUTION")


class SolutionSources(NamedTuple):
    """The arguments of `neuronkit.runtime.solutions.SolutionSet.compile`."""

    sources: dict[int, str]
    earlier: dict[str, list[int]]
    current: dict[str, list[int]]


@dataclass(frozen=True)
class _Statement:
    source: str
    bound_names: frozenset[str]
    used_names: frozenset[str]
    is_callable: bool
    is_copied: bool  # otherwise a working version reads these names from the student's notebook


def extract_solutions(master: Master, question: MasterQuestion) -> SolutionSources:
    """The functions and classes that `question` and the questions before it ask for.

    Each comes with the imports, constants and definitions that it needs, up to its own question.
    """
    position = [item.name for item in master.questions].index(question.name)
    rebound_names = {name for later in master.questions[position:] for name in later.bound_names}
    last_cells = {id(q.solutions[-1]): q for q in master.questions[: position + 1] if q.solutions}
    result = SolutionSources({}, {}, {})
    statements: list[_Statement] = []
    for cell in master.cells:
        if cell.node.cell_type == "code" and cell.block != "TESTS":
            statements += _list_statements(cell)
        if not (owner := last_cells.get(id(cell))):
            continue
        binders = {name: index for index, s in enumerate(statements) for name in s.bound_names}
        for name in find_answer_names(owner):
            is_callable = name in binders and statements[binders[name]].is_callable
            if is_callable and (owner is question or name not in rebound_names):
                indexes = _find_dependencies(name, statements, binders)
                (result.current if owner is question else result.earlier)[name] = indexes
                result.sources.update({index: statements[index].source for index in indexes})
    return result


def wrap_test(function: ast.FunctionDef, solutions: SolutionSources | None) -> str:
    """The source of a function of `env` that runs the test `function` and holds `solutions`."""
    arguments = [repr(part) for part in solutions] if solutions and solutions.sources else []
    if function.args.args and not arguments:
        return ast.unparse(function)
    test_class = "CompiledTest" if function.args.args else "DataTest"
    wrapper = ast.parse(
        f"def {function.name}(env):\n"
        f"    from neuronkit.runtime.compiled_tests import {test_class}\n"
        f"    return {test_class}({', '.join([function.name, *arguments])}).run_or_return(env)"
    ).body[0]
    assert isinstance(wrapper, ast.FunctionDef)
    docstring = function.body[:1] if ast.get_docstring(function) else []
    wrapper.body[:0] = [*docstring, function]
    return ast.unparse(wrapper)


def _find_dependencies(
    name: str, statements: list[_Statement], binders: dict[str, int]
) -> list[int]:
    indexes: set[int] = set()
    pending = [name]
    while pending:
        index = binders.get(pending.pop())
        if index is not None and index not in indexes and statements[index].is_copied:
            indexes.add(index)
            pending += statements[index].used_names
    return sorted(indexes)


_statements_by_source: dict[str, list[_Statement]] = {}


def _list_statements(cell: MasterCell) -> list[_Statement]:
    if cell.source not in _statements_by_source:
        _statements_by_source[cell.source] = list(_parse_statements(cell))
    return _statements_by_source[cell.source]


def _parse_statements(cell: MasterCell) -> Iterator[_Statement]:
    nodes: list[ast.stmt] = []
    with suppress(UserError):  # such as a cell magic; the linter reports real errors
        nodes = cell.parse_python().body
    lines = cell.source.split("\n")
    removed_text = "".join(SOLUTION_BLOCK.findall(cell.source))
    for node in nodes:
        text = "\n".join(lines[node.lineno - 1 : node.end_lineno])
        is_assignment = isinstance(node, ast.Assign | ast.AnnAssign)
        value = node.value if isinstance(node, ast.Assign | ast.AnnAssign) else None
        is_callable = isinstance(node, DEFINITION_TYPES) or isinstance(value, ast.Lambda)
        is_removed = "NO PROMPT" in text or text in removed_text
        is_constant = value is not None and "SOLUTION" not in text and _is_constant(value)
        source = ast.unparse(node)
        yield _Statement(
            source,
            frozenset(find_global_names(source)),
            frozenset(item.id for item in ast.walk(node) if isinstance(item, ast.Name)),
            is_callable,
            is_copied=is_callable
            or isinstance(node, ast.Import | ast.ImportFrom)
            or (is_assignment and (is_removed or is_constant)),
        )


def _is_constant(node: ast.expr) -> bool:
    """Whether `node` is a literal that no later statement can modify."""
    try:
        hash(ast.literal_eval(node))
    except ValueError, TypeError:
        return False
    return True
