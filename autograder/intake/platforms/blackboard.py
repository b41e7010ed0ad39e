"""Blackboard: *Assignment File Download*, and the Grade Center's CSV."""

import itertools
import re
from collections import defaultdict
from contextlib import suppress
from datetime import datetime

from autograder.intake.files import MB, UploadedFile, UploadRejectedError, sanitize_name
from autograder.intake.people import Person, compact_name
from autograder.intake.platforms.download import Download, Entries, strip_entry_name
from autograder.intake.platforms.numbers import parse_points
from autograder.intake.platforms.spreadsheet import Table
from autograder.intake.platforms.worksheet import (
    create_worksheet,
    read_entries,
    select_grade_column,
)
from autograder.intake.records import Upload, Worksheet
from autograder.models import LabInfo

# ASSIGNMENT_USERNAME_attempt_TIME_FILE, and a receipt ASSIGNMENT_USERNAME_attempt_TIME.txt.
# The word "attempt" is in the language of the account that downloads.
ENTRY_PATTERN = re.compile(
    r"(?P<stem>.+?)_(?P<word>[^_\d]{1,20})_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)"
)
ATTEMPT_WORDS = {
    "attempt", "poging", "versuch", "tentative", "intento", "tentativa", "tentativo", "forsok",
    "forsog", "deneme",
}  # fmt: skip
RECEIPT_PATTERN = re.compile(r"\ufeff?[^:\n]+: *(?P<name>[^\n]*?) *\((?P<username>[^()\n]+)\)\s*\n")
GRADE_COLUMN_PATTERN = re.compile(
    r"(?P<title>.+?) *\[Total Pts: *(?:up to )?(?P<maximum>[\d.,]+)[^]]*\] *\|\d+"
)
IDENTIFIER_COLUMN_NAMES = ("last name", "first name", "username", "student id")


def read_download(entries: Entries) -> Download:
    matches = [
        match
        for entry_name in entries
        if (match := ENTRY_PATTERN.fullmatch(entry_name[:1000])) and "_" in match["stem"]
    ]
    # Students' own file names can end with a time too, so another word needs a receipt.
    words = ATTEMPT_WORDS | {compact_name(match["word"]) for match in matches if not match["file"]}
    attempt_files: dict[tuple[str, str, str], list[UploadedFile]] = defaultdict(list)
    people: dict[str, Person] = {}
    entry_names = set()
    for match in matches:
        if compact_name(match["word"]) not in words or not (files := entries.get(match.string)):
            continue
        entry_names.add(match.string)
        own_files = attempt_files[match["stem"], match["word"], match["time"]]
        if match["file"]:
            own_files += strip_entry_name(files, match["file"])
        elif person := _read_receipt(files[0], match["stem"]):
            people[match["stem"]] = person
    # Both the title and a username may contain "_". A receipt gives the username, and so the
    # title; without one, the title is what all names start with.
    prefixes = [stem.removesuffix(person.username) for stem, person in people.items()]
    prefix = prefixes[0] if prefixes else _find_common_prefix([key[0] for key in attempt_files])
    uploads = []
    for (stem, word, time), files in attempt_files.items():
        person = people.get(stem) or Person(username=stem.removeprefix(prefix))
        submitted_at = None
        with suppress(ValueError):
            submitted_at = datetime.strptime(time, "%Y-%m-%d-%H-%M-%S")
        uploads.append(Upload(f"{stem}_{word}_{time}", "blackboard", [person], files, submitted_at))
    return Download(uploads, entry_names)


def _find_common_prefix(stems: list[str]) -> str:
    """The leading words that all of `stems` share, leaving each at least one word."""
    columns = zip(*(stem.split("_")[:-1] for stem in stems), strict=False)
    shared_columns = itertools.takewhile(lambda words: len(set(words)) == 1, columns)
    return "".join(f"{words[0]}_" for words in shared_columns)


def _read_receipt(file: UploadedFile, stem: str) -> Person | None:
    """A receipt's first line is "Name: Ada Example (USERNAME)"."""
    if file.error or file.size > MB:
        return None
    try:
        match = RECEIPT_PATTERN.match(file.read()[:1000].decode(errors="replace") + "\n")
    except UploadRejectedError:
        return None
    if not match or not stem.endswith(f"_{match['username']}"):
        return None
    return Person(sanitize_name(match["name"]), username=match["username"])


def is_gradebook_header(column_names: list[str]) -> bool:
    return "username" in column_names and any(" total pts " in name for name in column_names)


def read_worksheet(table: Table, lab: LabInfo, column_title: str | None) -> Worksheet:
    columns = enumerate(map(GRADE_COLUMN_PATTERN.fullmatch, table.header))
    matches = {index: match for index, match in columns if match}
    titles = {index: match["title"] for index, match in matches.items()}
    column = select_grade_column(table, titles, lab, column_title)
    maximum = parse_points(re.sub(r",(?=\d{3})", "", matches[column]["maximum"]))
    entries = read_entries(table, column, lambda person: person.username, maximum)
    return create_worksheet("blackboard", table, column, IDENTIFIER_COLUMN_NAMES, entries.values())
