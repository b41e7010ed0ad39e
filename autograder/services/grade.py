"""Grade a lab: store uploads, run what has no result, apply the policy, and write the exports."""

import functools
import tempfile
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import Session

from autograder.backends.selection import Backend
from autograder.build.manifest import BUNDLE_NAME
from autograder.course.paths import Course
from autograder.errors import UserError
from autograder.gradebook import schema
from autograder.gradebook.answer_index import index_code, update_answers, update_similarity
from autograder.gradebook.database import Database
from autograder.gradebook.decisions import create_decision
from autograder.gradebook.directory import check_unused, read_manifest, write_manifest
from autograder.gradebook.labs import ensure_lab, load_settings, save_policies
from autograder.gradebook.matching import StudentIndex
from autograder.gradebook.points import format_score
from autograder.gradebook.questions import activate_questions, resolve_questions
from autograder.gradebook.records import ROSTER_STATUSES, GradebookSettings, Row, RowChange
from autograder.gradebook.results import SUMMARY_DECODER
from autograder.gradebook.rows import generate_rows, is_regraded, load_cached_rows, refresh_rows
from autograder.gradebook.store import Gradebook
from autograder.gradebook.students import load_students
from autograder.gradebook.times import parse_time
from autograder.intake.discovery import find_uploads
from autograder.intake.parsing import read_notebook
from autograder.intake.people import Person, normalize_group_name
from autograder.intake.platforms.dispatch import read_worksheet
from autograder.intake.platforms.roster import read_roster
from autograder.intake.records import RosterEntry
from autograder.judge.bundle import Bundle
from autograder.models import LabInfo, Submission
from autograder.services.class_run import ClassRun
from autograder.services.directories import (
    copy_directory,
    find_database_path,
    find_gradebook,
    lock_directory,
    migrate_directory,
)
from autograder.services.export import write_exports
from autograder.services.rules import apply_rules
from autograder.services.score_edits import record_score_edits
from autograder.services.uploads import Intake, find_unstored_uploads, read_uploads, store_intake


@dataclass(frozen=True)
class GradeRequest:
    """The fields are the arguments of `neuronlab grade`."""

    lab: str
    paths: Sequence[Path]
    out: Path
    dist: Path
    student: str | None = None
    roster: Sequence[Path] = ()
    worksheet: Path | None = None
    column: str | None = None
    submitted_at: str | None = None
    keep_higher: bool = False
    replace_grades: bool = False
    dry_run: bool = False
    author: str = ""


@dataclass(frozen=True)
class GradeSummary:
    settings: GradebookSettings
    old_rows: list[Row]
    rows: list[Row]
    changes: list[RowChange]  # in any lab
    executed_digests: set[str]  # the submissions whose notebooks ran
    elapsed_seconds: float
    messages: list[str] = field(default_factory=list)


def grade_lab(
    backend: Backend, request: GradeRequest, build_lab: Callable[[], None]
) -> GradeSummary:
    """`build_lab` brings the build up to date. It is called once the inputs have been checked."""
    course, out = backend.course, request.out
    _check_request(request)
    submitted_at = None
    if request.submitted_at is not None:
        submitted_at = parse_time(request.submitted_at, course.settings.timezone)
    roster = read_roster(list(request.roster), course.settings.labs)
    database_path = find_database_path(out, request.lab)
    discovery = find_uploads(
        list(request.paths),
        [out, request.dist, database_path.parent],
        course.settings.labs,
        is_one_student=request.student is not None,
        is_student_name=_create_name_test(database_path, roster, request.lab),
    )
    build_lab()
    # Read once, since another command may build the lab again during this run.
    bundle = Bundle((request.dist / request.lab / BUNDLE_NAME).read_bytes())
    _check_extra_credit(course, bundle.lab)
    worksheet = None
    if request.worksheet:
        worksheet = read_worksheet(request.worksheet, bundle.lab, request.column)
    start_time = time.monotonic()
    with ExitStack() as stack:
        if request.dry_run:
            out = stack.enter_context(copy_directory(out, request.lab))
        else:
            stack.enter_context(lock_directory(out, backend.print_message))
        database = stack.enter_context(_open_database(course, request, out))
        spool = stack.enter_context(tempfile.TemporaryFile())
        with database.transaction(write=False) as session:
            unstored_uploads = find_unstored_uploads(session, request.lab)
        intake = Intake(
            read_uploads(discovery.uploads, bundle.lab, spool),
            roster,
            worksheet,
            request.student,
            submitted_at,
            request.replace_grades,
            request.author,
            read_uploads(unstored_uploads, bundle.lab, spool),
        )
        with database.transaction() as session:
            gradebook, question_ids = _prepare_lab(database, out, bundle.lab)
            old_rows = gradebook.list_rows()
            messages = store_intake(session, gradebook.lab_id, bundle.lab, question_ids, intake)
        write_manifest(out, request.lab)
        run = ClassRun(gradebook, bundle, backend.compute_result_key(bundle))
        secret_paths = [request.dist, database.path.parent, out, *request.paths]
        secret_paths += filter(Path.exists, [request.out, database_path.parent])
        executed_digests = run.grade_submissions(backend, secret_paths)
        changes = _switch_build(run, course, request, question_ids, executed_digests)
        if not request.dry_run:
            messages += write_exports(gradebook)
        settings, rows = gradebook.get_settings(), gradebook.list_rows()
    if discovery.ignored_paths:
        messages.append(f"Ignored: {', '.join(discovery.ignored_paths)}")
    seconds = time.monotonic() - start_time
    return GradeSummary(settings, old_rows, rows, changes, executed_digests, seconds, messages)


