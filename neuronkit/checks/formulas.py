"""Parse a typed formula, and compare it with an expected one by its values."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from neuronkit.checks.comparison import close, find_match
from neuronkit.checks.expectations import AnyOf
from neuronkit.checks.expressions import (
    Expression,
    ExpressionError,
    Syntax,
    parse_chain,
    report_expression_errors,
)
from neuronkit.checks.expressions.errors import UNEQUAL_CHAIN_HINT
from neuronkit.checks.parsing import text
from neuronkit.runtime.rpc import Wrong

CHAIN_RTOL = 0.01  # a chain may round its constants


def parse_formula(value: Any, label: str, syntax: Syntax) -> tuple[Expression, ...]:
    """The members of the typed answer `a = b = c`, or its only expression."""
    with report_expression_errors(label):
        return parse_chain(text(value, label), syntax)


def evaluate_finite(
    formula: Expression,
    variables: Mapping[str, np.ndarray],
    functions: Mapping[str, Callable[..., np.ndarray]] | None = None,
) -> np.ndarray:
    """The finite value at each entry of the arrays in `variables`, or `ExpressionError`."""
    name, points = next(iter(variables.items()))
    values = np.broadcast_to(formula.evaluate(variables, functions or {}), points.shape)
    if not np.isfinite(values).all():
        point = points[~np.isfinite(values)][0]
        raise ExpressionError(
            f"At {name} = {point:.3g} its value is undefined, or too large.",
            f"The formula has no finite value for some {name}. Look for a division by 0, or for a "
            "logarithm, root or fractional power of a negative number.",
        )
    return values


def verify_chain(
    chain: Sequence[Expression], label: str, *evaluators: Callable[[Expression], np.ndarray]
) -> None:
    """Fail unless one of `evaluators` gives equal values for the members that it can evaluate."""
    if len(chain) == 1:
        return
    for evaluate in evaluators:
        values = []
        for member in chain:
            with suppress(ExpressionError):
                values.append(evaluate(member))
        if all(close(other, values[-1], rtol=CHAIN_RTOL) for other in values):
            return
    raise Wrong(f"In {label}, the sides of an = sign differ.", hint=UNEQUAL_CHAIN_HINT)


def compare_formula(
    actual: np.ndarray,
    expected: np.ndarray,
    variable: str,
    points: np.ndarray,
    *,
    mistakes: Mapping[str, Any] | None = None,
    hints: Mapping[str, Any] | None = None,
    factors: Mapping[str, np.ndarray] | None = None,
    advice: str = "",
) -> None:
    """Fail unless a formula's values, with `variable` at each of `points`, are `expected`."""
    if close(actual, expected):
        return
    index = np.argmax(np.abs(actual - expected))
    hint = find_match(actual, hints or {}) or _describe_formula_error(
        actual, expected, variable, factors or {}
    )
    raise Wrong(
        f"At {variable} = {points[index]:.4g} your formula gives {actual[index]:.5g}, "
        f"but the numerical value is {expected[index]:.5g}.",
        mistake=find_match(actual, mistakes or {}),
        hint=f"{hint} {advice}".strip(),
    )


@np.errstate(all="ignore")
def _describe_formula_error(
    actual: np.ndarray, expected: np.ndarray, variable: str, factors: Mapping[str, np.ndarray]
) -> str:
    """The most specific true relation of `actual` to `expected`, as fixed text."""
    if np.ptp(actual) == 0 < np.ptp(expected):
        return "Your formula is a constant, but the quantity that it should describe varies."
    relations: dict[str, Any] = {"Your formula is right, apart from its sign.": -expected}
    for name, factor in factors.items():
        relations |= {
            f"Your formula is the right one times {name}.": expected * factor,
            f"Your formula is the right one divided by {name}.": expected / factor,
            f"Your formula has the wrong sign, and the wrong power of {name}.": AnyOf(
                -expected * factor, -expected / factor
            ),
            f"Your formula is off by a factor of {name} squared.": AnyOf(
                expected * factor**2, expected / factor**2
            ),
        }
    ratios = actual / expected
    relations |= {
        "Your formula is off by a constant factor.": expected * ratios.mean(),
        "Your formula is off by an added constant.": expected + (actual - expected).mean(),
    }
    if relation := find_match(actual, relations):
        return relation
    if (ratios < 0).any():
        quantifier = "every" if (ratios < 0).all() else "some"
        return f"Your formula has the wrong sign for {quantifier} {variable}."
    if (ratios >= 1).all() or (ratios <= 1).all():
        distance = "far from" if ratios.mean() > 1 else "close to"
        return f"Your formula is too {distance} 0 at every {variable}."
    return f"Your formula is too high for some {variable}, and too low for others."
