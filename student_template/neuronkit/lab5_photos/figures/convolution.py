"""Figures of kernels and the feature maps that they make."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from torch import nn

from neuronkit.drawing import COLOURS, figure, interactive, slider
from neuronkit.lab5_photos.figures.experiments import Answer, require_answers
from neuronkit.lab5_photos.figures.images import draw_image, find_defect_rows, find_good_rows
from neuronkit.lab5_photos.photos import training

KERNELS = {
    "vertical edges": [[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]],
    "horizontal edges": [[-1, -2, -1], [0, 0, 0], [1, 2, 1]],
    "fine detail": [[0, -1, 0], [-1, 4, -1], [0, -1, 0]],
}


def sliding_kernel() -> None:
    """A 3 × 3 kernel on one patch of a small image, and the output number that they make."""
    image = np.repeat([[0, 0, 0, 5, 5, 5]], 5, axis=0)
    kernel = np.repeat([[-1, 0, 1]], 3, axis=0)
    output = np.repeat([[0, 15, 15, 0]], 3, axis=0)

    def draw_position(position: float) -> Figure:
        row, column = divmod(int(position), 4)
        chart, panels = figure(columns=3, size=(8, 2.7), width_ratios=[6, 3, 4])
        chart.set_layout_engine("constrained", wspace=0.12)
        arrays = {"image: dark, then bright": image, "kernel": kernel, "feature map": output}
        for axes, (title, array) in zip(panels, arrays.items(), strict=True):
            draw_image(axes, array, title, cmap="Greys_r", vmin=-4 * array.max(), vmax=array.max())
            for (y, x), value in np.ndenumerate(array):
                axes.text(x, y, str(value), ha="center", va="center")
                axes.add_patch(Rectangle((x - 0.5, y - 0.5), 1, 1, fill=False, color="grey"))
            size = 1 if array is output else 3
            x, y = (0, 0) if array is kernel else (column, row)
            outline = Rectangle((x - 0.5, y - 0.5), size, size, fill=False, color=COLOURS[1], lw=3)
            axes.add_patch(outline).set_clip_on(False)
        return chart

    interactive(draw_position, position=slider("position", 0, 11, 1, 1))


def feature_maps(convolve: Answer) -> Figure:
    """Three kernels, applied by your convolve to a good photo, a blurry one and a phone number."""
    require_answers(convolve)
    chart, grid = figure(columns=4, rows=3, size=(8, 6.4))
    rows = {"good": find_good_rows()[0]}
    rows |= {name: find_defect_rows(name)[3] for name in ("blur", "phone number")}
    for panels, (name, row) in zip(grid, rows.items(), strict=True):
        image = training.pixels(row).mean(dim=0).double().numpy()
        draw_image(panels[0], image, name, cmap="gray", vmin=0, vmax=1)
        for axes, (title, kernel) in zip(panels[1:], KERNELS.items(), strict=True):
            result = convolve(image.copy(), np.array(kernel, dtype=float), 1)
            response = np.abs(np.asarray(result, dtype=float))
            draw_image(axes, response, title, cmap="gray", vmin=0, vmax=np.abs(kernel).sum() / 8)
    chart.supxlabel("The brighter, the stronger the response, of either sign.", fontsize=10)
    return chart


def filters(model: Any) -> Figure:
    """The filters of your model's first convolution, each above its feature map for one photo."""
    require_answers(model)
    first_layer = next((layer for layer in model.modules() if isinstance(layer, nn.Conv2d)), None)
    if first_layer is None or first_layer.in_channels != 3:
        raise ValueError("this model does not start with an `nn.Conv2d` on three channels")
    pixels = training.pixels(find_defect_rows("phone number")[3:4])
    maps, kernels = first_layer(pixels)[0].detach(), first_layer.weight.detach()
    chart, grid = figure(columns=9, rows=4, size=(10, 4.9))
    for axes in grid.flat:
        axes.set_axis_off()
    draw_image(grid[1, 0], pixels[0].permute(1, 2, 0), "input")
    for index, kernel in enumerate(kernels[:16]):
        row, column = 2 * (index // 8), 1 + index % 8
        colours = 0.5 + kernel.permute(1, 2, 0) / (2 * kernel.abs().max())
        draw_image(grid[row, column], colours, f"filter {index}")
        draw_image(grid[row + 1, column], maps[index], cmap="gray")
    return chart
