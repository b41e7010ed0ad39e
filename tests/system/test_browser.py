"""The handouts in JupyterLab, in real Chromium."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from autograder.course.samples import get_code_sources
from support import LABS, REPOSITORY, run_command, write_files
from support.browser import save_screenshot
from support.installation import find_unused_port

pytestmark = [pytest.mark.system, pytest.mark.xdist_group("browser")]
JUPYTERLAB_SETTINGS = {
    "notebook-extension/tracker": {"windowingMode": "none"},
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
}


@pytest.fixture(scope="module")
def student_venv(create_venv):
    """One environment for every lab, with only the handout's requirements."""
    venv = create_venv("student", "-r", REPOSITORY / "student_template/requirements.txt")
    run_command(venv / "bin/python", "-I", "-c", "import autograder", code=1)
    return venv


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def open_in_jupyterlab(venv, notebook_path, page):
    port, token = find_unused_port(), secrets.token_hex()
    home = notebook_path.parents[1] / f"home-{port}"
    settings = {
        f"@jupyterlab/{plugin}.jupyterlab-settings": json.dumps(values)
        for plugin, values in JUPYTERLAB_SETTINGS.items()
    }
    write_files(home / ".jupyter/lab/user-settings", settings)
    options = [
        f"--port={port}",
        "--ip=127.0.0.1",
        "--no-browser",
        "--allow-root",
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.extension_manager=readonly",
    ]
    environment = {
        "HOME": str(home),
        "PATH": f"{venv}/bin:{os.defpath}",
        "JUPYTER_TOKEN": token,
        "OMP_NUM_THREADS": "1",
    }
    command = [venv / "bin/jupyter-lab", *options]
    server = subprocess.Popen(command, cwd=notebook_path.parent, env=environment)
    try:
        while not is_listening(port):
            assert server.poll() is None
            time.sleep(0.2)
        page.goto(f"http://127.0.0.1:{port}/lab/tree/{notebook_path.name}?token={token}", timeout=0)
        expect(page.get_by_text("| Idle")).to_be_visible()
        execute_command(page, "application:toggle-left-area")
        yield
    finally:
        server.terminate()
        server.wait()


def execute_command(page, name):
    page.evaluate("async name => { await window.jupyterapp.commands.execute(name) }", name)


def find_cell(page, text):
    return page.locator(".jp-CodeCell").filter(has=page.locator(".cm-content", has_text=text)).first


def type_and_check(page, cell, code):
    cell.locator(".cm-content").click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(code)
    page.keyboard.press("Shift+Enter")
    page.keyboard.press("Shift+Enter")


def test_a_student_answers_saves_and_reopens_and_the_saved_file_is_graded(
    lab1, student_venv, page, tmp_path
):
    directory = lab1.unzip_handout(tmp_path)
    notebook_path = (directory / "lab1_neuron.ipynb").rename(directory / "renamed.ipynb")
    mistake = next(m for m in lab1.mistakes if m.name == "softmax_down_the_columns")
    (solution,) = [code for code in get_code_sources(lab1.solved) if "def softmax(" in code]
    with open_in_jupyterlab(student_venv, notebook_path, page):
        execute_command(page, "notebook:run-all-cells")
        answer_cell = find_cell(page, "def softmax(")
        check_cell = find_cell(page, 'grader.check("softmax")')
        expect(check_cell).to_contain_text("not attempted")
        type_and_check(page, answer_cell, mistake.code)
        expect(check_cell).to_contain_text(mistake.hint.replace("`", ""))
        answer_cell.evaluate("cell => cell.scrollIntoView()")
        save_screenshot(page, "hint")
        type_and_check(page, answer_cell, solution)
        expect(check_cell).to_contain_text("public checks passed")

        explorer = page.locator(".neuronkit-interactive", has=page.get_by_role("slider")).last
        label = explorer.locator(".widget-slider .widget-label").first.inner_text()
        first_image = explorer.locator("img").get_attribute("src")
        explorer.get_by_role("slider", name=label, exact=True).press("ArrowRight")
        expect(explorer.locator("img")).not_to_have_attribute("src", first_image)
        expect(page.locator(".neuronkit-still:visible")).to_have_count(0)
        explorer_count = page.locator(".neuronkit-interactive").count()
        save_screenshot(explorer, "explorer")

        hand_in_cell = find_cell(page, "grader.rehearse()")
        for is_saved, expected in ((False, "has unsaved work"), (True, "Not attempted: neuron")):
            if is_saved:
                execute_command(page, "docmanager:save")
            hand_in_cell.locator(".cm-content").click()
            page.keyboard.press("Control+Enter")
            expect(hand_in_cell).to_contain_text(expected)
        expect(page.locator("[data-mime-type='application/vnd.jupyter.error']")).to_have_count(0)
        # The same server has signed the notebook, so it renders the widgets of the lost kernel.
        execute_command(page, "docmanager:save")
        page.evaluate("() => window.jupyterapp.serviceManager.sessions.shutdownAll()")
        page.reload(timeout=0)
        widget_errors = page.get_by_text("model not found")
        expect(widget_errors).to_have_count(explorer_count)
        expect(widget_errors.locator("visible=true")).to_have_count(0)
        expect(page.locator(".neuronkit-still img:visible")).to_have_count(explorer_count)
        page.locator(".neuronkit-still").last.scroll_into_view_if_needed()
        save_screenshot(page, "reopened")
    grades = lab1.grade_paths([notebook_path], tmp_path / "grades")
    assert grades.get_score("renamed") == lab1.info["points"]["softmax"]


@pytest.mark.parametrize("lab", LABS)
def test_the_blank_notebook_runs_with_only_the_handouts_requirements(
    student_venv, page, tmp_path, lab
):
    directory = shutil.copytree(REPOSITORY / "student_template", tmp_path / "anywhere")
    shutil.copytree(REPOSITORY / "neuronkit", directory / "neuronkit", dirs_exist_ok=True)
    with open_in_jupyterlab(student_venv, directory / f"{lab}.ipynb", page):
        execute_command(page, "notebook:run-all-cells")
        # Execution stops at the first traceback, so output in the last cell shows there was none.
        expect(find_cell(page, "grader.rehearse()")).to_contain_text("Not attempted")
        expect(page.locator(".jp-RenderedMarkdown mjx-merror")).to_have_count(0)
        expect(page.locator("[role=slider]:not([aria-label])")).to_have_count(0)
        first_image = page.locator(".jp-OutputArea img:visible").first
        first_image.scroll_into_view_if_needed()
        save_screenshot(page, lab)
