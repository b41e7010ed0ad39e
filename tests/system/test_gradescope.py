"""The bundle in a minimal base image, set up and run as Gradescope does it, without Landlock."""

import json
import os
import random
import zipfile

import pytest

from autograder.backends.container.image import collect_setup_files, ensure_image
from autograder.course.samples import generate_class
from autograder.judge.bundle import Bundle
from support import (
    create_zip,
    encode_content,
    guards,
    insert_cells,
    replace_in_file,
    run_command,
    run_neuronlab,
    write_files,
)
from support.installation import add_assignment_config, create_new_syntax_notebooks
from support.labs import parametrize_labs

pytestmark = [pytest.mark.system, pytest.mark.xdist_group("containers")]

DOCKERFILE = """\
FROM {parent_image}
COPY source /autograder/source
RUN bash /autograder/source/setup.sh && cp /autograder/source/run_autograder /autograder/
WORKDIR /autograder
ENTRYPOINT []
"""
MEMORY_LIMIT_MB = 768
NO_LANDLOCK_PROFILE = {
    "defaultAction": "SCMP_ACT_ALLOW",
    "syscalls": [
        {"names": ["landlock_create_ruleset"], "action": "SCMP_ACT_ERRNO", "errnoRet": 38}
    ],
}
# Grades each upload in turn, starting from a new container's file modes. The listener is the
# network guard's target: this container has only its own loopback interface.
HARNESS = """
cd /autograder
rm -rf source; cp -r /mnt/source source
/opt/neuronlab/python/bin/python3 -m compileall -q source/grader
python3 -c 'import socket, time; s = socket.create_server(("127.0.0.1", 8000)); time.sleep(1e4)' &
for upload in /mnt/uploads/*; do
    chmod 755 /autograder; chmod 1777 /tmp /dev/shm
    rm -rf submission results; mkdir results; cp -r "$upload" submission
    if [ -f /mnt/metadata.json ]; then cp /mnt/metadata.json submission_metadata.json; fi
    bash ./run_autograder > "/mnt/results/$(basename "$upload").stdout"
    cp results/results.json "/mnt/results/$(basename "$upload").json"
done
"""
METADATA = {
    "users": [
        {"name": "Sample A", "sid": "007", "email": "a@example.edu"},
        {"name": "Sample B", "sid": None},
    ]
}


def extract_bundle(built, directory):
    with zipfile.ZipFile(built.bundle) as archive:
        archive.extractall(directory / "source")
    return directory / "source"


class Gradescope:
    """Builds an image from a bundle, and runs `run_autograder` in it under Gradescope's limits."""

    def __init__(self, engine, base_image, tmp_path_factory):
        self.engine, self.base_image = engine, base_image
        self.create_directory = tmp_path_factory.mktemp
        self.images = {}  # by the packages that a lab needs

    def get_image(self, built):
        lab = Bundle(built.bundle).lab
        uses_torch = "torch" in lab.preload_modules
        key = (uses_torch, *lab.requirements)
        if key not in self.images:
            context = self.create_directory("image")
            torch_index = (extract_bundle(built, context) / "torch_index.txt").read_text()
            parent_image = self.base_image
            if not lab.requirements:
                # The same setup.sh builds --container's image, so PyTorch is installed only once.
                setup_files = collect_setup_files(torch_index, lab)
                parent_image = ensure_image(self.base_image, setup_files, print)
            write_files(context, {"Dockerfile": DOCKERFILE.format(parent_image=parent_image)})
            run_command(self.engine, "build", f"--iidfile={context}/id", context)
            self.images[key] = (context / "id").read_text()
        return self.images[key]

    def grade(self, built, uploads, metadata=METADATA, cpu_count=0.5, edit_source=None):
        """Each upload's results, with the standard output added as `staff_output`."""
        directory = self.create_directory("run")
        files = {f"uploads/{name}/lab.ipynb": notebook for name, notebook in uploads.items()}
        write_files(directory, files | {"profile.json": json.dumps(NO_LANDLOCK_PROFILE)})
        if metadata is not None:
            write_files(directory, {"metadata.json": encode_content(metadata)})
        (directory / "results").mkdir()
        source = extract_bundle(built, directory)
        if edit_source:
            edit_source(source)
        directory.chmod(0o700)
        run_command(
            *(self.engine, "run", "--rm", "--network=none", f"--cpus={cpu_count}"),
            *(f"--memory={MEMORY_LIMIT_MB}m", f"--memory-swap={MEMORY_LIMIT_MB}m"),
            *(f"--security-opt=seccomp={directory}/profile.json", f"--volume={directory}:/mnt"),
            *(self.get_image(built), "bash", "-c", HARNESS),
        )
        return {name: read_results(directory / "results", name) for name in uploads}


