"""Write masters and submissions as a user of stock otter would."""

import copy
import json

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output, new_raw_cell

from support.courses import append_text

KERNEL = {"kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"}}


def create_test_cell(source, result=None, stdout=None, **config):
    """`result` and `stdout` are the cell's saved outputs."""
    if config:
        source = f'""" # BEGIN TEST CONFIG\n{json.dumps(config)}\n""" # END TEST CONFIG\n{source}'
    outputs = [new_output("stream", name="stdout", text=stdout)] if stdout else []
    if result is not None:
        outputs.append(new_output("execute_result", {"text/plain": result}, execution_count=1))
    return new_code_cell(source, outputs=outputs)


def create_question(name, solution, tests=(), **config):
    """`solution` is code, or a cell."""
    lines = [f"{key}: {json.dumps(value)}" for key, value in {"name": name, **config}.items()]
    return [
        new_raw_cell("\n".join(["# BEGIN QUESTION", *lines])),
        new_markdown_cell(f"**Question {name}.** Answer below."),
        new_raw_cell("# BEGIN SOLUTION"),
        new_code_cell(solution) if isinstance(solution, str) else solution,
        new_raw_cell("# END SOLUTION"),
        *([new_raw_cell("# BEGIN TESTS"), *tests, new_raw_cell("# END TESTS")] if tests else []),
        new_raw_cell("# END QUESTION"),
    ]


def write_master(path, config, *cell_groups):
    cells = [new_raw_cell(f"# ASSIGNMENT CONFIG\n{config}"), new_markdown_cell("# Homework")]
    for group in cell_groups:
        cells += [new_code_cell(group)] if isinstance(group, str) else group
    nbformat.write(new_notebook(cells=cells, metadata=KERNEL), path)
    return path


def add_stock_lab(course, lab, config, *cell_groups):
    append_text(course / "assignments/course.toml", f"\n[labs.{lab}]\n")
    return write_master(course / "assignments" / f"{lab}.ipynb", config, *cell_groups)


def fill_in(handout, answers):
    """A copy of `handout` with `answers[question]` in the cell above that question's check."""
    notebook = copy.deepcopy(handout)
    cells = notebook["cells"]
    for index, cell in enumerate(cells):
        for question, source in answers.items():
            if "".join(cell["source"]) == f'grader.check("{question}")':
                cells[index - 1]["source"] = source
    return notebook
