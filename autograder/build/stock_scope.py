"""Find which of a stock test's names belong to libraries, and which to the notebook."""

import ast
import copy
import functools
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from autograder.build.imports import find_global_names, is_third_party
from autograder.build.master import Master
from autograder.course.magics import mask_magics
from neuronkit.runtime.stock.plan import (
    Scope,
    find_identifiers,
    find_import_aliases,
    is_comparison_call,
)

# By method, the name under which `Guard` probes it.
PROBED_METHODS = {
    "__eq__": "__eq__",
    "__contains__": "__contains__",
    **dict.fromkeys(("__lt__", "__le__", "__gt__", "__ge__"), "__lt__"),
}


def create_scope(master: Master, test_source: str) -> Scope:
    """Holds only what the test mentions, so that it reveals nothing of the solution."""
    test_numbers = {test.cell.number for item in master.questions for test in item.tests}
    cells = [cell for cell in master.cells if cell.node.cell_type == "code"]
    sources = tuple(cell.source for cell in cells if cell.number not in test_numbers)
    return _find_master_names(sources).create_scope(test_source)


@functools.lru_cache(maxsize=1)
def _find_master_names(sources: tuple[str, ...]) -> _MasterNames:
    return _MasterNames(sources)


class _MasterNames:
    """The names that a master's cells bind, without its test cells."""

    def __init__(self, sources: tuple[str, ...]) -> None:
        self._imports: list[ast.stmt] = []  # of one name each
        self._bound_names: set[str] = set()
        self._permitted: set[str] = set()
        for source in sources:
            with suppress(SyntaxError):  # a cell magic
                self._add_cell(ast.parse(mask_magics(source)), source)
        values = defaultdict(set)
        for name, full_name in find_import_aliases(self._imports):
            values[name].add(full_name)
        self._bound_names |= {name for name in values if len(values[name]) > 1 and name != "*"}

    def _add_cell(self, tree: ast.Module, source: str) -> None:
        given_line_count = f"{source}\nSOLUTION".partition("SOLUTION")[0].count("\n")
        for statement in tree.body:
            if statement.lineno <= given_line_count and _is_library_import(statement):
                for alias in vars(statement)["names"]:
                    self._imports.append(copy.copy(statement))
                    vars(self._imports[-1])["names"] = [alias]
            elif not ast.unparse(statement).endswith("import *"):
                self._bound_names.update(find_global_names(ast.unparse(statement)))
        self._permitted.update(_find_permitted_names(tree))

    def create_scope(self, test_source: str) -> Scope:
        tree = ast.parse(test_source)
        identifiers = set(find_identifiers(tree))
        library_names = (identifiers - self._bound_names) | {"*"}
        imports = (
            ast.unparse(statement)
            for statement in self._imports
            if library_names & dict(find_import_aliases([statement])).keys()
        )
        permitted = self._permitted | set(_find_permitted_names(tree))
        return Scope(
            tuple(dict.fromkeys(imports)),
            tuple(sorted(identifiers & self._bound_names)),
            tuple(sorted(name for name in permitted if "." in name or name in identifiers)),
        )


def _is_library_import(statement: ast.stmt) -> bool:
    packages = [name.partition(".")[0] for _, name in find_import_aliases([statement])]
    return bool(packages) and all(
        package in sys.stdlib_module_names or is_third_party(package) for package in packages
    )


def _find_permitted_names(tree: ast.Module) -> Iterator[str]:
    """What the author's own code does, and so must not count as a forgery."""
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(attr=name, ctx=ast.Store()):
                yield name
            case ast.ClassDef(class_name):
                for method in filter(_is_unusual_operator, node.body):
                    yield f"{class_name}.{PROBED_METHODS[vars(method)['name']]}"
            case ast.Name(name) | ast.Attribute(attr=name) if name == "ANY":
                yield "_ANY.__eq__"
            case ast.Name(name) | ast.Attribute(attr=name) if name.endswith(("Mock", "patch")):
                yield "NonCallableMock.__call__"


def _is_unusual_operator(method: ast.stmt) -> bool:
    """Whether it counts its calls, is always true, or may return an object such as a mask."""
    if not isinstance(method, ast.FunctionDef) or method.name not in PROBED_METHODS:
        return False
    if any(isinstance(node, ast.AugAssign) for node in ast.walk(method)):
        return True
    match [item for item in method.body if not isinstance(item, ast.Expr)]:
        case [ast.Return(ast.Constant(True))]:
            return True
        case [*_, ast.Return(ast.Call(ast.Name("all" | "any" | "bool" | "isinstance")))]:
            return False
        case [*_, ast.Return(ast.Call() | ast.List() | ast.ListComp() as value)]:
            return not is_comparison_call(value)
    return False
