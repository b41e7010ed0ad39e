"""Generate the mutants of a piece of code: copies that each differ from it in one node."""

import ast
import copy
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

OPERATOR_REPLACEMENTS: dict[type[ast.AST], tuple[Any, ...]] = {
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Div, ast.Add),
    ast.Div: (ast.Mult, ast.FloorDiv),
    ast.FloorDiv: (ast.Div,),
    ast.Pow: (ast.Mult,),
    ast.MatMult: (ast.Mult,),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
}
OPPOSITE_PAIRS = (
    ("max", "min"),
    ("maximum", "minimum"),
    ("argmax", "argmin"),
    ("sum", "mean"),
    ("any", "all"),
    ("floor", "ceil"),
)
OPPOSITE_FUNCTIONS = dict(OPPOSITE_PAIRS) | {second: first for first, second in OPPOSITE_PAIRS}
UNMUTATED_FIELDS = ("annotation", "returns", "decorator_list")
MAX_EXCERPT_LENGTH = 90


@dataclass(frozen=True)
class Mutant:
    change: str  # such as "z > 0 -> z >= 0"
    code: str


def generate_mutants(code: str) -> Iterator[Mutant]:
    """Each distinct mutant of `code` once, in source order."""
    tree = ast.parse(code)
    seen = {ast.unparse(tree)}
    for parent, field, index in _list_positions(tree):
        container = getattr(parent, field)
        original = container if index is None else container[index]
        # A bare constant says little, so the change is quoted with the expression around it.
        is_leaf = isinstance(original, ast.Constant | ast.UnaryOp)
        has_context = is_leaf and isinstance(parent, ast.expr | ast.keyword | ast.Assign)
        before = _format_node(parent if has_context else original)
        for replacement in _list_replacements(original):
            _set_child(parent, field, index, replacement)
            after = _format_node(parent if has_context else replacement)
            mutated = ast.unparse(ast.fix_missing_locations(tree))
            _set_child(parent, field, index, original)
            if mutated not in seen:
                seen.add(mutated)
                yield Mutant(f"{before} -> {after}", mutated)


def _list_positions(node: ast.AST) -> Iterator[tuple[ast.AST, str, int | None]]:
    """The parent, field and list index of every node below `node` that may be mutated."""
    for field, value in ast.iter_fields(node):
        children = enumerate(value) if isinstance(value, list) else [(None, value)]
        for index, child in children:
            if (
                isinstance(child, ast.AST)
                and field not in UNMUTATED_FIELDS
                and not _is_inert(child)
            ):
                yield node, field, index
                yield from _list_positions(child)


def _is_inert(node: ast.AST) -> bool:
    """Whether `node` has no effect on an answer's value: text, printing and figures."""
    match node:
        case ast.JoinedStr() | ast.Expr(ast.Constant()) | ast.Raise() | ast.Assert():
            return True
        case ast.Call(ast.Name("print") | ast.Attribute(ast.Name("show"))):
            return True
        case ast.Expr(value):
            return _is_inert(value)
    return False


def _set_child(parent: ast.AST, field: str, index: int | None, child: ast.AST) -> None:
    if index is None:
        setattr(parent, field, child)
    else:
        getattr(parent, field)[index] = child


def _format_node(node: ast.AST) -> str:
    return " ".join(ast.unparse(node).split())[:MAX_EXCERPT_LENGTH]


def _list_replacements(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.BinOp() | ast.AugAssign() | ast.BoolOp():
            for operator in OPERATOR_REPLACEMENTS.get(type(node.op), ()):
                yield type(node)(**dict(ast.iter_fields(node)) | {"op": operator()})
            if isinstance(node, ast.BinOp):
                yield from (node.left, node.right)
        case ast.Compare(ops=[comparison]):
            for operator in OPERATOR_REPLACEMENTS.get(type(comparison), ()):
                yield copy.replace(node, ops=[operator()])
        case ast.UnaryOp(ast.USub(), ast.Constant(1)):  # often `axis=-1`
            yield from (ast.Constant(0), ast.Constant(1))
        case ast.UnaryOp():
            yield node.operand
        case ast.Constant(bool(flag)):
            yield ast.Constant(not flag)
        case ast.Constant(int(number) | float(number)):
            values = (1, 0.1) if number == 0 else (number + 1, number - 1, number * 1.1)
            yield from (ast.Constant(round(value, 12)) for value in values)
        case ast.Attribute(attr="T"):
            yield node.value
        case ast.Expr(ast.Call()):
            yield ast.Pass()
        case ast.Call():
            yield from _list_call_replacements(node)


def _list_call_replacements(call: ast.Call) -> Iterator[ast.AST]:
    yield from (argument for argument in call.args[:1] if not isinstance(argument, ast.Starred))
    for keyword in call.keywords:
        yield copy.replace(
            call, keywords=[other for other in call.keywords if other is not keyword]
        )
    match call.func:
        case ast.Attribute(receiver, name):
            yield receiver
            if name in OPPOSITE_FUNCTIONS:
                yield copy.replace(call, func=ast.Attribute(receiver, OPPOSITE_FUNCTIONS[name]))
        case ast.Name("max" | "min" | "any" | "all" as name):
            yield copy.replace(call, func=ast.Name(OPPOSITE_FUNCTIONS[name]))
