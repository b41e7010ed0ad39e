"""Join several labs' rows by student, and compute the weighted total."""

from collections import defaultdict
from dataclasses import dataclass, field

from msgspec.structs import replace

from autograder.errors import UserError
from autograder.gradebook.identities import allocate_key, normalize_key
from autograder.gradebook.people import Person, PersonIndex, combine_people, split_name
from autograder.gradebook.points import round_points
from autograder.gradebook.records import GradebookSettings, Row


@dataclass
class TermRow:
    key: str
    person: Person
    rows: dict[str, Row] = field(default_factory=dict)  # by lab name
    total: float | None = None  # in percent; None until every lab that counts has a final score
    notes: list[str] = field(default_factory=list)


def compute_term(labs: list[tuple[GradebookSettings, list[Row]]]) -> list[TermRow]:
    """`total` is the mean of the labs' percentages, weighted by `policy.weight`.

    A lab with no submission counts as 0, and an excused one is left out.
    """
    lab_names = [settings.lab.name for settings, _ in labs]
    for name in lab_names:
        if lab_names.count(name) > 1:
            raise UserError(f"Two of these directories hold {name}. Give one for each lab.")
    term_rows: list[TermRow] = []
    used_keys: set[str] = set()
    for settings, rows in labs:
        people = {index: _get_term_person(row) for index, row in enumerate(rows)}
        person_index = PersonIndex({index: row.person for index, row in enumerate(term_rows)})
        matches = person_index.match_people(people)
        for index, row in enumerate(rows):
            if index in matches:
                term_row = term_rows[matches[index]]
                if people[index] != term_row.person:
                    term_row.person = combine_people([term_row.person, people[index]])
            else:
                term_row = TermRow(allocate_key(row.key, used_keys), people[index])
                term_rows.append(term_row)
            term_row.rows[settings.lab.name] = row
    _note_possible_duplicates(term_rows)
    for term_row in term_rows:
        _add_total(term_row, [settings for settings, _ in labs])
    return sorted(term_rows, key=lambda term_row: normalize_key(term_row.key))


def _get_term_person(row: Row) -> Person:
    """A student is also known by their key. A Moodle id holds for one lab only."""
    return replace(row.student.person, moodle_id="", groups=[], alias=row.key)


def _note_possible_duplicates(term_rows: list[TermRow]) -> None:
    """Rows with one name and no lab in common may be a student whom no identifier joined."""
    rows_by_name = defaultdict(list)
    for term_row in term_rows:
        words = split_name(term_row.person.name or term_row.person.alias)
        rows_by_name[tuple(sorted(words))].append(term_row)
    for namesakes in rows_by_name.values():
        for term_row in namesakes:
            others = (other for other in namesakes if other.rows.keys().isdisjoint(term_row.rows))
            if other := next(others, None):
                term_row.notes.append(f"May be the same person as {other.key}: add a roster.")


def _add_total(term_row: TermRow, labs: list[GradebookSettings]) -> None:
    weighted_sum = weight_sum = 0.0
    is_final = True
    for settings in labs:
        lab, weight = settings.lab, settings.policy.weight
        row = term_row.rows.get(lab.name)
        if row and any(flag.kind == "identity" and flag.related_key for flag in row.flags):
            term_row.notes.append(f"{lab.name}: may have another row.")
        if row and row.status == "excused":
            term_row.notes.append(f"{lab.name}: excused.")
        elif weight and lab.max_score:
            weight_sum += weight
            if not row or row.status == "missing":
                term_row.notes.append(f"{lab.name}: no submission, counted as 0.")
            elif row.score is None:
                term_row.notes.append(f"{lab.name}: {row.status}, so there is no total yet.")
                is_final = False
            else:
                weighted_sum += weight * row.score / lab.max_score
    if is_final and weight_sum:
        term_row.total = round_points(100 * weighted_sum / weight_sum)
