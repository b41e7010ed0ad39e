"""Split a stock test into the code that must run beside the notebook, and the judge's checks.

In `assert abs(area(2) - 12.57) < 0.01`, only `area(2)` needs the notebook. The runner reports its
value, and the judge evaluates the rest, so 12.57 never reaches the runner.
"""

import ast
import copy
import functools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

VALUE_NAME = "__value__"  # stands for the reported value in a check
REPORT_NAME = "__report__"  # the runner's function that reports it
# What a check may call with the reported value, and what it may use to write a constant.
PREDICATES = frozenset(
    {"math.isclose", "builtins.all", "builtins.any"}
    | {f"numpy.{name}" for name in ("isclose", "allclose", "array_equal", "all", "any")}
    | {
        f"numpy.testing.assert_{name}"
        for name in ("allclose", "almost_equal", "array_almost_equal", "array_equal", "equal")
    }
)
NUMERIC_FUNCTIONS = frozenset(
    {"builtins.abs", "builtins.round", "math.fabs", "numpy.abs", "numpy.round", "numpy.around"}
)
CONSTANT_NAMES = frozenset(
    {"builtins.float", "builtins.set", "builtins.frozenset", "numpy.array"}
    | {f"{module}.{name}" for module in ("math", "numpy") for name in ("pi", "e", "inf", "nan")}
    | {f"{module}.{name}" for module in ("math", "numpy") for name in ("sqrt", "exp", "log")}
)
CONSTANT_NODES = (ast.List, ast.Tuple, ast.Set, ast.Dict, ast.UnaryOp, ast.BinOp, ast.Call)
# A star import from these changes the meaning of `abs`, `round` or `all`.
SHADOWING_IMPORTS = tuple(f"from {name} import *" for name in ("numpy", "pylab", "sympy"))
COMPARISON_NAMES = frozenset(
    {"isclose", "allclose", "array_equal", "array_equiv", "equal", "equals", "eq", "isinstance"}
)


class Scope(NamedTuple):
    """What the master's own cells say about the names in a test."""

    imports: tuple[str, ...] = ()  # library imports in the cells that students are given
    notebook_names: tuple[str, ...] = ()  # bound in any other way, so the notebook supplies them
    permitted: tuple[str, ...] = ()  # attributes and operators that the master itself redefines


@dataclass(frozen=True)
class Check:
    expression: str  # of VALUE_NAME, with libraries under their full names
    statement: str  # as the author wrote it
    is_assertion: bool  # otherwise a doctest displays its result
    message: str = ""


@dataclass(frozen=True)
class Plan:
    source: str  # for the runner
    checks: list[Check]
    identifiers: list[str]  # every name and attribute in the test
    functions: list[str]  # the expressions that it calls by name, such as `np.isclose`
    is_decided_in_runner: bool  # whether `source` still compares or asserts


def is_comparison_call(node: ast.AST) -> bool:
    match node:
        case ast.Call(func=ast.Name("eq" | "equal" | "equals")):  # probably an answer
            return False
        case ast.Call(func=ast.Name(name) | ast.Attribute(attr=name)):
            return name in COMPARISON_NAMES or name.startswith("assert")
    return False


