"""The options of lab 4's typed answers, in alphabetical order, and the form of a pick."""

from typing import Any, NamedTuple

from neuronkit.checks import Env, Wrong, choice, create_options, format_value, parse_count, read

OUTPUT_ACTIVATIONS = create_options(
    "none|identity|linear|no activation",
    "sigmoid|logistic|sigmoids|sigmoid per tag|sigmoid per label",
    "softmax",
    "tanh",
)
LOSSES = create_options(
    "bce|binary cross-entropy|binary cross-entropy per tag|bce per tag|BCELoss|BCEWithLogitsLoss",
    "ce|cross-entropy|categorical cross-entropy|CrossEntropyLoss",
    "mse|mean squared error|MSELoss",
)
HIDDEN_ACTIVATIONS = create_options(
    "gelu", "leaky relu|leaky", "relu", "sigmoid", "silu|swish", "tanh"
)
DESIGNS = create_options(
    "boosted trees|boosted tree|gradient boosted trees|gradient boosting",
    "deep mlp",
    "pretrained text transformer|pretrained transformer|text transformer|transformer",
    "published vision network|pretrained vision network|vision network|ResNet",
    "small mlp",
)
STEPS = create_options(
    "check the split|check split",
    "grow|grow the network",
    "look for a bug|debug",
    "lower the learning rate|lower learning rate|lower lr|lower rate|reduce learning rate"
    "|reduce the learning rate",
    "regularise|regularize|regularisation|regularization",
    "ship|ship it",
    "train longer|train for longer",
)
# As in the table in part 1 of the notebook.
LOSS_BY_ACTIVATION = {"none": "mse", "sigmoid": "bce", "softmax": "ce", "tanh": "mse"}


class Pick(NamedTuple):
    activation: str
    output_size: int
    loss: str


def parse_pick(value: Any, name: str) -> Pick:
    """Convert the value of variable `name`: three items, or one string that lists them."""
    items = value.strip("()[] ").split(",") if isinstance(value, str) else value
    if not isinstance(items, list | tuple) or len(items) != 3:
        raise Wrong(
            f"`{name}` should be (activation, output size, loss), but it is {format_value(value)}.",
            hint="A pick has exactly three parts: the activation, the output size and the loss.",
        )
    activation, output_size, loss = items
    activation = "none" if activation is None else activation
    return Pick(
        choice(activation, f"The activation in `{name}`", OUTPUT_ACTIVATIONS),
        parse_count(output_size, f"The output size in `{name}`", minimum=1),
        choice(loss, f"The loss in `{name}`", LOSSES),
    )


def read_pick(env: Env, name: str) -> Pick:
    """A pick whose three parts are consistent with each other, whatever its scenario is."""
    pick = parse_pick(read(env, name), name)
    if pick.loss != LOSS_BY_ACTIVATION[pick.activation]:
        mistake = "activation_left_to_the_loss" if pick.activation == "none" else "loss_disagrees"
        raise Wrong(f'`{name}` pairs "{pick.activation}" with "{pick.loss}".', mistake=mistake)
    if pick.activation == "softmax" and pick.output_size == 1:
        raise Wrong(f"`{name}` has a softmax with 1 output.", mistake="softmax_of_one_logit")
    return pick
