"""Curves of the activation functions. Values come from PyTorch, and derivatives from autograd."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from neuronkit.checks import numbers
from neuronkit.drawing import COLOURS, DASHES, MARKERS, figure, interactive, slider, tick

LABELS = {
    "sigmoid": "sigmoid",
    "tanh": "tanh",
    "relu": "ReLU",
    "leaky_relu": "leaky ReLU",
    "gelu": "GELU",
    "silu": "SiLU",
}
EXPECTED_STYLE: dict[str, Any] = {"color": "0.78", "linewidth": 7, "ls": "-", "label": "PyTorch"}
ACTUAL_STYLE: dict[str, Any] = {"color": COLOURS[0], "linestyle": "--", "label": "yours"}
AXIS_LABELS = {"xlabel": "pre-activation z", "ylabel": "output f(z)"}
Z_GRID = np.arange(-1000, 1001) / 100
VISIBLE_ALPHA = 0.2  # leaky ReLU's default of 0.01 looks like ReLU


@functools.cache
def compute_curves(name: str, *parameters: float) -> tuple[np.ndarray, np.ndarray]:
    """The values and the derivatives of activation `name` on `Z_GRID`."""
    import torch  # imported on first use: the rest of this lab runs without it

    z = torch.tensor(Z_GRID, requires_grad=True)
    values = getattr(torch.nn.functional, name)(z, *parameters)
    (derivatives,) = torch.autograd.grad(values.sum(), z)
    return values.detach().numpy(), derivatives.numpy()


def _get_line_style(name: str) -> dict[str, Any]:
    """An activation has the same colour and dashes in every figure."""
    index = list(LABELS).index(name)
    return {"color": COLOURS[index], "linestyle": DASHES[index], "label": LABELS[name]}


def _draw_origin_axes(axes: Any, **properties: Any) -> None:
    axes.axhline(0, color="0.5", linewidth=0.8, linestyle="-", zorder=1)
    axes.axvline(0, color="0.5", linewidth=0.8, linestyle="-", zorder=1)
    axes.set(**properties)


def bends(*names: str, close_up: bool = False) -> Figure:
    """Activation functions, drawn as output against pre-activation."""
    views = [(-5.0, 5.0, "From −5 to 5"), (-4.0, 0.5, "Close-up, left of zero")][: 1 + close_up]
    fig, panels = figure(len(views), squeeze=False)
    for axes, (low, high, title) in zip(panels[0], views, strict=True):
        is_visible = (low <= Z_GRID) & (high >= Z_GRID)
        for name in names:
            values, _ = compute_curves(name)
            axes.plot(Z_GRID[is_visible], values[is_visible], **_get_line_style(name))
        _draw_origin_axes(axes, **AXIS_LABELS, title=title if close_up else "")
    panels[0, 0].legend(handlelength=3.5)
    return fig


def compare(name: str, function: Callable[..., Any]) -> Figure:
    """Your activation as a dashed line, over PyTorch's as a wide grey band."""
    is_visible = np.abs(Z_GRID) <= 5
    z = Z_GRID[is_visible]
    kwargs = {"alpha": VISIBLE_ALPHA} if name == "leaky_relu" else {}
    actual = numbers(function(z.copy(), **kwargs), "The result", z.shape)
    expected, _ = compute_curves(name, *kwargs.values())
    fig, axes = figure(size=(5.5, 2.8))
    axes.plot(z, expected[is_visible], **EXPECTED_STYLE)
    axes.plot(z, actual, **ACTUAL_STYLE)
    suffix = f", with alpha = {VISIBLE_ALPHA}" if kwargs else ""
    _draw_origin_axes(axes, **AXIS_LABELS, title=f"Your {LABELS[name]}{suffix}")
    axes.legend()
    return fig


def explorer() -> None:
    """Select activations, and read their values and derivatives at any z."""
    checkboxes = {
        name: tick(label, name in ("sigmoid", "tanh", "relu")) for name, label in LABELS.items()
    }
    interactive(draw_explorer, z=slider("z", -10, 10, 1), **checkboxes)


def draw_explorer(z: float, **is_selected: bool) -> Figure:
    fig, (*curve_axes, readout_axes) = figure(3, size=(10, 3.6), width_ratios=[3, 3, 2.8])
    rows = [f"{f'z = {z:.1f}':<10} {'value':>9} {'derivative':>10}", "─" * 31]
    visible_values = [-1.0, 2.0]
    for name, marker in zip(LABELS, MARKERS, strict=False):
        if not is_selected.get(name):
            continue
        style, curves = _get_line_style(name), compute_curves(name)
        value, derivative = (float(curve[np.abs(Z_GRID - z).argmin()]) for curve in curves)
        for axes, curve, y in zip(curve_axes, curves, (value, derivative), strict=True):
            axes.plot(Z_GRID, curve, **style)
            axes.plot(z, y, marker=marker, color=style["color"], markersize=7, zorder=3)
        visible_values.append(value)
        rows.append(
            f"{LABELS[name]:<10} {_format_readout(value):>9} {_format_readout(derivative):>10}"
        )
    # The rectifiers reach 10, which would flatten the other curves, so the limits follow z.
    y_limits = (min(visible_values) - 0.3, max(visible_values) + 0.5)
    _draw_origin_axes(curve_axes[0], title="Value", ylabel="f(z)", ylim=y_limits)
    _draw_origin_axes(curve_axes[1], title="Derivative", ylabel="f′(z)", ylim=(-0.25, 1.25))
    for axes in curve_axes:
        axes.axvline(z, color="black", linewidth=1, linestyle=":")
        axes.set(xlabel=AXIS_LABELS["xlabel"], xlim=(-10.5, 10.5))
    readout_axes.axis("off")
    readout_axes.text(
        0, 1, "\n".join(rows), family="monospace", size=9.5, va="top", linespacing=1.4
    )
    if any(is_selected.values()):
        entries = curve_axes[0].get_legend_handles_labels()
        readout_axes.legend(*entries, loc="lower left", ncols=2, handlelength=3, frameon=False)
    return fig


def _format_readout(number: float) -> str:
    """Uses scientific notation below 0.001, so that a tiny derivative differs from 0."""
    return f"{number:.1e}" if 0 < abs(number) < 1e-3 else f"{number + 0.0:.4f}"
