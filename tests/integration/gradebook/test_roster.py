"""Each student exists once in the course, and an upload goes to a student only with certainty."""

import pytest

from support import create_zip, write_files
from support.gradebook import create_gradescope_export, get_flags, get_scores
from support.term import FULL, HALF, ROSTER, ZERO

TIME = "2027-02-01 11:00:00.000000000 Z"
TEAMS = "sid,group\ns1,Owls\ns2,Owls\ns3,Elks\ns4,Elks\n"
NEXT_TEAMS = "sid,group\ns1,Owls\ns2,Elks\ns3,Owls\ns4,Elks\n"


def get_submitted_scores(grades):
    return {key: score for key, score in get_scores(grades).items() if score != "missing"}


@pytest.mark.parametrize("has_roster", [True, False])
def test_two_attachments_saved_at_one_path_stay_apart(term, has_roster):
    if has_roster:
        term.set_roster()
    term.grade("a", term.write("mail/hw.ipynb", FULL), "--student", "s1")
    grades = term.grade("a", term.write("mail/hw.ipynb", HALF), "--student", "s2")
    assert get_submitted_scores(grades) == {"s1": 100, "s2": 50}
    assert get_submitted_scores(term.grade("a", "mail")) == {"s1": 100, "s2": 50}
    assert get_submitted_scores(term.decide("undo", "a", 2)) == {"s1": 100, "hw": 50}
    grades = term.grade("a", "mail/hw.ipynb", "--student", "s3")
    assert get_submitted_scores(grades) == {"s1": 100, "s3": 50}


def test_a_merged_path_does_not_claim_the_next_file_saved_there(enrolled):
    enrolled.grade("a", enrolled.write("mail/hw.ipynb", FULL))
    enrolled.decide("merge", "a", "hw", "--into", "s1")
    grades = enrolled.grade("a", enrolled.write("mail/hw.ipynb", ZERO))
    assert get_submitted_scores(grades) == {"s1": 100, "hw (mail/hw.ipynb)": 0}


def test_a_file_named_by_an_id_is_the_next_attempt_wherever_it_lies(enrolled):
    enrolled.submit("a", "s1", HALF)
    grades = enrolled.submit("a", "S1", FULL)
    assert (get_submitted_scores(grades), get_flags(grades)) == ({"s1": 100}, {})
    assert grades.rows["s1"]["attempt_count"] == "2"


def test_names_inside_a_students_zip_identify_nobody(enrolled):
    archive = create_zip({"s1.ipynb": ZERO, "s2.ipynb": ZERO})
    grades = enrolled.grade("a", enrolled.write("s3.zip", archive))
    assert get_submitted_scores(grades) == {"s3": 0}


@pytest.mark.parametrize("typed_name", ["Ada Lovel", "A. Nickname"])
@pytest.mark.parametrize("is_roster_first", [True, False])
def test_another_students_id_gives_nobody_the_grade(term, typed_name, is_roster_first):
    export = create_gradescope_export([("s2", TIME, FULL)])
    metadata = export["submission_metadata.yml"].replace("Sample s2", typed_name)
    export["submission_metadata.yml"] = metadata.replace("s2@", "ada@")
    steps = [term.set_roster, lambda: term.grade("a", write_files(term.root / "export", export))]
    for step in steps if is_roster_first else steps[::-1]:
        step()
    grades = term.read_grades("a")
    ((key, _),) = get_submitted_scores(grades).items()
    assert "the id 's2' belongs to Bob Stone" in get_flags(grades)[key]
    assert grades.rows[key]["sid"] == ""
    assert term.read_term() == dict.fromkeys(["s1", "s2", "s3", "s4"], "0")
    grades = term.decide("merge", "a", key, "--into", "s1")
    assert (get_submitted_scores(grades), get_flags(grades)) == ({"s1": 100}, {})
    assert get_submitted_scores(term.submit("a", "s2", HALF)) == {"s1": 100, "s2": 50}


@pytest.mark.parametrize("surname", ["", " Sample"])
def test_row_numbers_as_ids_are_refused_once_they_shift(term, surname):
    def create_roster(names):
        return "sid,name\n" + "".join(f"{n},{name}{surname}\n" for n, name in enumerate(names, 1))

    term.set_roster(create_roster(["Ada", "Cy", "Di"]))
    term.submit("a", "2", FULL)
    files = term.read_files()
    (line,) = term.set_roster(create_roster(["Ada", "Bob", "Cy", "Di"]), code=1).splitlines()
    assert "row numbers" in line
    assert term.read_files() == files
    term.set_roster("name\n" + "".join(f"{n}{surname}\n" for n in ("Ada", "Bob", "Cy", "Di")))
    assert list(term.read_term().values()) == ["0", "100", "0", "0"]


