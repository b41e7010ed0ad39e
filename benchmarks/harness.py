"""Time commands, and generate classes in a course directory whose labs are built."""

import compileall
import csv
import json
import os
import random
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from py_compile import PycInvalidationMode

import nbclient
import nbformat
import psutil

from autograder.course.samples import encode_notebook, generate_class, load_catalogue

NEURONLAB = (sys.executable, "-m", "autograder")
MISTAKEN_FRACTION = 0.2
type Command = tuple[object, ...]


def time_command(*command: object) -> float:
    start = time.perf_counter()
    process = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    if process.returncode:
        sys.exit(process.stdout + process.stderr)
    return time.perf_counter() - start


def measure_command(*command: object) -> tuple[float, float]:
    """Seconds, and the peak in MB of all the command's processes, shared pages counted once."""
    start, peak_bytes = time.perf_counter(), 0
    with psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as root:
        while root.poll() is None:
            with suppress(psutil.Error):
                processes = [root, *root.children(recursive=True)]
                peak_bytes = max(peak_bytes, sum(p.memory_full_info().pss for p in processes))
                root.wait(0.5)
    assert not root.returncode
    return time.perf_counter() - start, peak_bytes / 2**20


def silence_stderr() -> None:
    """Each kernel that otter starts prints warnings."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)


def get_executed_notebook(lab: str) -> Path:
    """The solved notebook as a student saves it: run in the handout, with pictures and timings."""
    path = Path("handouts", lab, "executed.ipynb")
    if not path.exists():
        shutil.unpack_archive(f"dist/{lab}/student.zip", "handouts")
        solved = shutil.copy(f"dist/{lab}/solved.ipynb", path.with_stem(lab))
        notebook = nbclient.execute(nbformat.read(solved, 4), cwd=str(path.parent))
        nbformat.write(notebook, path)
    return path


def get_class_directory(lab: str, size: int, *, has_pictures: bool = False) -> Path:
    """A class whose notebooks all differ. It is generated with a new seed in each benchmark run."""
    directory = Path(f"{lab}-{size}-{has_pictures}")
    if not directory.exists():
        directory.mkdir()
        path = get_executed_notebook(lab) if has_pictures else Path("dist", lab, "solved.ipynb")
        solved, catalogue = json.loads(path.read_bytes()), load_catalogue(Path(), lab)
        notebooks = generate_class(solved, catalogue, size, MISTAKEN_FRACTION, random.Random())
        for name, notebook in notebooks:
            (directory / f"{name}.ipynb").write_bytes(encode_notebook(notebook))
    return directory


def prepare_grade_command(lab: str, uploads: Path, *options: str) -> Command:
    """Empties the grades directory, so that no result is reused."""
    shutil.rmtree("grades", ignore_errors=True)
    return (*NEURONLAB, "grade", lab, uploads, "--out", "grades", *options)


def read_scores() -> dict[str, float]:
    with Path("grades/grades.csv").open(newline="", encoding="utf-8-sig") as file:
        return {row["student"]: float(row["score"]) for row in csv.DictReader(file)}


def prepare_gradescope_command(lab: str) -> Command:
    """What `run_autograder` starts, after its few milliseconds of shell."""
    root = Path(f"autograder-{lab}").resolve()
    shutil.unpack_archive(f"dist/{lab}/gradescope.zip", root / "source")
    # As at the end of setup.sh.
    compileall.compile_dir(
        root / "source/files", quiet=1, invalidation_mode=PycInvalidationMode.CHECKED_HASH
    )
    (root / "submission").mkdir(exist_ok=True)
    shutil.copy(get_executed_notebook(lab), root / "submission")
    return (sys.executable, "-m", "autograder.gradescope", root)


def replace_in_file(path: str, old: str, new: str) -> None:
    text = Path(path).read_text(encoding="utf-8")
    assert old in text
    Path(path).write_text(text.replace(old, new, 1), encoding="utf-8")
