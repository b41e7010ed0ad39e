"""Everything that the notebook reaches as `show.NAME`."""

from neuronkit.lab3_slopes.figures.derivatives import chain, saturation, slopes, tangent
from neuronkit.lab3_slopes.figures.formulas import (
    curve_and_slope,
    my_curve,
    my_floor,
    step_curves,
    steps,
    typeset,
)
from neuronkit.lab3_slopes.figures.networks import (
    activity,
    gradient_by_layer,
    learning_rate,
    rescue,
)

__all__ = [
    "activity",
    "chain",
    "curve_and_slope",
    "gradient_by_layer",
    "learning_rate",
    "my_curve",
    "my_floor",
    "rescue",
    "saturation",
    "slopes",
    "step_curves",
    "steps",
    "tangent",
    "typeset",
]
