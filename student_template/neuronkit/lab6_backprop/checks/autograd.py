"""Checks of the scalar autograd `Value` on a computation graph."""

from string import ascii_lowercase as NODE_NAMES
from typing import Any

from neuronkit.checks import Check, Probe, Wrong, field, format_value, is_match
from neuronkit.lab6_backprop import probes
from neuronkit.lab6_backprop.checks.calls import ATOL, ExpectedCall
from neuronkit.lab6_backprop.probes import Graph

ERROR_HINTS = {
    r"'(Value|float|int)' object is not iterable": (
        "A single item is used where a tuple is needed. A tuple of one needs its comma: `(x,)`."
    ),
    r"object has no attribute '(inputs|derivatives|grad|data)'": (
        "A plain number is used where a `Value` is needed. `inputs` holds `Value`s, and `data` and "
        "`derivatives` hold plain numbers."
    ),
    r"(unsupported operand|not supported between).*'Value'|found a Value": (
        "A `Value` is used where its number is needed. Inside an operation, compute the "
        "result and the local derivatives from `.data`."
    ),
}


def check_value_graph(example: ExpectedCall, backward: bool = True) -> Check:
    """`example.expected` is each node's data and gradient. Without `backward`, only data counts."""
    graph = example.arguments["graph"]
    data, gradients = example.expected

    def verify_nodes(reply: Any) -> None:
        nodes = field(reply, "data")
        if isinstance(nodes, list) and len(nodes) < len(graph):
            hint = f"{_name_operation(graph, len(nodes))} does not return a `Value`."
            raise Wrong(f"`{NODE_NAMES[len(nodes)]}` is not a Value.", hint=hint)
        if wrong_nodes := _find_wrong_nodes(nodes, data):
            hint = f"{_name_operation(graph, wrong_nodes[0])} gives a result with wrong `.data`."
            raise Wrong(_format_nodes("data", nodes, data), hint=hint)
        nodes = field(reply, "grad")
        if backward and (wrong_nodes := _find_wrong_nodes(nodes, gradients)):
            hint = _locate_gradient_error(graph, nodes, wrong_nodes[-1])
            raise Wrong(_format_nodes("grad", nodes, gradients), hint=hint)

    options: dict[str, Any] = {"inputs": _format_graph(graph, backward), "error_hints": ERROR_HINTS}
    return Probe(probes.run_graph, "Value", graph, backward, verify=verify_nodes, **options)


def _find_wrong_nodes(actual: Any, expected: list[float]) -> list[int]:
    if not isinstance(actual, list) or len(actual) != len(expected):
        raise Wrong(f"Expected one number for each value, but got {format_value(actual)}.")
    return [
        index
        for index, pair in enumerate(zip(actual, expected, strict=True))
        if not is_match(*pair, atol=ATOL)
    ]


def _name_operation(graph: Graph, index: int) -> str:
    node = graph[index]
    return f"`{node[0]}`" if isinstance(node, tuple) else "`Value(number)`"


def _find_uses(graph: Graph, index: int) -> list[int]:
    """The nodes that have node `index` as an operand, once for each time that they have it."""
    return [
        consumer
        for consumer, node in enumerate(graph)
        if isinstance(node, tuple)
        for operand in node[1:]
        if operand == index
    ]


def _locate_gradient_error(graph: Graph, gradients: list[Any], index: int) -> str:
    """Describe node `index`, the first of the backward pass whose gradient is wrong."""
    uses = _find_uses(graph, index)
    if not uses:
        return "The output's own `.grad` is wrong. What is the derivative of a value by itself?"
    if all(is_match(gradient, 0.0, atol=ATOL) for gradient in gradients[:-1]):
        return "The output's `.grad` is right, but every other one is still 0."
    if len(uses) > 1:
        return (
            "Going backwards, the first wrong `.grad` belongs to a value that is used more than "
            "once. Each use adds its upstream gradient times its local derivative, exactly once."
        )
    observation = (
        f"Going backwards, the first wrong `.grad` belongs to an input of "
        f"{_name_operation(graph, uses[0])}, whose result ends with the right `.grad`. Check the "
        "local derivative, and how `backward` passes a gradient on"
    )
    if len(_find_uses(graph, uses[0])) > 1:
        return f"{observation}: only once, and only when every use has added to it."
    return f"{observation}."


def _format_graph(graph: Graph, backward: bool) -> str:
    lines = []
    for name, node in zip(NODE_NAMES, graph, strict=False):
        if isinstance(node, tuple):
            operands = [NODE_NAMES[index] for index in node[1:]]
            is_unary = len(operands) == 1
            source = f"{operands[0]}.{node[0]}()" if is_unary else f" {node[0]} ".join(operands)
        else:
            source = f"Value({node})"
        lines.append(f"{name} = {source}")
    return "\n".join(lines + [f"{NODE_NAMES[len(graph) - 1]}.backward()"] * backward)


def _format_nodes(attribute: str, actual: list[Any], expected: list[float]) -> str:
    return "\n".join(
        f"✓ {name}.{attribute} is {format_value(value)}."
        if is_match(value, expected_value, atol=ATOL)
        else f"✗ {name}.{attribute} is {format_value(value)}, but should be {expected_value:g}."
        for name, value, expected_value in zip(NODE_NAMES, actual, expected, strict=False)
    )
