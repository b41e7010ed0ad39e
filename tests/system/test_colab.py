"""Every solved notebook, alone, in a kernel with Colab's versions of Python and its libraries."""

import json
import os
import shutil
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from neuronkit.drawing import WIDGET_MEDIA_TYPE
from support import insert_cells, run_command, write_files
from support.installation import UV
from support.labs import parametrize_labs

pytestmark = [pytest.mark.system, pytest.mark.xdist_group("colab")]
REQUIREMENTS_PATH = Path(__file__).with_name("colab-requirements.txt")
# Colab has no notebook file: the kernel requests the notebook from the browser.
MOCK_COLAB_MODULES = {
    "google/colab/__init__.py": "",
    "google/colab/_message.py": "import json, os, pathlib\n"
    "def blocking_request(request_type, request='', timeout_sec=5):\n"
    "    assert request_type == 'get_ipynb'\n"
    "    return {'ipynb': json.loads(pathlib.Path(os.environ['OPEN_NOTEBOOK']).read_bytes())}\n",
}
MOVE_SLIDERS = """
import ipywidgets
assert ipywidgets.__version__ == "7.7.1"
for widget in list(ipywidgets.Widget.widgets.values()):
    if "neuronkit-interactive" in getattr(widget, "_dom_classes", ()):
        control_row, error_label, image = widget.children
        for control in control_row.children:
            if isinstance(control, ipywidgets.FloatSlider):
                image.value = b""
                control.value = control.max if control.value < control.max else control.min
                assert image.value, (control.description, error_label.value)
                break
"""


@pytest.fixture(scope="module")
def colab_venv(create_venv, tmp_path_factory):
    assert shutil.which("micromamba"), "this test needs micromamba, to install Python 3.13"
    prefix = tmp_path_factory.mktemp("colab") / "python"
    run_command("micromamba", "create", "-y", "-p", prefix, "-c", "conda-forge", "python=3.13")
    options = {"python": prefix / "bin/python", "constraints": REQUIREMENTS_PATH}
    venv = create_venv("colab", "-r", REQUIREMENTS_PATH, **options)
    write_files(venv / "lib/python3.13/site-packages", MOCK_COLAB_MODULES)
    return venv


def list_packages(venv):
    return set(run_command(UV, "pip", "freeze", "--python", venv).stdout.splitlines())


def run_on_colab(venv, notebook, directory, monkeypatch):
    """Execute `notebook` in `directory`/content, and return its cells. An exception fails it."""
    command = [venv / "bin/python", "-m", "ipykernel", "-f", "{connection_file}"]
    kernel = {
        "argv": [*map(str, command), "--IPKernelApp.exec_lines=import google.colab"],
        "display_name": "Colab",
        "language": "python",
        "env": {
            "OPEN_NOTEBOOK": str(directory / "open.ipynb"),
            "PATH": f"{venv}/bin:{os.defpath}",
            "PYTHONDONTWRITEBYTECODE": "",
            "OMP_NUM_THREADS": "1",
        },
    }
    files = {"kernels/colab/kernel.json": json.dumps(kernel), "open.ipynb": notebook}
    monkeypatch.setenv("JUPYTER_PATH", str(write_files(directory, files)))
    executed = nbformat.reads(json.dumps(insert_cells(notebook, last=[MOVE_SLIDERS])), 4)
    client = NotebookClient(executed, kernel_name="colab", timeout=1200, startup_timeout=300)
    return client.execute(cwd=directory / "content").cells


def get_output_text(cell):
    return "".join(item.get("text") or item.data.get("text/plain", "") for item in cell.outputs)


@parametrize_labs(system=[1, 6])
def test_the_solved_notebook_runs_and_changes_no_installed_package(
    colab_venv, release, lab, tmp_path, monkeypatch
):
    built = release(lab)
    write_files(tmp_path, {"content/student.zip": built.handout.read_bytes()})
    packages_before = list_packages(colab_venv)
    cells = run_on_colab(colab_venv, built.solved, tmp_path, monkeypatch)
    packages_after = list_packages(colab_venv)
    assert packages_before <= packages_after
    assert "otter-grader==7.0.0" in packages_after
    assert not any(package.startswith("playwright") for package in packages_after)

    code_cells = [cell for cell in cells if cell.cell_type == "code"]
    check_cells = [cell for cell in code_cells if cell.source.startswith("grader.check(")]
    assert len(check_cells) >= len(built.info["points"])
    for cell in check_cells:
        assert get_output_text(cell).startswith("✓"), cell
    for cell in code_cells:
        assert "Not shown yet" not in get_output_text(cell), cell.source
    bundles = [output.get("data", {}) for cell in code_cells for output in cell.outputs]
    assert any("image/png" in bundle for bundle in bundles)
    assert all("image/png" in bundle for bundle in bundles if WIDGET_MEDIA_TYPE in bundle)
    (hand_in_cell,) = [cell for cell in code_cells if cell.source == "grader.rehearse()"]
    assert "Hand it in" in get_output_text(hand_in_cell)
