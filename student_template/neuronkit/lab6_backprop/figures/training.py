"""Figures of networks that the student's own code trains."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from neuronkit.checks import Wrong, numbers
from neuronkit.drawing import COLOURS, figure, interactive, slider
from neuronkit.lab6_backprop.probes import Layers, flatten_layers
from neuronkit.lab6_backprop.variants import Table, create_photo_table
from neuronkit.probes import NotAttemptedError, load_parameters, require_method, serialize_value
from neuronkit.shared.xor_variant import orders_for

BLUE, ORANGE = COLOURS[:2]
SIZES = (2, 8, 1)
BATCH_SIZE = 20
LEARNING_RATE = 0.03
MOMENTUM = 0.9
XOR_EPOCH_COUNT = 100
Function = Callable[..., Any]


@dataclass(frozen=True)
class TrainingRun:
    """The layers at the start and after each epoch, and each epoch's minibatch losses."""

    snapshots: list[Layers]
    losses: np.ndarray


def create_layers(sizes: Sequence[int] = SIZES) -> Layers:
    """He initialisation from a fixed seed, so that every student has the same start."""
    rng = np.random.RandomState(3)
    return [
        (rng.normal(scale=(2 / inputs) ** 0.5, size=(outputs, inputs)), np.zeros(outputs))
        for inputs, outputs in pairwise(sizes)
    ]


def create_sgd_update(sgd_step: Function, learning_rate: float) -> Function:
    return lambda layers, gradients: sgd_step(layers, gradients, learning_rate)


def create_momentum_update(momentum_step: Function) -> Function:
    velocities = [(np.zeros_like(W), np.zeros_like(b)) for W, b in create_layers()]

    def update_layers(layers: Layers, gradients: Layers) -> Any:
        nonlocal velocities
        layers, velocities = momentum_step(layers, gradients, velocities, LEARNING_RATE, MOMENTUM)
        return layers

    return update_layers


def run_epochs(
    train_epoch: Function,
    update: Function,
    table: Table,
    epoch_count: int,
    start: Layers | None = None,
    batch_size: int = BATCH_SIZE,
    shuffle: bool = True,
) -> TrainingRun:
    rng = np.random.RandomState(0)
    snapshots, losses = [start or create_layers()], []
    for _ in range(epoch_count):
        order = rng.permutation(len(table.X)) if shuffle else np.arange(len(table.X))
        layers = deepcopy(snapshots[-1])  # the student's update may work in place
        layers, epoch_losses = train_epoch(
            layers, table.X[order], table.y[order], batch_size, update
        )
        snapshots.append(layers)
        losses.append(numbers(epoch_losses, "The list of losses").ravel())
    return TrainingRun(snapshots, np.array(losses))


def train_on_xor(
    student_id: object, sgd_step: Function, train_epoch: Function
) -> tuple[Table, Function, TrainingRun]:
    """The student's XOR variant, the function that rescales its inputs to ±1, and the run."""
    orders = orders_for(student_id)
    table = Table(orders.inputs, orders.risky[:, None].astype(float))

    def rescale(X: np.ndarray) -> np.ndarray:
        return np.asarray(2 * (X - orders.off) / (orders.on - orders.off) - 1)

    update = create_sgd_update(sgd_step, 0.15)
    rescaled = Table(rescale(table.X), table.y)
    return table, rescale, run_epochs(train_epoch, update, rescaled, XOR_EPOCH_COUNT, batch_size=4)


def _draw_table(axes: Any, table: Table, names: tuple[str, str], size: float = 4) -> None:
    for label, name, marker, colour in ((1, names[0], "^", ORANGE), (0, names[1], "o", BLUE)):
        points = table.X[table.y[:, 0] == label]
        axes.plot(*points.T, marker, color=colour, markersize=size, label=name)


def _draw_photo_table(axes: Any, table: Table) -> None:
    _draw_table(axes, table, ("flagged", "not flagged"))
    axes.set(xlabel="brightness", ylabel="sharpness", xlim=(-2.1, 2.1), ylim=(-2.1, 2.1))


def _draw_boundary(axes: Any, table: Table, compute_logits: Function) -> str:
    """Shade the region of positive logits, outline it, and say how many rows it gets right."""
    left, right, bottom, top = axes.axis()
    x, y = np.meshgrid(np.linspace(left, right, 100), np.linspace(bottom, top, 100))
    logits = np.reshape(compute_logits(np.column_stack([x.ravel(), y.ravel()])), x.shape)
    if logits.max() > 0:
        axes.contourf(x, y, logits, levels=[0, np.inf], colors=["#FBE3D2"], zorder=0)
    if logits.min() < 0 < logits.max():
        axes.contour(x, y, logits, levels=[0], colors="black", linewidths=1.5)
    is_right = (np.reshape(compute_logits(table.X), table.y.shape) > 0) == table.y
    return f"{is_right.sum()} of {is_right.size} right"


def _draw_epoch_losses(axes: Any, run: TrainingRun, label: str | None = None) -> None:
    axes.plot(np.arange(1, len(run.losses) + 1), run.losses.mean(axis=1), label=label)
    axes.set(xlabel="epoch", ylabel="mean loss")


def _add_legend(target_figure: Figure, axes: Any) -> None:
    handles = axes.get_legend_handles_labels()[0]
    target_figure.legend(handles=handles, loc="outside lower left", ncols=2, frameon=False)


