"""Figures of each head's predictions, and of training with an unsuitable head."""

import functools
from collections.abc import Callable
from typing import Any

import torch
from IPython.display import Markdown
from matplotlib.figure import Figure
from torch.nn import functional

from neuronkit.drawing import COLOURS, figure, interactive, slider
from neuronkit.lab4_outputs.checks.typed_answers import parse_pick
from neuronkit.lab4_outputs.figures.training import train_with_adam, use_fixed_seed
from neuronkit.lab4_outputs.probes import FORM_HINTS, find_form_fault
from neuronkit.lab4_outputs.variants import LETTERS, scenarios_for, sizes_for
from neuronkit.probes import NotAttemptedError, SerializationError

ACTIVATION_FUNCTIONS: dict[str, Callable[[torch.Tensor], torch.Tensor]] = {
    "none": lambda logits: logits,
    "sigmoid": torch.sigmoid,
    "softmax": lambda logits: logits.softmax(dim=-1),
    "tanh": torch.tanh,
}
Y_LIMITS = {"none": (-6, 6), "sigmoid": (0, 1.12), "softmax": (0, 1.12), "tanh": (-1.25, 1.25)}
MAX_BAR_COUNT = 12


def _draw_outputs(axes: Any, activation: str, logits: torch.Tensor) -> Any:
    outputs = ACTIVATION_FUNCTIONS[activation](logits)
    positions = range(1, len(logits) + 1)
    bars = axes.bar(positions, outputs, width=0.7, color=COLOURS[0])
    axes.axhline(0, color="black", linewidth=0.8, linestyle="-")
    axes.set(xticks=positions, ylim=Y_LIMITS[activation], xlabel="output")
    axes.grid(False, axis="x")
    return bars


def activations() -> None:
    """Three pre-activations, and the predictions that each output activation gives."""

    def draw_activations(**values: float) -> Figure:
        fig, panels = figure(4, size=(10, 3))
        logits = torch.tensor(list(values.values()), dtype=torch.float64)
        for axes, activation in zip(panels, ACTIVATION_FUNCTIONS, strict=True):
            axes.bar_label(_draw_outputs(axes, activation, logits), fmt="%.2f", padding=2)
            axes.set_title(
                f"{activation} (sum {ACTIVATION_FUNCTIONS[activation](logits).sum():.2f})"
            )
        panels[0].set_ylabel("prediction")
        return fig

    interactive(
        draw_activations,
        first=slider("z₁", -5, 5, 2),
        second=slider("z₂", -5, 5, 1),
        third=slider("z₃", -5, 5, -1.5),
    )


def scenarios(student_id: Any) -> Markdown:
    """Your six scenarios."""
    paragraphs = [
        f"**{letter.upper()}. {scenario.title}.** {scenario.text}"
        for letter, scenario in scenarios_for(student_id).items()
    ]
    return Markdown("\n\n".join(paragraphs))


def picks(student_id: Any, values: list[Any]) -> Figure:
    """One prediction that each of your heads could make."""
    fig, panels = figure(3, 2, size=(10, 5))
    assigned = scenarios_for(student_id)
    for axes, letter, value in zip(panels.flat, LETTERS, values, strict=True):
        title = f"{letter.upper()}. {assigned[letter].title}"
        if value is ...:
            axes.set(title=f"{title}: no pick yet", xticks=[], yticks=[])
            continue
        pick = parse_pick(value, f"pick_{letter}")
        with use_fixed_seed():
            logits = 1.5 * torch.randn(MAX_BAR_COUNT)[: pick.output_size]
        # Most quantities are positive, so a negative bar would make a right pick look wrong.
        _draw_outputs(
            axes, pick.activation, 1 + logits.abs() if pick.activation == "none" else logits
        )
        axes.set(title=f"{title}: {pick.activation} × {pick.output_size}", ylabel="prediction")
        axes.set_xlim(0.2, len(logits) + 0.8)
        axes.tick_params(labelsize=9)
    if all(value is ... for value in values):
        raise NotAttemptedError("no pick yet")
    return fig


