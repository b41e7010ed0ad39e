"""Marks and rules stay with their answers through groups, merges, resubmissions and renames."""

import pytest
from msgspec.structs import replace

from autograder.errors import ConflictError
from autograder.gradebook.answer_index import get_answers
from autograder.gradebook.records import Mark, Rubric, RubricItem
from autograder.services import mark, rules
from autograder.services.directories import open_gradebook
from autograder.services.export import write_exports
from autograder.services.life_cycle import copy_rubrics
from support.gradebook import get_flags, get_scores
from support.term import FULL, HALF, TermCourse, create_answers

POINTS = {"q1": 40, "q2": 40, "essay": 20}


@pytest.fixture
def course(enrolled):
    enrolled.build("a", POINTS)
    return enrolled


def call_service(course, service, *arguments):
    with open_gradebook(course.root / "grades/a") as gradebook:
        value = service(gradebook, *arguments)
        write_exports(gradebook)
    return value


def mark_with_rubric(course, key):
    call_service(course, mark.save_rubric, "essay", Rubric(1, [RubricItem(0, "Clear", 4)], "TA"))
    (item,) = call_service(course, mark.get_rubric, "essay").items
    call_service(course, mark.save_mark, "essay", key, Mark([item.id], 0, "Good", "TA"))


def set_item_points(course, question, points):
    rubric = call_service(course, mark.get_rubric, question)
    items = [replace(item, points=points) for item in rubric.items]
    call_service(course, mark.save_rubric, question, replace(rubric, items=items))
    return course.read_grades("a")


def test_a_rubric_edit_rescores_a_mark_after_a_merge(course):
    course.submit("a", "stray", FULL)
    mark_with_rubric(course, "stray")
    assert course.decide("merge", "a", "stray", "--into", "s1").get_score("s1") == 85
    assert set_item_points(course, "essay", 9).get_score("s1") == 90
    assert "marked 10. Reason: Clear (+9); Good" in course.read_feedback("a", "s1")


def test_a_groups_answer_is_marked_once_for_all_its_members(term):
    term.build("a", POINTS)
    term.submit_to_gradescope("a", ("s1 s2", "2027-02-01 11:00:00 Z", FULL))
    assert len(call_service(term, mark.list_marking_entries, "essay")) == 1
    mark_with_rubric(term, "s2")
    assert get_scores(term.read_grades("a")) == {"s1": 85, "s2": 85}
    grades = term.decide("override", "a", "s1", "--question", "essay", "--points", 20)
    assert get_scores(grades) == {"s1": 100, "s2": 100}


def test_a_mark_is_queued_again_only_if_its_answer_changes(course):
    course.submit("a", "s1", create_answers(second=0, essay=r"$\eta < 2/L$"))
    mark_with_rubric(course, "s1")
    for essay, is_marked in ((r"$\eta < 2/L$", True), (r"$\eta > 2/L$", False)):
        grades = course.submit("a", "s1", create_answers(essay=essay))
        (entry,) = call_service(course, mark.list_marking_entries, "essay")
        assert (entry.is_marked, not get_flags(grades)) == (is_marked, is_marked)
        assert grades.get_score("s1") == 85


def test_decisions_follow_renumbered_questions(course):
    course.submit("a", "s1", HALF)
    mark_with_rubric(course, "s1")
    course.decide("override", "a", "s1", "--question", "q2", "--points", 10)
    course.decide("comment", "a", "s1", "--question", "q1", "--text", "Neat")
    course.build("a", {"q2": 40, "q3": 40, "q4": 20})
    grades = course.grade("a")
    assert [grades.rows["s1"][name] for name in ("q2", "q3", "q4")] == ["40", "10", "5"]
    assert not get_flags(grades)
    page = course.read_feedback("a", "s1")
    assert "Comment on q2: Neat" in page
    assert "By symmetry." in page
    assert set_item_points(course, "q4", 9).get_score("s1") == 60


def test_decisions_on_a_rewritten_question_wait_for_the_rename_command(course):
    course.submit("a", "s1", FULL)
    mark_with_rubric(course, "s1")
    course.decide("comment", "a", "s1", "--question", "essay", "--text", "Neat")
    course.build("a", {"q1": 40, "q2": 40, "why": 20}, prompt="Why do they agree?")
    grades = course.grade("a")
    assert get_scores(grades)["s1"] == "incomplete"
    assert "neuronlab rename DIR essay NAME" in get_flags(grades)["s1"]
    assert grades.stdout.count("neuronlab rename DIR essay NAME") == 1
    assert "Neat" in course.read_feedback("a", "s1")
    assert "Those are: essay" in course.run("rename", "grades/a", "esay", "why", code=1)
    grades = course.decide("rename", "a", "essay", "why")
    assert (grades.get_score("s1"), get_flags(grades)) == (85, {})
    assert "By symmetry." in course.read_feedback("a", "s1")


def test_a_rule_for_one_code_outlasts_a_reworded_group_rule(enrolled):
    enrolled.submit("a", "s1", HALF)
    enrolled.submit("a", "s2", create_answers(second="-len('abc')"))
    answers = call_service(enrolled, lambda book: get_answers(book, "q2", book.list_rows()))

    def save_rule(code_digest, points, replaced_id=0):
        rule = rules.GroupRule("wrong", code_digest, "Close", points, "TA")
        return call_service(enrolled, rules.save_rule, "q2", rule, replaced_id).id

    first_id = save_rule(None, 10)
    save_rule(answers["s2"].code_digest, 30)
    save_rule(None, 11, first_id)
    grades = enrolled.submit("a", "s3", HALF)
    assert get_scores(grades) == {"s1": 61, "s2": 80, "s3": 61, "s4": "missing"}
    with pytest.raises(ConflictError):
        call_service(enrolled, rules.remove_rule, "q2", first_id, "TA")


def test_the_next_term_gets_the_rubrics_and_no_students(course, tmp_path):
    course.submit("a", "s1", FULL)
    mark_with_rubric(course, "s1")
    files, next_course = course.read_files(), TermCourse(tmp_path / "next")
    assert copy_rubrics(next_course.root, tmp_path / "unused") == 0
    assert copy_rubrics(course.root, next_course.root) == 1
    assert course.read_files() == files
    next_course.build("a", POINTS)
    assert get_scores(next_course.submit("a", "n1", FULL)) == {"n1": "incomplete"}
    assert call_service(next_course, mark.get_rubric, "essay").items[0].text == "Clear"
