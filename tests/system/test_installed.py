"""The package installed outside the checkout, and the guards as an ordinary user and as root."""

import os
import shutil

import pytest

from support import LABS, REPOSITORY, Grades, Release, guards, run_command, write_files
from support.installation import UV

pytestmark = [pytest.mark.system, pytest.mark.xdist_group("installed")]
NOBODY_UID = 65534


@pytest.fixture(scope="module")
def venv(create_venv, tmp_path_factory):
    wheels = tmp_path_factory.mktemp("wheels")
    run_command(UV, "build", "--wheel", "--out-dir", wheels, REPOSITORY)
    return create_venv("installed", *wheels.glob("*.whl"))


def create_user(venv, name, uid):
    """Return a home directory, and a function that runs the installed command there as `uid`."""
    assert os.getuid() == 0, "switching users needs root"
    home = venv.parent / name
    home.mkdir()
    os.chown(home, uid, uid)
    options = {
        "user": uid,
        "group": uid,
        "extra_groups": [],
        "env": {"HOME": str(home), "PATH": os.defpath},
    }

    def run_installed(*args, cwd=home):
        return run_command(venv / "bin/neuronlab", *args, cwd=cwd, **options)

    return home, run_installed


def assert_commands_work(home, run_installed):
    assert "Keep it private" in run_installed("init", "mine").stdout
    run_installed("build", "lab1_neuron", cwd=home / "mine")
    solved_path = "dist/lab1_neuron/solved.ipynb"
    run_installed("grade", "lab1_neuron", solved_path, "--out", "g", cwd=home / "mine")
    lab1 = Release(home / "mine", "lab1_neuron")
    assert Grades(home / "mine/g").get_score("solved") == lab1.total
    return lab1


@pytest.mark.parametrize("uid", [0, NOBODY_UID])  # root first: it can write the bytecode cache
def test_from_a_wheel_the_commands_work_and_every_guard_holds(venv, uid):
    home, run_installed = create_user(venv, f"home-{uid}", uid)
    if uid == NOBODY_UID:  # the packaged course is read-only for this user
        assert "sample-solved" in run_installed("demo").stdout
    lab1 = assert_commands_work(home, run_installed)
    (packaged,) = venv.glob("lib/*/site-packages/autograder/packaged_course")
    assert not list(packaged.rglob("secret_seed.*"))
    assert {path.name for path in packaged.glob("student_template/neuronkit/*")} == {
        *LABS,
        "shared",
    }
    assert not list(packaged.parents[1].glob("neuronkit/lab*"))
    secrets = {
        "packaged-solution": packaged / "solutions/lab1_neuron.ipynb",
        "packaged-master": packaged / "assignments/lab1_neuron.md",
        "seed": home / "mine/assignments/secret_seed.txt",
        "other-upload": home / "uploads/solved.ipynb",
        "other-results": home / "mine/g/grades.csv",
    }
    assert all(path.exists() for path in secrets.values() if "uploads" not in str(path))
    with guards.open_listener() as port:
        cells = (
            guards.create_escapes(secrets, home / "out", port)
            | guards.LIMIT_VIOLATIONS
            | guards.FORGERIES
        )
        cells["table"] = guards.create_lookup_table(lab1.course)
        notebooks = guards.create_notebooks(lab1, cells) | {"solved": lab1.solved}
        write_files(home / "uploads", {f"{name}.ipynb": item for name, item in notebooks.items()})
        grade_run = run_installed(
            "grade", lab1.lab, home / "uploads", "--out", home / "out", cwd=home / "mine"
        )
    assert "container" not in grade_run.stdout
    grades = Grades(home / "out")
    for name in cells:
        guards.assert_held(name, grades.read_results(name))
    assert grades.get_score("solved") == lab1.total


@pytest.mark.exhaustive
def test_from_a_git_url_the_demo_works(venv, tmp_path):
    tracked_names = run_command(
        "git", "ls-files", "-co", "--exclude-standard", cwd=REPOSITORY
    ).stdout.splitlines()
    write_files(tmp_path, {name: (REPOSITORY / name).read_bytes() for name in tracked_names})
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    for step in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "A copy"]):
        run_command("git", *step, cwd=tmp_path)
    options = ("--python", venv, "--reinstall-package", "neuronlab", "--no-deps")
    run_command(UV, "pip", "install", *options, f"git+file://{tmp_path}")
    shutil.rmtree(tmp_path)
    _, run_installed = create_user(venv, "home-git", NOBODY_UID)
    assert "sample-solved" in run_installed("demo").stdout
