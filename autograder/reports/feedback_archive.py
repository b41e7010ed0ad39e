"""The files of the zip that returns feedback to Canvas or Moodle."""

import html
import io
import json
import re
import zipfile
from pathlib import PurePosixPath

from autograder.gradebook.records import Attempt

FEEDBACK_NAME = "feedback.html"


def create_member(attempt: Attempt, page: bytes) -> tuple[str, bytes]:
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
            return name, create_zip({FEEDBACK_NAME: page})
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


def create_zip(files: dict[str, bytes]) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in files.items():
            # A ZipInfo has a fixed date, so that equal feedback gives an equal archive.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return stream.getvalue()
