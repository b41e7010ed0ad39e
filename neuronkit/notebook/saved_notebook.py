"""Find and read the saved copy of the notebook that this kernel runs."""

import json
import os
import re
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from neuronkit.notebook.handout import find_handout_directory
from neuronkit.runtime.rpc import Namespace

COLAB_TIMEOUT_SECONDS = 60
NAMING_ADVICE = 'Save it, then name it: `grader.rehearse("my_notebook.ipynb")`.'


class NotebookNotFoundError(Exception):
    """The arguments are a headline and advice for the student."""


@dataclass(frozen=True)
class SavedNotebook:
    name: str
    cells: dict[int, str]  # the code cells' sources, by position among all cells
    saved_at: str = ""  # local time; empty on Colab, which returns the notebook as it is on screen


def load_saved_notebook(lab: str, namespace: Namespace, filename: str | None) -> SavedNotebook:
    """Raises NotebookNotFoundError."""
    if "google.colab" in sys.modules and not filename:
        return SavedNotebook("This notebook", _get_code_cells(_fetch_from_colab()))
    path = _find_path(lab, namespace, filename)
    try:
        cells = _get_code_cells(json.loads(path.read_bytes()))
    except (OSError, ValueError, KeyError, TypeError):
        raise NotebookNotFoundError(
            f"{path.name} cannot be read as a notebook", "Save it, then run this cell again."
        ) from None
    saved_at = time.strftime("%H:%M:%S on %d %B", time.localtime(path.stat().st_mtime))
    return SavedNotebook(path.name, cells, saved_at)


def _get_code_cells(notebook: Any) -> dict[int, str]:
    cells = enumerate(notebook["cells"], 1)
    return {
        number: "".join(cell["source"]) for number, cell in cells if cell["cell_type"] == "code"
    }


def _fetch_from_colab() -> Any:
    from google.colab import _message

    reply = _message.blocking_request("get_ipynb", timeout_sec=COLAB_TIMEOUT_SECONDS)
    if not reply:
        raise NotebookNotFoundError(
            "Colab did not send the notebook", "Keep this tab in front, and run this cell again."
        )
    return reply["ipynb"]


def _find_path(lab: str, namespace: Namespace, filename: str | None) -> Path:
    handout_directory = find_handout_directory(lab)
    directories = dict.fromkeys([Path.cwd().resolve(), handout_directory])
    if handout_directory.name == lab:  # the set-up cell may have unpacked it beside the notebook
        directories[handout_directory.parent] = None
    # VS Code and JupyterLab name the file that the kernel was started for, not its new name.
    session_names = [namespace.get("__vsc_ipynb_file__"), os.environ.get("JPY_SESSION_NAME")]
    for name in filter(None, [filename] if filename else session_names):
        for directory in directories:
            if (directory / name).is_file():
                return directory / name
    start_call = re.compile(rb"""start\(\s*\\?["']%s\\?["']""" % re.escape(lab).encode())
    for directory in [] if filename else directories:
        paths = [
            path
            for path in sorted(directory.glob("*.ipynb"))
            if path.is_file() and start_call.search(path.read_bytes())
        ]
        if len(paths) == 1:
            return paths[0]
        if paths:
            names = ", ".join(path.name for path in paths)
            raise NotebookNotFoundError(
                "Which notebook is this?",
                f"There are several for this lab: {names}. {NAMING_ADVICE}",
            )
    raise NotebookNotFoundError("The saved notebook was not found", NAMING_ADVICE)
