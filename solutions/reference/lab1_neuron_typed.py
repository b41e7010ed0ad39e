"""Lab 1's typed answers: the ranges of the activations, and the size of the photo network."""

from collections.abc import Mapping
from contextlib import suppress
from math import prod

import numpy as np

from neuronkit.checks import Env, Variable, Wrong, close, read_count
from neuronkit.lab1_neuron.checks.typed_answers import parse_range

PHOTO_INPUT_COUNT = prod((224, 224, 3))
FIRST_LAYER_SIZE = 128
LATER_WEIGHT_COUNT = 128 * 64 + 64 * 4
LATER_BIAS_COUNT = 64 + 4
FIRST_LAYER_PARAMETER_COUNT = (PHOTO_INPUT_COUNT + 1) * FIRST_LAYER_SIZE
NETWORK_PARAMETER_COUNT = FIRST_LAYER_PARAMETER_COUNT + LATER_WEIGHT_COUNT + LATER_BIAS_COUNT


def check_range(name: str, low: float, high: float) -> Variable:
    def describe_bounds(actual: np.ndarray) -> str:
        lower = _describe_bound("lower", "below", -actual[0], -low)
        upper = _describe_bound("upper", "above", actual[1], high)
        return f"{lower} {upper} Try it on ever larger inputs of each sign."

    return Variable(name, (low, high), parse=parse_range, hint=describe_bounds)


def _describe_bound(bound: str, direction: str, actual: float, expected: float) -> str:
    if close(actual, expected):
        return f"Your {bound} bound is right."
    if actual < expected:
        return f"The function has outputs {direction} your {bound} bound."
    return f"The function never approaches your {bound} bound."


def check_input_count(env: Env) -> None:
    mistakes = {224 * 224: "channels_omitted"}
    advice = "There is one input for each combination of a row, a column and a colour channel."
    _check_count(env, "photo_input_count", [PHOTO_INPUT_COUNT], mistakes, advice)


def check_first_layer(env: Env) -> None:
    input_count = _read_previous_count(env, "photo_input_count", PHOTO_INPUT_COUNT)
    weight_count = input_count * FIRST_LAYER_SIZE
    accepted = [FIRST_LAYER_PARAMETER_COUNT, weight_count + FIRST_LAYER_SIZE]
    mistakes = {
        weight_count: "biases_omitted",
        weight_count + 1: "one_bias_per_layer",
        weight_count + input_count: "one_bias_per_input",
    }
    advice = "Each neuron of this layer has one weight for every input, and one bias."
    _check_count(env, "first_layer_parameters", accepted, mistakes, advice)


def check_network(env: Env) -> None:
    first_count = _read_previous_count(env, "first_layer_parameters", FIRST_LAYER_PARAMETER_COUNT)
    without_biases = first_count + LATER_WEIGHT_COUNT
    accepted = [NETWORK_PARAMETER_COUNT, without_biases + LATER_BIAS_COUNT]
    mistakes = {
        without_biases: "biases_omitted",
        without_biases + 2: "one_bias_per_layer",
        without_biases + 128 + 64: "one_bias_per_input",
        first_count + (128 + 1) * 64: "output_layer_omitted",
        LATER_WEIGHT_COUNT + LATER_BIAS_COUNT: "first_layer_omitted",
    }
    advice = (
        "Count the three layers separately, and add them. Each neuron has one bias, and one "
        "weight for every output of the layer just before it."
    )
    _check_count(env, "network_parameters", accepted, mistakes, advice)


def _read_previous_count(env: Env, name: str, default: int) -> int:
    """The student's own count for an earlier part, so that an error carried forward costs once."""
    with suppress(Wrong):
        return read_count(env, name, minimum=1)
    return default


def _check_count(
    env: Env, name: str, accepted: list[int], mistakes: Mapping[int, str], advice: str
) -> None:
    """`accepted` starts with the true count. `mistakes` maps counts to catalogued mistakes."""
    count = read_count(env, name, minimum=1)
    if count not in accepted:
        raise Wrong(
            f"`{name}` is {count:,}, but should be {accepted[0]:,}.",
            mistake=mistakes.get(count, ""),
            hint=f"Your count is too {'high' if count > accepted[0] else 'low'}. {advice}",
        )
