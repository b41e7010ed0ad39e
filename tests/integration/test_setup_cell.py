"""The set-up cell, for a notebook that is opened without the files of its handout."""

import functools
import http.server
import os
import subprocess
import sys
import threading

import pytest

from autograder.build.standard_cells import render_setup_cell
from autograder.course.samples import get_code_sources
from support import Release, replace_in_file, run_neuronlab, write_files
from support.installation import add_assignment_config, write_distribution_metadata

pytestmark = pytest.mark.xdist_group("setup-cell")
CHECK = "\ndef centre(X):\n    return X - X.mean(0)\nprint(grader.check('centre'))"


class RecordingHandler(http.server.SimpleHTTPRequestHandler):
    def log_request(self, *args):
        self.server.requested_paths.append(self.path)


@pytest.fixture
def server(tmp_path):
    """Serves `tmp_path` on loopback."""
    handler = functools.partial(RecordingHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as running:
        running.url, running.requested_paths = f"http://127.0.0.1:{running.server_port}", []
        threading.Thread(target=running.serve_forever, args=[0.01]).start()
        yield running
        running.shutdown()


@pytest.fixture
def lab(guide_course):
    return Release(guide_course, "lab6_scaling")


def run_cell(source, directory, **environment):
    directory.mkdir(exist_ok=True)
    options = {"cwd": directory, "env": os.environ | environment, "stderr": subprocess.STDOUT}
    command = [sys.executable, "-c", source]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, **options).stdout


def test_handout_url_makes_the_notebook_alone_enough_and_the_grader_requests_nothing(
    small, server, tmp_path
):
    config_path = small.course / "assignments/course.toml"
    url = f"{server.url}/course/dist/{{lab}}/student.zip"
    config_path.write_text(f'handout_url = "{url}"\n{config_path.read_text()}')
    write_files(small.course / "assignments", {"prices.csv": "price\n17\n"})
    add_assignment_config(small, "files: [prices.csv]")
    run_neuronlab("build", small.lab, cwd=small.course)
    built = Release(small.course, small.lab)
    assert built.grade(tmp_path, {"a.ipynb": built.solved}).get_score("a") == built.total
    assert server.requested_paths == []

    home = write_files(tmp_path / "home", {f"{small.lab}/{small.lab}.ipynb": "my work"})
    report = "\nprint(open('prices.csv').read(), 'torch' in sys.modules)"
    for _ in range(2):
        output = run_cell(get_code_sources(built.blank)[0] + CHECK + report, home)
        assert "public checks passed" in output
        assert output.endswith("price\n17\n False\n")
    assert server.requested_paths == [f"/course/dist/{small.lab}/student.zip"]
    assert (home / small.lab / f"{small.lab}.ipynb").read_text() == "my work"


@pytest.mark.parametrize("name", ["missing.zip", "login.html", "other-lab.zip"])
def test_a_url_that_is_not_this_handout_is_named_with_the_alternative(lab, server, tmp_path, name):
    write_files(tmp_path, {"login.html": "<html>", "other-lab.zip": lab.handout.read_bytes()})
    output = run_cell(render_setup_cell("lab7", f"{server.url}/{name}"), tmp_path / "home")
    assert f"Could not get this lab's files from {server.url}/{name}" in output
    assert "upload student.zip" in output
    assert not list((tmp_path / "home").iterdir())


def test_the_url_stays_text(server, tmp_path):
    url = f"{server.url}/a b/\"]);open('x','w')\n/é$lab{{0}}?k=1&t=%2F # SOLUTION"
    run_cell(render_setup_cell("lab7", url), tmp_path / "home")
    assert server.requested_paths == [
        "/a%20b/%22]);open(%27x%27,%27w%27)/%C3%A9$lab%7B0%7D?k=1&t=%2F%20"
    ]


def test_an_upload_is_used_before_the_url_even_in_another_labs_directory(lab, server, tmp_path):
    files = {"student (1).zip": lab.handout.read_bytes(), "neuronkit/__init__.py": "1 / 0"}
    home = write_files(tmp_path / "home", files | {"student.zip": "truncated"})
    assert "public checks passed" in run_cell(render_setup_cell(lab.lab, server.url) + CHECK, home)
    assert server.requested_paths == []


def test_a_kernel_without_a_required_package_gets_the_install_command(lab, tmp_path):
    directory = lab.unzip_handout(tmp_path)
    metadata_path = directory / f"tests/{lab.lab}/lab.json"
    replace_in_file(metadata_path, '"requirements": []', '"requirements": ["absent-package>=2"]')
    source = get_code_sources(lab.blank)[0]
    assert '%pip install "absent-package>=2"' in run_cell(source, directory)
    # An older version is the kernel's own, and is never replaced.
    packages = write_distribution_metadata(tmp_path / "packages", "absent_package", "1.0")
    assert run_cell(source, directory, PYTHONPATH=str(packages)) == ""
