"""Probes for the answers that are classes or that take PyTorch objects."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from neuronkit.checks import Namespace
from neuronkit.probes import function_of, is_unanswered
from neuronkit.runtime.serialization import NotAttemptedError

Layers = list[tuple[np.ndarray, np.ndarray]]
# A computation graph in topological order. A node is a number, or an operation and the indexes
# of its operands: [2.0, 3.0, ("*", 0, 1), ("relu", 2)].
Graph = Sequence[float | tuple[Any, ...]]
OPERATIONS: dict[str, tuple[str, Any]] = {
    "+": ("__add__", operator.add),
    "*": ("__mul__", operator.mul),
    "relu": ("relu", operator.methodcaller("relu")),
}


def require_method(answer_class: Any, method: str) -> None:
    """Raise `NotAttemptedError` if `method` still has the handout's empty body."""
    if is_unanswered(getattr(answer_class, method, None)):
        raise NotAttemptedError(f"`{answer_class.__name__}.{method}` still has its `...`")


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


def load_parameters(model: Any, layers: Layers) -> bool:
    """Copy `layers` into the parameters of equal shape. False if the sets of shapes differ."""
    import torch

    arrays = {array.shape: array for layer in layers for array in layer}
    parameters = list(model.parameters())
    if sorted(tuple(parameter.shape) for parameter in parameters) != sorted(arrays):
        return False
    with torch.no_grad():
        for parameter in parameters:
            parameter.copy_(torch.from_numpy(arrays[tuple(parameter.shape)]))
    return True


def run_module(namespace: Namespace, name: str, X: np.ndarray, layers: Layers) -> dict[str, Any]:
    """Create the module `name` for the sizes of `layers`, load them if they fit, and run it."""
    import torch

    module_class = function_of(namespace, name)
    require_method(module_class, "forward")
    hidden_size, input_count = layers[0][0].shape
    model = module_class(input_count, hidden_size)
    shapes = [list(parameter.shape) for parameter in model.parameters()]
    if not load_parameters(model, layers):
        return {"shapes": shapes}
    dtype = next(model.parameters()).dtype
    logits = model(torch.tensor(X, dtype=dtype))
    is_differentiable = isinstance(logits, torch.Tensor) and logits.requires_grad
    if is_differentiable:
        logits.sum().backward()
    return {
        "shapes": shapes,
        "result": logits,
        "has_gradients": all(parameter.grad is not None for parameter in model.parameters()),
    }


def run_training(
    namespace: Namespace, name: str, layers: Layers, X: np.ndarray, y: np.ndarray, *settings: float
) -> dict[str, Any]:
    """Call `name(model, X, y, *settings)` on a module that holds `layers`, with ReLUs between."""
    import torch

    train = function_of(namespace, name)
    linear_layers = [torch.nn.Linear(*W.shape[::-1]) for W, _ in layers]
    modules = [module for linear in linear_layers for module in (torch.nn.ReLU(), linear)]
    model = torch.nn.Sequential(*modules[1:])
    load_parameters(model, layers)
    seen_rows: list[Any] = []
    linear_layers[0].register_forward_pre_hook(lambda _, inputs: seen_rows.extend(inputs[0]))
    tensors = (torch.tensor(array, dtype=torch.float32) for array in (X, y))
    losses = train(model, *tensors, *settings)
    return {
        "result": losses,
        "layers": [(linear.weight, linear.bias) for linear in linear_layers],
        "rows": torch.stack(seen_rows) if seen_rows else [],
    }
