"""Evaluate typed formulas in z, u and σ."""

from collections.abc import Callable

import numpy as np

from neuronkit.checks import evaluate_finite
from neuronkit.checks.expressions import SIGMA, Expression, ExpressionError, Syntax
from neuronkit.lab3_slopes.activations import sigmoid

SYNTAX = Syntax(("z", "u", SIGMA))
PUBLIC_POINTS = np.array([-2.5, -1.75, -1.0, -0.4, 0.3, 1.0, 1.6, 2.2, 3.0])


def find_variables(formula: Expression) -> set[str]:
    """Which of z, u and σ `formula` is written in. The argument of σ(...) is part of that σ."""
    if formula.head in SYNTAX.variables:
        return {formula.head}
    return {name for operand in formula.operands for name in find_variables(operand)}


@np.errstate(all="ignore")
def evaluate_formula(
    formula: Expression,
    z: np.ndarray,
    u: np.ndarray | None = None,
    sigma: Callable[[np.ndarray], np.ndarray] = sigmoid,
) -> np.ndarray:
    """The finite value at each z, or `ExpressionError`. A bare σ is `sigma(z)`."""
    variables = {"z": z}
    nodes = list(formula.walk())
    if Expression(SIGMA) in nodes:
        variables[SIGMA] = sigma(z)
    if u is not None:
        variables["u"] = u
    elif Expression("u") in nodes:
        raise ExpressionError("u has no meaning in this formula.", "Write it in z, without u.")
    return evaluate_finite(formula, variables, {SIGMA: lambda inputs: sigma(inputs + 0 * z)})
