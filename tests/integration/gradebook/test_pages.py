"""The review app's pages and forms call the same services as the commands."""

import re
from contextlib import contextmanager

from autograder.web.app import create_app
from autograder.web.security import AccessSettings
from autograder.web.workspace import Workspace
from support.gradebook import get_scores
from support.term import FULL, HALF


@contextmanager
def open_client(course):
    with Workspace([course.root / "grades"]) as workspace:
        client = create_app(workspace, AccessSettings("token"), "TA").test_client()
        client.environ_base["HTTP_ORIGIN"] = "http://localhost"
        client.get("/?token=token")
        yield client


def test_the_term_page_has_the_commands_total_after_a_new_weight(enrolled):
    enrolled.submit("a", "s1", FULL)
    enrolled.submit("b", "s1", HALF)
    with open_client(enrolled) as client:
        assert "<b>75</b>" in client.get("/").text
        enrolled.configure("[term]\nletters = { D = 60 }", b="weight = 3")
        assert "<b>62.5</b> D" in client.get("/").text
    assert enrolled.read_term()["s1"] == "62.5"


def test_every_kind_of_row_has_its_pages(enrolled):
    enrolled.configure(a="closes = 2027-02-01T12:00:00Z")
    enrolled.build("a", {"q1": 40, "q2": 40, "essay": 20})
    enrolled.submit("a", "s1", FULL, "2027-02-03T12:00Z")
    for name, notebook in (("s2", HALF), ("s2", FULL), ("s3", b"%PDF"), ("s4", HALF), ("x", FULL)):
        enrolled.submit("a", name, notebook)
    enrolled.set_roster("sid\ns1\ns2\ns3\ns5\n")
    with open_client(enrolled) as client:
        paths = set(re.findall(r'href="(/labs/[^"#]*)', client.get("/labs/a/").text))
        assert sum("/students/" in path for path in paths) == 6
        for path in paths:
            assert client.get(path, follow_redirects=True).status_code == 200, path


def test_merging_two_enrolled_students_is_saved_the_second_time(enrolled):
    enrolled.submit("a", "s1", FULL)
    path, form = "/labs/a/students/1/decisions", {"action": "merge", "student": "s2", "reason": "x"}
    with open_client(enrolled) as client:
        response = client.post(path, data=form)
        assert (response.status_code, "both on the roster" in response.json["error"]) == (409, True)
        response = client.post(path, data=form | {"version": response.json["version"]})
        assert client.get(response.json["location"]).status_code == 200
    assert get_scores(enrolled.read_grades("a")) == {"s2": 100, "s3": "missing", "s4": "missing"}
