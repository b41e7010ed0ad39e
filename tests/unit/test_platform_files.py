"""Rosters, worksheets and downloads as users bring them, and the gradebooks that go back."""

from datetime import datetime

import pytest
from msgspec.structs import replace

from autograder.errors import UserError
from autograder.intake.discovery import find_uploads
from autograder.intake.people import Person, get_default_key
from autograder.intake.platforms.dispatch import create_gradebooks, read_worksheet
from autograder.intake.platforms.grades import describe_omission, list_written_grades
from autograder.intake.platforms.moodle import ParticipantIndex
from autograder.intake.platforms.roster import read_roster
from autograder.intake.records import Assignment, PlatformGrade
from autograder.models import LabInfo, Limits
from support import create_zip, write_files
from support.gradebook import encode_table

LAB = LabInfo("quiz", "Quiz 1", {"a": 1}, {"quiz": []}, "", Limits(), "visible")
ROSTER = [
    ["First Name", "Last Name", "SID", "Email", "Role"],
    ["Søren", "Sample, Jr", "007", "soren@example.edu", "Student"],
    ["Zoë", "Sample", "", "zoe@example.edu", "Student"],
    ["Staff", "Sample", "", "staff@example.edu", "TA"],
]
WORKSHEET = [
    ["Identifier", "Full name", "Status", "Grade", "Maximum Grade"],
    ["Participant 11", "Søren Sample, Jr", "Submitted for grading", "", "50.00"],
    ["Participant 12", "Zoë Sample", "Submitted for grading - 2 days late", "", "50.00"],
]
CANVAS_SPLIT_NAMES = """\
LastName,FirstName,ID,SIS User ID,SIS Login ID,Section,Quiz 1 (77)
,Points Possible,,,,,20.00
Sample,Ada,101,s1,ada,A,0.00
Sample,Bob,102,s2,bob,A,9.00
Sample,Cy,103,s3,cy,B,
Student,Test,104,,5d41402a,A and B,
"""
MOODLE_HEADER = [
    *("Identifier", "Full name", "Status", "Group", "Due date", "Grade", "Maximum grade"),
    *("Grade can be changed", "Last modified (submission)", "Last modified (grade)"),
    "Feedback comments",
]
MOODLE_ROW = {
    "Status": "Submitted for grading -  - ",
    "Maximum grade": "20.00",
    "Last modified (submission)": "Wednesday, 3 February 2027, 9:00 AM",
    "Last modified (grade)": "-",
    "Feedback comments": "'- good start",
}
ASSIGNMENT = Assignment("Quiz 1", 10)
SAVE_FUNCTIONS = {
    "utf-8 with a BOM": lambda rows: encode_table(rows).encode("utf-8-sig"),
    "European Excel": lambda rows: encode_table(rows, ";").replace("0.00", "0,00").encode("cp1252"),
    "Unicode text": lambda rows: encode_table(rows, "\t").encode("utf-16"),
    "separator line": lambda rows: "sep=;\r\n" + encode_table(rows, ";"),
    "title and total": lambda rows: encode_table([["Quiz 1"], [], *rows, [""] * 5, ["Total", 3]]),
    "old Mac": lambda rows: encode_table(rows).replace("\r\n", "\r").replace("50.00", "50"),
    "reordered and padded": lambda rows: encode_table(
        [f" {c} " for c in row[::-1]] for row in rows
    ),
    "ids kept as text": lambda rows: encode_table(rows).replace("007", '"=""007"""'),
}


def save_file(directory, content):
    return write_files(directory, {"a.csv": content}) / "a.csv"


def parse_roster(directory, content):
    return read_roster([save_file(directory, content)], ["lab1_neuron", "lab2_xor", "quiz"])


def create_moodle_worksheet(directory, *rows):
    """Each of `rows` holds the cells that differ from `MOODLE_ROW`."""
    table = [MOODLE_HEADER]
    for number, row in enumerate(rows, 1):
        cells = {"Identifier": f"Participant {number}", "Full name": f"Sample {number}"}
        table.append([(cells | MOODLE_ROW | row).get(name, "") for name in MOODLE_HEADER])
    return read_worksheet(save_file(directory, encode_table(table)), LAB)


