"""What each platform's `read_download` returns."""

from dataclasses import dataclass, field

from autograder.gradebook.records import Attempt, Identity
from autograder.intake.files import UploadedFile

# A directory or zip's files, by the name of the top-level entry that holds them.
Entries = dict[str, list[UploadedFile]]


@dataclass(frozen=True)
class Upload:
    """One attempt by one student or group. `attempt.source` is relative to the download."""

    identities: list[Identity]
    attempt: Attempt
    files: list[UploadedFile] = field(default_factory=list)


@dataclass(frozen=True)
class Download:
    uploads: list[Upload] = field(default_factory=list)
    entry_names: set[str] = field(default_factory=set)  # the entries that the platform wrote


def group_entries(files: list[UploadedFile]) -> Entries:
    entries: Entries = {}
    for file in sorted(files, key=lambda file: file.name.parts):
        entries.setdefault(file.name.parts[0], []).append(file)
    return entries


def strip_entry_name(files: list[UploadedFile], replacement: str = "") -> list[UploadedFile]:
    """The files of one entry, with the entry's name replaced, or removed if it is a directory."""
    return [
        file.with_name(replacement, *file.name.parts[1:])
        if replacement or len(file.name.parts) > 1
        else file
        for file in files
    ]
