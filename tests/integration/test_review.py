"""The review app over HTTP: access control, group rules, marking, and untrusted text."""

import html
import json
import re
import shutil
import zipfile
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
import requests

from autograder.course.demo.written_class import LAB, create_written_course, generate_written_class
from support import Grades, map_cells, read_csv, write_files
from support.courses import invoke_neuronlab
from support.review import run_review_app

pytestmark = pytest.mark.xdist_group("review")
RIGHT = "def step(w, gradient, rate):\n    return w - rate * gradient"
UPHILL = "def step(w, gradient, rate):\n    return w + rate * gradient"
RENAMED_UPHILL = "def step(a, g, lr):\n    # downhill\n    print(a)\n    return a+lr*g"
MARKUP = "<img src=x onerror=alert(1)>"
SVG = '<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>'


def create_notebook(course, code, explanation="It overshoots.", outputs=()):
    with zipfile.ZipFile(course / f"dist/{LAB}/student.zip") as archive:
        blank = json.loads(archive.read(f"{LAB}/{LAB}.ipynb"))
    (content,) = generate_written_class(blank, ["a"]).values()

    def replace_cell(cell, source):
        if source.startswith("def step("):
            return cell | {"source": code}
        if source.startswith("Each step"):
            return cell | {"source": explanation}
        return cell | {"outputs": list(outputs)} if outputs and cell.get("outputs") else cell

    return map_cells(json.loads(content), replace_cell)


def grade_uploads(course, files):
    write_files(course / "uploads", files)
    invoke_neuronlab("grade", LAB, "uploads", "--out", "grades", cwd=course)
    return Grades(course / "grades")


@pytest.fixture(scope="module")
def graded_course(tmp_path_factory):
    course = create_written_course(tmp_path_factory.mktemp("review")).root
    invoke_neuronlab("build", cwd=course)
    svg_output = {"data": {"image/svg+xml": SVG}}
    hostile = create_notebook(
        course, f"{RIGHT}\nraise ValueError('{MARKUP}')", MARKUP, [svg_output]
    )
    files = {
        "a.ipynb": create_notebook(course, UPHILL),
        "b.ipynb": create_notebook(course, RENAMED_UPHILL, "The model overfits."),
        "c.ipynb": create_notebook(course, RIGHT),
        f"z{MARKUP}.ipynb": hostile,
    }
    grade_uploads(course, files)
    return course


@pytest.fixture
def review_course(graded_course, tmp_path):
    return shutil.copytree(graded_course, tmp_path / "course")


class Client:
    """One marker's browser."""

    def __init__(self, url, name=None):
        self.origin = "http://" + urlsplit(url).netloc
        self.session = requests.Session()
        self.session.trust_env = False
        self.session.get(url).raise_for_status()
        if name:
            self.post("/marker", name=name)

    def get(self, path):
        response = self.session.get(self.origin + self._resolve_path(path))
        response.raise_for_status()
        return response

    def post(self, path, status=200, **fields):
        url, headers = self.origin + self._resolve_path(path), {"Origin": self.origin}
        response = self.session.post(url, fields, headers=headers)
        assert response.status_code == status, response.text
        return response.json()

    def read_field(self, path, name):
        return html.unescape(re.search(f'name="{name}" value="([^"]*)"', self.get(path).text)[1])

    def find_student(self, key):
        return re.search(rf'(students/\d+/)"><bdi>{re.escape(key)}', self.get("").text)[1]

    def mark_answer(self, question, key, status=200, **fields):
        path = f"marking/{question}/{self.find_student(key).split('/')[1]}"
        return self.post(path, status, **{"version": self.read_field(path, "version"), **fields})

    def _resolve_path(self, path):
        return path if path.startswith("/") else f"/labs/{LAB}/{path}"


@contextmanager
def open_client(course, name="First"):
    with run_review_app(course / "grades") as url:
        client = Client(url, name)
        client.url = url
        yield client


def get_question_scores(course, question):
    return {row["student"][0]: row[question] for row in read_csv(course / "grades/grades.csv")}


def test_a_request_needs_the_token_the_host_and_the_origin(review_course):
    with open_client(review_course) as client:
        stranger = requests.Session()
        stranger.trust_env = False
        for url in (client.origin, f"{client.origin}/labs/{LAB}/", f"{client.origin}/?token=x"):
            response = stranger.get(url)
            assert (response.status_code, LAB in response.text) == (403, False)
        assert stranger.get(client.url, headers={"Host": "rebound.test"}).status_code == 400
        url = f"{client.origin}/labs/{LAB}/{client.find_student('a')}decisions"
        fields = {"action": "excuse", "reason": "forged"}
        for headers in ({}, {"Origin": "http://127.0.0.1:1"}, {"Origin": "null"}):
            assert client.session.post(url, fields, headers=headers).status_code == 403
    assert Grades(review_course / "grades").rows["a"]["status"] == "incomplete"