def create_grades(worksheet, score, replaceable_grades=()):
    return [
        PlatformGrade(entry.person, entry, score, replaceable_grades=replaceable_grades)
        for entry in worksheet.entries
    ]


def list_keys(discovery):
    return sorted(get_default_key(person) for u in discovery.uploads for person in u.people)


@pytest.mark.parametrize("name", SAVE_FUNCTIONS)
def test_files_that_a_spreadsheet_saved_give_the_same_result(tmp_path, name):
    roster = read_roster([save_file(tmp_path, SAVE_FUNCTIONS[name](ROSTER))])
    assert [entry.person for entry in roster if entry.role == "student"] == [
        Person("Søren Sample, Jr", "007", "soren@example.edu"),
        Person("Zoë Sample", "", "zoe@example.edu"),
    ]
    entries = read_worksheet(save_file(tmp_path, SAVE_FUNCTIONS[name](WORKSHEET)), LAB).entries
    assert [(e.identifier, e.person.name, e.maximum, e.is_marked_late) for e in entries] == [
        ("11", "Søren Sample, Jr", 50, False),
        ("12", "Zoë Sample", 50, True),
    ]


@pytest.mark.parametrize(
    ("content", "keys"),
    [
        ("name\r\nИван Zoë\r\n", ["Иван Zoë"]),
        ("student\nada\nbob\n", ["ada", "bob"]),
        ('name\n"Sample, Ada"\n', ["Sample, Ada"]),
        ("Name,SID,Email\nA,1,a@example.edu\nA,1,a@example.edu\n", ["1"]),
        ("First name,Last name,ID number,Email address\nA,B,,a@example.edu\n", ["a@example.edu"]),
        ("Student,ID,Section\n,,\n  Points Possible,,\nA,5,X\n", ["A_5"]),
        ("name,sid\nA,1042.0\nB,7.5\nC,\n", ["1042", "7.5", "C"]),
        ('name,sid\nA,"1,042"\nB,20 271 045\nC,1.044\n', ["1042", "20271045", "1044"]),
        ("ID,Name\n1,A\n2,New\n3,B\n", ["A", "New", "B"]),
        ("ID,Name,Email\n1.0,B,b@example.edu\n0.0,A,\n", ["b@example.edu", "A"]),
        ("Student,ID,Section\nA,1,X\nB,2,X\n", ["A", "B"]),
        ("ID,Name\n1041,A\n1042,B\n", ["1041", "1042"]),
        ("sid,Name\n1,A\n2,B\n", ["1", "2"]),
        (CANVAS_SPLIT_NAMES, ["s1", "s2", "s3"]),
        ("OrgDefinedId,Username,End-of-Line Indicator\n#01,#ada,#\n", ["01"]),
    ],
)
def test_each_kind_of_roster_gives_keys(tmp_path, content, keys):
    assert [get_default_key(entry.person) for entry in parse_roster(tmp_path, content)] == keys


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("name,sid\nA,1.23457E+11\n", r"line 2: a spreadsheet has rounded the id '1.23457E\+11'"),
        ("name,sid\nA,1\nB,01\n", "line 3: '01' is listed twice"),
        ("name,sid\nA,0\nB,00\n", "line 3: '00' is listed twice"),
        ("name,sid\nSample, Ada,1\n", "line 2: this row has more than the header's 2 cells"),
        ("Vorname,Matrikel\nA,1\n", "no header row"),
        ("ID\n1\n2\n", "line 2: the ID column holds row numbers"),
        ("name,role\nA,Student\nB,Studnet\n", "line 3: unknown role 'Studnet'"),
        ("name,sid\nA,#N/A\n", "line 2: the id '#N/A'"),
        ("name,role\nA,TA\n", "only staff"),
        ("name,lab3 group\nA,x\n", "'lab3 group' does not name exactly one lab"),
        ("name,sid\n", "lists no students"),
        (b"PK\3\4", "a workbook"),
    ],
)
def test_an_unclear_roster_is_refused(tmp_path, content, cause):
    with pytest.raises(UserError, match=cause):
        parse_roster(tmp_path, content)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("Identifier", "Kennung", "language set to English"),
        ("Maximum Grade", "Scale", "graded by a scale. In its Moodle settings, set Grade > Type"),
        ("50.00", '"1,000"', "line 2: the maximum grade '1,000'"),
        ("12", "11", "line 3: Participant 11 is listed twice"),
    ],
)
def test_an_unclear_worksheet_is_refused(tmp_path, old, new, cause):
    with pytest.raises(UserError, match=cause):
        read_worksheet(save_file(tmp_path, encode_table(WORKSHEET).replace(old, new)), LAB)


