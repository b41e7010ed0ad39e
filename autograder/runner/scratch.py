"""A runner's scratch directory, which is its working directory and the only one it can write."""

import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

COPIED_DIRECTORY = "files/workdir"  # a notebook may overwrite these files, so they are copied
LINKED_DIRECTORY = "files/data"


def populate_scratch(public_directory: Path) -> None:
    """Put the bundle's public files into the current directory."""
    if (source := public_directory / COPIED_DIRECTORY).is_dir():
        shutil.copytree(source, ".", copy_function=shutil.copyfile, dirs_exist_ok=True)
    if (source := public_directory / LINKED_DIRECTORY).is_dir() and not os.path.lexists("data"):
        shutil.copytree(source, "data", copy_function=os.symlink)


def measure_initial_scratch(public_directory: Path) -> tuple[int, int]:
    """The entry count and bytes that `populate_scratch` adds, which count against no limit."""
    copied = list((public_directory / COPIED_DIRECTORY).rglob("*"))
    linked = list((public_directory / LINKED_DIRECTORY).rglob("*"))
    byte_count = sum(path.stat().st_size for path in copied)
    return len(copied) + len(linked), byte_count


def measure_directory(directory: Path, max_entry_count: int) -> tuple[int, int]:
    """The entry count and bytes under `directory`. Counting stops past `max_entry_count`."""
    pending, entry_count, byte_count = [str(directory)], 0, 0
    while pending and entry_count <= max_entry_count:
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(pending.pop()) as entries:
            for entry in entries:
                entry_count += 1
                if entry_count > max_entry_count:
                    break
                byte_count += entry.stat(follow_symlinks=False).st_size
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
    return entry_count, byte_count


def clear_directory(directory: Path) -> None:
    with os.scandir(directory) as entries:
        paths = [(entry.path, entry.is_dir(follow_symlinks=False)) for entry in entries]
    if any(is_directory for _, is_directory in paths):
        # shutil.rmtree holds a descriptor for each level, and a runner can nest without limit.
        subprocess.run(["find", directory, "-mindepth", "1", "-delete"], check=True)
    else:
        for path, _ in paths:
            Path(path).unlink()
