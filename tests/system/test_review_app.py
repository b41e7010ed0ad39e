"""The review app in Chromium, on the demo's class. SCREENSHOTS names a directory for pictures."""

import random
import shlex

import pytest
from playwright.sync_api import expect

from autograder.course.samples import generate_class
from support import Grades, read_csv, run_neuronlab
from support.browser import save_screenshot
from support.review import run_review_app

pytestmark = [pytest.mark.system, pytest.mark.xdist_group("review")]


def set_marker_name(page, name):
    page.get_by_label("Your name").fill(name)
    page.get_by_role("button", name="Set").click()
    expect(page.locator("header")).to_contain_text("Saved")


def review_coded_lab(page):
    page.get_by_role("link", name="Lab 1").click()
    save_screenshot(page, "review-class")
    page.locator("#misconceptions a").first.click()
    page.locator(".members a").first.click()
    student = page.locator("h1 bdi").inner_text()
    question = page.locator("section[id^=question-] > details[open]").first
    expect(question.locator(".code").first).to_contain_text("def ")
    save_screenshot(page, "review-student")
    question.get_by_label("Points").fill("many")
    question.get_by_label("Reason or comment").fill("Right method")
    question.get_by_role("button", name="Save").click()
    expect(question.get_by_role("alert")).to_contain_text("'many' is not a number")
    expect(question.get_by_label("Reason or comment")).to_have_value("Right method")
    page.get_by_label("Due").fill("typed in another form")
    question.get_by_label("Points").fill("1.25")
    question.get_by_role("button", name="Save").click()
    expect(page.locator("#decisions")).to_contain_text("set to 1.25. Right method")
    expect(page.get_by_label("Due")).to_have_value("typed in another form")

    page.get_by_role("link", name="lab1_neuron").click()
    page.locator("#questions").get_by_role("link", name="relu", exact=True).click()
    group = page.locator(".group", has_text="sample-uncatalogued-1")
    group.locator("textarea").last.fill("ReLU has no upper limit.")
    group.get_by_role("button", name="Apply to 2").click()
    expect(page.locator(".notice")).to_contain_text("Saved for 2")
    save_screenshot(page, "review-groups")

    page.get_by_role("link", name="Similar work").click()
    page.get_by_role("link", name="Compare").first.click()
    expect(page.get_by_role("link", name="sample-similar-2").first).to_be_visible()
    save_screenshot(page, "review-pair")

    page.get_by_role("link", name="lab1_neuron").click()
    page.get_by_role("button", name="Merge").first.click()
    expect(page.locator("#attempts")).to_contain_text("Attempt 2")
    return student


def mark_with_two_markers(first, second):
    for page, name in ((first, "First"), (second, "Second")):
        page.get_by_role("link", name="Term").click()
        set_marker_name(page, name)
        page.get_by_role("link", name="Sample: written").click()
    first.get_by_role("link", name="Mark divergence").click()
    first.get_by_label("Points of item 1").fill("3")
    first.get_by_label("Text of item 1").fill("Names overshooting")
    first.get_by_role("button", name="Save the rubric").click()
    expect(first.locator(".notice")).to_contain_text("The rubric is saved")
    second.get_by_role("link", name="Mark divergence").click()
    assert first.url != second.url
    second.goto(first.url)
    expect(second.locator("#answer")).to_contain_text("First has this answer open too")

    first.keyboard.press("1")
    expect(first.locator("#points")).to_have_text("3")
    first.keyboard.press("c")
    first.keyboard.type("Say why it grows.")
    first.keyboard.press("Control+Enter")
    expect(first.locator("#progress")).to_have_text("1 of 20 marked")
    second.get_by_label("Extra points").fill("1")
    second.keyboard.press("Enter")
    expect(second.locator("#mark").get_by_role("alert")).to_contain_text(
        "First has meanwhile given"
    )
    expect(second.get_by_label("Extra points")).to_have_value("1")
    first.get_by_role("button", name="Say why it grows.").click()
    expect(first.get_by_label("Comment")).to_have_value("Say why it grows.")
    save_screenshot(first, "review-marking")
    first.get_by_role("link", name="Mark curve").click()
    expect(first.locator("#answer img")).to_have_js_property("naturalWidth", 400)


def test_each_change_reaches_the_exports_and_survives_a_restart(lab1, page, tmp_path):
    (tmp_path / "dist").symlink_to(lab1.course / "dist")
    output = run_neuronlab("demo", "--out", tmp_path, cwd=lab1.course).stdout
    _, _, *directories = shlex.split(output.splitlines()[-1])
    second = page.context.browser.new_page()
    errors = []
    for tab in (page, second):
        tab.on("dialog", lambda dialog: dialog.accept())
        tab.on("pageerror", errors.append)
    with run_review_app(*directories) as url:
        for tab in (page, second):
            tab.goto(url)
        save_screenshot(page, "review-term")
        student = review_coded_lab(page)
        mark_with_two_markers(page, second)
    page.get_by_role("button", name="Save and next").click()
    expect(page.locator("#mark").get_by_role("alert")).to_contain_text("Not saved. The app did not")

    coded, written = Grades(tmp_path / "grades"), Grades(tmp_path / "written-sample/grades")
    assert "1.25" in coded.rows[student].values()
    assert "Right method" in coded.read_file(student, "feedback.html")
    assert "no upper limit" in coded.read_file("sample-uncatalogued-2", "feedback.html")
    (marked,) = [key for key, row in written.rows.items() if row["divergence"] == "3"]
    assert "Say why it grows." in written.read_file(marked, "feedback.html")

    with run_review_app(*directories) as url:
        page.set_viewport_size({"width": 380, "height": 800})
        page.emulate_media(color_scheme="dark")
        page.goto(url)
        for link in ("Sample: written", "Mark divergence", "Term", "Lab 1", student):
            page.get_by_role("link", name=link).first.click()
            assert page.evaluate("document.documentElement.scrollWidth") <= 380, link
            if link == "Mark divergence":
                expect(page.locator("#progress")).to_have_text("1 of 20 marked")
            save_screenshot(page, f"review-phone-{link[:4]}")
        expect(page.locator("#decisions")).to_contain_text("Right method")
    assert errors == []


@pytest.mark.exhaustive
def test_under_one_percent_of_a_class_with_no_copying_is_listed_as_similar(lab1, tmp_path):
    notebooks = generate_class(lab1.solved, lab1.catalogue, 300, 0.4, random.Random(5))
    grades = lab1.grade(tmp_path, {f"{name}.ipynb": notebook for name, notebook in notebooks})
    pairs = read_csv(grades.directory / "similarity.csv")
    assert len({pair[column] for pair in pairs for column in ("student_a", "student_b")}) < 3
