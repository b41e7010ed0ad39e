"""Probes that build a computation graph of `Value`s, and a PyTorch model to train."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from neuronkit.checks import Namespace
from neuronkit.probes import function_of, load_parameters, require_method

Layers = list[tuple[np.ndarray, np.ndarray]]
# A computation graph in topological order. A node is a number, or an operation and the indexes
# of its operands: [2.0, 3.0, ("*", 0, 1), ("relu", 2)].
Graph = Sequence[float | tuple[Any, ...]]
OPERATIONS: dict[str, tuple[str, Any]] = {
    "+": ("__add__", operator.add),
    "*": ("__mul__", operator.mul),
    "relu": ("relu", operator.methodcaller("relu")),
}


def flatten_layers(layers: Layers) -> list[np.ndarray]:
    return [array for layer in layers for array in layer]


def evaluate_graph(value_class: Any, graph: Graph, backward: bool) -> dict[str, Any]:
    """The `data` and `grad` of each node. They end before a result that has no `grad`."""
    values: list[Any] = []
    for node in graph:
        if isinstance(node, tuple):
            method, apply_operation = OPERATIONS[node[0]]
            require_method(value_class, method)
            value = apply_operation(*(values[index] for index in node[1:]))
        else:
            value = value_class(node)
        if not hasattr(value, "grad"):
            break
        values.append(value)
    data = [value.data for value in values]
    if backward and len(values) == len(graph):
        require_method(value_class, "backward")
        values[-1].backward()
    return {"data": data, "grad": [value.grad for value in values]}


def run_graph(namespace: Namespace, name: str, graph: Graph, backward: bool) -> dict[str, Any]:
    return evaluate_graph(function_of(namespace, name), graph, backward)


def run_training(
    namespace: Namespace, name: str, layers: Layers, X: np.ndarray, y: np.ndarray, *settings: float
) -> dict[str, Any]:
    """Call `name(model, X, y, *settings)` on a module that holds `layers`, with ReLUs between."""
    import torch

    train = function_of(namespace, name)
    linear_layers = [torch.nn.Linear(*W.shape[::-1]) for W, _ in layers]
    modules = [module for linear in linear_layers for module in (torch.nn.ReLU(), linear)]
    model = torch.nn.Sequential(*modules[1:])
    load_parameters(model, flatten_layers(layers))
    seen_rows: list[Any] = []
    linear_layers[0].register_forward_pre_hook(lambda _, inputs: seen_rows.extend(inputs[0]))
    tensors = (torch.tensor(array, dtype=torch.float32) for array in (X, y))
    losses = train(model, *tensors, *settings)
    return {
        "result": losses,
        "layers": [(linear.weight, linear.bias) for linear in linear_layers],
        "rows": torch.stack(seen_rows) if seen_rows else [],
    }
