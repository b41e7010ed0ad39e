"""The options of lab 3's multiple-choice answers, with their spellings."""

from neuronkit.checks import create_options

NETWORKS = create_options(*(f"{key}|{key} network" for key in ("sigmoid", "tanh", "relu", "gelu")))
CAUSES = create_options(
    "saturation|saturated",
    "small weights|smaller weights|small weight",
    "more neurons off|more neurons are off|more neurons inactive",
)
RESCUES = create_options(
    "more steps|train longer", "lower rate|lower learning rate", "leaky relu|leaky"
)
