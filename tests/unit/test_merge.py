"""The three-way merges of `neuronlab upgrade`, and the parser of course.toml."""

import tomllib
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.course.config import parse_settings
from autograder.course.upgrade.merge import merge_file
from autograder.course.upgrade.settings import merge_settings


def render_question(name, body="x = 1"):
    return (
        f"```otter\n# BEGIN QUESTION\nname: {name}\n```\n\n```python\n{body}\n```\n\n"
        "```otter\n# END QUESTION\n```\n"
    )


def join_lines(lines):
    return "".join(f"{line}\n" for line in lines)


LINES = st.lists(st.sampled_from(["", "a b", "a c", "d", "```", "```python", "e = 1"]), max_size=12)
TEXTS = LINES.map(join_lines)
FILE_NAMES = st.sampled_from(["a.md", "a.py", "a.txt"])


@given(FILE_NAMES, TEXTS, TEXTS)
def test_a_change_on_one_side_is_taken_whole(name, base, changed):
    assert merge_file(name, base, changed, base).text == changed
    assert merge_file(name, base, base, changed).text == changed
    assert merge_file(name, base, changed, changed).text == changed


@given(FILE_NAMES, LINES, TEXTS, st.integers(0, 12))
def test_an_added_line_is_never_lost(name, base_lines, release, index):
    local = join_lines([*base_lines[:index], "MINE", *base_lines[index:]])
    assert merge_file(name, join_lines(base_lines), local, release).text.count("MINE") == 1


def test_different_words_of_one_line_merge():
    versions = ["y = scale(x, 1) + offset\n", "y = scale(x, 2) + offset\n", "y = scale(x, 1) + b\n"]
    assert merge_file("a.py", *versions).text == "y = scale(x, 2) + b\n"


def test_conflicting_prose_keeps_the_instructors_and_conflicting_code_is_marked():
    prose = merge_file("a.md", "Due Monday.\n", "Due Friday.\n", "Hand it in soon.\n")
    assert (prose.text, prose.conflict_count, prose.kept_prose) == (
        "Due Friday.\n",
        0,
        ("Due Friday.",),
    )
    code = merge_file("a.md", *(render_question("q", f"x = {value}") for value in (1, 2, 3)))
    assert code.conflict_count == 1
    assert "<<<<<<< yours\nx = 2\n||||||| before\nx = 1\n=======\nx = 3\n>>>>>>>" in code.text


def test_questions_merge_by_name():
    first, second, third = map(render_question, "abc")
    edited, changed = render_question("a", "x = 2"), render_question("b", "x = 3")
    base = f"{first}\n{second}\n{third}"
    result = merge_file("a.md", base, f"{edited}\n{third}", f"{third}\n{changed}\n{first}")
    assert (result.text.split(), result.conflict_count) == ((third + edited).split(), 0)


def test_settings_merge_by_key_and_keep_comments():
    base = "[limits]\ndisk_mb = 1\nmemory_mb = 1\n[labs.a]\n[labs.b]\n"
    local = "# mine\n[limits]\ndisk_mb = 5  # more\nmemory_mb = 1\n[labs.a]\n[late]\n[labs.z]\n"
    release = "[limits]\ndisk_mb = 2\nmemory_mb = 2\n[labs.a]\nslow = ['q']\n[labs.b]\n[labs.c]\n"
    merged = merge_settings(base, local, release, [])
    assert tomllib.loads(merged) == {
        "limits": {"disk_mb": 5, "memory_mb": 2},
        "late": {},
        "labs": {"a": {"slow": ["q"]}, "c": {}, "z": {}},
    }
    assert "# mine\n" in merged
    assert "disk_mb = 5  # more" in merged


def test_a_due_time_without_an_offset_is_in_the_courses_time_zone():
    settings = parse_settings('timezone = "Europe/London"\n[labs.a]\ndue = 2027-07-01T12:00:00')
    assert settings.labs["a"].due == datetime(2027, 7, 1, 11, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[labs.a]\ndue = 2027-02-01", "has no time of day"),
        ("[labs.a]\ndue = 2027-02-01T10:00:00", "has no UTC offset"),
        ('timezone = "London"\n[labs.a]', "not an IANA time zone"),
        ("[labs.a]\nweight = -1", r"\[labs.a\].*weight"),
        ("[labs.a]\nwieght = 1", "unknown field `wieght`"),
        ("[late]\npercent_per_day = 101\n[labs.a]", "percent_per_day"),
        ('[labs."a b"]', "only letters"),
        ("", "no lab is listed"),
    ],
)
def test_a_wrong_setting_is_refused_with_the_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse_settings(text)
