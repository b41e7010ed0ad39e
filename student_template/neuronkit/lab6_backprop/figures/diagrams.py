"""Diagrams of computation graphs. Forward values are blue, and gradients are orange."""

from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.figure import Figure

from neuronkit.checks import Wrong, parse_number, parse_numbers
from neuronkit.drawing import COLOURS, figure
from neuronkit.lab6_backprop.probes import evaluate_graph
from neuronkit.lab6_backprop.variants import create_graph_inputs
from neuronkit.probes import NotAttemptedError

BLUE, ORANGE = COLOURS[:2]
Position = tuple[float, float]
# By name: the label, the position, and the names of the operands.
Layout = Mapping[str, tuple[str, Position, str]]
EXAMPLE_LAYOUT: Layout = {
    "x": ("x", (0, 2.4), ""),
    "y": ("y", (0, 0), ""),
    "s": ("s = x + y", (3.5, 0.6), "xy"),
    "L": ("L = s · x", (7, 2.4), "sx"),
}
STUDENT_LAYOUT: Layout = {
    "a": ("a", (0, 2.9), ""),
    "b": ("b", (0, 1.1), ""),
    "c": ("c", (2, -0.3), ""),
    "u": ("u = a · b", (2, 2), "ab"),
    "v": ("v = u + c", (4.5, 0.9), "uc"),
    "L": ("L = u · v", (7, 2), "uv"),
}


def _create_canvas(size: tuple[float, float], xlim: Position, ylim: Position) -> tuple[Figure, Any]:
    new_figure, axes = figure(size=size)
    axes.set(xlim=xlim, ylim=ylim)
    axes.axis("off")
    return new_figure, axes


def _draw_box(axes: Any, position: Position, text: str, colour: str = "black") -> Any:
    box = {"boxstyle": "round,pad=0.45", "facecolor": "white", "edgecolor": colour}
    return axes.text(*position, text, ha="center", va="center", fontsize=11, bbox=box)


def _draw_arrow(axes: Any, source: Any, target: Any, colour: str, linestyle: str = "-") -> None:
    """An arrow between two boxes from `_draw_box`."""
    style = {"arrowstyle": "-|>", "color": colour, "linestyle": linestyle, "linewidth": 1.5}
    style |= {"patchA": source.get_bbox_patch(), "patchB": target.get_bbox_patch()}
    axes.annotate("", target.get_position(), source.get_position(), arrowprops=style)


def _draw_graph(
    layout: Layout, values: Mapping[str, float], gradients: Mapping[str, float], title: str
) -> Figure:
    new_figure, axes = _create_canvas((8, 3.5), (-0.8, 7.9), (-1, 3.7))
    boxes = {}
    for name, (label, (x, y), operands) in layout.items():
        boxes[name] = _draw_box(axes, (x, y), label)
        for operand in operands:
            _draw_arrow(axes, boxes[operand], boxes[name], "0.4")
        for known, prefix, offset, colour in (
            (values, "value", 0.45, BLUE),
            (gradients, "gradient", -0.5, ORANGE),
        ):
            text = f"{known[name]:g}".replace("-", "−") if name in known else "?"
            background = {"facecolor": "white", "edgecolor": "none", "pad": 1}
            style = {"ha": "center", "va": "center", "color": colour, "bbox": background}
            axes.text(x, y + offset, f"{prefix} {text}", **style, zorder=4)
    axes.set_title(title)
    return new_figure


def example_graph() -> Figure:
    """The graph of L = (x + y) x, with each value above its node and each gradient below."""
    values, gradients = {"x": 3, "y": 2, "s": 5, "L": 15}, {"x": 8, "y": 3, "s": 3, "L": 1}
    title = "Values flow along the arrows, and gradients flow back against them"
    return _draw_graph(EXAMPLE_LAYOUT, values, gradients, title)


def your_graph(student_id: object) -> Figure:
    """The graph u = a b, v = u + c, L = u v, with the student's a, b and c."""
    a, b, c = create_graph_inputs(student_id)
    print(f"a = {a}, b = {b}, c = {c}")
    return _draw_graph(STUDENT_LAYOUT, {"a": a, "b": b, "c": c}, {"L": 1}, "Your graph")


