"""The style of every figure, and figures with sliders."""

import base64
import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ipywidgets
from cycler import cycler
from IPython.display import display
from matplotlib import rc_context
from matplotlib.figure import Figure

# Okabe and Ito's colour-blind-safe palette. Dashes and markers encode the same distinction.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
DASHES: list[Any] = ["-", "--", "-.", ":", (0, (6, 1, 1, 1, 1, 1)), (0, (8, 3)), (0, (1, 3))]
MARKERS = ["o", "s", "^", "D", "v", "P", "X"]
STYLE: Any = {
    "axes.prop_cycle": cycler(color=COLOURS, linestyle=DASHES),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlesize": 11,
    "grid.alpha": 0.25,
    "legend.fontsize": 9,
    "lines.linewidth": 2,
}
WIDGET_MEDIA_TYPE = "application/vnd.jupyter.widget-view+json"
WIDGET_SUPPORT_PATH = Path(__file__).with_name("notebook") / "widget_support.html"
MAX_READOUT_DECIMALS = 8


def figure(
    columns: int = 1, rows: int = 1, size: tuple[float, float] | None = None, **options: Any
) -> tuple[Figure, Any]:
    """Create a figure and its axes, outside pyplot's state. `options` go to `Figure.subplots`."""
    size = size or (min(10, 2.5 + 3.5 * columns), 3.4 * rows)
    new_figure = Figure(figsize=size, layout="constrained")
    return new_figure, new_figure.subplots(rows, columns, **options)


def render_png(source_figure: Figure) -> bytes:
    png = io.BytesIO()
    source_figure.savefig(png, format="png", dpi=90, facecolor="white")
    return png.getvalue()


def display_figure(source_figure: Figure, description: str) -> None:
    _display_png(render_png(source_figure), description, {})


def slider(
    label: str,
    low: float,
    high: float,
    value: float,
    step: float = 0.1,
    readout_format: str | None = None,
) -> Any:
    """Create a slider. Without `readout_format`, it shows as many decimals as `step` needs."""
    if readout_format is None:
        decimal_count = _count_decimals(step)
        readout_format = f".{max(decimal_count, 2 if step < 1 else 0)}f"
    label_width_em = max(7, 0.55 * len(label))
    return ipywidgets.FloatSlider(
        value,
        min=low,
        max=high,
        step=step,
        description=label,
        readout_format=readout_format,
        style={"description_width": f"{label_width_em:g}em"},
        layout={"width": f"{label_width_em + 17:g}em", "max_width": "100%"},
    )


def tick(label: str, value: bool = True) -> Any:
    """Create a checkbox."""
    layout = {"width": "auto", "min_width": "8em"}
    return ipywidgets.Checkbox(value, description=label, indent=False, layout=layout)


def interactive(draw: Callable[..., Figure], **controls: Any) -> None:
    """Display `controls` above `draw(**values)`, and redraw it whenever a value changes.

    The output also stores the first picture, which is shown wherever the widgets are not live.
    """

    def render_current_values() -> bytes:
        with rc_context(STYLE):
            return render_png(draw(**{name: control.value for name, control in controls.items()}))

    def redraw_image(_change: object) -> None:
        try:
            image.value, error_label.value = render_current_values(), ""
        except Exception as error:
            error_label.value = f"Not drawn for these values: {error}"

    png = render_current_values()
    image_layout = {"max_width": "100%", "align_self": "flex-start"}
    image = ipywidgets.Image(value=png, format="png", layout=image_layout)
    error_label = ipywidgets.Label()
    for control in controls.values():
        control.observe(redraw_image, names="value")
    control_row = ipywidgets.Box(list(controls.values()), layout={"flex_flow": "row wrap"})
    container = ipywidgets.VBox([control_row, error_label, image])
    container.add_class("neuronkit-interactive")

    # ipywidgets 7 has no `_repr_mimebundle_`. Both versions use this view format.
    view = {"model_id": container.model_id, "version_major": 2, "version_minor": 0}
    description = "A picture with sliders"
    _display_png(png, description, {WIDGET_MEDIA_TYPE: view})
    still_picture = (
        '<div class="neuronkit-still" hidden><p>Run this cell to use the sliders.</p>'
        f'<img alt="{description}" src="data:image/png;base64,{_encode_png(png)}">'
        "</div>"
    )
    display({"text/html": still_picture + WIDGET_SUPPORT_PATH.read_text("utf-8")}, raw=True)


def _display_png(png: bytes, description: str, other_formats: dict[str, Any]) -> None:
    bundle = {"image/png": _encode_png(png), "text/plain": description, **other_formats}
    display(bundle, metadata={"image/png": {"alt": description}}, raw=True)


def _encode_png(png: bytes) -> str:
    return base64.b64encode(png).decode()


def _count_decimals(number: float) -> int:
    fraction = f"{number:.{MAX_READOUT_DECIMALS}f}".partition(".")[2]
    return len(fraction.rstrip("0"))
