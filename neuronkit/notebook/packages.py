"""Install the packages that a hosted kernel lacks, without changing any that it has."""

import importlib
import importlib.metadata
import site
import subprocess
import sys
from collections.abc import Iterable

from packaging.requirements import Requirement

UNUSED_EXTRAS = {"webpdf"}  # otter requires it for PDF export; it installs a browser driver


def get_installed_version(name: str) -> str | None:
    try:
        return importlib.metadata.version(name)
    except importlib.metadata.PackageNotFoundError:
        return None


def select_applicable(requirements: Iterable[str], extras: Iterable[str] = ()) -> list[Requirement]:
    """The `requirements` whose markers hold on this platform with `extras` selected."""
    environments = [{"extra": extra} for extra in ("", *extras)]
    return [
        requirement
        for requirement in map(Requirement, requirements)
        if not requirement.marker or any(map(requirement.marker.evaluate, environments))
    ]


def select_missing(requirements: Iterable[str], extras: Iterable[str] = ()) -> list[Requirement]:
    """The applicable `requirements` of which no version is installed."""
    applicable = select_applicable(requirements, extras)
    return [item for item in applicable if get_installed_version(item.name) is None]


def install_missing(requirements: list[Requirement]) -> None:
    """Install `requirements` and their missing dependencies, one level at a time.

    pip's own resolver would upgrade installed packages: for otter it replaces Colab's ipywidgets 7
    with version 8, which Colab's front end cannot display.
    """
    while requirements:
        command = [sys.executable, "-m", "pip", "install", "--no-deps", *map(str, requirements)]
        pip = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if site.ENABLE_USER_SITE:  # pip's target when the environment is read-only
            site.addsitedir(site.getusersitepackages())
        importlib.invalidate_caches()
        if pip.returncode:
            raise SystemExit(f"pip failed. Run this cell again to retry.\n{pip.stderr[-2000:]}")
        requirements = _select_missing_dependencies(requirements)


def _select_missing_dependencies(requirements: list[Requirement]) -> list[Requirement]:
    missing = [
        dependency
        for requirement in requirements
        for dependency in select_missing(
            importlib.metadata.requires(requirement.name) or [], requirement.extras - UNUSED_EXTRAS
        )
    ]
    for dependency in missing:
        dependency.marker = None  # pip would evaluate `extra` markers as false, and skip them
    return missing
