"""Read CSV as platforms export it and spreadsheets save it again, and write it safely."""

import csv
import io
import itertools
import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from autograder.errors import UserError

MAX_FILE_BYTES = 50 << 20
MAX_TITLE_LINE_COUNT = 20
DELIMITERS = ",;\t|"
FORMULA_PATTERN = re.compile(r"\s*(?:[=+@]|-(?![\d.,]*$))|[\t\r]")


@dataclass(frozen=True)
class Table:
    path: Path
    header: list[str]
    column_names: list[str]  # `header`, in lower case and without punctuation
    rows: list[list[str]]  # none is blank, or shorter than `header`
    line_numbers: list[int]

    def find_column(self, *names: str) -> int | None:
        """The index of the first of `names` that is a column."""
        return next((self.column_names.index(n) for n in names if n in self.column_names), None)

    def get_cell(self, row_index: int, *names: str) -> str:
        """The row's value in the first of `names` that is a column, or "" if none is."""
        column = self.find_column(*names)
        return "" if column is None else self.rows[row_index][column].strip()

    def create_error(self, row_index: int, message: str) -> UserError:
        return UserError(f"{self.path}, line {self.line_numbers[row_index]}: {message}")


def normalize_column_name(cell: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", cell.casefold()))


def read_table(path: Path, is_header: Callable[[list[str]], bool]) -> Table | None:
    """The table from the first row whose normalized cells satisfy `is_header`, or None."""
    text = _read_text(path)
    csv.field_size_limit(MAX_FILE_BYTES)
    candidates = []
    for delimiter in DELIMITERS:
        for line_number, cells in itertools.islice(_parse(text, delimiter), MAX_TITLE_LINE_COUNT):
            if is_header(names := [normalize_column_name(cell) for cell in cells]):
                candidates.append((sum(map(bool, names)), -line_number, delimiter, cells))
    if not candidates:
        return None
    # A title above the header can satisfy `is_header` too, but has fewer cells.
    _, negative_line_number, delimiter, header = max(candidates, key=lambda item: item[:2])
    header = [cell.strip() for cell in header]
    table = Table(path, header, [normalize_column_name(cell) for cell in header], [], [])
    for line_number, cells in _parse(text, delimiter):
        if line_number > -negative_line_number and [cell.strip() for cell in cells] != header:
            table.rows.append(cells[: len(header)] + [""] * (len(header) - len(cells)))
            table.line_numbers.append(line_number)
            if "".join(cells[len(header) :]).strip():
                raise table.create_error(
                    -1, f"this row has more than the header's {len(header)} cells. Quote any "
                    f"value that contains {delimiter!r}, or download the file again.",
                )  # fmt: skip
    return table


def _read_text(path: Path) -> str:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise UserError(f"{path} is over the limit of {MAX_FILE_BYTES >> 20} MB for a CSV file.")
    data = path.read_bytes()
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise UserError(f"{path} is a workbook or a zip, not CSV. Save it as CSV UTF-8.")
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        # Excel's plain "CSV". A statistical detector would misread some short UTF-8 files.
        return data.decode("cp1252", errors="replace")


def _parse(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    return ((reader.line_num, cells) for cells in reader if "".join(cells).strip())


def encode_csv(rows: Iterable[Iterable[str]]) -> bytes:
    """CSV in which no cell is a formula, with the byte order mark that Excel needs for UTF-8."""
    stream = io.StringIO()
    csv.writer(stream).writerows(
        [f"'{cell}" if FORMULA_PATTERN.match(cell) else cell for cell in row] for row in rows
    )
    text = stream.getvalue()
    return text.encode("ascii" if text.isascii() else "utf-8-sig")
