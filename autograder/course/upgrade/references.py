"""Update the instructor's code where it uses a name that the release moved or renamed."""

import ast
import builtins
import functools
import json
import re
import symtable
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from autograder.course.samples import encode_notebook
from autograder.course.upgrade.merge import is_valid_python
from autograder.course.upgrade.relocation import (
    Relocations,
    get_module_name,
    list_definitions,
    list_imported_names,
    parse_modules,
)

COURSE_PACKAGES = ("neuronkit", "reference", "data")
PYTHON_BLOCK = re.compile(r"(?<=^```python\n)(?s:.*?)(?=^```$)", re.MULTILINE)
MODULE_ATTRIBUTES = ("__file__", "__name__", "__doc__", "__path__")
# The first and last position of some code as (line, UTF-8 column), and its replacement.
Edit = tuple[tuple[int, int], tuple[int, int], str]


@dataclass
class RepairResult:
    text: str = ""
    updates: list[str] = field(default_factory=list)
    unresolved_names: list[str] = field(default_factory=list)


class ReferenceRepairer:
    def __init__(
        self,
        relocations: Relocations,
        upgraded_files: Mapping[str, bytes],
        moved_definitions: Mapping[tuple[str, str], tuple[str, str]],
    ) -> None:
        """`upgraded_files` includes the core. `moved_definitions` are the instructor's own."""
        self._relocations = relocations
        self._moved_definitions = moved_definitions
        self._module_names = {*map(get_module_name, upgraded_files)}
        self._modules = parse_modules(upgraded_files)

    def repair_file(self, path: str, text: str, original_path: str, original: str) -> RepairResult:
        """`text` is the merged content of `path`, and `original` is the instructor's last."""
        result = RepairResult()
        origins: dict[str, tuple[str, str]] = {}
        for source in filter(is_valid_python, _list_sources(original_path, original)):
            tree = ast.parse(source)
            origins |= list_imported_names(tree)
            if module := get_module_name(original_path):
                origins |= {name: (module, name) for name in list_definitions(tree)}

        def repair_source(source: str) -> str:
            if not is_valid_python(source):
                return source
            source = _apply_edits(source, self._fix_imports(source, result))
            return _apply_edits(source, self._fix_names(path, source, origins, result))

        if path.endswith(".md"):
            result.text = PYTHON_BLOCK.sub(lambda match: repair_source(match[0]), text)
        elif path.endswith(".ipynb"):
            notebook = json.loads(text)
            for cell in notebook["cells"]:
                if cell["cell_type"] == "code":
                    cell["source"] = repair_source("".join(cell["source"])).splitlines(True)
            result.text = encode_notebook(notebook).decode() if result.updates else text
        else:
            result.text = repair_source(text)
        return result

    def _fix_imports(self, source: str, result: RepairResult) -> Iterator[Edit]:
        for node in ast.walk(ast.parse(source)):
            if not (isinstance(node, ast.ImportFrom) and node.module and not node.level):
                continue
            if all(self._is_defined(node.module, alias.name) for alias in node.names):
                continue
            imports: dict[str, list[str]] = {}
            for alias in node.names:
                module, name = self._relocate(node.module, alias.name, result)
                bound_name = alias.asname or alias.name
                clause = name if name == bound_name else f"{name} as {bound_name}"
                imports.setdefault(module, []).append(clause)
            lines = [
                f"from {module} import {', '.join(names)}" for module, names in imports.items()
            ]
            yield *_get_span(node), f"\n{' ' * node.col_offset}".join(lines)

    def _fix_names(
        self, path: str, source: str, origins: dict[str, tuple[str, str]], result: RepairResult
    ) -> Iterator[Edit]:
        """Defines the names that the instructor's lines use, and whose definition is gone."""
        tree, own_module = ast.parse(source), get_module_name(path)
        match tree.body:
            case [*_, ast.FunctionDef(args=ast.arguments(args=[ast.arg("env")])) as test] if (
                not own_module
            ):
                body = test.body[1:] if ast.get_docstring(test) and test.body[1:] else test.body
            case _ if own_module and not own_module.startswith("mistakes."):
                body = tree.body[1:] if ast.get_docstring(tree) and tree.body[1:] else tree.body
            case _:
                return  # the names of a notebook's cell may come from other cells
        imported_names = list_imported_names(tree)
        for old_name in [] if "*" in imported_names else sorted(_find_undefined_names(source)):
            if old_name not in origins:
                result.unresolved_names.append(old_name)
                continue
            module, name = self._relocate(*origins[old_name], result)
            if not self._is_defined(module, name):
                continue
            for node in ast.walk(tree):
                if isinstance(node, ast.Name) and node.id == old_name:
                    yield *_get_span(node), name
            if module != own_module and imported_names.get(name) != (module, name):
                first = next(node for node in body if "__future__" not in ast.unparse(node)[:20])
                line = min(node.lineno for node in [first, *getattr(first, "decorator_list", [])])
                yield (line, 0), (line, 0), f"{' ' * first.col_offset}from {module} import {name}\n"
                result.updates.append(f"imports `{module}.{name}`")

    def _relocate(self, module: str, name: str, result: RepairResult) -> tuple[str, str]:
        if self._is_defined(module, name):
            return module, name
        target = self._moved_definitions.get((module, name))
        if not (target := target or self._relocations.find_definition(module, name)):
            result.unresolved_names.append(f"{module}.{name}")
            return module, name
        result.updates.append(f"`{module}.{name}` is now `{'.'.join(target)}`")
        return target

    def _is_defined(self, module: str, name: str) -> bool:
        if module.partition(".")[0] not in COURSE_PACKAGES:
            return True
        if f"{module}.{name}" in self._module_names:
            return True
        if not (tree := self._modules.get(module)):
            return module in self._module_names  # it has a conflict, so it cannot be parsed
        return name == "*" or not _list_module_names(tree).isdisjoint([name, "*"])


@functools.cache
def _list_module_names(tree: ast.Module) -> set[str]:
    """Includes `*` if the module has a wildcard import."""
    return _find_bound_names(ast.unparse(tree)) | ({"*"} & list_imported_names(tree).keys())


def _list_sources(path: str, text: str) -> list[str]:
    if path.endswith(".md"):
        return PYTHON_BLOCK.findall(text)
    if path.endswith(".ipynb"):
        cells = json.loads(text)["cells"]
        return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    return [text]


def _find_bound_names(source: str) -> set[str]:
    symbols = symtable.symtable(source, "<source>", "exec").get_symbols()
    return {s.get_name() for s in symbols if s.is_assigned() or s.is_imported()}


def _find_undefined_names(source: str) -> set[str]:
    used: set[str] = set()
    tables = [symtable.symtable(source, "<source>", "exec")]
    while tables:
        table = tables.pop()
        tables += table.get_children()
        used |= {s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced()}
    known = {*_find_bound_names(source), *vars(builtins), *MODULE_ATTRIBUTES}
    return {name for name in used - known if not name.startswith(("__", "."))}


def _get_span(node: ast.stmt | ast.expr) -> tuple[tuple[int, int], tuple[int, int]]:
    return (node.lineno, node.col_offset), (node.end_lineno or 0, node.end_col_offset or 0)


def _apply_edits(source: str, edits: Iterator[Edit]) -> str:
    content = source.encode(errors="surrogateescape")
    line_starts = [0, 0, *(match.end() for match in re.finditer(b"\n", content))]
    for (line, column), (end_line, end_column), text in sorted(edits, reverse=True):
        start, end = line_starts[line] + column, line_starts[end_line] + end_column
        content = content[:start] + text.encode() + content[end:]
    return content.decode(errors="surrogateescape")
