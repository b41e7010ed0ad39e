"""The installed release's code, which goes into every bundle and container image."""

import functools
import importlib.util
from pathlib import Path

from autograder.course.paths import PACKAGE_DIRECTORY, list_files
from autograder.storage import compute_digest


@functools.cache
def read_package_files() -> dict[str, bytes]:
    """`autograder`, without the packaged course, which holds every lab's solutions."""
    return _read_files(list_files(PACKAGE_DIRECTORY, skip=("packaged_course",)))


@functools.cache
def read_core_files() -> dict[str, bytes]:
    """`neuronkit` without any lab."""
    spec = importlib.util.find_spec("neuronkit")
    assert spec and spec.origin, "neuronlab installs neuronkit"
    return _read_files(list_files(Path(spec.origin).parent))


def compute_package_digest() -> str:
    items = [*read_package_files().items(), *read_core_files().items()]
    return compute_digest(part for item in items for part in item)


def _read_files(files: dict[str, Path]) -> dict[str, bytes]:
    return {name: path.read_bytes().replace(b"\r\n", b"\n") for name, path in files.items()}
