"""Locate a lab's handout directory, and read the metadata that the build wrote into it."""

import json
import sys
from pathlib import Path
from typing import Any

CORE_PARENT_DIRECTORY = Path(__file__).resolve().parents[2]


def find_handout_directory(lab: str) -> Path:
    """The directory that holds `tests/LAB`: beside this package, or else on the import path."""
    for directory in (CORE_PARENT_DIRECTORY, *map(Path, sys.path)):
        if (directory / "tests" / lab / "lab.json").is_file():
            return directory.resolve()
    raise FileNotFoundError(
        f"tests/{lab}/lab.json was not found. Keep the notebook in the unzipped folder {lab}, "
        "then restart the kernel."
    )


def load_lab_metadata(lab: str) -> dict[str, Any]:
    """The lab's questions, hints, limits and packages."""
    path = find_handout_directory(lab) / "tests" / lab / "lab.json"
    metadata: dict[str, Any] = json.loads(path.read_bytes())
    return metadata


def load_limits(lab: str) -> dict[str, float]:
    """The grader's limits for `lab`, by their keys in course.toml."""
    return dict(load_lab_metadata(lab)["limits"])
