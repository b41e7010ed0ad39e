"""The one way in which a test reaches student code: `ask`.

In a kernel `env` is the notebook's namespace, and the probe runs at once. In the judge it is a
`RemoteEnvironment`, and the same `handle_request` runs in a confined process.
"""

import copy
import linecache
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Literal

from neuronkit.runtime.library_state import use_default_library_state
from neuronkit.runtime.serialization import NotAttemptedError, SerializationError, serialize_value

Namespace = dict[str, Any]
Failure = Literal["failed", "not_attempted", "error", "timeout", "crashed", "not_run"]
MAX_ERROR_LENGTH = 400


@dataclass(frozen=True)
class Request:
    probe: Callable[..., Any]
    args: tuple[Any, ...] = ()
    swap: Mapping[str, Any] = field(default_factory=dict)
    seconds: float | None = None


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
        self.memo = memo  # see `once`; each snapshot has its own
        self.flags = flags
        self.deadline = deadline  # the `time.monotonic()` at which grading stops; may be infinite

    def get_memo(self, key: str) -> Namespace:
        """The dict in which `once` looks up and stores `key`."""
        return self.memo

    @abstractmethod
    def send(self, request: Request) -> Reply: ...


Env = Namespace | RemoteEnvironment
Transcript = list[tuple[Request, Reply]]
_transcript: ContextVar[Transcript | None] = ContextVar("transcript", default=None)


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
    request = Request(probe, args, swap or {}, seconds)
    reply = (
        env.send(request)
        if isinstance(env, RemoteEnvironment)
        else handle_request(env, copy.deepcopy(request))
    )
    if (transcript := _transcript.get()) is not None:
        transcript.append((request, reply))
    if reply.failure:
        raise Wrong(reply.value, kind=reply.failure)
    return reply.value


def once[T](env: Env, key: str, work: Callable[[], T]) -> T:
    """Share the result of `work`, or its failure, between the cases that grade one snapshot."""
    if isinstance(env, RemoteEnvironment):
        memo = env.get_memo(key)
    else:
        memo = env.setdefault("_neuronkit_memo", {})
    if key not in memo:
        try:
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


def handle_request(namespace: Namespace, request: Request) -> Reply:
    """Run `request` in `namespace`: the notebook's side of `ask`."""
    originals = {name: namespace[name] for name in request.swap if name in namespace}
    namespace.update(request.swap)
    try:
        with use_default_library_state():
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
