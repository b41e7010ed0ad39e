"""Convert a typed linear inequality to its coefficients, and compare two."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from neuronkit.checks.comparison import close, find_match
from neuronkit.checks.expressions import (
    NEGATE,
    Expression,
    ExpressionError,
    Syntax,
    report_expression_errors,
    split_inequality,
)
from neuronkit.checks.expressions.errors import UNEQUAL_CHAIN_HINT
from neuronkit.checks.parsing import text
from neuronkit.runtime.rpc import Wrong


@dataclass(frozen=True)
class Inequality:
    """`coefficients` · (*variables, 1) > 0, or ≥ 0 if it is not strict."""

    coefficients: np.ndarray
    is_strict: bool

    def __add__(self, other: "Inequality") -> "Inequality":
        return Inequality(self.coefficients + other.coefficients, self.is_strict or other.is_strict)

    def negate(self) -> "Inequality":
        return Inequality(-self.coefficients, not self.is_strict)

    def is_equivalent(self, other: "Inequality") -> bool:
        """Whether both hold for exactly the same values of the variables."""
        return self.is_strict == other.is_strict and close(self.normalize(), other.normalize())

    def normalize(self) -> np.ndarray:
        """The coefficients, scaled so that the largest has magnitude 1."""
        return np.asarray(self.coefficients / (np.abs(self.coefficients).max() or 1))


@np.errstate(all="ignore")
def parse_inequality(value: Any, label: str, variables: tuple[str, ...]) -> Inequality:
    """Fail unless `value` is the text of one inequality that is linear in `variables`."""
    hint = f'Write one inequality in {", ".join(variables)}, such as "3*{variables[0]} >= 1".'
    with report_expression_errors(label):
        syntax = Syntax(variables, is_linear=True)
        left_chain, operator, right_chain = split_inequality(text(value, label), syntax)
        left, right = (_reduce_chain(chain, variables) for chain in (left_chain, right_chain))
        coefficients = left - right if operator.startswith(">") else right - left
        if not np.isfinite(coefficients).all():
            raise ExpressionError("A number in it is undefined, or too large.", hint)
        if _is_constant(coefficients):
            raise ExpressionError("It does not depend on any variable.", hint)
    return Inequality(coefficients, is_strict=not operator.endswith("="))


def compare_inequality(
    actual: Inequality,
    expected: Inequality,
    variables: tuple[str, ...],
    *,
    mistakes: Mapping[str, Any] | None = None,
    advice: str = "",
) -> None:
    """Fail unless the two are equivalent. `mistakes` is matched against `actual.normalize()`."""
    if not actual.is_equivalent(expected):
        raise Wrong(
            "The inequality is not equivalent to the expected one.",
            mistake=find_match(actual.normalize(), mistakes or {}),
            hint=f"{_describe_error(actual, expected, variables)} {advice}".strip(),
        )


def _describe_error(actual: Inequality, expected: Inequality, variables: tuple[str, ...]) -> str:
    left, right = actual.normalize(), expected.normalize()
    if close(left, right):
        return "The terms and the direction are right, but not whether equality is allowed."
    if close(left, -right):
        return "The terms are right, but the inequality points the wrong way."
    for name, coefficient, expected_coefficient in zip(variables, left, right, strict=False):
        if bool(coefficient) != bool(expected_coefficient):
            return f"`{name}` {'appears, but should drop out' if coefficient else 'is missing'}."
    if close(left[:-1] / np.abs(left[:-1]).max(), right[:-1] / np.abs(right[:-1]).max()):
        return "The variables' terms are right, but not the constant."
    if (left[:-1] * right[:-1] < 0).any():
        return "A term has the opposite sign to the expected one."
    return "The right variables appear, but not in the right proportions."


def _reduce_chain(chain: tuple[Expression, ...], variables: tuple[str, ...]) -> np.ndarray:
    *working, coefficients = (_get_coefficients(member, variables) for member in chain)
    if not all(close(member, coefficients) for member in working):
        raise ExpressionError("The sides of an = sign differ.", UNEQUAL_CHAIN_HINT)
    return coefficients


def _get_coefficients(expression: Expression, variables: tuple[str, ...]) -> np.ndarray:
    if expression.head in variables:
        return np.asarray(np.eye(len(variables) + 1)[variables.index(expression.head)])
    if not any(node.head in variables for node in expression.walk()):
        return np.append(np.zeros(len(variables)), expression.evaluate())
    match expression.head, [_get_coefficients(item, variables) for item in expression.operands]:
        case head, [operand] if head == NEGATE:
            return -operand
        case "+", [left, right]:
            return np.asarray(left + right)
        case "-", [left, right]:
            return np.asarray(left - right)
        case "*", [left, right] if _is_constant(left):
            return np.asarray(left[-1] * right)
        case "*", [left, right] if _is_constant(right):
            return np.asarray(left * right[-1])
        case "/", [left, right] if _is_constant(right):
            return np.asarray(left / right[-1])
    raise ExpressionError(
        f"It is not a sum of multiples of {', '.join(variables)}.",
        "The inequality has to be linear: multiply each variable by a number only, and then add.",
    )


def _is_constant(coefficients: np.ndarray) -> bool:
    return not coefficients[:-1].any()
