"""A stateful property: after any sequence of use cases, the gradebook equals a small model.

For a long run with new random sequences, set NEURONLAB_MODEL_EXAMPLES to their number.
"""

import itertools
import os
import shutil
from collections import defaultdict
from datetime import UTC, datetime, timedelta

import msgspec
import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from autograder.build.manifest import BUNDLE_NAME
from autograder.course.config import read_settings
from autograder.course.paths import CONFIG_PATH, Course
from autograder.gradebook import database
from autograder.gradebook.records import Mark, RubricItem
from autograder.models import LabInfo, Limits
from autograder.services import decide, mark
from autograder.services.directories import open_gradebook, open_gradebooks
from autograder.services.grade import GradeRequest, grade_lab
from autograder.services.roster import set_roster
from autograder.services.term import compute_term
from support import create_zip, term, write_files
from support import gradebook_model as model
from support.gradebook import create_gradescope_export, encode_table
from support.term import FUNCTION_NAMES, PROMPT

EXAMPLE_COUNT = int(os.environ.get("NEURONLAB_MODEL_EXAMPLES", "0"))
START_TIME = datetime(2027, 2, 1, tzinfo=UTC)
KEYS = ("s1", "s2", "s3", "s4")
OPTIONS = {"reason": "A test", "author": "tester"}

LABS = st.sampled_from(["a", "b", "c"])
INDEXES = st.integers(0, 11)  # selects from whatever the model has at that step
HOURS = st.integers(60, 240)
TEAMS = st.sampled_from(["", "owls", "elks"])
WORK = st.tuples(
    HOURS, st.tuples(st.booleans(), st.booleans()), st.sampled_from(["By symmetry.", "By parity."])
)


def format_time(hours):
    return (START_TIME + timedelta(hours=hours)).isoformat()


def select_item(items, index):
    return items[index % len(items)] if items else None


class FakeBackend:
    """Reads each answer as text. No notebook runs."""

    print_message = staticmethod(print)
    compute_result_key, grade = term.compute_result_key, term.grade_jobs

    def __init__(self, root):
        self.course = Course(root, read_settings(root / CONFIG_PATH), editable=True)


