"""A written answer is stored under its own question, in our handouts and in stock otter's."""

import copy
import itertools
import json

import otter.assign
import pytest
from nbformat.v4 import new_markdown_cell

from autograder.build.master import read_master
from autograder.build.otter_assign import find_manual_blocks, run_otter_assign
from autograder.build.otter_config import read_otter_config
from autograder.build.points import resolve_points
from autograder.intake.manual_answers import extract_manual_answers
from autograder.intake.parsing import read_notebook
from autograder.models import LabInfo, Limits
from support.stock import create_question, write_master

BEGIN, END = "<!-- BEGIN QUESTION -->", "<!-- END QUESTION -->"
PLACEHOLDER = "_Type your answer here, replacing this text._"
NAMES = ["first", "second", "third"]
EXPECTED = {name: f"My {name} answer." for name in NAMES}
DISTINCT_PROMPTS = [[f"**Question {number}.** Explain the plot above."] for number in (1, 10, 2)]
PROMPTS = {
    "distinct": DISTINCT_PROMPTS,
    "marked": [
        [f"{BEGIN}\n\nWhy does the loss fall?"],
        [f"{END}\n\n{BEGIN}\n\nWhat is a batch?\n\n{BEGIN}"],
        ["Name an optimizer.", f"{BEGIN}\n\nGive its update rule."],
    ],
    "equal": [["Explain your result."]] * 3,
    "absent": [[]] * 3,
}


def create_handouts(directory, prompts, has_headings):
    """The lab, and the cells of each kind of handout with `EXPECTED` filled in."""
    groups = []
    for name, prompt in zip(NAMES, prompts, strict=True):
        begin, _, *rest = create_question(name, new_markdown_cell("No."), manual=True)
        heading = [new_markdown_cell(f"## On {name} things")] * has_headings
        groups.append([*heading, begin, *map(new_markdown_cell, prompt), *rest])
    path = write_master(directory / "hw.ipynb", "", "import math", *groups)
    master = read_master(path)
    points = resolve_points(master, {}, None)
    blank = run_otter_assign(master, read_otter_config(master), points, "").blank
    blocks, contexts = find_manual_blocks(master, blank)
    fields = {"manual_questions": NAMES, "manual_blocks": blocks, "manual_contexts": contexts}
    lab = LabInfo("hw", "", points.questions, {}, "", Limits(), "visible", **fields)
    otter.assign.main(str(path), str(directory / "otter"), no_pdfs=True, no_run_tests=True)
    stock = json.loads((directory / "otter/student/hw.ipynb").read_bytes())
    handouts = {"ours": blank["cells"], "stock": stock["cells"]}
    for cells in handouts.values():
        answers = iter(EXPECTED.values())
        for cell in cells:
            source = "".join(cell["source"])
            cell["source"] = next(answers) if source == PLACEHOLDER else source
    return lab, handouts


def extract_texts(cells, lab):
    document = read_notebook("hw.ipynb", json.dumps({"cells": cells}).encode())
    answers, notes = extract_manual_answers(document, lab)
    return {name: answer.text for name, answer in answers.items()}, notes


def generate_orders(cells):
    """Every order of the questions. Each moves with its heading, if it has one."""
    start = next(i for i, cell in enumerate(cells) if cell["source"] == "import math") + 1
    ends = [i + 1 for i, cell in enumerate(cells) if cell["source"] in EXPECTED.values()]
    groups = [cells[first:last] for first, last in itertools.pairwise([start, *ends])]
    for order in itertools.permutations(groups):
        yield [*cells[:start], *itertools.chain(*order), *cells[ends[-1] :]]


@pytest.mark.parametrize(
    ("kind", "has_headings"),
    [("distinct", False), ("marked", False), ("equal", True), ("absent", True)],
)
def test_each_answer_follows_its_question_in_any_order(tmp_path, kind, has_headings):
    lab, handouts = create_handouts(tmp_path, PROMPTS[kind], has_headings)
    for cells in handouts.values():
        assert extract_texts(cells, lab) == (EXPECTED, [])
        for reordered in generate_orders(cells):
            texts, notes = extract_texts(reordered, lab)
            for name in NAMES:
                is_unmatched = any(f"`{name}`" in note for note in notes)
                found = [other for other in NAMES if EXPECTED[other] in texts[name]]
                assert found == [name] or (is_unmatched and cells is handouts["stock"])
                assert not (is_unmatched and kind in ("distinct", "marked"))


def test_equal_prompts_are_matched_by_name_or_else_named_as_unmatched(tmp_path):
    lab, handouts = create_handouts(tmp_path, PROMPTS["equal"], has_headings=False)
    *_, reversed_cells = generate_orders(handouts["ours"])
    assert extract_texts(reversed_cells, lab) == (EXPECTED, [])
    texts, notes = extract_texts(handouts["stock"], lab)
    assert len(notes) == len(NAMES)
    for name in NAMES:
        assert texts[name].startswith("[Unmatched")
        assert EXPECTED[name] in texts[name]


def test_an_answer_that_was_moved_out_of_its_question_reaches_the_marker(tmp_path):
    lab, handouts = create_handouts(tmp_path, DISTINCT_PROMPTS, has_headings=True)
    for cells in handouts.values():
        reordered = sorted(cells, key=lambda cell: cell["source"] == EXPECTED["second"])
        texts, (note,) = extract_texts(reordered, lab)
        assert "`second`" in note
        assert [name for name in NAMES if EXPECTED[name] in texts["second"]] == ["second"]


def test_a_deleted_question_does_not_take_the_answer_of_a_similar_one(tmp_path):
    lab, handouts = create_handouts(tmp_path, DISTINCT_PROMPTS, has_headings=True)
    for cells in handouts.values():
        remaining = [cell for cell in cells if "Question 10." not in cell["source"]]
        texts, (note,) = extract_texts(remaining, lab)
        assert "`second`" in note
        assert [name for name in NAMES if EXPECTED[name] in texts["second"]] == ["second"]
        assert (texts["first"], texts["third"]) == (EXPECTED["first"], EXPECTED["third"])

        index = next(i for i, cell in enumerate(cells) if "Question 1." in cell["source"])
        duplicate = copy.deepcopy(cells[index : index + 2])
        duplicate[1]["source"] = "A later thought."
        texts, _ = extract_texts([*cells, *duplicate], lab)
        assert texts["first"] == f"{EXPECTED['first']}\n\nA later thought."