def _check_request(request: GradeRequest) -> None:
    for option, value in (("--student", request.student), ("--submitted-at", request.submitted_at)):
        if value is not None and not request.paths:
            raise UserError(f"{option} needs the PATH of the upload that it describes.")
    if request.column and not request.worksheet:
        raise UserError("--column names a column of the --worksheet, which is missing.")
    out, manifest = request.out, read_manifest(request.out)
    if manifest and manifest.lab != request.lab:
        raise UserError(f"{out} holds the results of {manifest.lab}. Use another --out.")
    if not (manifest or find_database_path(out, request.lab).exists()):
        _check_new_directory(request, out)


def _check_new_directory(request: GradeRequest, directory: Path) -> None:
    check_unused(directory)
    if not (request.paths or request.roster):
        raise UserError(f"{request.out} holds no submissions to regrade. Give the PATH of some.")


def _check_extra_credit(course: Course, lab: LabInfo) -> None:
    for name in course.settings.labs[lab.name].extra_credit:
        if name not in lab.points:
            raise UserError(
                f"[labs.{lab.name}] extra_credit names {name!r}, but the questions are "
                f"{', '.join(lab.points)}."
            )


def _create_name_test(
    database_path: Path, roster: list[RosterEntry], lab_name: str
) -> Callable[[str], bool]:
    """A function that says whether a file's stem names a student or a group of the roster."""

    @functools.cache
    def load_names() -> tuple[StudentIndex, set[str]]:
        people = [entry.person for entry in roster]
        groups = [group for entry in roster for group in entry.get_groups(lab_name)]
        if database_path.is_file():
            with Database(database_path) as database, database.transaction(write=False) as session:
                if database.get_revision() == schema.REVISION:
                    students = load_students(session).values()
                    people += [item.person for item in students if item.status in ROSTER_STATUSES]
                    groups += session.scalars(select(schema.GroupMember.group_name))
        index = StudentIndex()
        for position, person in enumerate(people, 1):
            index.add_person(position, "", person)
        return index, set(map(normalize_group_name, groups))

    def is_student_name(name: str) -> bool:
        (index, groups), person = load_names(), Person(alias=name)
        is_group = normalize_group_name(name) in groups
        return is_group or bool(index.find_by_login(person) or index.find_by_name(person))

    return is_student_name


def _open_database(course: Course, request: GradeRequest, directory: Path) -> Database:
    """Raises `UserError` if a run could overwrite or lose anything in `directory`."""
    migrate_directory(directory, request.lab)
    path = find_database_path(directory, request.lab)
    database = Database.open(path, create=not read_manifest(directory))
    gradebook = find_gradebook(database, directory)
    if not gradebook:
        _check_new_directory(request, directory)
    elif gradebook.lab_name != request.lab:
        raise UserError(
            f"{request.out} holds the results of {gradebook.lab_name}. Use another --out."
        )
    with database.transaction(write=False) as session:
        course_root = session.get_one(schema.Course, 1).root
    if course_root and not course.editable:
        raise UserError(
            f"{request.out} was graded with the course in {course_root}, and the packaged course "
            "has another seed and other points. Run this command inside your course."
        )
    if gradebook and not request.dry_run and (commands := record_score_edits(gradebook)):
        raise UserError(
            f"{directory / 'grades.csv'} has scores that were edited by hand, and a regrade would "
            "replace them. Record them as overrides, then grade again (or move the file, to go on "
            "with them flagged):\n" + "\n".join(commands)
        )
    return database


