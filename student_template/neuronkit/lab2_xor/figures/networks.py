"""Figures of the 2-2-1 network: its connections, its hidden space and its training."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from neuronkit.checks import parse_finite
from neuronkit.drawing import figure, interactive, slider
from neuronkit.lab2_xor.checks.weights import ROUNDING_TOLERANCE, compute_margins
from neuronkit.lab2_xor.figures import plane
from neuronkit.lab2_xor.networks import CORNER_NAMES, CORNERS, GATES, Network
from neuronkit.lab2_xor.training import STEP_COUNT, train_networks
from neuronkit.lab2_xor.variants import MARGIN, Orders, orders_for

HIDDEN_AXES = ("$h_1$", "$h_2$")
POINT_NAMES = "ABCD"
KINK_DASHES: tuple[Any, ...] = ("--", ":")


def textbook_network() -> Figure:
    """Two inputs feed two ReLU neurons, which feed one sigmoid neuron."""
    fig, axes = figure(size=(7.5, 3.4))
    W, b, v, c = np.ones((2, 2)), (0, -1), (2, -4), -1

    def draw_node(position: tuple[float, float], name: str, note: str = "") -> None:
        circle_style = {
            "boxstyle": "circle,pad=0.5",
            "facecolor": "#DCECF6",
            "edgecolor": plane.BLUE,
        }
        axes.text(*position, name, ha="center", va="center", fontsize=14, bbox=circle_style)
        axes.text(
            position[0],
            position[1] + (0.3 if position[1] else -0.3),
            note,
            ha="center",
            va="center",
        )

    def draw_edge(start: tuple[float, float], end: tuple[float, float], weight: float) -> None:
        arrow = {"arrowstyle": "-|>", "shrinkA": 20, "shrinkB": 20, "color": "#555555"}
        axes.annotate("", end, start, arrowprops=arrow, zorder=1)
        position = 0.68 * np.array(start) + 0.32 * np.array(end)
        label_box = {**plane.LABEL_BOX, "alpha": 1}
        axes.text(*position, f"× {weight:g}", ha="center", va="center", bbox=label_box)

    for i, height in enumerate((1, 0)):
        draw_node((0, height), f"$x_{i + 1}$")
        draw_node((1, height), f"$h_{i + 1}$", f"bias {b[i]:g}, then ReLU")
        draw_edge((0, 1), (1, height), W[i, 0])
        draw_edge((0, 0), (1, height), W[i, 1])
        draw_edge((1, height), (2, 0.5), v[i])
    draw_node((2, 0.5), "$p$", f"bias {c:g}, then sigmoid")
    axes.set(xlim=(-0.2, 2.4), ylim=(-0.45, 1.45))
    axes.set_axis_off()
    return fig


def your_trace(traced_hidden: Any) -> Figure:
    """XOR's corners, and where your trace puts them in hidden space, with the decision boundary."""
    hidden = parse_finite(traced_hidden, "`traced_hidden`", (4, 2))
    fig, (input_axes, hidden_axes) = figure(2, size=(9, 3.8))
    labels = [f"{name} = {corner}" for name, corner in zip(POINT_NAMES, CORNER_NAMES, strict=True)]
    plane.draw_inputs(input_axes, CORNERS, GATES["XOR"], labels)
    input_axes.set_title("Input space")
    plane.draw_points(hidden_axes, hidden, GATES["XOR"], POINT_NAMES, HIDDEN_AXES)
    plane.draw_region(hidden_axes, lambda h: h @ [2, -4] - 1)
    hidden_axes.set_title("Hidden space, from your trace")
    plane.add_legend(fig, region=True)
    return fig


def your_orders(student_id: Any) -> Figure:
    """Your detectors' levels and your four kinds of order."""
    orders = orders_for(student_id)
    for detector, off, on in zip(("x1, small", "x2, night"), orders.off, orders.on, strict=True):
        print(f"{detector}: off = {off:g}, on = {on:g}")
    rule = "both are on or both are off (XOR's opposite)"
    print(f"An order is risky when {rule if orders.opposite else 'exactly one is on (XOR)'}.")
    labels = [
        f"{name} = ({x1:g}, {x2:g})"
        for name, (x1, x2) in zip(POINT_NAMES, orders.inputs, strict=True)
    ]
    fig, axes = figure(size=(5, 3.6))
    _draw_orders(axes, orders, labels)
    plane.add_legend(fig, "risky", "fine", region=False)
    return fig


def _draw_orders(axes: Any, orders: Orders, labels: list[str]) -> None:
    plane.draw_inputs(axes, orders.inputs, orders.risky, labels)
    axes.set(xlabel="$x_1$, the small detector", ylabel="$x_2$, the night detector")


