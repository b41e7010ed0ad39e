"""`Variable`'s options for typed answers, and typed formulas."""

import numpy as np
import pytest

from neuronkit.checks import (
    AnyOf,
    Variable,
    Wrong,
    compare_formula,
    evaluate_finite,
    parse_formula,
    read_number,
    run_checks,
    verify_chain,
)
from neuronkit.checks.expressions import Syntax

AREA = Variable(
    "area",
    AnyOf(25, 24),
    atol=0.01,
    mistakes={"negated": lambda area: area < 0},
    hints={"Perimeter.": 20},
    advice="Square it.",
    follow_through=lambda env: read_number(env, "side", minimum=2) ** 2,
)


def catch_failure(check, **env):
    with pytest.raises(Wrong) as caught:
        run_checks(env, check)
    return caught.value


@pytest.mark.parametrize(
    ("area", "hint"),
    [
        ("20", "Perimeter."),
        (30, "This is too high. Square it."),
        (3, "This is too low. Square it."),
        (25.03, "This is close, but outside the tolerance. Square it."),
    ],
)
def test_a_wrong_number_gets_the_most_specific_hint(area, hint):
    failure = catch_failure(AREA, area=area)
    assert (failure.mistake, failure.hint) == ("", hint)


def test_a_predicate_selects_a_mistake():
    assert catch_failure(AREA, area=-1).mistake == "negated"


def test_follow_through_needs_a_valid_earlier_answer():
    run_checks({"side": 6, "area": 36}, AREA)
    run_checks({"side": 6, "area": "24"}, AREA)
    assert catch_failure(AREA, side=1, area=1).kind == "failed"
    assert catch_failure(AREA, side=..., area=36).kind == "failed"


def test_advice_is_refused_for_an_array():
    with pytest.raises(TypeError, match="one number"):
        Variable("sides", [1, 2], advice="Measure again.")


def test_a_shape_accepts_a_row_or_column_of_finite_numbers():
    check = Variable("sides", shape=(2,))
    for sides in ("1, 1/2", [[1, 2]], [[1], [2]]):
        run_checks({"sides": sides}, check)
    assert "finite" in str(catch_failure(check, sides=[1, np.inf]))
    assert "2 numbers" in catch_failure(check, sides=[1, 2, 3]).hint


def check_slope(typed):
    x = np.linspace(1, 3, 7)
    chain = parse_formula(typed, "`slope`", Syntax(("x",)))
    verify_chain(chain, "`slope`", lambda member: evaluate_finite(member, {"x": x}))
    compare_formula(evaluate_finite(chain[-1], {"x": x}), 3 * x**2, "x", x, factors={"x": x})


@pytest.mark.parametrize(
    ("typed", "hint"),
    [
        ("3x", "divided by x"),
        ("x^2", "constant factor"),
        ("x = 3x^2 = x^2", "not equal"),
        (3, "text"),
    ],
)
def test_a_formula_is_compared_by_its_values(typed, hint):
    check_slope("3x*x = 3x^2")
    with pytest.raises(Wrong) as caught:
        check_slope(typed)
    assert hint in caught.value.hint
