"""Confinement in layers: a user id, Landlock, no capabilities, seccomp and resource limits.

Each layer is used where the machine has it. The self-test proves that together they suffice.
"""

import ctypes
import os
import resource
import site
import stat
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

import landlock
from landlock import FSAccess

from autograder.runner.sandbox import linux, syscalls

FIRST_USER_ID = 40_000  # rootless containers map 65,536 ids
USER_ID_COUNT = 20_000
MAX_TASK_COUNT = 128  # a backstop: the judge counts threads
PACKAGE_DIRECTORY = Path(__file__).resolve().parents[2]
COURSE_DIRECTORY_NAME = "packaged_course"
SITE_DIRECTORY_NAMES = ("site-packages", "dist-packages")
SYSTEM_PATHS = (
    "/usr/lib",
    "/usr/lib64",
    "/lib",
    "/lib64",
    "/usr/share/fonts",
    "/usr/share/zoneinfo",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/mime.types",
    "/dev/urandom",
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/sys/devices/system/cpu",
)
# A conda environment has its own shared libraries and time zones.
PREFIX_SUBDIRECTORIES = ("lib", "share/zoneinfo")


class Confinement:
    """Prepared once in a fork server, and entered by each runner that it forks."""

    def __init__(
        self, public_directory: Path, scratch_directory: Path, secret_paths: list[Path]
    ) -> None:
        python_directories = _find_python_directories()
        prefix_paths = [Path(sys.base_prefix, name) for name in PREFIX_SUBDIRECTORIES]
        readable_paths = [public_directory, *python_directories, *prefix_paths]
        self._filter = syscalls.compile_filter()
        self._file_rules = _create_file_rules(
            [*readable_paths, *map(Path, SYSTEM_PATHS)], scratch_directory, secret_paths
        )
        self.user_id: int | None = None
        # Another user could not import from an interpreter under root's home directory.
        if os.getuid() == 0 and all(map(_is_traversable, [public_directory, *python_directories])):
            self.user_id = FIRST_USER_ID + os.getpid() % USER_ID_COUNT
            os.chown(scratch_directory, self.user_id, self.user_id)

    def switch_user(self) -> None:
        if self.user_id:
            os.setgroups([])
            os.setresgid(self.user_id, self.user_id, self.user_id)
            os.setresuid(self.user_id, self.user_id, self.user_id)
            resource.setrlimit(resource.RLIMIT_NPROC, (MAX_TASK_COUNT, MAX_TASK_COUNT))
            linux.make_dumpable()  # or the judge could not list the open files in /proc

    def restrict_process(self, parent_pid: int) -> None:
        if self._file_rules:
            ctypes.set_errno(0)  # the landlock package treats any earlier errno as its own
            self._file_rules.apply()
        linux.drop_capabilities()
        linux.set_parent_death_signal(parent_pid)  # again, since a change of user clears it
        linux.load_seccomp(self._filter)


def _find_python_directories() -> list[Path]:
    paths = sysconfig.get_paths()
    directories = [paths["stdlib"], paths["platstdlib"], *site.getsitepackages()]
    if site.ENABLE_USER_SITE:
        directories.append(site.getusersitepackages())
    return [path for path in map(Path, directories) if path.exists()]


def _resolve_existing(paths: list[Path]) -> list[Path]:
    return [path for path in dict.fromkeys(path.resolve() for path in paths) if path.exists()]


def _is_traversable(directory: Path) -> bool:
    """Whether other users can reach `directory`, both as written and with links resolved."""
    paths = (directory, *directory.parents, *directory.resolve().parents)
    return all(path.stat().st_mode & stat.S_IXOTH for path in paths)


def find_installed_courses(root: Path) -> Iterator[Path]:
    """The packages under `root` that hold a packaged course, and so every lab's solutions.

    A package is recognised by its content, so a renamed copy or one that belongs to another
    interpreter is found too. `root` is a site directory, or lies up to two levels above one.
    """
    if root.name in SITE_DIRECTORY_NAMES:
        site_directories = [root]
    else:
        parents = [root, *root.glob("*/")]
        site_directories = [parent / name for parent in parents for name in SITE_DIRECTORY_NAMES]
    for directory in filter(os.path.isdir, site_directories):
        for course in directory.glob(f"*/{COURSE_DIRECTORY_NAME}"):
            yield course.parent.resolve()


def _create_file_rules(
    readable_paths: list[Path], scratch_directory: Path, secret_paths: list[Path]
) -> landlock.Ruleset | None:
    if not linux.has_landlock():
        return None
    ctypes.set_errno(0)
    rules = landlock.Ruleset()
    roots = _resolve_existing(readable_paths)
    courses = {course for root in roots for course in find_installed_courses(root)}
    for root in roots:
        candidates = (*secret_paths, *courses, PACKAGE_DIRECTORY)
        hidden_paths = [path for path in candidates if path.is_relative_to(root)]
        if root.is_dir():
            rules.allow(root, rules=FSAccess.READ_DIR)
        rules.allow(*_list_paths_excluding(root, hidden_paths), rules=FSAccess.READ_FILE)
    rules.allow(os.devnull, rules=FSAccess.all_file() & ~FSAccess.EXECUTE)
    rules.allow(scratch_directory)
    return rules


def _list_paths_excluding(root: Path, hidden_paths: list[Path]) -> Iterator[Path]:
    """Paths that cover `root` except for `hidden_paths`. Landlock has no rule that denies."""
    descendants = [path for path in hidden_paths if path.is_relative_to(root)]
    if not descendants:
        yield root
    elif root not in descendants:
        for child in root.iterdir():
            if not child.is_symlink():
                yield from _list_paths_excluding(child, descendants)
