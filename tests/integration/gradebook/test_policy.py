"""Which attempt counts, lateness, extra credit, regrades that only raise, and the term's total."""

import itertools
import random

import pytest

from autograder.course.config import TermPolicy
from autograder.gradebook.term import LabScore, TermLab, TermRow, add_total
from autograder.intake.people import Person
from support.gradebook import TRUNCATED_NOTEBOOK, get_flags, get_scores
from support.term import FULL, HALF, ZERO, create_answers

LATE = "[late]\npercent_per_day = 10\n"
DUE = "due = 2027-02-01T12:00:00Z\n"


def format_day(day):
    return f"2027-02-{day:02}T11:00Z"


def test_the_best_attempt_is_chosen_after_its_penalty(enrolled):
    enrolled.configure(f'counted_attempt = "best"\n{LATE}', a=DUE)
    for notebook, day, expected in ((HALF, 1, 50), (FULL, 8, 50), (FULL, 3, 80), (ZERO, 9, 80)):
        assert enrolled.submit("a", "s1", notebook, format_day(day)).get_score("s1") == expected
    assert "attempt 2 of your 4. Your best attempt counts" in enrolled.read_feedback("a", "s1")
    enrolled.configure(LATE, a=DUE)
    assert enrolled.grade("a").get_score("s1") == 0


def test_slip_days_are_spent_in_order_of_due_date_across_labs(enrolled):
    enrolled.configure(f"{LATE}slip_days = 3", a="due = 2027-02-10T12:00:00Z", b=DUE)
    assert enrolled.submit("a", "s1", FULL, format_day(12)).get_score("s1") == 100
    grades = enrolled.submit("b", "s1", FULL, format_day(3))
    assert "s1 in a: 100 -> 90" in grades.stdout
    assert (grades.get_score("s1"), enrolled.read_grades("a").get_score("s1")) == (100, 90)
    page = enrolled.read_feedback("a", "s1")
    assert "2 days late, with 1 covered by your slip days, which costs 10%" in page
    assert "1 used on this lab, and 0 of 3 left" in page
    enrolled.decide("excuse", "b", "s1")
    assert enrolled.read_grades("a").get_score("s1") == 100


def test_an_attempt_after_closing_counts_only_with_an_extension(enrolled):
    dates = f"opens = 2027-01-25T09:00:00Z\n{DUE}closes = 2027-02-03T12:00:00Z"
    enrolled.configure(LATE, a=dates)
    enrolled.submit("a", "s1", HALF, format_day(1))
    enrolled.submit("a", "s2", FULL, format_day(5))
    enrolled.submit("a", "s3", FULL, "2027-01-01T09:00Z")
    grades = enrolled.submit("a", "s1", FULL, format_day(5))
    assert get_scores(grades) == {"s1": 50, "s2": "missing", "s3": 100, "s4": "missing"}
    assert "only with an extension" in get_flags(grades)["s2"]
    assert "before the lab opened" in get_flags(grades)["s3"]
    assert "1 later attempt did not count" in enrolled.read_feedback("a", "s2")
    assert enrolled.decide("extend", "a", "s1", "--due", format_day(6)).get_score("s1") == 100


def test_an_extension_never_makes_work_later(enrolled):
    enrolled.configure(LATE, a=DUE)
    enrolled.submit("a", "s1", FULL, format_day(8))
    assert enrolled.decide("extend", "a", "s1", "--due", format_day(3)).get_score("s1") == 50
    enrolled.configure(LATE, a="due = 2027-02-08T12:00:00Z")
    assert enrolled.grade("a").get_score("s1") == 100
    for year in ("2026", "2028", "0027"):
        due = f"{year}-02-10T11:00Z"
        assert due in enrolled.run(
            "extend", "grades/a", "s1", "--due", due, "--reason", "x", code=1
        )


@pytest.mark.parametrize("is_email_first", [True, False])
def test_a_copy_of_a_late_attempt_keeps_its_time(term, is_email_first):
    term.set_roster("sid\ns1\n")
    term.configure(LATE, a=DUE)
    steps = [
        lambda: term.submit("a", "emailed", FULL, None, "--student", "s1"),
        lambda: term.submit_to_gradescope("a", ("s1", "2027-02-03 11:00:00 Z", FULL)),
    ]
    for step in steps if is_email_first else steps[::-1]:
        grades = step()
    assert (grades.get_score("s1"), get_flags(grades)) == (80, {})


def test_a_file_with_no_time_is_flagged_until_it_is_given_one(enrolled):
    enrolled.configure(LATE, a=DUE)
    grades = enrolled.grade("a", enrolled.write("s1.ipynb", FULL))
    assert "--submitted-at" in get_flags(grades)["s1"]
    grades = enrolled.grade("a", "s1.ipynb", "--submitted-at", format_day(2))
    assert (grades.get_score("s1"), grades.rows["s1"]["attempt_count"]) == (90, "1")
    assert not get_flags(enrolled.grade("a", "s1.ipynb"))