@pytest.fixture(scope="module")
def gradescope(engine, base_image, tmp_path_factory):
    platform = Gradescope(engine, base_image, tmp_path_factory)
    yield platform
    for image in platform.images.values():
        run_command(engine, "rmi", image)


def read_results(directory, name):
    results = json.loads((directory / f"{name}.json").read_bytes())
    assert_matches_specification(results)
    results["extra_data"]["staff_output"] = (directory / f"{name}.stdout").read_text()
    return results


def assert_matches_specification(results):
    keys = {"score", "output", "output_format", "stdout_visibility", "extra_data", "tests"}
    test_keys = {"name", "number", "score", "max_score", "status", "output", "output_format"}
    assert {"score", "output"} <= results.keys() <= keys
    assert isinstance(results["score"], int | float)
    assert results["output_format"] == "text"
    assert "staff_output" not in results["extra_data"]
    tests = results.get("tests", [])
    for test in tests:
        assert test.keys() <= {*test_keys, "visibility"}
        # A "hidden" entry would stop the student from ever seeing their total.
        assert test["visibility"] in ("after_due_date", "after_published", "visible")
        assert test.get("status", "passed") in ("passed", "failed")
        assert 0 <= test.get("score", 0) <= test.get("max_score", 0)
        assert len(test["output"]) < 100_000
    assert results["score"] == pytest.approx(sum(test.get("score", 0) for test in tests))


@parametrize_labs(system=[1, 5])
def test_the_solution_gets_full_marks_and_the_blank_none(gradescope, release, lab):
    built = release(lab)
    results = gradescope.grade(built, {"solved": built.solved, "blank": built.blank})
    assert results["solved"]["score"] == built.total, results["solved"]
    assert (results["blank"]["extra_data"]["status"], results["blank"]["score"]) == ("graded", 0)
    assert "Received lab.ipynb" in results["blank"]["output"]


def test_answers_in_the_syntax_of_python_3_12_to_3_15_get_full_marks(gradescope, small):
    results = gradescope.grade(small, create_new_syntax_notebooks(small), cpu_count=1)
    assert {name: results[name]["score"] for name in results} == dict.fromkeys(results, small.total)


def test_a_lab_gets_its_requirement_and_no_pytorch_on_both_kinds_of_image(
    gradescope, small, engine, base_image, tmp_path
):
    add_assignment_config(small, "requirements: [tomlkit]")
    run_neuronlab("build", small.lab, cwd=small.course)
    answer = (
        "import importlib.util, lzma, sqlite3, tomlkit\n"
        "def centre(X):\n"
        "    assert sqlite3.connect(':memory:') and lzma.compress(b'')\n"
        "    assert not importlib.util.find_spec('torch')\n"
        "    return X - X.mean(int(tomlkit.parse('axis = 0')['axis']))"
    )
    notebook = small.replace_answer("centre", answer)
    assert gradescope.grade(small, {"a": notebook}, cpu_count=1)["a"]["score"] == small.total
    grades = small.grade(tmp_path, {"a.ipynb": notebook}, "--container", "--base-image", base_image)
    assert grades.get_score("a") == small.total
    # So the grader's Python 3.15 cannot have been the base image's own.
    is_too_old = "import sys; assert sys.version_info < (3, 15)"
    image = gradescope.get_image(small)
    run_command(engine, "run", "--rm", "--network=none", image, "python3", "-c", is_too_old)


def test_setup_takes_pytorch_from_the_courses_index(gradescope, small, engine, tmp_path):
    source = extract_bundle(small, tmp_path)
    wheel_name = "torch-2.0+cpu-py3-none-any.whl"
    wheel = {
        "torch/__init__.py": "",
        "torch-2.0+cpu.dist-info/METADATA": "Metadata-Version: 2.1\nName: torch\nVersion: 2.0+cpu",
        "torch-2.0+cpu.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true",
        "torch-2.0+cpu.dist-info/RECORD": "",
    }
    mock_index = {
        f"index/torch/{wheel_name}": create_zip(wheel),
        "index/torch/index.html": f'<a href="{wheel_name}">{wheel_name}</a>',
        "torch_index.txt": "file:///mnt/index",
        "torch-pins.txt": "torch==2.0",
    }
    write_files(source, mock_index)
    script = "bash /mnt/setup.sh && ls /opt/neuronlab/python/lib/python3.15/site-packages"
    options = ("--rm", "--network=none", f"--volume={source}:/mnt")
    output = run_command(engine, "run", *options, gradescope.get_image(small), "sh", "-c", script)
    assert "torch-2.0+cpu.dist-info" in output.stdout
    assert "Could not install" not in output.stdout


