"""Check the typed derivative of a student's own curve."""

import numpy as np

from neuronkit.checks import Env, Wrong, close
from neuronkit.checks.expressions import SIGMA, Expression, report_expression_errors
from neuronkit.lab3_slopes.activations import estimate_derivative, sigmoid
from neuronkit.lab3_slopes.checks.derivation import PUBLIC_POINTS
from neuronkit.lab3_slopes.checks.formulas import (
    check_chain,
    describe_formula_error,
    describe_largest_error,
    evaluate_formula,
    find_matching_key,
    read_chain,
)
from neuronkit.lab3_slopes.variants import curve_for
from neuronkit.variants import student_id

GUIDANCE = "By the chain rule, g′ is a, times σ′ at kz + c, times the derivative of kz + c."


def check_curve_derivative(env: Env, sigmoid_inputs: np.ndarray = PUBLIC_POINTS) -> None:
    """Compare `curve_slope` with g′ where kz + c equals `sigmoid_inputs`. Elsewhere g is flat."""
    curve = curve_for(student_id(env))
    z = (sigmoid_inputs - curve.c) / curve.k
    *working, formula = read_chain(env, "curve_slope")
    if _has_bare_sigma(formula):
        raise Wrong(
            "A σ on its own is ambiguous in `curve_slope`: it could be σ(z) or σ(kz + c).",
            mistake="curve_sigma_without_input",
        )
    with report_expression_errors("`curve_slope`"):
        actual = evaluate_formula(formula, z)
    chain = [*(member for member in working if not _has_bare_sigma(member)), formula]
    check_chain("curve_slope", chain, lambda member: evaluate_formula(member, z))
    expected = estimate_derivative(curve, z)
    if close(actual, expected):
        return
    a, k, c = curve.a, curve.k, curve.c
    mistakes = {
        "curve_inner_derivative_forgotten": expected / k,
        "curve_height_forgotten": expected / a,
        "curve_derivative_taken_at_z": a * k * estimate_derivative(sigmoid, z),
        "curve_textbook_derivative": estimate_derivative(sigmoid, z),
    }
    observations = {
        "This is g itself, not its derivative.": curve(z),
        "Both constant factors are missing: a, and the derivative of kz + c.": expected / (a * k),
        "The constant inside σ has the wrong sign.": (
            a * k * estimate_derivative(sigmoid, k * z - c)
        ),
        "The constant c is missing from the input of σ.": a
        * k
        * estimate_derivative(sigmoid, k * z),
        "You multiplied by kz + c itself, where its derivative belongs.": (
            expected / k * sigmoid_inputs
        ),
        "You put g in place of σ in the formula for σ′. That formula holds for σ alone, without "
        "the factor a.": k * curve(z) * (1 - curve(z)),
    }
    factors = {"σ(kz + c)": sigmoid(sigmoid_inputs), "1 − σ(kz + c)": sigmoid(-sigmoid_inputs)}
    observation = find_matching_key(actual, observations)
    raise Wrong(
        f"Your curve is g(z) = {curve}.\n{describe_largest_error(z, actual, expected)}",
        mistake=find_matching_key(actual, mistakes),
        hint=observation or f"{describe_formula_error(actual, expected, factors)} {GUIDANCE}",
    )


def _has_bare_sigma(formula: Expression) -> bool:
    return Expression(SIGMA) in formula.walk()
