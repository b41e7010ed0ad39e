"""The expected values of lab 4's typed numbers, hidden activations and starting designs."""

import math

from neuronkit.checks import AnyOf, Choice, Env, expect_value, read_number
from neuronkit.lab4_outputs.checks.typed_answers import DESIGNS, HIDDEN_ACTIVATIONS
from neuronkit.lab4_outputs.variants import sizes_for
from neuronkit.variants import student_id

ATOL = 1e-3  # three decimals, rounded or truncated
TEXT, VISION = "pretrained text transformer", "published vision network"

_SATURATING = dict.fromkeys(["sigmoid", "tanh"], "saturating_hidden_layers")
_SMOOTH = dict.fromkeys(["gelu", "silu"], "smooth_activation_for_dead_neurons")
_DENSE = dict.fromkeys(["gelu", "leaky relu", "silu"], "outputs_not_exactly_zero")
_PIECEWISE = dict.fromkeys(["leaky relu", "relu"], "derivative_jumps_at_zero")
_TABULAR = dict.fromkeys(["boosted trees", "small mlp"], "raw_input_as_a_table")
_PRETRAINED = dict.fromkeys([TEXT, VISION], "pretrained_on_another_input")
_DEEP = {"deep mlp": "deep_and_from_scratch"}
# By answer: the right options, and the catalogued mistake for each wrong one.
CHOICES = {
    "bend_first_try": ("relu", _SATURATING | _DENSE),
    "bend_after_dying": (
        "leaky relu",
        _SATURATING | _SMOOTH | {"relu": "relu_kept_although_it_dies"},
    ),
    "bend_in_transformer": (AnyOf("gelu", "silu"), _SATURATING | _PIECEWISE),
    "design_for_photos": (VISION, _DEEP | _TABULAR | _PRETRAINED),
    "design_for_reviews": (TEXT, _DEEP | _TABULAR | _PRETRAINED),
    "design_for_orders": (AnyOf(*_TABULAR), _DEEP | _PRETRAINED),
}


def check_choice(name: str) -> Choice:
    expected, mistakes = CHOICES[name]
    options = HIDDEN_ACTIVATIONS if name.startswith("bend") else DESIGNS
    return Choice(name, options, expected, mistakes=mistakes)


def expect_tag_ceiling(env: Env) -> None:
    sizes = sizes_for(student_id(env))
    actual, expected = read_number(env, "tag_ceiling", 0, 1), 1 / sizes.true_tags
    if round(expected, 2) == actual:
        hint = "Your value is right to two decimal places, and the question asks for three."
    elif actual > expected:
        hint = "With this probability each, your true tags would sum to more than 1."
    else:
        hint = (
            "With this probability each, your true tags would sum to less than 1, and nothing "
            "makes the false tags keep the rest."
        )
    mistakes = {"shared_with_the_false_tags": 1 / sizes.tags, "each_tag_can_be_certain": 1.0}
    expect_value(env, "tag_ceiling", expected, mistakes=mistakes, hint=hint, atol=ATOL)


def compute_loss_floor(class_count: int) -> float:
    """The cross-entropy of the logits 1, 0, ..., 0, whose first class is the true one."""
    return -math.log(math.e / (math.e + class_count - 1))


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
