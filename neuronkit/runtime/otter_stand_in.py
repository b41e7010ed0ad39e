"""An `otter` package for graders, in which stock otter's cells are harmless.

Skipping the real package's `__init__` also saves 1.0 CPU-second and 62 MB.
"""

import importlib.util
import sys
from typing import Any

from neuronkit.runtime.check_log import SkippedCheck, record_check
from neuronkit.runtime.libraries import ignore_call
from neuronkit.runtime.rpc import Namespace


class StockNotebook:
    """Replaces `otter.Notebook`: a check is recorded, and other methods do nothing."""

    _grading_mode = True

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        pass

    def check(self, question: str, global_env: Namespace | None = None) -> SkippedCheck:
        return record_check(question, vars(sys.modules["__main__"]))

    def check_all(self) -> SkippedCheck:
        return SkippedCheck()

    export = to_pdf = run_plugin = add_plugin_files = ignore_call


def install_otter_stand_in() -> None:
    """Register `otter` without running its slow `__init__`. Its submodules still import."""
    if spec := importlib.util.find_spec("otter"):
        otter = sys.modules.setdefault("otter", importlib.util.module_from_spec(spec))
        vars(otter)["Notebook"] = StockNotebook
