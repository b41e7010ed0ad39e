"""Draw four points in a plane, and the region that a classifier labels 1."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from neuronkit.drawing import COLOURS

BLUE, ORANGE, GREEN = COLOURS[:3]
REGION_COLOR = "#FBE3D2"
POSITIVE_STYLE: dict[str, Any] = {"marker": "^", "color": ORANGE, "markersize": 12, "linestyle": ""}
NEGATIVE_STYLE: dict[str, Any] = {"marker": "o", "color": BLUE, "markersize": 10, "linestyle": ""}
LABEL_BOX = {"facecolor": "white", "alpha": 0.8, "edgecolor": "none", "pad": 1}
DecisionFunction = Callable[[np.ndarray], np.ndarray]


def draw_points(
    axes: Any,
    points: np.ndarray,
    expected: np.ndarray,
    labels: Sequence[str] = (),
    names: tuple[str, str] = ("$x_1$", "$x_2$"),
) -> None:
    """Draw class 1 as triangles and class 0 as circles. Points that coincide share one label."""
    for point, is_positive in zip(points, expected, strict=True):
        axes.plot(
            *point,
            **(POSITIVE_STYLE if is_positive else NEGATIVE_STYLE),
            markeredgecolor="white",
            zorder=4,
        )
    labels_by_position = defaultdict(list)
    for point, label in zip(points.round(2), labels, strict=False):
        labels_by_position[tuple(point)].append(label)
    for position, point_labels in labels_by_position.items():
        text = ", ".join(point_labels)
        offset = {"xytext": (0, 10), "textcoords": "offset points"}
        axes.annotate(text, position, ha="center", fontsize=9, bbox=LABEL_BOX, **offset)
    low, high = points.min(axis=0), points.max(axis=0)
    padding = 0.45 * np.where(high > low, high - low, 1)
    xlim, ylim = zip(low - padding, high + padding, strict=True)
    axes.set(xlim=xlim, ylim=ylim, xlabel=names[0], ylabel=names[1])


def draw_inputs(
    axes: Any, points: np.ndarray, expected: np.ndarray, labels: Sequence[str] = ()
) -> None:
    draw_points(axes, points, expected, labels)
    axes.set(xticks=np.unique(points[:, 0]), yticks=np.unique(points[:, 1]))


def draw_line(axes: Any, decision_function: DecisionFunction, **style: Any) -> None:
    """The curve on which `decision_function` is 0, where it crosses the axes."""
    x, y, z = _evaluate_on_grid(axes, decision_function)
    if z.min() < 0 < z.max():
        axes.contour(x, y, z, levels=[0], **style)


def draw_region(axes: Any, decision_function: DecisionFunction) -> None:
    """Shade and outline the region where `decision_function` is above 0."""
    x, y, z = _evaluate_on_grid(axes, decision_function)
    if z.max() > 0:
        shaded = axes.contourf(
            x, y, z, levels=[0, z.max() + 1], colors=[REGION_COLOR], hatches=["/"]
        )
        shaded.set_edgecolor("#E5B594")
        shaded.set_linewidth(0)
    draw_line(axes, decision_function, colors="black", linewidths=1.5, linestyles="-")


def _evaluate_on_grid(
    axes: Any, decision_function: DecisionFunction
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    left, right, bottom, top = axes.axis()
    x, y = np.meshgrid(np.linspace(left, right, 120), np.linspace(bottom, top, 120))
    return x, y, decision_function(np.column_stack([x.ravel(), y.ravel()])).reshape(x.shape)


def add_legend(
    fig: Figure,
    positive_label: str = "should be 1",
    negative_label: str = "should be 0",
    *extra_handles: Line2D,
    region: bool,
) -> None:
    handles: list[Any] = [
        Line2D([], [], label=positive_label, **POSITIVE_STYLE),
        Line2D([], [], label=negative_label, **NEGATIVE_STYLE),
    ]
    if region:
        handles.append(
            Patch(facecolor=REGION_COLOR, edgecolor="#C98F66", hatch="//", label="z > 0")
        )
    fig.legend(
        handles=[*handles, *extra_handles], loc="outside lower center", ncols=5, frameon=False
    )


def format_accuracy(pre_activations: np.ndarray, expected: np.ndarray) -> str:
    return f"{((pre_activations > 0) == expected).sum()} of 4 correct"
