"""Assemble a lab in a temporary directory, where it can be graded before it is released."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import msgspec

from autograder.backends.client import ServiceExitedError
from autograder.backends.selection import Backend
from autograder.build.answer_names import index_answer_names
from autograder.build.bundle import EMPTY_CATALOGUE, BundleContents
from autograder.build.calibration import calibrate
from autograder.build.data import prepare_data
from autograder.build.files import Files, add_prefix, read_content, read_python_sources, write_zip
from autograder.build.imports import find_exporting_modules
from autograder.build.lab_info import create_lab_info
from autograder.build.lint import (
    find_lint_warnings,
    find_merge_conflicts,
    find_syntax_errors,
    find_unknown_names,
    lint_catalogue,
    lint_master,
)
from autograder.build.locations import summarize_traceback
from autograder.build.manifest import (
    SOLVED_NAME,
    Manifest,
    collect_source_files,
    compute_inputs_digest,
)
from autograder.build.master import Master, find_answer_names, read_master
from autograder.build.otter_assign import run_otter_assign
from autograder.build.otter_config import read_otter_config
from autograder.build.points import Points, resolve_points
from autograder.build.result_cache import GradeJobs, ResultCache
from autograder.build.verdicts import SOLVED
from autograder.build.verification import Verification, VerificationOutcome
from autograder.course.installation import compute_package_digest
from autograder.course.marker import check_format
from autograder.course.samples import encode_notebook, load_catalogue
from autograder.course.seed import load_seed
from autograder.course.sources import list_kit_files, list_reference_files
from autograder.errors import UserError
from autograder.judge.bundle import Bundle
from autograder.models import Result

MAX_ERRORS_SHOWN = 20
CACHE_DIRECTORY_NAME = ".cache"  # in `dist`. Unlike `dist/LAB`, a failed build writes to it
Warn = Callable[[str], None]


@dataclass(frozen=True)
class StagedLab:
    contents: BundleContents
    verification: Verification
    reference: dict[str, bytes]
    manifest: Manifest
    directory: Path
    dist: Path
    backend: Backend

    @contextmanager
    def start_grader(self, question: str | None = None) -> Iterator[GradeJobs]:
        """With `question`, the judge prepares only the tests that checking it runs."""
        info = self.contents.info
        points = {name: info.points[name] for name in self.verification.select_questions(question)}
        contents = replace(self.contents, info=msgspec.structs.replace(info, points=points))
        bundle = self._write_bundle("staged.zip", contents.collect_files(EMPTY_CATALOGUE))
        max_jobs = len(self.verification.answers) + 2
        session = self.backend.open_session(bundle, [self.directory, self.dist], max_jobs)
        try:
            with closing(session):
                yield lambda jobs: {item.key: item.result for item in session.grade(jobs)}
        except ServiceExitedError as error:  # such as a module of the lab that fails on import
            lab = info.name
            raise_errors(lab, ["The grader stopped:", *summarize_traceback(lab, error.output)])

    def _write_bundle(self, name: str, files: Files) -> Bundle:
        write_zip(self.directory / name, files, compresses=False)
        return Bundle(self.directory / name)

    def _compute_shared_key(self) -> str:
        """Covers all that a result depends on, except the notebook and the tests."""
        files = self.contents.collect_files(EMPTY_CATALOGUE)
        shared_files = {name: files[name] for name in files if not name.startswith("tests/")}
        bundle = self._write_bundle("shared.zip", shared_files)
        return self.backend.compute_result_key(bundle) + compute_package_digest()

    def verify(self, warn: Warn, question: str | None = None) -> tuple[VerificationOutcome, bool]:
        """Returns the outcome, and whether any notebook had to be graded. Raises UserError."""
        verification, info = self.verification, self.contents.info
        cache = ResultCache(
            self.dist / CACHE_DIRECTORY_NAME / f"{info.name}.results",
            self._compute_shared_key(),
            verification.master,
            verification.assigned.cases,
            info,
            verification.slow,
        )
        with self.start_grader(question) as grade_jobs:
            outcome = verification.run(grade_jobs, cache, question)
        for warning in outcome.warnings:
            warn(warning)
        raise_errors(info.name, (line for lines in outcome.errors.values() for line in lines))
        return outcome, bool(cache.graded_count)


@contextmanager
def stage_lab(
    backend: Backend,
    lab: str,
    dist: Path,
    data_source: Path | None,
    warn: Warn,
    question: str | None = None,
) -> Iterator[StagedLab]:
    """Raises UserError for an error that needs no grading to find, or an unknown `question`."""
    course = backend.course
    check_format(course.root)
    seed, settings = load_seed(course, dist), course.settings.labs[lab]
    source_files = collect_source_files(course, lab)
    raise_errors(lab, find_merge_conflicts(source_files))
    raise_errors(lab, find_syntax_errors(source_files))
    master = read_master(course.get_master_path(lab))
    config = read_otter_config(master)
    manifest = Manifest(
        compute_inputs_digest(course, lab, seed, config.input_paths),
        str(data_source.resolve()) if data_source else None,
        config.input_paths,
    )
    raise_errors(lab, lint_master(master))
    if question is not None:
        master.get_question(question)
    answers = load_catalogue(course.root, lab)
    raise_errors(lab, lint_catalogue(master, answers, settings.slow))
    for warning in [
        *config.warnings,
        *find_lint_warnings(master),
        *find_unknown_names(master, answers, source_files),
    ]:
        warn(warning)
    points = resolve_points(master, settings.points, config.keys.points_possible)
    if question is not None and not any(item.is_stock for item in master.questions):
        _drop_other_tests(master, points, question)
    assigned = run_otter_assign(master, config, points, course.settings.handout_url)
    # Read once, so that a file that is saved during the build cannot be released unverified.
    reference, kit = (
        {name: read_content(source) for name, source in files.items()}
        for files in (list_reference_files(course, lab, seed), list_kit_files(course, lab))
    )
    packages = add_prefix("neuronkit", kit) | add_prefix("reference", reference)
    answer_index = index_answer_names(course, master, dist / CACHE_DIRECTORY_NAME / "answers.json")
    info = create_lab_info(course, master, config, assigned, packages, answer_index, warn)
    handout_sources = read_python_sources({**add_prefix("neuronkit", kit), **config.files})
    verification = Verification(
        master,
        assigned,
        answers,
        settings.slow,
        {name: path.read_bytes() for name, path in config.student_files.items()},
        find_exporting_modules({*find_answer_names(*master.questions)}, handout_sources),
    )
    with tempfile.TemporaryDirectory(prefix="neuronlab-build-") as directory_name:
        directory = Path(directory_name)
        (directory / SOLVED_NAME).write_bytes(encode_notebook(assigned.solved))
        data = prepare_data(course, lab, packages, directory, data_source, warn)
        contents = BundleContents(
            info, assigned, config, packages, data, course.settings.torch_index
        )
        staged = StagedLab(contents, verification, reference, manifest, directory, dist, backend)
        if info.stock_questions or config.autograder_files:
            grade_solution = partial(_grade_solution, staged)
            contents = calibrate(contents, settings.fixed_limits, grade_solution, warn)
        yield replace(staged, contents=contents)


def _drop_other_tests(master: Master, points: Points, question: str) -> None:
    """Saves compiling tests that will not run. One stays, so that a question keeps its check."""
    others = [item for item in master.questions if item.tests and item.name != question]
    dropped_ids = {id(test.cell) for item in others for test in item.tests[1:]}
    master.cells = [cell for cell in master.cells if id(cell) not in dropped_ids]
    for item in others:
        del item.tests[1:], points.cases[item.name][1:]


def _grade_solution(staged: StagedLab, contents: BundleContents) -> Result:
    job = staged.verification.create_solved_trial(
        [*contents.assigned.cases], record=True
    ).create_job()
    with replace(staged, contents=contents).start_grader() as grade_jobs:
        return grade_jobs([job])[SOLVED]


def raise_errors(lab: str, errors: Iterable[str]) -> None:
    if lines := list(dict.fromkeys(errors)):
        if (omitted_count := len(lines) - MAX_ERRORS_SHOWN) > 0:
            lines[MAX_ERRORS_SHOWN:] = [f"... and {omitted_count} more"]
        raise UserError("\n".join([f"{lab} was not built.", *lines]))
