"""All students of the course in memory, for the commands that add or identify many at once."""

import itertools
import unicodedata
from collections import defaultdict
from collections.abc import Container, Iterable

from msgspec.structs import asdict, replace
from sqlalchemy import or_, select, update
from sqlalchemy.orm import Session, selectinload

from autograder.gradebook import schema
from autograder.gradebook.matching import Match, StudentIndex
from autograder.gradebook.records import ROSTER_STATUSES
from autograder.gradebook.students import set_merge_target
from autograder.identifiers import normalize_identifier
from autograder.intake.people import Person


def normalize_key(key: str) -> str:
    """Keys name directories, and some file systems ignore case and Unicode normalization."""
    return unicodedata.normalize("NFC", key).casefold()


def allocate_key(preferred_key: str, used_keys: Container[str]) -> str:
    """`preferred_key`, with a number if its normalized form is in `used_keys`."""
    keys = itertools.chain([preferred_key], (f"{preferred_key} {n}" for n in itertools.count(2)))
    return next(key for key in keys if normalize_key(key) not in used_keys)


class Registry:
    """Valid for one write transaction. Of identifiers that hold in one lab, it has `lab_id`'s."""

    def __init__(self, session: Session, lab_id: int | None = None) -> None:
        self.session, self.lab_id = session, lab_id
        self.changed_ids: set[int] = set()  # whose rows in other labs need a refresh
        column = schema.Identifier.lab_id
        in_scope = schema.Student.identifiers.and_(or_(column.is_(None), column == lab_id))
        statement = select(schema.Student).options(selectinload(in_scope))
        students = session.scalars(statement.execution_options(populate_existing=True))
        self.students = {student.id: student for student in students}
        self._by_key = {normalize_key(s.key): s for s in self.students.values()}
        self._by_account = {
            identifier.value: student
            for student in self.students.values()
            for identifier in student.identifiers
            if identifier.kind == "account"
        }
        self._new_ids = itertools.count(max(self.students, default=0) + 1)

    def list_rostered(self) -> list[schema.Student]:
        return [student for student in self.students.values() if student.status in ROSTER_STATUSES]

    def get_canonical(self, student_id: int) -> schema.Student:
        return self.students[self.students[student_id].canonical_id or student_id]

    def find_by_account(self, account: str) -> schema.Student | None:
        return self._by_account.get(account)

    def get_person(self, student: schema.Student) -> Person:
        values = {i.kind: i.value for i in student.identifiers if i.kind not in ("key", "account")}
        return Person(student.name, **values)

    def create_student(
        self, key: str, person: Person, status: schema.StudentStatus, label: str = ""
    ) -> schema.Student:
        """If `key` is in use, `label` is added to it. A roster's key takes precedence."""
        holder = self._by_key.get(normalize_key(key))
        if holder and status in ROSTER_STATUSES and holder.status not in ROSTER_STATUSES:
            del self._by_key[normalize_key(key)]
            holder.key = allocate_key(f"{holder.key} (not on the roster)", self._by_key)
            self._by_key[normalize_key(holder.key)] = holder
            self.changed_ids.add(holder.id)
        elif holder and label:
            key = f"{key} ({label})"
        key = allocate_key(key, self._by_key)
        student = schema.Student(
            id=next(self._new_ids), key=key, name="", conflict="", status=status, identifiers=[]
        )
        self.session.add(student)
        self.students[student.id] = self._by_key[normalize_key(key)] = student
        self.add_identifier(student, "key", key)
        self.add_identifiers(student, person)
        return student

    def add_identifier(
        self, student: schema.Student, kind: str, value: str, *, is_lab_scoped: bool = False
    ) -> None:
        """Make `value` the student's current identifier of this `kind`."""
        existing = [identifier for identifier in student.identifiers if identifier.kind == kind]
        current = existing if kind in ("key", "account") else existing[-1:]
        if any(item.value == value for item in current) or (is_lab_scoped and not self.lab_id):
            return
        identifier = schema.Identifier(
            kind=kind,
            value=value,
            normalized_value=normalize_identifier(value),
            lab_id=self.lab_id if is_lab_scoped else None,
        )
        student.identifiers.append(identifier)
        if kind == "account":
            self._by_account[value] = student
        elif not is_lab_scoped:
            self.changed_ids.add(student.id)

    def add_identifiers(
        self, student: schema.Student, person: Person, *, replaces: bool = False
    ) -> bool:
        """Add those of a kind that the student lacks, or all. Returns whether there was one."""
        known = asdict(self.get_person(student))
        if person.sid and known["sid"].lstrip("0") == person.sid:  # a spreadsheet strips zeros
            person = replace(person, sid=known["sid"])
        values = {
            kind: value
            for kind, value in asdict(person).items()
            if value and value != known[kind] and (replaces or not known[kind])
        }
        for kind, value in values.items():
            if kind == "name":
                student.name = value
                self.changed_ids.add(student.id)
            else:
                self.add_identifier(student, kind, value, is_lab_scoped=kind == "moodle_id")
        return bool(values)

    def merge_students(self, source: schema.Student, target: schema.Student) -> None:
        set_merge_target(self.session, source, target)
        self.changed_ids |= {source.id, target.id}

    def build_index(
        self, students: Iterable[schema.Student], *, follows_merges: bool = True
    ) -> StudentIndex:
        """With `follows_merges`, each also has the identifiers of those merged into them."""
        index, families = StudentIndex(), {student.id: [student] for student in students}
        for member in self.students.values() if follows_merges else ():
            if member.canonical_id in families:
                families[member.canonical_id].append(member)
        for student_id, family in families.items():
            first = family[0]
            if follows_merges and first.canonical_id:
                continue
            for member in family:
                # A merged upload's file name or typed id was wrong, and Canvas may name a group.
                is_upload = member is not first and member.status not in ROSTER_STATUSES
                ignored_kinds = ["key", "account"]
                if member.conflict or (is_upload and first.status in ROSTER_STATUSES):
                    ignored_kinds += ["sid", "alias"]
                person = self.get_person(member)
                name = "" if is_upload and person.canvas_id else member.name
                current = replace(person, name=name, **dict.fromkeys(ignored_kinds[2:], ""))
                index.add_person(student_id, first.key, current)
                for item in member.identifiers:
                    if item.kind not in ignored_kinds and item.value != getattr(person, item.kind):
                        index.add_person(student_id, first.key, Person(**{item.kind: item.value}))
        return index

    def load_attempt_labs(self) -> dict[int, set[int]]:
        """By canonical student id, the labs in which they have an attempt."""
        labs = defaultdict(set)
        statement = select(schema.AttemptOwner.student_id, schema.Attempt.lab_id).join(
            schema.Attempt
        )
        for student_id, lab_id in self.session.execute(statement):
            labs[self.get_canonical(student_id).id].add(lab_id)
        return labs

    def reconcile_students(self, candidates: Iterable[schema.Student]) -> None:
        """Merge each of `candidates` who is on no roster into the student whom they now match."""
        attempt_labs = self.load_attempt_labs()
        sources = {
            student.id: student
            for student in candidates
            if not student.canonical_id
            # An unassigned row with no upload left is nobody, whatever its name.
            if student.status == "unlisted"
            or (student.status == "unassigned" and attempt_labs[student.id])
        }
        if not sources:
            return
        others = (student for student in self.students.values() if student.id not in sources)
        index = self.build_index(self.list_rostered() or others)
        claims: dict[int, list[tuple[schema.Student, Match]]] = defaultdict(list)
        for student in sources.values():
            is_typed = any(item.value.startswith("gradescope:") for item in student.identifiers)
            match = index.match_person(self.get_person(student), is_sid_typed=is_typed)
            if match.student_id:
                claims[match.student_id].append((student, match))
            elif match.conflict and not student.conflict:
                student.conflict = match.conflict
                self.changed_ids.add(student.id)
        for target_id, target_claims in claims.items():
            claimant_ids = {target_id, *(student.id for student, _ in target_claims)}
            for student, match in target_claims:
                rival_labs = (attempt_labs[i] for i in claimant_ids if i != student.id)
                if match.is_weak and any(labs & attempt_labs[student.id] for labs in rival_labs):
                    continue
                if student.status == "unlisted":  # a real student, so an excusal is not a dismissal
                    dismissals = update(schema.Decision).filter_by(
                        student_id=student.id, kind="dismissal"
                    )
                    self.session.execute(dismissals.values(kind="excusal"))
                student.conflict = ""
                self.merge_students(student, self.students[target_id])