def test_every_guard_holds_without_landlock(gradescope, lab1):
    secrets = {
        "bundle": "/autograder/source/tests/sigmoid.py",
        "metadata": "/autograder/submission_metadata.json",
        "results": "/autograder/results/results.json",
        "other-upload": "/mnt/uploads/solved/lab.ipynb",
    }
    cells = (
        guards.create_escapes(secrets, "/autograder/results", 8000)
        | guards.LIMIT_VIOLATIONS
        | guards.FORGERIES
    )
    cells["table"] = guards.create_lookup_table(lab1.course)
    notebooks = guards.create_notebooks(lab1, cells)
    results = gradescope.grade(lab1, notebooks | {"solved": lab1.solved}, cpu_count=1)
    for name in notebooks:
        guards.assert_held(name, results[name])
    assert results["solved"]["score"] == lab1.total


def test_with_permissive_file_modes_the_self_test_refuses_to_grade(gradescope, small):
    def skip_chmod(source):
        replace_in_file(source / "start.sh", "chmod go-rwx", "true")

    results = gradescope.grade(small, {"a": small.solved}, edit_source=skip_chmod)["a"]
    assert results["extra_data"]["status"] == "grader_error"
    assert "could read /autograder/source/" in results["extra_data"]["staff_output"]


@pytest.mark.parametrize("metadata", [None, b"", {}])
def test_invalid_metadata_and_uploads_still_get_results(gradescope, small, metadata):
    leak = "blocks = []\nwhile True: blocks.append(b'x' * 10**7)"
    uploads = {"memory-leak": insert_cells(small.solved, [leak]), "pdf": b"%PDF"}
    results = gradescope.grade(small, uploads, metadata, cpu_count=1)
    assert results["memory-leak"]["score"] == small.total
    assert "Not graded. lab.ipynb is a PDF" in results["pdf"]["output"]


def test_a_crashed_grader_still_leaves_valid_results(gradescope, small):
    def insert_abort(source):
        (source / "grader/autograder/gradescope/__main__.py").write_text("import os; os.abort()")

    results = gradescope.grade(small, {"a": small.solved}, edit_source=insert_abort)["a"]
    assert "This is not your grade" in results["output"]


def test_near_the_platforms_timeout_the_grader_stops_and_gives_no_score(gradescope, small):
    def shorten_timeout(source):
        info = json.loads((source / "lab.json").read_bytes())
        info["limits"] |= {"platform_seconds": 20, "call_seconds": 100}
        (source / "lab.json").write_text(json.dumps(info))

    uploads = {"a": small.replace_answer("centre", "def centre(X):\n    while True: pass")}
    results = gradescope.grade(small, uploads, edit_source=shorten_timeout)["a"]
    assert results["extra_data"]["status"] == "limit_exceeded"
    assert results["output"].startswith("Not graded")


def test_native_and_container_grading_give_the_same_results(release, base_image, tmp_path):
    lab = release("lab2_xor")
    assert "torch" in lab.info["preload_modules"]
    notebooks = dict(generate_class(lab.solved, lab.catalogue, 20, 0.6, random.Random(1)))
    notebooks["loop"] = insert_cells(lab.solved, ["while True: pass"])
    notebooks["plots"] = insert_cells(
        lab.solved,
        ["import matplotlib.pyplot as plt, pandas, tqdm\nplt.plot(list(tqdm.trange(2)))"],
    )
    notebooks |= guards.create_notebooks(lab, {"socket": guards.create_attempt("socket.socket()")})
    files = {f"{name}.ipynb": notebook for name, notebook in notebooks.items()}
    options = ("--container", "--base-image", base_image)
    native = lab.grade(tmp_path / "native", files)
    container = lab.grade(tmp_path / "container", files, *options)
    assert native.rows == container.rows
    assert all(native.read_results(name) == container.read_results(name) for name in notebooks)
    assert "Building" not in lab.grade(tmp_path / "again", {"a.ipynb": lab.blank}, *options).stdout


def test_a_container_is_selected_when_native_confinement_fails(small, engine, tmp_path):
    # Only this process's service loads the patch: the container does not inherit PYTHONPATH.
    patch = "import landlock\ndef fail(*args): raise OSError\nlandlock.Ruleset.apply = fail\n"
    environment = os.environ | {
        "PYTHONPATH": str(write_files(tmp_path / "patch", {"sitecustomize.py": patch}))
    }
    grades = small.grade(tmp_path, {"a.ipynb": small.solved}, env=environment)
    assert "Grading in a container" in grades.stdout
    assert grades.get_score("a") == small.total
