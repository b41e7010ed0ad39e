"""Tell from a document's code which lab it is, and how much of it is the student's own work."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from autograder.analysis.answers import match_defined_names
from autograder.intake.document import Document
from autograder.intake.parsing import decode_source
from autograder.models import LabInfo

MAX_SEARCHED_TEXT_BYTES = 100_000  # of one text cell
SETUP_CALL = re.compile(r"""neuronkit\.start\(\s*+["']([\w-]++)["']""")
OTTER_SETUP_CALL = re.compile(r"""otter\.Notebook\(\s*+["'](\w++)""")
CHECK_CALL = re.compile(r"""grader\.check\(\s*+["']([\w.-]++)["']""")
PLACEHOLDER = re.compile(r"\.\.\.(?=[ ,]*+(?:#|$))", re.MULTILINE)


class WorkRank(NamedTuple):
    """Orders the documents of one upload: the greatest is the one to grade."""

    has_answers: bool
    is_answered_notebook: bool
    differs_from_handout: bool


def has_setup_cell(document: Document) -> bool:
    return any(call in document.code for call in ("neuronkit.start(", "otter.Notebook("))


def identify_lab(document: Document, lab: LabInfo) -> str:
    """The lab of the course whose set-up cell and answer names fit best, or "" if none does."""
    code = document.code
    started = {*SETUP_CALL.findall(code), *lab.answers.keys() & OTTER_SETUP_CALL.findall(code)}
    defined = match_defined_names(code) - {"student_id"}
    answers = {lab.name: [], **{name: [] for name in sorted(started)}, **lab.answers}
    fits = {
        name: 0.5 * (name in started) + len(defined.intersection(names)) / (len(names) or 1)
        for name, names in answers.items()
    }
    if not started:  # a stock otter handout may name no lab, and may ask for no particular names
        blank_lines = set(list_code_lines(lab.blank_code))
        shares = (
            len(lab.points.keys() & CHECK_CALL.findall(code)) / (len(lab.points) or 1),
            len(blank_lines.intersection(list_code_lines(code))) / (len(blank_lines) or 1),
        )
        fits[lab.name] += 0.5 * (max(shares) >= 0.5)
    best = max(fits, key=lambda name: fits[name])
    return best if fits[best] else ""


def rank_work(document: Document, lab: LabInfo) -> WorkRank:
    code = document.code
    own_lines = set(list_code_lines(code)) - set(list_code_lines(lab.blank_code))
    defines_answer = not match_defined_names("\n".join(own_lines)).isdisjoint(lab.answers[lab.name])
    fills_placeholder = len(PLACEHOLDER.findall(code)) < len(PLACEHOLDER.findall(lab.blank_code))
    has_answers = defines_answer or fills_placeholder
    return WorkRank(has_answers, has_answers and not document.is_script, bool(own_lines))


def list_code_lines(code: str) -> tuple[str, ...]:
    """The lines of `code` that are neither blank nor comments."""
    return tuple(line.rstrip() for line in code.split("\n") if line.strip()[:1] not in ("", "#"))


def describe_answers_in_text_cells(document: Document, lab: LabInfo) -> Iterator[str]:
    missing = set(lab.answers[lab.name]) - match_defined_names(document.code)
    for number, cell in enumerate(document.raw_cells if missing else [], 1):
        if cell.cell_type == "code" or len(cell.source) > MAX_SEARCHED_TEXT_BYTES:
            continue
        outside_fences = "".join(decode_source(document.name, cell).split("```")[::2])
        for name in sorted(missing & match_defined_names(outside_fences)):
            missing.remove(name)
            yield (
                f"`{name}` is in cell {number}, which is a text cell, so it never runs and "
                "counts as not attempted. Change that cell's type to Code."
            )
