"""Lab 1's typed answers: properties of the activations, and the size of the photo network."""

from collections.abc import Mapping
from math import inf, prod

from neuronkit.checks import Env, Wrong, close, format_value, read_count, read_number
from neuronkit.lab1_neuron.checks.typed_answers import read_activation, read_activations, read_range

RANGES = {"sigmoid": (0, 1), "tanh": (-1, 1), "relu": (0, inf), "leaky_relu": (-inf, inf)}
ZERO_CENTRED_ACTIVATION = "tanh"
NON_MONOTONIC_ACTIVATIONS = {"gelu", "silu"}
SOFTMAX_ROW_COUNT = 32

PHOTO_INPUT_COUNT = prod((224, 224, 3))
FIRST_LAYER_SIZE = 128
LATER_WEIGHT_COUNT = 128 * 64 + 64 * 4
LATER_BIAS_COUNT = 64 + 4
FIRST_LAYER_PARAMETER_COUNT = (PHOTO_INPUT_COUNT + 1) * FIRST_LAYER_SIZE
NETWORK_PARAMETER_COUNT = FIRST_LAYER_PARAMETER_COUNT + LATER_WEIGHT_COUNT + LATER_BIAS_COUNT


def check_range(env: Env, activation: str) -> None:
    name = f"{activation}_range"
    actual, expected = read_range(env, name), RANGES[activation]
    observations = []
    for index, (bound, direction, sign) in enumerate(
        [("lower", "below", -1), ("upper", "above", 1)]
    ):
        if close(actual[index], expected[index]):
            observations.append(f"Your {bound} bound is right.")
        elif sign * actual[index] < sign * expected[index]:
            observations.append(f"The function has outputs {direction} your {bound} bound.")
        else:
            observations.append(f"The function never approaches your {bound} bound.")
    if not close(actual, expected):
        raise Wrong(
            f"`{name}` is {format_value(actual)}, but should be {expected}.",
            hint=" ".join([*observations, "Try it on ever larger inputs of each sign."]),
        )


def check_zero_centred(env: Env) -> None:
    actual = read_activation(env, "centred_activation")
    if actual != ZERO_CENTRED_ACTIVATION:
        raise Wrong(
            f"`centred_activation` is {actual!r}, but should be {ZERO_CENTRED_ACTIVATION!r}.",
            hint="The activation that you named does not give opposite outputs for opposite "
            "inputs. Compare its values at 2 and −2.",
        )


def check_non_monotonic(env: Env) -> None:
    actual, expected = read_activations(env, "dipping_activations"), NON_MONOTONIC_ACTIVATIONS
    observations = []
    if actual - expected:
        observations.append("You list an activation whose derivative is never negative.")
    if expected - actual:
        observations.append("You omit an activation whose derivative is negative somewhere.")
    if observations:
        raise Wrong(
            f"`dipping_activations` is {sorted(actual)}, but should be {sorted(expected)}.",
            hint=" ".join([*observations, "Read each derivative at z = −2 in the explorer."]),
        )


def check_softmax_total(env: Env) -> None:
    actual = read_number(env, "softmax_table_total")
    if not close(actual, SOFTMAX_ROW_COUNT):
        raise Wrong(
            f"`softmax_table_total` is {actual:g}, but should be {SOFTMAX_ROW_COUNT}.",
            hint=f"Your total is too {'high' if actual > SOFTMAX_ROW_COUNT else 'low'}. Find the "
            "sum of one photo's probabilities, and then count the photos.",
        )


def check_input_count(env: Env) -> None:
    _check_count(
        env,
        "photo_input_count",
        [PHOTO_INPUT_COUNT],
        {224 * 224: "channels_omitted"},
        "There is one input for each combination of a row, a column and a colour channel.",
    )


def check_first_layer(env: Env) -> None:
    input_count = _read_previous_count(env, "photo_input_count", PHOTO_INPUT_COUNT)
    weight_count = input_count * FIRST_LAYER_SIZE
    _check_count(
        env,
        "first_layer_parameters",
        [FIRST_LAYER_PARAMETER_COUNT, weight_count + FIRST_LAYER_SIZE],
        {
            weight_count: "biases_omitted",
            weight_count + 1: "one_bias_per_layer",
            weight_count + input_count: "one_bias_per_input",
        },
        "Each neuron of this layer has one weight for every input, and one bias.",
    )


def check_network(env: Env) -> None:
    first_count = _read_previous_count(env, "first_layer_parameters", FIRST_LAYER_PARAMETER_COUNT)
    without_biases = first_count + LATER_WEIGHT_COUNT
    _check_count(
        env,
        "network_parameters",
        [NETWORK_PARAMETER_COUNT, without_biases + LATER_BIAS_COUNT],
        {
            without_biases: "biases_omitted",
            without_biases + 2: "one_bias_per_layer",
            without_biases + 128 + 64: "one_bias_per_input",
            first_count + (128 + 1) * 64: "output_layer_omitted",
            LATER_WEIGHT_COUNT + LATER_BIAS_COUNT: "first_layer_omitted",
        },
        "Count the three layers separately, and add them. Each neuron has one bias, and one "
        "weight for every output of the layer just before it.",
    )


def _read_previous_count(env: Env, name: str, default: int) -> int:
    """The student's own count for an earlier part, so that an error carried forward costs once."""
    try:
        return read_count(env, name, minimum=1)
    except Wrong:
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
