"""Find the imports of a notebook that the grader could not satisfy."""

import ast
import sys
from collections.abc import Iterable, Iterator
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from neuronkit.notebook.feedback import FeedbackItem
from neuronkit.notebook.kernel_history import ParsedCell


def find_imports(cells: list[ParsedCell]) -> tuple[set[str], set[str]]:
    """The top-level packages that `cells` require, and those imported only within a `try`."""
    packages: dict[bool, set[str]] = {False: set(), True: set()}
    pending: list[tuple[ast.AST, bool]] = [(node, False) for cell in cells for node in cell]
    while pending:
        node, is_optional = pending.pop()
        if isinstance(node, ast.Import | ast.ImportFrom):
            modules = (getattr(node, "module", None) or alias.name for alias in node.names)
            packages[is_optional].update(module.partition(".")[0] for module in modules)
        is_optional |= isinstance(node, ast.Try)
        pending += [(child, is_optional) for child in ast.iter_child_nodes(node)]
    return packages[False], packages[True] - packages[False]


def check_imports(
    packages: set[str], metadata: dict[str, Any], sources: Iterable[str]
) -> Iterator[FeedbackItem]:
    """`metadata` is the lab's, and `sources` are the cells, which may write a module."""
    available = {*metadata["packages"], *sys.stdlib_module_names}
    available |= {Path(name).parts[0].removesuffix(".py") for name in metadata["files"]}
    writing_code = "\n".join(source for source in sources if "write" in source)
    for package in sorted(packages - available):
        if f"{package}.py" in writing_code:
            continue
        if PathFinder.find_spec(package, [str(Path.cwd())]):
            yield FeedbackItem(
                f"Hand in your module `{package}` together with the notebook, which imports it."
            )
        else:
            yield FeedbackItem(f"The grader does not have `{package}`. No answer may depend on it.")
