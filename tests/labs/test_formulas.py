"""Typed formulas are parsed as people mean them, or refused with the cause."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.mathtext import MathTextParser

from neuronkit.checks.expressions import ExpressionError, parse_chain
from neuronkit.checks.expressions.parser import MAX_DEPTH
from neuronkit.checks.expressions.tokens import MAX_TOKEN_COUNT
from neuronkit.lab3_slopes.checks.formulas import SYNTAX, evaluate_formula
from neuronkit.lab3_slopes.figures.latex import format_latex

Z = np.array([-1.3, 0.4, 2.1])
U = np.array([1.5, 2.0, 0.7])
S = 1 / (1 + np.exp(-Z))
SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=150)

READINGS = {
    "2z": 2 * Z,
    "-z^2": -(Z**2),
    "z**2 - z - 1": Z**2 - Z - 1,
    "z/2/4": Z / 8,
    "1/2*z": Z / 2,
    "(z + 1)(z - 1)": Z**2 - 1,
    "2[z + {1 - u}]": 2 * (Z + 1 - U),
    "e^-z + 1": np.exp(-Z) + 1,
    "e^-z/2": np.exp(-Z) / 2,
    "ze^z": Z * np.exp(Z),
    "2e^z": 2 * np.exp(Z),
    "2.5e-1 z": Z / 4,
    "E^(-2Z)": np.exp(-2 * Z),
    "e⁻²ᶻ": np.exp(-2 * Z),
    "−3·u⁻² × 𝑧 ÷ 2": -1.5 * Z / U**2,
    "u^2z": U**2 * Z,
    "np.exp(z) - math.e**z + torch.sigmoid(z)": S,
    "log(u) + sqrt(u)": np.log(U) + np.sqrt(U),
    "cosh^2(z) - sinh(z)^2 + sech(z)": 1 + 1 / np.cosh(Z),
    "s(1-s)": S * (1 - S),
    "σ(1 - σ(z))": S * (1 - S),
    "σ(1 - σ)^2": S * (1 - S) ** 2,
    "sigma(-z)": 1 - S,
    "σ²(z)": S**2,
    "σ*(z)": S * Z,
    r"$\sigma \cdot \left(1 + e^{z}\right)$": S * (1 + np.exp(Z)),
    "u = z": Z,
    "dσ/dz = z": Z,
    "g′(z) = 7": np.full(3, 7),
    "1 + e^-z = u": 1 + np.exp(-Z),
    "dσ/dz = dσ/du · du/dz = 2z/2 = z": Z,
    r"\frac{d\sigma}{du} = -\frac{1}{u^2}": -1 / U**2,
    "\frac{z}{2} \times \tanh z": Z / 2 * np.tanh(Z),
    r"\frac1u + \dfrac{\mathrm{e}^{z}}{\sqrt{u}}": 1 / U + np.exp(Z) / np.sqrt(U),
    r"\sigma(z)\bigl(1-\sigma(z)\bigr).": S * (1 - S),
    r"\operatorname{sech}^{2}\left(z\right)": np.cosh(Z) ** -2,
    "exp z + np.square(u)": np.exp(Z) + U**2,
}


def parse_formula(text):
    return parse_chain(text, SYNTAX)[-1]


@pytest.mark.parametrize("typed", READINGS)
def test_formula_is_parsed_as_people_mean_it_and_can_be_typeset(typed):
    np.testing.assert_allclose(evaluate_formula(parse_formula(typed), Z, U), READINGS[typed])
    MathTextParser("path").parse(f"${format_latex(parse_formula(typed))}$")


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("1/2z", "where a denominator ends"),
        ("1/(1+z)(1+z)", "where a denominator ends"),
        ("e^-2z", "where an exponent ends"),
        ("e^-2*z", "where an exponent ends"),
        ("e^3(z+1)", "where an exponent ends"),
        ("z2", "no operator before it"),
        ("1.2.3", "no operator before it"),
        ("σ(2)", "σ of the bracket, or σ times it"),
        ("9^9^9^9", "tower of powers"),
        ("9**9**9**9", "tower of powers"),
        ("9^(9^(9^9))", "too large"),
        ("1e999", "too large"),
        ("1/(z - z)", "undefined"),
        ("ln(z)", "At z = -1.3"),
        ("u", "Write it in z"),
        ("exp 2z", "argument in brackets"),
        ("exp^-z", "argument in brackets"),
        ("e^-x", "'x' is not known"),
        ("(1 + z", r"closing bracket \) is missing"),
        ("(1 + z]", "no opening bracket"),
        ("1 +", "missing at the end"),
        ("z * / 2", "missing before /"),
        ("2,5z", "decimals with a point"),
        ("σ'(z)", "prime"),
        (r"\frac{1}", "lacks its numerator or denominator"),
        (r"\int z", "LaTeX command"),
        ("z!", "'!' has no meaning"),
        ("z = " * 20 + "z", "too many = signs"),
        ("z > 0", "inequality"),
        ("  ", "empty"),
        ("z+" * 500_000, "too long"),
        ("z" * (MAX_TOKEN_COUNT + 1), "too long"),
        ("(" * (MAX_DEPTH + 1) + "z" + ")" * (MAX_DEPTH + 1), "nested"),
        ("-" * 100 + "z", "nested"),
        ("__import__('math').pi", "Python code"),
        ("lambda z: z", "Python code"),
        ("z.real", "Python code"),
        ("[z for z in (1, 2)]", "Python code"),
        ("print(z)", "'print' is not known"),
    ],
    ids=lambda text: text[:24],
)
def test_a_refusal_names_its_cause(typed, cause):

    with pytest.raises(ExpressionError, match=cause):
        evaluate_formula(parse_formula(typed), Z)


@pytest.mark.parametrize(
    ("typed", "typeset"),
    [
        ("e^-z/2", r"\frac{e^{-z}}{2}"),
        ("(-z)^2", r"\left(-z\right)^{2}"),
        ("1 - (z - 2)", r"1 - \left(z - 2\right)"),
        ("2*3", r"2 \cdot 3"),
        ("2*-z", r"2\,\left(-z\right)"),
        ("s*(z+1)", r"\sigma \cdot \left(z + 1\right)"),
    ],
)
def test_typesetting_shows_how_the_text_was_read(typed, typeset):
    assert format_latex(parse_formula(typed)) == typeset


def test_the_tallest_formula_allowed_can_be_evaluated_and_typeset():
    formula = parse_formula("z" * MAX_TOKEN_COUNT)
    np.testing.assert_allclose(evaluate_formula(formula, Z), Z**MAX_TOKEN_COUNT)
    assert format_latex(formula).count("z") == MAX_TOKEN_COUNT


FRAGMENTS = st.sampled_from(
    [*SYNTAX.names, *"+-*/^()[]=.,' ²⁻−019", "**", "np.", "1e9", r"\frac", "%", "(z)", "σ("]
)


@SEEDED
@given(st.lists(st.text(max_size=30) | st.lists(FRAGMENTS, max_size=12).map("".join), min_size=5))
def test_any_text_gives_finite_values_or_a_refusal(texts):
    for typed in texts:
        with suppress(ExpressionError):
            formula = parse_formula(typed)
            assert format_latex(formula)
            values = evaluate_formula(formula, Z, U)
            assert values.shape == Z.shape
            assert np.isfinite(values).all()


def join_operands(left, operator, right):
    (left_text, left_values), (right_text, right_values) = left, right
    operation = {"+": np.add, "−": np.subtract}.get(operator, np.multiply)
    return f"({left_text}){operator}({right_text})", operation(left_values, right_values)


formulas_with_values = st.recursive(
    st.sampled_from([("z", Z), ("u⁻¹", 1 / U), ("sigma", S), ("2.5", 2.5), ("-e^z", -np.exp(Z))]),
    lambda parts: (
        st.builds(join_operands, parts, st.sampled_from(["+", "−", "*", "·", ""]), parts)
        | parts.map(lambda part: (f"tanh({part[0]})**2/3", np.tanh(part[1]) ** 2 / 3))
    ),
    max_leaves=5,
)


@SEEDED
@given(formulas_with_values)
def test_a_generated_formula_has_the_values_it_was_built_from(generated):
    typed, values = generated
    np.testing.assert_allclose(evaluate_formula(parse_formula(typed), Z, U), values, atol=1e-9)
