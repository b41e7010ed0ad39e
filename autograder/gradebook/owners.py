"""Decide which students a new upload belongs to. An uncertain one gets a row of its own."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

from msgspec.structs import replace

from autograder.gradebook import schema
from autograder.gradebook.accounts import get_account
from autograder.gradebook.matching import Match
from autograder.gradebook.records import ROSTER_STATUSES
from autograder.gradebook.registry import Registry, normalize_key
from autograder.gradebook.roster import GroupIndex
from autograder.intake.people import Person, combine_people, get_default_key
from autograder.intake.platforms.moodle import ParticipantIndex
from autograder.intake.records import Upload, Worksheet, WorksheetEntry


@dataclass(frozen=True)
class _Claim:
    """One account's statement of who it is."""

    account: str
    is_lab_scoped: bool
    platform: str
    person: Person
    source: str


def get_source_label(source: str, platform: str) -> str:
    """Distinguishes two rows that would have one key."""
    path = PurePosixPath(source)
    labels = {"plain": f"{path.parent.name}/{path.name}", "gradescope": path.name}
    return labels.get(platform, platform.capitalize())


class OwnerResolver:
    def __init__(
        self,
        registry: Registry,
        lab_name: str,
        attempts: Iterable[schema.Attempt],
        worksheet: Worksheet | None,
    ) -> None:
        self.created_count = 0
        self._registry = registry
        self._groups = GroupIndex(registry, lab_name)
        self._participants = worksheet and ParticipantIndex(worksheet)
        rostered = registry.list_rostered()
        self._has_roster = bool(rostered)
        self._index = registry.build_index(rostered or registry.students.values())
        self._merged_index = registry.build_index(
            (student for student in rostered if student.canonical_id), follows_merges=False
        )
        self._used_platforms: dict[int, set[str]] = defaultdict(set)  # by canonical student id
        for attempt in attempts:
            for owner in attempt.owners:
                student = registry.get_canonical(owner.student_id)
                self._used_platforms[student.id].add(attempt.platform)

    def find_owners(self, uploads: list[Upload]) -> list[list[schema.Student]]:
        """The owners of each of `uploads`, which are resolved together, since two may compete."""
        groups = [self._find_roster_group(upload) for upload in uploads]
        claims = [
            [] if group else self._list_claims(upload)
            for upload, group in zip(uploads, groups, strict=True)
        ]
        students = self._resolve_claims({c.account: c for listed in claims for c in listed})
        return [
            group or list(dict.fromkeys(students[claim.account] for claim in listed))
            for group, listed in zip(groups, claims, strict=True)
        ]

    def is_group_upload(self, upload: Upload) -> bool:
        return bool(self._find_roster_group(upload)) or self._has_worksheet_group(upload)

    def _list_participants(self, upload: Upload) -> list[WorksheetEntry]:
        if self._participants and upload.platform == "moodle":
            return self._participants.find_entries(upload.people[0])
        return []

    def _has_worksheet_group(self, upload: Upload) -> bool:
        return any(entry.group for entry in self._list_participants(upload))

    def _find_roster_group(self, upload: Upload) -> list[schema.Student]:
        if upload.platform in ("gradescope", "blackboard") or self._list_participants(upload):
            return []
        person = upload.people[0]
        if upload.platform == "plain" and self._index.match_person(person).student_id:
            return []  # a student's own id takes precedence over a group's name
        return self._groups.find_members(person.name or person.alias)

    def _list_claims(self, upload: Upload) -> list[_Claim]:
        entries = self._list_participants(upload)
        if self._has_worksheet_group(upload):
            people = [(entry.person, entry.person) for entry in entries]
        else:
            people = [(p, combine_people([*(e.person for e in entries), p])) for p in upload.people]
        return [
            _Claim(
                *get_account(upload.platform, uploader, upload.source),
                upload.platform,
                person,
                upload.source,
            )
            for uploader, person in people
        ]

    def _resolve_claims(self, claims: dict[str, _Claim]) -> dict[str, schema.Student]:
        registry, students, matches = self._registry, {}, {}
        for account, claim in claims.items():
            student = registry.find_by_account(account)
            if student and claim.platform == "plain" and self._has_roster:
                # The name of a file can say whose it is, but its path cannot.
                is_waiting = student.status not in ROSTER_STATUSES and not student.canonical_id
                is_named = self._index.match_person(claim.person).student_id
                student = student if is_waiting or is_named else None
            if student:
                students[account] = student
                if student.conflict:  # they may have corrected the id that they typed
                    registry.add_identifiers(student, claim.person, replaces=True)
            else:
                is_typed = claim.platform == "gradescope"
                matches[account] = self._index.match_person(claim.person, is_sid_typed=is_typed)
        claim_counts = Counter(match.student_id for match in matches.values())
        claim_counts.update(registry.get_canonical(student.id).id for student in students.values())
        unmatched = []
        for account, match in matches.items():
            claim = claims[account]
            if match.student_id and self._is_certain(claim, match, claim_counts[match.student_id]):
                students[account] = self._get_named_member(claim.person, match.student_id)
                self._record_claim(students[account], claim)
            else:
                unmatched.append(claim)
        key_counts = Counter(normalize_key(get_default_key(claim.person)) for claim in unmatched)
        for claim in unmatched:
            key = get_default_key(claim.person)
            label = get_source_label(claim.source, claim.platform)
            if key_counts[normalize_key(key)] > 1:
                key = f"{key} ({label})"
            student = students[claim.account] = registry.create_student(
                key, claim.person, "unassigned" if self._has_roster else "unlisted", label
            )
            student.conflict = matches[claim.account].conflict
            self._record_claim(student, claim)
        self.created_count += len(unmatched)
        return students

    def _get_named_member(self, person: Person, student_id: int) -> schema.Student:
        """Of merged students, the one whom `person` names, who keeps the upload after an undo."""
        member = self._registry.students.get(
            self._merged_index.match_person(person).student_id or 0
        )
        if member and member.canonical_id == student_id:
            return member
        return self._registry.students[student_id]

    def _is_certain(self, claim: _Claim, match: Match, claim_count: int) -> bool:
        """Weak evidence never adds an attempt to a student who has one from another account."""
        is_plain = claim.platform == "plain"
        if not (match.is_weak or (is_plain and not self._has_roster)):
            return True
        platforms = self._used_platforms[match.student_id or 0]
        return claim_count == 1 and not (platforms if is_plain else claim.platform in platforms)

    def _record_claim(self, student: schema.Student, claim: _Claim) -> None:
        registry, person = self._registry, claim.person
        registry.add_identifier(
            student, "account", claim.account, is_lab_scoped=claim.is_lab_scoped
        )
        if claim.platform != "plain":
            is_typed = claim.platform == "gradescope" and student.status in ROSTER_STATUSES
            registry.add_identifiers(student, replace(person, sid="") if is_typed else person)
            if not student.conflict and not is_typed:
                key = get_default_key(person)
                registry.add_identifier(student, "key", key, is_lab_scoped=claim.is_lab_scoped)
