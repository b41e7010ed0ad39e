"""Find the global names that a statement binds, and that a value of the notebook depends on."""

import ast
import dis
import functools
import gc
import re
import sys
from collections.abc import Iterable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from neuronkit.runtime.rpc import Namespace

MAX_VISITED_COUNT = 20_000
ATOMIC_TYPES = (type(None), bool, int, float, complex, str, bytes, ModuleType, np.ndarray)
REFLECTIVE_BUILTINS = frozenset({"eval", "exec", "globals"})
HISTORY_NAME = re.compile(r"In|Out|_+|_i+|_[iod]h|_i?\d+|__\w+__|_neuronkit_memo")
CACHE_OPCODE = dis.opmap["CACHE"]
NAME_FLAG_BIT_COUNTS = {"LOAD_GLOBAL": 1, "LOAD_ATTR": 1, "LOAD_SUPER_ATTR": 2} | (
    {"IMPORT_NAME": 2} if sys.version_info >= (3, 15) else {}
)
GRADER_MODULES = ("neuronkit.notebook", "neuronkit.runtime.otter_stand_in")
TOOL_MODULES = (*GRADER_MODULES, "IPython")  # their objects refer to the whole namespace


def is_notebook_code(value: Any) -> bool:
    """Whether `value` is a function or class that the notebook defined."""
    if isinstance(value, FunctionType):
        return value.__globals__.get("__name__") == "__main__"
    return isinstance(value, type) and value.__module__ == "__main__"


def is_tool_object(value: Any) -> bool:
    return str(type(value).__module__).startswith(TOOL_MODULES)


def iterate_code_objects(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from iterate_code_objects(constant)


@functools.cache
def list_instructions(code: CodeType) -> list[tuple[str, Any]]:
    """The name and the argument of each instruction, ten times as fast as `dis.get_instructions`.

    Names and constants are looked up. A jump's argument is None.
    """
    instructions, high_bits = [], 0
    for opcode, low_byte in zip(code.co_code[::2], code.co_code[1::2], strict=True):
        if opcode == CACHE_OPCODE:
            continue
        opname, index = dis.opname[opcode], high_bits | low_byte
        high_bits = index << 8 if opcode == dis.EXTENDED_ARG else 0
        argument: Any = None if opcode in dis.hasjump else index
        if opcode in dis.hasname:
            argument = code.co_names[index >> NAME_FLAG_BIT_COUNTS.get(opname, 0)]
        elif opcode in dis.hasconst:
            argument = code.co_consts[index]
        instructions.append((opname, argument))
    return instructions


@functools.cache
def find_global_names(code: CodeType, operation: str = "LOAD") -> frozenset[str]:
    """The global names on which `code`, or code nested in it, does the `operation`."""
    opnames = (f"{operation}_GLOBAL", f"{operation}_NAME")
    return frozenset(
        argument
        for nested in iterate_code_objects(code)
        for opname, argument in list_instructions(nested)
        if opname in opnames
    )


def find_dependencies(namespace: Namespace, names: Iterable[str]) -> set[str]:
    """`names`, and every global name that their values can read, directly or indirectly."""
    found = set(names)
    pending = [namespace.get(name) for name in found]
    visited: dict[int, Any] = {}  # holds the values, so that their ids are not reused
    while pending and len(visited) < MAX_VISITED_COUNT:
        value = pending.pop()
        if isinstance(value, ATOMIC_TYPES) or id(value) in visited or is_tool_object(value):
            continue
        visited[id(value)] = value
        if isinstance(value, FunctionType):
            pending += [value.__defaults__, value.__kwdefaults__, value.__closure__]
            pending += vars(value).values()
            if is_notebook_code(value):
                new_names = _find_read_names(value.__code__, namespace) - found
                found |= new_names
                pending += map(namespace.get, new_names)
        elif not isinstance(value, type):
            pending += gc.get_referents(value)
        elif is_notebook_code(value):
            pending += [*vars(value).values(), *value.__bases__]
    return found


def _find_read_names(code: CodeType, namespace: Namespace) -> frozenset[str]:
    names = find_global_names(code)
    if names.isdisjoint(REFLECTIVE_BUILTINS):
        return names
    return names | {name for name in namespace if not HISTORY_NAME.fullmatch(name)}


def is_grader_call(statement: ast.stmt, namespace: Namespace) -> bool:
    """Whether `statement` only calls a method of `grader` or `show`, on names and constants."""
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name)), arguments, keywords)):
            values = [*arguments, *(keyword.value for keyword in keywords)]
            return str(type(namespace.get(name)).__module__).startswith(GRADER_MODULES) and all(
                isinstance(value, ast.Name | ast.Constant) for value in values
            )
    return False


def find_mentioned_names(statement: ast.stmt) -> set[str]:
    return {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}


def find_bound_names(statement: ast.stmt) -> set[str]:
    """The global names that `statement` assigns or deletes, or whose items it assigns."""
    names = set()
    pending: list[ast.AST] = [statement]
    while pending:
        match node := pending.pop():
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name):
                names.add(name)
            case ast.ClassDef(name=name):
                names.add(name)
            case ast.alias(name=name, asname=alias):
                names.add(alias or name.partition(".")[0])
            case ast.comprehension() | ast.Lambda():
                pass
            case ast.Name() | ast.Attribute() | ast.Subscript() if not isinstance(
                node.ctx, ast.Load
            ):
                names.add(get_root_name(node))
            case _:
                pending += ast.iter_child_nodes(node)
    return names - {""}


def get_root_name(expression: ast.AST) -> str:
    """`a` for the expression `a.b[0].c`, or "" if the expression does not start with a name."""
    while isinstance(expression, ast.Attribute | ast.Subscript):
        expression = expression.value
    return expression.id if isinstance(expression, ast.Name) else ""
