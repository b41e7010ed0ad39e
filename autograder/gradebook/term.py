"""Compute a student's total for the term, and its letter."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from autograder.course.config import TermPolicy
from autograder.gradebook.points import round_points
from autograder.gradebook.records import GradebookSettings, RowStatus
from autograder.intake.people import Person


class TermLab(NamedTuple):
    name: str
    title: str
    max_score: float
    weight: float


class LabScore(NamedTuple):
    student_id: int  # in that lab's database
    status: RowStatus
    score: float | None


@dataclass
class TermRow:
    key: str
    person: Person
    section: str = ""
    scores: dict[str, LabScore] = field(default_factory=dict)  # by lab name
    total: float | None = None  # in percent; None until every lab that counts has a final score
    letter: str = ""
    dropped_labs: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def create_term_lab(settings: GradebookSettings, weight: float) -> TermLab:
    return TermLab(settings.lab.name, settings.lab.title, settings.max_score, weight)


def add_total(row: TermRow, labs: list[TermLab], policy: TermPolicy) -> None:
    """`total` is the mean of the labs' percentages, weighted by `weight`.

    A lab with no submission counts as 0, and an excused one is left out.
    """
    fractions, is_final = {}, True
    for lab in labs:
        _, status, score = row.scores.get(lab.name) or (0, "missing", None)
        if status == "excused":
            row.notes.append(f"{lab.name}: excused.")
        elif lab.weight and lab.max_score:
            fractions[lab] = (score or 0) / lab.max_score
            if status == "missing":
                row.notes.append(f"{lab.name}: no submission, counted as 0.")
            elif score is None:
                row.notes.append(f"{lab.name}: {status}, so there is no total yet.")
                is_final = False
    if not (is_final and fractions):
        return
    kept_labs, mean = _select_best_labs(fractions, max(len(fractions) - policy.drop_lowest, 1))
    row.dropped_labs = [lab.name for lab in fractions if lab not in kept_labs]
    row.notes += [f"{name}: dropped as a lowest score." for name in row.dropped_labs]
    row.total = total = round_points(100 * mean)
    reached = [letter for letter, minimum in policy.letters.items() if total >= minimum]
    row.letter = max(reached, key=policy.letters.__getitem__, default="")


def _select_best_labs(fractions: dict[TermLab, float], count: int) -> tuple[list[TermLab], float]:
    """The `count` labs with the highest weighted mean, and that mean (Dinkelbach's method)."""

    def compute_mean(labs: list[TermLab]) -> float:
        weighted_sum = math.fsum(lab.weight * fractions[lab] for lab in labs)
        return weighted_sum / math.fsum(lab.weight for lab in labs)

    best_labs = sorted(fractions, key=fractions.__getitem__, reverse=True)[:count]
    mean = compute_mean(best_labs)
    while count < len(fractions):
        labs = sorted(fractions, key=lambda lab: lab.weight * (mean - fractions[lab]))[:count]
        if (new_mean := compute_mean(labs)) <= mean:
            break
        best_labs, mean = labs, new_mean
    return best_labs, mean
