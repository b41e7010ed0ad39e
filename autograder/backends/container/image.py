"""Build the grader's image and the command that runs it, for Docker or Podman."""

import functools
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path, PurePosixPath

from autograder.backends.process import SERVICE_ARGUMENTS, SERVICE_ENVIRONMENT
from autograder.course.installation import read_core_files, read_package_files
from autograder.errors import UserError
from autograder.models import LabInfo, Limits
from autograder.storage import compute_digest, write_atomically

# Published for amd64 and arm64. Gradescope's is amd64 only, and seccomp fails under emulation.
DEFAULT_BASE_IMAGE = "docker.io/library/debian:bookworm-slim"
SETUP_FILE_NAMES = (
    "Containerfile",
    "grader-pins.txt",
    "install_python.py",
    "installer-pins.txt",
    "run_autograder",
    "setup.sh",
    "start.sh",
)
# All that an image and a bundle hold of `autograder`: the engine, and Gradescope's entry point.
GRADER_PATTERNS = (
    "judge/**",
    "runner/**",
    "gradescope/*",
    "intake/*",
    "backends/client.py",
    "backends/process.py",
    "analysis/answers.py",
    "analysis/__init__.py",
    "backends/__init__.py",
    "__init__.py",
    "errors.py",
    "identifiers.py",
    "models.py",
    "results_document.py",
    "storage.py",
)
# Needed to give each runner its own user id and directory, to kill it and to delete its files.
CAPABILITIES = ("SETUID", "SETGID", "CHOWN", "KILL", "DAC_OVERRIDE", "FOWNER")
SERVICE_MEMORY_MB = 700
JUDGE_MEMORY_MB = 200
BUILD_LOG_LINE_COUNT = 12
TORCH_FALLBACK_PREFIX = "Could not install PyTorch"  # printed by setup.sh


@functools.cache
def read_grader_files() -> dict[str, bytes]:
    """The files of `autograder` that match `GRADER_PATTERNS`, by path within the package."""
    return {
        name: content
        for name, content in read_package_files().items()
        if any(map(PurePosixPath(name).full_match, GRADER_PATTERNS))
    }


def collect_setup_files(torch_index: str, lab: LabInfo) -> dict[str, bytes]:
    """The files, by relative path, that turn a base image into a grader that can run `lab`.

    They depend only on the packages that `lab` needs, so such labs share one image.
    """
    package = read_package_files()
    names = (*SETUP_FILE_NAMES, *(["torch-pins.txt"] if "torch" in lab.preload_modules else []))
    return {
        **{name: package[f"backends/container/{name}"] for name in names},
        **{f"grader/autograder/{name}": content for name, content in read_grader_files().items()},
        **{f"grader/neuronkit/{name}": content for name, content in read_core_files().items()},
        "torch_index.txt": torch_index.encode(),
        "lab-requirements.txt": "".join(f"{line}\n" for line in lab.requirements).encode(),
    }


@functools.cache
def find_engine() -> str | None:
    """The first engine that responds. Docker's client is often installed without its daemon."""
    for name in ("docker", "podman"):
        if shutil.which(name) and _run_command(name, "info").returncode == 0:
            return name
    return None


def ensure_image(
    base_image: str, files: dict[str, bytes], print_message: Callable[[str], None]
) -> str:
    """Return the tag of the image built from `files` on `base_image`. Build it if it is missing."""
    if not (engine := find_engine()):
        raise UserError("Grading in a container needs Docker or Podman, installed and running.")
    tag = "localhost/neuronlab:" + compute_digest([base_image, *files, *files.values()])[:16]
    if _run_command(engine, "image", "inspect", tag).returncode == 0:
        return tag
    print_message(f"Building the grader's image from {base_image}. This takes a few minutes, once.")
    with tempfile.TemporaryDirectory() as context:
        for name, content in files.items():
            write_atomically(Path(context, name), content)
        options = (f"--file={Path(context, 'Containerfile')}", f"--build-arg=BASE={base_image}")
        build = _run_command(engine, "build", *options, f"--tag={tag}", context)
    log_lines = build.stdout.strip().splitlines()
    if build.returncode:
        log_tail = "\n".join(log_lines[-BUILD_LOG_LINE_COUNT:])
        raise UserError(f"{engine} could not build the grader's image:\n{log_tail}")
    for line in log_lines:
        if TORCH_FALLBACK_PREFIX in line:
            print_message(line[line.index(TORCH_FALLBACK_PREFIX) :])
    return tag


def get_image_id(tag: str) -> str:
    """A digest of the image's content. The same tag may be built again with newer packages."""
    return _run_command(str(find_engine()), "image", "inspect", "--format={{.Id}}", tag).stdout


def build_run_command(tag: str, job_count: int, limits: Limits) -> list[str]:
    """Submissions and the bundle are sent through standard input, so nothing is mounted."""
    memory_mb = SERVICE_MEMORY_MB + job_count * int(limits.memory_mb + JUDGE_MEMORY_MB)
    return [
        str(find_engine()),
        *("run", "--rm", "--interactive", "--log-driver=none", "--network=none"),
        *(f"--memory={memory_mb}m", f"--memory-swap={memory_mb}m"),
        f"--pids-limit={32 + 140 * job_count}",
        *("--security-opt=no-new-privileges", "--cap-drop=ALL"),
        *(f"--cap-add={name}" for name in CAPABILITIES),
        *(f"--env={name}={value}" for name, value in SERVICE_ENVIRONMENT.items()),
        tag,
        *SERVICE_ARGUMENTS,
    ]


def _run_command(*command: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        check=False,
    )
