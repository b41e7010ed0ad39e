"""Measure the deleted files that a runner holds, which its scratch directory does not list."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from autograder.runner.sandbox import linux

DELETED_SUFFIX = b" (deleted)"


def measure_deleted_files(
    pid: int, user_id: int | None, scratch_directory: Path, max_file_bytes: int
) -> int:
    """The bytes in deleted files that process `pid` has open or mapped.

    The size of a file that is only mapped cannot be read, so it counts as `max_file_bytes`.
    """
    sizes = {}  # by inode
    scratch_prefix = bytes(scratch_directory)
    # Both errors occur while the process is exiting.
    with _act_as_user(user_id), suppress(FileNotFoundError, PermissionError, ProcessLookupError):
        mappings = Path(f"/proc/{pid}/maps").read_bytes()
        for line in mappings.split(b"\n") if scratch_prefix in mappings else ():
            if line.endswith(DELETED_SUFFIX) and scratch_prefix in line:
                sizes[int(line.split()[4])] = max_file_bytes
        for link in Path(f"/proc/{pid}/fd").iterdir():
            with suppress(FileNotFoundError):
                status = link.stat()
                if stat.S_ISREG(status.st_mode) and status.st_nlink == 0:
                    sizes[status.st_ino] = status.st_size
    return sum(sizes.values())


@contextmanager
def _act_as_user(user_id: int | None) -> Iterator[None]:
    """In a container, root lacks the capability to inspect another user's process."""
    if user_id is None:
        yield
        return
    parent_pid, user_ids, group_ids = os.getppid(), os.getresuid(), os.getresgid()
    os.setresgid(user_id, user_id, -1)
    os.setresuid(user_id, user_id, -1)  # the saved id stays root, which allows the return
    try:
        yield
    finally:
        os.setresuid(*user_ids)
        os.setresgid(*group_ids)
        linux.set_parent_death_signal(parent_pid)  # a change of user clears it
