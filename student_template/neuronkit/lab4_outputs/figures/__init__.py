"""The functions that lab 4's `show` object offers."""

from neuronkit.lab4_outputs.figures.heads import (
    activations,
    picks,
    scenarios,
    softmax_twice,
    tag_puzzle,
    train_heads,
    twice_puzzle,
    two_tags,
)
from neuronkit.lab4_outputs.figures.hidden_layers import bends, budget, grow_then_regularise, runs
from neuronkit.lab4_outputs.figures.losses import bce_curves, cross_entropy_curves, mse_curve, pull

__all__ = [
    "activations",
    "bce_curves",
    "bends",
    "budget",
    "cross_entropy_curves",
    "grow_then_regularise",
    "mse_curve",
    "picks",
    "pull",
    "runs",
    "scenarios",
    "softmax_twice",
    "tag_puzzle",
    "train_heads",
    "twice_puzzle",
    "two_tags",
]
