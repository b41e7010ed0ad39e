"""Read a lab's Gradescope bundle, zipped or unpacked."""

import io
import zipfile
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import msgspec

from autograder.models import LabInfo

WORKDIR_PREFIX = "files/workdir/"  # its contents appear in a runner's working directory
PUBLIC_PREFIXES = (
    "files/neuronkit/",
    "files/data/",
    WORKDIR_PREFIX,
    "preload_modules.json",
)
SECRET_PREFIXES = ("files/reference/", "tests/", "lab.json")


class Bundle:
    def __init__(self, source: Path | bytes) -> None:
        self.source = source

    @cached_property
    def lab(self) -> LabInfo:
        return msgspec.json.decode(dict(self.read_files(("lab.json",)))["lab.json"], type=LabInfo)

    def read_files(self, prefixes: tuple[str, ...]) -> Iterator[tuple[str, bytes]]:
        source = self.source
        if isinstance(source, Path) and source.is_dir():
            for path in sorted(source.rglob("*")):
                name = path.relative_to(source).as_posix()
                if name.startswith(prefixes) and path.is_file():
                    yield name, path.read_bytes()
            return
        with zipfile.ZipFile(
            io.BytesIO(source) if isinstance(source, bytes) else source
        ) as archive:
            for name in archive.namelist():
                if name.startswith(prefixes):
                    yield name, archive.read(name)
