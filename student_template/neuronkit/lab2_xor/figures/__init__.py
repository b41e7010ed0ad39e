"""Everything that the notebook reaches as `show.NAME`."""

from neuronkit.lab2_xor.figures.boundaries import (
    crossing_diagonals,
    one_neuron,
    truth_tables,
    without_the_bend,
    your_gates,
)
from neuronkit.lab2_xor.figures.curves import hinges, your_dots, your_fit, your_rush, zigzags
from neuronkit.lab2_xor.figures.networks import (
    success_by_width,
    textbook_network,
    training_runs,
    weight_sliders,
    your_model,
    your_network,
    your_orders,
    your_trace,
)

__all__ = [
    "crossing_diagonals",
    "hinges",
    "one_neuron",
    "success_by_width",
    "textbook_network",
    "training_runs",
    "truth_tables",
    "weight_sliders",
    "without_the_bend",
    "your_dots",
    "your_fit",
    "your_gates",
    "your_model",
    "your_network",
    "your_orders",
    "your_rush",
    "your_trace",
    "zigzags",
]
