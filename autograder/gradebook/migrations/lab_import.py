"""Write old labs into a course's database."""

import itertools

import msgspec
from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from autograder.gradebook import schema
from autograder.gradebook.answer_index import update_answer_index
from autograder.gradebook.attempts import compute_content_digest
from autograder.gradebook.database import Database, compress_record, decompress_record
from autograder.gradebook.decisions import create_decision
from autograder.gradebook.duplicates import update_possible_duplicates
from autograder.gradebook.labs import ensure_lab
from autograder.gradebook.migrations import old_records as old
from autograder.gradebook.migrations.decision_import import DecisionImporter, IdMap
from autograder.gradebook.migrations.fingerprints import FORMAT_1_PREFIX
from autograder.gradebook.migrations.student_import import (
    assign_identities,
    join_rows,
    list_uploaders,
)
from autograder.gradebook.questions import activate_questions, resolve_questions
from autograder.gradebook.records import ExportState
from autograder.gradebook.registry import Registry
from autograder.gradebook.results import save_results, scale_fixed_result
from autograder.gradebook.rows import generate_rows, refresh_rows
from autograder.gradebook.store import Gradebook
from autograder.gradebook.worksheets import ENTRY_DECODER, add_replaceable_grades, save_worksheet
from autograder.intake.people import normalize_group_name
from autograder.intake.platforms.grades import format_number
from autograder.models import Result, Submission

AUTHOR = "migration"
SOURCE_DIGEST_NAME = "imported_digest"
BATCH_SIZE = 50  # results in memory at once
ATTEMPT_FIELDS = (
    "source", "platform", "submitted_at", "is_marked_late", "sequence", "download_name",
    "is_isolated", "fingerprint", "added_at",
)  # fmt: skip


def import_labs(database: Database, labs: list[old.Lab]) -> None:
    """Imports all of `labs`, or none."""
    with database.transaction() as session:
        if not session.scalar(select(schema.Lab.id).where(schema.Lab.info.is_not(None))):
            _import_course_policy(session, labs)
        # A roster's keys take precedence, and then those of the earliest lab.
        labs = sorted(labs, key=lambda lab: (not lab.has_roster, lab.name))
        gradebooks = [_create_gradebook(database, session, lab) for lab in labs]
        # Every row gets its key before any merged identity does.
        student_ids = [
            join_rows(Registry(session, gradebook.lab_id), lab)
            for lab, gradebook in zip(labs, gradebooks, strict=True)
        ]
        for lab, gradebook, ids in zip(labs, gradebooks, student_ids, strict=True):
            _import_lab(session, gradebook, lab, ids)
        update_possible_duplicates(session)
        refresh_rows(session, AUTHOR)
        for lab, gradebook in zip(labs, gradebooks, strict=True):
            if lab.solution:
                update_answer_index(gradebook, lab.solution)


def _import_course_policy(session: Session, labs: list[old.Lab]) -> None:
    """Each old lab has the course's settings as of its last run. The newest are taken."""

    def get_last_time(lab: old.Lab) -> float:
        return max((entry.record.recorded_at.timestamp() for entry in lab.history), default=0)

    settings, course = max(labs, key=get_last_time).settings, session.get_one(schema.Course, 1)
    course.root, course.timezone = settings.course_root, settings.policy.timezone
    course.percent_per_day = settings.policy.percent_per_day or 0
    course.grace_minutes = settings.policy.grace_minutes


def _create_gradebook(database: Database, session: Session, lab: old.Lab) -> Gradebook:
    stored, policy = ensure_lab(session, lab.name), lab.settings.policy
    stored.directory = "." if database.path.parent.samefile(lab.directory) else lab.name
    stored.due, stored.weight = policy.due, policy.weight
    stored.platform_points = policy.platform_points
    return Gradebook(database, stored.id, lab.name, lab.directory)


def _import_lab(
    session: Session, gradebook: Gradebook, lab: old.Lab, student_ids: dict[int, int]
) -> None:
    lab_id, state = gradebook.lab_id, lab.export_state
    owner_ids = assign_identities(Registry(session, lab_id), lab, student_ids)
    ids = IdMap(lab_id, _import_questions(session, lab_id, lab), owner_ids, {})
    _import_attempts(session, lab, ids)
    DecisionImporter(session, lab, ids, _import_results(session, lab, ids)).import_decisions()
    session.add_all(
        schema.ScoreChange(
            lab_id=lab_id, student_id=student_id, **msgspec.structs.asdict(entry.record)
        )
        for entry in lab.history
        for student_id in owner_ids[entry.identity_id]
    )
    session.add_all(
        schema.GroupMember(lab_name=lab.name, group_name=group, student_id=student_id)
        for identity_id, groups in lab.groups.items()
        for group, student_id in itertools.product(groups, owner_ids.get(identity_id, []))
    )
    _import_worksheet(session, lab, ids)
    session.flush()
    _keep_old_scores(session, lab, ids)
    pages = dict.fromkeys(state.page_digests, "")  # each is written again, or removed
    gradebook.set_cached(
        "export_state", ExportState(state.file_digests, state.scores, pages, state.last_decision_id)
    )
    gradebook.set_cached(SOURCE_DIGEST_NAME, lab.digest)