@pytest.mark.parametrize(
    "names",
    [
        {"LATE_anon_aB3x_71_lab.ipynb": "anon_aB3x", "two_6_text.html": "two_6"},
        {"anon_aB3x_71_2_lab.ipynb": "anon_aB3x"},
        {"team_1_103_9003_a.ipynb": "team_1_103", "team_2_104_9004_a.ipynb": "team_2_104"},
        {"owls_12_103_9003_a.ipynb": "owls_12_103"},
        {"lab_1_2_owls_LATE_103_9003_a.ipynb": "lab_1_2_owls_103", "a_104_9004_a.py": "a_104"},
        {"a_101_9001_20271234_a.ipynb": "a_101", "b_102_9002_2_a.ipynb": "b_102"},
        {"eve_5_9005_LATE_102_9500_a.ipynb": "eve_5", "bob_102_9002_a.ipynb": "bob_102"},
        {"Team_1_14_assignsubmission_file_a.ipynb": "Team_1_14"},
        {"lab_1_20271234_final.ipynb": "lab_1_20271234_final"},
        {"a_2027_10_14.ipynb": "a_2027_10_14"},
        {"a_1_2_final.ipynb": "a_1_2_final", "b_1_2_final.ipynb": "b_1_2_final"},
    ],
)
def test_file_names_give_the_right_students(tmp_path, names):
    uploads = find_uploads([write_files(tmp_path, dict.fromkeys(names, b""))]).uploads
    actual = {u.source.rpartition("/")[2]: get_default_key(u.people[0]) for u in uploads}
    assert actual == names


def test_a_roster_gives_roles_sections_and_each_labs_groups(tmp_path):
    ada, bob, tutor = parse_roster(
        tmp_path,
        "sid,Role,Section,Team,Lab 1 team,group lab2_xor\n"
        's1,,A,Owls,1.0,Elks\ns2,"TA, Student",B,Owls,2,\nt1,Non-editing teacher,B,,,\n',
    )
    assert [(entry.role, entry.section) for entry in (ada, bob, tutor)] == [
        ("student", "A"),
        ("student", "B"),
        ("ta", "B"),
    ]
    labs = ("lab1_neuron", "lab2_xor", "quiz")
    assert list(map(ada.get_groups, labs)) == [["1"], ["Elks"], ["Owls"]]
    assert list(map(bob.get_groups, labs)) == [["2"], [], ["Owls"]]


def test_moodle_gives_each_students_own_due_date(tmp_path):
    due, later = "Monday, 1 February 2027, 12:00 PM", "Thursday, 4 February 2027, 12:00 PM"
    status = f"Submitted for grading - Graded - Extension granted until: {later} -  - "
    worksheet = create_moodle_worksheet(
        tmp_path,
        {"Status": status, "Due date": due},
        {"Status": status.rstrip("- ")},
        {"Due date": later},
        {},
        {"Due date": "04/02/2027 12:00"},
    )
    assert [entry.due for entry in worksheet.entries] == [datetime(2027, 2, 4, 12)] * 3 + [None] * 2
    assert [bool(entry.flags) for entry in worksheet.entries] == [False] * 4 + [True]