def _draw_both_spaces(orders: Orders, network: Network) -> Figure:
    fig, (input_axes, hidden_axes) = figure(2, size=(9.5, 4.3))
    logits = network.compute_logits(orders.inputs)
    labels = [f"{name}: z = {z:.2f}" for name, z in zip(POINT_NAMES, logits, strict=True)]
    _draw_orders(input_axes, orders, labels)
    plane.draw_region(input_axes, network.compute_logits)
    kink_handles = []
    for i, dashes in enumerate(KINK_DASHES):

        def compute_pre_activation(X: np.ndarray, i: int = i) -> np.ndarray:
            return np.asarray(X @ network.W[i] + network.b[i])

        plane.draw_line(input_axes, compute_pre_activation, colors=plane.GREEN, linestyles=dashes)
        label = f"kink of {HIDDEN_AXES[i]}"
        kink_handles.append(Line2D([], [], color=plane.GREEN, linestyle=dashes, label=label))
    input_axes.set_title("Input space")
    hidden = network.compute_hidden(orders.inputs)
    plane.draw_points(hidden_axes, hidden, orders.risky, POINT_NAMES, HIDDEN_AXES)
    plane.draw_region(hidden_axes, lambda h: h @ network.v + network.c)
    hidden_axes.set_title("Hidden space")
    order_margins = compute_margins(network, orders)
    fig.suptitle(
        f"{(order_margins > 0).sum()} of 4 on the correct side, "
        f"{(order_margins > MARGIN - ROUNDING_TOLERANCE).sum()} of 4 with a margin of {MARGIN}"
    )
    plane.add_legend(fig, "risky", "fine", *kink_handles, region=True)
    return fig


def make_weight_sliders(orders: Orders) -> dict[str, Any]:
    """The nine sliders. Each has a step that reaches a solution, and at least a pixel per step."""
    # At first each hidden neuron follows one input, so the two spaces look alike, and its kink is
    # just below the off level, where it is in view.
    sliders = {
        f"W[{i}][{j}]": slider(f"W[{i}][{j}]", -1, 1, float(i == j), 0.05)
        for i, j in CORNERS.tolist()
    }
    for i, off_level in enumerate(orders.off):
        sliders[f"b[{i}]"] = slider(f"b[{i}]", -12, 6, 0.5 - off_level, 0.05)
    for name, value in (("v[0]", 1), ("v[1]", 1), ("c", -2)):
        sliders[name] = slider(name, -12, 12, value, 0.5)
    for name, control in sliders.items():
        control.layout.width = "720px" if name.startswith("b") else "358px"
    return sliders


def weight_sliders(student_id: Any) -> None:
    """A slider for each of the nine parameters, with input space beside hidden space."""
    orders = orders_for(student_id)

    def draw(**sliders: float) -> Figure:
        *W, b1, b2, v1, v2, c = sliders.values()
        return _draw_both_spaces(
            orders, Network.from_values(np.reshape(W, (2, 2)), [b1, b2], [v1, v2], c)
        )

    interactive(draw, **make_weight_sliders(orders))


def _parse_network(W: Any, b: Any, v: Any, c: Any) -> Network:
    vectors = parse_finite(b, "`own_b`", (2,)), parse_finite(v, "`own_v`", (2,))
    return Network(parse_finite(W, "`own_W`", (2, 2)), *vectors, parse_finite(c, "`own_c`", ()))


def your_network(student_id: Any, W: Any, b: Any, v: Any, c: Any) -> Figure:
    """Your four orders in input space and in hidden space, under your weights."""
    return _draw_both_spaces(orders_for(student_id), _parse_network(W, b, v, c))


def your_model(
    student_id: Any, as_sequential: Callable[..., Any], W: Any, b: Any, v: Any, c: Any
) -> None:
    """Your PyTorch model with your own weights, and its output for each of your orders."""
    orders, network = orders_for(student_id), _parse_network(W, b, v, c)
    model = as_sequential(network.W, network.b, network.v, float(network.c))
    if not isinstance(model, torch.nn.Module):
        raise TypeError("`as_sequential` should return a model")
    outputs = model(torch.tensor(orders.inputs, dtype=next(model.parameters()).dtype)).flatten()
    print(model)
    for name, risky, output in zip(POINT_NAMES, orders.risky, outputs.tolist(), strict=True):
        print(f"Order {name} is {'risky' if risky else 'fine '}   model's output: {output:.4f}")


def training_runs(width: int = 2, seed: int = 4, steps: int = STEP_COUNT) -> Figure:
    """Four training runs: each one's loss curve, and the network that it ends with."""
    fig, panels = figure(4, 2, size=(10, 5.2))
    runs = train_networks(width, 4, seed, steps)
    for number, (run, top, bottom) in enumerate(zip(runs, *panels, strict=True), start=1):
        top.plot(run.losses)
        top.set(xlabel="step", ylabel="loss", ylim=(0, 0.8), title=f"Run {number}")
        outputs = torch.sigmoid(torch.tensor(run.network.compute_logits(CORNERS))).tolist()
        plane.draw_inputs(bottom, CORNERS, GATES["XOR"], [f"p = {p:.2f}" for p in outputs])
        plane.draw_region(bottom, run.network.compute_logits)
        bottom.set_title("solved" if run.is_solved else "not solved")
    plane.add_legend(fig, region=True)
    return fig


def success_by_width(widths: tuple[int, ...] = (1, 2, 3, 4, 8, 16), seed: int = 0) -> Figure:
    """How many of 100 training runs solve XOR, for each width of the hidden layer."""
    solved = [sum(run.is_solved for run in train_networks(width, 100, seed)) for width in widths]
    fig, axes = figure()
    axes.bar_label(axes.bar([str(width) for width in widths], solved))
    axes.set(xlabel="width (hidden neurons)", ylabel="runs that solve XOR, of 100", ylim=(0, 110))
    return fig
