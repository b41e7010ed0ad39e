"""The functions that lab 1's `show` object offers."""

from neuronkit.lab1_neuron.figures.activations import bends, compare, explorer
from neuronkit.lab1_neuron.figures.diagrams import (
    layer_diagram,
    network_diagram,
    neuron_diagram,
    photo_network,
)
from neuronkit.lab1_neuron.figures.experiments import (
    parameter_shares,
    photo_flagger,
    softmax_steps,
    team_shares,
    why_bend,
)

__all__ = [
    "bends",
    "compare",
    "explorer",
    "layer_diagram",
    "network_diagram",
    "neuron_diagram",
    "parameter_shares",
    "photo_flagger",
    "photo_network",
    "softmax_steps",
    "team_shares",
    "why_bend",
]
