"""A person's identifiers, and the normal forms in which identifiers and names are compared."""

import re
import unicodedata
from collections.abc import Iterable

from msgspec import Struct, structs

from autograder.identifiers import normalize_identifier

# Letters that Unicode does not decompose into a base letter and an accent.
LETTER_SUBSTITUTES = {
    "ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th",
}  # fmt: skip
_SUBSTITUTION_TABLE = str.maketrans(LETTER_SUBSTITUTES)
# Moodle escapes a group's name as HTML, then removes "&" to make a file name.
HTML_ENTITY_PATTERN = re.compile(r"(?:amp|lt|gt|quot|#0?39);")


class Person(Struct, frozen=True, omit_defaults=True):
    name: str = ""
    sid: str = ""
    email: str = ""
    username: str = ""
    canvas_id: str = ""
    moodle_id: str = ""  # valid in one assignment only; in a download, it may be a group's id
    brightspace_id: str = ""
    alias: str = ""  # an identifier of unknown kind: a file name, or a roster's `student` column


def get_default_key(person: Person) -> str:
    """The value of the `student` column for a student who is first seen as `person`."""
    platform_id = person.canvas_id or person.moodle_id or person.brightspace_id
    name = f"{person.name or 'Participant'}_{platform_id}" if platform_id else person.name
    return person.alias or person.sid or person.email or person.username or name


def combine_people[T: Person](people: Iterable[T]) -> T:
    """Each field has its first non-empty value in `people`."""
    first, *others = people
    if not others:
        return first
    columns = zip(*map(structs.astuple, (first, *others)), strict=True)
    return type(first)(*(next(filter(None, values), values[0]) for values in columns))


def normalize_text(text: str) -> str:
    """Lower case without accents: "Søren Müller" gives "soren muller"."""
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", text).casefold().translate(_SUBSTITUTION_TABLE)
    return "".join(character for character in decomposed if not unicodedata.combining(character))


def split_name(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", normalize_text(name))


def compact_name(name: str) -> str:
    """The letters and digits of `name`. Platforms drop or replace the rest in file names."""
    return "".join(split_name(name))


def normalize_group_name(name: str) -> str:
    """Equal for "R&D team_1" and "Ramp;D team 1", which is its name in Moodle's download."""
    return compact_name(HTML_ENTITY_PATTERN.sub("", name)) or name.strip()


def get_logins(person: Person) -> set[str]:
    """Every form in which a student, or another platform, may write this person's id."""
    values = (person.sid, person.email, person.email.partition("@")[0], person.username)
    return {normalize_identifier(value) for value in (*values, person.alias) if value}
