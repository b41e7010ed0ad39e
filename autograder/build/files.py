"""Sets of files by relative path, held as bytes or as the path to read them from."""

import zipfile
from collections.abc import Mapping
from pathlib import Path

from autograder.storage import compute_digest

Files = Mapping[str, bytes | Path]
EXECUTABLE_NAMES = ("setup.sh", "run_autograder")
COMPRESSED_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".npz", ".zip", ".gz")


def read_content(source: bytes | Path) -> bytes:
    return source if isinstance(source, bytes) else source.read_bytes()


def add_prefix(directory: str, files: Files) -> dict[str, bytes | Path]:
    return {f"{directory}/{name}": source for name, source in files.items()}


def read_python_sources(files: Files) -> dict[str, str]:
    return {
        name: read_content(source).decode("utf-8-sig", errors="replace")
        for name, source in files.items()
        if name.endswith(".py")
    }


def compute_files_digest(files: Files) -> str:
    return compute_digest(
        part for name in sorted(files) for part in (name, read_content(files[name]))
    )


def write_zip(path: Path, files: Files, *, compresses: bool = True) -> None:
    """The same `files` always give the same bytes."""
    with zipfile.ZipFile(path, "w") as archive:
        for name, source in sorted(files.items()):
            info = zipfile.ZipInfo(name)
            info.create_system = 3
            info.external_attr = (0o100755 if name in EXECUTABLE_NAMES else 0o100644) << 16
            is_stored = not compresses or name.endswith(COMPRESSED_SUFFIXES)
            compression = zipfile.ZIP_STORED if is_stored else zipfile.ZIP_DEFLATED
            archive.writestr(info, read_content(source), compression)


def write_files(files: Files, directory: Path) -> None:
    for name, source in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(read_content(source))
