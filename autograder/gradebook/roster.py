"""Apply a roster to the course's students, and store who is in which group."""

from collections import defaultdict
from dataclasses import dataclass

from sqlalchemy import delete, select

from autograder.errors import UserError
from autograder.gradebook import schema
from autograder.gradebook.matching import IDENTIFIER_LABELS
from autograder.gradebook.registry import Registry
from autograder.intake.people import Person, get_default_key, normalize_group_name
from autograder.intake.records import RosterEntry


@dataclass(frozen=True)
class RosterSummary:
    student_count: int
    staff_count: int
    added_keys: list[str]
    dropped_keys: list[str]
    restored_keys: list[str]
    is_another_class: bool  # most of those who were enrolled are gone
    cross_section_groups: list[str]  # names of the groups with students of several sections


def apply_roster(
    registry: Registry, entries: list[RosterEntry], *, ignores_names: bool = False
) -> RosterSummary:
    """Make `entries` the course's roster. Call `registry.reconcile_students` afterwards.

    Raises `UserError` if an entry's identifiers were different people's in an earlier roster.
    """
    rostered = registry.list_rostered()
    old_statuses = {student.id: student.status for student in rostered}
    students = _match_entries(registry, rostered, entries, ignores_names)
    listed = []
    for position, entry in enumerate(entries):
        if student := students.get(position):
            registry.add_identifiers(student, entry.person, replaces=True)
        else:
            key = get_default_key(entry.person)
            student = registry.create_student(key, entry.person, "enrolled")
        if (student.status, student.role, student.section) != (
            "enrolled",
            entry.role,
            entry.section,
        ):
            student.status, student.role, student.section = "enrolled", entry.role, entry.section
            registry.changed_ids.add(student.id)
        listed.append(student)
    listed_ids = {student.id for student in listed}
    dropped = [s for s in rostered if s.status == "enrolled" and s.id not in listed_ids]
    for student in dropped:
        student.status = "dropped"
        registry.changed_ids.add(student.id)
    registry.session.flush()
    _replace_roster_groups(registry, list(zip(listed, entries, strict=True)))
    student_count = sum(entry.role == "student" for entry in entries)
    return RosterSummary(
        student_count,
        len(entries) - student_count,
        added_keys=[student.key for student in listed if student.id not in old_statuses],
        dropped_keys=[student.key for student in dropped],
        restored_keys=[s.key for s in listed if old_statuses.get(s.id) == "dropped"],
        is_another_class=len(dropped) > max(1, list(old_statuses.values()).count("enrolled") / 2),
        cross_section_groups=_list_cross_section_groups(entries),
    )


def _list_cross_section_groups(entries: list[RosterEntry]) -> list[str]:
    sections = defaultdict(set)
    for entry in entries:
        for lab, group in entry.list_memberships() if entry.section else ():
            sections[lab, group].add(entry.section)
    return sorted({group for (_, group), names in sections.items() if len(names) > 1})


def reconcile_with_roster(registry: Registry) -> None:
    """Give earlier uploads to the students of the roster. Those that match nobody wait."""
    if registry.list_rostered():
        registry.reconcile_students(registry.students.values())
        for student in registry.students.values():
            if student.status == "unlisted":
                student.status = "unassigned"
                registry.changed_ids.add(student.id)


def _match_entries(
    registry: Registry,
    rostered: list[schema.Student],
    entries: list[RosterEntry],
    ignores_names: bool,
) -> dict[int, schema.Student]:
    """By position in `entries`, the student of an earlier roster whom it lists."""
    index = registry.build_index(rostered, follows_merges=False)
    claims: dict[int, list[tuple[bool, int]]] = defaultdict(list)
    for position, entry in enumerate(entries):
        person = entry.person
        if ignores_names and person.sid:
            match = index.match_person(Person(sid=person.sid), ignores_names=True)
            match = match if match.student_id else index.match_person(person, ignores_names=True)
        else:
            match = index.match_person(person, ignores_names=ignores_names)
        if match.conflict:
            raise UserError(
                f"The roster's row for {person.name or get_default_key(person)!r} contradicts the "
                f"stored roster, where {match.conflict}. If the id column holds row numbers, "
                "delete it. If the ids are right, run `neuronlab roster` with --trust-ids."
            )
        if match.student_id:
            claims[match.student_id].append((match.is_weak, position))
    students = {}
    for student_id, student_claims in claims.items():
        (is_weak, position), *rivals = sorted(student_claims)
        if rivals and not rivals[0][0]:
            keys = [get_default_key(entries[p].person) for p in (position, rivals[0][1])]
            raise UserError(
                f"The roster's rows {keys[0]!r} and {keys[1]!r} each have an identifier of "
                f"{registry.students[student_id].key!r}. Correct or delete one of them."
            )
        if not (rivals and is_weak):
            students[position] = registry.students[student_id]
    if ignores_names:
        _remove_reassigned_identifiers(rostered, entries, students)
    return students


def _remove_reassigned_identifiers(
    rostered: list[schema.Student], entries: list[RosterEntry], students: dict[int, schema.Student]
) -> None:
    """An identifier that the roster gives to one student no longer names another."""
    holders = {
        (kind, getattr(entry.person, kind)): students.get(position)
        for position, entry in enumerate(entries)
        for kind in IDENTIFIER_LABELS
    }
    for student in rostered:
        student.identifiers = [
            item
            for item in student.identifiers
            if holders.get((item.kind, item.value), student) is student
        ]


def _replace_roster_groups(
    registry: Registry, members: list[tuple[schema.Student, RosterEntry]]
) -> None:
    """Groups that name no lab also become those of the lab that is being graded, if any."""
    lab_names: set[str | None] = {name for _, entry in members for name in entry.lab_groups}
    if registry.lab_id and any(entry.groups for _, entry in members):
        lab_names.add(registry.session.get_one(schema.Lab, registry.lab_id).name)
    for lab_name in {None, *lab_names}:
        registry.session.execute(delete(schema.GroupMember).filter_by(lab_name=lab_name))
        registry.session.add_all(
            schema.GroupMember(lab_name=lab_name, group_name=group, student_id=student.id)
            for student, entry in members
            for group in entry.get_groups(lab_name or "")
        )


class GroupIndex:
    """One lab's groups: its own, or else the roster's, which become its own on first use."""

    def __init__(self, registry: Registry, lab_name: str) -> None:
        self._registry, self._lab_name = registry, lab_name
        statement, session = select(schema.GroupMember), registry.session
        self._members = (
            session.scalars(statement.filter_by(lab_name=lab_name)).all()
            or session.scalars(statement.filter_by(lab_name=None)).all()
        )
        self._groups: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for member in self._members:
            name = member.group_name
            self._groups[normalize_group_name(name)][name].append(member.student_id)

    def find_members(self, name: str) -> list[schema.Student]:
        """Empty unless `name` names exactly one group."""
        groups = self._groups.get(normalize_group_name(name), {})
        if len(groups) != 1:
            return []
        if self._members and self._members[0].lab_name is None:
            self._registry.session.add_all(
                schema.GroupMember(
                    lab_name=self._lab_name, group_name=item.group_name, student_id=item.student_id
                )
                for item in self._members
            )
            self._members = []
        return [self._registry.students[i] for ids in groups.values() for i in ids]
