"""Coverage-guided fuzzing of the parser for typed mathematics, with atheris.

    uv run --no-project --python 3.14 --with atheris --with numpy \\
        env PYTHONPATH=. python benchmarks/fuzz_formulas.py -max_total_time=120

atheris has no wheel for Python 3.15. Any exception other than `ExpressionError` is a finding, and
so is an input that takes longer than `TIMEOUT_SECONDS`.
"""

import math
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris
import numpy as np

with atheris.instrument_imports(include=["neuronkit.checks.expressions"]):
    from neuronkit.checks import expressions

TIMEOUT_SECONDS = 2
FORMULA_SYNTAX = expressions.Syntax(("z", "u", expressions.SIGMA))
LINEAR_SYNTAX = expressions.Syntax(("w1", "w2", "b"), is_linear=True)
SEED_TEXTS = (
    r"du/dz = -\frac{e^{-z}}{\left(1+e^{-z}\right)^2} = σ(z)(1 − σ²(z))",
    r"0*w_1 + 1/2 w₂ + b = z \leq 0 => b ≥ -2e-3",
    r"x ≈ 9.5 \times 10^{-7} = 25% + 1½ - √2 \log_2 8",
    "[(0, 1), [float('inf'), -∞), 1,000.5, np.exp(1)**2]",
    r"\text{sech}^2 z + \dfrac12 + 1 000",
)


def check_text(data: bytes) -> None:
    text = data.decode(errors="ignore")
    for is_list in (False, True, None):
        with suppress(expressions.ExpressionError):
            pending = [expressions.evaluate_number_text(text, is_list=is_list)]
            for value in pending:
                if isinstance(value, list):
                    pending += value
                else:
                    assert not math.isnan(value)
    with suppress(expressions.ExpressionError):
        evaluate_chain(expressions.parse_chain(text, FORMULA_SYNTAX), FORMULA_SYNTAX)
    with suppress(expressions.ExpressionError):
        left, _, right = expressions.split_inequality(text, LINEAR_SYNTAX)
        evaluate_chain(left + right, LINEAR_SYNTAX)


def evaluate_chain(chain: tuple[expressions.Expression, ...], syntax: expressions.Syntax) -> None:
    variables = dict.fromkeys(syntax.variables, np.array([-1.5, 0.5]))
    for expression in chain:
        assert expression.evaluate(variables, {expressions.SIGMA: np.tanh}).shape in ((), (2,))


def main() -> None:
    with tempfile.TemporaryDirectory() as corpus_directory:
        for index, text in enumerate(SEED_TEXTS):
            Path(corpus_directory, str(index)).write_text(text, encoding="utf-8")
        options = [
            f"-timeout={TIMEOUT_SECONDS}",
            "-max_len=1200",
            "-len_control=0",
            corpus_directory,
        ]
        atheris.Setup([*sys.argv, *options], check_text)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
