"""The expected values of lab 4's typed numbers, hidden activations and starting designs."""

import functools
import math

import torch
from torch.nn import functional

from neuronkit.checks import Env, Wrong, close, expect_value, read_choice, read_number
from neuronkit.lab4_outputs.checks.typed_answers import DESIGNS, HIDDEN_ACTIVATIONS
from neuronkit.lab4_outputs.variants import sizes_for
from neuronkit.variants import student_id

SATURATING_LOGIT = 100.0  # beside it, a logit of 0 has a negligible probability
ATOL = 1e-3  # three decimals, rounded or truncated

ACCEPTED_CHOICES = {
    "bend_first_try": {"relu"},
    "bend_after_dying": {"leaky relu"},
    "bend_in_transformer": {"gelu", "silu"},
    "design_for_photos": {"published vision network"},
    "design_for_reviews": {"pretrained text transformer"},
    "design_for_orders": {"boosted trees", "small mlp"},
}
_SATURATING = ("sigmoid", "tanh")
_TABULAR = ("boosted trees", "small mlp")
_WRONG_CHOICES: dict[str, dict[str, tuple[str, ...]]] = {
    "bend_first_try": {
        "saturating_hidden_layers": _SATURATING,
        "outputs_not_exactly_zero": ("gelu", "leaky relu", "silu"),
    },
    "bend_after_dying": {
        "saturating_hidden_layers": _SATURATING,
        "relu_kept_although_it_dies": ("relu",),
        "smooth_activation_for_dead_neurons": ("gelu", "silu"),
    },
    "bend_in_transformer": {
        "saturating_hidden_layers": _SATURATING,
        "derivative_jumps_at_zero": ("leaky relu", "relu"),
    },
    "design_for_photos": {
        "deep_and_from_scratch": ("deep mlp",),
        "raw_input_as_a_table": _TABULAR,
        "pretrained_on_another_input": ("pretrained text transformer",),
    },
    "design_for_reviews": {
        "deep_and_from_scratch": ("deep mlp",),
        "raw_input_as_a_table": _TABULAR,
        "pretrained_on_another_input": ("published vision network",),
    },
    "design_for_orders": {
        "deep_and_from_scratch": ("deep mlp",),
        "pretrained_on_another_input": ("pretrained text transformer", "published vision network"),
    },
}
MISTAKE_BY_CHOICE = {
    (name, option): mistake
    for name, mistakes in _WRONG_CHOICES.items()
    for mistake, options in mistakes.items()
    for option in options
}


def _compute_saturated_softmax(size: int, maximum_count: int) -> torch.Tensor:
    """The softmax of `size` logits, of which the first `maximum_count` are equal and very high."""
    logits = torch.zeros(size, dtype=torch.float64)
    logits[:maximum_count] = SATURATING_LOGIT
    return logits.softmax(dim=0)


@functools.cache
def compute_tag_ceiling(tag_count: int, true_tag_count: int) -> float:
    return float(_compute_saturated_softmax(tag_count, true_tag_count)[0])


@functools.cache
def compute_loss_floor(class_count: int) -> float:
    probabilities = _compute_saturated_softmax(class_count, 1)
    return float(functional.cross_entropy(probabilities, torch.tensor(0)))


def expect_tag_ceiling(env: Env) -> None:
    sizes = sizes_for(student_id(env))
    actual = read_number(env, "tag_ceiling", 0, 1)
    expected = compute_tag_ceiling(sizes.tags, sizes.true_tags)
    if close(actual, expected, atol=ATOL):
        return
    if round(expected, 2) == actual:
        hint = "Your value is right to two decimal places, and the question asks for three."
    elif actual > expected:
        hint = "With this probability each, your true tags would sum to more than 1."
    else:
        hint = (
            "With this probability each, your true tags would sum to less than 1, and nothing "
            "makes the false tags keep the rest."
        )
    mistakes = {"shared_with_the_false_tags": 1 / sizes.tags, "each_tag_can_be_certain": 1}
    raise Wrong(
        f"`tag_ceiling` is {actual:g}, but should be {expected:g}.",
        mistake=next(
            (key for key, value in mistakes.items() if close(actual, value, atol=ATOL)), ""
        ),
        hint=hint,
    )


def expect_loss_floor(env: Env) -> None:
    class_count = sizes_for(student_id(env)).categories
    floor = compute_loss_floor(class_count)
    mistakes = {
        "perfect_means_zero": 0,
        "probability_for_the_loss": math.exp(-floor),
        "floor_of_uniform_logits": math.log(class_count),
        "true_class_counted_twice": compute_loss_floor(class_count + 1),
        "floor_read_off_the_picture": compute_loss_floor(3),
        "true_logit_not_subtracted": floor + 1,
    }
    expect_value(env, "loss_floor", floor, mistakes=mistakes, atol=ATOL)


def expect_choice(env: Env, name: str) -> None:
    actual = read_choice(env, name, HIDDEN_ACTIVATIONS if name.startswith("bend") else DESIGNS)
    if actual not in ACCEPTED_CHOICES[name]:
        raise Wrong(
            f'`{name}` is "{actual}", but should be one of {sorted(ACCEPTED_CHOICES[name])}.',
            mistake=MISTAKE_BY_CHOICE[name, actual],
        )
