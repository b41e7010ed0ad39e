"""Recognize a notebook that is given as a master, but has another format."""

import re
from typing import Any

VERSION_0_MARKER = re.compile(r"^```\s*\n\s*BEGIN QUESTION\b", re.MULTILINE)
STUDENT_CALL = re.compile(r"^grader\.check\(|otter\.Notebook\(|neuronkit\.start\(", re.MULTILINE)
QUESTION_ADVICE = (
    "put each question between raw cells `# BEGIN QUESTION` (with a line `name: NAME`) and "
    "`# END QUESTION`, with a SOLUTION and a TESTS block inside. `neuronlab new LAB` writes an "
    "example"
)


def describe_missing_questions(notebook: Any) -> str:
    """Why nbformat's `notebook` has no question in `otter assign`'s format, and what to do."""
    prose, code = (
        "\n".join(cell.source for cell in notebook.cells if (cell.cell_type == "code") == is_code)
        for is_code in (False, True)
    )
    if VERSION_0_MARKER.search(prose):
        return (
            "it is a master in version 0 of otter's format, which has `BEGIN QUESTION` inside "
            f"Markdown cells. To convert it to version 1, {QUESTION_ADVICE}"
        )
    if any("nbgrader" in cell.metadata for cell in notebook.cells) or "### BEGIN SOLUTION" in code:
        return (
            "it is an nbgrader notebook, which cannot be built. To convert it, write "
            "`# BEGIN SOLUTION` for `### BEGIN SOLUTION`, move hidden tests to cells that start "
            f"with `# HIDDEN`, and {QUESTION_ADVICE}"
        )
    if "otter" in notebook.metadata or STUDENT_CALL.search(code):
        return (
            "it is a handout or a solved notebook that a build or `otter assign` wrote. Replace it "
            "with the master that it was made from, which has `# BEGIN QUESTION` cells"
        )
    return f"there is no question. To add some, {QUESTION_ADVICE}"
