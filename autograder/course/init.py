"""Create a course from the installed release."""

from pathlib import Path

from autograder.course.marker import BASE_PATH, MARKER_PATH, encode_archive, encode_current_marker
from autograder.course.paths import SEED_PATH
from autograder.course.seed import create_seed
from autograder.course.sources import exclude_generated, read_release_files
from autograder.errors import UserError
from autograder.storage import write_atomically

GITIGNORE = b"__pycache__/\n/dist/\n/grades/\n/student_template/data/\n"


def create_course(directory: Path) -> None:
    check_empty(directory)
    release_files = read_release_files()
    files = release_files | {
        ".gitignore": GITIGNORE,
        BASE_PATH: encode_archive(exclude_generated(release_files)),
        MARKER_PATH: encode_current_marker(),
    }
    write_course(directory, files)


def check_empty(directory: Path) -> None:
    if directory.exists() and (not directory.is_dir() or any(directory.iterdir())):
        raise UserError(f"{directory} already exists and is not an empty directory.")


def write_course(directory: Path, files: dict[str, bytes]) -> None:
    """Write `files`, and a new seed."""
    for name, content in files.items():
        write_atomically(directory / name, content)
    create_seed(directory / SEED_PATH)
