"""Write a gradebook's CSV files and pages. They are derived, and can be deleted at any time."""

import itertools
import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import msgspec
from filelock import FileLock
from msgspec.structs import replace
from sqlalchemy import select

from autograder.gradebook import schema
from autograder.gradebook.answer_index import list_similar_pairs
from autograder.gradebook.database import Database
from autograder.gradebook.directory import (
    CLASS_FILE_NAMES,
    SIMILARITY_NAME,
    STUDENTS_NAME,
    get_directory_name,
    write_manifest,
)
from autograder.gradebook.flags import create_platform_grade
from autograder.gradebook.records import ExportState, Row, StudentDetail
from autograder.gradebook.store import Gradebook, list_gradebooks
from autograder.gradebook.worksheets import (
    add_replaceable_grades,
    load_replaceable_grades,
    load_worksheet,
)
from autograder.intake.platforms.dispatch import IMPORT_INSTRUCTIONS, create_gradebooks
from autograder.intake.platforms.grades import list_written_grades
from autograder.intake.platforms.spreadsheet import encode_csv
from autograder.models import Result
from autograder.reports.feedback_archive import FEEDBACK_NAME
from autograder.reports.pages import render_feedback_page, render_report_page
from autograder.reports.tables import create_grades_table, create_similarity_table
from autograder.results_document import (
    create_results_document,
    encode_results_document,
    format_staff_output,
)
from autograder.services.score_edits import (
    EXPORT_STATE_NAME,
    GRADES_FILE_NAME,
    get_export_state,
    get_row_scores,
    record_score_edits,
)
from autograder.storage import compute_digest, write_atomically, write_if_changed

EXPORT_LOCK_NAME = ".export.lock"
RESULTS_NAME = "results.json"
FEEDBACK_ARCHIVE_NAMES = {"canvas": "canvas-feedback.zip", "moodle": "moodle-feedback.zip"}
DETAIL_BATCH_SIZE = 50


def write_exports(gradebook: Gradebook) -> list[str]:
    """Bring the exports of `gradebook`, and of any other lab whose rows changed, up to date.

    Returns messages about files that a person had edited.
    """
    return write_stale_exports(gradebook.database, [gradebook])


def write_stale_exports(database: Database, included: Collection[Gradebook] = ()) -> list[str]:
    """Like `write_exports`, for the `included` labs and those whose rows changed."""
    with database.transaction(write=False) as session:
        is_stale = schema.Lab.revision != schema.Lab.exported_revision
        stale_ids = set(session.scalars(select(schema.Lab.id).where(is_stale)))
        stale = [item for item in list_gradebooks(database) if item.lab_id in stale_ids]
    gradebooks = {item.lab_id: item for item in (*stale, *included)}
    return [message for item in gradebooks.values() for message in _write_lab_exports(item)]


def list_import_instructions(directory: Path) -> list[str]:
    """How to import each platform's file that `directory` has."""
    instructions = IMPORT_INSTRUCTIONS.items()
    return [text for platform, text in instructions if (directory / f"{platform}.csv").exists()]


def generate_details(gradebook: Gradebook, rows: Iterable[Row]) -> Iterator[StudentDetail]:
    for batch in itertools.batched(rows, DETAIL_BATCH_SIZE, strict=False):
        yield from gradebook.list_details(batch)


def _write_lab_exports(gradebook: Gradebook) -> list[str]:
    directory, lab_id = gradebook.directory, gradebook.lab_id
    write_manifest(directory, gradebook.lab_name)
    with FileLock(directory / EXPORT_LOCK_NAME):
        commands = record_score_edits(gradebook)
        with gradebook.transaction(write=False) as session:
            lab = session.get_one(schema.Lab, lab_id)
            settings, rows = gradebook.get_settings(), gradebook.list_rows()
            worksheet = load_worksheet(session, lab_id, has_entries=False)
            replaceable = load_replaceable_grades(session, lab_id)
            old_state, pairs = get_export_state(gradebook), list_similar_pairs(gradebook, rows)
        assignment = settings.assignment
        grades = [create_platform_grade(r, replaceable) for r in rows if r.student.is_exported]
        tables = create_gradebooks(worksheet, grades, assignment)
        files = {f"{platform}.csv": encode_csv(table) for platform, table in tables.items()}
        files[GRADES_FILE_NAME] = encode_csv(create_grades_table(settings, rows))
        files["report.html"] = render_report_page(settings, rows, len(pairs))
        page_settings = (settings.lab, replace(settings.policy, weight=1), settings.term)
        settings_digest = compute_digest([msgspec.json.encode(page_settings)])[:8]
        state = ExportState(
            file_digests={name: [compute_digest([content])] for name, content in files.items()},
            scores=[{row.key: get_row_scores(row) for row in rows}],
            page_digests={get_directory_name(r.key): settings_digest + r.digest for r in rows},
            last_decision_number=lab.last_decision_number,
        )
        if state.page_digests != old_state.page_digests:
            for name in FEEDBACK_ARCHIVE_NAMES.values():
                (directory / name).unlink(missing_ok=True)
        messages = _move_edited_files(directory, files, old_state)
        if state != old_state:
            written = list_written_grades(grades, assignment)
            new_grades = [(i, grade) for i, grade in written if grade not in replaceable.get(i, ())]
            with gradebook.transaction() as session:
                add_replaceable_grades(session, lab_id, new_grades)
                gradebook.set_cached(EXPORT_STATE_NAME, _combine_states(old_state, state))
        _write_pages(gradebook, rows, old_state.page_digests, state.page_digests)
        write_if_changed(directory / SIMILARITY_NAME, encode_csv(create_similarity_table(pairs)))
        for name in CLASS_FILE_NAMES:
            if name in files:
                write_if_changed(directory / name, files[name])
            elif name in old_state.file_digests:
                (directory / name).unlink(missing_ok=True)
        if state != old_state or lab.revision != lab.exported_revision:
            with gradebook.transaction() as session:
                gradebook.set_cached(EXPORT_STATE_NAME, state)
                session.get_one(schema.Lab, lab_id).exported_revision = lab.revision
    if commands:
        messages += ["Its edited scores are flagged, but not applied. To apply them:", *commands]
    return messages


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
        # Plain strings, since a `Path` for each file of a large class takes a tenth of a second.
        paths = (f"{students_directory}/{name}/{file}" for file in (FEEDBACK_NAME, RESULTS_NAME))
        return old_digests.get(name) == digests[name] and all(map(os.path.exists, paths))

    stale_rows = [row for row in rows if not is_current(get_directory_name(row.key))]
    for detail in generate_details(gradebook, stale_rows):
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
        document["extra_data"]["max_score"] = detail.settings.max_score
    return encode_results_document(document)
