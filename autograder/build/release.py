"""Build one lab, verify it, and only then replace the last good build."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from autograder.backends.selection import Backend
from autograder.build.answer_names import AnswerNames, index_answer_names
from autograder.build.bundle import EMPTY_CATALOGUE, BundleContents
from autograder.build.calibration import calibrate
from autograder.build.data import prepare_data
from autograder.build.files import Files, add_prefix, read_content, read_python_sources, write_zip
from autograder.build.handout import collect_handout_files, generate_student_files
from autograder.build.imports import find_exporting_modules
from autograder.build.lab_info import create_lab_info
from autograder.build.leak_scan import LeakScan
from autograder.build.lint import find_lint_warnings, find_merge_conflicts, lint_master
from autograder.build.manifest import (
    BUNDLE_NAME,
    HANDOUT_NAME,
    MANIFEST_NAME,
    SOLVED_NAME,
    Manifest,
    collect_source_files,
    compute_inputs_digest,
)
from autograder.build.master import find_answer_names, read_master
from autograder.build.otter_assign import run_otter_assign
from autograder.build.otter_config import read_otter_config
from autograder.build.points import resolve_points
from autograder.build.verification import SOLVED, Verification, select_public_catalogue
from autograder.course.installation import compute_package_digest
from autograder.course.marker import check_format
from autograder.course.paths import Course
from autograder.course.samples import encode_notebook, get_code_sources, load_catalogue
from autograder.course.seed import load_seed, record_seed_use
from autograder.course.sources import (
    REFERENCE_INIT_PATH,
    list_kit_files,
    list_lab_files,
    read_shared_file,
)
from autograder.errors import UserError
from autograder.judge.bundle import Bundle
from autograder.models import Job, LabInfo, Result
from autograder.storage import compute_digest, read_cached_json, write_atomically, write_if_changed

MAX_ERRORS_SHOWN = 20
VERIFICATION_NAME = "verification.json"
ANSWER_NAMES_NAME = "answer-names.json"
Warn = Callable[[str], None]


class VerificationRecord(msgspec.Struct, frozen=True):
    """The outcome of grading the catalogue, which later builds reuse while `digest` is the same."""

    digest: str
    catalogue: dict[str, Any]
    public_catalogue: dict[str, Any]
    warnings: list[str]


@dataclass(frozen=True)
class StagedLab:
    """A lab that is assembled in a temporary directory, and not yet verified."""

    contents: BundleContents
    verification: Verification
    reference: Files
    manifest: Manifest
    answer_index: dict[str, AnswerNames]
    directory: Path
    backend: Backend

    def write_bundle(self, catalogue: dict[str, Any]) -> Bundle:
        write_zip(self.directory / BUNDLE_NAME, self.contents.collect_files(catalogue))
        return Bundle(self.directory / BUNDLE_NAME)

    def grade(self, catalogue: dict[str, Any], jobs: list[Job]) -> dict[str, Result]:
        if not jobs:
            return {}
        return dict(self.backend.grade(self.write_bundle(catalogue), jobs, [self.directory]))


def build_lab(
    course: Course, lab: str, dist: Path, data_source: Path | None, backend: Backend, warn: Warn
) -> str:
    """Write the lab's files into `dist/LAB`, and return a summary of what was verified."""
    with stage_lab(course, lab, dist, data_source, backend, warn) as staged:
        contents, verification = staged.contents, staged.verification
        digest = _compute_verification_digest(staged)
        previous = read_cached_json(dist / lab / VERIFICATION_NAME, VerificationRecord)
        if previous and previous.digest == digest:
            record = previous
        else:
            record = _verify(staged, digest, warn)
        for warning in record.warnings:
            warn(warning)

        generated = generate_student_files(contents, record.public_catalogue)
        handout = collect_handout_files(course, contents, generated)
        scan = LeakScan(verification.master, contents.assigned, handout)
        _raise_errors(lab, scan.find_leaks(staged.reference, contents.config.student_files))
        write_zip(staged.directory / HANDOUT_NAME, handout)
        staged.write_bundle(record.catalogue)

        record_seed_use(course, read_content(staged.reference["seed.txt"]).decode(), warn)
        (dist / lab / MANIFEST_NAME).unlink(missing_ok=True)
        for name in (HANDOUT_NAME, BUNDLE_NAME, SOLVED_NAME):
            write_atomically(dist / lab / name, (staged.directory / name).read_bytes())
        write_atomically(dist / lab / VERIFICATION_NAME, msgspec.json.encode(record))
        write_atomically(dist / lab / ANSWER_NAMES_NAME, msgspec.json.encode(staged.answer_index))
        write_atomically(dist / lab / MANIFEST_NAME, msgspec.json.encode(staged.manifest))
    if course.editable:
        _update_course_copies(course, lab, generated, encode_notebook(contents.assigned.solved))
    for note in _describe_other_questions(contents.info):
        warn(note)
    alternative_count = sum(answer.right for answer in verification.catalogue)
    total = contents.info.max_score
    summary = f"{total:g} point{'' if total == 1 else 's'}"
    if verification.catalogue:
        summary += (
            f", {len(verification.catalogue) - alternative_count} mistakes caught, "
            f"{alternative_count} other right answers accepted"
        )
    return summary + (" (no code has changed since the last check)" if record is previous else "")


