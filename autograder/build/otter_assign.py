"""Add the cells that every lab shares to a master, and split it with `otter assign`."""

import copy
import json
import logging
import re
import tempfile
import warnings
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
import otter.assign
import yaml
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_raw_cell
from otter.assign.tests_manager import AssignmentTestsManager

from autograder.build.cases import CaseSource, compile_cases
from autograder.build.master import Master, MasterCell, MasterQuestion
from autograder.build.otter_config import OtterConfig
from autograder.build.points import Points
from autograder.build.standard_cells import HAND_IN_TEXT, render_setup_cell
from autograder.course.samples import ANSWERS_KEY, Notebook, encode_notebook
from autograder.errors import UserError
from autograder.intake.parsing import read_notebook
from autograder.intake.question_blocks import (
    BLOCK_MARKER,
    NAME_MARKER,
    format_name_marker,
    split_blocks,
    split_segments,
)
from autograder.models import sum_points

NOTEBOOK_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}
SOLUTION_MARKER = re.compile(
    r"^ *# (?:BEGIN|END) SOLUTION.*\n?| +# SOLUTION( NO PROMPT)?$", re.MULTILINE
)
PROMPT_BLOCK = re.compile(r'(?s)\n?""" *# BEGIN PROMPT.*?# END PROMPT')
# The set-up and hand-in cells replace these calls of otter's own `grader`.
STOCK_GRADER_CALL = re.compile(
    r"^(?:grader *= *otter\.Notebook|grader\.(?:check_all|export|to_pdf))\([^\n]*\) *$\n?", re.M
)


@dataclass(frozen=True)
class AssignOutput:
    blank: Notebook
    solved: Notebook
    public_tests: dict[str, bytes]  # by file name
    all_tests: dict[str, bytes]
    otter_config: bytes
    points: Points
    cases: dict[str, list[CaseSource]]  # for each question that has tests


def run_otter_assign(
    master: Master, config: OtterConfig, points: Points, handout_url: str
) -> AssignOutput:
    lab = master.path.stem
    cases = {q.name: compile_cases(q, config, master) for q in master.questions if q.tests}
    cells = _prepare_cells(copy.deepcopy(master), config, points, cases, handout_url)
    with tempfile.TemporaryDirectory() as directory:
        input_path, output_directory = Path(directory, f"{lab}.ipynb"), Path(directory, "out")
        nbformat.write(new_notebook(cells=cells, metadata=NOTEBOOK_METADATA), input_path)
        _call_otter(input_path, output_directory, master)
        student, instructor = output_directory / "student", output_directory / "autograder"
        with zipfile.ZipFile(next(instructor.glob("*.zip"))) as archive:
            otter_config = archive.read("otter_config.json")
        return AssignOutput(
            blank=_read_normalized(student / input_path.name),
            solved=_read_normalized(instructor / input_path.name),
            public_tests=_read_tests(student),
            all_tests=_read_tests(instructor),
            otter_config=otter_config,
            points=points,
            cases=cases,
        )


def find_manual_blocks(
    master: Master, blank: Notebook
) -> tuple[dict[str, list[str]], dict[str, str]]:
    """`LabInfo.manual_blocks` and `LabInfo.manual_contexts`."""
    document = read_notebook(master.path.name, encode_notebook(blank))
    blocks = {block.segments[0].name: block for block in split_blocks(split_segments(document))}
    sources, contexts = {}, {}
    for question in filter(_is_exported, master.questions):
        name, block = question.manual_name, blocks[question.manual_name]
        prose = [segment for segment in block.segments if segment.is_prose]
        has_prompt = prose and any(cell.block == "QUESTION" for cell in question.prose)
        prompt = prose[0] if has_prompt else None
        sources[name] = [prompt.text if prompt else ""]
        sources[name] += [item.text for item in block.segments if item.text and item is not prompt]
        contexts[name] = block.context[-1].text if block.context else ""
    return sources, contexts


def _is_exported(question: MasterQuestion) -> bool:
    return question.is_manual or bool(question.config.get("export"))


def _add_name_markers(master: Master) -> None:
    """Name each block that otter will mark, and remove the markers that a master already holds."""
    for cell in master.cells:
        if cell.node.cell_type == "markdown" and "<!--" in cell.source:
            cell.node.source = NAME_MARKER.sub("", BLOCK_MARKER.sub("", cell.source)).strip("\n")
    for question in filter(_is_exported, master.questions):
        marker = format_name_marker(question.manual_name)
        index = next(i for i, cell in enumerate(master.cells, 1) if cell is question.begin)
        if (first := master.cells[index]).node.cell_type == "markdown":
            first.node.source = f"{marker}\n\n{first.source}"
        else:
            master.cells.insert(index, MasterCell(new_markdown_cell(marker), master.path, 0, None))


