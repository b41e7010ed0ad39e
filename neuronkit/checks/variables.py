"""Check the variables that a student types or computes."""

import difflib
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from neuronkit import probes
from neuronkit.checks.choices import Options, choice, map_spellings, parse_choices
from neuronkit.checks.comparison import ATOL, RTOL, Comparison, find_match, normalize_candidate
from neuronkit.checks.expectations import AnyOf, normalize_expected, strip_options
from neuronkit.checks.formatting import format_value
from neuronkit.checks.parsing import parse_finite, parse_number, parse_numbers
from neuronkit.runtime.compiled_tests import Check, Exchange, run_checks
from neuronkit.runtime.rpc import Env, Request, Wrong, accept_reply

FORM_ONLY: Any = object()
NEAR_MISS_FACTOR = 5  # an error of up to this many tolerances is attributed to rounding
Hint = str | Callable[[Any], str]


class _VariableCheck(Check):
    name: str
    hint: Hint

    def create_request(self) -> Request:
        return Request(probes.value_of, (self.name,))

    def _format_hint(self, actual: Any) -> str:
        return self.hint if isinstance(self.hint, str) else self.hint(actual)


@dataclass(eq=False)
class Variable(_VariableCheck):
    """The variable `name` is `equals`. Without `equals`, it is anything that `parse` accepts.

    `mistakes` and `hints` map catalogued mistakes and hints to the wrong values, or predicates,
    that select them. Otherwise `hint`, `hint(actual)` or `advice` replaces the general hint.
    `parse(value, label)` converts the variable. `follow_through(env)` is a second accepted value.
    """

    name: str
    equals: Any = FORM_ONLY
    _: KW_ONLY
    mistakes: Mapping[str, Any] | None = None
    hint: Hint = ""
    hints: Mapping[str, Any] | None = None
    advice: str = ""
    parse: Callable[[Any, str], Any] | None = None
    shape: tuple[int, ...] | None = None
    follow_through: Callable[[Env], Any] | None = None
    rtol: float = RTOL
    atol: float = ATOL

    def __post_init__(self) -> None:
        self._expected = None if self.equals is FORM_ONLY else normalize_expected(self.equals)
        self._mistakes, self._hints = (
            {key: normalize_candidate(item) for key, item in (candidates or {}).items()}
            for candidates in (self.mistakes, self.hints)
        )
        if self.advice and getattr(strip_options(self._expected), "shape", None) != ():
            raise TypeError(f"`advice` needs one number as `equals`. Give `{self.name}` a `hint`.")

    @np.errstate(all="ignore")
    def verify_reply(self, env: Env, exchange: Exchange | None) -> None:
        assert exchange
        label = f"`{self.name}`"
        actual = self._parse_value(accept_reply(*exchange), label)
        if self.equals is FORM_ONLY:
            return
        comparison = Comparison(self.rtol, self.atol)
        try:
            comparison.verify(actual, self._expected, label)
        except Wrong as wrong:
            if self._is_follow_through(env, actual, comparison):
                return
            mistake, hint = (
                find_match(actual, candidates, self.rtol, self.atol)
                for candidates in (self._mistakes, self._hints)
            )
            wrong.mistake = mistake or wrong.mistake
            wrong.hint = hint or self._format_hint(actual) or self._advise(actual) or wrong.hint
            raise

    def _is_follow_through(self, env: Env, actual: Any, comparison: Comparison) -> bool:
        try:
            value = self.follow_through(env) if self.follow_through else None
        except Wrong as wrong:
            if wrong.kind == "not_run":
                raise
            return False
        return value is not None and comparison.is_match(actual, normalize_expected(value))

    def _advise(self, actual: Any) -> str:
        if not self.advice:
            return ""
        expected = strip_options(self._expected)
        if abs(actual - expected) <= NEAR_MISS_FACTOR * (self.atol + self.rtol * abs(expected)):
            return f"This is close, but outside the tolerance. {self.advice}"
        return f"This is too {'high' if actual > expected else 'low'}. {self.advice}"

    def _parse_value(self, value: Any, label: str) -> Any:
        if self.parse:
            return self.parse(value, label)
        if self.shape is not None:
            return parse_finite(value, label, self.shape)
        if self.equals is FORM_ONLY:
            return parse_number(value, label)
        expected = strip_options(self._expected)
        if not isinstance(expected, np.ndarray) or np.isnan(expected).any():
            return value
        array = parse_numbers(value, label, expected.shape)
        is_integer = (
            expected.dtype.kind in "iu" and np.all(np.abs(array) < 2**53) and not np.any(array % 1)
        )
        return array.astype(int) if is_integer else array


