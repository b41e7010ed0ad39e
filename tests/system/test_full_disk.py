"""Grading onto a real file system that fills up."""

import pytest

from support import insert_cells, run_command, run_neuronlab, write_files

pytestmark = pytest.mark.system


def test_a_full_disk_gets_one_line_and_the_run_resumes(small, tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    files = {f"{n}.ipynb": insert_cells(small.solved, last=[f"# {n}"]) for n in range(30)}
    uploads = write_files(tmp_path / "in", files)
    run_command("mount", "-t", "tmpfs", "-o", "size=32k", "tmpfs", disk)
    try:
        # It fills while the store is created, while submissions are stored, and during exports.
        lines = []
        while not lines or "No space" not in lines[-1]:
            run_command("mount", "-o", f"remount,size={32 + 200 * len(lines)}k", disk)
            command = ("grade", small.lab, uploads, "--out", disk)
            (line,) = run_neuronlab(*command, cwd=small.course, code=1).stderr.splitlines()
            assert "disk is full" in line or "No space" in line
            lines.append(line)
            assert not (disk / "grades.csv").exists()
        assert len(lines) > 2
        run_command("mount", "-o", "remount,size=4m", disk)
        grades = small.grade_paths([uploads], disk)
        assert "30 unchanged" in grades.stdout
        assert [grades.get_score(str(n)) for n in range(30)] == [small.total] * 30
    finally:
        run_command("umount", disk)