@pytest.mark.parametrize(
    ("cells", "flag", "is_exported"),
    [
        ({"Status": "Draft (not submitted) -  - "}, "as a draft", True),
        ({"Group": "Default group"}, "Check whose work it is", True),
        ({"Grade can be changed": "No"}, "locked", True),
        ({"Status": "Reopened - 4 days late -  - "}, "has reopened", False),
    ],
)
def test_unusual_moodle_submissions_are_flagged(tmp_path, cells, flag, is_exported):
    worksheet = create_moodle_worksheet(tmp_path, cells)
    (entry,) = worksheet.entries
    assert flag in entry.flags[0]
    assert (entry.submitted_at is not None, entry.is_marked_late) == (is_exported, False)
    table = create_gradebooks(worksheet, create_grades(worksheet, 10), ASSIGNMENT)["moodle"]
    assert len(table[1:]) == is_exported


def test_moodle_gets_only_changed_grades_and_no_comments(tmp_path):
    time = "Friday, 5 February 2027, 9:53 AM"
    rows = [{"Grade": grade, "Last modified (grade)": time} for grade in ("16.20", "7.00", "12.00")]
    worksheet = create_moodle_worksheet(tmp_path, *rows, {})
    grades = create_grades(worksheet, 8.1, replaceable_grades={"12", "16.2"})
    assignment = replace(ASSIGNMENT, timezone="Asia/Tokyo")
    assert create_gradebooks(worksheet, grades, assignment)["moodle"] == [
        ["Identifier", "Full name", "Grade", "Maximum grade", "Last modified (grade)"],
        ["Participant 3", "Sample 3", "16.2", "20.00", f"{time} Asia/Tokyo"],
        ["Participant 4", "Sample 4", "16.2", "20.00", "-"],
    ]
    assert "has the grade 7.00" in describe_omission(grades[1], assignment)


def test_extra_credit_is_limited_to_the_maximum_that_moodle_accepts(tmp_path):
    grades = create_grades(create_moodle_worksheet(tmp_path, {}), 11)
    assert list_written_grades(grades, ASSIGNMENT) == [("1", "20")]
    assert "22 is exported as 20" in describe_omission(grades[0], ASSIGNMENT)


@pytest.mark.parametrize(
    ("entry_name", "identifiers"),
    [
        ("Ramp;D team 1_3", ["1", "2"]),
        ("xlt;y_1", ["3"]),
        ("RD team 1-Sample 1_1", ["1", "2"]),
        ("Default group", ["4"]),
        ("Sample 4_4", []),
        ("AB_2", []),  # the name of two groups
        ("Seán OBrien_7", ["7"]),
        ("Participant_7", ["7"]),
        ("Seán Other_7", []),
    ],
)
def test_a_moodle_upload_finds_its_participant_or_group(tmp_path, entry_name, identifiers):
    groups = ("R&D team_1", "R&D team_1", "x<y", "Default group", "A/B", "A:B")
    rows = [*({"Group": group} for group in groups), {"Full name": "Seán O'Brien"}]
    index = ParticipantIndex(create_moodle_worksheet(tmp_path, *rows))
    files = {f"{entry_name}_assignsubmission_file/a.ipynb": b""}
    (upload,) = find_uploads([write_files(tmp_path / "in", files)]).uploads
    assert [entry.identifier for entry in index.find_entries(upload.people[0])] == identifiers
    assert bool(upload.download_name) == (entry_name != "Default group")


@pytest.mark.parametrize(
    ("replaceable_grades", "expected_ids"), [((), ["103"]), (("0", "9"), ["101", "102", "103"])]
)
def test_canvas_grades_are_replaced_only_on_request(tmp_path, replaceable_grades, expected_ids):
    worksheet = read_worksheet(save_file(tmp_path, CANVAS_SPLIT_NAMES), LAB)
    grades = create_grades(worksheet, 5, replaceable_grades)
    header, points, *rows = create_gradebooks(worksheet, grades, ASSIGNMENT)["canvas"]
    assert (header[-1], points[-1]) == ("Quiz 1 (77)", "20")
    assert [(row[1], row[-1]) for row in rows] == [(user_id, "10") for user_id in expected_ids]


