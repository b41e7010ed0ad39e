"""Checks that read a probe's report, grade part of an array, or run experiments for a hint."""

import numpy as np
import pytest

from neuronkit.checks import (
    AnyOf,
    Call,
    Choice,
    Expected,
    Report,
    Wrong,
    is_match,
    is_passing,
    run_checks,
)
from neuronkit.runtime.rpc import record_requests

REPORT = Report(
    {"result": [1, 2]},
    faults={"leaks_memory": "It leaks.", "is_lazy": "It is lazy."},
    hints={"is_lazy": "Return a list.", "is_reversed": "Check the order."},
)


@pytest.mark.parametrize(
    ("reply", "mistake", "hint"),
    [
        ({"result": [2, 1], "is_reversed": True}, "", "Check the order."),
        ({"result": [1, 2], "is_reversed": True, "is_lazy": True}, "", "Return a list."),
        ({"result": [1, 2], "leaks_memory": True}, "leaks_memory", ""),
        ({"is_lazy": np.ones(2)}, "", ""),
        (None, "", ""),
    ],
)
def test_a_report_fails_with_the_first_observed_hint(reply, mistake, hint):
    with pytest.raises(Wrong) as failure:
        REPORT(reply)
    assert (failure.value.mistake, failure.value.hint) == (mistake, hint)


def test_an_observation_that_is_no_fault_fails_nothing():
    assert REPORT({"result": [1, 2], "is_reversed": True, "is_lazy": False}) is None


def test_a_mask_exempts_values_but_not_the_shape():
    expected = Expected([[1, 2], [3, 4]], mask=[True, False])
    assert is_match([[1, np.nan], [3, 0]], expected)
    assert not is_match([[1, 2], [0, 4]], expected)
    assert not is_match([[1], [3]], expected)


def test_an_experiment_chooses_the_hint_and_is_not_recorded():
    def explain(_):
        return "Sort first." if is_passing(Call("minimum", [1, 3], gives=1)) else ""

    with record_requests() as transcript, pytest.raises(Wrong) as failure:
        run_checks({"minimum": lambda x: x[0]}, Call("minimum", [3, 1], gives=1, explain=explain))
    assert (failure.value.hint, len(transcript)) == ("Sort first.", 1)
    with pytest.raises(RuntimeError, match="run_checks"):
        explain(None)


def test_a_choice_may_have_several_right_options():
    check = Choice("pick", ["a", "b", "c"], AnyOf("a", "b"))
    run_checks({"pick": "B"}, check)
    with pytest.raises(Wrong, match="should be 'a' or 'b'"):
        run_checks({"pick": "c"}, check)
