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
from support import REPOSITORY, run_command, write_files
from support.browser import save_screenshot
from support.hand_in import BAD_TRAIN, RELU, TRAIN, WRONG_LAYER
from support.installation import find_unused_port
from support.labs import parametrize_labs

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
def start_jupyterlab(venv, root):
    """Gives a function that opens a notebook below `root` in a page."""
    port, token = find_unused_port(), secrets.token_hex()
    home = root.parent / f"home-{port}"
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

    def open_notebook(notebook_path, page):
        url = f"http://127.0.0.1:{port}/lab/tree/{notebook_path.relative_to(root)}"
        page.goto(f"{url}?token={token}&reset", timeout=0)
        expect(page.get_by_text("| Idle")).to_be_visible()
        execute_command(page, "application:toggle-left-area")

    command = [venv / "bin/jupyter-lab", *options]
    server = subprocess.Popen(command, cwd=root, env=environment)
    try:
        while not is_listening(port):
            assert server.poll() is None
            time.sleep(0.2)
        yield open_notebook
    finally:
        server.terminate()
        server.wait()


@contextmanager
def open_in_jupyterlab(venv, notebook_path, page):
    with start_jupyterlab(venv, notebook_path.parent) as open_notebook:
        open_notebook(notebook_path, page)
        yield


def execute_command(page, name):
    page.evaluate("async name => { await window.jupyterapp.commands.execute(name) }", name)


def find_cell(page, text):
    return page.locator(".jp-CodeCell").filter(has=page.locator(".cm-content", has_text=text)).first


def type_code(page, cell, code):
    cell.locator(".cm-content").click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(code)


def run_cell(page, text, code=None):
    """Run the first cell that holds `text`, after replacing its source with `code`, if given."""
    cell = find_cell(page, text)
    if code:
        type_code(page, cell, code)
    else:
        cell.locator(".cm-content").click()
    execute_command(page, "notebook:run-cell")
    return cell


def save_and_rehearse(page):
    execute_command(page, "docmanager:save")
    return run_cell(page, "grader.rehearse()")


def type_and_check(page, cell, code):
    type_code(page, cell, code)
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


@parametrize_labs(system=[2])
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


@pytest.fixture(scope="module")
def shared_server(student_venv, tmp_path_factory):
    root = tmp_path_factory.mktemp("jupyterlab")
    with start_jupyterlab(student_venv, root) as open_notebook:
        yield root, open_notebook


def test_the_hand_in_cell_follows_a_rename_and_explains_each_difference(
    hand_in_labs, shared_server, page
):
    root, open_notebook = shared_server
    lab = hand_in_labs["shapes"]
    notebook_path = lab.unzip_handout(root) / "shapes.ipynb"
    open_notebook(notebook_path, page)
    run_cell(page, "neuronkit.start")
    expect(run_cell(page, "1 / 0")).to_contain_text("ZeroDivisionError")
    run_cell(page, "sides = ...", "sides = 4")
    run_cell(page, "stack = ...", "stack = [1, 2, 2]")
    page.evaluate("() => window.jupyterapp.shell.currentWidget.context.rename('mine.ipynb')")
    write_files(notebook_path.parent, {notebook_path.name: lab.blank})
    hand_in_cell = save_and_rehearse(page)
    expect(hand_in_cell).to_contain_text("mine.ipynb runs cleanly")
    save_screenshot(hand_in_cell, "hand-in-renamed")

    run_cell(page, "sides = 4", "sides = 3")
    execute_command(page, "notebook:insert-cell-below")
    type_code(page, page.locator(".jp-CodeCell.jp-mod-active"), "sides = 4")
    execute_command(page, "notebook:run-cell")
    execute_command(page, "notebook:delete-cell")
    expect(save_and_rehearse(page)).to_contain_text("sides is 4 here, but 3 when the saved")
    expect(hand_in_cell).not_to_contain_text("unsaved")
    save_screenshot(hand_in_cell, "hand-in-deleted-cell")

    run_cell(page, "sides = 3", "sides = 4\nprint(corners)")
    label = find_cell(page, "print(corners)").locator(".jp-InputPrompt").inner_text().rstrip(":")
    location = f"Line 2 of cell {label} under “Question sides” fails"
    expect(save_and_rehearse(page)).to_contain_text(location)
    save_screenshot(page, "hand-in-error")


def test_a_hint_and_the_hand_in_cell_use_the_current_code(hand_in_labs, shared_server, page):
    root, open_notebook = shared_server
    open_notebook(hand_in_labs["layers"].unzip_handout(root) / "layers.ipynb", page)
    execute_command(page, "notebook:run-all-cells")
    expect(find_cell(page, "grader.rehearse()")).to_contain_text("Not attempted")
    run_cell(page, "def relu(", RELU)
    run_cell(page, "def layer(", WRONG_LAYER)
    check_cell = run_cell(page, 'grader.check("layer")')
    expect(check_cell).to_contain_text("never uses its second parameter")
    save_screenshot(check_cell, "hint-after-unchecked-answer")

    run_cell(page, "def layer(", WRONG_LAYER.replace("relu(x)", "relu(x + bias)"))
    run_cell(page, "def train(", BAD_TRAIN)
    run_cell(page, "show.trial(")
    hand_in_cell = save_and_rehearse(page)
    expect(hand_in_cell).to_contain_text("train was not run here")
    expect(hand_in_cell).to_contain_text("used this code, and failed")
    save_screenshot(hand_in_cell, "hand-in-failed-trial")
    run_cell(page, "def train(", TRAIN)
    run_cell(page, "show.trial(")
    expect(save_and_rehearse(page)).to_contain_text("Hand it in")
    expect(hand_in_cell).to_contain_text("Your last show.trial used this code")
    save_screenshot(hand_in_cell, "hand-in-passed-trial")
