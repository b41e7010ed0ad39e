"""Start a course from an earlier term's: its labs, settings and rubrics, and none of its people."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from autograder.build.master import read_master
from autograder.build.otter_config import read_otter_config
from autograder.course.init import GITIGNORE, check_empty, write_course
from autograder.course.marker import check_no_journal
from autograder.course.paths import CONFIG_PATH, COURSE_DIRECTORIES, MASTER_SUFFIXES, list_files
from autograder.errors import UserError
from autograder.services.life_cycle import copy_rubrics

EXCLUDED_PREFIXES = ("assignments/upgrade-backup-", "student_template/data/")


def copy_course(source: Path, directory: Path) -> int:
    """Create a course in `directory`, with a new seed. Returns the number of rubrics."""
    if not (source / CONFIG_PATH).is_file():
        raise UserError(f"{source} is not a course: it has no {CONFIG_PATH}.")
    check_no_journal(source)
    check_empty(directory)
    names = [f"{part}/{name}" for part in COURSE_DIRECTORIES for name in list_files(source / part)]
    files = {".gitignore": GITIGNORE} | {
        name: (source / name).read_bytes()
        for name in [*names, ".gitignore", *_list_shared_settings(source)]
        if (source / name).is_file() and not name.startswith(EXCLUDED_PREFIXES)
    }
    rubric_count = copy_rubrics(source, directory)
    write_course(directory, files)
    return rubric_count


def _list_shared_settings(source: Path) -> Iterator[str]:
    """The files outside `assignments/` that a master's config names."""
    for path in (source / "assignments").iterdir():
        if path.suffix in MASTER_SUFFIXES:
            with suppress(UserError):  # it is not a master, or it does not build anyway
                names = read_otter_config(read_master(path)).input_paths
                yield from (name.removeprefix("../") for name in names if name.startswith("../"))
