"""A plain directory or zip, in which each top-level entry is one student's upload."""

import re
from collections.abc import Collection

from autograder.intake.files import UploadedFile
from autograder.intake.people import Person, compact_name
from autograder.intake.platforms.download import Entries, strip_entry_name
from autograder.intake.records import Upload

EXTENSION_PATTERN = re.compile(r"(?<=.)(?:\.ipynb)?\.[A-Za-z][A-Za-z0-9]{0,4}$", re.IGNORECASE)
COPY_PATTERN = re.compile(
    r"^copy of |(?:^|[-_ ])(?:copy ?\d*|final|draft|old|new|backup|v\d)$| ?\(\d+\)$", re.IGNORECASE
)
HANDOUT_ENTRY_NAMES = {"neuronkit", "tests", ".OTTER_LOG"}


def create_upload(entry_name: str, files: list[UploadedFile]) -> Upload:
    person = Person(alias=get_stem(entry_name, files))
    return Upload(entry_name, "plain", [person], strip_entry_name(files))


def has_several_students(entries: Entries, lab_names: Collection[str]) -> bool:
    """Whether `entries` are a class, rather than one student's notebooks and their copies."""
    if HANDOUT_ENTRY_NAMES & entries.keys():
        return False
    stems = {
        compact_name(COPY_PATTERN.sub("", get_stem(entry_name, files)))
        for entry_name, files in entries.items()
        if any(file.name.suffix.lower() in (".ipynb", ".zip") and file.size for file in files)
    }
    stems = {stem for stem in stems if stem and not stem.startswith("untitled")}
    return len(stems - set(map(compact_name, lab_names))) > 1


def get_stem(entry_name: str, files: list[UploadedFile]) -> str:
    is_directory = len(files[0].name.parts) > 1
    return entry_name if is_directory else EXTENSION_PATTERN.sub("", entry_name)
