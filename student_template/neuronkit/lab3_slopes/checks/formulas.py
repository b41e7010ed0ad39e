"""Read and evaluate typed formulas in z, u and σ, and describe how a wrong one differs."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

import numpy as np

from neuronkit.checks import Env, Wrong, close, format_value, read
from neuronkit.checks.expressions import (
    SIGMA,
    Expression,
    ExpressionError,
    Syntax,
    parse_chain,
    report_expression_errors,
)
from neuronkit.lab3_slopes.activations import sigmoid

SYNTAX = Syntax(("z", "u", SIGMA))
CHAIN_RTOL = 0.01  # a chain may round its constants


def read_chain(env: Env, name: str) -> tuple[Expression, ...]:
    """The members of the answer `a = b = c`, or its only expression."""
    value = read(env, name)
    if not isinstance(value, str):
        raise Wrong(
            f"`{name}` should be a formula in quotes, but it is {format_value(value)}.",
            hint="Put the formula in quotes. Without them, Python evaluates it as code.",
        )
    with report_expression_errors(f"`{name}`"):
        return parse_chain(value, SYNTAX)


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
    values = formula.evaluate(variables, {SIGMA: lambda inputs: sigma(inputs + 0 * z)}) + 0 * z
    if not np.isfinite(values).all():
        raise ExpressionError(
            f"At z = {z[~np.isfinite(values)][0]:.3g} its value is undefined, or too large.",
            "The formula has no finite value for some z. Look for a division by 0, or for a "
            "logarithm, root or fractional power of a negative number.",
        )
    return np.asarray(values)


def check_chain(
    name: str, chain: Sequence[Expression], *readings: Callable[[Expression], np.ndarray]
) -> None:
    """Fail unless the members of `chain` are equal under at least one of `readings`."""
    if len(chain) == 1:
        return
    for evaluate in readings:
        values = []
        for member in chain:
            with suppress(ExpressionError):
                values.append(evaluate(member))
        if all(close(other, values[-1], rtol=CHAIN_RTOL) for other in values):
            return
    raise Wrong(
        f"In `{name}`, the sides of an = sign differ.",
        hint="The expressions that you joined with = are not equal. Correct the working, or keep "
        "the result only.",
    )


def find_matching_key(actual: np.ndarray, candidates: Mapping[str, np.ndarray]) -> str:
    """The first key of `candidates` whose values are close to `actual`, or ""."""
    return next((key for key, values in candidates.items() if close(actual, values)), "")


@np.errstate(all="ignore")
def describe_formula_error(
    actual: np.ndarray, expected: np.ndarray, factors: Mapping[str, np.ndarray]
) -> str:
    """The most specific true relation of `actual` to `expected`, as fixed text.

    `factors` are the named quantities that a student might lose or repeat.
    """
    if np.ptp(actual) == 0:
        return "Your formula is a constant, but the quantity that it should describe varies."
    relations = {"Your formula is right, apart from its sign.": -expected}
    for name, factor in factors.items():
        relations |= {
            f"Your formula is the right one times {name}.": expected * factor,
            f"Your formula is the right one divided by {name}.": expected / factor,
            f"Your formula has the wrong sign, and the wrong power of {name}.": (
                -expected * factor if close(actual, -expected * factor) else -expected / factor
            ),
            f"Your formula is off by a factor of {name} squared.": (
                expected * factor**2
                if close(actual, expected * factor**2)
                else expected / factor**2
            ),
        }
    ratios = actual / expected
    relations |= {
        "Your formula is off by a constant factor.": expected * ratios.mean(),
        "Your formula is off by an added constant.": expected + (actual - expected).mean(),
    }
    if relation := find_matching_key(actual, relations):
        return relation
    if (ratios < 0).any():
        return f"Your formula has the wrong sign for {'every' if (ratios < 0).all() else 'some'} z."
    if (ratios >= 1).all() or (ratios <= 1).all():
        return (
            f"Your formula is too {'far from' if ratios.mean() > 1 else 'close to'} 0 at every z."
        )
    return "Your formula is too high for some z, and too low for others."


def describe_largest_error(z: np.ndarray, actual: np.ndarray, expected: np.ndarray) -> str:
    index = np.argmax(np.abs(actual - expected))
    return (
        f"At z = {z[index]:.4g} your formula gives {actual[index]:.5g}, "
        f"but the numerical value is {expected[index]:.5g}."
    )
