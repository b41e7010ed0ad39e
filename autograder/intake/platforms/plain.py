"""A plain directory or zip, in which each top-level entry is one student's upload."""

import re
from collections.abc import Collection
from pathlib import PurePosixPath

from autograder.gradebook.people import Person, compact_name
from autograder.gradebook.records import Attempt, Identity
from autograder.intake.files import UploadedFile
from autograder.intake.platforms.download import Entries, Upload, strip_entry_name

EXTENSION_PATTERN = re.compile(r"(?<=.)(?:\.ipynb)?\.[A-Za-z][A-Za-z0-9]{0,4}$", re.IGNORECASE)
COPY_PATTERN = re.compile(
    r"^copy of |(?:^|[-_ ])(?:copy ?\d*|final|draft|old|new|backup|v\d)$| ?\(\d+\)$", re.IGNORECASE
)
HANDOUT_ENTRY_NAMES = {"neuronkit", "tests", ".OTTER_LOG"}


def create_identity(container: str, entry_name: str, name: str) -> Identity:
    """A plain upload is identified by its path, since two students' files may share a name."""
    label = f"{PurePosixPath(container).name}/{entry_name}"
    token = f"path:{PurePosixPath(container, entry_name)}"
    return Identity(token, "plain", name, label, Person(alias=name), container)


def create_upload(container: str, entry_name: str, files: list[UploadedFile]) -> Upload:
    identity = create_identity(container, entry_name, _get_stem(entry_name, files))
    return Upload([identity], Attempt(entry_name), strip_entry_name(files))


def has_several_students(entries: Entries, lab_names: Collection[str]) -> bool:
    """Whether `entries` are a class, rather than one student's notebooks and their copies."""
    if HANDOUT_ENTRY_NAMES & entries.keys():
        return False
    stems = {
        compact_name(COPY_PATTERN.sub("", _get_stem(entry_name, files)))
        for entry_name, files in entries.items()
        if any(file.name.suffix.lower() in (".ipynb", ".zip") and file.size for file in files)
    }
    stems = {stem for stem in stems if stem and not stem.startswith("untitled")}
    return len(stems - set(map(compact_name, lab_names))) > 1


def _get_stem(entry_name: str, files: list[UploadedFile]) -> str:
    is_directory = len(files[0].name.parts) > 1
    return entry_name if is_directory else EXTENSION_PATTERN.sub("", entry_name)
