"""Set the course's roster."""

from collections.abc import Collection
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import Session

from autograder.gradebook import schema
from autograder.gradebook.attempts import AttemptWriter
from autograder.gradebook.duplicates import update_possible_duplicates
from autograder.gradebook.flags import format_keys
from autograder.gradebook.labs import load_settings
from autograder.gradebook.records import GradebookSettings, RowChange
from autograder.gradebook.registry import Registry
from autograder.gradebook.roster import RosterSummary, apply_roster, reconcile_with_roster
from autograder.gradebook.rows import refresh_rows
from autograder.gradebook.worksheets import link_worksheet, load_worksheet
from autograder.intake.platforms.roster import read_roster
from autograder.services.directories import open_database
from autograder.services.export import write_stale_exports

ANOTHER_CLASS_ADVICE = (
    "If this is another term's class, give it a course of its own with `neuronlab init --from`."
)


def set_roster(
    directory: Path, paths: list[Path], lab_names: Collection[str], *, trusts_ids: bool = False
) -> tuple[list[RowChange], list[str]]:
    """Replace the roster by the files at `paths`. Returns the changed scores, and messages."""
    entries = read_roster(paths, lab_names)
    with open_database(directory, create=True) as database:
        with database.transaction() as session:
            registry = Registry(session)
            had_groups = session.scalar(select(schema.GroupMember.id).limit(1))
            summary = apply_roster(registry, entries, ignores_names=trusts_ids)
            changed_ids = registry.changed_ids
            for settings in load_settings(session).values():
                # A change of groups is for later labs, unless the roster names this one.
                name = settings.lab.name
                if any(name in e.lab_groups or (e.groups and not had_groups) for e in entries):
                    changed_ids |= _expand_groups(session, settings)
            reconcile_with_roster(registry := Registry(session))
            changed_ids |= registry.changed_ids
            for lab_id in session.scalars(select(schema.Worksheet.lab_id)).all():
                link_worksheet(registry := Registry(session, lab_id))
                changed_ids |= registry.changed_ids
            changes = refresh_students(session, changed_ids, None, "roster")
        return changes, [*describe_roster_changes(summary), *write_stale_exports(database)]


def _expand_groups(session: Session, settings: GradebookSettings) -> set[int]:
    """Returns the ids of the students who gained or lost an attempt."""
    registry = Registry(session, settings.lab_id)
    worksheet = load_worksheet(session, settings.lab_id)
    writer = AttemptWriter(registry, settings.lab, settings.question_ids, worksheet)
    writer.expand_groups(writer.attempts)
    return registry.changed_ids


def refresh_students(
    session: Session, student_ids: set[int], lab_ids: Collection[int] | None, cause: str
) -> list[RowChange]:
    """Refresh rows after a change to who is who, which can also flag or unflag other students."""
    student_ids = student_ids | update_possible_duplicates(session)
    if lab_ids is not None and not lab_ids:
        return []
    return refresh_rows(session, cause, student_ids, lab_ids)


def describe_roster_changes(summary: RosterSummary) -> list[str]:
    staff = f" and {summary.staff_count} staff" if summary.staff_count else ""
    groups = {
        "Added": summary.added_keys,
        "Dropped": summary.dropped_keys,
        "Restored": summary.restored_keys,
    }
    messages = [f"The roster has {summary.student_count} students{staff}."]
    messages += [
        f"{verb} ({len(keys)}): {format_keys(keys)}" for verb, keys in groups.items() if keys
    ]
    if groups_across_sections := format_keys(summary.cross_section_groups):
        messages.append(
            f"Warning: these groups have members in several sections: {groups_across_sections}. "
            "One upload counts for all members. If each section has its own, rename them."
        )
    if summary.is_another_class:
        messages.append(
            "Warning: this roster drops most of the class. Give all sections together, which "
            f"restores them. {ANOTHER_CLASS_ADVICE}"
        )
    return messages
