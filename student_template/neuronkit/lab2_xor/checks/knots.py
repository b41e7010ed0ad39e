"""Check typed knots by measuring the error of the piecewise linear fit through them."""

import numpy as np

from neuronkit.checks import Env, Wrong, close, format_value, read_finite
from neuronkit.lab2_xor.variants import HOURS, MAX_KNOTS, Rush, rush_for
from neuronkit.variants import student_id

HOUR_GRID = np.linspace(0, HOURS, 1201)


def compute_fit_errors(knots: np.ndarray, rush: Rush) -> np.ndarray:
    """The absolute error of linear interpolation between `knots`, at each hour of `HOUR_GRID`."""
    return np.asarray(np.abs(np.interp(HOUR_GRID, knots, rush(knots)) - rush(HOUR_GRID)))


@np.errstate(all="ignore")
def verify_knots(env: Env, tolerance: float) -> None:
    rush = rush_for(student_id(env))
    typed = read_finite(env, "rush_knots")
    if typed.ndim != 1 or typed.size < 2:
        raise Wrong(
            f"`rush_knots` should be a list of hours, but it is {format_value(typed)}.",
            hint="Give a flat list of two or more hours. The check looks up the heights itself.",
        )
    knots = np.unique(typed)
    if not close(knots[[0, -1]], [0, HOURS]):
        message = f"Your knots run from {knots[0]:g} to {knots[-1]:g}, not from 0 to {HOURS}."
        raise Wrong(message, mistake="day_not_covered")
    if len(knots) > MAX_KNOTS:
        message = f"You have {len(knots)} knots, and the limit is {MAX_KNOTS}."
        raise Wrong(message, mistake="too_many_knots")
    errors = compute_fit_errors(knots, rush)
    if errors.max() > tolerance:
        worst_hour = HOUR_GRID[errors.argmax()]
        is_evenly_spaced = len(knots) > 3 and np.ptp(np.diff(knots)) < 0.1
        raise Wrong(
            f"The largest error is {errors.max():.3f}, at hour {worst_hour:.1f}. It should be at "
            f"most {tolerance}.",
            mistake="evenly_spaced_knots" if is_evenly_spaced else "",
            hint=_describe_fit_error(knots, rush, worst_hour),
        )


def _describe_fit_error(knots: np.ndarray, rush: Rush, worst_hour: float) -> str:
    distance = abs(worst_hour - rush.peak) / rush.spread
    side = "before" if worst_hour < rush.peak else "after"
    if distance < 0.6:
        location = "near the top of the curve"
    else:
        location = f"{'on the flank' if distance < 1.3 else 'at the foot'} {side} the peak"
    if len(knots) < MAX_KNOTS:
        return f"The largest error is {location}. You have knots to spare: add one there."
    return f"The largest error is {location}. Move a knot there from where the error is smallest."
