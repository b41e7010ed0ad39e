"""Seeded properties of comparisons, exports and the parsers of uploaded files."""

import contextlib
import csv
import io
import json
from pathlib import PurePosixPath

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.gradebook.directory import get_directory_name
from autograder.intake.files import UploadedFile, UploadRejectedError, expand_zips
from autograder.intake.parsing import read_notebook
from autograder.intake.platforms.spreadsheet import encode_csv
from autograder.intake.scripts import read_script
from neuronkit.checks import close
from support import create_zip

SCALARS = st.none() | st.booleans() | st.integers(-(2**62), 2**62) | st.floats() | st.text()


def build_nested_strategy(leaves):
    return st.recursive(
        leaves, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=12
    )


def build_corruption_strategy(data):
    edits = st.lists(st.tuples(st.integers(0, len(data) - 1), st.integers(0, 255)), max_size=4)
    return edits.map(lambda pairs: bytes(dict(pairs).get(n, byte) for n, byte in enumerate(data)))


@pytest.mark.parametrize("actual", [[np.nan, np.nan], [], [1.0], 1.0, [[1.0, 1.0]], [np.inf, 1.0]])
def test_nan_empty_and_broadcastable_answers_are_not_close(actual):
    assert close([1, 1], [1.0, 1.0])
    assert not close(actual, [1.0, 1.0])


@given(st.lists(st.text().filter(lambda text: "\r" not in text), min_size=1), st.booleans())
def test_a_notebooks_code_is_read_as_it_was_saved(sources, escaped):
    cells = [
        {"cell_type": "code", "source": source.splitlines(keepends=True)} for source in sources
    ]
    saved = json.dumps({"cells": cells}, indent=1, ensure_ascii=escaped).encode()
    assert [cell.source for cell in read_notebook("a", saved).cells] == sources


@given(
    st.binary()
    | build_nested_strategy(SCALARS).map(lambda value: json.dumps({"cells": value}).encode())
)
def test_any_file_is_cells_or_refused(data):
    for read in (read_notebook, read_script):
        with contextlib.suppress(UploadRejectedError):
            assert read("a", data).name == "a"


@given(build_corruption_strategy(create_zip({"lab/a.ipynb": "some text " * 9, "b.py": "x = 1"})))
def test_any_zip_is_files_or_refused(data):
    with contextlib.suppress(UploadRejectedError):
        for file in expand_zips([UploadedFile(PurePosixPath("a.zip"), len(data), lambda: data)]):
            assert len(file.read()) <= file.size


@given(st.text(), st.text())
def test_each_student_has_one_safe_folder_of_their_own(key, other):
    name = get_directory_name(key)
    assert PurePosixPath(name).parts == (name,)
    assert not name.startswith(".")
    assert len(name.encode()) < 200
    assert key == other or name != get_directory_name(other)


@given(st.sampled_from(["=", "+", "-", "@", "\t=", " ="]), st.text("abc(), \n\"'", min_size=1))
def test_no_cell_of_a_gradebook_is_a_formula(start, rest):
    ((cell,),) = csv.reader(io.StringIO(encode_csv([[f"{start}x{rest}"]]).decode(), newline=""))
    assert cell == f"'{start}x{rest}"
