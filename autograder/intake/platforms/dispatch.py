"""Choose the platform of a download or a worksheet, and create each platform's gradebook."""

from pathlib import Path

from autograder.errors import UserError
from autograder.intake.platforms import blackboard, brightspace, canvas, gradescope, moodle
from autograder.intake.platforms.download import Download, Entries, has_work
from autograder.intake.platforms.grades import fill_worksheet
from autograder.intake.platforms.roster import is_canvas_header
from autograder.intake.platforms.spreadsheet import read_table
from autograder.intake.records import Assignment, PlatformGrade, Worksheet
from autograder.models import LabInfo

IMPORT_INSTRUCTIONS = {
    "canvas": "Upload canvas.csv with Grades > Import.",
    "moodle": moodle.IMPORT_INSTRUCTIONS,
    "brightspace": "Upload brightspace.csv with Grades > Import.",
    "blackboard": "Upload blackboard.csv with Work Offline > Upload.",
}


def read_download(entries: Entries) -> Download:
    """The reading that explains the most entries, so that no one student's file name decides."""
    platforms = (gradescope, blackboard, brightspace, canvas, moodle)
    downloads: list[Download] = [platform.read_download(entries) for platform in platforms]
    download = max(downloads, key=lambda download: len(download.entry_names))
    other_count = sum(has_work(entries[name]) for name in entries.keys() - download.entry_names)
    # Among plain uploads, a name in a platform's form is one that a student chose.
    is_outnumbered = other_count > len(download.uploads)
    return Download() if is_outnumbered and gradescope.METADATA_NAME not in entries else download


def read_worksheet(path: Path, lab: LabInfo, column_title: str | None = None) -> Worksheet:
    """`column_title` names the assignment in a gradebook that has several."""
    readers = {
        moodle.is_gradebook_header: lambda table, *_: moodle.read_worksheet(table),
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
    worksheet: Worksheet | None, grades: list[PlatformGrade], assignment: Assignment
) -> dict[str, list[list[str]]]:
    """The table to import, by platform. Only Canvas can import one without a worksheet."""
    tables = {}
    if any(grade.person.canvas_id for grade in grades):
        tables["canvas"] = canvas.create_gradebook(None, grades, assignment)
    if worksheet:
        create_gradebook = {
            "canvas": canvas.create_gradebook,
            "moodle": moodle.create_gradebook,
            "brightspace": brightspace.create_gradebook,
            "blackboard": fill_worksheet,
        }[worksheet.platform]
        tables[worksheet.platform] = create_gradebook(worksheet, grades, assignment)
    return tables
