"""A model of the documented grading rules, in plain data. It shares no code with the gradebook.

Times are whole hours. A question is identified by its position, which a rename does not change.
"""

import itertools
import math
from dataclasses import dataclass, field

MANUAL_QUESTION = 2
LETTERS = {"A": 75, "B": 40, "F": 0}


@dataclass(eq=False)
class Attempt:
    lab: str
    owners: set
    time: int
    passed: tuple  # for each automatic question
    essay: str


@dataclass(eq=False)
class Decision:
    lab: str
    number: int
    kind: str
    student: str | None = None
    value: object = None
    question: int | None = None
    attempt: Attempt | None = None
    item_indexes: tuple | None = None  # of a mark that follows the rubric
    is_undone: bool = False


@dataclass
class Lab:
    due: int
    points: list = field(default_factory=lambda: [4, 6, 5])
    closes: int | None = None
    weight: int = 1
    has_extra_credit: bool = False  # for the first question
    rubric: tuple = (0, 1, 2)  # the base points, then each item's

    @property
    def max_score(self):
        return sum(self.points[self.has_extra_credit :])


@dataclass
class Grade:
    status: str
    score: float | None = None
    attempt: Attempt | None = None
    provisional_score: float = 0
    slip_days_used: int = 0


@dataclass
class Course:
    labs: dict
    listed: set = field(default_factory=set)  # on any roster so far
    enrolled: set = field(default_factory=set)
    attempts: list = field(default_factory=list)
    decisions: list = field(default_factory=list)
    counted_attempt: str = "latest"
    percent_per_day: int = 10
    slip_days: int = 0
    drop_lowest: int = 0

    def get_student(self, key):
        """The student that `key` is now part of."""
        for decision in self.decisions:
            if decision.kind == "merge" and decision.student == key and not decision.is_undone:
                return self.get_student(decision.value)
        return key

    def get_status(self, student):
        if student in map(self.get_student, self.enrolled):
            return "enrolled"
        return "dropped" if student in self.listed else "unassigned"

    def list_students(self):
        keys = self.listed.union(*(attempt.owners for attempt in self.attempts))
        return sorted(set(map(self.get_student, keys)))

    def list_attempts(self, student, lab):
        own = [
            attempt
            for attempt in self.attempts
            if attempt.lab == lab and student in map(self.get_student, attempt.owners)
        ]
        return sorted(own, key=lambda attempt: attempt.time)

    def list_decisions(self, student, lab, kind):
        """Those that are not undone, oldest first."""
        attempts = self.list_attempts(student, lab)

        def is_about_student(decision):
            if kind == "mark":
                return decision.attempt in attempts
            if kind == "dismissal":
                return decision.student == student
            return self.get_student(decision.student) == student

        decisions = (
            d for d in self.decisions if (d.lab, d.kind, d.is_undone) == (lab, kind, False)
        )
        return list(filter(is_about_student, decisions))

    def get_extension(self, student, lab):
        return next((d.value for d in self.list_decisions(student, lab, "extension")[::-1]), 0)

    def list_open_attempts(self, student, lab):
        cutoff = max(self.labs[lab].closes or math.inf, self.get_extension(student, lab))
        return [attempt for attempt in self.list_attempts(student, lab) if attempt.time <= cutoff]

    def compute_mark(self, student, lab, attempt):
        marks = self.list_decisions(student, lab, "mark")
        marks = [mark for mark in marks if mark.attempt.essay == attempt.essay] or marks
        if not marks:
            return None
        if marks[-1].item_indexes is None:
            return marks[-1].value
        base, *items = self.labs[lab].rubric
        points = base + sum(items[index] for index in marks[-1].item_indexes) + marks[-1].value
        return min(max(points, 0), self.labs[lab].points[MANUAL_QUESTION])

    def grade_attempt(self, student, lab, attempt, slip_days):
        overrides = {d.question: d.value for d in self.list_decisions(student, lab, "override")}
        total = overrides.get(None)
        if not attempt:
            return Grade("missing") if total is None else Grade("graded", total)
        mark = self.compute_mark(student, lab, attempt)
        is_final = total is not None or mark is not None
        if total is None:
            total = (mark or 0) + sum(
                overrides.get(question, self.labs[lab].points[question] * is_passed)
                for question, is_passed in enumerate(attempt.passed)
            )
        due = max(self.labs[lab].due, self.get_extension(student, lab))
        late_days = max(0, math.ceil((attempt.time - due) / 24))
        used = min(late_days, slip_days)
        score = round(total * max(0, 100 - (late_days - used) * self.percent_per_day) / 100, 5)
        status = "graded" if is_final else "incomplete"
        return Grade(status, score if is_final else None, attempt, score, used)

    def grade_lab(self, student, lab, slip_days):
        attempts = self.list_open_attempts(student, lab)
        chosen = [
            decision.attempt
            for decision in self.list_decisions(student, lab, "choice")
            if decision.attempt in self.list_attempts(student, lab)
        ]
        if chosen and chosen[-1] in attempts:
            attempts = chosen[-1:]
        elif self.counted_attempt == "latest":
            attempts = attempts[-1:]
        grades = [self.grade_attempt(student, lab, a, slip_days) for a in attempts or [None]]
        grade = max(grades[::-1], key=lambda g: (g.provisional_score, -g.slip_days_used))
        if self.get_status(student) == "dropped":
            return Grade("dropped", attempt=grade.attempt)
        if any(self.list_decisions(student, lab, kind) for kind in ("excusal", "dismissal")):
            return Grade("excused", attempt=grade.attempt)
        return grade

    def grade_student(self, student):
        """By lab. Slip days are spent in order of due date."""
        grades, slip_days = {}, self.slip_days
        for lab in sorted(self.labs, key=lambda lab: (self.labs[lab].due, lab)):
            if student in self.listed or self.list_attempts(student, lab):
                grades[lab] = self.grade_lab(student, lab, slip_days)
                slip_days -= grades[lab].slip_days_used
        return grades

    def compute_total(self, student):
        """The term's total and letter, by trying every choice of labs to drop."""
        grades = {lab: g for lab, g in self.grade_student(student).items() if g.status != "excused"}
        if not grades or any(grade.status == "incomplete" for grade in grades.values()):
            return None, ""

        def compute_mean(names):
            labs = [(self.labs[name], grades[name].score or 0) for name in names]
            weighted_sum = sum(lab.weight * score / lab.max_score for lab, score in labs)
            return 100 * weighted_sum / sum(lab.weight for lab, _ in labs)

        choices = itertools.combinations(grades, max(len(grades) - self.drop_lowest, 1))
        total = round(max(map(compute_mean, choices)), 5)
        return total, next(letter for letter, minimum in LETTERS.items() if total >= minimum)
