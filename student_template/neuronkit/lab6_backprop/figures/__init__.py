"""The functions that the notebook calls as `show.NAME`."""

from neuronkit.lab6_backprop.figures.descent import (
    descent_step,
    learning_rates,
    local_minima,
    minibatch_gradients,
    momentum_paths,
)
from neuronkit.lab6_backprop.figures.diagrams import (
    example_graph,
    linear_layer,
    mlp_passes,
    value_trace,
    your_graph,
    your_trace,
)
from neuronkit.lab6_backprop.figures.gradients import (
    central_difference,
    gradient_check,
    loss_gradients,
    step_sizes,
)
from neuronkit.lab6_backprop.figures.training import (
    initializations,
    loss_curves,
    table_training,
    xor_training,
    your_table,
)

__all__ = [
    "central_difference",
    "descent_step",
    "example_graph",
    "gradient_check",
    "initializations",
    "learning_rates",
    "linear_layer",
    "local_minima",
    "loss_curves",
    "loss_gradients",
    "minibatch_gradients",
    "mlp_passes",
    "momentum_paths",
    "step_sizes",
    "table_training",
    "value_trace",
    "xor_training",
    "your_graph",
    "your_table",
    "your_trace",
]
