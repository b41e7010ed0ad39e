"""Typed formulas, typeset and drawn beside numerical derivatives."""

from typing import Any

import numpy as np
from IPython.display import Markdown
from matplotlib.figure import Figure

from neuronkit.checks import parse_number
from neuronkit.checks.expressions import ExpressionError, parse_chain
from neuronkit.drawing import figure
from neuronkit.lab3_slopes.activations import estimate_derivative
from neuronkit.lab3_slopes.checks.derivation import INNER, STEPS, estimate_targets
from neuronkit.lab3_slopes.checks.formulas import SYNTAX, evaluate_formula
from neuronkit.lab3_slopes.figures.latex import format_latex
from neuronkit.lab3_slopes.variants import curve_for, floor_for

LEFT_SIDES = (
    "u",
    r"\frac{du}{dz}",
    r"\frac{d\sigma}{du}",
    r"\frac{d\sigma}{dz}",
    r"\frac{d\sigma}{dz}",
)
REFERENCE_STYLE: dict[str, Any] = {
    "marker": "o",
    "linestyle": "",
    "color": "black",
    "fillstyle": "none",
}


def typeset(typed: Any) -> Markdown:
    """One formula as the checks read it."""
    return Markdown(_format_as_markdown(typed))


def steps(*typed: Any) -> Markdown:
    """The five steps as the checks read them."""
    lines = (
        f"**Step {number}.** {_format_as_markdown(formula, f'{left} = ')}"
        for number, (left, formula) in enumerate(zip(LEFT_SIDES, typed, strict=True), 1)
    )
    return Markdown("\n\n".join(lines))


def _format_as_markdown(typed: Any, left: str = "") -> str:
    if not isinstance(typed, str):
        return "Not typed yet." if typed is ... else "Put the formula in quotes."
    try:
        return rf"$\displaystyle {left}{' = '.join(map(format_latex, parse_chain(typed, SYNTAX)))}$"
    except ExpressionError as error:
        return "".join(
            f"\\{character}" if character in "*_`$<[\\" else character for character in str(error)
        )


def step_curves(*typed: Any) -> Figure:
    """Each step of your derivation as a curve, beside numerical values."""
    fig, panels = figure(len(STEPS), size=(11, 2.9))
    dense_z, sparse_z = (np.linspace(-2.5, 2.5, count) for count in (100, 9))
    targets, u = estimate_targets(sparse_z), estimate_targets(dense_z)[INNER]
    for number, (axes, step, left, formula) in enumerate(
        zip(panels, STEPS, LEFT_SIDES, typed, strict=True), 1
    ):
        axes.plot(sparse_z, targets[step], label="numerical", **REFERENCE_STYLE)
        axes.set(title=f"Step {number}", xlabel="z")
        axes.set_ylabel(f"${left}$", rotation=0, fontsize=13, labelpad=10)
        _draw_formula(axes, formula, dense_z, u)
    fig.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return fig


def _draw_formula(axes: Any, typed: Any, z: np.ndarray, u: np.ndarray | None = None) -> None:
    try:
        values = evaluate_formula(
            parse_chain(typed if isinstance(typed, str) else "", SYNTAX)[-1], z, u
        )
    except ExpressionError:  # the check and the typeset line say why
        return
    axes.plot(z, values, label="your formula")


def my_curve(student_id: Any) -> Markdown:
    """The curve that an id picks."""
    (formula,) = parse_chain(str(curve_for(student_id)), SYNTAX)
    return Markdown(f"Your curve is $g(z) = {format_latex(formula)}$.")


def my_floor(student_id: Any) -> Markdown:
    """The derivative below which an id counts a neuron as saturated."""
    return Markdown(f"Your floor is **{floor_for(student_id):g}**.")


def curve_and_slope(student_id: Any, typed: Any, peak: Any, peak_at: Any) -> Figure:
    """Your curve, and your formula and peak beside its numerical derivative."""
    curve = curve_for(student_id)
    fig, (left, right) = figure(2)
    # The range is asymmetric, so that no marker gives the peak away.
    z, markers = ((np.linspace(-6, 7.5, count) - curve.c) / curve.k for count in (200, 15))
    left.plot(z, curve(z))
    left.set(title=f"g(z) = {curve}", xlabel="z", ylabel="g(z)")
    right.plot(markers, estimate_derivative(curve, markers), label="numerical", **REFERENCE_STYLE)
    _draw_formula(right, typed, z)
    if peak is not ... and peak_at is not ...:
        peak_point = (
            parse_number(peak_at, "`curve_peak_at`"),
            parse_number(peak, "`curve_peak`"),
        )
        right.plot(*peak_point, "*", markersize=14, label="your peak")
    right.set(title="Its derivative", xlabel="z", ylabel="g′(z)")
    right.legend()
    return fig
