"""report.html in real Chromium: by keyboard, in print, on a phone and in dark mode."""

import random

import pytest
from playwright.sync_api import expect

from autograder.course.samples import generate_class
from support import map_cells, write_files
from support.browser import save_screenshot
from support.gradebook import encode_table

pytestmark = [pytest.mark.system, pytest.mark.xdist_group("report")]

STUDENT_COUNT = 3000
MARKUP_NAME = "Sample <img src=x onerror=document.title=1>"
SPECIAL_NAMES = ["Søren Sample Müller", "Sample " + "Long" * 60, MARKUP_NAME]
# Elements whose content is clipped, or reaches past the right edge of the page.
LIST_CLIPPED_ELEMENTS = """() => [...document.querySelectorAll("html, .scroll")]
    .filter((e) => e.scrollWidth > e.clientWidth + 1
        || (e.className && e.scrollHeight > e.clientHeight + 1))
    .map((e) => e.ariaLabel ?? e.tagName)"""


@pytest.fixture(scope="module")
def report_url(lab1, tmp_path_factory):
    """A roster of 3,000, of whom 60 have submitted."""
    directory = tmp_path_factory.mktemp("report")
    names = SPECIAL_NAMES + [f"Sample {n}" for n in range(len(SPECIAL_NAMES), STUDENT_COUNT)]
    roster = [[name, f"id{n}", f"mail{n}@example.edu"] for n, name in enumerate(names)]
    write_files(directory, {"roster.csv": encode_table([["name", "sid", "email"], *roster])})
    notebooks = generate_class(lab1.solved, lab1.catalogue, 60, 0.6, random.Random(3))
    files = {
        f"id{n}.ipynb": map_cells(notebook, lambda cell, _: cell["cell_type"] == "code" and cell)
        for n, (_, notebook) in enumerate(notebooks)
    }
    files |= {"id1.ipynb": lab1.blank, "id2.ipynb": lab1.solved, "id3.ipynb": b"%PDF"}
    grades = lab1.grade(directory, files, "--roster", directory / "roster.csv")
    return (grades.directory / "report.html").as_uri()


def test_search_sort_and_links_work_by_keyboard(report_url, page):
    page.goto(report_url)
    rows = page.locator("#class tbody tr")
    expect(rows).to_have_count(STUDENT_COUNT)
    expect(page.locator("#attention tr").first).to_contain_text("Sample 3 id3")
    counts = [int(text) for text in page.locator("#misconceptions b").all_inner_texts()]
    assert counts == sorted(counts, reverse=True)
    assert counts[0] > counts[-1]
    save_screenshot(page, "report")

    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    search = page.get_by_label("Search")
    expect(search).to_be_focused()
    for query in ("soren", "SØREN", "muller, soren", "mail0@example"):
        search.fill(query)
        expect(rows).to_have_count(1)
        expect(rows).to_contain_text("Søren")
    search.fill("graded")
    for key in ("Tab", "Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("[aria-sort=ascending]")).to_have_text("score")
    expect(rows.first).to_contain_text("LongLong")
    expect(rows.first.locator("b")).to_be_in_viewport()
    save_screenshot(page, "report-table")

    search.fill("<IMG")
    assert "class report" in page.title()
    rows.get_by_role("link", name=MARKUP_NAME).press("Enter")
    expect(page.get_by_text("100 of 100")).to_be_visible()


def test_print_shows_every_row_column_and_bar(report_url, page):
    page.set_viewport_size({"width": 700, "height": 1000})  # A4 within its margins
    page.emulate_media(media="print", color_scheme="dark")
    page.goto(report_url)
    assert page.evaluate(LIST_CLIPPED_ELEMENTS) == []
    expect(page.locator(".bar").first).to_have_css("print-color-adjust", "exact")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    page.locator("#class thead").evaluate("element => element.scrollIntoView()")
    save_screenshot(page, "report-print")


def test_a_phone_in_dark_mode_shows_the_scores_beside_a_long_name(report_url, page):
    page.set_viewport_size({"width": 375, "height": 700})
    page.emulate_media(color_scheme="dark")
    page.goto(report_url)
    assert "HTML" not in page.evaluate(LIST_CLIPPED_ELEMENTS)
    expect(page.locator("body")).to_have_css("background-color", "rgb(18, 22, 28)")
    save_screenshot(page, "report-phone")
    page.get_by_label("Search").fill("longlong")
    page.locator("#class").evaluate("table => table.scrollIntoView()")
    expect(page.locator("#class tbody b")).to_be_in_viewport(ratio=1)
    save_screenshot(page, "report-phone-table")
    page.goto(report_url.replace("report.html", "students/id4/feedback.html"))
    assert page.evaluate(LIST_CLIPPED_ELEMENTS) == []
    save_screenshot(page, "feedback-phone")
