"""Add uploads to a lab as attempts. An upload that is already stored adds nothing."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path, PurePosixPath

import msgspec
from sqlalchemy import select
from sqlalchemy.dialects.sqlite import insert
from sqlalchemy.orm import selectinload

from autograder.gradebook import schema
from autograder.gradebook.accounts import get_account
from autograder.gradebook.database import compress_record
from autograder.gradebook.decisions import create_decision
from autograder.gradebook.owners import OwnerResolver
from autograder.gradebook.records import ROSTER_STATUSES
from autograder.gradebook.registry import Registry
from autograder.gradebook.times import get_current_time
from autograder.intake.people import Person
from autograder.intake.records import Upload, Worksheet
from autograder.models import LabInfo, Result, Submission
from autograder.storage import compute_digest

MIN_COPY_MATCH_COUNT = 3


@dataclass(frozen=True)
class ReceivedUpload:
    upload: Upload
    fingerprint: str
    rejection: Result | None = None
    submission_digest: str | None = None
    content_digest: str = ""
    read_submission: Callable[[], bytes] = bytes  # returns it compressed
    former_fingerprint: str = ""  # recognizes an attempt that was migrated without its code


def compute_content_digest(submission: Submission) -> str:
    cells = [cell.source for cell in submission.cells]
    answers = sorted(map(msgspec.msgpack.encode, submission.manual_answers.values()))
    parts = (cells, submission.helpers, answers, submission.files)
    return compute_digest([msgspec.msgpack.encode(parts, order="sorted")])[:32]


def convert_attempt(attempt: schema.Attempt) -> Upload:
    people = msgspec.convert(attempt.uploaders, list[Person])
    return Upload(attempt.source, attempt.platform, people)  # type: ignore[arg-type]


def _list_accounts(upload: Upload) -> frozenset[str]:
    return frozenset(get_account(upload.platform, p, upload.source)[0] for p in upload.people)


def _get_container(source: str) -> str:
    return str(PurePosixPath(source).parent)


class AttemptWriter:
    """Valid for one write transaction, like `registry`."""

    def __init__(
        self,
        registry: Registry,
        lab: LabInfo,
        question_ids: dict[str, int],
        worksheet: Worksheet | None,
    ) -> None:
        assert registry.lab_id
        self._registry, self._session, self._lab_id = registry, registry.session, registry.lab_id
        self._extracted_questions = {name: question_ids[name] for name in lab.manual_questions}
        self._extracted_files, self._now = lab.student_files, get_current_time()
        statement = select(schema.Attempt).filter_by(lab_id=self._lab_id)
        statement = statement.options(selectinload(schema.Attempt.owners))
        self.attempts = list(self._session.scalars(statement.order_by(schema.Attempt.id)))
        self.resolver = OwnerResolver(registry, lab.name, self.attempts, worksheet)
        self._by_accounts: dict[frozenset[str], list[schema.Attempt]] = defaultdict(list)
        self._by_source: dict[str, list[schema.Attempt]] = defaultdict(list)
        self._by_file_name: dict[str, list[schema.Attempt]] = defaultdict(list)
        for attempt in self.attempts:
            self._by_accounts[_list_accounts(convert_attempt(attempt))].append(attempt)
            self._by_source[attempt.source].append(attempt)
            if attempt.platform == "plain":
                self._by_file_name[PurePosixPath(attempt.source).name].append(attempt)

    def add_uploads(self, uploads: list[ReceivedUpload], submitted_at: datetime | None) -> None:
        """`submitted_at` is the time of new uploads to which the platform gives none."""
        self._recognize_copied_classes(uploads)
        sources = {item.upload.source for item in uploads}
        new_uploads, repeated_attempts = [], []
        for item in uploads:
            attempt = self._find_attempt(item) or self._find_moved_attempt(item, sources)
            if attempt:
                self._update_attempt(attempt, item, None)
                repeated_attempts.append(attempt)
            else:
                new_uploads.append(item)
        owners = self.resolver.find_owners([item.upload for item in new_uploads])
        for item, students in zip(new_uploads, owners, strict=True):
            attempt = self._create_attempt(item, students, submitted_at)
            attempt.is_group = self.resolver.is_group_upload(item.upload)
        # A directory that is graded again for one late file must not make its other files late.
        times = [attempt.submitted_at for attempt in repeated_attempts]
        if submitted_at and not new_uploads and submitted_at not in times:
            is_correction = len(uploads) == 1 and uploads[0].upload.submitted_at is None
            for attempt in repeated_attempts:
                if is_correction or not attempt.submitted_at:
                    attempt.submitted_at = submitted_at
        self._mark_missing_sources(sources)
        self.expand_groups(repeated_attempts)

    def assign_uploads(
        self,
        uploads: list[ReceivedUpload],
        student: schema.Student,
        submitted_at: datetime | None,
        author: str,
    ) -> list[tuple[schema.Attempt, int | None]]:
        """Give `uploads` to `student`. Returns each assigned attempt, with its last owner's id."""
        assignments = []
        for item in uploads:
            if attempt := self._find_attempt(item, student) or self._find_attempt(item):
                self._update_attempt(attempt, item, submitted_at)
                if self._is_owner(student, attempt):
                    continue
                # In a group's attempt, only a member who is on no roster can be replaced.
                owners = [o for o in attempt.owners if not self._is_rostered(o.student_id)]
                owners = attempt.owners if len(attempt.owners) == 1 else owners
                previous_id = owners[0].student_id if len(owners) == 1 else None
                if previous_id:
                    attempt.owners.remove(owners[0])
                attempt.owners.append(schema.AttemptOwner(student_id=student.id))
            else:
                attempt, previous_id = self._create_attempt(item, [student], submitted_at), None
            self._session.flush()
            create_decision(
                self._session,
                self._lab_id,
                "assignment",
                author,
                f"Graded with --student {student.key}",
                student_id=previous_id,
                target_student_id=student.id,
                attempt_id=attempt.id,
            )
            assignments.append((attempt, previous_id))
        return assignments

    def restore_submissions(self, uploads: list[ReceivedUpload]) -> None:
        """Store the code of attempts that were migrated without it."""
        for item in uploads:
            attempt = self._find_attempt(item)
            if attempt and attempt.fingerprint == item.former_fingerprint:
                self._update_attempt(attempt, item, None)

    def expand_groups(self, attempts: list[schema.Attempt]) -> None:
        """Give a group's members those of `attempts` that arrived before the group was known."""
        candidates = [
            attempt
            for attempt in attempts
            if len(attempt.owners) == len(attempt.uploaders) == 1
            and not attempt.is_group
            and self.resolver.is_group_upload(convert_attempt(attempt))
        ]
        assignments = select(schema.Decision.attempt_id).filter_by(
            lab_id=self._lab_id, kind="assignment", undone_at=None
        )
        assigned_ids = set(self._session.scalars(assignments))
        candidates = [attempt for attempt in candidates if attempt.id not in assigned_ids]
        groups = self.resolver.find_owners(list(map(convert_attempt, candidates)))
        for attempt, members in zip(candidates, groups, strict=True):
            owner = self._registry.students[attempt.owners[0].student_id]
            is_waiting = owner.status not in ROSTER_STATUSES and not owner.canonical_id
            # Canvas names one member of a group, who may already have the attempt.
            is_member = attempt.platform == "canvas" and any(
                self._is_owner(member, attempt) for member in members
            )
            if (is_waiting and owner not in members) or (is_member and len(members) > 1):
                attempt.owners = [schema.AttemptOwner(student_id=item.id) for item in members]
                attempt.is_group = True
                self._registry.changed_ids |= {owner.id, *(item.id for item in members)}
                if is_waiting:
                    self._copy_decisions(owner, members)

    def _copy_decisions(self, source: schema.Student, members: list[schema.Student]) -> None:
        """What was decided about a group's row becomes a decision about each member."""
        statement = select(schema.Decision).filter_by(
            lab_id=self._lab_id, student_id=source.id, undone_at=None, rule_id=None
        )
        self._session.flush()
        fields = ("attempt_id", "question_id", "points", "due", "text", "max_points")
        for decision in self._session.scalars(statement).all():
            if decision.kind in ("override", "comment", "extension"):
                decision.student_id = members[0].id
                values = {name: getattr(decision, name) for name in fields}
                for member in members[1:]:
                    create_decision(
                        self._session,
                        self._lab_id,
                        decision.kind,
                        decision.author,
                        decision.reason,
                        student_id=member.id,
                        **values,
                    )

    def _is_rostered(self, student_id: int) -> bool:
        return self._registry.get_canonical(student_id).status in ROSTER_STATUSES

    def _is_owner(self, student: schema.Student, attempt: schema.Attempt) -> bool:
        get_canonical = self._registry.get_canonical
        return any(get_canonical(o.student_id) is get_canonical(student.id) for o in attempt.owners)

    def _find_attempt(
        self, item: ReceivedUpload, owner: schema.Student | None = None
    ) -> schema.Attempt | None:
        upload = item.upload
        candidates = set(self._by_accounts[_list_accounts(upload)])
        # With --student, a platform's file is read as a plain one.
        candidates.update(
            attempt
            for attempt in self._by_source[upload.source]
            if upload.people[0].alias or any("alias" in person for person in attempt.uploaders)
        )
        attempts = [a for a in candidates if not owner or self._is_owner(owner, a)]
        attempts.sort(key=lambda attempt: attempt.id, reverse=True)
        for attempt in attempts:
            if attempt.fingerprint == item.former_fingerprint:
                return attempt
            is_same_upload = attempt.source == upload.source
            has_same_order = attempt.sequence == upload.sequence or is_same_upload
            if attempt.fingerprint != item.fingerprint or not has_same_order:
                continue
            if upload.submitted_at in (None, attempt.submitted_at):
                # With no time or sequence, a file that changes back at one path is a new attempt.
                is_reverted = attempt is not attempts[0] and attempts[0].source == upload.source
                is_ordered = upload.submitted_at or upload.sequence
                return None if is_reverted and not is_ordered else attempt
        return None

    def _list_copies(self, item: ReceivedUpload) -> list[schema.Attempt]:
        """The stored plain attempts with the name and content of `item`."""
        name = PurePosixPath(item.upload.source).name
        fingerprints = (item.fingerprint, item.former_fingerprint)
        candidates = self._by_file_name[name] if item.upload.platform == "plain" else []
        return [attempt for attempt in candidates if attempt.fingerprint in fingerprints]

    def _find_moved_attempt(self, item: ReceivedUpload, sources: set[str]) -> schema.Attempt | None:
        """The attempt that `item` is, if it is no longer at its old path."""
        copies = [a for a in self._list_copies(item) if a.source not in sources]
        moved = [attempt for attempt in copies if not _exists(Path(attempt.source))]
        if len({attempt.source for attempt in moved}) != 1:
            return None
        self._inherit_account(item, moved[-1].source)
        old_source = moved[-1].source
        for attempt in self._by_source[old_source]:
            attempt.source = item.upload.source
        return moved[-1]

    def _recognize_copied_classes(self, uploads: list[ReceivedUpload]) -> None:
        """In a directory that is mostly a copy of an earlier one, a name is the same student."""
        by_container = defaultdict(list)
        for item in uploads:
            if item.upload.platform == "plain":
                by_container[_get_container(item.upload.source)].append(item)
        for items in by_container.values():
            counts = Counter(
                container
                for item in items
                for container in {_get_container(a.source) for a in self._list_copies(item)}
            )
            for container, count in counts.most_common(1):
                for item in (
                    items if count >= max(MIN_COPY_MATCH_COUNT, len(items) // 2 + 1) else ()
                ):
                    name = PurePosixPath(item.upload.source).name
                    self._inherit_account(item, f"{container}/{name}")

    def _inherit_account(self, item: ReceivedUpload, old_source: str) -> None:
        registry, person = self._registry, item.upload.people[0]
        account, _ = get_account("plain", person, item.upload.source)
        student = registry.find_by_account(get_account("plain", person, old_source)[0])
        if student and not registry.find_by_account(account):
            registry.add_identifier(student, "account", account, is_lab_scoped=True)

    def _mark_missing_sources(self, sources: set[str]) -> None:
        """Mark the plain attempts that have gone from a directory that is being graded again."""
        containers = set(map(_get_container, sources))
        for attempt in self.attempts:
            if attempt.platform == "plain" and _get_container(attempt.source) in containers:
                is_listed = attempt.source in sources
                attempt.is_source_missing = not (is_listed or Path(attempt.source).exists())

    def _create_attempt(
        self, item: ReceivedUpload, owners: list[schema.Student], submitted_at: datetime | None
    ) -> schema.Attempt:
        upload = item.upload
        attempt = schema.Attempt(
            lab_id=self._lab_id,
            source=upload.source,
            platform=upload.platform,
            uploaders=msgspec.to_builtins(upload.people),
            is_isolated=upload.is_isolated,
            is_marked_late=False,
            added_at=self._now,
            owners=[schema.AttemptOwner(student_id=student.id) for student in owners],
        )
        self._update_attempt(attempt, item, submitted_at)
        self._session.add(attempt)
        self.attempts.append(attempt)
        return attempt

    def _update_attempt(
        self, attempt: schema.Attempt, item: ReceivedUpload, submitted_at: datetime | None
    ) -> None:
        """The content is stored again, since another build may extract more from the same files."""
        upload = item.upload
        attempt.submitted_at = upload.submitted_at or submitted_at or attempt.submitted_at
        # Canvas removes its late mark after an extension.
        keeps_late_mark = attempt.is_marked_late and upload.platform != "canvas"
        attempt.is_marked_late = upload.is_marked_late or keeps_late_mark
        attempt.is_isolated = attempt.is_isolated and upload.is_isolated
        attempt.sequence = upload.sequence or attempt.sequence or 0
        attempt.download_name = upload.download_name or attempt.download_name or ""
        if item.rejection:
            if not attempt.submission_digest:
                attempt.fingerprint = item.fingerprint
                attempt.fixed_result = compress_record(item.rejection)
            return
        if attempt.submission_digest != item.submission_digest:
            values = {"digest": item.submission_digest, "data": item.read_submission()}
            # On the connection, so that the session does not flush for each upload.
            self._session.connection().execute(
                insert(schema.Submission).on_conflict_do_nothing(), values
            )
            attempt.submission_digest, attempt.fixed_result = item.submission_digest, None
        attempt.fingerprint, attempt.content_digest = item.fingerprint, item.content_digest
        attempt.extracted_questions = self._extracted_questions
        attempt.extracted_files = self._extracted_files


def _exists(path: Path) -> bool:
    """An entry of a zip exists as long as the zip does."""
    return path.exists() or any(map(Path.is_file, path.parents))
