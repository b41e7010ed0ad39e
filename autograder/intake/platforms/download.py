"""What each platform's `read_download` returns."""

from dataclasses import dataclass, field

from autograder.intake.files import UploadedFile
from autograder.intake.records import Upload

WORK_SUFFIXES = (".ipynb", ".py", ".zip")
# A directory or zip's files, by the name of the top-level entry that holds them.
Entries = dict[str, list[UploadedFile]]


@dataclass(frozen=True)
class Download:
    uploads: list[Upload] = field(default_factory=list)  # each `source` is an entry's name
    entry_names: set[str] = field(default_factory=set)  # the entries that the platform wrote
    ignored_names: list[str] = field(default_factory=list)  # those of them that nothing reads


def group_entries(files: list[UploadedFile]) -> Entries:
    entries: Entries = {}
    for file in sorted(files, key=lambda file: file.name.parts):
        entries.setdefault(file.name.parts[0], []).append(file)
    return entries


def has_work(files: list[UploadedFile]) -> bool:
    return any(file.name.suffix.lower() in WORK_SUFFIXES for file in files)


def strip_entry_name(files: list[UploadedFile], replacement: str = "") -> list[UploadedFile]:
    """The files of one entry, with the entry's name replaced, or removed if it is a directory."""
    return [
        file.with_name(replacement, *file.name.parts[1:])
        if replacement or len(file.name.parts) > 1
        else file
        for file in files
    ]
