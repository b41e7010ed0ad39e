"""Typed numbers, counts and choices are read as people write them, or refused with the cause."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neuronkit.checks import Wrong, choice, numbers, parse_count, parse_number, parse_numbers

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=150)
SPELLINGS = {
    3: ["3", " 3. ", "3.0", "+3", "three", "３", "٣", "n = 3", "3 = n", "1 + 2", "√9", "`3`"],
    0.25: [
        *("1/4", "25%", "25 percent", r"25\%", "¼", "0,25", ".25", "1 ÷ 4", "2⁻²", "≈ 0.25"),
        *(r"\frac{1}{4}", "\frac{1}{4}", r"$\dfrac14$", r"\\frac{1}{4}", "about 0.25", "(1/2)^2."),
        *("σ(0)(1 - σ(0)) = 0.5 * 0.5 = 0.25", r"\(\boxed{0.25}\)", r"4^{-1}", "[0.25]"),
    ],
    -1.5: ["−1.5", "–3/2", "-1½", "- 1 ½", "-15e-1", r"-\tfrac{3}{2}"],
    9.5e-7: [
        *("9.5e-7", "9.5E-07", "9.5 × 10⁻⁷", "9.5 x 10^-7", "9.5*10**-7", "0.25^10 ≈ 9.5e-7"),
        *(r"9.5\times10^{-7}", "9.5\times10^{-7}", r"0.25^{10} \approx 9.5 \cdot 10^{-7}"),
    ],
    1024: ["2^10", "2**10", "2¹⁰", "2^10 = 1024", "1 024", "1_024", r"1\,024", "1,024.0"],
    1_000_000: ["1,000,000", "1e6", "1 000 000"],
    np.log(3): ["ln 3", "ln(3)", r"\ln 3", "-log(1/3)", "np.log(3)", r"\log{3}", "ln3"],
    5: ["log2(32)", r"\log_2 32", r"\log_{10}(100000)", "10 * 50%", "2 x 2.5"],
    0.33: ["1/3 = 0.33"],
}


@pytest.mark.parametrize(
    ("text", "expected"), [(text, value) for value, texts in SPELLINGS.items() for text in texts]
)
def test_number_is_parsed(text, expected):
    assert parse_number(text, "`x`") == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("1,000", "comma in 1,000 is ambiguous"),
        ("1{,}000", "comma in 1,000 is ambiguous"),
        ("(0,1)", "comma in 0,1 is ambiguous"),
        ((1, 0), "leave out any commas"),
        ("1 1/2", "no operator before it"),
        ("1/2π", "where a denominator ends"),
        ("ln 3/2", "what ln is applied to"),
        ("7 % 2", "% between numbers"),
        ("2^9 = 1024", "sides of an = sign differ"),
        ("2 or 3", "'or' is not known"),
        ("3 million", "'million' is not known"),
        ("< 3", "inequality"),
        ("±3", "one sign"),
        ("1/0", "undefined"),
        ("9^999", "too large"),
        ("inf - inf", "undefined"),
        ("∞", "finite"),
        ("nan", "not known"),
        (float("nan"), "0/0"),
        ("", "empty"),
        ("3 =", "empty"),
        (None, "`None`"),
        ({"a": 1}, "single number"),
        ("1+" * 500_000, "too long"),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_refusal_names_its_cause(value, cause):
    with pytest.raises(Wrong) as caught:
        parse_number(value, "`x`")
    assert cause in f"{caught.value} {caught.value.hint}"
    assert caught.value.hint


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (["1/2", 3], [0.5, 3]),
        ("[1, 1, −3/2]", [1, 1, -1.5]),
        ("w = (1, 2,)", [1, 2]),
        ("0,1", [0, 1]),
        (r"\left[0, \infty\right)", [0, np.inf]),
        (("-inf", "float('inf')"), [-np.inf, np.inf]),
        (["−∞", "+Infinity"], [-np.inf, np.inf]),
        ("[(0, 1)]", [[0, 1]]),
        ("(0,1), (1,0)", [[0, 1], [1, 0]]),
        (["(0, 1)", "(1, 0)"], [[0, 1], [1, 0]]),
        ("[]", []),
    ],
)
def test_list_is_parsed(value, expected):
    assert parse_numbers(value, "`x`", np.shape(expected)).tolist() == expected


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("1,5", "ambiguous"),
        ("[1, [2, 3]]", "rows of one length"),
        ("[" * 400 + "1,2" + "]" * 400, "nested"),
        (["1"] * 100_000, "more than 100 strings"),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_list_refusal_names_its_cause(value, cause):
    with pytest.raises(Wrong, match=cause):
        parse_numbers(value, "`x`")


def test_count_allows_float_rounding_but_no_fraction():
    assert parse_count(0.1 * 3 * 10, "`n`") == parse_count("3", "`n`") == 3
    with pytest.raises(Wrong, match="whole number"):
        parse_count("3/4", "`n`")
    with pytest.raises(Wrong, match="at least 0"):
        parse_count("-1", "`n`")


def test_count_may_name_its_unit():
    assert {
        parse_count(text, "`n`") for text in ("3 corners", "3 of 4", "3 out of 4 corners.")
    } == {3}
    for text in ("3 millions", "3 tenths", "3 or 4"):
        with pytest.raises(Wrong, match="not known"):
            parse_count(text, "`n`")


def test_function_result_may_not_be_text():
    with pytest.raises(Wrong, match="Leave out the quotes"):
        numbers("3", "The result")


@pytest.mark.parametrize(
    "value",
    [
        *("Leaky_ReLU", " leaky–relu. ", "“leaky relu”", "nn.LeakyReLU()", "the leaky ReLU"),
        *(r"$\text{leaky relu}$", "F.leaky_relu", "ｌｅａｋｙ\u00a0relu", ["leaky relu"]),
    ],
)
def test_choice_is_parsed(value):
    assert choice(value, "`x`", ["relu", "leaky relu"]) == "leaky relu"


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("sigmiod", 'Did you mean "sigmoid"'),
        ("not relu", "should be one of"),
        ("relu or sigmoid", "should be one of"),
        (["relu", "sigmoid"], "one option"),
        (3, "text in quotes"),
    ],
)
def test_choice_refusal_names_its_cause(value, cause):
    with pytest.raises(Wrong, match=cause):
        choice(value, "`x`", ["relu", "sigmoid"])


def test_options_that_are_articles_or_numbers_stay_distinct():
    assert [choice(value, "`x`", ["a", "b", "2"]) for value in ("A", "b.", 2)] == ["a", "b", "2"]


@SEEDED
@given(st.floats(allow_nan=False, allow_infinity=False))
def test_any_float_is_parsed_from_its_repr(number):
    assert parse_number(repr(number), "`x`") == number


@SEEDED
@given(st.lists(st.sampled_from([*"019.,+-*/^%()[]{}= e∞½²", r"\frac", "ln"])).map("".join))
def test_any_text_gives_numbers_or_a_refusal(text):
    for shape in ((), (2,), None):
        with suppress(Wrong):
            assert not np.isnan(parse_numbers(text, "`x`", shape)).any()