def test_a_new_name_under_one_id_needs_trust_ids(enrolled):
    renamed = ROSTER.replace("Ada Lovel", "Augusta King")
    assert "--trust-ids" in enrolled.set_roster(renamed, code=1)
    enrolled.set_roster(renamed, "--trust-ids")
    assert enrolled.submit("a", "s1", FULL).rows["s1"]["name"] == "Augusta King"


def test_a_later_rosters_teams_leave_an_earlier_lab_unchanged(term):
    term.set_roster(TEAMS)
    term.grade("a", term.write("a/Owls.ipynb", FULL))
    term.set_roster(NEXT_TEAMS)
    assert get_submitted_scores(term.grade("a", "a")) == {"s1": 100, "s2": 100}
    assert get_submitted_scores(term.submit("b", "Owls", HALF)) == {"s1": 50, "s3": 50}
    expected = {"s1": 100, "s2": 100, "s3": 0, "s4": 0}
    assert get_scores(term.submit("a", "Elks", ZERO)) == expected
    assert get_scores(term.grade("a", "a", "--roster", "roster.csv")) == expected


def test_a_team_of_one_gains_no_member_from_a_later_roster(term):
    roster = "sid,canvas_id,group\ns1,101,Owls\ns2,102,Elks\n"
    term.set_roster(roster)
    term.grade("a", term.write("owls_101_9001_a.ipynb", FULL))
    grades = term.grade("a", "--roster", term.write("next.csv", roster.replace("Elks", "Owls")))
    assert get_submitted_scores(grades) == {"s1": 100}


@pytest.mark.parametrize("command", [("roster",), ("grade", "a", "--roster")])
def test_a_groups_upload_and_its_override_reach_the_members_named_later(term, command):
    term.submit("a", "Owls", HALF)
    term.decide("override", "a", "Owls", "--points", 70)
    term.run(*command, term.write("teams.csv", TEAMS))
    assert get_submitted_scores(term.read_grades("a")) == {"s1": 70, "s2": 70}


def test_a_changed_email_is_flagged_until_one_merge(term):
    term.set_roster("name,email\nAda Lovel,old@example.edu\nBob Stone,bob@example.edu\n")
    term.submit("a", "old@example.edu", FULL)
    term.set_roster("name,email\nAda Lovel,new@example.edu\nBob Stone,bob@example.edu\n")
    grades = term.submit("b", "new@example.edu", FULL)
    assert "same person as old@example.edu" in get_flags(grades)["new@example.edu"]
    assert "same person" in term.read_term("notes")["new@example.edu"]
    term.decide("merge", "a", "old@example.edu", "--into", "new@example.edu")
    assert term.read_term() == {"bob@example.edu": "0", "new@example.edu": "100"}
    assert not get_flags(term.read_grades("b"))
    term.decide("undo", "a", 1)
    assert term.read_term()["new@example.edu"] == "50"


def test_a_dropped_student_leaves_the_term_and_the_platform_until_restored(term):
    roster = "name,sid,canvas_id,role,section\nAda,s1,101,,A\nBob,s2,102,,B\nTam,t1,103,TA,A\n"
    term.set_roster(roster)
    names = ("ada_101_9001_a.ipynb", "bob_102_9002_a.ipynb", "tam_103_9003_a.ipynb")
    term.grade("a", write_files(term.root / "canvas", dict.fromkeys(names, FULL)))
    assert "Dropped (1): s2" in term.set_roster(roster.replace("Bob,s2,102,,B\n", ""))
    assert get_scores(term.read_grades("a"))["s2"] == "dropped"
    assert term.read_term() == {"s1": "100"}
    assert (term.root / "grades/a/canvas.csv").read_text().splitlines()[2:] == ["Ada,101,,,,100"]
    assert "Restored (1): s2" in term.set_roster(roster)
    assert term.read_term() == {"s1": "100", "s2": "100"}
    assert term.read_grades("a").rows["s2"]["section"] == "B"


@pytest.mark.parametrize("command", ["grade", "merge"])
def test_dismissing_a_stray_row_does_not_excuse_its_student(enrolled, command):
    enrolled.grade("a", enrolled.write("mail/stray.ipynb", FULL))
    enrolled.decide("excuse", "a", "stray")
    if command == "grade":
        grades = enrolled.grade("a", "mail/stray.ipynb", "--student", "s2")
    else:
        grades = enrolled.decide("merge", "a", "stray", "--into", "s2")
    assert get_submitted_scores(grades) == {"s2": 100}


