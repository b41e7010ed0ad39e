"""One zip that returns every student's feedback to Canvas or Moodle."""

import html
import io
import itertools
import json
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from filelock import FileLock

from autograder.errors import UserError
from autograder.gradebook.records import Attempt, StudentDetail
from autograder.gradebook.store import Gradebook
from autograder.reports.exports import (
    DETAIL_BATCH_SIZE,
    EXPORT_LOCK_NAME,
    FEEDBACK_ARCHIVE_NAMES,
    FEEDBACK_NAME,
)
from autograder.reports.pages import render_feedback_page
from autograder.storage import write_atomically


@dataclass(frozen=True)
class ArchiveSummary:
    paths: list[Path] = field(default_factory=list)
    omitted_keys: list[str] = field(default_factory=list)  # submitted, but not on the platform


def write_feedback_archives(gradebook: Gradebook) -> ArchiveSummary:
    """`write_exports` deletes an archive again as soon as any student's feedback changes."""
    summary = ArchiveSummary()
    with FileLock(gradebook.directory / EXPORT_LOCK_NAME):
        members: dict[str, dict[str, bytes]] = {}
        for detail in _generate_details(gradebook):
            attempts = [attempt for attempt in detail.attempts if attempt.download_name]
            if not attempts:
                summary.omitted_keys.append(detail.row.key)
                continue
            # A group's members all get one file, which must not show a decision about just one.
            page = render_feedback_page(detail, is_shared=bool(detail.row.student.group))
            name, content = _create_member(attempts[-1], page)
            members.setdefault(attempts[-1].platform, {})[name] = content
        if not members:
            raise UserError(
                f"No submission in {gradebook.directory} is from a Canvas or Moodle download. "
                f"Each student's feedback is in students/STUDENT/{FEEDBACK_NAME}."
            )
        for platform, files in members.items():
            summary.paths.append(gradebook.directory / FEEDBACK_ARCHIVE_NAMES[platform])
            write_atomically(summary.paths[-1], _create_zip(files))
    return summary


def _generate_details(gradebook: Gradebook) -> Iterator[StudentDetail]:
    keys = [row.key for row in gradebook.list_rows() if row.attempt]
    for batch in itertools.batched(keys, DETAIL_BATCH_SIZE, strict=False):
        yield from gradebook.list_details(batch)


def _create_member(attempt: Attempt, page: bytes) -> tuple[str, bytes]:
    name = attempt.download_name
    if attempt.platform == "moodle":
        return f"{name}/{FEEDBACK_NAME}", page
    # Canvas shows the file under the name of the student's own, so it must be of the same type.
    body = page.decode().partition("<body>")[2].rpartition("</body>")[0]
    text = re.sub(r"\n{3,}", "\n\n", html.unescape(re.sub(r"<[^>]*>", "", body))).strip()
    match PurePosixPath(name).suffix.lower():
        case ".ipynb":
            return name, _create_notebook(body, text)
        case ".zip":
            return name, _create_zip({FEEDBACK_NAME: page})
        case ".html" | ".htm":
            return name, page
        case _:
            return name, "".join(f"# {line}\n" for line in text.splitlines()).encode()


def _create_notebook(body: str, text: str) -> bytes:
    data = {"text/html": body, "text/plain": text}
    cell: dict[str, object] = {
        "cell_type": "code",
        "id": "feedback",
        "metadata": {},
        "execution_count": None,
        "source": "# Your feedback is this cell's output. Running the cell clears it.",
        "outputs": [{"output_type": "display_data", "metadata": {}, "data": data}],
    }
    notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": [cell]}
    return json.dumps(notebook, ensure_ascii=False).encode()


def _create_zip(files: dict[str, bytes]) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in files.items():
            # A ZipInfo has a fixed date, so that equal feedback gives an equal archive.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return stream.getvalue()
