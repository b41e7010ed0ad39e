"""The notebook's `show` object: a lab's figures and experiments, which graders skip."""

import functools
import importlib
import os
import sys
from collections.abc import Callable
from typing import Any

GRADING_FLAG = "NEURONKIT_GRADING"


def is_grading() -> bool:
    """Whether this notebook runs under our grader, a rehearsal or stock `otter run`."""
    stock_notebook = getattr(sys.modules.get("otter"), "Notebook", None)
    return GRADING_FLAG in os.environ or getattr(stock_notebook, "_grading_mode", False)


class FigureProxy:
    """The functions of `neuronkit.LAB.figures`. None of them raises in the notebook."""

    def __init__(self, lab: str, namespace: dict[str, Any]) -> None:
        self._module_name = f"neuronkit.{lab}.figures"
        self._namespace = namespace

    def __dir__(self) -> list[str]:
        return [] if is_grading() else dir(importlib.import_module(self._module_name))

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_"):
            raise AttributeError(name)
        if is_grading():
            return lambda *args, **kwargs: None
        # Imported here so that a runner does not import matplotlib.
        from neuronkit.notebook.figure_display import call_and_display

        function = getattr(importlib.import_module(self._module_name), name)
        wrapper = functools.partial(call_and_display, function, self._namespace)
        return functools.wraps(function)(wrapper)
