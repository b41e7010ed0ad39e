"""Write one zip that returns every student's feedback to Canvas or Moodle."""

from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock

from autograder.errors import UserError
from autograder.gradebook.store import Gradebook
from autograder.reports.feedback_archive import FEEDBACK_NAME, create_member, create_zip
from autograder.reports.pages import render_feedback_page
from autograder.services.export import EXPORT_LOCK_NAME, FEEDBACK_ARCHIVE_NAMES, generate_details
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
        rows = [
            row for row in gradebook.list_rows() if row.attempt_count and row.student.is_exported
        ]
        for detail in generate_details(gradebook, rows):
            attempts = [attempt for attempt in detail.attempts if attempt.download_name]
            if not attempts:
                summary.omitted_keys.append(detail.row.key)
                continue
            # A group's members all get one file, which must not show a decision about just one.
            is_shared = attempts[-1].owner_count > 1
            is_own_work = detail.row.attempt and detail.row.attempt.owner_count == 1
            page = render_feedback_page(detail, is_shared=is_shared)
            name, content = create_member(attempts[-1], page)
            if is_shared and is_own_work:
                summary.omitted_keys.append(detail.row.key)
            else:
                members.setdefault(attempts[-1].platform, {})[name] = content
        if not members:
            raise UserError(
                f"No submission in {gradebook.directory} is from a Canvas or Moodle download. "
                f"Each student's feedback is in students/STUDENT/{FEEDBACK_NAME}."
            )
        for platform, files in members.items():
            summary.paths.append(gradebook.directory / FEEDBACK_ARCHIVE_NAMES[platform])
            write_atomically(summary.paths[-1], create_zip(files))
    return summary