class GradebookMachine(RuleBasedStateMachine):
    def __init__(self, root):
        super().__init__()
        self.root, self.numbers = root, itertools.count(1)
        self.model = model.Course({"a": model.Lab(72), "b": model.Lab(120), "c": model.Lab(96)})
        self.names = {lab: ["q1", "q2", "essay"] for lab in self.model.labs}
        self.teams = defaultdict(set)  # by lab and team
        self.paths = {}  # of each plain attempt that can be graded again
        self.decision_counts = defaultdict(int)

    def teardown(self):
        shutil.rmtree(self.root, ignore_errors=True)

    # Driving the gradebook

    def write_course(self):
        course = self.model
        letters = ", ".join(f"{letter} = {minimum}" for letter, minimum in model.LETTERS.items())
        lines = [f'counted_attempt = "{course.counted_attempt}"', "[late]"]
        lines += [f"percent_per_day = {course.percent_per_day}", f"slip_days = {course.slip_days}"]
        lines += ["[term]", f"drop_lowest = {course.drop_lowest}", f"letters = {{ {letters} }}"]
        for name, lab in course.labs.items():
            *automatic_names, manual_name = names = self.names[name]
            lines += [f"[labs.{name}]", f"due = {format_time(lab.due)}", f"weight = {lab.weight}"]
            lines += [f"closes = {format_time(lab.closes)}"] if lab.closes else []
            lines.append(f"extra_credit = {names[: lab.has_extra_credit]}")
            points = dict(zip(names, lab.points, strict=True))
            info = LabInfo(
                *(name, name, points, {name: list(FUNCTION_NAMES)}, "", Limits(), "visible"),
                question_answers={q: [FUNCTION_NAMES[i]] for i, q in enumerate(automatic_names)},
                manual_questions=[manual_name],
                manual_blocks={manual_name: [PROMPT]},
                case_points={question: {"case": points[question]} for question in automatic_names},
            )
            bundle = create_zip({"lab.json": msgspec.json.encode(info), "tests/accepted": "True"})
            write_files(self.root, {f"dist/{name}/{BUNDLE_NAME}": bundle})
        write_files(self.root, {str(CONFIG_PATH): "\n".join(lines)})

    def grade(self, lab, *paths, **options):
        out, dist = self.root / "grades" / lab, self.root / "dist"
        request = GradeRequest(lab, paths, out, dist, author="tester", **options)
        grade_lab(FakeBackend(self.root), request, lambda: None)

    def call_service(self, service, lab, *arguments, **options):
        with open_gradebook(self.root / "grades" / lab) as gradebook:
            return service(gradebook, *arguments, **options)

    def record_decision(self, lab, kind, **fields):
        self.decision_counts[lab] += 1
        self.model.decisions.append(model.Decision(lab, self.decision_counts[lab], kind, **fields))

    def decide(self, service, lab, key, *arguments, kind, options=(), **fields):
        # A reason of its own, since a repeated decision is not recorded.
        options = OPTIONS | {"reason": f"Reason {next(self.numbers)}", **dict(options)}
        outcome = self.call_service(service, lab, key, *arguments, **options)
        self.record_decision(lab, kind, student=key, **fields)
        assert outcome.numbers == [self.decision_counts[lab]]

    def create_attempt(self, lab, owners, work):
        """Add an attempt to the model, and return it with its notebook."""
        hours, passed, essay = work
        used_times = {attempt.time for attempt in self.model.attempts}
        time = next(time for time in itertools.count(hours) if time not in used_times)
        self.model.attempts.append(attempt := model.Attempt(lab, set(owners), time, passed, essay))
        return attempt, term.create_answers(*passed, essay, f"Sample {next(self.numbers)}")

    def upload_file(self, lab, name, owners, work, **options):
        attempt, notebook = self.create_attempt(lab, owners, work)
        path = write_files(self.root, {name: notebook}) / name
        self.grade(lab, path, submitted_at=format_time(attempt.time), **options)
        return attempt, path

    def select_student(self, lab, index):
        students = self.model.list_students()
        return select_item([s for s in students if lab in self.model.grade_student(s)], index)

    def select_graded_attempt(self, lab, index):
        attempts = [
            (student, grade.attempt)
            for student in self.model.list_students()
            if (grade := self.model.grade_student(student).get(lab)) and grade.attempt
        ]
        return select_item(attempts, index) or (None, None)

    # Rosters and uploads

    @initialize(works=st.lists(WORK, min_size=3, max_size=3))
    def start_course(self, works):
        self.write_course()
        self.replace_roster(dict.fromkeys(KEYS[:3], ("owls", "owls", "elks")))
        for lab, work in zip(self.model.labs, works, strict=True):
            self.upload_to_gradescope(lab, {0, 1}, work)

    @rule(teams=st.dictionaries(st.sampled_from(KEYS), st.tuples(TEAMS, TEAMS, TEAMS), min_size=2))
    def replace_roster(self, teams):
        header = ["sid", "name", "email", *(f"group {lab}" for lab in self.model.labs)]
        rows = [[key, f"Sample {key}", f"{key}@example.edu", *teams[key]] for key in teams]
        write_files(self.root, {"roster.csv": encode_table([header, *rows])})
        set_roster(self.root / "grades", [self.root / "roster.csv"], self.model.labs)
        self.model.enrolled = set(teams)
        self.model.listed |= set(teams)
        self.teams.clear()
        for key, own_teams in teams.items():
            for lab, team in zip(self.model.labs, own_teams, strict=True):
                self.teams[lab, team].add(key)

    @rule(lab=LABS, index=INDEXES, work=WORK)
    def upload_under_own_id(self, lab, index, work):
        key = select_item(sorted(self.model.listed), index)
        name = f"week{next(self.numbers)}/{key}.ipynb"
        attempt, self.paths[attempt] = self.upload_file(lab, name, [key], work)

    @rule(lab=LABS, team=st.sampled_from(["owls", "elks"]), work=WORK)
    def upload_under_team_name(self, lab, team, work):
        if members := self.teams[lab, team]:
            self.upload_file(lab, f"week{next(self.numbers)}/{team}.ipynb", members, work)

    @rule(lab=LABS, index=INDEXES, work=WORK)
    def upload_attachment_at_one_path(self, lab, index, work):
        key = self.model.get_student(select_item(sorted(self.model.listed), index))
        attempt, _ = self.upload_file(lab, "mail/homework.ipynb", [key], work, student=key)
        self.record_decision(lab, "first assignment", attempt=attempt)

    @rule(lab=LABS, work=WORK)
    def upload_under_unknown_name(self, lab, work):
        key = f"unknown{next(self.numbers)}"
        attempt, self.paths[attempt] = self.upload_file(lab, f"{key}/{key}.ipynb", [key], work)

    @rule(lab=LABS, indexes=st.sets(INDEXES, min_size=1, max_size=2), work=WORK)
    def upload_to_gradescope(self, lab, indexes, work):
        keys = sorted({select_item(sorted(self.model.listed), index) for index in indexes})
        attempt, notebook = self.create_attempt(lab, keys, work)
        files = create_gradescope_export([(" ".join(keys), format_time(attempt.time), notebook)])
        self.grade(lab, write_files(self.root / f"export{next(self.numbers)}", files))

    @precondition(lambda self: self.paths)
    @rule(index=INDEXES)
    def repeat_upload(self, index):
        attempt = select_item(list(self.paths), index)
        self.grade(attempt.lab, self.paths[attempt])

    @precondition(lambda self: self.paths)
    @rule(index=INDEXES, student_index=INDEXES)
    def assign_upload(self, index, student_index):
        attempt = select_item(list(self.paths), index)
        key = self.model.get_student(select_item(sorted(self.model.listed), student_index))
        self.grade(attempt.lab, self.paths[attempt], student=key)
        if attempt not in self.model.list_attempts(key, attempt.lab):
            fields = {"student": key, "value": attempt.owners, "attempt": attempt}
            self.record_decision(attempt.lab, "assignment", **fields)
            attempt.owners = {key}

    # Decisions

    @rule(lab=LABS, index=INDEXES, target_index=INDEXES)
    def merge_students(self, lab, index, target_index):
        keys = [select_item(self.model.list_students(), i) for i in (index, target_index)]
        precedence = ["unassigned", "dropped", "enrolled"]
        source, target = sorted(keys, key=lambda key: precedence.index(self.model.get_status(key)))
        if source != target:
            self.call_service(decide.merge_students, lab, *keys, is_confirmed=True, **OPTIONS)
            self.record_decision(lab, "merge", student=source, value=target)

    @rule(lab=LABS, index=INDEXES, points=st.integers(0, 20))
    def override_total(self, lab, index, points):
        key, options = self.select_student(lab, index), {"is_extra_credit": True}
        fields = {"kind": "override", "options": options, "value": points}
        self.decide(decide.override_points, lab, key, None, points, **fields)

    @rule(lab=LABS, index=INDEXES, question=st.integers(0, 2), points=st.integers(0, 2))
    def override_question(self, lab, index, question, points):
        key, attempt = self.select_graded_attempt(lab, index)
        if attempt:
            kind = "mark" if question == model.MANUAL_QUESTION else "override"
            fields = {"kind": kind, "question": question, "value": points, "attempt": attempt}
            self.decide(
                decide.override_points, lab, key, self.names[lab][question], points, **fields
            )

    @rule(lab=LABS, index=INDEXES, items=st.sets(st.integers(0, 1)), extra=st.integers(-1, 1))
    def mark_with_rubric(self, lab, index, items, extra):
        key, attempt = self.select_graded_attempt(lab, index)
        if attempt:
            question, rubric = self.names[lab][-1], self.save_rubric(lab)
            saved_mark = Mark([rubric.items[item].id for item in items], extra, "", "tester")
            self.call_service(mark.save_mark, lab, question, key, saved_mark)
            self.record_decision(
                lab, "mark", value=extra, attempt=attempt, item_indexes=tuple(items)
            )

    def save_rubric(self, lab):
        """Store the model's rubric if the gradebook has another, and return the stored one."""
        question, (base, *points) = self.names[lab][-1], self.model.labs[lab].rubric
        stored = self.call_service(mark.get_rubric, lab, question)
        ids = [item.id for item in stored.items] or [0, 0]
        items = [RubricItem(ids[index], "An item", value) for index, value in enumerate(points)]
        rubric = msgspec.structs.replace(stored, base_points=base, items=items, author="tester")
        if rubric != stored:
            self.call_service(mark.save_rubric, lab, question, rubric)
        return self.call_service(mark.get_rubric, lab, question)

    @rule(lab=LABS, rubric=st.tuples(st.integers(0, 2), st.integers(-2, 2), st.integers(0, 4)))
    def edit_rubric(self, lab, rubric):
        self.model.labs[lab].rubric = rubric
        self.save_rubric(lab)

    @rule(lab=LABS, index=INDEXES, hours=st.integers(1, 100))
    def extend_due_date(self, lab, index, hours):
        key, due = self.select_student(lab, index), self.model.labs[lab].due + hours
        self.decide(decide.extend_due_date, lab, key, format_time(due), kind="extension", value=due)

    @rule(lab=LABS, index=INDEXES)
    def excuse_student(self, lab, index):
        key = self.select_student(lab, index)
        kind = "excusal" if key in self.model.listed else "dismissal"
        self.decide(decide.excuse_student, lab, key, kind=kind)

    @rule(lab=LABS, index=INDEXES, attempt_index=INDEXES)
    def choose_attempt(self, lab, index, attempt_index):
        key = self.select_student(lab, index)
        if attempt := select_item(self.model.list_open_attempts(key, lab), attempt_index):
            number = self.model.list_attempts(key, lab).index(attempt) + 1
            self.decide(decide.choose_attempt, lab, key, number, kind="choice", attempt=attempt)

    @precondition(lambda self: self.model.decisions)
    @rule(index=INDEXES)
    def undo_decision(self, index):
        decision = select_item(self.model.decisions[::-1], index)
        if decision.is_undone or decision.kind == "first assignment":
            return
        if decision.kind == "assignment":
            if decision.attempt.owners != {decision.student}:
                return
            decision.attempt.owners = decision.value
        self.call_service(decide.undo_decisions, decision.lab, [decision.number], author="tester")
        decision.is_undone = True

    # Changes to the course

    @rule(lab=LABS, question=st.integers(0, 2), points=st.integers(2, 8), is_renamed=st.booleans())
    def edit_question(self, lab, question, points, is_renamed):
        self.model.labs[lab].points[question] = points
        if is_renamed:
            self.names[lab][question] = f"renamed{next(self.numbers)}"
        self.write_course()
        self.grade(lab)

    @rule(
        lab=LABS,
        due=HOURS,
        open_hours=st.none() | st.integers(1, 80),
        weight=st.integers(1, 3),
        has_extra_credit=st.booleans(),
    )
    def change_lab_policy(self, lab, due, open_hours, weight, has_extra_credit):
        settings = self.model.labs[lab]
        settings.due, settings.closes = due, open_hours and due + open_hours
        settings.weight, settings.has_extra_credit = weight, has_extra_credit
        self.write_course()
        self.grade(lab)

    @rule(
        lab=LABS,
        policy=st.fixed_dictionaries(
            {
                "counted_attempt": st.sampled_from(["best", "latest"]),
                "percent_per_day": st.sampled_from([10, 40, 0]),
                "slip_days": st.integers(0, 4),
                "drop_lowest": st.integers(0, 2),
            }
        ),
    )
    def change_course_policy(self, lab, policy):
        vars(self.model).update(policy)
        self.write_course()
        self.grade(lab)

    @invariant()
    def check_gradebook(self):
        course, stored_numbers = self.model, defaultdict(set)
        expected = {
            (lab, student): (
                grade.status,
                grade.score if grade.score is None else pytest.approx(grade.score, abs=1e-4),
                grade.attempt and format_time(grade.attempt.time),
                [format_time(attempt.time) for attempt in course.list_attempts(student, lab)],
            )
            for student in course.list_students()
            for lab, grade in course.grade_student(student).items()
        }
        actual = {}
        with open_gradebooks([self.root / "grades"]) as gradebooks:
            term_rows = compute_term(gradebooks).rows
            for gradebook in gradebooks:
                lab = gradebook.lab_name
                for detail in gradebook.list_details(gradebook.list_rows()):
                    row, times = detail.row, [a.submitted_at.isoformat() for a in detail.attempts]
                    counted_time = row.attempt and row.attempt.submitted_at.isoformat()
                    actual[lab, row.key] = (row.status, row.score, counted_time, times)
                    stored_numbers[lab, row.key] = {
                        decision.number for decision in detail.decisions if not decision.undone_at
                    }
        assert actual == expected
        kinds = ("override", "mark", "extension", "excusal", "choice")
        for (lab, student), kind in itertools.product(expected, kinds):
            numbers = {decision.number for decision in course.list_decisions(student, lab, kind)}
            assert numbers <= stored_numbers[lab, student]
        assert {row.key: (row.total, row.letter) for row in term_rows} == {
            student: pytest.approx(course.compute_total(student), abs=1e-4)
            for student in course.list_students()
            if course.get_status(student) == "enrolled"
        }


def test_the_gradebook_equals_the_model(tmp_path, monkeypatch):
    # Each use case creates an engine, which would compile every statement again.
    engines, create_engine = {}, database.create_engine
    monkeypatch.setattr(
        database,
        "create_engine",
        lambda url, **options: engines.setdefault(url, create_engine(url, **options)),
    )
    run_state_machine_as_test(
        lambda: GradebookMachine(tmp_path / "course"),
        settings=settings(
            max_examples=EXAMPLE_COUNT or 3,
            stateful_step_count=60 if EXAMPLE_COUNT else 30,
            derandomize=not EXAMPLE_COUNT,
            suppress_health_check=list(HealthCheck),
            phases=[Phase.generate],  # shrinking a failure takes many minutes
            report_multiple_bugs=False,
        ),
    )


def test_an_upload_during_a_merge_returns_to_its_student_on_undo(enrolled):
    enrolled.submit("a", "s3", term.HALF)
    enrolled.decide("merge", "a", "s1", "--into", "s2", "--yes")
    assert enrolled.submit("a", "s1", term.FULL).get_score("s2") == 100
    grades = enrolled.decide("undo", "a", 1)
    assert (grades.get_score("s1"), grades.rows["s2"]["status"]) == (100, "missing")
