"""Grade the one submission in Gradescope's `/autograder` directory."""

import sys
import time
import traceback
from pathlib import Path
from typing import Any

import msgspec

from autograder.backends.client import ServiceClient, grade_jobs
from autograder.backends.process import ServiceProcess
from autograder.identifiers import describe_id_mismatch
from autograder.intake.files import UploadRejectedError, list_directory
from autograder.intake.selection import select_submission
from autograder.judge.bundle import Bundle
from autograder.judge.protocol import ServiceSettings
from autograder.models import Job, LabInfo, Result, create_grader_error
from autograder.results_document import (
    create_results_document,
    encode_results_document,
    format_staff_output,
)
from autograder.storage import write_atomically

METADATA_NAME = "submission_metadata.json"
GRADING_TIME_FRACTION = 0.85  # of the platform's timeout; the rest is for start-up and reporting
UNFINISHED_RESULT = Result(
    "grader_error", "The grader did not finish. This is not your grade: tell your instructor."
)


class _User(msgspec.Struct):
    sid: str | int | None = None
    email: str | None = None


class _Users(msgspec.Struct):
    users: list[_User] = []


class _KeptSubmission(msgspec.Struct):
    submission_time: str
    output: str


class _ExtraData(msgspec.Struct):
    status: str = "graded"  # results from another autograder have no status
    lab: str = ""
    kept_submission: _KeptSubmission | None = None


class _PreviousResults(msgspec.Struct):
    score: float | None = None
    output: str | None = None
    tests: list[dict[str, Any]] | None = None
    extra_data: _ExtraData | None = None


class _PreviousSubmission(msgspec.Struct):
    submission_time: str = ""
    results: _PreviousResults | None = None  # only the latest submission has them


class _History(msgspec.Struct):
    previous_submissions: list[_PreviousSubmission] = []


def grade_upload(root: Path, process: ServiceProcess | None) -> None:
    bundle = Bundle(root / "source")
    deadline = time.monotonic() + GRADING_TIME_FRACTION * bundle.lab.limits.platform_seconds
    history = _read_metadata(root, _History)
    # If the container is killed, this keeps the previous submission's results.
    _write_results(root, bundle.lab, UNFINISHED_RESULT, history)
    result = _grade_submission(root, bundle, deadline, process)
    _write_results(root, bundle.lab, result, history)
    users = _read_metadata(root, _Users).users
    student_ids = [str(user.sid) for user in users if user.sid]
    emails = [user.email for user in users if user.email]
    flags = [*result.flags, describe_id_mismatch(result.typed_id, student_ids, emails)]
    # Gradescope shows standard output to staff only.
    sys.stdout.buffer.write(format_staff_output(result, flags).encode(errors="replace"))


def _grade_submission(
    root: Path, bundle: Bundle, deadline: float, process: ServiceProcess | None
) -> Result:
    processes = iter([process])  # a retry starts another
    try:
        submission = select_submission(list(list_directory(root / "submission")), bundle.lab)
        secrets = [str(root / name) for name in ("source", "submission", "results", METADATA_NAME)]
        settings = ServiceSettings(jobs=1, trusted=False, secrets=secrets)
        job = Job("submission", submission, deadline)
        (job_result,) = grade_jobs(
            lambda: ServiceClient(bundle, settings, next(processes, None)), [job]
        )
    except UploadRejectedError as error:
        return Result(error.status, str(error))
    except Exception:
        return create_grader_error(traceback.format_exc())
    return job_result.result


def _read_metadata[T](root: Path, record_type: type[T]) -> T:
    """Missing or malformed metadata must not cost a grade, so it reads as empty."""
    try:
        return msgspec.json.decode(
            (root / METADATA_NAME).read_bytes(), type=record_type, strict=False
        )
    except OSError, ValueError:
        return record_type()


def _write_results(root: Path, lab: LabInfo, result: Result, history: _History) -> None:
    document = create_results_document(lab, result)
    if result.status != "graded":
        for previous in sorted(history.previous_submissions, key=lambda item: item.submission_time)[
            ::-1
        ]:
            if kept_document := _keep_previous_results(document, previous, lab):
                document = kept_document
                break
    write_atomically(root / "results/results.json", encode_results_document(document))


def _keep_previous_results(
    document: dict[str, Any], previous: _PreviousSubmission, lab: LabInfo
) -> dict[str, Any] | None:
    """`document` with the score and tests of `previous`, or None if that had no score."""
    results = previous.results
    if not results or results.score is None:
        return None
    extra_data = results.extra_data or _ExtraData()
    if extra_data.lab not in ("", lab.name):
        return None
    kept = extra_data.kept_submission
    if extra_data.status == "graded":
        kept = _KeptSubmission(previous.submission_time, results.output or "")
    if not kept:
        return None
    return document | {
        "score": results.score,
        "output": (
            f"{document['output']}\n\nThe results below are those of your earlier submission "
            f"({kept.submission_time}), which still counts.\n\n{kept.output}"
        ),
        "tests": [
            test | {"visibility": test.get("visibility") or lab.visibility}
            for test in results.tests or []
            if test.get("visibility") != "hidden"  # an earlier release's entry for staff
        ],
        "extra_data": document["extra_data"] | {"kept_submission": msgspec.to_builtins(kept)},
    }