def _prepare_cells(
    master: Master,
    config: OtterConfig,
    points: Points,
    cases: dict[str, list[CaseSource]],
    handout_url: str,
) -> list[Any]:
    """Modifies the cells of `master`."""
    labels_headings = not (master.is_stock or config.keys.show_question_points)
    total = f"{sum_points(points.questions.values()):g}"
    for question in master.questions:
        _rewrite_question(question, points, cases.get(question.name, []))
        if labels_headings:
            _add_points_to_heading(question, points.questions[question.name])
    _add_name_markers(master)
    cells = [cell.node for cell in master.cells]
    for node in cells:
        node.source = node.source.replace("{{points}}", total)
        if node.cell_type == "code":
            node.source = STOCK_GRADER_CALL.sub("", node.source)
    setup_index = next(
        index
        for index, cell in enumerate(master.cells)
        if cell.node.cell_type == "code" or cell is master.questions[0].begin
    )
    cells.insert(setup_index, new_code_cell(render_setup_cell(master.path.stem, handout_url)))
    cells = [
        new_raw_cell(f"# ASSIGNMENT CONFIG\n{yaml.safe_dump(config.get_assign_config())}"),
        *cells,
        new_markdown_cell(_render_hand_in_text(config)),
        new_code_cell("grader.rehearse()"),
    ]
    for index, node in enumerate(cells):
        node["id"] = f"input-{index}"  # cells of nbformat 4.4 have none
    return cells


def _render_hand_in_text(config: OtterConfig) -> str:
    names = ", ".join(f"`{name}`" for name in config.student_files)
    paragraphs = [HAND_IN_TEXT, names and f"Upload {names} with it.", config.keys.instructions]
    return "\n\n".join(filter(None, paragraphs))


def _rewrite_question(question: MasterQuestion, points: Points, cases: list[CaseSource]) -> None:
    for test, case, case_points in zip(
        question.tests, cases, points.cases.get(question.name, []), strict=True
    ):
        # Otter pastes each message between double quotes without escaping it.
        messages = {
            key: text.encode("unicode_escape").decode().replace('"', "\\x22")
            for key, text in case.messages.items()
        }
        test_config = {"hidden": case.hidden, "points": case_points, **messages}
        header = yaml.safe_dump(test_config, width=1_000_000)
        test.cell.node.source = (
            f'""" # BEGIN TEST CONFIG\n{header}""" # END TEST CONFIG\n{case.code}'
        )
    # With tests, the cases carry the total: a copy here could differ from their sum by rounding.
    question_config = question.config | {
        "name": question.name,
        "points": None if cases else points.questions.get(question.name),
    }
    question.begin.node.source = f"# BEGIN QUESTION\n{yaml.safe_dump(question_config)}"
    if question.solutions:
        question.solutions[-1].node.metadata[ANSWERS_KEY] = question.name


def _add_points_to_heading(question: MasterQuestion, points: float) -> None:
    label = f" ({points:g} point{'' if points == 1 else 's'})" if points else ""
    for cell in question.prose:
        if heading := re.search(r"^#+ .*", cell.source, re.MULTILINE):
            cell.node.source = cell.source.replace(heading[0], heading[0] + label, 1)
            break


def _call_otter(input_path: Path, output_directory: Path, master: Master) -> None:
    # Otter leaves a copy of every hidden test in a temporary directory: keep it inside ours.
    original_tempdir, tempfile.tempdir = tempfile.tempdir, str(input_path.parent)
    logging.disable(logging.WARNING)
    # The summary is only logged, and formatting it imports pandas.
    AssignmentTestsManager.generate_assignment_summary = lambda self: ""
    try:
        with warnings.catch_warnings(action="ignore"):
            otter.assign.main(
                str(input_path), str(output_directory), no_pdfs=True, no_run_tests=True
            )
    except Exception as error:
        cause = " ".join(str(error).split())
        raise UserError(f"{master.path.name}: otter assign failed: {cause}") from None
    finally:
        logging.disable(logging.NOTSET)
        tempfile.tempdir = original_tempdir


def _read_tests(directory: Path) -> dict[str, bytes]:
    paths = sorted(directory.glob("tests/*.py"))
    return {path.name: path.read_text().encode() for path in paths}


def _read_normalized(path: Path) -> Notebook:
    """The same bytes at every build: without outputs, solution markers or random ids."""
    notebook: Notebook = json.loads(path.read_bytes())
    notebook["metadata"], notebook["nbformat_minor"] = NOTEBOOK_METADATA, 5
    for number, cell in enumerate(notebook["cells"], 1):
        metadata = cell["metadata"]
        cell["id"] = f"cell-{number}"
        cell["metadata"] = {key: metadata[key] for key in metadata.keys() & {ANSWERS_KEY, "otter"}}
        if "otter_ignore" in metadata.get("tags", []):
            cell["metadata"]["tags"] = ["otter_ignore"]
        if cell["cell_type"] == "code":
            source = PROMPT_BLOCK.sub("", SOLUTION_MARKER.sub("", "".join(cell["source"])))
            lines = source.rstrip().splitlines(keepends=True)
            cell.update(source=lines, outputs=[], execution_count=None)
    return notebook
