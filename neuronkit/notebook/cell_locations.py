"""Name a cell as the student sees it. A runner counts cells from the top, which no editor shows."""

import re
from dataclasses import replace

from neuronkit.notebook.feedback import FeedbackItem
from neuronkit.notebook.kernel_history import KernelHistory
from neuronkit.notebook.saved_notebook import SavedNotebook

RUNNER_LOCATION = re.compile(r"\b([Cc])ell (\d+), line (\d+)")


def rewrite_locations(
    item: FeedbackItem, saved: SavedNotebook, history: KernelHistory
) -> FeedbackItem:
    """Replace each `Cell 68, line 2` in `item` with `Line 2 of cell [31] under “Heading”`."""

    def format_location(match: re.Match[str]) -> str:
        number = int(match[2])
        if number not in saved.cells:
            return match[0]
        count = history.get_execution_count(saved.cells[number]) or saved.execution_counts[number]
        cell = f"cell [{count}]" if count else "a cell"
        heading = saved.headings[number]
        position = f"under “{heading}”" if heading else "near the top"
        return f"{'L' if match[1] == 'C' else 'l'}ine {match[3]} of {cell} {position}"

    title, detail = (RUNNER_LOCATION.sub(format_location, t) for t in (item.title, item.detail))
    return replace(item, title=title, detail=detail)
