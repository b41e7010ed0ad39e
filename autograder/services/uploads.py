"""Read uploads, and store the submission that each one holds."""

import functools
import itertools
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec
from msgspec import structs

from autograder.errors import UserError
from autograder.gradebook import schema
from autograder.gradebook.adapters import create_attempt, list_identities
from autograder.gradebook.format1 import compute_format_1_fingerprint
from autograder.gradebook.intake import ReceivedUpload
from autograder.gradebook.records import FORMAT_1_DIGEST_PREFIX, Attempt, Identity
from autograder.gradebook.store import Gradebook
from autograder.intake.discovery import find_uploads
from autograder.intake.files import (
    MAX_UPLOAD_BYTES,
    UploadedFile,
    UploadRejectedError,
    select_visible_files,
)
from autograder.intake.records import Upload
from autograder.intake.selection import select_submission
from autograder.models import LabInfo, Result, Submission
from autograder.storage import compute_digest

BATCH_SIZE = 50


def store_submissions(
    gradebook: Gradebook, uploads: Iterable[Upload], lab: LabInfo
) -> list[ReceivedUpload]:
    """Store the content of `uploads`. `store_intake` then attaches it to students."""
    received = []
    for batch in itertools.batched(uploads, BATCH_SIZE, strict=False):
        submissions = {}
        for upload in batch:
            received_upload, submission = _read_upload(upload, lab)
            received.append(received_upload)
            if submission:
                submissions[received_upload.attempt.submission_digest] = submission
        gradebook.save_submissions(submissions)
    return received


def recover_format_1_submissions(gradebook: Gradebook, lab: LabInfo) -> list[ReceivedUpload]:
    """Store the code of migrated attempts whose uploads are unchanged at their original paths."""
    attempts = [
        attempt
        for attempt in gradebook.load_records(schema.attempts, Attempt)
        if attempt.submission_digest.startswith(FORMAT_1_DIGEST_PREFIX)
    ]
    if not attempts:
        return []
    tokens = {i.id: i.token for i in gradebook.load_records(schema.identities, Identity)}
    expected = {(tokens[attempt.identity_id], attempt.fingerprint) for attempt in attempts}
    expected_tokens = {token for token, _ in expected}
    sources = [Path(attempt.source) for attempt in attempts]
    uploads = []
    for path in dict.fromkeys(source if source.is_file() else source.parent for source in sources):
        with suppress(OSError, UserError):  # the download was moved or deleted
            found = find_uploads([path]).uploads
            uploads += [
                upload for upload in found if list_identities(upload)[0].token in expected_tokens
            ]
    return [
        upload
        for upload in store_submissions(gradebook, uploads, lab)
        if (upload.identities[0].token, upload.format_1_fingerprint) in expected
    ]


def _read_upload(upload: Upload, lab: LabInfo) -> tuple[ReceivedUpload, Submission | None]:
    files = [
        replace(file, read=functools.cache(file.read))
        for file in select_visible_files(upload.files)
    ]
    fingerprint = compute_digest(_generate_fingerprint_parts(files))
    attempt = structs.replace(create_attempt(upload), fingerprint=fingerprint)
    try:
        submission = select_submission(files, lab)
    except UploadRejectedError as error:
        attempt = structs.replace(attempt, rejection=Result(error.status, str(error)))
        return ReceivedUpload(list_identities(upload), attempt), None
    extracted_names = [*lab.manual_questions, *lab.student_files]
    digest = compute_digest([msgspec.msgpack.encode(submission)])
    attempt = structs.replace(attempt, submission_digest=digest, extracted_names=extracted_names)
    format_1_fingerprint = compute_format_1_fingerprint(submission)
    return ReceivedUpload(list_identities(upload), attempt, format_1_fingerprint), submission


def _generate_fingerprint_parts(files: list[UploadedFile]) -> Iterator[bytes | str]:
    """Covers the raw files, so that it is the same under any build of the lab or the parser."""
    is_within_limit = sum(file.size for file in files) <= MAX_UPLOAD_BYTES
    for file in sorted(files, key=lambda file: file.name):
        yield f"{file.name}:{file.size}"
        try:
            yield file.read() if is_within_limit and not file.error else b""
        except OSError, UploadRejectedError:
            yield b""  # `select_submission` reports the cause
