"""Update the instructor's code where it uses a name that the release moved, renamed or removed."""

import ast
import builtins
import json
import re
import symtable
from collections.abc import Iterator
from dataclasses import dataclass, field

from autograder.course.magics import mask_magics
from autograder.course.samples import encode_notebook, get_code_sources
from autograder.course.upgrade.definitions import DefinitionIndex, QualifiedName, find_bound_names
from autograder.course.upgrade.merge import is_valid_python
from autograder.course.upgrade.renames import generate_new_names
from autograder.course.upgrade.statements import (
    get_module_name,
    list_definitions,
    list_imported_names,
    resolve_module_name,
)

PYTHON_BLOCK = re.compile(r"(?:(?<=^```python\n)|(?<=^````python\n))(?s:.*?)(?=^```+$)", re.M)
# The first and last position of some code as (line, UTF-8 column), and its replacement.
Edit = tuple[tuple[int, int], tuple[int, int], str]


@dataclass
class Repair:
    """The repair of one file, at `path`."""

    index: DefinitionIndex
    path: str
    updates: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # each needs the instructor's action
    _origins: dict[str, QualifiedName] = field(default_factory=dict)

    def apply(self, text: str, previous_path: str, previous_text: str) -> str:
        """`text` is the file after the merge, and `previous_text` the instructor's before it."""
        for source in filter(
            None, map(_extract_python, _list_sources(previous_path, previous_text))
        ):
            tree = ast.parse(source)
            self._origins |= list_imported_names(tree, previous_path)
            if module := get_module_name(previous_path):
                self._origins |= {name: (module, name) for name in list_definitions(tree)}
        if self.path.endswith(".md"):
            return PYTHON_BLOCK.sub(lambda match: self._repair_source(match[0]), text)
        if not self.path.endswith(".ipynb"):
            return self._repair_source(text)
        notebook = json.loads(text)
        for cell in notebook["cells"]:
            if cell["cell_type"] == "code":
                cell["source"] = self._repair_source("".join(cell["source"])).splitlines(True)
        return encode_notebook(notebook).decode() if self.updates else text

    def _repair_source(self, source: str) -> str:
        self._report_attributes(ast.parse(_extract_python(source)))
        for generate_edits in (self._rewrite_imports, self._import_undefined_names):
            source = _apply_edits(source, generate_edits(_extract_python(source)))
        return source

    def _report_attributes(self, tree: ast.Module) -> None:
        """For `import module` and `module.name`, which are not rewritten."""
        origins = self._origins | list_imported_names(tree, self.path)
        for node in ast.walk(tree):
            dotted_names = [alias.name for alias in node.names] if type(node) is ast.Import else []
            if isinstance(node, ast.Attribute):
                root, *attributes = ast.unparse(node).split(".")
                if root in origins and all(map(str.isidentifier, attributes)):
                    dotted_name = ".".join(filter(None, [*origins[root], *attributes]))
                    if self.index.is_module(dotted_name.rpartition(".")[0]):
                        dotted_names.append(dotted_name)
            for dotted_name in dotted_names:
                module, _, name = dotted_name.rpartition(".")
                if not (name.startswith("__") or self.index.is_defined(module, name)):
                    self._report_removed(dotted_name)

    def _rewrite_imports(self, source: str) -> Iterator[Edit]:
        for node in ast.walk(ast.parse(source)):
            if not isinstance(node, ast.ImportFrom):
                continue
            old_module = resolve_module_name(node, self.path)
            if all(self.index.is_defined(old_module, alias.name) for alias in node.names):
                continue
            imports: dict[str, list[str]] = {}
            for alias in node.names:
                module, name = self._resolve(old_module, alias.name) or (old_module, alias.name)
                bound_name = alias.asname or alias.name
                clause = name if name == bound_name else f"{name} as {bound_name}"
                imports.setdefault(module, []).append(clause)
            lines = [
                f"from {module} import {', '.join(names)}" for module, names in imports.items()
            ]
            yield *_get_span(node), f"\n{' ' * node.col_offset}".join(lines)

    def _import_undefined_names(self, source: str) -> Iterator[Edit]:
        """For the instructor's lines whose import or definition the merge has removed."""
        tree, own_module = ast.parse(source), get_module_name(self.path)
        match tree.body:
            case [*_, ast.FunctionDef(args=ast.arguments(args=[ast.arg("env")])) as test] if (
                not own_module
            ):
                body = test.body[1:] if ast.get_docstring(test) and test.body[1:] else test.body
            case _ if own_module and not own_module.startswith("mistakes."):
                body = tree.body[1:] if ast.get_docstring(tree) and tree.body[1:] else tree.body
            case _:
                return  # the names of a notebook's cell may come from other cells
        if "*" in list_imported_names(tree, self.path):
            return
        for old_name in sorted(_find_undefined_names(source) & self._origins.keys()):
            if not (target := self._resolve(*self._origins[old_name])):
                continue
            module, name = target
            statement = f"from {module} import {name}" if module else f"import {name}"
            statement += "" if name == old_name else f" as {old_name}"
            first = next(node for node in body if "__future__" not in ast.unparse(node)[:20])
            line = min(node.lineno for node in [first, *getattr(first, "decorator_list", [])])
            yield (line, 0), (line, 0), f"{' ' * first.col_offset}{statement}\n"
            self.updates.append(f"added `{statement}`")

    def _resolve(self, module: str, name: str) -> QualifiedName | None:
        if not (target := self.index.resolve(module, name)):
            self._report_removed(f"{module}.{name}")
        elif target != (module, name):
            self.updates.append(f"`{module}.{name}` is now `{'.'.join(target)}`")
        return target

    def _report_removed(self, dotted_name: str) -> None:
        new_names = [*generate_new_names(dotted_name)]
        cause = f"is now `{new_names[-1]}`" if new_names else "the release no longer defines"
        self.problems.append(f"your lines use `{dotted_name}`, which {cause}")


def _extract_python(source: str) -> str:
    """`source` without its magics. Empty if it has a syntax error."""
    return code if is_valid_python(code := mask_magics(source)) else ""


def _list_sources(path: str, text: str) -> list[str]:
    if path.endswith(".md"):
        return PYTHON_BLOCK.findall(text)
    return get_code_sources(json.loads(text)) if path.endswith(".ipynb") else [text]


def _find_undefined_names(source: str) -> set[str]:
    used: set[str] = set()
    tables = [symtable.symtable(source, "<source>", "exec")]
    while tables:
        table = tables.pop()
        tables += table.get_children()
        used |= {s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced()}
    return used - find_bound_names(source) - vars(builtins).keys()


def _get_span(node: ast.stmt) -> tuple[tuple[int, int], tuple[int, int]]:
    return (node.lineno, node.col_offset), (node.end_lineno or 0, node.end_col_offset or 0)


def _apply_edits(source: str, edits: Iterator[Edit]) -> str:
    content = source.encode(errors="surrogateescape")
    line_starts = [0, 0, *(match.end() for match in re.finditer(b"\n", content))]
    for (line, column), (end_line, end_column), text in sorted(edits, reverse=True):
        start, end = line_starts[line] + column, line_starts[end_line] + end_column
        content = content[:start] + text.encode() + content[end:]
    return content.decode(errors="surrogateescape")
