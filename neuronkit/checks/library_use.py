"""The rule that an answer is written by hand, not delegated to a library."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from typing import Any

from neuronkit.checks.parsing import field, text
from neuronkit.runtime.cases import get_previous_requests
from neuronkit.runtime.compiled_tests import Check, Exchange
from neuronkit.runtime.introspection import observe_library_calls, scan_library_names
from neuronkit.runtime.rpc import (
    Env,
    Wrong,
    ask,
    get_attempt,
    is_confined,
    once,
    suppress_recording,
)

LIBRARIES = ("torch", "scipy", "sklearn", "jax", "tensorflow", "keras", "neuronkit")
# In a runner, these replace functions such as `time.sleep`, `os.getpid` and `input`.
STAND_IN_PREFIXES = tuple(
    f"neuronkit.runtime.{module}." for module in ("processes", "interpreter", "libraries")
)
MAX_OBSERVED_REQUESTS = 4
HINT = "This was to be written by hand, without the calls that the question bans."


def by_hand(
    env: Env,
    name: str,
    banned: Collection[str] = (),
    helpers: Collection[str] = (),
    mistake: str = "",
) -> None:
    """Fail unless the function `name` works without `LIBRARIES` and the dotted names in `banned`.

    The student's `helpers` are exempt, as are the answers that working versions replace. Unless the
    bytecode plainly uses only NumPy and `math`, the function's most recent calls are repeated under
    observation, so call this after `expect`.
    """

    helpers = sorted({*helpers, *get_attempt().working_versions} - {name})

    def scan_bytecode() -> Any:
        return ask(env, scan_library_names, name, helpers, swap={})

    with suppress_recording():
        # In a kernel the function can be edited between checks, so the scan is not cached there.
        key = f"bytecode of {name} without {helpers}"
        scan = once(env, key, scan_bytecode) if is_confined(env) else scan_bytecode()
        violations = _find_violations(field(scan, "names"), banned)
        if not violations and field(scan, "is_complete") is True:
            return
        observed = []
        for request in get_previous_requests(env, name)[-MAX_OBSERVED_REQUESTS:]:
            try:
                observed.append(ask(env, observe_library_calls, name, helpers, request, swap={}))
            except Wrong as wrong:
                # Observation slows a loop down, which must not fail an answer.
                if wrong.kind != "timeout":
                    raise
                break
        if observed:
            violations = [item for names in observed for item in _find_violations(names, banned)]
    if violations:
        message = f"`{name}` is to be written by hand, but it uses `{violations[0][:80]}`."
        raise Wrong(message, mistake=mistake, hint=HINT)


@dataclass(frozen=True)
class ByHand(Check):
    """`by_hand` as a check. It belongs after the calls of function `name`.

    The cases that set `is_shared` get one verdict, since a class is always replayed, which is slow.
    """

    name: str
    banned: Collection[str] = ()
    helpers: Collection[str] = ()
    mistake: str = ""
    is_shared: bool = False

    def create_request(self) -> None:
        return None

    def verify_reply(self, env: Env, exchange: Exchange | None) -> None:
        verify = partial(by_hand, env, self.name, self.banned, self.helpers, self.mistake)
        once(env, repr(self), verify) if self.is_shared else verify()


def _find_violations(names: Any, banned: Collection[str]) -> list[str]:
    dotted_names = [
        text(item, "A name") for item in (names if isinstance(names, list) else [names])
    ]
    used_names = [item for item in dotted_names if not item.startswith(STAND_IN_PREFIXES)]
    return sorted(
        (item for item in used_names if item.partition(".")[0] in LIBRARIES or item in banned),
        key=len,
        reverse=True,
    )