def _prepare_lab(
    database: Database, directory: Path, lab: LabInfo
) -> tuple[Gradebook, dict[str, int]]:
    """Create the lab if it is new. Returns it, and the ids of the questions of `lab`."""
    with database.transaction() as session:
        stored = ensure_lab(session, lab.name)
        name = "." if database.path.parent == directory else lab.name
        if stored.directory not in (None, name) and not read_manifest(directory):
            other = database.path.parent / stored.directory
            raise UserError(f"The grades of {lab.name} are in {other}. Use that as --out.")
        stored.directory = name
        question_ids = resolve_questions(session, stored.id, lab)
        if not stored.info:
            activate_questions(session, stored.id, lab, question_ids)
    return Gradebook(database, stored.id, lab.name, directory), question_ids


def _switch_build(
    run: ClassRun,
    course: Course,
    request: GradeRequest,
    question_ids: dict[str, int],
    executed_digests: set[str],
) -> list[RowChange]:
    """Move the whole class to the new results and the current policy, in one transaction."""
    gradebook, lab = run.gradebook, run.bundle.lab
    index = index_code(gradebook, lab, question_ids)
    with gradebook.transaction() as session:
        old_labs = load_settings(session)
        old_scores = _load_automatic_scores(session, old_labs) if request.keep_higher else {}
        run.apply_results(session, executed_digests)
        activate_questions(session, gradebook.lab_id, lab, question_ids)
        session.get_one(schema.Course, 1).root = str(course.root) if course.editable else ""
        save_policies(session, course.settings)
        labs = load_settings(session)
        lab_ids = {gradebook.lab_id, *(i for i in labs if labs[i] != old_labs[i])}
        for lab_id in lab_ids:
            if labs[lab_id] != old_labs[lab_id]:
                session.get_one(schema.Lab, lab_id).revision += 1
        update_answers(gradebook, index)
        apply_rules(gradebook)
        if request.keep_higher:
            _keep_higher_scores(session, lab_ids, old_scores, request.author)
        changes = refresh_rows(session, "grading run", None, lab_ids, is_grading_run=True)
    path = course.root / "solutions" / f"{lab.name}.ipynb"
    cells = read_notebook(path.name, path.read_bytes()).cells if path.is_file() else []
    update_similarity(gradebook, index, Submission(path.name, cells))
    return changes


def _load_automatic_scores(
    session: Session, labs: dict[int, GradebookSettings]
) -> dict[int, dict[int, float]]:
    """By attempt id, then question id."""
    result = schema.AttemptResult
    statement = select(result.attempt_id, schema.Attempt.lab_id, result.summary).join(
        schema.Attempt
    )
    return {
        attempt_id: {
            labs[lab_id].question_ids[name]: points
            for name, points in SUMMARY_DECODER.decode(summary).question_scores.items()
            if name in labs[lab_id].question_ids
        }
        for attempt_id, lab_id, summary in session.execute(statement)
    }


def _keep_higher_scores(
    session: Session, lab_ids: Collection[int], old_scores: dict[int, dict[int, float]], author: str
) -> None:
    """Record a decision for each student whose stored score is higher than their new one."""
    for students, labs, rows in generate_rows(session, None, lab_ids):
        for key, old_row in load_cached_rows(session, students, labs).items():
            row = rows.get(key)
            if not (row and old_row.attempt and old_row.status in ("graded", "incomplete")):
                continue
            if is_regraded(old_row, row) and row.provisional_score < old_row.provisional_score:
                scores = (format_score(item.provisional_score) for item in (old_row, row))
                create_decision(
                    session,
                    key[1],
                    "kept_score",
                    author,
                    "The regrade would have lowered it from {} to {}.".format(*scores),
                    student_id=row.student.id,
                    attempt_id=old_row.attempt.id,
                    points=old_row.late_percent,
                    kept_scores=[
                        schema.KeptScore(question_id=question_id, points=points)
                        for question_id, points in old_scores[old_row.attempt.id].items()
                    ],
                )
