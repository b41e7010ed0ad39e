"""The error for text that cannot be parsed, and its conversion to a failed check."""

from collections.abc import Iterator
from contextlib import contextmanager

from neuronkit.runtime.rpc import Wrong

UNEQUAL_CHAIN_HINT = (
    "The expressions that you joined with = are not equal. Correct the working, or keep the result "
    "only."
)


class ExpressionError(ValueError):
    """`problem` may quote the student's text. `hint` is fixed, so a hidden case may show it."""

    def __init__(self, problem: str, hint: str) -> None:
        super().__init__(f"{problem} {hint}")
        self.problem = problem
        self.hint = hint


@contextmanager
def report_expression_errors(label: str) -> Iterator[None]:
    """Raise `Wrong` for an `ExpressionError` in the answer that `label` names."""
    try:
        yield
    except ExpressionError as error:
        raise Wrong(f"{label} cannot be read. {error.problem}", hint=error.hint) from None
