"""Tell the student which answers the hand-in check did not run, such as one that trains a model."""

import ast
from collections.abc import Iterator

from neuronkit.notebook.call_log import LAST_SHOW_CALLS
from neuronkit.notebook.feedback import FeedbackItem, format_names
from neuronkit.notebook.kernel_history import ParsedCell
from neuronkit.runtime.rpc import Namespace


def explain_unrun_answers(
    names: list[str], namespace: Namespace, cells: list[ParsedCell]
) -> tuple[list[FeedbackItem], list[FeedbackItem]]:
    """The problems and the notes about `names`, which are answers that nothing called."""
    figure_names = {name: figure for figure, names in _find_show_calls(cells) for name in names}
    problems, notes = [], []
    for name in names:
        subject = f"`{name}` was not run here"
        if not (call := LAST_SHOW_CALLS.get(name)):
            if name in figure_names:
                text = f"`show.{figure_names[name]}` has not run it since the kernel started"
                problems.append(FeedbackItem(f"{subject}, and {text}. Run that cell to test it."))
            else:
                notes.append(FeedbackItem(f"{subject}: no public check calls it."))
            continue
        prefix = f"{subject}. Your last `show.{call.figure_name}`"
        if changed_names := call.list_changed_names(namespace):
            text = f"used other code for {format_names(changed_names)}. Run that cell again."
            problems.append(FeedbackItem(f"{prefix} {text}"))
        elif call.failure:
            problems.append(FeedbackItem(f"{prefix} used this code, and failed:", call.failure))
        else:
            notes.append(FeedbackItem(f"{prefix} used this code. See its output."))
    has_figures = any(_find_show_calls(cells))
    text = f"Not run here: the hidden checks{' and `show.` cells' if has_figures else ''}."
    return problems, [*notes, FeedbackItem(text)]


def _find_show_calls(cells: list[ParsedCell]) -> Iterator[tuple[str, list[str]]]:
    """For each call of a `show.` function, its name and the names among its arguments."""
    for node in (node for cell in cells for statement in cell for node in ast.walk(statement)):
        match node:
            case ast.Call(ast.Attribute(ast.Name("show"), figure_name), arguments, keywords):
                values = [*arguments, *(keyword.value for keyword in keywords)]
                yield figure_name, [value.id for value in values if isinstance(value, ast.Name)]
