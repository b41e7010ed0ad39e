"""Find the one student whom a person's identifiers name, unless any of them contradicts that."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from autograder.identifiers import normalize_identifier
from autograder.intake.people import Person, get_logins, split_name

IDENTIFIER_LABELS = {
    "sid": "id",
    "email": "email",
    "username": "username",
    "canvas_id": "Canvas id",
    "brightspace_id": "Brightspace id",
    "moodle_id": "Moodle id",
}
MAX_NAME_WORD_COUNT = 8


def list_name_forms(name: str) -> set[str]:
    """Each rotation of the words, so that "Ada Example" matches Canvas's "exampleada"."""
    words = split_name(name)[:MAX_NAME_WORD_COUNT]
    return {"".join(words[index:] + words[:index]) for index in range(len(words))}


def _are_equal_names(first: str, second: str) -> bool:
    """Either may omit a middle name."""
    left, right = set(split_name(first)), set(split_name(second))
    return left <= right or right <= left or bool(list_name_forms(first) & list_name_forms(second))


@dataclass(frozen=True)
class Match:
    student_id: int | None = None
    # The evidence is a name, or a typed id alone. It holds only if nobody else makes that claim.
    is_weak: bool = False
    conflict: str = ""  # how the identifiers contradict each other


@dataclass
class _Entry:
    key: str
    names: list[str] = field(default_factory=list)
    kinds: set[str] = field(default_factory=set)


class StudentIndex:
    def __init__(self) -> None:
        self._entries: dict[int, _Entry] = {}
        # By an identifier's kind, or "login", "name" or "alias_name"; then by normalized value.
        self._ids: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))

    def add_person(self, student_id: int, key: str, person: Person) -> None:
        """Call it again with each of the student's other identifiers."""
        entry = self._entries.setdefault(student_id, _Entry(key))
        entry.names += filter(None, [person.name])
        values = {
            "login": get_logins(person),
            "name": list_name_forms(person.name),
            "alias_name": list_name_forms(person.alias),
        }
        for kind in IDENTIFIER_LABELS:
            if value := getattr(person, kind):
                entry.kinds.add(kind)
                values[kind] = {normalize_identifier(value)}
        for kind, forms in values.items():
            for form in forms:
                self._ids[kind][form].add(student_id)

    def _look_up(self, kind: str, values: Iterable[str]) -> set[int]:
        return set[int]().union(*(self._ids[kind].get(value, ()) for value in values))

    def find_by_name(self, person: Person) -> set[int]:
        """A file name may be a person's name, but two file names must be equal as logins."""
        forms = list_name_forms(person.name or person.alias)
        return self._look_up("name", forms) | self._look_up("alias_name", person.name and forms)

    def find_by_login(self, person: Person) -> set[int]:
        return self._look_up("login", get_logins(person))

    def _find_by_identifiers(self, person: Person) -> dict[str, set[int]]:
        found = {
            kind: self._look_up(kind, [normalize_identifier(value)])
            for kind in IDENTIFIER_LABELS
            if (value := getattr(person, kind))
        }
        if "moodle_id" in found:  # Moodle numbers groups and participants alike
            found["moodle_id"] = {i for i in found["moodle_id"] if self._has_name(i, person.name)}
        return {kind: ids for kind, ids in found.items() if ids}

    def _has_name(self, student_id: int, name: str) -> bool:
        names = self._entries[student_id].names
        return not names or any(_are_equal_names(name, other) for other in names)

    def _has_other_identifier(self, student_id: int, person: Person, found: Iterable[str]) -> bool:
        """Whether both have an identifier of one kind, other than the equal ones in `found`."""
        kinds = self._entries[student_id].kinds.difference(found)
        return any(getattr(person, kind) for kind in kinds)

    def match_person(
        self, person: Person, *, is_sid_typed: bool = False, ignores_names: bool = False
    ) -> Match:
        """`is_sid_typed`: the student chose `person.sid`. `ignores_names`: none can contradict."""
        if not (found := self._find_by_identifiers(person)):
            return self._match_without_identifiers(person)
        ids = set.intersection(*found.values())
        named_ids = self._look_up("name", list_name_forms(person.name))
        if len(ids) > 1:
            ids &= named_ids
        if len(ids) != 1:
            return self._create_conflict(person, found)
        (student_id,) = ids
        names = self._entries[student_id].names
        if ignores_names or student_id in named_ids:
            return Match(student_id)
        if names and named_ids:
            return self._create_conflict(person, found | {"name": named_ids})
        if found.keys() != {"sid"}:
            return Match(student_id)
        words = set(split_name(person.name))
        if words and names and all(words.isdisjoint(split_name(name)) for name in names):
            return self._create_conflict(person, found, f", whose name is not {person.name!r}")
        if is_sid_typed and self._has_other_identifier(student_id, person, found):
            return self._create_conflict(person, found, f", whose email is not {person.email!r}")
        return Match(student_id, is_weak=is_sid_typed)

    def _match_without_identifiers(self, person: Person) -> Match:
        ids = self.find_by_login(person)
        if is_weak := not ids:
            ids = self.find_by_name(person)
        if len(ids) != 1 or self._has_other_identifier(min(ids), person, ()):
            return Match()
        return Match(min(ids), is_weak=is_weak or not person.alias)

    def _create_conflict(
        self, person: Person, found: dict[str, set[int]], suffix: str = ""
    ) -> Match:
        def describe_student(student_id: int) -> str:
            entry = self._entries[student_id]
            return entry.names[0] if entry.names else entry.key

        parts = [
            f"the {IDENTIFIER_LABELS.get(kind, kind)} {getattr(person, kind)!r} belongs to "
            + " and ".join(map(describe_student, sorted(ids)[:2]))
            + (f" ({self._entries[min(ids)].key})" if kind == "name" else "")
            for kind, ids in found.items()
        ]
        return Match(conflict=", but ".join(parts) + suffix)
