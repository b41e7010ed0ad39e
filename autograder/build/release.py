"""Build one lab, verify it, and only then replace the last good build."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import msgspec

from autograder.backends.selection import Backend
from autograder.build.bundle import BundleContents
from autograder.build.files import Files, add_prefix, read_content, write_zip
from autograder.build.handout import collect_handout_files, generate_student_files
from autograder.build.leak_scan import LeakScan
from autograder.build.manifest import BUNDLE_NAME, HANDOUT_NAME, MANIFEST_NAME, SOLVED_NAME
from autograder.build.staging import CACHE_DIRECTORY_NAME, Warn, raise_errors, stage_lab
from autograder.build.verification import select_public_catalogue
from autograder.catalogue import Answer
from autograder.course.paths import Course
from autograder.course.samples import encode_notebook
from autograder.course.seed import record_seed_use
from autograder.course.sources import HANDOUT_DOCUMENT_PATHS, HANDOUT_REQUIREMENTS_PATH
from autograder.models import LabInfo
from autograder.storage import lock_file, write_if_changed


def build_lab(backend: Backend, lab: str, dist: Path, data_source: Path | None, warn: Warn) -> str:
    """Write the lab's files into `dist/LAB`, and return a summary of what was verified."""
    course = backend.course
    lock_path = dist / CACHE_DIRECTORY_NAME / f"{lab}.lock"
    with (
        lock_file(lock_path, lambda: warn(f"Waiting for another build of {lab} to finish.")),
        stage_lab(backend, lab, dist, data_source, warn) as staged,
    ):
        contents, verification = staged.contents, staged.verification
        outcome, has_graded = staged.verify(warn)
        kit = [file for name, file in contents.packages.items() if name.startswith("neuronkit/")]
        public_files = [*contents.assigned.public_tests.values(), *map(read_content, kit)]
        public_text = b"".join(public_files).decode(errors="replace")
        catalogue = select_public_catalogue(outcome, public_text)
        if verification.master.is_stock:  # in other masters, every cell of the solution must run
            catalogue["provided_cells"] = verification.find_provided_cells(outcome)
        generated = generate_student_files(contents, catalogue)
        handout = collect_handout_files(course, contents, generated)
        scan = LeakScan(verification.master, contents.assigned, handout)
        raise_errors(lab, scan.find_leaks(staged.reference, contents.config.student_files))

        # Every file is whole on the destination's file system before the first is replaced.
        pending = dist / CACHE_DIRECTORY_NAME / lab
        pending.mkdir(parents=True, exist_ok=True)
        write_zip(pending / HANDOUT_NAME, handout)
        write_zip(pending / BUNDLE_NAME, contents.collect_files(outcome.catalogue))
        shutil.copyfile(staged.directory / SOLVED_NAME, pending / SOLVED_NAME)
        (pending / MANIFEST_NAME).write_bytes(msgspec.json.encode(staged.manifest))
        record_seed_use(course, staged.reference["seed.txt"].decode(), warn)
        (dist / lab).mkdir(exist_ok=True)
        (dist / lab / MANIFEST_NAME).unlink(missing_ok=True)
        for name in (HANDOUT_NAME, BUNDLE_NAME, SOLVED_NAME, MANIFEST_NAME):
            (pending / name).replace(dist / lab / name)
        if course.editable:
            _update_course_copies(course, contents, generated)
    for note in _describe_other_questions(contents.info):
        warn(note)
    total = contents.info.max_score
    summary = f"{total:g} point{'' if total == 1 else 's'}{_count_answers(verification.answers)}"
    return summary + ("" if has_graded else " (no code has changed since the last check)")


def check_question(
    backend: Backend, lab: str, question: str, dist: Path, data_source: Path | None, warn: Warn
) -> str:
    """Verify one question and its own catalogue entries, and leave `dist/LAB` as it is."""
    with stage_lab(backend, lab, dist, data_source, warn, question) as staged:
        if question not in staged.contents.assigned.cases:
            return "it has no tests to run"
        staged.verify(warn, question)
    answers = [answer for answer in staged.verification.answers if answer.question == question]
    return f"the solution passes{_count_answers(answers)}"


def _count_answers(answers: list[Answer]) -> str:
    right_count = sum(answer.right for answer in answers)
    wrong_count = len(answers) - right_count
    counts = (
        f", {wrong_count} mistake{'' if wrong_count == 1 else 's'} caught, "
        f"{right_count} other right answer{'' if right_count == 1 else 's'} accepted"
    )
    return counts if answers else ""


def _describe_other_questions(info: LabInfo) -> Iterator[str]:
    if info.weak_questions:
        yield (
            f"{info.name}: some stock otter tests compare beside the student's code, which could "
            f"read the expected values or forge a pass, in {', '.join(info.weak_questions)}"
        )
    if info.manual_questions:
        yield f"{info.name}: marked by hand: {', '.join(info.manual_questions)}"
    if unweighted := [name for name in info.manual_questions if not info.points[name]]:
        yield (
            f"{info.name}: 0 points for {', '.join(unweighted)}. To give some, write "
            f'points = {{ "{unweighted[0]}" = 1 }} under [labs.{info.name}] in course.toml'
        )


def _update_course_copies(course: Course, contents: BundleContents, generated: Files) -> None:
    """Rewrite the course's copies of the notebooks, the public tests and the notebook's files."""
    lab, template = contents.info.name, course.root / "student_template"
    for path in (template / "tests" / lab).glob("*.py"):
        if path.relative_to(template).as_posix() not in generated:
            path.unlink()
    files = {**contents.config.files, **add_prefix("data", contents.data.handout), **generated}
    for name, source in files.items():
        if f"student_template/{name}" not in (*HANDOUT_DOCUMENT_PATHS, HANDOUT_REQUIREMENTS_PATH):
            write_if_changed(template / name, read_content(source))
    solved = encode_notebook(contents.assigned.solved)
    write_if_changed(course.root / "solutions" / f"{lab}.ipynb", solved)
