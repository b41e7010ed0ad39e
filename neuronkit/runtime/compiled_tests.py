"""What the build wraps a test in if it is hidden, or is a case as data."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from typing import Any

from neuronkit.runtime.rpc import (
    Env,
    Reply,
    Request,
    Wrong,
    get_transcript,
    send_requests,
    start_attempt,
    suppress_recording,
)
from neuronkit.runtime.solutions import NO_SOLUTIONS, SolutionSet

Exchange = tuple[Request, Reply]
_verified_env: ContextVar[Env] = ContextVar("verified_env")


class Check(ABC):
    """One request whose inputs and expected result do not depend on the notebook."""

    @abstractmethod
    def create_request(self) -> Request | None: ...

    @abstractmethod
    def verify_reply(self, env: Env, exchange: Exchange | None) -> None:
        """Raise `Wrong` unless the reply is right. It may send further requests."""


def run_checks(env: Env, *checks: Check) -> None:
    """Send the requests of `checks` together, and fail at the first check with a wrong reply."""
    requests = [check.create_request() for check in checks]
    _verify_replies(env, checks, requests, send_requests(env, [*filter(None, requests)]))


def _verify_replies(
    env: Env, checks: Sequence[Check], requests: Sequence[Request | None], replies: Iterable[Reply]
) -> None:
    remaining = iter(replies)
    token = _verified_env.set(env)
    try:
        for check, request in zip(checks, requests, strict=True):
            check.verify_reply(env, (request, next(remaining)) if request else None)
    finally:
        _verified_env.reset(token)


def find_failure(*checks: Check) -> Wrong | None:
    """Run `checks`, unrecorded, on the notebook whose reply is being verified or explained."""
    if (env := _verified_env.get(None)) is None:
        raise RuntimeError(
            "`find_failure` and `is_passing` work only in a function that a check calls, such as "
            "its `explain`. In a test function, use `run_checks(env, ...)`."
        )
    try:
        with suppress_recording():
            run_checks(env, *checks)
    except Wrong as wrong:
        return wrong
    return None


def is_passing(*checks: Check) -> bool:
    return find_failure(*checks) is None


class CompiledTest:
    """A test function. In a hidden case, it first runs with working versions of earlier answers."""

    def __init__(self, function: Callable[..., Any], *solution_sources: Any) -> None:
        self._function = function
        self._solutions = (
            SolutionSet.compile(*solution_sources) if solution_sources else NO_SOLUTIONS
        )

    def run_or_return(self, env: Env | None) -> "CompiledTest":
        """Otter calls a test with the notebook's `env`, and `Question` with None."""
        if env is not None:
            self(env)
        return self

    def __call__(self, env: Env) -> None:
        self._run(env, functools.partial(self._run_function, env))

    def _run_function(self, env: Env) -> None:
        self._function(env)

    def _run(
        self, env: Env, run_first_attempt: Callable[[], None], is_swapped: bool = False
    ) -> None:
        with self._solutions.activate():
            try:
                with start_attempt(self._solutions.earlier_answers) as attempt:
                    run_first_attempt()
            except AssertionError as failure:
                is_wrong = not isinstance(failure, Wrong) or failure.kind in ("failed", "error")
                if not (is_wrong and (is_swapped or attempt.is_swapped) and self._retry(env)):
                    raise

    def _retry(self, env: Env) -> bool:
        """Whether the test passes with the student's own earlier answers.

        An answer may depend on an extra parameter of an earlier one, or compensate for its mistake.
        """
        transcript = get_transcript()
        first_exchanges = transcript.copy()
        transcript.clear()
        try:
            with start_attempt({}, needs_hint=False):
                self._run_function(env)
        except AssertionError as failure:
            if isinstance(failure, Wrong) and failure.kind == "not_run":
                raise
            transcript[:] = first_exchanges
            return False
        return True


class DataTest(CompiledTest):
    """A function without parameters that returns checks. It is called once."""

    @functools.cached_property
    def checks(self) -> list[Check]:
        with self._solutions.activate():
            result = self._function()
            checks = [*result] if isinstance(result, Iterable) else [result]
        if not checks or not all(isinstance(check, Check) for check in checks):
            raise TypeError(
                "A test without the parameter `env` must return or yield one or more checks, such "
                f"as `Call(...)`, but it gave {checks!r:.200}."
            )
        return checks

    @functools.cached_property
    def _first_attempt(self) -> tuple[list[Request | None], bool]:
        checks = self.checks
        with start_attempt(self._solutions.earlier_answers) as attempt:
            return [check.create_request() for check in checks], attempt.is_swapped

    @property
    def requests(self) -> list[Request]:
        return [*filter(None, self._first_attempt[0])]

    def __call__(self, env: Env, replies: Sequence[Reply] | None = None) -> None:
        """`replies` are those to `requests`, if the caller has sent them."""
        requests, is_swapped = self._first_attempt
        received = send_requests(env, self.requests) if replies is None else replies
        self._run(env, lambda: _verify_replies(env, self.checks, requests, received), is_swapped)

    def _run_function(self, env: Env) -> None:
        run_checks(env, *self.checks)