@dataclass(eq=False)
class Choice(_VariableCheck):
    """The variable `name` is the option `equals`. Without `equals`, it is any of the `options`.

    `mistakes` maps wrong options to the names of catalogued mistakes.
    """

    name: str
    options: Options
    equals: Any = FORM_ONLY
    _: KW_ONLY
    mistakes: Mapping[str, str] | None = None
    hint: Hint = ""

    def __post_init__(self) -> None:
        known = list(dict.fromkeys(map_spellings(self.options).values()))
        for option in [*self._list_expected(), *(self.mistakes or ())]:
            if option not in known:
                similar = difflib.get_close_matches(str(option), known, 1)
                raise ValueError(
                    f"The test of `{self.name}` names {option!r}, which is not one of its options: "
                    f"{known}.{f' Did you mean {similar[0]!r}?' if similar else ''}"
                )

    def _list_expected(self) -> list[str]:
        if isinstance(self.equals, AnyOf):
            return self.equals.values
        return [] if self.equals is FORM_ONLY else [self.equals]

    def _read_reply(self, exchange: Exchange | None) -> Any:
        assert exchange
        try:
            return accept_reply(*exchange)
        except Wrong as wrong:
            if wrong.kind != "failed":
                raise
            raise Wrong(  # the value is not plain data
                f"`{self.name}` should hold text. Put each name in quotes.",
                hint="This is not text. Without quotes, a name refers to your function.",
            ) from None

    def verify_reply(self, env: Env, exchange: Exchange | None) -> None:
        actual = choice(self._read_reply(exchange), f"`{self.name}`", self.options)
        if self.equals is not FORM_ONLY and actual not in (expected := self._list_expected()):
            raise Wrong(
                f"`{self.name}` is {actual!r}, but should be {' or '.join(map(repr, expected))}.",
                mistake=(self.mistakes or {}).get(actual, ""),
                hint=self._format_hint(actual),
            )


class Choices(Choice):
    """The variable `name` lists exactly the options in `equals`, in any order.

    `mistakes` maps options that are wrongly listed or omitted to catalogued mistakes.
    """

    def _list_expected(self) -> list[str]:
        return [] if self.equals is FORM_ONLY else list(self.equals)

    def verify_reply(self, env: Env, exchange: Exchange | None) -> None:
        actual = parse_choices(self._read_reply(exchange), f"`{self.name}`", self.options)
        expected = set(self._list_expected())
        if self.equals is FORM_ONLY or actual == expected:
            return
        mistakes = self.mistakes or {}
        observations = {
            "You list an option that does not belong.": actual - expected,
            "You omit an option that belongs.": expected - actual,
        }
        raise Wrong(
            f"`{self.name}` is {format_value(sorted(actual))}, but should be {sorted(expected)}.",
            mistake=next((mistakes[key] for key in mistakes if key in actual ^ expected), ""),
            hint=self._format_hint(actual) or " ".join(filter(observations.get, observations)),
        )


def expect_value(env: Env, name: str, equals: Any, **options: Any) -> None:
    """Run `Variable(name, equals, **options)` now."""
    run_checks(env, Variable(name, equals, **options))


def expect_choice(
    env: Env, name: str, options: Options, expected: str, mistakes: Mapping[str, str]
) -> None:
    """Run `Choice(name, options, expected, mistakes=mistakes)` now."""
    run_checks(env, Choice(name, options, expected, mistakes=mistakes))


def report_all_failures(env: Env, *tests: Check | Callable[[Env], object]) -> None:
    """Run every check or function of `env`, and raise one `Wrong` with all of their messages."""
    failures = []
    for test in tests:
        try:
            run_checks(env, test) if isinstance(test, Check) else test(env)
        except Wrong as wrong:
            if wrong.kind == "not_run":
                raise
            failures.append(wrong)
    if failures:
        first = min(failures, key=lambda failure: failure.kind == "not_attempted")
        messages = (str(failure).removeprefix("Not attempted: ") for failure in failures)
        raise Wrong("\n".join(messages), mistake=first.mistake, hint=first.hint, kind=first.kind)
