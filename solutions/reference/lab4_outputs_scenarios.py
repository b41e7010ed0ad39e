"""The accepted picks for lab 4's scenarios, and the mistake that each wrong pick shows."""

from neuronkit.checks import Env, Wrong
from neuronkit.lab4_outputs.checks.typed_answers import Pick, read_pick
from neuronkit.lab4_outputs.variants import Scenario, scenarios_for
from neuronkit.variants import student_id

# The kind of task, and which of the scenario's two numbers counts its outputs, if either does.
_TITLES = {
    ("quantity", None): "Battery Freezer Fuel Lorry Profit Queue Resale Weight",
    ("quantity", 0): "Depots Jacket Meals Power",
    ("quantity", 1): "Aisles Coffee Quotes Takings",
    ("yes_no", None): "Advert Cards Conveyor Eggs Renewal Shoes Twins Visitor",
    ("one_of_many", 0): "Checkout Factory Language Returns",
    ("one_of_many", 1): "Catalogue Headset Lockers Logo",
    ("tags", 0): "Allergens Charger Extras Letters",
    ("tags", 1): "Bicycle Rules Topics Warnings",
    ("bounded", None): "Drone Mood Novel Pairs Speakers Steering Throttle Tint",
}
TASK_BY_TITLE = {title: entry for entry, titles in _TITLES.items() for title in titles.split()}

# By the kind of task, the catalogued mistake for each activation that cannot suit it.
_OUT_OF_RANGE = dict.fromkeys(["tanh", "sigmoid"], "quantity_in_a_bounded_range")
_REGRESSION = {"softmax": "softmax_for_quantities"}
_CLASSIFICATION = {"tanh": "tanh_for_a_probability", "none": "class_as_a_quantity"}
MISTAKES = {
    "quantity": _REGRESSION | _OUT_OF_RANGE,
    "bounded": _REGRESSION | {"none": "range_not_kept", "sigmoid": "sigmoid_for_a_signed_range"},
    "yes_no": _CLASSIFICATION,
    "one_of_many": _CLASSIFICATION | {"sigmoid": "sigmoids_for_exclusive_classes"},
    "tags": _CLASSIFICATION | {"softmax": "softmax_for_tags"},
}


def get_accepted_picks(scenario: Scenario) -> list[Pick]:
    """Every valid pick, the usual one first."""
    kind, number_index = TASK_BY_TITLE[scenario.title]
    size = 1 if number_index is None else scenario.numbers[number_index]
    return {
        "quantity": [Pick("none", size, "mse")],
        "yes_no": [Pick("sigmoid", 1, "bce"), Pick("softmax", 2, "ce")],
        "one_of_many": [Pick("softmax", size, "ce")],
        # Inefficient but valid: one class for each combination of tags.
        "tags": [Pick("sigmoid", size, "bce"), Pick("softmax", 2**size, "ce")],
        "bounded": [Pick("tanh", size, "mse")],
    }[kind]


def find_mistake(scenario: Scenario, pick: Pick) -> str:
    """The catalogued mistake that the wrong `pick` shows."""
    kind, _ = TASK_BY_TITLE[scenario.title]
    if mistake := MISTAKES[kind].get(pick.activation):
        return mistake
    if (kind, pick.activation, pick.output_size) == ("yes_no", "sigmoid", 2):
        return "a_sigmoid_each_for_yes_and_no"
    if pick.output_size in scenario.numbers:
        return "output_size_from_the_wrong_count"
    return "one_output_for_several_answers" if pick.output_size == 1 else "output_size_miscounted"


def expect_pick(env: Env, letter: str) -> None:
    scenario = scenarios_for(student_id(env))[letter]
    pick, accepted = read_pick(env, f"pick_{letter}"), get_accepted_picks(scenario)
    if pick not in accepted:
        raise Wrong(
            f"{scenario.title} takes {tuple(accepted[0])}, not {tuple(pick)}.",
            mistake=find_mistake(scenario, pick),
        )
