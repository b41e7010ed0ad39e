"""The one way in which a test reaches student code: `ask`.

In a kernel `env` is the notebook's namespace, and the probe runs at once. In the judge it is a
`RemoteEnvironment`, and the same `handle_request` runs in a confined process.
"""

import copy
import functools
import linecache
import math
import pickle
import time
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any, Literal

from neuronkit.runtime.library_state import use_default_library_state
from neuronkit.runtime.serialization import NotAttemptedError, SerializationError, serialize_value
from neuronkit.runtime.solutions import resolve_swap

Namespace = dict[str, Any]
Failure = Literal["failed", "not_attempted", "error", "timeout", "crashed", "not_run"]
FATAL_FAILURES = ("timeout", "crashed")  # each ends the runner
MAX_ERROR_LENGTH = 400


@dataclass(frozen=True)
class Request:
    probe: Callable[..., Any]
    args: tuple[Any, ...] = ()
    swap: Mapping[str, Any] = field(default_factory=dict)
    seconds: float | None = None

    @functools.cached_property
    def payload(self) -> bytes:
        """The pickled request, as it was when this was first read."""
        return pickle.dumps(self)


@dataclass(frozen=True)
class Reply:
    """A probe's plain result, or the kind of failure with its message as the value."""

    value: Any
    failure: Failure | None = None


class Wrong(AssertionError):
    """A failed check.

    Students see `message` for public cases only, since it may quote inputs and their own output.
    For hidden cases they see `advice` and a hint, which must quote neither. The hint is that of
    the catalogued `mistake` if there is one, else `hint`. The `kind` "not_run" says that a limit of
    the grader ran out, and leaves the whole submission without a score.
    """

    def __init__(
        self,
        message: str,
        *,
        mistake: str = "",
        advice: str = "",
        hint: str = "",
        kind: Failure = "failed",
    ) -> None:
        super().__init__(message)
        self.mistake = mistake
        self.advice = advice
        self.hint = hint
        self.kind: Failure = kind


class RemoteEnvironment(ABC):
    """A notebook that runs in another process."""

    def __init__(self, memo: Namespace, flags: list[str], deadline: float) -> None:
        self.memo = memo  # see `once`; each run has its own
        self.flags = flags
        self.deadline = deadline  # the `time.monotonic()` at which grading stops; may be infinite

    @abstractmethod
    def send_all(self, requests: Sequence[Request]) -> list[Reply]:
        """Run `requests` in order. Those after one of `FATAL_FAILURES` only repeat its reply."""


@dataclass
class Attempt:
    """One run of a test function."""

    working_versions: Mapping[str, Any]  # of earlier answers, for requests that have no `swap`
    needs_hint: bool = True  # False if only the verdict is used
    is_swapped: bool = False  # whether a request has used `working_versions`


Env = Namespace | RemoteEnvironment
Transcript = list[tuple[Request, Reply]]
_transcript: ContextVar[Transcript | None] = ContextVar("transcript", default=None)
_attempt: ContextVar[Attempt | None] = ContextVar("attempt", default=None)


def ask(
    env: Env,
    probe: Callable[..., Any],
    *args: Any,
    swap: Mapping[str, Any] | None = None,
    seconds: float | None = None,
) -> Any:
    """Run `probe(namespace, *args)` beside the student's code and return plain data.

    `swap` replaces some of the notebook's names during the call. `seconds` replaces the grader's
    CPU limit for it. Functions are pickled by name, so `probe` must be defined in neuronkit.
    """
    request = create_request(probe, args, swap, seconds)
    if isinstance(env, RemoteEnvironment):
        validate_functions([probe, args, swap])
    return accept_reply(request, *send_requests(env, [request]))


def create_request(
    probe: Callable[..., Any],
    args: tuple[Any, ...],
    swap: Mapping[str, Any] | None = None,
    seconds: float | None = None,
) -> Request:
    """Without `swap` and `seconds`, a request about an answer gets the working versions.

    They never replace a name that is among `args`, since that is what the request tests.
    """
    attempt = _attempt.get()
    if attempt and swap is None and seconds is None and args and isinstance(args[0], str):
        tested_names = [argument for argument in args if isinstance(argument, str)]
        versions = attempt.working_versions
        swap = {name: versions[name] for name in versions if name not in tested_names}
        attempt.is_swapped |= bool(swap)
    return Request(probe, args, swap or {}, seconds)


def send_requests(env: Env, requests: Sequence[Request]) -> list[Reply]:
    if isinstance(env, RemoteEnvironment):
        return env.send_all(requests) if requests else []
    return [handle_request(env, copy.deepcopy(request)) for request in requests]


