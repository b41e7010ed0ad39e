"""A parsed notebook or script, and the limits that apply to both."""

import json
from dataclasses import dataclass

import msgspec

from autograder.intake.files import MB, UploadRejectedError
from autograder.models import Cell

MAX_CODE_BYTES = 2 * MB
MAX_CELL_COUNT = 5000
SAVE_ADVICE = "Save the notebook as .ipynb (in Colab: File > Download) and hand that in."
FILE_SIGNATURES = {b"%PDF": "a PDF", b"<": "a web page", b"PK": "a zip or an Office file"}


class RawCell(msgspec.Struct, gc=False):
    """A notebook cell whose fields are undecoded JSON, so that their size can be checked first."""

    cell_type: str = ""
    source: msgspec.Raw = msgspec.Raw()
    input: msgspec.Raw = msgspec.Raw()  # a code cell's source in nbformat 2 and 3
    metadata: msgspec.Raw = msgspec.Raw()
    outputs: msgspec.Raw = msgspec.Raw()
    attachments: msgspec.Raw = msgspec.Raw()


@dataclass(frozen=True, eq=False)
class Document:
    name: str
    cells: list[Cell]  # the code cells
    raw_cells: list[RawCell]  # all cells of a notebook; empty for a script

    @property
    def is_script(self) -> bool:
        return not self.raw_cells

    @property
    def code(self) -> str:
        return "\n".join(cell.source for cell in self.cells)


def decode_text(data: bytes) -> str:
    return normalize_newlines(data.decode(json.detect_encoding(data), errors="replace"))


def normalize_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def check_code_size(name: str, size: float) -> None:
    if size > MAX_CODE_BYTES:
        raise UploadRejectedError(
            f"{name} holds over {MAX_CODE_BYTES // MB} MB of code. Remove pasted data."
        )


def check_cell_count(name: str, cell_count: int) -> None:
    if cell_count > MAX_CELL_COUNT:
        raise UploadRejectedError(f"{name} has more than {MAX_CELL_COUNT:,} cells. Delete some.")


def describe_file_type(data: bytes) -> str:
    start = data[:2000].lstrip()
    known = (kind for signature, kind in FILE_SIGNATURES.items() if start.startswith(signature))
    return next(known, "some other kind of file" if start else "an empty file")
