"""Record which of the notebook's functions ran: in the hand-in check, and in `show.` calls."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from types import CodeType, FunctionType
from typing import Any

from neuronkit.runtime.answer_descriptions import Descriptions, describe_answers, find_changes
from neuronkit.runtime.dependencies import is_notebook_code
from neuronkit.runtime.rpc import Namespace

MONITORING_TOOL_ID = sys.monitoring.COVERAGE_ID  # the runtime uses both unreserved ids

_started_code: set[CodeType] = set()  # in a runner


@dataclass
class ShowCall:
    figure_name: str
    descriptions: Descriptions  # of the notebook's functions among the arguments, before the call
    failure: str = "it was interrupted"  # empty once the call has returned

    def list_changed_names(self, namespace: Namespace) -> list[str]:
        current = describe_answers(namespace, list(self.descriptions))
        return list(find_changes(self.descriptions, current).get("names", []))


LAST_SHOW_CALLS: dict[str, ShowCall] = {}  # in a kernel, by the name of a function that it got


def record_show_call(figure_name: str, arguments: Iterable[Any], namespace: Namespace) -> ShowCall:
    functions = [value for value in arguments if isinstance(value, FunctionType)]
    names = [item.__name__ for item in functions if namespace.get(item.__name__) is item]
    call = ShowCall(figure_name, describe_answers(namespace, names))
    LAST_SHOW_CALLS.update(dict.fromkeys(names, call))
    return call


def monitor_calls() -> None:
    """Start recording for `list_uncalled_functions`. Only a function's first call costs time."""

    def record_start(code: CodeType, _: int) -> Any:
        if code.co_filename.startswith("<cell"):
            _started_code.add(code)
        return sys.monitoring.DISABLE

    event = sys.monitoring.events.PY_START
    sys.monitoring.use_tool_id(MONITORING_TOOL_ID, "neuronkit")
    sys.monitoring.register_callback(MONITORING_TOOL_ID, event, record_start)
    sys.monitoring.set_events(MONITORING_TOOL_ID, event)


def list_uncalled_functions(namespace: Namespace, names: list[str]) -> list[str]:
    """A probe: those of `names` that are functions of the notebook, and have never started."""
    return [
        name
        for name in names
        if isinstance(function := namespace.get(name), FunctionType)
        and is_notebook_code(function)
        and function.__code__ not in _started_code
    ]