def test_a_time_dates_only_the_new_files_of_a_directory(enrolled):
    enrolled.configure(LATE, a=DUE)
    for key, day in (("s1", None), ("s2", 1), ("s3", 3), ("s3", 3)):
        enrolled.write(f"class/{key}.ipynb", FULL)
        grades = enrolled.grade("a", "class", *(["--submitted-at", format_day(day)] if day else []))
    assert get_scores(grades) == {"s1": 100, "s2": 100, "s3": 80, "s4": "missing"}


def test_a_day_with_a_clock_change_is_one_day(enrolled):
    enrolled.configure(f'timezone = "Europe/London"\n{LATE}', a="due = 2027-10-30T20:00:00")
    assert enrolled.submit("a", "s1", FULL, "2027-10-31 19:30").get_score("s1") == 90
    assert enrolled.submit("a", "s2", FULL, "2027-10-31 20:01").get_score("s2") == 80


def test_an_unreadable_file_does_not_reorder_timed_attempts(enrolled):
    enrolled.submit("a", "s1", FULL, format_day(2))
    enrolled.submit("a", "s1", HALF, format_day(1))
    assert enrolled.submit("a", "s1", TRUNCATED_NOTEBOOK).get_score("s1") == 100


def test_extra_credit_adds_to_the_score_but_not_to_the_maximum(enrolled):
    enrolled.configure(a='extra_credit = ["q2"]')
    row = enrolled.submit("a", "s1", FULL).rows["s1"]
    assert (row["score"], row["max_score"], enrolled.read_term()["s1"]) == ("100", "50", "200")
    assert "q2 (extra credit)" in enrolled.read_feedback("a", "s1")
    arguments = ("s1", "--question", "q1", "--points", 55)
    assert "--extra-credit" in enrolled.run(
        "override", "grades/a", *arguments, "--reason", "x", code=1
    )
    assert enrolled.decide("override", "a", *arguments, "--extra-credit").get_score("s1") == 105


def test_thirds_do_not_drift(enrolled):
    enrolled.build("a", dict.fromkeys(["q1", "q2", "essay"], 100 / 3))
    enrolled.submit("a", "s1", FULL)
    for name in ("q1", "q2", "essay"):
        grades = enrolled.decide("override", "a", "s1", "--question", name, "--points", 33.33333)
    assert (grades.rows["s1"]["score"], get_flags(grades)) == ("100", {})


def test_keep_higher_raises_scores_only_and_can_be_undone(enrolled):
    for key, notebook in (("s1", FULL), ("s2", create_answers(2, 2)), ("s3", FULL)):
        enrolled.submit("a", key, notebook)
    enrolled.build("a", accepted="2")
    grades = enrolled.submit("a", "s3", ZERO, None, "--keep-higher")
    assert get_scores(grades) == {"s1": 100, "s2": 100, "s3": 0, "s4": "missing"}
    assert "would have lowered it from 100 to 0" in enrolled.read_feedback("a", "s1")
    assert ": from 0 to 100." in enrolled.read_feedback("a", "s2").partition("Regraded on")[2]
    assert "Regraded" not in enrolled.read_feedback("a", "s3")
    assert enrolled.grade("a").get_score("s1") == 100
    assert (
        enrolled.decide("override", "a", "s1", "--question", "q1", "--points", 5).get_score("s1")
        == 55
    )
    assert enrolled.decide("undo", "a", 1).get_score("s1") == 5


def test_keep_higher_covers_a_new_late_penalty(enrolled):
    enrolled.submit("a", "s1", FULL, format_day(3))
    enrolled.configure(LATE, a=DUE)
    assert enrolled.grade("a", "--keep-higher").get_score("s1") == 100
    assert enrolled.decide("undo", "a", 1).get_score("s1") == 80


def test_an_override_is_flagged_when_it_comes_to_lower_a_score(enrolled):
    enrolled.submit("a", "s1", HALF)
    enrolled.submit("a", "s2", FULL)
    for key in ("s1", "s2"):
        enrolled.decide("override", "a", key, "--question", "q2", "--points", 25)
    enrolled.build("a", accepted="0 1")
    grades = enrolled.grade("a")
    assert (grades.get_score("s1"), list(get_flags(grades))) == (75, ["s1"])
    assert "now lowers the score: it gives 25, not 50" in get_flags(grades)["s1"]
    assert not get_flags(enrolled.decide("override", "a", "s1", "--question", "q2", "--points", 25))


