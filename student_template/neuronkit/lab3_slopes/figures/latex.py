"""Typeset a parsed formula, with the brackets that show how it was read."""

from neuronkit.checks.expressions import FUNCTIONS, NEGATE, SIGMA, Expression, is_number

SYMBOLS = {SIGMA: r"\sigma", "pi": r"\pi", "inf": r"\infty"}


def format_latex(formula: Expression) -> str:
    head, operands = formula.head, formula.operands
    if not operands:
        mantissa, _, exponent = head.partition("e")
        if is_number(head) and exponent:
            return rf"\left({mantissa} \cdot 10^{{{exponent}}}\right)"
        return SYMBOLS.get(head, head)
    first, last = operands[0], operands[-1]
    if head in ("+", "-"):
        return f"{format_latex(first)} {head} {_format_operand(last)}"
    if head == NEGATE:
        return f"-{_format_operand(first)}"
    if head == "*":
        left = format_latex(first) if first.head == NEGATE else _format_operand(first)
        right = _format_operand(last)
        # Without a dot, 2·3 would read as 23, and σ·(z + 1) as σ of z + 1.
        needs_dot = is_number(right) or right.startswith(r"\frac")
        needs_dot |= left.endswith(r"\sigma") and r"\sigma" not in right
        return left + (r" \cdot " if needs_dot else r"\,") + right
    if head == "/":
        return rf"\frac{{{format_latex(first)}}}{{{format_latex(last)}}}"
    if head == "^":
        is_simple_base = not first.operands or first.head in (SIGMA, *FUNCTIONS)
        base = format_latex(first) if is_simple_base else _format_bracketed(first)
        return f"{base}^{{{format_latex(last)}}}"
    if head == "sqrt":
        return rf"\sqrt{{{format_latex(first)}}}"
    return SYMBOLS.get(head, rf"\mathrm{{{head}}}") + _format_bracketed(first)


def _format_operand(formula: Expression) -> str:
    latex = format_latex(formula)
    needs_brackets = formula.head in ("+", "-") or latex.startswith("-")
    return rf"\left({latex}\right)" if needs_brackets else latex


def _format_bracketed(formula: Expression) -> str:
    return rf"\left({format_latex(formula)}\right)"
