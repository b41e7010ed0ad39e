"""Apply an upgrade so that an interruption loses nothing.

The old and the new content of every affected file is first written to one archive, the journal.
While it exists, builds are refused and `upgrade` resumes from it. It then becomes the backup.
"""

import itertools
import shutil
from pathlib import Path

import msgspec

from autograder.course.marker import JOURNAL_PATH, encode_archive, normalize_text, read_archive
from autograder.course.upgrade.merge import merge_file
from autograder.course.upgrade.plan import Plan, Report, decode_text, encode_text
from autograder.storage import write_atomically

REPORT_NAME = "report.json"


def write_journal(root: Path, plan: Plan) -> None:
    entries = {REPORT_NAME: msgspec.json.encode(plan.report)}
    for name, content in plan.changes.items():
        if (root / name).is_file():
            entries[f"before/{name}"] = (root / name).read_bytes()
        if content is not None:
            entries[f"after/{name}"] = content
    write_atomically(root / JOURNAL_PATH, encode_archive(entries))


def read_journal_report(root: Path) -> Report:
    return msgspec.json.decode(read_archive(root / JOURNAL_PATH)[REPORT_NAME], type=Report)


def apply_journal(root: Path) -> tuple[Report, Path]:
    """Returns the report, and the path of the backup."""
    entries, report = read_archive(root / JOURNAL_PATH), read_journal_report(root)
    for name in sorted({entry.partition("/")[2] for entry in entries} - {""}):
        path = root / name
        before, after = entries.get(f"before/{name}"), entries.get(f"after/{name}")
        current = path.read_bytes() if path.is_file() else None
        if current is not None and current not in (before, after):
            after = _merge_late_edit(name, before, current, after, report)
        for partial in path.parent.glob(f".{path.name}.*.partial"):
            partial.unlink()
        if after is None:
            path.unlink(missing_ok=True)
            _remove_empty_directories(path.parent)
        elif after != current:
            write_atomically(path, after)
    backups = (root / f"assignments/upgrade-backup-{number}.zip" for number in itertools.count(1))
    return report, (root / JOURNAL_PATH).rename(next(p for p in backups if not p.exists()))


def _merge_late_edit(
    name: str, before: bytes | None, current: bytes, after: bytes | None, report: Report
) -> bytes:
    """For a file that was edited between an interruption and now."""
    if before is None or after is None:
        report.notes.append(f"{name}: edited after the interruption, so it is left as it is")
        return current
    texts = (decode_text(normalize_text(content)) for content in (before, current, after))
    result = merge_file(name, *texts)
    report.add_merge(name, result)
    return encode_text(result.text)


def _remove_empty_directories(directory: Path) -> None:
    while directory.is_dir() and {path.name for path in directory.iterdir()} <= {"__pycache__"}:
        shutil.rmtree(directory)
        directory = directory.parent
