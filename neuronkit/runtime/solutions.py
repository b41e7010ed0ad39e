"""Working versions of answers, which the build extracts from the worked solution.

Only hidden tests hold their source code, so nothing here works in a handout.
"""

import functools
import marshal
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

STUB_FILENAME = "<stub>"
Statement = tuple[int, bytes]  # its index in the solved notebook, and its marshalled code


class Solution:
    """The worked solution's function or class `name`, for use inside a hidden test."""

    def __init__(self, name: str) -> None:
        known = _active_set.get().solutions
        if name not in known:
            raise ValueError(
                f"Solution({name!r}) is not available. It must be created inside a hidden test, "
                "and name a function or class that this question or an earlier one asks for"
                + (f": {', '.join(known)}." if known else ".")
            )
        self.__name__ = name
        self.statements, self.is_earlier = known[name]

    def __repr__(self) -> str:
        return self.__name__

    @functools.cached_property
    def value(self) -> Any:
        """The function or class itself, without access to any notebook's variables."""
        return run_statements(self.statements, {})[self.__name__]

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.value(*args, **kwargs)

    def __getstate__(self) -> dict[str, Any]:
        if not self.is_earlier:
            raise ValueError(
                f"Solution({self.__name__!r}) would reach the notebook before its question is "
                "graded. Use it as `gives`, not as an argument or in `swap`."
            )
        return {key: value for key, value in vars(self).items() if key != "value"}


@dataclass(frozen=True)
class SolutionSet:
    """By answer name, the statements that define it and whether an earlier question asks for it."""

    solutions: Mapping[str, tuple[tuple[Statement, ...], bool]] = field(default_factory=dict)

    @classmethod
    def compile(
        cls,
        sources: Mapping[int, str],
        earlier: Mapping[str, Sequence[int]],
        current: Mapping[str, Sequence[int]],
    ) -> "SolutionSet":
        """`earlier` and `current` give, for each answer, the keys of its `sources`."""
        return cls(
            {
                name: (tuple((key, _compile_source(sources[key])) for key in keys), name in earlier)
                for name, keys in {**earlier, **current}.items()
            }
        )

    @functools.cached_property
    def earlier_answers(self) -> dict[str, Solution]:
        with self.activate():
            return {name: Solution(name) for name, entry in self.solutions.items() if entry[1]}

    @contextmanager
    def activate(self) -> Iterator[None]:
        """Make `Solution` look names up in this set."""
        token = _active_set.set(self)
        try:
            yield
        finally:
            _active_set.reset(token)


NO_SOLUTIONS = SolutionSet()
_active_set: ContextVar[SolutionSet] = ContextVar("active_solutions", default=NO_SOLUTIONS)


def resolve_swap(swap: Mapping[str, Any], namespace: Mapping[str, Any]) -> Mapping[str, Any]:
    """Replace each `Solution` in `swap` by its value. They share one copy of `namespace`."""
    solutions = {name: value for name, value in swap.items() if isinstance(value, Solution)}
    if not solutions:
        return swap
    statements = {item for solution in solutions.values() for item in solution.statements}
    scope = run_statements(sorted(statements), namespace)
    return {**swap, **{name: scope[solution.__name__] for name, solution in solutions.items()}}


def run_statements(statements: Iterable[Statement], namespace: Mapping[str, Any]) -> dict[str, Any]:
    scope = {**namespace, "__name__": "__main__"}
    for _, code in statements:
        exec(_load_code(code), scope)
    return scope


@functools.cache
def _compile_source(source: str) -> bytes:
    return marshal.dumps(compile(source, STUB_FILENAME, "exec"))


_load_code = functools.cache(marshal.loads)
