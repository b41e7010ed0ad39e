"""Grading onto a real file system that fills up."""

import pytest

from autograder.gradebook.database import Database
from support import insert_cells, run_command, run_neuronlab, write_files

pytestmark = pytest.mark.system


def test_a_full_disk_gets_one_line_and_the_run_resumes(small, tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    files = {f"{n}.ipynb": insert_cells(small.solved, last=[f"# {n}"]) for n in range(30)}
    uploads = write_files(tmp_path / "in", files)
    with Database.open(tmp_path / "empty.sqlite", create=True) as database:
        empty_size = database.path.stat().st_size
    run_command("mount", "-t", "tmpfs", "-o", "size=32k", "tmpfs", disk)
    try:
        # It fills while the store is created, while submissions are stored, and during exports.
        causes = {32_000: "disk is full", empty_size + 20_000: "disk is full"}
        for size, cause in (causes | {empty_size + 400_000: "No space"}).items():
            run_command("mount", "-o", f"remount,size={size}", disk)
            command = ("grade", small.lab, uploads, "--out", disk)
            (line,) = run_neuronlab(*command, cwd=small.course, code=1).stderr.splitlines()
            assert cause in line
            assert not (disk / "grades.csv").exists()
        run_command("mount", "-o", "remount,size=4m", disk)
        grades = small.grade_paths([uploads], disk)
        assert "30 unchanged" in grades.stdout
        assert [grades.get_score(str(n)) for n in range(30)] == [small.total] * 30
    finally:
        run_command("umount", disk)
