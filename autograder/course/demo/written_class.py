"""A one-lab course with manual questions, and generated submissions for it."""

import base64
import io
import itertools
from pathlib import Path

from matplotlib.figure import Figure

from autograder.course.config import read_settings
from autograder.course.marker import MARKER_PATH, encode_current_marker
from autograder.course.paths import CONFIG_PATH, SEED_PATH, Course
from autograder.course.samples import LABEL, Notebook, encode_notebook
from autograder.course.seed import create_seed
from autograder.storage import write_if_changed

LAB = "written_sample"
PLACEHOLDER = "Type your answer here"
EXPLANATIONS = (
    "Each step overshoots the minimum, and lands where the gradient is even steeper.",
    "The model overfits.",
    "The step is longer than the distance to the minimum, so it overshoots further each time.",
    "The gradient vanishes, so the weights stop changing.",
    "It overshoots the minimum.",
    "",
)


def create_written_course(directory: Path) -> Course:
    files = {
        CONFIG_PATH: f"[labs.{LAB}]\n".encode(),
        Path("assignments", f"{LAB}.md"): Path(__file__).with_name(f"{LAB}.md").read_bytes(),
        Path(MARKER_PATH): encode_current_marker(),
    }
    for name, content in files.items():
        write_if_changed(directory / name, content)
    if not (directory / SEED_PATH).exists():
        create_seed(directory / SEED_PATH)
    return Course(directory.resolve(), read_settings(directory / CONFIG_PATH), editable=True)


def generate_written_class(blank: Notebook, names: list[str]) -> dict[str, bytes]:
    """A notebook for each of `names`, by file name."""
    plots = [_draw_plot(has_labels=True), _draw_plot(has_labels=False)]
    files = {}
    for name, explanation, plot in zip(
        names, itertools.cycle(EXPLANATIONS), itertools.cycle(plots), strict=False
    ):
        cells = [{"cell_type": "markdown", "id": "label", "metadata": {}, "source": LABEL}]
        for cell in blank["cells"]:
            source = "".join(cell["source"])
            if source.startswith("def step("):
                cell = cell | {"source": source.replace("...", "return w - rate * gradient")}
            elif source.startswith("losses"):
                cell = cell | plot
            elif PLACEHOLDER in source and explanation:
                cell = cell | {"source": explanation}
            cells.append(cell)
        files[f"{name}.ipynb"] = encode_notebook(blank | {"cells": cells})
    return files


def _draw_plot(*, has_labels: bool) -> Notebook:
    """The source and outputs of a cell that has drawn the plot."""
    figure, png = Figure(figsize=(4, 2.6), layout="constrained"), io.BytesIO()
    axes = figure.subplots()
    axes.plot([0.64**index for index in range(10)])
    source = "import matplotlib.pyplot as plt\n\nplt.plot([0.64**index for index in range(10)])"
    if has_labels:
        axes.set(xlabel="step", ylabel="loss")
        source += '\nplt.gca().set(xlabel="step", ylabel="loss");'
    figure.savefig(png, format="png")
    data = {"image/png": base64.b64encode(png.getvalue()).decode()}
    return {
        "source": source,
        "outputs": [{"output_type": "display_data", "data": data, "metadata": {}}],
    }
