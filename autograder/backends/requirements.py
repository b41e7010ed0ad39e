"""Check that this interpreter has the packages that a lab requires."""

import importlib.metadata
import shlex
import sys
from collections.abc import Iterable

from packaging.requirements import Requirement

from autograder.errors import UserError
from autograder.models import LabInfo
from neuronkit.notebook.packages import get_installed_version, select_applicable


def check_requirements(lab: LabInfo, machine: str = "this machine") -> None:
    """Raise `UserError`, with the install command, unless `lab.requirements` are satisfied."""
    if missing := [str(item) for item in select_applicable(lab.requirements) if not _is_met(item)]:
        raise UserError(
            f"{lab.name} requires packages that are missing on {machine}, so nothing was graded. "
            f"Install them with: {_format_install_command(missing)}"
        )


def _is_met(requirement: Requirement) -> bool:
    version = get_installed_version(requirement.name)
    if version is None or not requirement.specifier.contains(version, prereleases=True):
        return False
    if not requirement.extras:
        return True
    declared = importlib.metadata.requires(requirement.name) or []
    dependencies = select_applicable(declared, requirement.extras)
    return all(get_installed_version(dependency.name) for dependency in dependencies)


def _format_install_command(requirements: Iterable[str]) -> str:
    if get_installed_version("pip"):
        return shlex.join([sys.executable, "-m", "pip", "install", *requirements])
    return shlex.join(["uv", "pip", "install", "--python", sys.executable, *requirements])
