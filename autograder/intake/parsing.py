"""Read the cells of an `.ipynb` file, in time and memory linear in its size."""

import json
import re
from typing import Any

import msgspec

from autograder.intake.document import (
    SAVE_ADVICE,
    Document,
    RawCell,
    check_cell_count,
    check_code_size,
    describe_file_type,
    normalize_newlines,
)
from autograder.intake.files import MB, UploadRejectedError
from autograder.models import Cell

MAX_OBJECT_COUNT = 1_000_000  # of JSON objects, outputs included
MAX_FIELD_BYTES = 30 * MB  # of one decoded field, such as a cell's outputs
MAX_FIELD_ITEM_COUNT = 1_500_000  # counted as commas and brackets, so 2 MB of code fits
MAX_METADATA_BYTES = 10_000
MAX_TRANSCODED_BYTES = 20 * MB  # a larger file was written by Jupyter, as UTF-8
MAX_JSON_OVERHEAD = 4  # bytes of JSON for each character of source code
# Editors save these in outputs, though they are not JSON: NaN, Infinity and unpaired surrogates.
JSON_REPAIRS = {
    re.compile(rb"NaN(?=,?[\r\n])"): b"0",  # a JSON string cannot contain a raw line break
    re.compile(rb"Infinity(?=,?[\r\n])"): b"0",
    re.compile(rb"\\ud(?:[89ab]\w\w(?!\\ud[c-f])|(?<!\\ud[89ab]..\\ud)[c-f]\w\w)"): rb"\\ufffd",
}
MAX_REPAIR_COUNT = 500_000


class _Worksheet(msgspec.Struct):
    cells: list[RawCell]


class _Notebook(msgspec.Struct):
    cells: list[RawCell] | None = None
    worksheets: list[_Worksheet] | None = None  # nbformat 2 and 3


class _OtterMetadata(msgspec.Struct):
    ignore: bool = False
    tests: list[str] = []


class _CellMetadata(msgspec.Struct):
    tags: list[str] = []
    otter: _OtterMetadata = msgspec.field(default_factory=_OtterMetadata)


def read_notebook(name: str, data: bytes) -> Document:
    try:
        try:
            return _parse_notebook(name, data)
        except ValueError:  # repairing takes longer than parsing, and few files need it
            return _parse_notebook(name, _repair_json(data))
    except RecursionError:
        cause = f"is nested far too deeply to be a notebook. {SAVE_ADVICE}"
    except ValueError as error:
        if not data[:2000].decode(json.detect_encoding(data), "replace").lstrip().startswith("{"):
            cause = f"is {describe_file_type(data)}, not a notebook. {SAVE_ADVICE}"
        else:
            damage = "is cut short" if "truncated" in str(error) else f"is damaged ({error})"
            cause = f"{damage}. Save it again, and upload it again."
    raise UploadRejectedError(f"{name} {cause}")


def _repair_json(data: bytes) -> bytes:
    if len(data) < MAX_TRANSCODED_BYTES:
        data = data.decode(json.detect_encoding(data), errors="replace").encode()
    for pattern, replacement in JSON_REPAIRS.items():
        data = pattern.sub(replacement, data, MAX_REPAIR_COUNT)
    return data


def _parse_notebook(name: str, data: bytes) -> Document:
    check_cell_count(name, data.count(b'"cell_type"'))
    if data.count(b"{") > MAX_OBJECT_COUNT:
        raise UploadRejectedError(f"{name} holds far too much output. Clear its outputs.")
    start = 3 if data.startswith(b"\xef\xbb\xbf") else 0
    notebook = msgspec.json.decode(memoryview(data)[start:], type=_Notebook)
    raw_cells = notebook.cells or [c for sheet in notebook.worksheets or [] for c in sheet.cells]
    if not raw_cells:
        raise UploadRejectedError(f"{name} has no cells. {SAVE_ADVICE}")
    check_cell_count(name, len(raw_cells))
    code = {number: cell for number, cell in enumerate(raw_cells, 1) if cell.cell_type == "code"}
    json_size = sum(len(cell.source) + len(cell.input) for cell in code.values())
    check_code_size(name, json_size / MAX_JSON_OVERHEAD)
    cells = []
    for number, cell in code.items():
        metadata = _decode_metadata(cell)
        if not (metadata.otter.ignore or "otter_ignore" in metadata.tags):
            # Stock otter runs these tests after the cell, as if a check followed it.
            checks = "".join(f"\ngrader.check({test!r})" for test in metadata.otter.tests)
            cells.append(Cell(number, decode_source(name, cell) + checks))
    check_code_size(name, sum(len(cell.source) for cell in cells))
    return Document(name, cells, raw_cells)


def _decode_metadata(cell: RawCell) -> _CellMetadata:
    if 0 < len(cell.metadata) <= MAX_METADATA_BYTES:
        try:
            return msgspec.json.decode(cell.metadata, type=_CellMetadata)
        except ValueError:
            pass  # other tools use these keys with other types
    return _CellMetadata()


def decode_field(name: str, field: msgspec.Raw) -> Any:
    """The value of one of a `RawCell`'s fields, or None if the cell lacks it."""
    data = bytes(field) if len(field) <= MAX_FIELD_BYTES else None
    if data is None or data.count(b",") + data.count(b"[") > MAX_FIELD_ITEM_COUNT:
        raise UploadRejectedError(f"{name} has a cell that is far too large. Remove pasted data.")
    return msgspec.json.decode(data.decode(errors="replace")) if data else None


def join_lines(value: Any) -> str:
    """The text of a multi-line field, which nbformat stores as a string or a list of lines."""
    lines = value if isinstance(value, list) else [value]
    return normalize_newlines("".join(line for line in lines if isinstance(line, str)))


def decode_source(name: str, cell: RawCell) -> str:
    source = decode_field(name, cell.source if len(cell.source) else cell.input)
    if len(cell.input) and isinstance(source, list) and "\n" not in join_lines(source):
        return "\n".join(map(join_lines, source))  # nbformat 2 stores lines without their ends
    return join_lines(source)
