"""A recursive-descent parser for one expression.

    sum     = product {("+" | "-") product}
    product = signed {("*" | "/") signed | power}       adjacent factors are multiplied
    signed  = ("+" | "-") signed | power
    power   = atom ["^" exponent] ["%"]
    atom    = number | name | group | \\frac group group | function ["^" exponent] (group | atom)
    group   = "(" sum ")"

Where readers disagree about the meaning of a text, the parser asks for brackets.
"""

from collections.abc import Callable

from neuronkit.checks.expressions.errors import ExpressionError
from neuronkit.checks.expressions.notation import FRACTION
from neuronkit.checks.expressions.tokens import SIGMA, Syntax, tokenize
from neuronkit.checks.expressions.tree import FUNCTIONS, NEGATE, Expression, is_number

MAX_DEPTH = 16
_END = ""
Rule = Callable[[], Expression]


def parse_expression(text: str, syntax: Syntax) -> Expression:
    """Parse normalized `text`, or raise `ExpressionError`."""
    return _Parser(tokenize(text, syntax), syntax).parse_sum()


class _Parser:
    def __init__(self, tokens: list[str], syntax: Syntax) -> None:
        self.tokens = [*tokens, _END]
        self.syntax = syntax
        self.index = 0
        self.depth = 0

    @property
    def next_token(self) -> str:
        return self.tokens[self.index]

    def take_token(self) -> str:
        self.index += 1
        return self.tokens[self.index - 1]

    def is_at_factor(self) -> bool:
        token = self.next_token
        return token in ("(", FRACTION) or token in self.syntax.names or is_number(token)

    def parse_nested(self, rule: Rule) -> Expression:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise ExpressionError(
                f"Brackets and signs are nested more than {MAX_DEPTH} deep.", "Simplify it."
            )
        expression = rule()
        self.depth -= 1
        return expression

    def parse_sum(self) -> Expression:
        expression = self.parse_product()
        while self.next_token in ("+", "-"):
            expression = Expression(self.take_token(), (expression, self.parse_product()))
        if self.next_token not in (")", _END):
            raise ExpressionError(
                f"The operator {self.next_token} is out of place.", "Add brackets, or remove it."
            )
        return expression

    def parse_product(self) -> Expression:
        expression, operator = self.parse_signed(self.parse_power), "*"
        while self.next_token in ("*", "/") or self.is_at_factor():
            if not self.is_at_factor():
                operator = self.take_token()
            elif is_number(self.next_token):
                raise ExpressionError(
                    f"The number {self.next_token[:20]} is ambiguous with no operator before it.",
                    "Write * for a product, ^ for a power or + for a sum.",
                )
            elif operator == "/" and not self.syntax.is_linear:
                raise ExpressionError(
                    "It is ambiguous where a denominator ends: 1/2z could be 1/(2z) or (1/2)*z.",
                    "Put brackets around the denominator, or a * after it.",
                )
            else:
                operator = "*"
            expression = Expression(operator, (expression, self.parse_signed(self.parse_power)))
        return expression

    def parse_signed(self, rule: Rule) -> Expression:
        if self.next_token not in ("+", "-"):
            return rule()
        sign = self.take_token()
        operand = self.parse_nested(lambda: self.parse_signed(rule))
        return Expression(NEGATE, (operand,)) if sign == "-" else operand

    def parse_power(self) -> Expression:
        expression = self.parse_atom()
        if self.next_token == "^":
            expression = Expression("^", (expression, self.parse_exponent()))
            if expression.operands[0].head == "e":
                self.check_exponent_end()
        if self.next_token == "%":
            self.take_token()
            if is_number(self.next_token):
                raise ExpressionError(
                    "A % between numbers is ambiguous.", "Use % only for a percentage."
                )
            return Expression("/", (expression, Expression("100")))
        return expression

    def check_exponent_end(self) -> None:
        is_times_variable = (
            self.next_token == "*" and self.tokens[self.index + 1] in self.syntax.variables[:1]
        )
        if is_number(self.tokens[self.index - 1]) and (self.is_at_factor() or is_times_variable):
            raise ExpressionError(
                "It is ambiguous where an exponent ends: e^2z could be e^(2z) or (e^2)*z.",
                "Put brackets around the exponent.",
            )

    def parse_exponent(self) -> Expression:
        self.take_token()
        exponent = self.parse_nested(lambda: self.parse_signed(self.parse_atom))
        if self.next_token == "^":
            raise ExpressionError(
                "A tower of powers is ambiguous: a^b^c could be (a^b)^c or a^(b^c).",
                "Put brackets around one of the powers.",
            )
        return exponent

    def parse_atom(self) -> Expression:
        if not self.is_at_factor():
            location = f"before {self.next_token}" if self.next_token else "at the end"
            raise ExpressionError(
                f"A number, a name or a bracket is missing {location}.",
                "Give every operator its operands.",
            )
        if self.next_token == "(":
            return self.parse_group()
        token = self.take_token()
        if token == FRACTION:
            return Expression("/", (self.parse_fraction_part(), self.parse_fraction_part()))
        return self.parse_call(token) if token in (*FUNCTIONS, SIGMA) else Expression(token)

    def parse_group(self) -> Expression:
        self.take_token()
        expression = self.parse_nested(self.parse_sum)
        self.take_token()
        return expression

    def parse_fraction_part(self) -> Expression:
        if self.next_token != "(":
            raise ExpressionError(
                r"A \frac lacks its numerator or denominator.", r"Write it as \frac{a}{b}."
            )
        return self.parse_group()

    def parse_call(self, name: str) -> Expression:
        """Parse `exp(z)`, `cosh^2(z)`, `ln 3`, `σ(z)`, or the variable σ in `σ(1 + σ)`."""
        exponent = self.parse_exponent() if self.next_token == "^" else None
        if name == SIGMA and not self.is_sigma_called():
            expression = Expression(SIGMA)
        else:
            expression = Expression(name, (self.parse_argument(name),))
        return Expression("^", (expression, exponent)) if exponent else expression

    def parse_argument(self, name: str) -> Expression:
        if self.next_token == "(":
            return self.parse_group()
        if self.is_at_factor():
            argument = self.parse_nested(self.parse_atom)
            if self.next_token in ("+", "-", ")", _END) or (
                name == "sqrt" and self.next_token in ("*", "/")
            ):
                return argument
        raise ExpressionError(
            f"It is ambiguous what {name} is applied to.",
            "Put a function's argument in brackets, as in exp(2).",
        )

    def is_sigma_called(self) -> bool:
        """σ multiplies a group that holds another σ, and is called on one with other variables."""
        if self.next_token != "(":
            return False
        group_tokens, open_count = set(), 0
        for token in self.tokens[self.index :]:
            group_tokens.add(token)
            open_count += (token == "(") - (token == ")")
            if not open_count:
                break
        if group_tokens.isdisjoint(self.syntax.variables):
            raise ExpressionError(
                "σ(...) is ambiguous here: it could be σ of the bracket, or σ times it.",
                "Write σ(z) for the sigmoid of z, and * for a product.",
            )
        return SIGMA not in group_tokens
