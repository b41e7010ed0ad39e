"""Find the modules that a lab imports, without importing any of them."""

import ast
import functools
import re
import symtable
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from importlib.machinery import PathFinder
from pathlib import PurePosixPath

from autograder.course.magics import mask_magics

STAR_IMPORT = re.compile(r"import[\s\\]*\*")


def find_preload_modules(
    lab: str, sources: Iterable[str], bundled_sources: Mapping[str, str]
) -> list[str]:
    """The installed modules and neuronkit modules that `sources` import.

    `bundled_sources` maps paths such as `reference/lab1_neuron.py` to code. Imports are followed
    through `reference` and `neuronkit.LAB`, but not into `neuronkit.LAB.figures`.
    """
    paths = {_get_module_name(path): path for path in bundled_sources}
    drawing_modules = (f"neuronkit.{lab}.figures", "neuronkit.drawing")
    pending = [name for source in sources for name in find_imports(source)]
    visited: set[str] = set()
    modules = set()
    while pending:
        name = pending.pop()
        if name in visited or _is_within(name, drawing_modules):
            continue
        visited.add(name)
        if "." in name:
            pending.append(name.rpartition(".")[0])
        if name in paths and _is_within(name, ("reference", f"neuronkit.{lab}")):
            package = ".".join(PurePosixPath(paths[name]).parent.parts)
            pending += find_imports(bundled_sources[paths[name]], package)
        if _is_within(name, ("neuronkit",)):
            if name in paths:
                modules.add(name)
        elif not _is_within(name, ("reference", "otter")) and is_third_party(name):
            modules.add(name)
    return sorted(modules)


@functools.lru_cache(maxsize=4096)
def find_imports(source: str, package: str = "") -> tuple[str, ...]:
    """Absolute names that `source` imports at any depth. `from a import b` gives `a.b`."""
    return tuple(_generate_imports(source, package))


def _generate_imports(source: str, package: str) -> Iterator[str]:
    try:
        pending: list[ast.AST] = [ast.parse(mask_magics(source))]
    except SyntaxError:
        return  # verification reports the error with its line
    while pending:
        match node := pending.pop():
            case ast.If(test=ast.Name("TYPE_CHECKING")):
                pending += node.orelse
            case ast.Import():
                yield from (alias.name for alias in node.names)
            case ast.ImportFrom():
                parents = package.split(".")[: -(node.level - 1) or None] if node.level else []
                module = ".".join(filter(None, [*parents, node.module]))
                yield from (f"{module}.{alias.name}" for alias in node.names)
            case ast.expr():
                pass  # it cannot contain a statement
            case _:
                pending += ast.iter_child_nodes(node)


def find_global_names(source: str) -> list[str]:
    """The names that `source` binds at its top level. Empty if it has a syntax error."""
    with suppress(SyntaxError):
        symbols = symtable.symtable(mask_magics(source), "<source>", "exec").get_symbols()
        return [s.get_name() for s in symbols if s.is_assigned() or s.is_imported()]
    return []


def find_exporting_modules(names: set[str], bundled_sources: Mapping[str, str]) -> list[str]:
    """The modules from which `import *` may bind one of `names`."""
    return [
        _get_module_name(path)
        for path, source in bundled_sources.items()
        if all(map(str.isidentifier, _get_module_name(path).split(".")))
        and (
            (any(name in source for name in names) and names & {*find_global_names(source)})
            or (STAR_IMPORT.search(source) and any(n.endswith(".*") for n in find_imports(source)))
        )
    ]


def _get_module_name(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def _is_within(name: str, packages: Iterable[str]) -> bool:
    return any(name == package or name.startswith(f"{package}.") for package in packages)


def is_third_party(name: str) -> bool:
    """Whether `name` is an installed module, not an attribute of one or in the standard library."""
    parts = name.split(".")
    if parts[0] in sys.stdlib_module_names or not all(map(str.isidentifier, parts)):
        return False
    search_path, origin = sys.path, None
    for part in parts:
        if not (spec := PathFinder.find_spec(part, search_path)):
            return False
        search_path, origin = list(spec.submodule_search_locations or []), spec.origin
    return origin is not None
