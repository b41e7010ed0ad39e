"""Figures that show the photos themselves."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from neuronkit.drawing import figure
from neuronkit.lab5_photos.figures.experiments import (
    Answer,
    predict_in_batches,
    rank_photos,
    require_answers,
)
from neuronkit.lab5_photos.photos import DEFECTS, training, validation


def draw_image(axes: Any, image: Any, title: str = "", **options: Any) -> None:
    axes.imshow(image, **options)
    axes.set_title(title, fontsize=9)
    axes.set_axis_off()


def find_defect_rows(defect: str) -> np.ndarray:
    return np.flatnonzero(training.dataset.defects[:, DEFECTS.index(defect)])


def find_good_rows() -> np.ndarray:
    return np.flatnonzero(~training.bad.numpy())


def photos() -> Figure:
    """Twelve good photos, and six bad ones of all four kinds, with their listed categories."""
    sizes = f"{len(training):,} training photos and {len(validation):,} validation photos"
    print(f"{sizes}, listed as: {', '.join(training.categories)}.")
    good_rows, examples = find_good_rows(), []
    for index in range(12):
        repeat, category = divmod(index, len(training.categories))
        examples.append(("good", good_rows[training.dataset.listed[good_rows] == category][repeat]))
    defects = ["blur", "screenshot", *["phone number"] * 2, *["wrong product"] * 2]
    examples += [(f"BAD: {name}", find_defect_rows(name)[i]) for i, name in enumerate(defects)]
    chart, grid = figure(columns=6, rows=3, size=(10, 6))
    for axes, (label, row) in zip(grid.flat, examples, strict=True):
        listed = training.categories[training.listed[row]]
        draw_image(axes, training.image(row), f"{label}\nlisted as {listed}")
    return chart


def one_pixel() -> Figure:
    """The network's input, and how alike one pixel's values are in good and bad photos."""
    chart, (left, right) = figure(columns=2, width_ratios=[1, 2])
    image = training.pixels(find_defect_rows("phone number")[3]).permute(1, 2, 0)
    draw_image(left, image, "Reduced to 56 × 56, with one pixel marked")
    left.plot(28, 28, "s", markersize=8, markerfacecolor="white", markeredgecolor="black")
    batches = np.array_split(np.arange(len(training)), 20)
    values = np.concatenate([training.pixels(rows)[:, :, 28, 28].mean(dim=1) for rows in batches])
    bad = training.bad.numpy()
    for name, rows, style in (("good", ~bad, "-"), ("bad", bad, "--")):
        counts, edges = np.histogram(values[rows], bins=10, range=(0, 1))
        right.stairs(counts / counts.sum(), edges, label=f"{name} photos", ls=style, linewidth=2)
    right.set(xlabel="brightness of the marked pixel", ylabel="share of photos")
    right.legend()
    return chart


def worst_misses(model: Any, predict: Answer) -> Figure:
    """The bad photos with the lowest scores, above the good photos with the highest."""
    require_answers(model, predict)
    probabilities = predict_in_batches(predict, model, validation)
    scores, bad = rank_photos(probabilities, validation)
    order = np.argsort(scores)
    chart, grid = figure(columns=6, rows=2, size=(10, 4.8))
    lowest_bad, highest_good = order[bad[order]][:6], order[~bad[order]][::-1][:6]
    for axes, row in zip(grid.flat, [*lowest_bad, *highest_good], strict=True):
        column = (validation.dataset.defects if bad[row] else probabilities)[row].argmax()
        label = f"BAD: {DEFECTS[column]}" if bad[row] else f"good ({DEFECTS[column]}?)"
        listed = validation.categories[validation.listed[row]]
        title = f"{label}\nlisted as {listed}\nscore {scores[row]:.2f}"
        draw_image(axes, validation.image(row), title)
    return chart