def test_an_excusal_from_before_the_roster_stays(term):
    term.submit("a", "s1", HALF)
    term.decide("excuse", "a", "s1")
    term.set_roster()
    assert get_submitted_scores(term.read_grades("a")) == {"s1": "excused"}


def test_a_merge_keeps_the_rosters_name_and_confirms_two_enrolled_students(enrolled):
    enrolled.submit("a", "stray", FULL)
    grades = enrolled.decide("merge", "a", "s1", "--into", "stray")
    assert (get_submitted_scores(grades), grades.rows["s1"]["name"]) == ({"s1": 100}, "Ada Lovel")
    command, files = (
        ("merge", "grades/a", "s1", "--into", "s2", "--reason", "x"),
        enrolled.read_files(),
    )
    assert "both on the roster" in enrolled.run(*command, code=1)
    assert enrolled.read_files() == files
    enrolled.run(*command, stdin="y\n")
    enrolled.set_roster()
    assert enrolled.read_term() == {"s2": "100", "s3": "0", "s4": "0"}
    enrolled.decide("undo", "a", 2)
    assert enrolled.read_term()["s1"] == "100"


def test_without_a_roster_labs_share_students_but_not_namesakes(term):
    for lab, ids in (("a", (1, 2, 3)), ("b", (7, 8, 9))):
        names = [f"{name}_{n}" for name, n in zip(("Wei Li", "Wei Li", "Ada"), ids, strict=True)]
        files = {f"{name}_assignsubmission_file/a.ipynb": FULL for name in names}
        term.grade(lab, write_files(term.root / f"moodle-{lab}", files))
    assert [key for key, total in term.read_term().items() if total == "100"] == ["Ada_3"]
    assert sum("same person" in notes for notes in term.read_term("notes").values()) == 4


def test_another_terms_class_gets_a_warning(term):
    assert "Warning" not in term.submit_to_gradescope("a", ("s1 s2 s3", TIME, FULL)).stdout
    assert "Warning" not in term.submit_to_gradescope("a", ("s4", TIME, FULL)).stdout
    assert (
        "3 uploads are from people"
        in term.submit_to_gradescope("a", *((key, TIME, FULL) for key in ("n1", "n2", "n3"))).stdout
    )
    next_year = TIME.replace("2027", "2028")
    assert "365 days later" in term.submit_to_gradescope("a", ("s1", next_year, HALF)).stdout
    term.set_roster()
    assert "drops most of the class" in term.set_roster("sid\nn1\nn2\n")


def test_an_error_in_a_run_does_not_store_its_roster(enrolled):
    enrolled.submit("a", "s1", FULL)
    files, roster = enrolled.read_files(), enrolled.write("new.csv", "sid\ns1\n")
    upload = enrolled.write("hw.ipynb", HALF)
    error = enrolled.run("grade", "a", upload, "--roster", roster, "--student", "s9", code=1)
    assert error.startswith("Error: No student 's9'.")
    assert enrolled.read_files() == files


def test_two_sections_do_not_silently_share_a_group_name(term):
    header, rows = "sid,section,group\n", ["s1,A,Team 1\n", "s2,B,Team 1\n"]
    paths = [term.write(f"{index}.csv", header + row) for index, row in enumerate(rows)]
    assert "0.csv and 1.csv each have a group 'Team 1'" in term.run("roster", *paths, code=1)
    assert "members in several sections: Team 1." in term.set_roster(header + "".join(rows))
    assert "several sections" not in term.set_roster(TEAMS)


def test_an_id_keeps_its_leading_zeros_after_a_spreadsheet_strips_them(term):
    for sid in ("104", "00104", "104"):
        term.set_roster(f"name,sid\nAda Lovel,{sid}\n")
    assert [row["sid"] for row in term.grade("a", term.write("104.ipynb", FULL)).rows.values()] == [
        "00104"
    ]


def test_a_file_name_that_contains_an_id_flags_that_student(enrolled):
    grades = enrolled.submit("a", "hw1_s2", FULL)
    assert get_scores(grades)["s2"] == "missing"
    assert "May be the same person as hw1_s2" in get_flags(grades)["s2"]


def test_an_unknown_student_error_gives_the_names_of_the_nearest_keys(enrolled):
    enrolled.submit("a", "s1", FULL)
    assert "Nearest: 's2' (Bob Stone)" in enrolled.run("history", "grades/a", "Bob Stone", code=1)
