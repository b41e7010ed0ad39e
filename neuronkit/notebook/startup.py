"""`start`, which the set-up cell calls.

It may have to install packages, so importing this module must not import a third-party one.
"""

import importlib
import os
import sys
from pathlib import Path

from neuronkit.notebook.figure_proxy import FigureProxy, is_grading
from neuronkit.notebook.grader import Grader
from neuronkit.notebook.handout import find_handout_directory, load_lab_metadata

CORE_REQUIREMENTS = ("otter-grader==7.0.0", "ipywidgets", "matplotlib", "psutil", "tqdm", "wrapt")


def start(lab: str) -> tuple[Grader, FigureProxy]:
    """Return the notebook's `grader` and `show` objects, bound to the caller's globals."""
    if not is_grading():
        _prepare_kernel(lab)
    namespace = sys._getframe(1).f_globals
    return Grader(lab, namespace), FigureProxy(lab, namespace)


def _prepare_kernel(lab: str) -> None:
    metadata = load_lab_metadata(lab)
    uses_torch = "torch" in metadata.get("preload_modules", [])
    directory = find_handout_directory(lab)
    _ensure_requirements([*CORE_REQUIREMENTS, *metadata.get("requirements", [])], uses_torch)
    if directory == Path(lab).resolve() and metadata.get("files"):
        # The set-up cell extracted the handout here, and the notebook opens its files by name.
        sys.path.append(str(directory.parent))
        os.chdir(directory)
        print(f"This lab's data files are in {directory}, which is now the working directory.")
    # Slow imports happen once here, so that every check responds immediately.
    importlib.import_module("neuronkit.notebook.feedback")
    importlib.import_module("neuronkit.notebook.kernel_history").record_start_times()
    if uses_torch:
        importlib.import_module("torch")


def _ensure_requirements(requirements: list[str], uses_torch: bool) -> None:
    from neuronkit.notebook.packages import install_missing, select_missing

    is_hosted = "google.colab" in sys.modules or "JUPYTERHUB_USER" in os.environ
    if is_hosted and (missing := select_missing(requirements)):
        print(f"Installing {', '.join(item.name for item in missing)}. This takes a moment.")
        install_missing(missing)
    # PyTorch is never installed unasked: its default build for Linux takes 6 GB.
    if missing := select_missing([*requirements, *(["torch"] if uses_torch else [])]):
        arguments = " ".join(f'"{requirement}"' for requirement in missing)
        raise SystemExit(
            f"This kernel ({sys.executable}) lacks packages that the lab needs. Select the kernel "
            f"that you set up from README.md, or run this in a new cell: %pip install {arguments}"
        )
