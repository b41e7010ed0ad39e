"""Load and run otter test files. The rest of neuronkit does not import otter."""

import inspect
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import groupby, islice
from pathlib import Path
from typing import Any

from otter.test_files.abstract_test import TestCase
from otter.test_files.exception_test import ExceptionTestFile

from neuronkit.runtime.cases import Case, Outcome, run_case
from neuronkit.runtime.compiled_tests import DataTest
from neuronkit.runtime.library_state import use_default_library_state
from neuronkit.runtime.rpc import FATAL_FAILURES, Env, Request, send_requests


class Question:
    def __init__(self, path: Path) -> None:
        self._file = ExceptionTestFile.from_string(path.read_text(encoding="utf-8"), str(path))
        self.name: str = self._file.name
        self.cases = [
            Case(
                name=case.body.test_func.__name__,
                title=inspect.getdoc(case.body.test_func) or case.body.test_func.__name__,
                points=case.points or 0,
                hidden=case.hidden,
                run=_unwrap_test(case.body.test_func),
            )
            for case in self._file.test_cases
        ]

    def prepare(self) -> None:
        """Compute the inputs and expected values of the cases as data now, not in the first run."""
        for case in self.cases:
            with suppress(Exception):  # reported when the case runs
                for request in _get_requests(case) or ():
                    request.payload  # noqa: B018

    def run(self, env: Env, *, hidden: bool) -> list[Outcome]:
        otter_cases = [item for item in self._file.test_cases if item.hidden == hidden]
        outcomes = self._run_cases([case for case in self.cases if case.hidden == hidden], env)
        return [_add_message(*pair) for pair in zip(outcomes, otter_cases, strict=True)]

    def _run_cases(self, cases: list[Case], env: Env) -> Iterator[Outcome]:
        """The requests of consecutive cases as data are sent together."""
        pairs = [(case, _get_requests(case)) for case in cases]
        for is_data, group in groupby(pairs, key=lambda pair: pair[1] is not None):
            if not is_data:
                yield from (run_case(case, env) for case, _ in group)
                continue
            pending = deque((case, requests or []) for case, requests in group)
            while pending:
                replies = iter(send_requests(env, [item for _, items in pending for item in items]))
                is_interrupted = False
                while pending and not is_interrupted:
                    case, requests = pending.popleft()
                    own_replies = list(islice(replies, len(requests)))
                    is_interrupted = any(reply.failure in FATAL_FAILURES for reply in own_replies)
                    yield run_case(replace(case, run=partial(case.run, replies=own_replies)), env)


def _unwrap_test(function: Callable[..., Any]) -> Callable[..., None]:
    """The `CompiledTest` that the build has put inside `function`, or else `function`."""
    test: Callable[..., None] = (
        function(None) if "run_or_return" in function.__code__.co_names else function
    )
    return test


def _get_requests(case: Case) -> list[Request] | None:
    """None for a test function, and for a case whose error is reported when it runs."""
    if isinstance(case.run, DataTest):
        with suppress(Exception), use_default_library_state():
            return case.run.requests
    return None


def _add_message(outcome: Outcome, otter_case: TestCase) -> Outcome:
    """Add the test's `success_message` or `failure_message`, which students may always see."""
    if outcome.status == "passed" and (text := otter_case.success_message):
        return replace(outcome, message=text, advice=text)
    if outcome.status in ("failed", "error") and (text := otter_case.failure_message):
        return replace(
            outcome,
            message=f"{text}\n{outcome.message}",
            advice=f"{text}\n{outcome.advice}".strip(),
        )
    return outcome