def test_text_from_a_notebook_is_escaped_and_an_svg_is_sandboxed(review_course):
    with open_client(review_course) as client:
        student = client.find_student("z")
        marking = f"marking/divergence/{student.split('/')[1]}"
        for path in ("/", "", student, "questions/step/", marking):
            page = client.get(path)
            assert "<img src=x" not in page.text
            assert "&lt;img src=x" in page.text
            assert "script-src 'self';" in page.headers["Content-Security-Policy"]
        image = client.get(re.search(r'src="([^"]*/images/[^"]*)"', client.get(student).text)[1])
        assert image.text == SVG
        assert image.headers["Content-Security-Policy"].startswith("sandbox;")


def test_a_bad_value_names_its_field_and_a_stale_override_is_refused(review_course):
    with open_client(review_course) as client:
        path = client.find_student("a") + "decisions"
        fields = {"action": "override", "question": "step", "version": "0", "reason": "Close"}
        for change, field in (
            ({"points": "9"}, "points"),
            ({"points": "1", "reason": ""}, "reason"),
        ):
            assert client.post(path, 422, **fields | change)["field"] == field
        assert client.post(path, 422, action="extend", due="soon", reason="Ill")["field"] == "due"
        client.post(path, **fields, points="1,5")
        assert "become 1.5" in client.post(path, 409, **fields, points="2")["error"]
    assert get_question_scores(review_course, "step")["a"] == "1.5"


def test_a_group_rule_reaches_late_arrivals_and_leaves_a_corrected_answer(review_course):
    with open_client(review_course) as client:
        page = client.get("questions/step/").text
        assert "2 students" in page
        assert page.count("Comment on this code only") == 0  # renaming made no second version
        own = {"action": "override", "question": "step", "version": "0", "reason": "Own"}
        client.post(client.find_student("b") + "decisions", **own, points="0.5")
        rule = {"group": client.read_field("questions/step/", "group"), "comment": "Wrong sign."}
        client.post("questions/step/rules", **rule, points="1", version=0)
        assert "First has" in client.post("questions/step/rules", 409, **rule, version=0)["error"]
    assert get_question_scores(review_course, "step") == {"a": "1", "b": "0.5", "c": "2", "z": "2"}

    grades = grade_uploads(review_course, {"late.ipynb": create_notebook(review_course, UPHILL)})
    assert grades.rows["late"]["step"] == "1"
    assert "Wrong sign." in grades.read_file("late", "feedback.html")
    grades = grade_uploads(review_course, {"a.ipynb": create_notebook(review_course, RIGHT)})
    assert grades.rows["a"]["step"] == "2"

    with open_client(review_course) as client:
        client.post("questions/step/rules/1/remove")
    assert get_question_scores(review_course, "step")["l"] == "0"


def test_a_drafted_catalogue_entry_builds_and_gives_its_hint(review_course):
    hint = 'Subtract: the gradient points "uphill". """ \\'
    invoke_neuronlab("grade", LAB, "--out", "grades", cwd=review_course)  # records the copy's path
    with open_client(review_course) as client:
        fields = {"group": client.read_field("questions/step/", "group"), "comment": hint}
        client.post("questions/step/catalogue", **fields)
        assert "already has" in client.post("questions/step/catalogue", 422, **fields)["error"]
    assert html.escape(hint)[:25] in grade_uploads(review_course, {}).read_file(
        "b", "feedback.html"
    )


def test_two_markers_get_different_answers_and_neither_overwrites_unnoticed(review_course):
    with open_client(review_course) as first:
        second = Client(first.url, "Second")
        pages = [client.get("marking/divergence/") for client in (first, second)]
        assert pages[0].url != pages[1].url
        assert "students/" not in pages[0].text  # anonymous by default
        path = urlsplit(pages[0].url).path
        version = first.read_field(path, "version")
        second.post(path, version=version, adjustment="3", comment="Good")
        conflict = first.post(path, 409, version=version, adjustment="1")
        assert "Second has meanwhile given this answer 3 points" in conflict["error"]
        first.post(path, version=conflict["version"], adjustment="1")
    assert sorted(get_question_scores(review_course, "divergence").values()) == ["", "", "", "1"]


def test_a_rubric_edit_rescores_marks_but_not_an_override(review_course):
    rubric = {"base": "1", "text-1": "Names overshooting", "points-1": "2"}
    with open_client(review_course) as client:
        client.post("marking/divergence/rubric", **rubric, version=0)
        for key, items in (("a", [1]), ("b", []), ("c", [1])):
            client.mark_answer("divergence", key, item=items)
        client.mark_answer("curve", "a", adjustment="2")
        override = ("--question", "divergence", "--points", "0.5", "--reason", "Appeal")
        invoke_neuronlab("override", review_course / "grades", "c", *override)
        client.post("marking/divergence/rubric", **rubric | {"id-1": 1, "points-1": "3"}, version=1)
        client.post("marking/divergence/rubric", 409, **rubric, version=1)
    assert get_question_scores(review_course, "divergence") == {
        "a": "4",
        "b": "1",
        "c": "0.5",
        "z": "",
    }
    grades = grade_uploads(review_course, {})
    assert grades.get_score("a") == 6
    assert "Names overshooting (+3)" in grades.read_file("a", "feedback.html")