def train_heads(make_head: Callable[..., Any]) -> Figure:
    """The loss of each of your five heads while it learns a synthetic task."""
    fig, panels = figure(5, size=(10, 2.6))
    with use_fixed_seed():
        h = torch.randn(200, 8)
        true_logits = h @ torch.randn(8, 3) / 2
        tasks = {
            "quantity": (1, true_logits[:, :1]),
            "yes_no": (1, (true_logits[:, :1] > 0).float()),
            "one_of_many": (3, true_logits.argmax(dim=1)),
            "tags": (3, (true_logits > 0).float()),
            "bounded": (1, true_logits[:, :1].tanh()),
        }
        for axes, (task, (output_size, y)) in zip(panels, tasks.items(), strict=True):
            head = make_head(task, 8, output_size)
            if fault := find_form_fault(head):
                raise SerializationError(FORM_HINTS[fault])
            layer, loss, _ = head
            compute_loss = functools.partial(
                lambda layer, loss, y: loss(layer(h), y), layer, loss, y
            )
            axes.plot(
                train_with_adam(layer.parameters(), compute_loss, step_count=150, learning_rate=0.1)
            )
            axes.set(title=task, xlabel="step", ylim=(0, None))
    panels[0].set_ylabel("loss")
    return fig


def _optimize_logits(
    size: int, compute_loss: Callable[[torch.Tensor], torch.Tensor]
) -> tuple[torch.Tensor, list[float]]:
    """Minimize `compute_loss` over `size` free logits. Return them, and the loss at each step."""
    logits = torch.zeros(size, requires_grad=True)
    history = train_with_adam(
        [logits], lambda: compute_loss(logits), step_count=150, learning_rate=0.1
    )
    return logits.detach(), history


def two_tags() -> Figure:
    """Two heads trained on a photo with two true tags: only the sigmoids lift both above 0.9."""
    names = ["blurry\n(true)", "dark\n(true)", "cropped\n(false)", "tilted\n(false)"]
    labels = torch.tensor([1.0, 1, 0, 0])
    fig, panels = figure(2)
    for axes, activation in zip(panels, ("sigmoid", "softmax"), strict=True):

        def compute_loss(logits: torch.Tensor, activation: str = activation) -> torch.Tensor:
            return functional.binary_cross_entropy(ACTIVATION_FUNCTIONS[activation](logits), labels)

        axes.bar_label(
            _draw_outputs(axes, activation, _optimize_logits(4, compute_loss)[0]),
            fmt="%.2f",
            padding=2,
        )
        axes.axhline(0.9, color=COLOURS[1], linestyle="--", label="flag above 0.9")
        axes.set(title=f"{activation}, after training", xlabel="tag", ylabel="probability")
        axes.set_xticklabels(names)
    panels[1].legend(loc="upper right")
    return fig


def softmax_twice() -> Figure:
    """Training on three classes: with softmax applied twice, the loss stalls well above zero."""
    fig, axes = figure(size=(7, 3.4))
    target = torch.tensor(0)
    _, once = _optimize_logits(3, lambda logits: functional.cross_entropy(logits, target))
    _, twice = _optimize_logits(
        3, lambda logits: functional.cross_entropy(logits.softmax(0), target)
    )
    axes.plot(once, label="logits → CrossEntropyLoss")
    axes.plot(twice, label="logits → softmax → CrossEntropyLoss")
    axes.annotate(f"stalls at {twice[-1]:.2f}", (len(twice), twice[-1] + 0.04), ha="right")
    axes.set(title="One photo, three classes", xlabel="step", ylabel="loss")
    axes.legend()
    return fig


def tag_puzzle(student_id: Any) -> Markdown:
    """Your numbers for the question on tags."""
    sizes = sizes_for(student_id)
    return Markdown(
        f"Your head has a softmax over **{sizes.tags} tags**. "
        f"For your photo, **{sizes.true_tags}** of them are true."
    )


def twice_puzzle(student_id: Any) -> Markdown:
    """Your number for the question on softmax applied twice."""
    return Markdown(f"Your network chooses among **{sizes_for(student_id).categories} classes**.")
