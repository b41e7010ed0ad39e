"""List, remove and extract the top-level statements of a module, keeping them as written."""

import ast
import importlib.util
from collections.abc import Callable, Iterable
from pathlib import PurePosixPath

from autograder.course.upgrade.merge import is_valid_python

SOURCE_ROOTS = ("student_template/", "solutions/")


def get_module_name(path: str) -> str:
    """Such as `reference.lab1_neuron`. Empty if `path` is not a module."""
    if not (path.endswith(".py") and path.startswith(SOURCE_ROOTS)):
        return ""
    return ".".join(PurePosixPath(path).with_suffix("").parts[1:]).removesuffix(".__init__")


def resolve_module_name(node: ast.ImportFrom, path: str) -> str:
    """The absolute name of the module that `node`, in the file `path`, imports from."""
    package = ".".join(PurePosixPath(path).parts[1:-1])
    try:
        return importlib.util.resolve_name("." * node.level + (node.module or ""), package)
    except ImportError:  # a relative import that leaves the package
        return ""


def list_definitions(module: ast.Module) -> dict[str, ast.stmt]:
    definitions: dict[str, ast.stmt] = {}
    for node in module.body:
        match node:
            case ast.FunctionDef() | ast.ClassDef():
                definitions[node.name] = node
            case ast.Assign() | ast.AnnAssign() | ast.TypeAlias():
                names = (child for child in ast.walk(node) if isinstance(child, ast.Name))
                definitions |= {n.id: node for n in names if isinstance(n.ctx, ast.Store)}
    return definitions


def list_imported_names(tree: ast.AST, path: str) -> dict[str, tuple[str, str]]:
    """For each name that an import binds, its module and its name there. `import a` has ""."""
    imported: dict[str, tuple[str, str]] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            module = resolve_module_name(node, path)
            imported |= {alias.asname or alias.name: (module, alias.name) for alias in node.names}
        elif isinstance(node, ast.Import):
            for alias in node.names:
                module, _, name = alias.name.rpartition(".") if alias.asname else ("", "", "")
                top_level_name = alias.name.partition(".")[0]
                imported[alias.asname or top_level_name] = (module, name or top_level_name)
    return imported


def extract_definitions(source: str, path: str, names: Iterable[str]) -> str:
    """A module with the definitions of `names` in `source`, and those and the imports they use."""
    tree = ast.parse(source)
    definitions, used_names, pending = list_definitions(tree), set(), [*names]
    while pending:
        if (name := pending.pop()) not in used_names and name in definitions:
            pending += (n.id for n in ast.walk(definitions[name]) if isinstance(n, ast.Name))
        used_names.add(name)
    imports = []
    for node in tree.body:
        if isinstance(node, ast.ImportFrom):
            node.module, node.level = resolve_module_name(node, path), 0
        if isinstance(node, ast.Import | ast.ImportFrom):
            node.names = [
                alias
                for alias in node.names
                if (alias.asname or alias.name.partition(".")[0]) in {*used_names, "*"}
            ]
            imports += [f"{ast.unparse(node)}\n"] if node.names else []
    kept_lines = {definitions[name].lineno for name in used_names & definitions.keys()}
    return "".join(imports) + remove_statements(source, lambda node: node.lineno not in kept_lines)


def remove_deleted_entries(
    base: str, local: str, release: str, deleted_questions: set[str]
) -> list[str]:
    """The three versions of a catalogue, without what the instructor deleted.

    Otherwise each deleted entry that the release changed would conflict, and the release's new
    entries for a deleted question would stop the build.
    """
    if not is_valid_python(local):
        return [base, local, release]
    deleted_names = list_definitions(ast.parse(base)).keys() - list_definitions(ast.parse(local))

    def is_deleted(node: ast.stmt) -> bool:
        match node:
            case ast.FunctionDef(decorator_list=[ast.Call(args=[ast.Constant(question), *_])]):
                return node.name in deleted_names or question in deleted_questions
        return False

    return [remove_statements(source, is_deleted) for source in (base, local, release)]


def remove_statements(source: str, is_removed: Callable[[ast.stmt], bool]) -> str:
    """Removes top-level statements, each with the blank lines and comments above it."""
    lines, parts, start = source.split("\n"), [], 0
    for node in ast.parse(source).body:
        if not is_removed(node):
            parts += lines[start : node.end_lineno]
        start = node.end_lineno or start
    return "\n".join([*parts, *lines[start:]])