def accept_reply(request: Request, reply: Reply) -> Any:
    """Record the exchange, and return the reply's value or raise its failure."""
    get_transcript().append((request, reply))
    if reply.failure:
        raise Wrong(reply.value, kind=reply.failure)
    return reply.value


def validate_functions(value: Any) -> None:
    """Raise TypeError if `value` holds a function that a runner cannot import."""
    if isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            validate_functions(item)
    elif isinstance(value, FunctionType) and (
        "<" in value.__qualname__ or str(value.__module__).partition(".")[0] == "reference"
    ):
        raise TypeError(
            f"The function `{value.__name__}` cannot be sent to the notebook, which imports it by "
            "name. Define it at the top level of a module in student_template/neuronkit/LAB/, or "
            "in solutions/reference/ with the decorator `@stub`."
        )


@contextmanager
def start_attempt(
    working_versions: Mapping[str, Any], *, needs_hint: bool = True
) -> Iterator[Attempt]:
    attempt = Attempt(working_versions, needs_hint)
    token = _attempt.set(attempt)
    try:
        yield attempt
    finally:
        _attempt.reset(token)


def get_attempt() -> Attempt:
    return _attempt.get() or Attempt({})


def get_transcript() -> Transcript:
    """The list that collects this context's exchanges, or a temporary one."""
    transcript = _transcript.get()
    return [] if transcript is None else transcript


def is_confined(env: Env) -> bool:
    """Whether the notebook runs in a separate process with limits, not in the test's own."""
    return isinstance(env, RemoteEnvironment)


def get_remaining_seconds(env: Env) -> float:
    """The wall-clock time until the platform's deadline, which is infinite without one."""
    return env.deadline - time.monotonic() if isinstance(env, RemoteEnvironment) else math.inf


def once[T](env: Env, key: str, work: Callable[[], T]) -> T:
    """Share the result of `work`, or its failure, between the cases of one run."""
    memo = env.memo if isinstance(env, RemoteEnvironment) else env.setdefault("_neuronkit_memo", {})
    if key not in memo:
        try:
            with start_attempt({}):  # the result must not depend on which case asks first
                memo[key] = work()
        except Wrong as wrong:
            memo[key] = wrong
    result: T = memo[key]
    if isinstance(result, Wrong):
        raise result
    return result


def flag_submission(env: Env, message: str) -> None:
    """Report `message` to the instructor, without changing the score. No effect in a kernel."""
    if isinstance(env, RemoteEnvironment) and message not in env.flags:
        env.flags.append(message)


@contextmanager
def record_requests() -> Iterator[Transcript]:
    """Collect the requests and replies of this context, for comparison with known mistakes."""
    transcript: Transcript = []
    token = _transcript.set(transcript)
    try:
        yield transcript
    finally:
        _transcript.reset(token)


def suppress_recording() -> AbstractContextManager[object]:
    """Requests in this context are not outputs of the case, so they match no catalogued mistake."""
    return record_requests()


def handle_request(namespace: Namespace, request: Request) -> Reply:
    """Run `request` in `namespace`: the notebook's side of `ask`."""
    originals = {name: namespace[name] for name in request.swap if name in namespace}
    try:
        with use_default_library_state():
            namespace.update(resolve_swap(request.swap, namespace))
            return Reply(serialize_value(request.probe(namespace, *request.args)))
    except NotAttemptedError as reason:
        return Reply(f"Not attempted: {reason}.", "not_attempted")
    except SerializationError as reason:
        return Reply(f"This answer cannot be checked: {reason}.", "failed")
    except (Exception, SystemExit) as error:
        return Reply(
            f"Your code raised {format_exception(error)}{format_error_location(error, namespace)}",
            "error",
        )
    finally:
        for name in request.swap:
            namespace.pop(name, None)
        namespace.update(originals)


def format_exception(error: BaseException) -> str:
    text = f"{type(error).__name__}: {error}".removesuffix(": ")[:MAX_ERROR_LENGTH]
    if "cuda" in text.lower() or "nvidia" in text.lower():
        text += "\nThis code asks for a GPU. The labs run on the CPU: remove `cuda`."
    return text.encode(errors="replace").decode()


def format_error_location(error: BaseException, namespace: Namespace) -> str:
    """Quote the last line of the student's own code that the error passed through."""
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if frame.f_globals is namespace:
            filename = frame.f_code.co_filename
            cell = f"{filename.strip('<>')}, " if filename.startswith("<cell") else ""
            return f"\n  at {cell}line {line}: {linecache.getline(filename, line).strip()[:200]}"
    return ""
