"""Call a student's function, and compare its result with an expected one."""

import copy
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Self

import numpy as np

from neuronkit import probes
from neuronkit.checks.comparison import ATOL, RTOL, Comparison
from neuronkit.checks.examples import MODIFIED_INPUT_HINT, Example, Swap, explain_with_examples
from neuronkit.checks.expectations import Expected, Raises, Satisfies, normalize_expected
from neuronkit.checks.formatting import format_arguments, format_call, quote_inputs
from neuronkit.checks.instances import verify_exception
from neuronkit.checks.parsing import field
from neuronkit.runtime.compiled_tests import Check, Exchange, run_checks
from neuronkit.runtime.rpc import (
    Env,
    Request,
    Wrong,
    accept_reply,
    create_request,
    send_requests,
    suppress_recording,
    validate_functions,
)
from neuronkit.runtime.scripts import ScriptStep, run_script


class Call(Check):
    """The student's `name(*args, **kwargs)` returns `gives`, or what the function `gives` returns.

    `swap` replaces names of the notebook during the call. `helpers` replaces them only after a
    failure, to name the one at fault. With `unchanged`, the function must not modify its arguments.
    `explain` gets a wrong array that is finite and has the expected shape, and returns a hint for
    it, or "" for the general one.
    """

    def __init__(
        self,
        name: str,
        /,
        *args: Any,
        gives: Any,
        swap: Swap | None = None,
        helpers: Swap | None = None,
        unchanged: bool = False,
        explain: Callable[[np.ndarray], str] | None = None,
        rtol: float = RTOL,
        atol: float = ATOL,
        **kwargs: Any,
    ) -> None:
        validate_functions([args, kwargs, swap, helpers])
        self.name = name
        # A test may go on to modify its inputs, as may the reference function.
        self.args, self.kwargs = copy.deepcopy((args, kwargs))
        if isinstance(gives, Expected) and callable(gives.value):
            gives = replace(gives, value=self._call_reference(gives.value))
        elif callable(gives):
            gives = self._call_reference(gives)
        self.gives = gives if isinstance(gives, Raises) else normalize_expected(gives)
        self._swap, self._helpers, self._unchanged = swap, helpers or {}, unchanged
        self._comparison = Comparison(rtol, atol, self.args, explain)
        self._examples: Sequence[Example] = ()
        self._error_hints: Mapping[str, str] = {}
        self._argument_names: Sequence[str] = ()

    def _call_reference(self, function: Callable[..., Any]) -> Any:
        args, kwargs = copy.deepcopy((self.args, self.kwargs))
        return function(*args, **kwargs)

    def explain_with(
        self,
        *,
        examples: Sequence[Example] = (),
        error_hints: Mapping[str, str] | None = None,
        argument_names: Sequence[str] = (),
    ) -> Self:
        """Set the `examples` and `error_hints` that choose a hint, and names for the message."""
        self._examples, self._error_hints = examples, error_hints or {}
        self._argument_names = argument_names
        return self

    def create_request(self) -> Request:
        if isinstance(self.gives, Raises):
            step = ScriptStep("call", "", self.args, self.kwargs, "exception")
            return create_request(run_script, (self.name, [step]), self._swap)
        return create_request(probes.call_function, (self.name, self.args, self.kwargs), self._swap)

    def verify_reply(self, env: Env, exchange: Exchange | None) -> None:
        assert exchange
        try:
            self._verify_result(accept_reply(*exchange))
        except Wrong:
            if names := self._find_faulty_helpers(env, exchange[0]):
                raise Wrong(
                    f"`{self.name}` looks right, but it relies on {' and '.join(names)}. Get that "
                    "to pass first. If it passes already, check that it returns a NumPy array."
                ) from None
            with (
                explain_with_examples(env, self.name, self._examples, self._swap),
                quote_inputs(self._format_inputs, self._error_hints),
            ):
                raise

    def _verify_result(self, reply: Any) -> None:
        if isinstance(self.gives, Raises):
            verify_exception(reply[0] if isinstance(reply, list) and reply else {}, self.gives)
            return
        self._comparison.verify(field(reply, "result"), self.gives)
        if self._unchanged and field(reply, "changed") is not False:
            message = "The result is right, but your function changed an argument."
            raise Wrong(message, hint=MODIFIED_INPUT_HINT)

    def _find_faulty_helpers(self, env: Env, request: Request) -> list[str]:
        def passes_with(swap: Swap) -> bool:
            retry = replace(request, swap=swap)
            with suppress_recording(), suppress(Wrong):
                self._verify_result(accept_reply(retry, *send_requests(env, [retry])))
                return True
            return False

        helpers = self._helpers
        if not helpers or not passes_with(helpers):
            return []
        faulty = [
            name
            for name in helpers
            if not passes_with({other: helpers[other] for other in helpers if other != name})
        ]
        return [f"`{name}`" for name in faulty or helpers]

    def _format_inputs(self) -> str:
        if not self._argument_names:
            return format_call(self.name, self.args, self.kwargs)
        arguments = dict(zip(self._argument_names, self.args, strict=False)) | self.kwargs
        return format_arguments(self.name, arguments)


class Probe(Check):
    """`verify` accepts the result of `probe(namespace, *args)`, as in `Satisfies`.

    `inputs` starts the message of a failure.
    """

    def __init__(
        self,
        probe: Callable[..., Any],
        *args: Any,
        verify: Callable[[Any], Any],
        inputs: str = "",
        error_hints: Mapping[str, str] | None = None,
        swap: Swap | None = None,
        seconds: float | None = None,
    ) -> None:
        validate_functions([probe, args, swap])
        self._request_fields = probe, copy.deepcopy(args), swap, seconds
        self._expected, self._inputs, self._error_hints = Satisfies(verify), inputs, error_hints

    def create_request(self) -> Request:
        return create_request(*self._request_fields)

    def verify_reply(self, env: Env, exchange: Exchange | None) -> None:
        assert exchange
        with quote_inputs(lambda: self._inputs, self._error_hints):
            Comparison().verify(accept_reply(*exchange), self._expected)


def expect(env: Env, name: str, *args: Any, gives: Any, **options: Any) -> None:
    """Run `Call(name, *args, gives=gives, **options)` now."""
    run_checks(env, Call(name, *args, gives=gives, **options))
