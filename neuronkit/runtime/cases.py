"""Run one test case, and record its outcome."""

import traceback
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from neuronkit import probes
from neuronkit.runtime.diagnosis import summarize_replies
from neuronkit.runtime.introspection import inspect_function
from neuronkit.runtime.library_state import use_default_library_state
from neuronkit.runtime.rpc import (
    Env,
    Failure,
    Request,
    Transcript,
    Wrong,
    ask,
    once,
    record_requests,
)

Status = Failure | Literal["passed", "grader_error"]
_current_transcript: ContextVar[Transcript | None] = ContextVar("current_transcript", default=None)


@dataclass(frozen=True)
class Case:
    name: str
    title: str
    points: float
    hidden: bool
    run: Callable[..., None]  # of `env`


@dataclass(frozen=True)
class Outcome:
    case: Case
    status: Status
    transcript: Transcript
    message: str = ""
    advice: str = ""
    mistake: str = ""
    hint: str = ""
    failing_dependency: str = ""  # an answer that this one calls, and that fails its own check
    unused_parameter: int | None = None  # the index of a parameter that the answer never reads

    @property
    def outputs(self) -> list[Any]:
        return summarize_replies([reply for _, reply in self.transcript])

    @property
    def reads_typed_answers(self) -> bool:
        return any(request.probe is probes.value_of for request, _ in self.transcript)

    @property
    def answer_names(self) -> set[str]:
        return {get_answer_name(request) for request, _ in self.transcript} - {"student_id"}


@dataclass
class _History:
    """The latest outcome of each case that has run against one notebook."""

    outcomes: dict[tuple[str, str], Outcome] = field(default_factory=dict)


def get_answer_name(request: Request) -> str:
    """The answer that `request` is about: by convention, its probe's first argument."""
    return request.args[0] if request.args and isinstance(request.args[0], str) else ""


def get_previous_requests(env: Env, name: str) -> list[Request]:
    """The requests about answer `name`, oldest first, without those that have their own budget."""
    transcripts = [outcome.transcript for outcome in _get_history(env).outcomes.values()]
    return [
        request
        for transcript in [*transcripts, _current_transcript.get() or []]
        for request, reply in transcript
        if get_answer_name(request) == name
        and request.seconds is None
        and reply.failure in (None, "error")
    ]


def _get_history(env: Env) -> _History:
    return once(env, "case history", _History)


def run_case(case: Case, env: Env) -> Outcome:
    outcome = _run_test(case, env)
    if outcome.status in ("failed", "error") and not outcome.mistake:
        outcome = _inspect_answer(outcome, env)
    outcomes = _get_history(env).outcomes
    outcomes.pop((case.name, case.title), None)  # keeps the dict in order of the latest run
    outcomes[case.name, case.title] = outcome
    return outcome


def _run_test(case: Case, env: Env) -> Outcome:
    # In a kernel, the test shares NumPy's and PyTorch's global state with the notebook.
    with record_requests() as transcript, use_default_library_state():
        token = _current_transcript.set(transcript)
        try:
            case.run(env)
        except Wrong as wrong:
            return Outcome(
                case, wrong.kind, transcript, str(wrong), wrong.advice, wrong.mistake, wrong.hint
            )
        except AssertionError as error:
            return Outcome(case, "failed", transcript, str(error))
        except Exception:
            # Student code runs behind `ask`, so any other exception is the test's own.
            return Outcome(case, "grader_error", transcript, traceback.format_exc())
        finally:
            _current_transcript.reset(token)
    return Outcome(case, "passed", transcript)


def _inspect_answer(outcome: Outcome, env: Env) -> Outcome:
    """Add what the bytecode of a failing function shows."""
    request = outcome.transcript[-1][0] if outcome.transcript else None
    if not request or request.probe is probes.value_of or not (name := get_answer_name(request)):
        return outcome
    failing_answers = {
        answer
        for previous in _get_history(env).outcomes.values()
        if previous.status != "passed" and not previous.case.hidden
        for answer in previous.answer_names
    }
    dependencies = sorted(failing_answers - outcome.answer_names - request.swap.keys())
    with suppress(Wrong):
        match ask(env, inspect_function, name, swap={}):
            case {"globals": list(names), "unused_parameters": list(indexes)}:
                names = [item for item in names if isinstance(item, str)]
                return replace(
                    outcome,
                    failing_dependency=next((item for item in dependencies if item in names), ""),
                    unused_parameter=next((item for item in indexes if type(item) is int), None),
                )
    return outcome
