"""Hidden computation graphs for lab 6's `Value`, with gradients from autograd."""

from typing import Any

import numpy as np
import torch

from neuronkit.lab6_backprop.checks.calls import ExpectedCall
from neuronkit.lab6_backprop.probes import OPERATIONS, Graph
from reference import hidden_rng

RANDOM_OPERATIONS = ("+", "+", "*", "*", "*", "relu", "relu")


@torch.enable_grad()
def create_graph_example(graph: Graph) -> ExpectedCall:
    tensors: list[torch.Tensor] = []
    for node in graph:
        if isinstance(node, tuple):
            tensors.append(OPERATIONS[node[0]][1](*(tensors[index] for index in node[1:])))
        else:
            tensors.append(torch.tensor(node, dtype=torch.float64, requires_grad=True))
    gradients = torch.autograd.grad(tensors[-1], tensors)
    expected = [tensor.item() for tensor in tensors], [tensor.item() for tensor in gradients]
    return ExpectedCall({"graph": graph}, expected)


def _draw_inputs(rng: np.random.Generator, count: int) -> list[Any]:
    """Numbers of alternating sign, away from 0 and 1."""
    return list((rng.uniform(1.2, 2.5, size=count) * np.resize([1, -1], count)).tolist())


def create_tree_example(operation: str) -> ExpectedCall:
    """A graph of one binary `operation`, in which each value is used once."""
    inputs = _draw_inputs(hidden_rng(f"lab6 tree {operation}"), 4)
    return create_graph_example([*inputs, (operation, 0, 1), (operation, 2, 4), (operation, 5, 3)])


def create_relu_graph_examples() -> list[ExpectedCall]:
    positive, negative = _draw_inputs(hidden_rng("lab6 relu graph"), 2)
    inputs = (positive, negative, positive * 1e-4, negative * 1e-4)
    return [create_graph_example([number, ("relu", 0)]) for number in inputs]


def create_reuse_example() -> ExpectedCall:
    """Sums only. Depth-first and breadth-first orders both reach a shared value too early."""
    inputs = _draw_inputs(hidden_rng("lab6 reuse"), 2)
    sums = [(0, 1), (2, 2), (3, 0), (4, 2), (3, 5), (6, 4)]
    return create_graph_example([*inputs, *(("+", *operands) for operands in sums)])


def create_random_graph_example(topic: str) -> ExpectedCall:
    """A graph with a ReLU of each sign and none of 0, and with a nonzero gradient at an input."""
    rng = hidden_rng(f"lab6 graph {topic}")
    while True:
        graph = _draw_graph(rng)
        example = create_graph_example(graph)
        data, gradients = example.expected
        relu_inputs = [data[node[1]] for node in graph[3:] if node[0] == "relu"]
        if min(relu_inputs) < -0.1 and max(relu_inputs) > 0.1 and all(gradients[:2]):
            return example


def _draw_graph(rng: np.random.Generator) -> list[Any]:
    graph = _draw_inputs(rng, 3)
    unused = {0, 1, 2}
    for operation in rng.permutation(RANDOM_OPERATIONS).tolist():
        operands = rng.integers(len(graph), size=1 if operation == "relu" else 2).tolist()
        unused = (unused - set(operands)) | {len(graph)}
        graph.append((operation, *operands))
    for index in sorted(unused)[:-1]:  # the output must depend on every node
        graph.append(("+", index, len(graph) - 1))
    return graph
