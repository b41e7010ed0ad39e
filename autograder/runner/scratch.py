"""A runner's scratch directory, which is its working directory and the only one it can write."""

import os
import shutil
import subprocess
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


def clear_directory(directory: Path) -> None:
    with os.scandir(directory) as entries:
        paths = [(entry.path, entry.is_dir(follow_symlinks=False)) for entry in entries]
    if any(is_directory for _, is_directory in paths):
        # shutil.rmtree holds a descriptor for each level, and a runner can nest without limit.
        subprocess.run(["find", directory, "-mindepth", "1", "-delete"], check=True)
    else:
        for path, _ in paths:
            Path(path).unlink()