@contextmanager
def stage_lab(
    course: Course, lab: str, dist: Path, data_source: Path | None, backend: Backend, warn: Warn
) -> Iterator[StagedLab]:
    check_format(course.root)
    seed, settings = load_seed(course, dist), course.settings.labs[lab]
    _raise_errors(lab, find_merge_conflicts(collect_source_files(course, lab)))
    master = read_master(course.get_master_path(lab))
    config = read_otter_config(master)
    manifest = Manifest(
        compute_inputs_digest(course, lab, seed, config.input_paths),
        str(data_source.resolve()) if data_source else None,
        config.input_paths,
    )
    _raise_errors(lab, lint_master(master))
    for warning in [*config.warnings, *find_lint_warnings(master)]:
        warn(warning)
    points = resolve_points(master, settings.points, config.keys.points_possible)
    assigned = run_otter_assign(master, config, points, course.settings.handout_url)
    reference: Files = {
        "__init__.py": read_shared_file(course, REFERENCE_INIT_PATH),
        "seed.txt": seed.encode(),
        **list_lab_files(course, lab, "reference"),
    }
    kit = add_prefix("neuronkit", list_kit_files(course, lab))
    packages = kit | add_prefix("reference", reference)
    answer_names = set(find_answer_names(*master.questions))
    answer_index = index_answer_names(course, master, dist / lab / ANSWER_NAMES_NAME)
    handout_sources = read_python_sources({**kit, **config.files})
    info = create_lab_info(course, master, config, assigned, packages, answer_index, warn)
    verification = Verification(
        master,
        assigned,
        load_catalogue(course.root, lab),
        settings.slow,
        {name: path.read_bytes() for name, path in config.student_files.items()},
        find_exporting_modules(answer_names, handout_sources),
    )
    _raise_errors(lab, verification.find_catalogue_errors())

    with tempfile.TemporaryDirectory(prefix="neuronlab-build-") as directory_name:
        directory = Path(directory_name)
        (directory / SOLVED_NAME).write_bytes(encode_notebook(assigned.solved))
        data = prepare_data(course, lab, packages, directory, data_source, warn)
        contents = BundleContents(
            info, assigned, config, packages, data, course.settings.torch_index
        )
        staged = StagedLab(
            contents, verification, reference, manifest, answer_index, directory, backend
        )
        if info.stock_questions or config.autograder_files:
            grade_solution = partial(_grade_solution, staged)
            contents = calibrate(contents, settings.fixed_limits, grade_solution, warn)
        yield replace(staged, contents=contents)


def _grade_solution(staged: StagedLab, contents: BundleContents) -> Result:
    job = staged.verification.create_solved_job(record=True)
    return replace(staged, contents=contents).grade(EMPTY_CATALOGUE, [job])[SOLVED]


def _verify(staged: StagedLab, digest: str, warn: Warn) -> VerificationRecord:
    contents, verification = staged.contents, staged.verification
    catalogue = verification.record_mistakes(partial(staged.grade, EMPTY_CATALOGUE))
    results = verification.run_jobs(partial(staged.grade, catalogue))
    warnings = list(verification.find_warnings(results))
    if errors := list(verification.find_errors(results)):
        for warning in warnings:  # an error in a cell is often the cause
            warn(warning)
        _raise_errors(contents.info.name, errors)
    kit = [source for name, source in contents.packages.items() if name.startswith("neuronkit/")]
    public_files = [*contents.assigned.public_tests.values(), *map(read_content, kit)]
    public_text = b"".join(public_files).decode(errors="replace")
    public_catalogue = select_public_catalogue(catalogue, results, public_text)
    return VerificationRecord(digest, catalogue, public_catalogue, warnings)


def _compute_verification_digest(staged: StagedLab) -> str:
    """Covers all that verification depends on. Of points, only whether they are 0 matters."""
    info, assigned, verification = (
        staged.contents.info,
        staged.contents.assigned,
        staged.verification,
    )
    inputs = [
        staged.backend.compute_result_key(staged.write_bundle(EMPTY_CATALOGUE)),
        {name: [*map(bool, points.values())] for name, points in info.case_points.items()},
        info.all_or_nothing,
        get_code_sources(assigned.solved),
        get_code_sources(assigned.blank),
        [replace(answer, line=0) for answer in verification.catalogue],
        verification.slow,
        verification.student_files,
        compute_package_digest(),
    ]
    return compute_digest([msgspec.json.encode(inputs)])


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


def _raise_errors(lab: str, errors: Iterable[str]) -> None:
    if lines := list(dict.fromkeys(errors)):
        if (omitted_count := len(lines) - MAX_ERRORS_SHOWN) > 0:
            lines[MAX_ERRORS_SHOWN:] = [f"... and {omitted_count} more"]
        raise UserError("\n".join([f"{lab} was not built.", *lines]))


def _update_course_copies(
    course: Course, lab: str, generated: dict[str, bytes], solved: bytes
) -> None:
    """Rewrite the readable copies of the notebooks and public tests in the course."""
    template = course.root / "student_template"
    for path in (template / "tests" / lab).glob("*.py"):
        if path.relative_to(template).as_posix() not in generated:
            path.unlink()
    for name, content in generated.items():
        write_if_changed(template / name, content)
    write_if_changed(course.root / "solutions" / f"{lab}.ipynb", solved)
