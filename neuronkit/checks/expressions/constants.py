"""Evaluate text that stands for a number, or for nested lists of numbers."""

import math
import re

from neuronkit.checks.expressions.errors import UNEQUAL_CHAIN_HINT, ExpressionError
from neuronkit.checks.expressions.notation import normalize_notation
from neuronkit.checks.expressions.parser import MAX_DEPTH
from neuronkit.checks.expressions.relations import parse_normalized_chain
from neuronkit.checks.expressions.tokens import BRACKETS, Syntax
from neuronkit.checks.expressions.tree import NEGATE, Expression, is_number

type NestedNumbers = float | list[NestedNumbers]

CHAIN_RTOL = 0.05  # the members of a chain may be rounded: 0.25^10 = 1e-6
_SYNTAX = Syntax()
_NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_NUMBER_WITH_COMMAS = re.compile(r"(?<![0-9.,])[0-9]+(?:,[0-9]+)+(?:\.[0-9]+)?")
_COMMA_GROUPS = re.compile(r"[1-9][0-9]{0,2}(?:,[0-9]{3})+(?:\.[0-9]+)?")
_SPACED_GROUPS = re.compile(r"(?<![0-9.^])[1-9][0-9]{0,2}(?:[ _][0-9]{3})+(?![0-9/])")


def evaluate_number_text(text: str, *, is_list: bool | None = False) -> NestedNumbers:
    """Evaluate text such as `1/4`, `25%`, `2^10 = 1024`, `-∞` or `[0, 1/2]`.

    `is_list` says whether commas separate entries; None means that the caller does not know.
    """
    text = normalize_notation(text)
    if is_list is None and re.fullmatch(r"[-+]?[0-9]+,[0-9]+", text):
        raise ExpressionError(
            f"The comma in {text[:20]} is ambiguous: this could be one number or two.",
            "Write a list in square brackets, and a decimal with a point.",
        )
    if is_list is False:
        return _evaluate_scalar(_NUMBER_WITH_COMMAS.sub(_remove_commas, text))
    return _evaluate_list(re.sub(r"^[a-z_ ]+= ?(?=[(\[])", "", text), depth=0)


def _remove_commas(match: re.Match[str]) -> str:
    number = match[0]
    has_one_separator = number.count(",") + number.count(".") == 1
    is_grouped = bool(_COMMA_GROUPS.fullmatch(number))
    is_in_brackets = match.string[: match.start()].rstrip("+- ").endswith(tuple(BRACKETS))
    if is_grouped and not has_one_separator:
        return number.replace(",", "")
    if has_one_separator and not is_grouped and not is_in_brackets:
        return number.replace(",", ".")
    raise ExpressionError(
        f"The comma in {number[:20]} is ambiguous: it could separate thousands, decimals or "
        "two numbers.",
        "Write one number without commas, with a point before any decimals.",
    )


def _evaluate_list(text: str, depth: int) -> NestedNumbers:
    if depth > MAX_DEPTH:
        raise ExpressionError(f"Lists are nested more than {MAX_DEPTH} deep.", "Simplify it.")
    if text.replace(" ", "") in ("[]", "()", "{}"):
        return []
    entries = _split_entries(text)
    if len(entries) == 1:
        # An interval such as [0, inf) has brackets of two kinds.
        if not ("," in text and text[0] in BRACKETS and text[-1] in BRACKETS.values()):
            return _evaluate_scalar(text)
        entries = _split_entries(text[1:-1])
    if not entries[-1]:
        entries.pop()
    return [_evaluate_list(entry, depth + 1) for entry in entries]


def _split_entries(text: str) -> list[str]:
    """Split `text` at the commas that are outside every bracket."""
    entries, start, open_count = [], 0, 0
    for index, character in enumerate(text):
        open_count += (character in BRACKETS) - (character in BRACKETS.values())
        if character == "," and not open_count:
            entries.append(text[start:index].strip())
            start = index + 1
    return [*entries, text[start:].strip()]


def _evaluate_scalar(text: str) -> float:
    if text in _NUMBER_WORDS:
        return float(_NUMBER_WORDS.index(text))
    text = _SPACED_GROUPS.sub(lambda match: re.sub("[ _]", "", match[0]), text)
    chain = parse_normalized_chain(text, _SYNTAX)
    *working, value = map(_evaluate_member, chain)
    for other in working:
        if not math.isclose(other, value, rel_tol=CHAIN_RTOL, abs_tol=_get_rounding(chain[-1])):
            raise ExpressionError(
                f"The sides of an = sign differ: one is {other:.6g} and the last is {value:.6g}.",
                UNEQUAL_CHAIN_HINT,
            )
    return value


def _evaluate_member(expression: Expression) -> float:
    value = float(expression.evaluate())
    if not math.isfinite(value) and _remove_sign(expression).head != "inf":
        raise ExpressionError(
            "Its value is undefined, or too large.",
            "Look for a division by zero, a huge power, or a root or logarithm of a negative.",
        )
    return value


def _get_rounding(expression: Expression) -> float:
    """Half a unit in the last digit of a plain decimal, and almost 0 for any other expression."""
    literal = _remove_sign(expression).head
    if not is_number(literal) or "e" in literal:
        return 1e-12
    return 0.5 * 10.0 ** -len(literal.partition(".")[2])


def _remove_sign(expression: Expression) -> Expression:
    return _remove_sign(expression.operands[0]) if expression.head == NEGATE else expression
