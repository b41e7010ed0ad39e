"""Write a gradebook's CSV files and pages. They are derived, and can be deleted at any time."""

import itertools
from contextlib import suppress
from pathlib import Path

import msgspec
from filelock import FileLock
from msgspec.structs import replace

from autograder.gradebook.adapters import convert_rows, create_gradebooks
from autograder.gradebook.answer_index import list_similar_pairs
from autograder.gradebook.directory import CLASS_FILE_NAMES, STUDENTS_NAME, get_directory_name
from autograder.gradebook.points import parse_points
from autograder.gradebook.records import ExportState, GradebookSettings, Row, StudentDetail
from autograder.gradebook.store import Gradebook
from autograder.intake.platforms.grades import list_written_grades
from autograder.intake.platforms.spreadsheet import encode_csv
from autograder.models import Result
from autograder.reports.edits import GRADES_NAME, get_row_scores, record_score_edits
from autograder.reports.pages import render_feedback_page, render_report_page
from autograder.reports.tables import create_grades_table
from autograder.results_document import (
    create_results_document,
    encode_results_document,
    format_staff_output,
)
from autograder.storage import compute_digest, write_atomically, write_if_changed

EXPORT_LOCK_NAME = ".export.lock"
FEEDBACK_NAME, RESULTS_NAME = "feedback.html", "results.json"
FEEDBACK_ARCHIVE_NAMES = {"canvas": "canvas-feedback.zip", "moodle": "moodle-feedback.zip"}
DETAIL_BATCH_SIZE = 50


def write_exports(gradebook: Gradebook) -> list[str]:
    """Write the class's files, and the pages of the students whose rows changed.

    Returns messages about files that a person had edited.
    """
    with FileLock(gradebook.directory / EXPORT_LOCK_NAME):
        commands = record_score_edits(gradebook)
        with gradebook.transaction(write=False):
            settings, rows = gradebook.get_settings(), gradebook.list_rows()
            worksheet, old_state = gradebook.get_worksheet(), gradebook.get_export_state()
            last_decision_id = gradebook.get_last_decision_id()
            similar_pair_count = len(list_similar_pairs(gradebook, rows))
        tables = create_gradebooks(worksheet, rows, settings)
        files = {f"{platform}.csv": encode_csv(table) for platform, table in tables.items()}
        files[GRADES_NAME] = encode_csv(create_grades_table(settings, rows))
        files["report.html"] = render_report_page(settings, rows, similar_pair_count)
        state = ExportState(
            file_digests={name: [compute_digest([content])] for name, content in files.items()},
            scores=[{row.key: get_row_scores(row) for row in rows}],
            platform_grades=_add_platform_grades(old_state, rows, settings),
            page_digests=_compute_page_digests(settings, rows),
            last_decision_id=last_decision_id,
        )
        if state.page_digests != old_state.page_digests:
            for name in FEEDBACK_ARCHIVE_NAMES.values():
                (gradebook.directory / name).unlink(missing_ok=True)
        messages = _move_edited_files(gradebook.directory, files, old_state)
        if state != old_state:
            gradebook.set_export_state(_combine_states(old_state, state))
        _write_pages(gradebook, rows, old_state.page_digests, state.page_digests)
        for name in CLASS_FILE_NAMES:
            if name in files:
                write_if_changed(gradebook.directory / name, files[name])
            elif name in old_state.file_digests:
                (gradebook.directory / name).unlink(missing_ok=True)
        if state != old_state:
            gradebook.set_export_state(state)
    if commands:
        messages += ["Its edited scores are flagged, but not applied. To apply them:", *commands]
    return messages


def _add_platform_grades(
    state: ExportState, rows: list[Row], settings: GradebookSettings
) -> dict[str, list[float]]:
    """A later worksheet's grade is this gradebook's own export if it is among these."""
    grades = dict(state.platform_grades)
    for identifier, grade in list_written_grades(*convert_rows(None, rows, settings)):
        if (points := parse_points(grade)) is not None:
            grades[identifier] = sorted({*grades.get(identifier, ()), points})
    return grades


def _compute_page_digests(settings: GradebookSettings, rows: list[Row]) -> dict[str, str]:
    settings_digest = compute_digest([msgspec.json.encode(settings)])
    return {
        get_directory_name(row.key): compute_digest([settings_digest, msgspec.json.encode(row)])[
            :16
        ]
        for row in rows
    }


def _combine_states(old_state: ExportState, state: ExportState) -> ExportState:
    """The state to resume from after a crash, when each file may have either version."""
    old_pages, pages = old_state.page_digests, state.page_digests
    return replace(
        old_state,
        file_digests={
            name: old_state.file_digests.get(name, []) + state.file_digests.get(name, [])
            for name in old_state.file_digests | state.file_digests
        },
        scores=old_state.scores + state.scores,
        platform_grades=state.platform_grades,
        page_digests={
            name: digest if old_pages.get(name) == pages.get(name) else ""
            for name, digest in (old_pages | pages).items()
        },
    )


def _move_edited_files(directory: Path, files: dict[str, bytes], state: ExportState) -> list[str]:
    messages = []
    for name in files | state.file_digests:
        path, known_digests = directory / name, state.file_digests.get(name, [])
        if path.is_file() and compute_digest([path.read_bytes()]) not in known_digests:
            copies = (path.with_stem(f"{path.stem}.edited-{n}") for n in itertools.count(1))
            copy = path.rename(next(copy for copy in copies if not copy.exists()))
            messages.append(f"{path} was edited by hand. That version is now {copy.name}.")
    return messages


def _write_pages(
    gradebook: Gradebook, rows: list[Row], old_digests: dict[str, str], digests: dict[str, str]
) -> None:
    students_directory = gradebook.directory / STUDENTS_NAME
    # Removal comes first: on some file systems, a key that changed only in case is one directory.
    for name in old_digests.keys() - digests.keys():
        for file_name in (FEEDBACK_NAME, RESULTS_NAME):
            (students_directory / name / file_name).unlink(missing_ok=True)
        with suppress(OSError):  # it may hold a person's own files
            (students_directory / name).rmdir()

    def is_current(name: str) -> bool:
        paths = (students_directory.joinpath(name, file) for file in (FEEDBACK_NAME, RESULTS_NAME))
        return old_digests.get(name) == digests[name] and all(map(Path.exists, paths))

    stale_rows = {row.key: row for row in rows if not is_current(get_directory_name(row.key))}
    for keys in itertools.batched(stale_rows, DETAIL_BATCH_SIZE, strict=False):
        for detail in gradebook.list_details(keys):
            directory = students_directory / get_directory_name(detail.row.key)
            write_atomically(directory / FEEDBACK_NAME, render_feedback_page(detail))
            write_atomically(directory / RESULTS_NAME, _render_results(detail))


def _render_results(detail: StudentDetail) -> bytes:
    """`tests` are the automatic result. `score` is the final one, where there is one."""
    row = detail.row
    result = detail.result or Result("unreadable", "There is no graded submission.")
    document = create_results_document(detail.settings.lab, result)
    flags = [flag.text for flag in row.flags if flag.kind != "no_score"]
    document["extra_data"] |= {
        "status": row.status,
        "automatic_score": row.automatic_score,
        "adjustment": row.adjustment,
        "late_penalty": row.late_penalty,
        "staff_output": format_staff_output(result, flags),
    }
    if row.score is not None:
        document["score"] = row.score
        document["extra_data"]["max_score"] = detail.settings.lab.max_score
    return encode_results_document(document)