def xor_training(
    student_id: object, mlp_forward: Function, sgd_step: Function, train_epoch: Function
) -> None:
    """The decision boundary on the student's XOR variant, after the epoch that the slider sets."""
    table, rescale, run = train_on_xor(student_id, sgd_step, train_epoch)

    def draw_epoch(epoch: float) -> Figure:
        layers = run.snapshots[int(epoch)]
        new_figure, (plane, history) = figure(2, size=(9.5, 3.8))
        _draw_table(plane, table, ("risky", "not risky"), size=11)
        plane.margins(0.4)
        plane.set(xlabel='"small" detector', ylabel='"night" detector')
        plane.set(xticks=np.unique(table.X[:, 0]), yticks=np.unique(table.X[:, 1]))
        accuracy = _draw_boundary(plane, table, lambda X: mlp_forward(rescale(X), layers)[0])
        plane.set_title(f"After {epoch:.0f} epochs: {accuracy}. Shaded: predicted risky")
        _add_legend(new_figure, plane)
        _draw_epoch_losses(history, run)
        history.axvline(epoch, color="0.4", linestyle=":")
        history.set_ylim(bottom=0)
        return new_figure

    interactive(draw_epoch, epoch=slider("epoch", 0, XOR_EPOCH_COUNT, XOR_EPOCH_COUNT, 1))


def your_table(student_id: object) -> Figure:
    """The student's generated photos. Dark, overexposed and blurred ones are flagged."""
    table = create_photo_table(student_id)
    print(f"{table.y.sum():.0f} of your {len(table.y)} photos are flagged.")
    new_figure, axes = figure(size=(5, 3.8))
    _draw_photo_table(axes, table)
    _add_legend(new_figure, axes)
    return new_figure


def table_training(
    student_id: object,
    mlp_forward: Function,
    sgd_step: Function,
    momentum_step: Function,
    train_epoch: Function,
) -> Figure:
    """The decision boundaries and the loss curves after 30 epochs, without and with momentum."""
    table = create_photo_table(student_id)
    updates = {
        "plain SGD": create_sgd_update(sgd_step, LEARNING_RATE),
        f"momentum {MOMENTUM}": create_momentum_update(momentum_step),
    }
    runs = {name: run_epochs(train_epoch, update, table, 30) for name, update in updates.items()}
    return _draw_runs(table, mlp_forward, runs)


def initializations(
    student_id: object, mlp_forward: Function, sgd_step: Function, train_epoch: Function
) -> Figure:
    """Training from parameters that are all 0, all 0.5, and random. Only the last fits well."""
    table = create_photo_table(student_id)
    starts = {
        f"all {value:g}": [(np.full_like(W, value), b + value) for W, b in create_layers()]
        for value in (0, 0.5)
    }
    update = create_sgd_update(sgd_step, 0.5)
    runs = {
        name: run_epochs(train_epoch, update, table, 200, start, batch_size=len(table.X))
        for name, start in (starts | {"random": create_layers()}).items()
    }
    return _draw_runs(table, mlp_forward, runs)


def _draw_runs(table: Table, mlp_forward: Function, runs: dict[str, TrainingRun]) -> Figure:
    new_figure, (*planes, history) = figure(len(runs) + 1, size=(11, 3.5))
    for plane, (name, run) in zip(planes, runs.items(), strict=True):
        _draw_photo_table(plane, table)
        accuracy = _draw_boundary(
            plane, table, lambda X, run=run: mlp_forward(X, run.snapshots[-1])[0]
        )
        plane.set_title(f"{name}: {accuracy}")
        _draw_epoch_losses(history, run, name)
    _add_legend(new_figure, planes[0])
    history.set_ylim(0, 1)
    history.legend()
    return new_figure


def train_both_ways(
    table: Table,
    momentum_step: Function,
    train_epoch: Function,
    module_class: Any,
    train_module: Function,
) -> tuple[np.ndarray, np.ndarray]:
    """The minibatch losses of the NumPy code and of the PyTorch code, from the same start."""
    import torch

    epoch_count = 12
    update = create_momentum_update(momentum_step)
    numpy_losses = run_epochs(train_epoch, update, table, epoch_count, shuffle=False).losses.ravel()
    try:
        require_method(module_class, "forward")
    except NotAttemptedError as error:
        raise Wrong(f"{error}.") from None
    model = module_class(*SIZES[:2])
    if not load_parameters(model, flatten_layers(create_layers())):
        raise Wrong("the parameters of `MLP` do not have the shapes of the two layers.")
    X, y = (torch.tensor(array, dtype=torch.float32) for array in table)
    losses = train_module(model, X, y, BATCH_SIZE, LEARNING_RATE, MOMENTUM, epoch_count)
    torch_losses = numbers(serialize_value(losses), "The list of losses", numpy_losses.shape)
    return numpy_losses, torch_losses


def loss_curves(student_id: object, *answers: Any) -> Figure:
    """The loss of each minibatch under the student's NumPy code and under their PyTorch code."""
    numpy_losses, torch_losses = train_both_ways(create_photo_table(student_id), *answers)
    new_figure, axes = figure(size=(8, 3.4))
    axes.plot(numpy_losses, color=COLOURS[5], linewidth=5, label="your NumPy code")
    axes.plot(torch_losses, "--", color="black", linewidth=1.2, label="your PyTorch code")
    difference = np.abs(numpy_losses - torch_losses).max()
    axes.set(xlabel="minibatch", ylabel="loss", title=f"The largest difference is {difference:.0e}")
    axes.legend()
    return new_figure