def _import_questions(session: Session, lab_id: int, lab: old.Lab) -> dict[str, int]:
    question_ids = resolve_questions(session, lab_id, lab.settings.lab)
    activate_questions(session, lab_id, lab.settings.lab, question_ids)
    names = [*lab.rubrics, *(rule.question for rule in lab.rules)]
    names += filter(None, (decision.action.question for decision in lab.decisions))
    for name in names:
        if name not in question_ids:  # the lab no longer has it
            session.add(question := schema.Question(lab_id=lab_id, name=name))
            session.flush()
            question_ids[name] = question.id
    return question_ids


def _import_attempts(session: Session, lab: old.Lab, ids: IdMap) -> None:
    content_digests, answer_names = {}, {}
    for digest, data in lab.read_submissions():
        submission = decompress_record(data, Submission)
        content_digests[digest] = compute_content_digest(submission)
        answer_names[digest] = submission.manual_answers.keys()
        statement = insert(schema.Submission).prefix_with("OR IGNORE")
        session.connection().execute(statement, {"digest": digest, "data": data})
    group_names = [name for names in lab.groups.values() for name in names]
    group_names += (entry.group for entry in lab.worksheet.entries) if lab.worksheet else ()
    normalized_groups = set(map(normalize_group_name, filter(None, group_names)))
    unique_attempts: dict[object, schema.Attempt] = {}
    for stored in lab.attempts:
        digest, uploaders = stored.submission_digest, list_uploaders(lab, stored)
        uploader_name = normalize_group_name(uploaders[0].name or uploaders[0].alias)
        attempt = schema.Attempt(
            lab_id=ids.lab_id,
            uploaders=msgspec.to_builtins(uploaders),
            is_group=uploader_name in normalized_groups,
            content_digest=content_digests.get(digest, ""),
            submission_digest=digest if digest in content_digests else None,
            fixed_result=stored.rejection and compress_record(stored.rejection),
            extracted_questions={
                name: question_id
                for name, question_id in ids.question_ids.items()
                if name in stored.extracted_names or name in answer_names.get(digest, ())
            },
            extracted_files=[
                name for name in stored.extracted_names if name not in ids.question_ids
            ],
            **{name: getattr(stored, name) for name in ATTEMPT_FIELDS},
        )
        # The copies that a Gradescope group's members have become one attempt.
        key = (stored.source, stored.fingerprint, stored.submitted_at, digest)
        attempt = unique_attempts.setdefault(key if stored.group else stored.id, attempt)
        attempt.owners += [
            schema.AttemptOwner(student_id=i) for i in ids.owner_ids[stored.identity_id]
        ]
        ids.attempts[stored.id] = attempt
    session.add_all(unique_attempts.values())
    session.flush()


def _import_results(session: Session, lab: old.Lab, ids: IdMap) -> dict[str, dict[str, float]]:
    """Returns the automatic score of each question, by submission digest."""
    attempts: dict[str, list[schema.Attempt]] = {}
    for stored in lab.attempts:
        if stored.rejection:
            save_results(session, {ids.attempts[stored.id].id: ("", stored.rejection)})
        else:
            attempts.setdefault(stored.submission_digest, []).append(ids.attempts[stored.id])
    scores = {}
    for batch in itertools.batched(lab.read_results(), BATCH_SIZE, strict=False):
        results: dict[int, tuple[str, Result]] = {}
        for digest, result in batch:
            if digest.startswith(FORMAT_1_PREFIX):
                for attempt in attempts.get(digest, []):
                    attempt.fixed_result = compress_record(result)
                result = scale_fixed_result(result, lab.settings.lab)
            results |= {attempt.id: ("", result) for attempt in attempts.get(digest, [])}
            scores[digest] = {question.name: question.score for question in result.questions}
        save_results(session, results)
    return scores


def _import_worksheet(session: Session, lab: old.Lab, ids: IdMap) -> None:
    exported_grades = (
        (identifier, format_number(grade))
        for identifier, grades in lab.export_state.platform_grades.items()
        for grade in grades
    )
    add_replaceable_grades(session, ids.lab_id, exported_grades)
    if not (worksheet := lab.worksheet):
        return
    save_worksheet(session, ids.lab_id, worksheet)
    student_ids = {
        row.student.worksheet_entry.identifier: ids.owner_ids[row.student.id][0]
        for row in lab.rows
        if row.student.worksheet_entry
    }
    for row in session.scalars(select(schema.WorksheetRow).filter_by(lab_id=ids.lab_id)):
        row.student_id = student_ids.get(ENTRY_DECODER.decode(row.entry).identifier)


def _keep_old_scores(session: Session, lab: old.Lab, ids: IdMap) -> None:
    """Where today's rules for attempts and lateness would lower a score, a decision keeps it."""
    old_rows = {ids.owner_ids[row.student.id][0]: row for row in lab.rows}
    for _, _, rows in generate_rows(session, list(old_rows), [ids.lab_id]):
        for (student_id, lab_id), row in rows.items():
            old_row = old_rows.get(student_id)
            if not (lab_id == ids.lab_id and old_row and old_row.attempt and row.attempt):
                continue
            attempt_id = ids.attempts[old_row.attempt.id].id
            values = {"student_id": student_id, "attempt_id": attempt_id}
            if attempt_id != row.attempt.id:
                reason = "This attempt counted before the upgrade"
                create_decision(session, lab_id, "choice", AUTHOR, reason, **values)
            if row.late_percent > old_row.late_percent:
                reason = "The late penalty stays as it was before the upgrade"
                create_decision(
                    session,
                    lab_id,
                    "kept_score",
                    AUTHOR,
                    reason,
                    points=old_row.late_percent,
                    **values,
                )
