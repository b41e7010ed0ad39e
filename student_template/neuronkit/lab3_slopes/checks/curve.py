"""Check the typed derivative of a student's own curve."""

from functools import partial

import numpy as np

from neuronkit.checks import (
    Env,
    Wrong,
    compare_formula,
    parse_formula,
    quote_inputs,
    read,
    verify_chain,
)
from neuronkit.checks.expressions import SIGMA, Expression, report_expression_errors
from neuronkit.lab3_slopes.activations import estimate_derivative, sigmoid
from neuronkit.lab3_slopes.checks.formulas import PUBLIC_POINTS, SYNTAX, evaluate_formula
from neuronkit.lab3_slopes.variants import curve_for
from neuronkit.variants import student_id

ADVICE = "By the chain rule, g′ is a, times σ′ at kz + c, times the derivative of kz + c."


def verify_curve_derivative(env: Env, sigmoid_inputs: np.ndarray = PUBLIC_POINTS) -> None:
    """Compare `curve_slope` with g′ where kz + c equals `sigmoid_inputs`. Elsewhere g is flat."""
    curve = curve_for(student_id(env))
    a, k, c = curve.a, curve.k, curve.c
    z, label = (sigmoid_inputs - c) / k, "`curve_slope`"
    members = parse_formula(read(env, "curve_slope"), label, SYNTAX)
    chain = [member for member in members if Expression(SIGMA) not in member.walk()]
    if members[-1] not in chain:
        message = f"A σ on its own is ambiguous in {label}: it could be σ(z) or σ(kz + c)."
        raise Wrong(message, mistake="curve_sigma_without_input")
    with report_expression_errors(label):
        actual = evaluate_formula(chain[-1], z)
    verify_chain(chain, label, lambda member: evaluate_formula(member, z))
    expected, slope = estimate_derivative(curve, z), partial(estimate_derivative, sigmoid)
    mistakes = {
        "curve_inner_derivative_forgotten": expected / k,
        "curve_height_forgotten": expected / a,
        "curve_derivative_taken_at_z": a * k * slope(z),
        "curve_textbook_derivative": slope(z),
    }
    hints = {
        "This is g itself, not its derivative.": curve(z),
        "Both constant factors are missing: a, and the derivative of kz + c.": expected / (a * k),
        "The constant inside σ has the wrong sign.": a * k * slope(k * z - c),
        "The constant c is missing from the input of σ.": a * k * slope(k * z),
        "You multiplied by kz + c itself, not by its derivative.": expected / k * sigmoid_inputs,
        "You put g in place of σ in the formula for σ′. That formula holds for σ alone, without "
        "the factor a.": k * curve(z) * (1 - curve(z)),
    }
    factors = {"σ(kz + c)": sigmoid(sigmoid_inputs), "1 − σ(kz + c)": sigmoid(-sigmoid_inputs)}
    with quote_inputs(lambda: f"Your curve is g(z) = {curve}."):
        compare_formula(
            actual, expected, "z", z, mistakes=mistakes, hints=hints, factors=factors, advice=ADVICE
        )
