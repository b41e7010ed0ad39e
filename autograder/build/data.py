"""Run a lab's data script, `solutions/data/LAB.py` or the package `solutions/data/LAB/`."""

import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from autograder.build.files import Files, write_files
from autograder.build.manifest import SOLVED_NAME
from autograder.course.paths import Course, list_files
from autograder.errors import UserError


@dataclass(frozen=True)
class LabData:
    handout: Files  # for students
    public: Files  # for notebooks in the grader
    secret: Files  # for the judge


def prepare_data(
    course: Course,
    lab: str,
    packages: Files,
    stage: Path,
    data_source: Path | None,
    warn: Callable[[str], None],
) -> LabData:
    """`stage` holds the solved notebook. `packages` are `neuronkit` and `reference`."""
    directories = [stage / name for name in ("handout", "public", "secret")]
    if script := course.find_data_script(lab):
        for directory in directories:
            directory.mkdir()
        write_files(packages, stage / "packages")
        # The staged `reference` comes first, since only it has the seed.
        import_path = os.pathsep.join(map(str, [stage / "packages", course.root / "solutions"]))
        process = subprocess.run(
            [
                sys.executable,
                "-B",
                *(["-m", f"data.{lab}"] if script.name == "__main__.py" else [script]),
                *directories,
                stage / SOLVED_NAME,
                *([data_source.resolve()] if data_source else []),
            ],
            env=os.environ | {"PYTHONPATH": import_path, "PYTHONUTF8": "1"},
            cwd=stage,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
        for line in process.stdout.splitlines():
            warn(line)
        if process.returncode:
            cause = process.stderr.strip() or f"{script} exited with status {process.returncode}"
            raise UserError(f"{lab} was not built.\n{cause}")
    return LabData(*map(list_files, directories))
