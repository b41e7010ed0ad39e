"""Split normalized text into numbers, names, operators and brackets."""

import functools
import re
from dataclasses import dataclass

from neuronkit.checks.expressions.errors import ExpressionError
from neuronkit.checks.expressions.notation import FRACTION
from neuronkit.checks.expressions.tree import CONSTANTS, FUNCTIONS

MAX_TOKEN_COUNT = 150  # also bounds the height of the tree, and so every recursion over it
SIGMA = "σ"
BRACKETS = {"(": ")", "[": "]", "{": "}"}

_SIGMA_SPELLINGS = ("s", "sig", "sigma", "sigmoid")
_PYTHON_CODE = re.compile(
    r"""__|[;"@#]|[a-z)\]]\.[a-z_]|\b(import|lambda|def|for|if|eval|exec)\b"""
)
_CHARACTER_HINTS = {
    ",": "Write decimals with a point, as in 2.5, and leave out every comma.",
    "'": "A prime (') stands for a derivative that is still to be worked out. Write it out.",
    **dict.fromkeys("<>", "This answer is not an inequality. Leave out < and >."),
    "±": "Give one value, with one sign.",
}
_OPERATOR_HINT = "Write it with + - * / ^ and brackets."


@dataclass(frozen=True)
class Syntax:
    """What an expression may contain, besides numbers, constants and the built-in functions.

    If `variables` has `SIGMA`, σ is also a function, which the caller supplies to `evaluate`.
    If `is_linear`, no variable can be in a denominator, so `1/2 b` is not ambiguous.
    """

    variables: tuple[str, ...] = ()
    is_linear: bool = False

    @functools.cached_property
    def names(self) -> dict[str, str]:
        """The token for each spelling of a name."""
        names = {name: name for name in (*FUNCTIONS, *CONSTANTS, *self.variables)}
        names |= {"log": "ln", "infinity": "inf", "infty": "inf"}
        return names | dict.fromkeys(_SIGMA_SPELLINGS if SIGMA in self.variables else (), SIGMA)

    @functools.cached_property
    def name_pattern(self) -> re.Pattern[str]:
        return re.compile("|".join(sorted(self.names, key=len, reverse=True)))

    @functools.cached_property
    def token_pattern(self) -> re.Pattern[str]:
        indexed_names = [name for name in self.variables if not name.isalpha()]
        indexed_names.append(r"log(?:2|10)(?= ?[(\[{]| [0-9a-z])")
        # 2e-3z is 2e - 3z rather than 0.002z, unless e cannot be meant as a constant.
        no_variable = (
            "" if self.is_linear else rf"(?![0-9.]*(?:{'|'.join(self.variables) or ' $'}))"
        )
        return re.compile(
            rf"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+{no_variable})?)"
            rf"|(?P<name>{'|'.join(indexed_names)})|(?P<word>[a-zσ]+)"
            rf"|(?P<operator>[-+*/^%{FRACTION}()\[\]{{}}])|(?P<command>\\[a-z]+)|(?P<other>\S)"
        )


def tokenize(text: str, syntax: Syntax) -> list[str]:
    """Return the tokens of normalized `text`. Every bracket is matched, and becomes a round one."""
    if _PYTHON_CODE.search(text):
        raise ExpressionError("It looks like Python code.", "Inside quotes, type mathematics only.")
    tokens: list[str] = []
    for match in syntax.token_pattern.finditer(text):
        if match["other"]:
            hint = _CHARACTER_HINTS.get(match[0], _OPERATOR_HINT)
            raise ExpressionError(f"The character {match[0]!r} has no meaning here.", hint)
        if match["command"]:
            raise ExpressionError(
                f"The LaTeX command {match[0][:20]} is not known.", _OPERATOR_HINT
            )
        tokens += _split_names(match[0], syntax) if match["word"] else [match[0]]
    if not tokens:
        raise ExpressionError("An expression is empty.", "Type the answer between the quotes.")
    if len(tokens) > MAX_TOKEN_COUNT:
        raise ExpressionError(
            "It is too long.", f"Use at most {MAX_TOKEN_COUNT} numbers, names and operators."
        )
    _check_brackets(tokens)
    return [
        "(" if token in BRACKETS else ")" if token in BRACKETS.values() else token
        for token in tokens
    ]


def _split_names(word: str, syntax: Syntax) -> list[str]:
    """Split a word into the names that it multiplies: `ze` is z times e."""
    names = syntax.name_pattern.findall(word)
    if "".join(names) != word:
        hint = (
            f"The only variables here are {', '.join(syntax.variables)}. Replace any other name by "
            "one of these, or by its value."
            if syntax.variables
            else "Give one number, without words, units or variables."
        )
        raise ExpressionError(f"The name {word[:20]!r} is not known here.", hint)
    return [syntax.names[name] for name in names]


def _check_brackets(tokens: list[str]) -> None:
    hint = "Give every bracket a partner of the same kind."
    expected_brackets = []
    for token in tokens:
        if token in BRACKETS:
            expected_brackets.append(BRACKETS[token])
        elif token in BRACKETS.values() and (
            not expected_brackets or expected_brackets.pop() != token
        ):
            raise ExpressionError(f"The bracket {token} has no opening bracket.", hint)
    if expected_brackets:
        raise ExpressionError(f"A closing bracket {expected_brackets[-1]} is missing.", hint)
