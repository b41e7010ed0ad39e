"""Parse worked chains such as `u = a = b`, and inequalities between them."""

import functools
import re
from contextlib import suppress

from neuronkit.checks.expressions.errors import ExpressionError
from neuronkit.checks.expressions.notation import IMPLIES, normalize_notation
from neuronkit.checks.expressions.parser import parse_expression
from neuronkit.checks.expressions.tokens import SIGMA, Syntax
from neuronkit.checks.expressions.tree import Expression

Chain = tuple[Expression, ...]
MAX_CHAIN_LENGTH = 12
_COMPARISON = re.compile("(<=|>=|<|>)")
_LABEL = re.compile(r"(?!(?:e|pi|inf|infinity)$)[∂d]?[a-zσ_]{1,30}'?(?:\([a-z]\))?(?:/[∂d][a-z])?")


@functools.lru_cache(maxsize=256)
def parse_chain(text: str, syntax: Syntax) -> Chain:
    """Parse `a = b = c`, or a single expression. The last member is the answer.

    A label (`u = ...`) and working that cannot be evaluated (`dσ/du * du/dz = ...`) are left out.
    The caller checks that the remaining members are equal.
    """
    return parse_normalized_chain(normalize_notation(text), syntax)


def parse_normalized_chain(text: str, syntax: Syntax) -> Chain:
    if _COMPARISON.search(text) or "!=" in text:
        raise ExpressionError("It is an inequality.", "Give one value, without < or >.")
    members = [member.strip() for member in text.split("=")]
    if len(members) > MAX_CHAIN_LENGTH:
        raise ExpressionError("It has too many = signs.", "Keep the last expression only.")
    if len(members) > 1 and _is_label(members[0], syntax):
        del members[0]
    elif (
        len(members) > 1
        and _is_label(members[-1], syntax)
        and _get_leading_name(members[-1], syntax) != SIGMA
    ):
        del members[-1]
    working = []
    for member in members[:-1]:
        with suppress(ExpressionError):
            working.append(parse_expression(member, syntax))
    return (*working, parse_expression(members[-1], syntax))


def _is_label(member: str, syntax: Syntax) -> bool:
    """Whether `member` names a quantity, as `u`, `σ(z)` and `du/dz` do, and computes nothing."""
    if not _LABEL.fullmatch(member.replace(" ", "")):
        return False
    with suppress(ExpressionError):
        parse_expression(member, syntax)
        # In a linear expression, a lone variable is a value: 0*w1 + b = b.
        return not syntax.is_linear and _get_leading_name(member, syntax) in syntax.variables
    return True


def _get_leading_name(member: str, syntax: Syntax) -> str | None:
    return syntax.names.get(member.partition("(")[0].strip())


def split_inequality(text: str, syntax: Syntax) -> tuple[Chain, str, Chain]:
    """Return the left side, the operator (<, <=, > or >=) and the right side.

    Of several inequalities that are joined by ⇒, the last is the answer.
    """
    text = normalize_notation(text)
    before_arrow, _, after_arrow = text.rpartition("=>")
    is_implication = _COMPARISON.search(before_arrow) or _COMPARISON.search(after_arrow)
    text = text.replace("=>", IMPLIES if is_implication else ">=")
    match _COMPARISON.split(text.rpartition(IMPLIES)[2]):
        case [left, operator, right]:
            return (
                parse_normalized_chain(left, syntax),
                operator,
                parse_normalized_chain(right, syntax),
            )
        case [_]:
            raise ExpressionError(
                "It has none of <, <=, > and >=.",
                "This answer is an inequality, not an equation or a value: use <, <=, > or >=.",
            )
    raise ExpressionError(
        "It has more than one of <, <=, > and >=.", "Write one inequality, with one comparison."
    )
