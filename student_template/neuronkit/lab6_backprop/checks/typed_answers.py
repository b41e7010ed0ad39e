"""The names in lab 6's typed answers. Their expected values are in the reference."""

from neuronkit.checks import create_options

GRAPH_NODES = "vcuab"  # in the order of the backward pass
PARAMETERS = create_options("W1|dW1", "b1|db1", "W2|dW2", "b2|db2")