def test_a_canvas_worksheet_without_its_points_is_refused(tmp_path):
    content = CANVAS_SPLIT_NAMES.replace("Points Possible", "Mögliche Punkte")
    with pytest.raises(UserError, match="no 'Points Possible' row"):
        read_worksheet(save_file(tmp_path, content), LAB)


@pytest.mark.parametrize(("word", "has_receipt"), [("poging", False), ("próba", True)])
def test_blackboard_is_read_in_other_languages(tmp_path, word, has_receipt):
    stems = {name: f"Quiz 1_{name}_{word}_2027-02-01-12-00-00" for name in ("ada", "bob")}
    files = {f"{stem}_a.ipynb": b"" for stem in stems.values()}
    files |= {f"{stem}.txt": f"Naam: S ({name})\n" for name, stem in stems.items() if has_receipt}
    discovery = find_uploads([write_files(tmp_path, files)])
    assert list_keys(discovery) == ["ada", "bob"]
    assert {upload.submitted_at for upload in discovery.uploads} == {datetime(2027, 2, 1, 12)}


@pytest.mark.parametrize(
    "inner_names",
    [
        ["bob_102_9002_a.ipynb"],
        ["s2.ipynb", "s3.ipynb"],
        ["Bob_2_assignsubmission_file/a.ipynb", "Cy_3_assignsubmission_file/a.ipynb"],
        ["Quiz_s2_attempt_2027-01-01-00-00-00_a.ipynb"],
    ],
)
@pytest.mark.parametrize("argument", ["zipped/s1.zip", "zipped", "unzipped/s1", "unzipped"])
def test_names_inside_a_students_upload_give_no_identity_or_time(tmp_path, inner_names, argument):
    files = dict.fromkeys(inner_names, b"{}")
    write_files(tmp_path, {"zipped/s1.zip": create_zip(files)})
    write_files(tmp_path / "unzipped/s1", files)
    discovery = find_uploads([tmp_path / argument], is_student_name={"s1", "s2"}.__contains__)
    assert [(u.people, u.submitted_at) for u in discovery.uploads] == [([Person(alias="s1")], None)]


def test_the_name_that_a_platform_gave_a_zip_precedes_the_names_in_it(tmp_path):
    content = create_zip({"bob_102_9002_a.ipynb": b"{}"})
    write_files(tmp_path, dict.fromkeys(["ada_101_9001_a.zip", "eve_103_9003_a.zip"], content))
    paths = sorted(tmp_path.iterdir())
    assert list_keys(find_uploads(paths)) == ["ada_101", "eve_103"]
    assert list_keys(find_uploads(paths[:1])) == ["ada_101"]


def test_a_file_name_that_a_student_chose_gives_no_time(tmp_path):
    name = "Quiz_s2_attempt_2027-01-01-00-00-00_a.ipynb"
    write_files(tmp_path, dict.fromkeys([name, "s2.ipynb", "s3.ipynb"], b"{}"))
    uploads = find_uploads([tmp_path]).uploads
    uploads += find_uploads([tmp_path / name], is_one_student=True).uploads
    assert [(upload.platform, upload.submitted_at) for upload in uploads] == [("plain", None)] * 4


def test_every_entry_is_an_upload_or_is_named_as_ignored(tmp_path):
    names = ["1-5 - A B - Feb 1, 2027 922 AM", "notes.txt", ".DS_Store", "index.html"]
    discovery = find_uploads([write_files(tmp_path, dict.fromkeys(names, b""))])
    paths = [upload.source for upload in discovery.uploads] + discovery.ignored_paths
    assert paths == [f"{tmp_path}/{name}" for name in names]
