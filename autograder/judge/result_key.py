"""The key under which a result is cached: all that can change it, and nothing else."""

import os
import re
import site
import sys
from collections.abc import Iterator
from pathlib import Path

import msgspec

from autograder.judge.bundle import PUBLIC_PREFIXES, SECRET_PREFIXES, Bundle
from autograder.storage import compute_digest

PACKAGE_DIRECTORY = Path(__file__).resolve().parents[1]
ENGINE_PATTERNS = ("judge/**/*.py", "runner/**/*.py", "models.py", "backends/process.py")
# The fields of LabInfo that the judge does not read, or reads only in `scoring`.
UNREAD_FIELDS = frozenset(
    {"points", "case_points", "all_or_nothing", "title", "blank_code", "visibility", "answers"}
    | {"manual_questions", "manual_blocks", "manual_contexts"}
)
TEST_POINTS = re.compile(rb"(?m)^(@test_case\(points=|points = )[^,\n]*")
OWN_DISTRIBUTION = re.compile(r"_?neuronlab\b.*|__pycache__")


def compute_result_key(bundle: Bundle, environment: str) -> str:
    """Covers the engine, every file that the service gets from `bundle`, and `environment`.

    `environment` identifies the packages where the notebook runs. Points and prose are left out,
    since `rescore_result` applies new points to a cached result.
    """
    return compute_digest([environment, *_read_engine(), *_read_bundle(bundle)])


def describe_environment() -> str:
    """A digest of this Python, and of the packages that the service would import."""
    parts: list[bytes | str] = [sys.version]
    directories = [*site.getsitepackages(), *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
    if site.ENABLE_USER_SITE:
        directories.append(site.getusersitepackages())
    for path in sorted(path for name in directories if name for path in Path(name).glob("*")):
        if OWN_DISTRIBUTION.fullmatch(path.name):
            continue
        if (record := path / "RECORD").is_file():
            parts.append(record.read_bytes())  # it has a hash of each of the package's files
        elif path.suffix in (".py", ".pth"):
            parts += [path.name, path.read_bytes()]
        elif path.is_dir():
            parts.append(path.name)
    return compute_digest(parts)


def _read_engine() -> Iterator[bytes]:
    for pattern in ENGINE_PATTERNS:
        yield from (path.read_bytes() for path in sorted(PACKAGE_DIRECTORY.glob(pattern)))


def _read_bundle(bundle: Bundle) -> Iterator[bytes | str]:
    lab = bundle.lab
    fields = msgspec.structs.asdict(lab)
    settings = {name: value for name, value in fields.items() if name not in UNREAD_FIELDS}
    yield msgspec.json.encode([settings, list(lab.case_points), lab.answers[lab.name]])
    for name, content in bundle.read_files((*PUBLIC_PREFIXES, *SECRET_PREFIXES)):
        if name != "lab.json":
            yield name
            yield compute_digest([TEST_POINTS.sub(rb"\1", content) if _is_test(name) else content])


def _is_test(name: str) -> bool:
    return name.startswith("tests/")
