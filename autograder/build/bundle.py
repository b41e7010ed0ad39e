"""The contents of `gradescope.zip`, which every backend grades with."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from autograder.backends.container.image import collect_setup_files
from autograder.build.cases import HIDDEN_FILES_DIRECTORY
from autograder.build.data import LabData
from autograder.build.files import Files, add_prefix
from autograder.build.otter_assign import AssignOutput
from autograder.build.otter_config import OtterConfig
from autograder.judge.bundle import WORKDIR_PREFIX
from autograder.models import LabInfo

CATALOGUE_PATH = "files/reference/mistakes.json"
EMPTY_CATALOGUE: dict[str, Any] = {"hints": {}, "recorded": {}}


@dataclass(frozen=True)
class BundleContents:
    info: LabInfo
    assigned: AssignOutput
    config: OtterConfig
    packages: Files  # `neuronkit` and `reference`
    data: LabData
    torch_index: str
    # The entries of `autograder_files` that the notebook needs. Only hidden tests get the others.
    exposed_entries: frozenset[str] = frozenset()

    def collect_files(self, catalogue: dict[str, Any]) -> Files:
        """Stock otter copies `files/` beside the notebook, and reads `tests/` and its config."""
        return {
            **self._collect_shared_files(),
            **add_prefix("tests", self.assigned.all_tests),
            "lab.json": msgspec.json.encode(self.info),
            "preload_modules.json": msgspec.json.encode(self.info.preload_modules),
            CATALOGUE_PATH: json.dumps(catalogue).encode(),
        }

    def _collect_shared_files(self) -> Files:
        workdir_files = dict(self.config.files)
        hidden_files: dict[str, Path] = {}
        for entry, files in self.config.autograder_files.items():
            (workdir_files if entry in self.exposed_entries else hidden_files).update(files)
        return {
            **collect_setup_files(self.torch_index, self.info),
            "otter_config.json": self.assigned.otter_config,
            **add_prefix("files", self.packages),
            **add_prefix("files/data", self.data.public),
            **add_prefix(WORKDIR_PREFIX.removesuffix("/"), workdir_files),
            **add_prefix("files/reference/data", self.data.secret),
            **add_prefix(f"files/reference/data/{HIDDEN_FILES_DIRECTORY}", hidden_files),
        }
