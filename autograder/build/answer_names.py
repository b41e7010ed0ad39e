"""The answer names of every lab, so that the grader can say which lab a wrong upload belongs to."""

from contextlib import suppress
from pathlib import Path

import msgspec

from autograder.build.master import Master, find_answer_names, read_master
from autograder.course.installation import compute_package_digest
from autograder.course.paths import Course
from autograder.errors import UserError
from autograder.storage import compute_digest, read_cached_json, write_if_changed


class AnswerNames(msgspec.Struct, frozen=True):
    digest: str  # of the master, and of the release that parsed it
    names: list[str]


def index_answer_names(course: Course, master: Master, cache_path: Path) -> dict[str, AnswerNames]:
    """By lab. Only the masters that differ from those in `cache_path` are parsed."""
    cached = read_cached_json(cache_path, dict[str, AnswerNames]) or {}
    package_digest, index = compute_package_digest(), {}
    for lab in course.settings.labs:
        with suppress(UserError, OSError):  # an error in another master must not stop this build
            path = course.get_master_path(lab)
            digest = compute_digest([package_digest, path.read_bytes()])
            if lab == master.path.stem:
                index[lab] = AnswerNames(digest, find_answer_names(*master.questions))
            elif lab in cached and cached[lab].digest == digest:
                index[lab] = cached[lab]
            else:
                index[lab] = AnswerNames(digest, find_answer_names(*read_master(path).questions))
    write_if_changed(cache_path, msgspec.json.encode(index))
    return index
