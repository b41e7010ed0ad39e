"""Call a lab's figure function in the notebook, and report a failure without a traceback."""

import inspect
from collections.abc import Callable
from typing import Any

from neuronkit import drawing
from neuronkit.notebook.call_log import record_show_call
from neuronkit.probes import is_unanswered
from neuronkit.runtime.library_state import use_default_library_state
from neuronkit.runtime.rpc import Namespace, Wrong, format_error_location, format_exception
from neuronkit.runtime.serialization import SerializationError


def call_and_display(
    function: Callable[..., Any], namespace: Namespace, /, *args: Any, **kwargs: Any
) -> Any:
    """Display the figure that `function` returns, or return any other result. Print an error."""
    call = record_show_call(function.__name__, [*args, *kwargs.values()], namespace)
    try:
        with drawing.rc_context(drawing.STYLE), use_default_library_state():
            result = function(*args, **kwargs)
            call.failure = ""
            if not isinstance(result, drawing.Figure):
                return result
            drawing.display_figure(result, (inspect.getdoc(function) or "").partition("\n")[0])
    except Exception as error:
        if _contains_unanswered([*args, *kwargs.values()]):
            call.failure = "an answer is still `...`"
            print("Not shown yet: this needs an answer that is still `...`. Come back to it.")
        else:
            cause = (
                error if isinstance(error, Wrong | SerializationError) else format_exception(error)
            )
            line = format_error_location(error, namespace)
            call.failure = f"{cause}{line}"
            advice = "Fix that line" if line else "Run the checks above"
            print(f"Not shown yet: {cause}{line}\n{advice}, then run this cell again.")
    return None


def _contains_unanswered(value: Any) -> bool:
    if isinstance(value, dict):
        return _contains_unanswered(list(value.values()))
    if isinstance(value, list | tuple):
        return any(map(_contains_unanswered, value))
    return is_unanswered(value)
