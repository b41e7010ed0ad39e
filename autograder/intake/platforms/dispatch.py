"""Choose the platform of a download or a worksheet, and create each platform's gradebook."""

from pathlib import Path

from autograder.errors import UserError
from autograder.gradebook.records import GradebookSettings, Row, Worksheet
from autograder.intake.platforms import blackboard, brightspace, canvas, gradescope, moodle
from autograder.intake.platforms.download import Download, Entries
from autograder.intake.platforms.roster import is_canvas_header
from autograder.intake.platforms.spreadsheet import read_table
from autograder.models import LabInfo


def read_download(entries: Entries) -> Download:
    """The reading that explains the most entries, so that no one student's file name decides."""
    platforms = (gradescope, blackboard, brightspace, canvas, moodle)
    downloads: list[Download] = [platform.read_download(entries) for platform in platforms]
    return max(downloads, key=lambda download: len(download.entry_names))


def read_worksheet(path: Path, lab: LabInfo, column_title: str | None = None) -> Worksheet:
    """`column_title` names the assignment in a gradebook that has several."""
    readers = {
        moodle.REQUIRED_COLUMN_NAMES.issubset: lambda table, *_: moodle.read_worksheet(table),
        is_canvas_header: canvas.read_worksheet,
        brightspace.is_gradebook_header: brightspace.read_worksheet,
        blackboard.is_gradebook_header: blackboard.read_worksheet,
    }
    table = read_table(path, lambda names: any(is_header(names) for is_header in readers))
    if not table:
        raise UserError(
            f"{path} is not a gradebook from Canvas, Brightspace or Blackboard, and has no columns "
            "Identifier, Grade and Maximum grade, as Moodle's has. Download it with the "
            "platform's language set to English, and keep it as CSV."
        )
    read = next(read for is_header, read in readers.items() if is_header(table.column_names))
    return read(table, lab, column_title)


def create_gradebooks(
    worksheet: Worksheet | None, rows: list[Row], settings: GradebookSettings
) -> dict[str, list[list[str]]]:
    """The table to import, by platform. Only Canvas can import one without a worksheet."""
    tables = {}
    if any(row.student.person.canvas_id for row in rows):
        tables["canvas"] = canvas.create_gradebook(None, rows, settings)
    if worksheet:
        module = {
            "canvas": canvas,
            "moodle": moodle,
            "brightspace": brightspace,
            "blackboard": blackboard,
        }[worksheet.platform]
        tables[worksheet.platform] = module.create_gradebook(worksheet, rows, settings)
    return tables
