"""The parser for typed mathematics: numbers, formulas and inequalities.

The text is never run as Python. Its length, token count and nesting depth are bounded.
"""

from neuronkit.checks.expressions.constants import evaluate_number_text
from neuronkit.checks.expressions.errors import ExpressionError, report_expression_errors
from neuronkit.checks.expressions.relations import parse_chain, split_inequality
from neuronkit.checks.expressions.tokens import SIGMA, Syntax
from neuronkit.checks.expressions.tree import FUNCTIONS, NEGATE, Expression, is_number

__all__ = [
    "FUNCTIONS",
    "NEGATE",
    "SIGMA",
    "Expression",
    "ExpressionError",
    "Syntax",
    "evaluate_number_text",
    "is_number",
    "parse_chain",
    "report_expression_errors",
    "split_inequality",
]
