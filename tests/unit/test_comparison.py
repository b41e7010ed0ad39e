"""The checks and the comparison, on a notebook's namespace in this process."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from autograder.runner.protocol import decode_message, encode_message
from neuronkit.checks import (
    AnyOf,
    Call,
    Choice,
    Choices,
    Expected,
    Function,
    Instance,
    Own,
    Raises,
    Satisfies,
    Solution,
    Variable,
    Wrong,
    ask,
    compare,
    create_options,
    is_match,
    run_checks,
)
from neuronkit.probes import serialize_value
from neuronkit.runtime.compiled_tests import DataTest
from neuronkit.runtime.rpc import RemoteEnvironment, Reply
from reference import estimate_gradients

SALES = pd.Series({"north": 1.5, "south": 2.0})
DAYS = pd.DataFrame(
    {"note": ["a", None], "count": pd.array([1, None], "Int64")},
    index=pd.to_datetime(["2027-01-01", "2027-01-02"]),
)
NESTED = pd.Series([1, 2], pd.MultiIndex.from_tuples([("a", 1), ("a", 2)]))
ORDERS = pd.DataFrame(
    {"price": [1.0, 1.0, 1.0, np.nan], "count": [3, 1, 2, 1], "note": ["a", "a", None, "b"]},
    index=["north", "north", "north", "south"],
)
PLAIN_DATA = st.recursive(
    st.none() | st.integers(-9, 9) | st.floats() | st.sampled_from(["Series", "DataFrame", "a"]),
    lambda items: (
        st.lists(items, max_size=3)
        | st.fixed_dictionaries(dict.fromkeys(["__table__", "index", "columns", "data"], items))
        | st.builds(
            lambda cell, label: {
                "__table__": "Series",
                "index": [label, "south"],
                "columns": ["values"],
                "data": [[cell, 2]],
            },
            items,
            items,
        )
    ),
    max_leaves=8,
)


def transmit(value):
    return decode_message(encode_message(Reply(serialize_value(value))), Reply).value


def get_failure(namespace, check):
    with pytest.raises(Wrong) as caught:
        run_checks(namespace, check)
    return caught.value


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        (SALES[::-1], SALES),
        (SALES, [1.5, 2]),
        (pd.Series(["a", "b"]), ["a", "b"]),
        (SALES.reset_index(drop=True), Expected(SALES, ignore_index=True)),
        (DAYS.astype({"count": float})[::-1], DAYS),
        (NESTED[::-1], NESTED),
        (ORDERS[::-1], ORDERS),
        (ORDERS.assign(price=ORDERS.price + np.arange(4) * 1e-7)[::-1], ORDERS),
        (ORDERS[::-1].reset_index(drop=True), Expected(ORDERS, ignore_row_order=True)),
        (DAYS[:0], DAYS[:0]),
        (torch.ones(2, requires_grad=True), torch.ones(2)),
        ([np.ones(2), "a", {"k": None}], ([1, 1], "a", {"k": None})),
        (np.eye(2), (np.array([1, 0]), np.array([0, 1]))),
        ([2.0, 1], {1, 2}),
        ([np.nan, 1], [np.nan, 1]),
        (100_001.0, 100_000),
        (3, AnyOf(2, 3)),
        ((9, 2), (Expected(1, graded=False), 2)),
        ("ab", Satisfies(lambda value: len(value) == 2)),
    ],
)
def test_equivalent_values_match(actual, expected):
    compare(transmit(actual), expected)


@pytest.mark.parametrize(
    ("actual", "expected", "message"),
    [
        (SALES.set_axis(["south", "north"]), SALES, "in row 'north', is 2, but should be 1.5"),
        (SALES[::-1], Expected(SALES, ordered=True), "should have ['north', 'south']"),
        (ORDERS.iloc[[1, 0, 2, 3]], Expected(ORDERS, ordered=True), "'count', is 1"),
        (ORDERS[::-1], Expected(ORDERS, ignore_index=True), "in row 0, column 'price'"),
        (ORDERS[::-1].set_axis(ORDERS.index), ORDERS, "lacks a row 'north' with"),
        (ORDERS.assign(count=[2, 1, 3, 1]), ORDERS, "'count': 2, 'note': None"),
        (ORDERS.iloc[[0, 0, 2, 3]], Expected(ORDERS, ignore_row_order=True), "lacks a row with"),
        (SALES.to_numpy(), SALES, "should be a Series"),
        (SALES.iloc[[0, 1, 1]], SALES, "unexpected row 'south'"),
        (DAYS.rename(columns={"note": "text"}), DAYS, "has no column 'note'"),
        (DAYS.fillna({"count": 0}), DAYS, "row '2027-01-02', column 'count', is 0"),
        ({"north": (1, [2, 4])}, {"north": (1, [2, 3])}, "['north'][1] is [2, 4]"),
        ({"south": 1}, {"north": 1}, "has no key 'north'"),
        (np.arange(100) % 99, np.arange(100), "[99] is 0, but should be 99"),
        (100_001, 100_000, "gave      100001"),
        ([["a", n % 4999] for n in range(5000)], [("a", n) for n in range(5000)], "[4999][1] is 0"),
        ("1", 1, "Leave out the quotes"),
        (1, "1", "expected  '1'"),
        ([1, 1, 2], {1, 2}, "expected  [1, 2]"),
        (np.nan, 1, "gave      nan"),
        ([1], [1, 1], "should have shape (2,)"),
        ("a", Satisfies(lambda value: len(value) == 2), "not a right answer"),
    ],
)
def test_the_message_names_the_first_difference_and_the_hint_quotes_no_label(
    actual, expected, message
):
    with pytest.raises(Wrong) as caught:
        compare(transmit(actual), expected)
    assert message in str(caught.value)
    assert not any(label in caught.value.hint for label in ("north", "south", "note", "2027"))


@pytest.mark.parametrize(
    ("function", "hint"),
    [
        (lambda table: table.fillna({"count": 0}), "should be missing holds a value"),
        (lambda table: table.assign(count=np.nan), "should hold a value is missing"),
        (lambda table: table.assign(note=table.note + " "), "only in its whitespace"),
        (lambda table: table.T, "transposed"),
        (lambda table: table.reset_index(), "belong in the index"),
        (lambda table: table.assign(extra=1), "too many columns"),
    ],
)
def test_the_hint_says_how_a_table_differs(function, hint):
    assert hint in get_failure({"f": function}, Call("f", DAYS, gives=DAYS)).hint


@given(PLAIN_DATA)
def test_a_forged_reply_fails_without_breaking_the_comparison(reply):
    for expected in (
        SALES,
        Expected(SALES, ignore_row_order=True),
        DAYS,
        ([7.5], "b"),
        {"k": 1},
        {7.5},
        7.5,
    ):
        with pytest.raises(Wrong):
            compare(transmit(reply), expected)


def test_labelled_parts_are_listed_and_the_lowest_rank_gives_the_hint():
    expected = Expected(
        (Expected([1, 2], "`a`", "See a."), Expected([3, 5, 9], "`b`", "See b.", rank=-1)),
        form="`(a, b)`",
    )
    hints = [
        get_failure({"f": lambda result=result: result}, Call("f", gives=expected)).hint
        for result in [([1, 7], [3, 5, 8]), ([3, 5, 9], [1, 2]), [1, 2]]
    ]
    assert hints == [
        "`b` is wrong. See b.",
        "The result has the right items in the wrong order. It should be `(a, b)`.",
        "The result is just one of the expected items. It should be `(a, b)`.",
    ]


@pytest.mark.parametrize("argument", [SALES, DAYS, {"k": [1]}, torch.zeros(2), [1, np.nan]])
def test_unchanged_notices_any_modified_argument(argument):
    def modify(value):
        value[next(iter(value.keys())) if hasattr(value, "keys") else 0] = 7
        return 0

    check = Call("f", argument, gives=0, unchanged=True)
    run_checks({"f": lambda value: 0}, check)
    assert "changed an argument" in str(get_failure({"f": modify}, check))


class UnusedEnvironment(RemoteEnvironment):
    def __init__(self):
        pass

    def send_all(self, requests):
        raise NotImplementedError


@pytest.mark.parametrize(
    ("create", "message"),
    [
        (lambda: Call("f", gives=(1, object())), "type object cannot be compared"),
        (lambda: Call("f", gives=[1j]), "cannot be compared"),
        (lambda: Call("f", lambda z: z, gives=1), "`<lambda>` cannot be sent"),
        (lambda: ask(UnusedEnvironment(), lambda _: 1), "`<lambda>` cannot be sent"),
        (lambda: Choice("x", ["relu"], "relu", mistakes={"rellu": "m"}), "Did you mean 'relu'"),
        (lambda: Solution("f"), "inside a hidden test"),
        (lambda: run_checks({}, Instance("C").call("m")), "checks nothing"),
        (lambda: DataTest(lambda: None)({}), "must return or yield"),
    ],
)
def test_an_author_error_names_its_cause(create, message):
    with pytest.raises((TypeError, ValueError), match=message):
        create()


@pytest.mark.parametrize(
    "typed", [["SiLU", "leaky relu"], "swish and Leaky ReLU", {"leaky_relu", "silu"}, "silu leaky"]
)
def test_a_set_of_choices_is_read_as_people_type_it(typed):
    options = create_options("relu", "leaky relu|leaky", "silu|swish")
    run_checks({"x": typed}, Choices("x", options, {"silu", "leaky relu"}))
    check = Choices("x", options, {"silu"}, mistakes={"leaky relu": "leaky_listed"})
    assert get_failure({"x": typed}, check).mistake == "leaky_listed"


def test_a_variable_is_compared_by_label_or_parsed_as_a_number():
    run_checks({"x": SALES[::-1], "y": "1/4"}, Variable("x", SALES), Variable("y", 0.25))
    check = Variable("y", 100_000, mistakes={"bias_added": 100_001})
    assert get_failure({"y": "100001"}, check).mistake == "bias_added"


def test_steps_follow_results_and_take_the_students_own_objects():
    check = Instance("Fraction", 1, 2).follow("__add__", Own("Fraction")(1, 3))
    check.read("denominator", gives=6).call("__truediv__", 0, gives=Raises("ArithmeticError"))
    run_checks({"Fraction": Fraction}, check)
    failure = get_failure({"f": abs}, Call("f", -1, gives=Raises(ValueError)))
    assert str(failure) == "f(-1)\nraised nothing, but should raise ValueError."


def test_a_module_is_checked_by_its_outputs_and_gradients():
    class Detached(torch.nn.Linear):
        def forward(self, x):
            return super().forward(x.detach())

    X, W, b, G = (np.random.default_rng(0).normal(size=s) for s in [(4, 2), (3, 2), 3, (4, 3)])
    gradients = estimate_gradients(lambda X, b, W: X @ W.T + b, X, b, W, upstream=G)
    check = Instance("M", 2, 3).load_parameters(b, W).forward(X, gives=X @ W.T + b)
    check.backward(X, upstream=G, gives=gradients).backward(X, gives=torch.nn.Linear)
    run_checks({"M": torch.nn.Linear}, check)
    assert "Autograd cannot get" in get_failure({"M": Detached}, check).hint
    transposed = {"M": lambda inputs, outputs: torch.nn.Linear(outputs, inputs)}
    assert "shapes [[2, 3], [2]]" in str(get_failure(transposed, check))
    check = Function("f").backward(X, gives=estimate_gradients(np.tanh, X))
    run_checks({"f": torch.tanh_}, check)
    assert "A gradient is wrong" in get_failure({"f": torch.sigmoid}, check).hint


def test_is_match_takes_values_that_are_not_plain_data():
    assert is_match((torch.ones(1), SALES), ([1], SALES))
    assert not is_match((torch.ones(1), SALES * 2), ([1], SALES))
