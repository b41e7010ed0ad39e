"""Backups, erasure, and several writers at once."""

import multiprocessing
import shutil
import sqlite3
import zlib
from contextlib import closing

import pytest

from support import create_zip, write_files
from support.gradebook import get_scores
from support.term import FULL, HALF, create_answers

ROSTER = """\
name,sid,email,canvas_id,group
Zelda Quist,z9001,zelda@example.edu,101,Owls
Bob Stone,s2,bob@example.edu,102,Owls
"""
WORKSHEET = """\
Student,ID,SIS User ID,Section,Lab a (7)
Points Possible,,,,100
"Quist, Zelda",101,z9001,A,
"Stone, Bob",102,s2,A,
"""
TRACES = (b"zelda", b"quist", b"z9001", b"private_note")


def find_traces(directory):
    """Searches every path and file, and the database's compressed values."""
    contents = {
        path: bytes(path.relative_to(directory)) + (path.read_bytes() if path.is_file() else b"")
        for path in directory.rglob("*")
    }
    with closing(sqlite3.connect(directory / "gradebook.sqlite")) as connection:
        for table in ("submissions", "cached_results", "cached_attempt_results"):
            rows = connection.execute(f"SELECT data FROM {table}")
            contents[table] = b"".join(zlib.decompress(data) for (data,) in rows)
    return {(key, trace) for key in contents for trace in TRACES if trace in contents[key].lower()}


def test_erase_leaves_no_trace_and_keeps_everyone_else(term):
    term.set_roster(ROSTER)
    notebook = create_answers(note="private_note of Zelda Quist")
    files = {"quistzelda_101_9001_a.ipynb": notebook, "stonebob_102_9002_a.ipynb": HALF}
    worksheet = term.write("sheet.csv", WORKSHEET)
    term.grade("a", term.write("a.zip", create_zip(files)), "--worksheet", worksheet)
    term.submit("b", "Owls", FULL)
    term.grade("c", term.write("zeldas-file.ipynb", notebook))
    term.grade("c", "zeldas-file.ipynb", "--student", "z9001")
    term.decide("comment", "a", "s2", "--text", "You worked with Zelda Quist.")
    path = term.root / "grades/a/grades.csv"
    path.write_text(path.read_text().replace(",", ";"))
    term.decide("override", "a", "z9001", "--points", 7)
    term.run("feedback", "grades/a")
    term.run("gradebook", "grades", "--out", "grades/term.csv")
    write_files(term.root / "grades/a/originals", {"students/z9001/record.json": "Zelda Quist"})
    old_files = term.read_files()
    assert {trace for _, trace in find_traces(term.root / "grades")} == set(TRACES)
    assert "cannot be undone" in term.run("erase", "z9001", code=1)
    assert term.read_files() == old_files

    output = term.run("erase", "zelda@example.edu", "--yes")
    assert find_traces(term.root / "grades") == set()
    assert "Group work is kept" in output
    assert "may still mention" not in output
    assert [get_scores(term.grade(lab))["s2"] for lab in "abc"] == [50, 100, "missing"]
    assert "You worked with [erased]." in term.read_feedback("a", "s2")
    assert "Bob Stone" in (term.root / "grades/a/grades.edited-1.csv").read_text()


def test_erase_names_a_file_that_it_does_not_change(term):
    term.set_roster(ROSTER)
    term.write("grades/notes.txt", "Ask Zelda Quist.")
    assert "may still mention them: grades/notes.txt" in term.run("erase", "z9001", "--yes")


def test_a_backup_restores_every_lab(enrolled):
    enrolled.submit("a", "s1", FULL)
    enrolled.submit("b", "s2", HALF)
    enrolled.decide("override", "b", "s2", "--points", 60)
    expected = enrolled.read_term()
    for name in ("roster.csv", "grades/gradebook.sqlite"):
        assert "not an earlier backup" in enrolled.run("backup", name, code=1)
    with closing(sqlite3.connect(enrolled.root / "grades/gradebook.sqlite")) as writer:
        writer.execute("DELETE FROM decisions")  # not committed
        enrolled.run("backup", "saved.sqlite")
    shutil.rmtree(enrolled.root / "grades")
    enrolled.write("grades/gradebook.sqlite", (enrolled.root / "saved.sqlite").read_bytes())
    assert enrolled.grade("b").get_score("s2") == 60
    enrolled.grade("a")
    assert enrolled.read_term() == expected


def run_writer(course, lab, key):
    course.grade(lab, course.write(f"{key}.ipynb", HALF))
    for points in (1, 2, 3):
        course.decide("override", lab, key, "--question", "q2", "--points", points)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_concurrent_writers_lose_nothing(term):
    pairs = [("a", "s1"), ("a", "s2"), ("b", "s3"), ("b", "s4")]
    create_process = multiprocessing.get_context("fork").Process
    processes = [create_process(target=run_writer, args=(term, *pair)) for pair in pairs]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    assert [process.exitcode for process in processes] == [0] * 4
    for lab, key in pairs:
        assert term.read_grades(lab).get_score(key) == 53
        assert "Decisions (3)" in term.run("history", f"grades/{lab}", key)
    assert not list(term.root.glob("grades/*/*.edited-*"))
