"""Find and read the saved copy of the notebook that this kernel runs."""

import json
import math
import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from neuronkit.notebook.front_end import find_open_path
from neuronkit.notebook.handout import find_handout_directory
from neuronkit.runtime.rpc import Namespace

COLAB_TIMEOUT_SECONDS = 60
MAX_HEADING_LENGTH = 60
NAMING_ADVICE = 'Save it, then name it: `grader.rehearse("my_notebook.ipynb")`.'
FENCED_CODE = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)
HEADING = re.compile(r"^#{1,6} +(.+)|^\*\*((?:Question|Exercise|Problem|Task)[^*\n]*)", re.M)
HEADING_MARKUP = re.compile(r"<[^<>]*>|[*`]|\([\d.]+ points?\)")


class NotebookNotFoundError(Exception):
    """The arguments are a headline and advice for the student."""


@dataclass(frozen=True)
class SavedNotebook:
    """Each dict is by the number of a code cell, counted among all cells from 1."""

    name: str
    cells: dict[int, str]  # the sources that a grader runs
    headings: dict[int, str]  # the nearest heading above, or ""
    execution_counts: dict[int, int | None]
    saved_at: float  # a timestamp; infinite on Colab, which returns the notebook as it is on screen


def load_saved_notebook(lab: str, namespace: Namespace, filename: str | None) -> SavedNotebook:
    """Raises NotebookNotFoundError."""
    if "google.colab" in sys.modules and not filename:
        return _parse_notebook("This notebook", _fetch_from_colab(), math.inf)
    path = _find_path(lab, namespace, filename)
    try:
        return _parse_notebook(path.name, json.loads(path.read_bytes()), path.stat().st_mtime)
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        raise NotebookNotFoundError(
            f"{path.name} cannot be read as a notebook", "Save it, then run this cell again."
        ) from None


def _parse_notebook(name: str, notebook: Any, saved_at: float) -> SavedNotebook:
    saved, heading = SavedNotebook(name, {}, {}, {}, saved_at), ""
    for number, cell in enumerate(notebook["cells"], 1):
        source, metadata = "".join(cell["source"]), cell.get("metadata", {})
        otter_metadata = metadata.get("otter", {})
        is_ignored = otter_metadata.get("ignore") or "otter_ignore" in metadata.get("tags", [])
        if cell["cell_type"] == "markdown":
            for match in HEADING.finditer(FENCED_CODE.sub("", source)):
                heading = HEADING_MARKUP.sub("", match[1] or match[2]).strip(" .:")
        elif cell["cell_type"] == "code" and not is_ignored:
            checks = [f"grader.check({test!r})" for test in otter_metadata.get("tests", [])]
            saved.cells[number] = "\n".join([source, *checks])
            saved.headings[number] = heading[:MAX_HEADING_LENGTH]
            saved.execution_counts[number] = cell.get("execution_count")
    return saved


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
    directories = [Path.cwd(), handout_directory]
    if handout_directory.name == lab:  # the set-up cell may have unpacked it beside the notebook
        directories.append(handout_directory.parent)
    initial_names = [namespace.get("__vsc_ipynb_file__"), os.environ.get("JPY_SESSION_NAME")]
    directories += [Path(name).parent for name in initial_names if name]
    if filename:
        paths = [directory / filename for directory in directories]
    elif (open_path := find_open_path()) and open_path.is_file():
        paths = [open_path]
    else:
        paths = _list_lab_notebooks(lab, directories)
        if len(paths) > 1:
            names = ", ".join(path.name for path in paths)
            raise NotebookNotFoundError(
                "Which notebook is this?",
                f"There are several for this lab: {names}. {NAMING_ADVICE}",
            )
    if not (path := next(filter(Path.is_file, paths), None)):
        raise NotebookNotFoundError("The saved notebook was not found", NAMING_ADVICE)
    return path


def _list_lab_notebooks(lab: str, directories: list[Path]) -> list[Path]:
    """The notebooks in `directories` that have the set-up cell of `lab`."""
    start_call = re.compile(rb"""start\(\s*\\?["']%s\\?["']""" % re.escape(lab).encode())
    paths = {path.resolve() for directory in directories for path in directory.glob("*.ipynb")}
    return sorted(path for path in paths if path.is_file() and start_call.search(path.read_bytes()))
