"""A real Dask scheduler and workers, on loopback."""

import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from distributed import Client

from autograder.course.samples import generate_class
from support import NEURONLAB, REPOSITORY, Grades, guards, insert_cells, run_neuronlab, write_files
from support.installation import (
    add_assignment_config,
    find_unused_port,
    write_distribution_metadata,
)

pytestmark = [pytest.mark.system, pytest.mark.xdist_group("cluster")]
DASK = Path(sys.executable).with_name("dask")
PROCESS_COUNT_DURING_A_JOB = 4  # the service, its fork server, a judge and a runner


def find_unused_address():
    return f"tcp://127.0.0.1:{find_unused_port()}"


class Cluster:
    def __init__(self, directory):
        self.directory, self.address, self.processes = directory, find_unused_address(), []
        dashboard_options = ("--no-dashboard", "--dashboard-address", "127.0.0.1:0")
        self._start_process("scheduler", "--host", self.address, *dashboard_options)

    def _start_process(self, *args, **environment):
        command = [DASK, *args]
        self.processes.append(
            subprocess.Popen(command, cwd=self.directory, env=os.environ | environment)
        )

    def add_worker(self, **environment):
        options = ("--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", "--no-dashboard")
        self._start_process("worker", self.address, *options, **environment)
        with Client(self.address, timeout=60) as client:
            client.wait_for_workers(len(self.processes) - 1, timeout=60)
        return self.processes[-1]


@pytest.fixture
def cluster(tmp_path):
    running = Cluster(tmp_path)
    yield running
    for process in running.processes:
        process.kill()
        process.wait()


@pytest.mark.parametrize("kill_one", [False, True])
def test_two_workers_give_the_same_grades_as_a_local_run(lab1, cluster, tmp_path, kill_one):
    notebooks = dict(generate_class(lab1.solved, lab1.catalogue, 20, 0.5, random.Random(2)))
    notebooks = {
        name: insert_cells(notebook, ["import time; time.sleep(0.2)"])
        for name, notebook in notebooks.items()
    }
    notebooks |= guards.create_notebooks(
        lab1, {"reader": guards.create_attempt(f"open('{lab1.bundle}')")}
    )
    local = lab1.grade(
        tmp_path, {f"{name}.ipynb": notebook for name, notebook in notebooks.items()}
    )
    first_worker, _ = cluster.add_worker(), cluster.add_worker()
    output_directory = tmp_path / "out"
    command = [
        "grade",
        lab1.lab,
        tmp_path / "uploads",
        "--out",
        output_directory,
        "--scheduler",
        cluster.address,
    ]
    with subprocess.Popen([*NEURONLAB, *command], cwd=lab1.course) as grader:
        if kill_one:
            worker, service_processes = psutil.Process(first_worker.pid), []
            while len(service_processes) < PROCESS_COUNT_DURING_A_JOB:
                assert grader.poll() is None
                time.sleep(0.05)
                service_processes = worker.children(recursive=True)
            first_worker.kill()
            assert not (output_directory / "grades.csv").exists()
    assert grader.returncode == 0
    assert Grades(output_directory).rows == local.rows
    assert "PermissionError" in (output_directory / "students/reader/results.json").read_text()
    if kill_one:
        for process in service_processes:
            assert not process.is_running() or process.status() == psutil.STATUS_ZOMBIE


def grade_and_get_error(small, directory, address):
    uploads = write_files(directory / "in", {"a.ipynb": small.solved})
    command = ("grade", small.lab, uploads, "--out", directory / "out", "--scheduler", address)
    (line,) = run_neuronlab(*command, cwd=small.course, code=1).stderr.splitlines()
    return line


@pytest.mark.parametrize("scheme", ["tcp", "tls", "tpc"])
def test_an_unreachable_scheduler_gets_a_clear_error(small, tmp_path, scheme):
    address = find_unused_address().replace("tcp", scheme)
    assert "No Dask scheduler answers at" in grade_and_get_error(small, tmp_path, address)


def test_a_scheduler_without_tls_is_refused_unless_it_is_on_loopback(small, tmp_path):
    address = find_unused_address().replace("127.0.0.1", "127.0.0.2")
    assert "does not use TLS" in grade_and_get_error(small, tmp_path, address)


def test_a_worker_with_another_version_gets_a_clear_error(small, cluster, tmp_path):
    other = shutil.copytree(REPOSITORY / "autograder", tmp_path / "other/autograder")
    with (other / "models.py").open("a") as file:
        file.write("# changed\n")
    cluster.add_worker(PYTHONPATH=str(other.parent))
    assert "has package digest" in grade_and_get_error(small, tmp_path, cluster.address)


def test_a_worker_without_a_requirement_gets_the_install_command(small, cluster, tmp_path):
    add_assignment_config(small, 'requirements: ["tomlkit>=0.10"]')
    run_neuronlab("build", small.lab, cwd=small.course)
    packages = write_distribution_metadata(tmp_path / "packages", "tomlkit", "0.1")
    cluster.add_worker(PYTHONPATH=str(packages))
    error = grade_and_get_error(small, tmp_path, cluster.address)
    assert "missing on worker tcp://127.0.0.1" in error
    assert error.endswith("'tomlkit>=0.10'")
