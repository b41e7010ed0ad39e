"""Verify the dict that a lab's own probe returns."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

from neuronkit.checks.comparison import ATOL, RTOL, Comparison
from neuronkit.checks.expectations import normalize_expected
from neuronkit.checks.parsing import field
from neuronkit.runtime.rpc import Wrong


@dataclass(eq=False)
class Report:
    """A `verify` for `Probe`. An observation is a key of the reply whose value is True.

    `faults` maps observations that fail the check to messages, and `expected` maps keys to expected
    values. A failure gets the hint of the first observation in `hints`. A fault that is not in
    `hints` is the name of a catalogued mistake.
    """

    expected: Mapping[str, Any]
    _: KW_ONLY
    faults: Mapping[str, str] | None = None
    hints: Mapping[str, str] | None = None
    rtol: float = RTOL
    atol: float = ATOL

    def __post_init__(self) -> None:
        self._expected = {key: normalize_expected(value) for key, value in self.expected.items()}

    def __call__(self, reply: Any) -> None:
        entries = reply if isinstance(reply, dict) else {}
        hints = self.hints or {}
        try:
            for name, message in (self.faults or {}).items():
                if entries.get(name) is True:
                    raise Wrong(message, mistake="" if name in hints else name)
            for key, expected in self._expected.items():
                Comparison(self.rtol, self.atol).verify(field(reply, key), expected)
        except Wrong as wrong:
            observed_hints = (hints[name] for name in hints if entries.get(name) is True)
            wrong.hint = next(observed_hints, wrong.hint)
            raise
