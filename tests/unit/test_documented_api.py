"""Labs import only what docs/api.md documents, and it documents all that the core exports."""

import importlib
import re

import pytest

from autograder.build.imports import find_imports
from support import REPOSITORY

SECTIONS = dict(
    re.findall(r"(?ms)^## `([\w.]+)`\n(.*?)(?=^## |\Z)", (REPOSITORY / "docs/api.md").read_text())
)
LABS = [
    "lab1_neuron",
    "lab2_xor",
    "lab3_slopes",
    "lab4_outputs",
    "lab5_photos",
    "lab6_backprop",
]


def is_documented(dotted_name):
    module, _, name = dotted_name.rpartition(".")
    return bool(re.search(rf"`(?:@|with )?{name}[`(]", SECTIONS.get(module, "")))


def list_sources(lab):
    yield from re.findall(
        r"(?s)```python\n(?!# IGNORE)(.*?)```", (REPOSITORY / f"assignments/{lab}.md").read_text()
    )
    for directory in ("solutions", "student_template/neuronkit"):
        for path in (REPOSITORY / directory).rglob("*.py"):
            if re.search(f"/({lab}|shared/)", path.relative_to(REPOSITORY).as_posix()):
                yield path.read_text()


@pytest.mark.parametrize("lab", LABS)
def test_a_lab_imports_only_the_documented_api(lab):
    names = {name for source in list_sources(lab) for name in find_imports(source)}
    own_prefixes = (f"neuronkit.{lab}", "neuronkit.shared", f"reference.{lab}")
    core_names = {
        name
        for name in names
        if name.partition(".")[0] in ("neuronkit", "reference", "autograder")
        and not name.startswith(own_prefixes)
    }
    assert core_names
    assert [name for name in core_names if not is_documented(name)] == []


@pytest.mark.parametrize("module", ["neuronkit.checks", "neuronkit.probes"])
def test_every_exported_name_is_documented(module):
    names = importlib.import_module(module).__all__
    assert [name for name in names if not is_documented(f"{module}.{name}")] == []
