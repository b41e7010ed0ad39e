"""Which packages a notebook can import in the grader."""

import importlib.metadata
from collections.abc import Iterable

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from autograder.models import LabInfo

GRADER_PACKAGES = (
    "IPython",
    "PIL",
    "ipywidgets",
    "matplotlib",
    "neuronkit",
    "numpy",
    "otter",
    "pandas",
    "tqdm",
)
TORCH_PACKAGES = ("sympy", "torch")  # installed only for a lab that imports torch


def list_importable_packages(info: LabInfo) -> set[str]:
    """Top-level names, without the standard library."""
    packages = _list_default_packages(info.preload_modules)
    if required := _get_names(info.requirements):
        packages |= {
            package
            for package, distributions in importlib.metadata.packages_distributions().items()
            if required & {*map(canonicalize_name, distributions)} and package.isidentifier()
        }
    return packages


def find_undeclared_requirements(modules: list[str], requirements: list[str]) -> list[str]:
    """The installed distributions that provide `modules`, but that a bundle would not install."""
    packages = {module.partition(".")[0] for module in modules} - _list_default_packages(modules)
    providers = importlib.metadata.packages_distributions() if packages else {}
    declared = _get_names(requirements)
    return sorted(
        {
            providers[package][0]
            for package in packages & providers.keys()
            if not declared & {*map(canonicalize_name, providers[package])}
        }
    )


def _list_default_packages(modules: list[str]) -> set[str]:
    return {*GRADER_PACKAGES, *(TORCH_PACKAGES if "torch" in modules else ())}


def _get_names(requirements: Iterable[str]) -> set[str]:
    return {canonicalize_name(Requirement(text).name) for text in requirements}
