"""Read the typed answers, and check their form. Their expected values are in the reference."""

import re
from collections.abc import Callable
from functools import partial

from neuronkit.checks import (
    Env,
    Wrong,
    choice,
    format_value,
    read,
    read_choice,
    read_count,
    read_number,
    read_numbers,
)
from neuronkit.lab6_backprop.variants import PENALTY_NAMES
from neuronkit.variants import student_id

GRAPH_NODES = "vcuab"  # in the order of the backward pass
PARAMETER_NAMES = ("W1", "b1", "W2", "b2")


def read_parameter_names(env: Env) -> set[str]:
    """The names in `zero_start_changes`, which is a collection of them or one string."""
    value = read(env, "zero_start_changes")
    items = re.findall(r"(?!and\b)\b\w+", value) if isinstance(value, str) else value
    if not isinstance(items, list) or (isinstance(value, str) and not items):
        raise Wrong(
            f"`zero_start_changes` should be a list of names, but it is {format_value(value)}."
        )
    spellings = {prefix + name: name for name in PARAMETER_NAMES for prefix in ("", "d")}
    return {choice(item, "Each name in `zero_start_changes`", spellings) for item in items}


def check_rates_form(env: Env) -> None:
    names = ("one_step_rate", "divergence_rate")
    _check_forms(env, *(partial(read_number, name=name) for name in names))


def check_graph_form(env: Env) -> None:
    _check_forms(
        env,
        partial(read_numbers, name="forward_values", shape=(3,)),
        *(partial(read_number, name=f"grad_{node}") for node in GRAPH_NODES),
    )


def check_penalty_form(env: Env) -> None:
    _check_forms(
        env,
        partial(read_choice, name="faulty_penalty", options=PENALTY_NAMES),
        partial(read_number, name="largest_error", minimum=0),
    )


def check_initialization_form(env: Env) -> None:
    _check_forms(
        env,
        read_parameter_names,
        partial(read_number, name="zero_start_probability", minimum=0, maximum=1),
        partial(read_count, name="constant_start_row_count", minimum=1),
    )


def _check_forms(env: Env, *readers: Callable[[Env], object]) -> None:
    """Run every reader, and raise one `Wrong` that holds all of their messages."""
    failures = []
    for read_answer in (*readers, student_id):
        try:
            read_answer(env)
        except Wrong as wrong:
            failures.append(wrong)
    if failures:
        first = min(failures, key=lambda failure: failure.kind == "not_attempted")
        messages = (str(failure).removeprefix("Not attempted: ") for failure in failures)
        raise Wrong("\n".join(messages), hint=first.hint, kind=first.kind)