def your_trace(student_id: object, forward_values: Any, *typed_gradients: Any) -> Figure:
    """The student's graph, with the values and gradients that they typed."""
    values = [
        *create_graph_inputs(student_id),
        *parse_numbers(forward_values, "`forward_values`", (3,)),
    ]
    gradients = {
        name: parse_number(typed, f"`grad_{name}`")
        for name, typed in zip("vcuab", typed_gradients, strict=True)
    }
    title = "Your trace, as you typed it"
    return _draw_graph(STUDENT_LAYOUT, _name_nodes(values), gradients | {"L": 1}, title)


def value_trace(student_id: object, value_class: Any) -> Figure:
    """The student's graph, with the values and gradients from their own autograd."""
    inputs = map(float, create_graph_inputs(student_id))
    try:
        nodes = evaluate_graph(value_class, [*inputs, ("*", 0, 1), ("+", 3, 2), ("*", 3, 4)], True)
    except NotAttemptedError as error:
        raise Wrong(f"{error}.") from None
    values, gradients = _name_nodes(nodes["data"]), _name_nodes(nodes["grad"])
    return _draw_graph(STUDENT_LAYOUT, values, gradients, "Your graph, traced by your Value")


def _name_nodes(items: Sequence[float]) -> dict[str, float]:
    return dict(zip(STUDENT_LAYOUT, items, strict=False))


def linear_layer() -> Figure:
    """A linear layer maps X, W and b to Z, and its backward pass maps dZ to dX, dW and db."""
    new_figure, axes = _create_canvas((10, 2.6), (-1, 12.2), (-0.5, 2.9))
    shapes = {"W": "(neurons, inputs)", "b": "(neurons,)", "X": "(n, inputs)"}
    for left, prefix, colour, title in ((0, "", BLUE, "forward"), (6.8, "d", ORANGE, "backward")):
        output = _draw_box(axes, (left + 4, 1), f"{prefix}Z  (n, neurons)", colour)
        for row, (name, shape) in enumerate(shapes.items()):
            box = _draw_box(axes, (left + 0.4, 2 - row), f"{prefix}{name}  {shape}", colour)
            _draw_arrow(axes, *((output, box) if prefix else (box, output)), colour)
        axes.text(left + 2.2, 2.7, f"The {title} pass", ha="center", fontsize=11, color=colour)
    return new_figure


def mlp_passes() -> Figure:
    """The two passes through two layers. Each backward function reads a value from the cache."""
    new_figure, axes = _create_canvas((10, 3.6), (-0.6, 12.7), (-1.5, 2.6))
    forward = ["X", "Z1", "H1", "Z2 = logits", "loss"]
    backward = ["dX", "dZ1", "dH1", "dZ2 = dlogits", "1"]
    upper = [_draw_box(axes, (3 * i, 2), name, BLUE) for i, name in enumerate(forward)]
    lower = [_draw_box(axes, (3 * i, 0), name, ORANGE) for i, name in enumerate(backward)]
    operations = [
        ("layer 1", "linear_backward\nalso gives dW1, db1"),
        ("ReLU", "relu_backward"),
        ("layer 2", "linear_backward\nalso gives dW2, db2"),
        ("loss", "the loss's\nbackward function"),
    ]
    for index, (forward_name, backward_name) in enumerate(operations):
        middle = 3 * index + 1.5
        _draw_arrow(axes, upper[index], upper[index + 1], BLUE)
        _draw_arrow(axes, lower[index + 1], lower[index], ORANGE)
        axes.text(middle, 2.2, forward_name, ha="center", color=BLUE)
        axes.text(middle, -0.4, backward_name, ha="center", va="top", color=ORANGE)
        style = {"arrowstyle": "->", "color": "0.45", "linestyle": "--"}
        style |= {"patchA": upper[index].get_bbox_patch()}
        axes.annotate("", (middle, 0.1), (3 * index, 2), arrowprops=style)
        axes.text(middle - 0.6, 1, "needs", color="0.35")
    axes.set_title("The forward pass (top) keeps the values that the backward pass (bottom) needs")
    return new_figure
