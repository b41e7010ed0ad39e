"""Grade through the real service, with limits short enough that reaching them costs little time."""

import json
import re
import shutil
from pathlib import PurePosixPath

from autograder.backends.client import ServiceClient, grade_jobs
from autograder.intake.files import UploadedFile
from autograder.intake.selection import select_submission
from autograder.judge.bundle import Bundle
from autograder.judge.protocol import ServiceSettings
from autograder.models import Job
from support import encode_content, map_cells


def unpack_bundle(release, directory, **limits):
    shutil.unpack_archive(release.bundle, directory)
    info = release.info | {"limits": release.info["limits"] | limits}
    (directory / "lab.json").write_text(json.dumps(info))
    return Bundle(directory)


def add_test_cases(directory, question, source):
    """Append the test functions in `source`, each worth 1, to an unpacked bundle's question."""
    with (directory / f"tests/{question}.py").open("a") as test_file:
        test_file.write(source)
    info = json.loads((directory / "lab.json").read_text())
    names = re.findall(r"(?m)^def (test_\w+)", source)
    info["case_points"][question] |= dict.fromkeys(names, 1)
    info["points"][question] += len(names)
    (directory / "lab.json").write_text(json.dumps(info))


def grade_notebooks(bundle, notebooks, **job_options):
    """Each notebook's Result, by its key in `notebooks`."""

    def create_job(key, notebook):
        content = encode_content(notebook)
        file = UploadedFile(PurePosixPath("lab.ipynb"), len(content), lambda: content)
        return Job(key, select_submission([file], bundle.lab), **job_options)

    settings = ServiceSettings(jobs=2, trusted=False, secrets=[])
    jobs = [create_job(key, notebook) for key, notebook in notebooks.items()]
    results = grade_jobs(lambda: ServiceClient(bundle, settings), jobs)
    return {item.key: item.result for item in results}


def get_failed_questions(result):
    assert result.status == "graded", result
    return {question.name for question in result.questions if question.score < question.max_score}


def format_problems(result):
    return "\n".join(map(str, result.problems))


def edit_cell(notebook, prefix, edit):
    """A copy in which the cell that starts with `prefix` has the source `edit(source)`."""
    assert any("".join(cell["source"]).startswith(prefix) for cell in notebook["cells"])
    return map_cells(
        notebook,
        lambda cell, source: cell | {"source": edit(source)} if source.startswith(prefix) else cell,
    )


def remove_checks(notebook):
    return map_cells(notebook, lambda cell, source: "grader.check" not in source and cell)
