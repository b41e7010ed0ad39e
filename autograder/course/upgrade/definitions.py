"""Find what an imported name refers to after an upgrade."""

import ast
import symtable
from collections.abc import Mapping

from autograder.course.upgrade.merge import is_valid_python
from autograder.course.upgrade.renames import generate_new_names
from autograder.course.upgrade.statements import (
    extract_definitions,
    get_module_name,
    list_definitions,
    list_imported_names,
)

COURSE_PACKAGES = ("neuronkit", "reference", "data")
QualifiedName = tuple[str, str]  # a module, and a name in it


class DefinitionIndex:
    def __init__(
        self, upgraded_files: Mapping[str, str], previous_files: Mapping[str, str], release: str
    ) -> None:
        """Both mappings hold sources by path. `upgraded_files` includes the core.

        A definition that only `previous_files` has is copied, into a module named after `release`.
        """
        self._sources = {get_module_name(path): text for path, text in upgraded_files.items()}
        self._previous = {get_module_name(p): (p, text) for p, text in previous_files.items()}
        self._release = release
        self._copied_names: dict[str, set[str]] = {}  # by previous module

    def is_defined(self, module: str, name: str) -> bool:
        """True for every name outside the course's packages, which an upgrade cannot change."""
        if module.partition(".")[0] not in COURSE_PACKAGES or module == "data":
            return True
        if f"{module}.{name}" in self._sources:
            return True
        if module not in self._sources:
            return any(other.startswith(f"{module}.{name}.") for other in self._sources)
        source = self._sources[module]
        if name == "*" or not is_valid_python(source):  # a merge conflict hides its names
            return True
        return name in find_bound_names(source) or "*" in list_imported_names(ast.parse(source), "")

    def is_module(self, dotted_name: str) -> bool:
        return dotted_name in self._sources

    def resolve(self, module: str, name: str) -> QualifiedName | None:
        """Where `name` of `module` is now. None if it no longer exists and cannot be copied."""
        if self.is_defined(module, name):
            return module, name
        for new_name in generate_new_names(f"{module}.{name}"):
            new_module, _, new_name = new_name.rpartition(".")
            if self.is_defined(new_module, new_name):
                return new_module, new_name
        if submodule := self._parse_previous(f"{module}.{name}"):
            copy = self._copy_names(f"{module}.{name}", {*list_definitions(submodule)})
            package, _, copy_name = copy.rpartition(".")
            return package, copy_name
        if not (tree := self._parse_previous(module)):
            return None
        if name == "*" or name in list_definitions(tree):
            return self._copy_names(
                module, {*list_definitions(tree)} if name == "*" else {name}
            ), name
        origin = list_imported_names(tree, self._previous[module][0]).get(name)
        return self.resolve(*origin) if origin and origin[0] not in ("", module) else None

    def extract_copies(self) -> dict[str, str]:
        """By path, the modules that hold the definitions that `resolve` has copied so far."""
        copies = {}
        for module, names in self._copied_names.items():
            path, source = self._previous[module]
            copy_path = f"{path.partition('/')[0]}/{self._get_copy_name(module).replace('.', '/')}"
            copies[f"{copy_path}.py"] = (
                f'"""What this course still uses of {module} in release {self._release}."""\n\n'
                + extract_definitions(source, path, names)
            )
        return copies

    def _parse_previous(self, module: str) -> ast.Module | None:
        source = self._previous.get(module, ("", None))[1]
        return ast.parse(source) if source and is_valid_python(source) else None

    def _copy_names(self, module: str, names: set[str]) -> str:
        self._copied_names.setdefault(module, set()).update(names)
        return self._get_copy_name(module)

    def _get_copy_name(self, module: str) -> str:
        """In the same lab as `module`, and in none of its subpackages, which may be gone."""
        parts = module.split(".")
        is_in_lab_package = self._previous[module][0].count("/") > 2 and parts[0] == "neuronkit"
        package_length = 2 if is_in_lab_package else 1
        stem = "_".join([*parts[package_length:], f"v{self._release}".replace(".", "_")])
        return ".".join([*parts[:package_length], stem])


def find_bound_names(source: str) -> set[str]:
    symbols = symtable.symtable(source, "<source>", "exec").get_symbols()
    return {s.get_name() for s in symbols if s.is_assigned() or s.is_imported()}