def test_the_term_drops_the_best_lab_to_drop_and_gives_letters(enrolled):
    for lab, points in {"a": 100, "b": 50, "c": 40}.items():
        enrolled.submit(lab, "s1", FULL)
        enrolled.decide("override", lab, "s1", "--points", points)
    settings = "[term]\ndrop_lowest = 1\nletters = { F = 0, A = 70, B = 60 }"
    enrolled.configure(settings, b="weight = 8")
    assert enrolled.read_term()["s1"] == "70"
    assert enrolled.read_term("notes")["s1"] == "b: dropped as a lowest score."
    assert list(enrolled.read_term("letter").values()) == ["A", "F", "F", "F"]
    pages = [enrolled.read_feedback(lab, "s1") for lab in "abc"]
    assert ["this one is dropped" in page for page in pages] == [False, True, False]
    assert "graded so far is A" in pages[2]
    enrolled.decide("override", "a", "s1", "--points", 85)
    assert "graded so far is B" in enrolled.read_feedback("c", "s1")


def test_dropping_labs_equals_the_best_of_all_subsets():
    generator = random.Random(0)
    for _ in range(200):
        labs = [TermLab(str(n), "", 10, generator.randint(1, 20)) for n in range(6)]
        scores = {lab.name: LabScore(1, "graded", generator.randint(0, 10)) for lab in labs}
        row, count = TermRow("s", Person(), scores=scores), generator.randint(0, 7)
        add_total(row, labs, TermPolicy(drop_lowest=count))
        totals = (
            10 * sum(x.weight * scores[x.name].score for x in kept) / sum(x.weight for x in kept)
            for kept in itertools.combinations(labs, max(6 - count, 1))
        )
        assert row.total == pytest.approx(max(totals), abs=1e-5)


@pytest.mark.parametrize(
    ("settings", "lab_settings", "value"),
    [
        ('counted_attempt = "highest"', "", "highest"),
        ("[late]\nslip_days = -2", "", "-2"),
        ("[late]\nslip_days = 1.5", "", "1.5"),
        ('[term]\nletters = { A = "ninety" }', "", "ninety"),
        ("[term]\nletters = { A = 90, B = 90 }", "", "A and B"),
        ("", f"{DUE}closes = 2026-02-06T23:59:00Z", "2026-02-06"),
        ("", "opens = 2027-01-25", "2027-01-25"),
        ("", 'extra_credit = ["q9"]', "q9"),
    ],
)
def test_a_bad_policy_gets_one_line_and_changes_nothing(enrolled, settings, lab_settings, value):
    enrolled.submit("a", "s1", FULL)
    files = enrolled.read_files()
    enrolled.configure(settings, a=lab_settings)
    (line,) = enrolled.run("grade", "a", enrolled.write("s2.ipynb", FULL), code=1).splitlines()
    assert value in line
    assert enrolled.read_files() == files


def test_kept_points_do_not_become_extra_credit(enrolled):
    enrolled.configure(a='extra_credit = ["q2"]')
    enrolled.submit("a", "s1", HALF)
    enrolled.submit("a", "s2", FULL)
    enrolled.build("a", {"q1": 20, "q2": 50})
    grades = enrolled.grade("a", "--keep-higher")
    assert (grades.get_score("s1"), grades.get_score("s2")) == (20, 70)


def test_feedback_mentions_only_a_regrade_that_changed_the_score(enrolled):
    enrolled.configure(f"{LATE}slip_days = 1", a=DUE, b=f"due = {format_day(10)[:-1]}:00Z")
    enrolled.submit("b", "s1", FULL, format_day(11))
    enrolled.submit("b", "s2", FULL, format_day(9))
    enrolled.submit("a", "s1", FULL, format_day(2))
    enrolled.build("b", {"q1": 40, "q2": 60})
    grades = enrolled.grade("b")
    for key, expected_score in (("s1", 90), ("s2", 100)):
        assert grades.get_score(key) == expected_score
        assert "Regraded" not in enrolled.read_feedback("b", key)


def test_commands_name_an_attempt_that_arrived_after_closing(enrolled):
    enrolled.configure(a=f"{DUE}closes = 2027-02-02T12:00:00Z")
    stdout = enrolled.submit("a", "s1", FULL, format_day(5)).stdout
    assert "No submission (3): s2, s3, s4" in stdout
    assert "only with `neuronlab extend` (1): s1" in stdout
    for day, is_closed in ((4, True), (5, False)):
        stdout = enrolled.decide("extend", "a", "s1", "--due", format_day(day)).stdout
        assert ("Attempt 1 does not count" in stdout) == is_closed


def test_undo_names_each_decision_and_its_student(enrolled):
    enrolled.submit("a", "s1", FULL)
    for key in ("s1", "s2"):
        enrolled.decide("comment", "a", key, "--text", "Neat", "--author", "tam")
    enrolled.decide("undo", "a", 1)
    stdout = enrolled.decide("undo", "a", 1, 2).stdout
    assert "Undid decision 2: tam's comment for s2.\nDecision 1 was already undone." in stdout
