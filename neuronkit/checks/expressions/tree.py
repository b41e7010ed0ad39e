"""The syntax tree of an expression, and its evaluation."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from types import MappingProxyType

import numpy as np
from numpy.typing import ArrayLike

Function = Callable[..., np.ndarray]
NEGATE = "negate"
CONSTANTS = {"e": np.e, "pi": np.pi, "inf": np.inf}
FUNCTIONS: dict[str, Function] = {
    "exp": np.exp,
    "ln": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "sqrt": np.sqrt,
    "square": np.square,
    "tanh": np.tanh,
    "sinh": np.sinh,
    "cosh": np.cosh,
    "sech": lambda value: 1 / np.cosh(value),
}
_OPERATIONS: dict[str, Function] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    NEGATE: np.negative,
    **FUNCTIONS,
}


@dataclass(frozen=True)
class Expression:
    """A number or a name if `operands` is empty, else an operator or a function call."""

    head: str
    operands: tuple["Expression", ...] = ()

    def walk(self) -> Iterator["Expression"]:
        """Yield this node and all of its descendants."""
        yield self
        for operand in self.operands:
            yield from operand.walk()

    @np.errstate(all="ignore")
    def evaluate(
        self,
        variables: Mapping[str, ArrayLike] = MappingProxyType({}),
        functions: Mapping[str, Function] = MappingProxyType({}),
    ) -> np.ndarray:
        """Compute the value, which may be infinite or NaN. `functions` adds to the built-in ones.

        All arithmetic is in float64, so the time is linear in the number of nodes.
        """
        if self.operands:
            operation = functions.get(self.head) or _OPERATIONS[self.head]
            values = [operand.evaluate(variables, functions) for operand in self.operands]
            return np.asarray(operation(*values))
        if is_number(self.head):
            return np.array(float(self.head))
        return np.asarray(CONSTANTS.get(self.head) or variables[self.head], dtype=float)


def is_number(token: str) -> bool:
    return token[:1].isdigit() or token.startswith(".")
