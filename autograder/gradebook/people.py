"""A person's identifiers, and how two lists of people are matched."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import partial

from autograder.intake import people
from autograder.intake.people import (
    LETTER_SUBSTITUTES,
    combine_people,
    compact_name,
    get_logins,
    normalize_identifier,
    normalize_text,
    split_name,
)

__all__ = [
    "LETTER_SUBSTITUTES", "combine_people", "compact_name", "normalize_identifier",
    "normalize_text", "split_name",
]  # fmt: skip

# In order of reliability. A Moodle participant id is not here: it differs in each assignment.
IDENTIFIER_FIELDS = ("canvas_id", "brightspace_id", "email", "username", "sid")
MAX_NAME_WORD_COUNT = 8


class Person(people.Person, frozen=True, omit_defaults=True):
    groups: list[str] = []  # noqa: RUF012


def describe_id_mismatch(typed_id: str, people: list[Person]) -> str:
    """A message if the platform has student ids for `people` and `typed_id` is none of theirs."""
    platform_ids = [person.sid for person in people if person.sid]
    if not typed_id or not platform_ids:
        return ""
    if any(normalize_identifier(typed_id) in get_logins(person) for person in people):
        return ""
    return (
        f"The notebook's student_id is {typed_id!r}, but the platform has "
        f"{', '.join(platform_ids)}."
    )


def _get_field(field: str, person: Person) -> set[str]:
    value = getattr(person, field)
    return {normalize_identifier(value)} if value else set()


def _get_name_forms(person: Person) -> set[str]:
    """Each rotation of the name's words, so that "Ada Example" matches Canvas's "exampleada"."""
    words = split_name(person.name or person.alias)[:MAX_NAME_WORD_COUNT]
    return {"".join(words[index:] + words[:index]) for index in range(len(words))}


def _have_consistent_identifiers(first: Person, second: Person) -> bool:
    pairs = ((_get_field(field, first), _get_field(field, second)) for field in IDENTIFIER_FIELDS)
    return all(left == right for left, right in pairs if left and right)


def _have_related_names(first: Person, second: Person) -> bool:
    """Moodle numbers groups and participants alike, so an equal number alone proves nothing."""
    left, right = split_name(first.name), split_name(second.name)
    if not left or not right or "".join(left) == "".join(right):
        return True
    return any(len(word) > 1 and word.isalpha() for word in set(left) & set(right))


# How to get a person's values, and what else must hold for an equal value to be a match.
_MATCH_RULES: list[tuple[Callable[[Person], set[str]], Callable[[Person, Person], bool]]] = [
    (partial(_get_field, "moodle_id"), _have_related_names),
    *((partial(_get_field, field), lambda _, __: True) for field in IDENTIFIER_FIELDS),
    (get_logins, _have_consistent_identifiers),
    (_get_name_forms, _have_consistent_identifiers),
]


class PersonIndex:
    """Finds people by identifier, and then by a name that only one of them has."""

    def __init__(self, targets: Mapping[int, Person]) -> None:
        self._targets = targets
        self._indexes: dict[int, dict[str, list[int]]] = {}  # by rule; built on first use

    def match_people(self, people: Mapping[int, Person]) -> dict[int, int]:
        """Map keys of `people` to keys of the targets, one to one. Ambiguous ones are left out."""
        matches: dict[int, int] = {}
        for rule_index, (_, is_compatible) in enumerate(_MATCH_RULES):
            claims = defaultdict(list)
            for key, person in people.items():
                if key not in matches and len(found := self._look_up(rule_index, person)) == 1:
                    claims[found.pop()].append(key)
            matched_targets = set(matches.values())
            for target, keys in claims.items():
                keys = [key for key in keys if is_compatible(people[key], self._targets[target])]
                if len(keys) == 1 and target not in matched_targets:
                    matches[keys[0]] = target
        return matches

    def _look_up(self, rule_index: int, person: Person) -> set[int]:
        get_values = _MATCH_RULES[rule_index][0]
        if not self._targets or not (values := get_values(person)):
            return set()
        if rule_index not in self._indexes:
            index = self._indexes[rule_index] = defaultdict(list)
            for key, target in self._targets.items():
                for value in get_values(target):
                    index[value].append(key)
        # Two keys are enough to show that a value is ambiguous.
        return {key for value in values for key in self._indexes[rule_index].get(value, [])[:2]}