def find_identifiers(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        match node:
            case ast.Name(name) | ast.Attribute(attr=name) | ast.arg(name) | ast.alias(name):
                yield from name.split(".")


def find_import_aliases(nodes: Iterable[ast.AST]) -> Iterator[tuple[str, str]]:
    """Each name that the imports among `nodes` bind, with the full name of its value."""
    for node in nodes:
        if isinstance(node, ast.Import):
            for alias in node.names:
                package = alias.name.partition(".")[0]
                yield (alias.asname, alias.name) if alias.asname else (package, package)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                yield alias.asname or alias.name, f"{node.module}.{alias.name}"


@functools.cache
def create_plan(source: str, scope: Scope, *, is_function: bool, is_hidden: bool) -> Plan:
    tree = ast.parse(source)
    identifiers = sorted(set(find_identifiers(tree)))
    calls = [ast.unparse(node.func) for node in ast.walk(tree) if isinstance(node, ast.Call)]
    functions = sorted({call for call in calls if all(map(str.isidentifier, call.split(".")))})
    splitter = _Splitter(_resolve_names(tree, scope, is_function), is_hidden)
    block = tree.body[0] if is_function and isinstance(tree.body[0], ast.FunctionDef) else tree
    # The judge requires a report for every check, so none may follow an early `return`.
    index = next((i for i, item in enumerate(block.body) if _has_return(item)), len(block.body))
    block.body[:index] = [part for item in block.body[:index] for part in splitter.split(item)]
    is_decided_in_runner = (is_function and not splitter.checks) or any(
        isinstance(node, ast.Assert | ast.Raise | ast.Compare) or is_comparison_call(node)
        for node in ast.walk(tree)
    )
    return Plan(ast.unparse(tree), splitter.checks, identifiers, functions, is_decided_in_runner)


def _has_return(node: ast.AST) -> bool:
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        return False
    return isinstance(node, ast.Return) or any(map(_has_return, ast.iter_child_nodes(node)))


def _resolve_names(tree: ast.Module, scope: Scope, is_function: bool) -> dict[str, str]:
    """The full name of each name in the test that denotes a builtin or an import."""
    nodes = list(ast.walk(tree))
    names = {node.id: f"builtins.{node.id}" for node in nodes if isinstance(node, ast.Name)}
    if not is_function and not set(SHADOWING_IMPORTS).isdisjoint(scope.imports):
        names = {}
    parameters = {node.arg for node in nodes if isinstance(node, ast.arg)}
    for name in (*scope.notebook_names, *parameters):
        names.pop(name, None)
    names |= find_import_aliases(ast.parse("\n".join(scope.imports)).body)
    names |= find_import_aliases(nodes)
    for node in nodes:
        match node:
            case ast.Name(name, ast.Store()) | ast.FunctionDef(name) | ast.ClassDef(name):
                names.pop(name, None)
    return names


class _Splitter(ast.NodeTransformer):
    def __init__(self, full_names: dict[str, str], is_hidden: bool) -> None:
        self._full_names, self._is_hidden = full_names, is_hidden
        self._operand: ast.expr | None = None
        self.checks: list[Check] = []

    def split(self, statement: ast.stmt) -> Iterator[ast.stmt]:
        """What the runner runs in place of `statement`."""
        match statement:
            case ast.Assert(ast.BoolOp(ast.And(), values), message):
                for value in values:
                    yield from self.split(ast.Assert(value, message))
            case ast.Assert(test, None):
                yield self._add_check(statement, test)
            case ast.Assert(test, ast.Constant(message)):
                yield self._add_check(statement, test, str(message))
            case ast.Assert(test) if self._is_hidden:  # its message may quote the expected value
                yield self._add_check(statement, test)
            case ast.Expr(value) if self._is_predicate(value):
                yield self._add_check(statement, value)
            case _:
                yield statement

    def _add_check(self, statement: ast.stmt, expression: ast.expr, message: str = "") -> ast.stmt:
        expression = copy.deepcopy(expression)
        if not (operand := self._find_operand(expression)):
            return statement
        self._operand = operand
        text = ast.unparse(self.visit(expression))
        is_assertion = isinstance(statement, ast.Assert)
        self.checks.append(Check(text, ast.unparse(statement), is_assertion, message))
        return ast.Expr(ast.Call(ast.Name(REPORT_NAME), [operand], []))

    def visit(self, node: ast.AST) -> ast.AST:
        if node is self._operand:
            return ast.Name(VALUE_NAME)
        if isinstance(node, ast.Name):
            return ast.Name(self._full_names[node.id])
        return self.generic_visit(node)

    def _get_full_name(self, node: ast.expr) -> str:
        if isinstance(node, ast.Attribute):
            return f"{self._get_full_name(node.value)}.{node.attr}"
        return self._full_names.get(node.id, "") if isinstance(node, ast.Name) else ""

    def _is_predicate(self, node: ast.expr) -> bool:
        match node:
            case ast.Compare() | ast.UnaryOp(ast.Not()):
                return True
            case ast.Call(ast.Attribute(attr="all" | "any")):
                return True
        return isinstance(node, ast.Call) and self._get_full_name(node.func) in PREDICATES

    def _is_constant(self, node: ast.AST) -> bool:
        if isinstance(node, ast.Name | ast.Attribute):
            return self._get_full_name(node) in CONSTANT_NAMES
        if isinstance(node, ast.expr) and not isinstance(node, (ast.Constant, *CONSTANT_NODES)):
            return False
        return all(map(self._is_constant, ast.iter_child_nodes(node)))

    def _get_operands(self, node: ast.expr) -> list[ast.expr]:
        """Empty unless the judge can apply the operation to any value in bounded time."""
        match node:
            case ast.Compare(_, [ast.Is() | ast.IsNot()], [right]) if not (
                isinstance(right, ast.Constant) and isinstance(right.value, bool | None)
            ):
                return []  # a reported value is a copy
            case ast.Compare(left, _, comparators):
                return [left, *comparators]
            case ast.UnaryOp(_, operand):
                return [operand]
            case ast.BinOp(left, ast.Sub() | ast.Add() | ast.Div(), right):
                return [left, right]
            case ast.Call(function, arguments, keywords):
                name = self._get_full_name(function)
                options = [*arguments[2 if name in PREDICATES else 1 :], *keywords]
                if name in PREDICATES | NUMERIC_FUNCTIONS and all(map(self._is_constant, options)):
                    return [] if any(isinstance(a, ast.Starred) for a in arguments) else arguments
                if self._is_predicate(node) and not arguments and not keywords:
                    return [function.value] if isinstance(function, ast.Attribute) else []
        return []

    def _find_operand(self, node: ast.expr) -> ast.expr | None:
        """The smallest part of `node` that leaves only constants outside it, if it leaves any."""
        operands = self._get_operands(node)
        variables = [operand for operand in operands if not self._is_constant(operand)]
        if len(variables) != 1:
            return None
        return self._find_operand(variables[0]) or (variables[0] if len(operands) > 1 else None)
