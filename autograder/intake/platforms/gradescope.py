"""Gradescope's *Export Submissions*."""

from datetime import datetime

import msgspec
lazy import yaml

from autograder.errors import UserError
from autograder.intake.files import UploadRejectedError, sanitize_name
from autograder.intake.people import Person
from autograder.intake.platforms.download import Download, Entries, strip_entry_name
from autograder.intake.records import Upload

METADATA_NAME = "submission_metadata.yml"


class _Submitter(msgspec.Struct, rename=lambda name: f":{name}"):
    name: str = ""
    sid: str = ""
    email: str = ""


class _Submission(msgspec.Struct, rename=lambda name: f":{name}"):
    submitters: list[_Submitter] = []
    created_at: str = ""


def read_download(entries: Entries) -> Download:
    if METADATA_NAME not in entries:
        return Download()
    try:
        # The base loader reads every value as text, so ids keep their leading zeros.
        loader = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
        table = yaml.load(entries[METADATA_NAME][0].read(), loader)
        submissions = msgspec.convert(table, dict[str, _Submission])
        uploads = [
            _create_upload(sanitize_name(label), submission, entries)
            for label, submission in submissions.items()
        ]
    except (yaml.YAMLError, ValueError, UploadRejectedError) as error:
        cause = " ".join(str(error).split())
        raise UserError(f"{METADATA_NAME} is damaged: {cause}. Export again.") from None
    uploads = [upload for upload in uploads if upload.people]
    return Download(uploads, {METADATA_NAME, *(upload.source for upload in uploads)})


def _create_upload(label: str, submission: _Submission, entries: Entries) -> Upload:
    people = [
        Person(_parse_scalar(member.name), _parse_scalar(member.sid), _parse_scalar(member.email))
        for member in submission.submitters
    ]
    people = [person for person in people if person != Person()]
    submitted_at = None
    if created_at := _parse_scalar(submission.created_at):
        # Ruby writes a space before the offset: "2027-02-01 15:00:00.000000000 -08:00".
        day, _, time = created_at.partition(" ")
        submitted_at = datetime.fromisoformat(f"{day} {time.replace(' ', '')}".strip())
    files = strip_entry_name(entries.get(label, []))
    return Upload(label, "gradescope", people, files, submitted_at)


def _parse_scalar(text: str) -> str:
    return "" if text in ("~", "null") else sanitize_name(text.strip())
