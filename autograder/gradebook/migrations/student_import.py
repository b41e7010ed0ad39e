"""Turn each old lab's rows and identities into the course's students."""

from collections import defaultdict

from msgspec.structs import replace

from autograder.gradebook import schema
from autograder.gradebook.accounts import get_account
from autograder.gradebook.matching import IDENTIFIER_LABELS, StudentIndex
from autograder.gradebook.migrations import old_records as old
from autograder.gradebook.registry import Registry
from autograder.intake.people import Person, combine_people


def join_rows(registry: Registry, lab: old.Lab) -> dict[int, int]:
    """Find or create the student of each row. Returns their ids, by the row's identity id.

    Two rows of one lab are never one student, so that the lab's scores stay as they are.
    """
    index = registry.build_index(registry.students.values())
    for student in registry.students.values():
        index.add_person(student.canonical_id or student.id, student.key, Person(alias=student.key))
    claims: dict[int, list[tuple[bool, int]]] = defaultdict(list)
    for row in lab.rows:
        person = replace(row.student.person, moodle_id="", alias=row.student.key)
        match = index.match_person(person)
        if match.student_id:
            claims[match.student_id].append((match.is_weak, row.student.id))
    student_ids = {}
    for student_id, student_claims in claims.items():
        (is_weak, row_id), *rivals = sorted(student_claims)
        if not rivals or is_weak != rivals[0][0]:
            student_ids[row_id] = student_id
    merged_ids = {decision.identity_id for decision in _list_merges(lab)}
    for row in lab.rows:
        identities = [lab.identities[i] for i in row.student.identity_ids]
        is_enrolled = any(identity.origin == "roster" for identity in identities)
        if row.student.id in student_ids:
            student = registry.students[student_ids[row.student.id]]
        else:
            status: schema.StudentStatus = "enrolled" if is_enrolled else "unlisted"
            student = registry.create_student(row.student.key, Person(), status, lab.name)
            student_ids[row.student.id] = student.id
        merged_people = [identity.person for identity in identities if identity.id in merged_ids]
        person = _remove_identifiers(row.student.person, merged_people)
        person = combine_people([person, identities[0].person])
        # A file's name identifies only the student whose key it gave.
        has_own_alias = student.status != "enrolled" or identities[0].origin == "roster"
        alias = identities[0].person.alias if has_own_alias else ""
        registry.add_identifiers(student, replace(person, alias=alias))
        for key in {row.student.key, *row.student.former_keys} - {student.key}:
            registry.add_identifier(student, "key", key, is_lab_scoped=True)
    return student_ids


def _remove_identifiers(person: Person, others: list[Person]) -> Person:
    """`person` without the identifiers that it has from `others`."""
    kinds = [
        kind
        for kind in IDENTIFIER_LABELS
        if any(getattr(person, kind) == getattr(other, kind) for other in others)
    ]
    return replace(person, **dict.fromkeys(kinds, ""))


def _list_merges(lab: old.Lab) -> list[old.Decision]:
    return [d for d in lab.decisions if d.action.type == "merge" and not d.undone_at]


def assign_identities(
    registry: Registry, lab: old.Lab, student_ids: dict[int, int]
) -> dict[int, list[int]]:
    """By identity id, the id of its student, or those of a group's members.

    An identity that was merged becomes a student of its own, so that the merge can be undone.
    """
    owner_ids: dict[int, list[int]] = defaultdict(list)
    merges = {decision.identity_id: decision for decision in _list_merges(lab)}
    enrolled = registry.build_index(registry.list_rostered(), follows_merges=False)

    def create_student(identity: old.Identity) -> int:
        person, is_enrolled = _get_person(identity), identity.origin == "roster"
        if is_enrolled and enrolled.find_by_login(person):
            # Another lab has this entry of the roster as a student, who keeps its identifiers.
            person, is_enrolled = Person(person.name), False
        status: schema.StudentStatus = "enrolled" if is_enrolled else "unassigned"
        if not lab.has_roster:
            status = "unlisted"
        return registry.create_student(identity.key, person, status, identity.label).id

    for row in lab.rows:
        root_id, *other_ids = row.student.identity_ids
        owner_ids[root_id] = [student_ids[root_id]]
        merged_entries = StudentIndex()
        for identity in (lab.identities[i] for i in other_ids if i in merges):
            owner_ids[identity.id] = [create_student(identity)]
            if identity.origin == "roster":
                merged_entries.add_person(owner_ids[identity.id][0], identity.key, identity.person)
        for identity in (lab.identities[i] for i in other_ids if i not in merges):
            match = merged_entries.match_person(identity.person)
            owner_ids[identity.id].append(match.student_id or student_ids[root_id])
        for identity_id in (i for i in other_ids if i in merges):
            target_id = merges[identity_id].action.target_id
            # Each was merged into the row, though a chain of merges may have joined it there.
            target_ids = owner_ids[target_id if target_id in row.student.identity_ids else root_id]
            source = registry.students[owner_ids[identity_id][0]]
            target = registry.students[target_ids[0]]
            if registry.get_canonical(target.id) is source:
                target = registry.students[student_ids[root_id]]
            registry.merge_students(source, target)
    # Undone decisions, and the history, can refer to an identity that no longer has a row.
    referenced_ids = [attempt.identity_id for attempt in lab.attempts]
    referenced_ids += (decision.identity_id for decision in lab.decisions)
    referenced_ids += (entry.identity_id for entry in lab.history)
    referenced_ids += filter(None, (decision.action.target_id for decision in lab.decisions))
    for identity in (lab.identities[i] for i in referenced_ids):
        if identity.id not in owner_ids:
            student = registry.create_student(identity.key, Person(), "unassigned", identity.label)
            owner_ids[identity.id] = [student.id]
    _add_accounts(registry, lab, owner_ids)
    return dict(owner_ids)


def _get_person(identity: old.Identity) -> Person:
    is_anonymous = identity.origin == "canvas" and identity.person == Person()
    return Person(alias=identity.name) if is_anonymous else identity.person


def list_uploaders(lab: old.Lab, attempt: old.Attempt) -> list[Person]:
    return attempt.group or [_get_person(lab.identities[attempt.identity_id])]


def _add_accounts(registry: Registry, lab: old.Lab, owner_ids: dict[int, list[int]]) -> None:
    """A later upload finds its student by these."""
    for identity_id, (student_id, *other_members) in owner_ids.items():
        identity = lab.identities[identity_id]
        if other_members or identity.origin in ("roster", "instructor"):
            continue
        if identity.origin == "worksheet" and not identity.person.moodle_id:
            continue
        platform = "moodle" if identity.origin == "worksheet" else identity.origin
        for token in (identity.token, *identity.other_tokens):
            source = token.removeprefix("path:")
            account, is_lab_scoped = get_account(platform, _get_person(identity), source)
            student = registry.students[student_id]
            registry.add_identifier(student, "account", account, is_lab_scoped=is_lab_scoped)
