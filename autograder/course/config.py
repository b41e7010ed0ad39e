"""The schema of `course.toml`, and its parser."""

import re
import tomllib
from collections.abc import Callable
from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import msgspec
from msgspec import Meta, Struct

from autograder.errors import UserError
from autograder.models import Limits, PositiveLimit, Visibility

LAB_NAME = re.compile(r"\w[\w-]*", re.ASCII)
# Each with the reason that `neuronlab upgrade` gives when it removes the key.
OBSOLETE_LAB_KEYS = {
    "pure_tests": "test cases that are written as data are computed once for a class instead",
    "allow_handout_answers": "a build refuses a handout that holds a working answer, and names it",
}
NonNegative = Annotated[float, Meta(ge=0, le=1_000_000)]


class LatePolicy(Struct, frozen=True, forbid_unknown_fields=True):
    percent_per_day: Annotated[float, Meta(ge=0, le=100)]
    grace_minutes: NonNegative = 0


class LabSettings(Struct, frozen=True, forbid_unknown_fields=True):
    points: dict[str, NonNegative] = {}
    slow: list[str] = []
    limits: Limits = Limits()
    due: datetime | None = None  # `parse_settings` makes it timezone-aware
    weight: NonNegative = 1
    platform_points: PositiveLimit | None = None
    # The limits in the lab's own table, which a build never raises. It is not a key of the file.
    fixed_limits: tuple[str, ...] = ()


class CourseSettings(Struct, frozen=True, forbid_unknown_fields=True):
    labs: dict[str, LabSettings]
    visibility: Visibility = "after_published"
    torch_index: str = "https://download.pytorch.org/whl/cpu"
    handout_url: str = ""
    limits: Limits = Limits()
    timezone: str = ""  # an IANA name
    late: LatePolicy | None = None

    @property
    def zone(self) -> ZoneInfo | None:
        """The zone of times that have no UTC offset, or None if `timezone` is not set."""
        return ZoneInfo(self.timezone) if self.timezone else None


def read_settings(path: Path, migrate: Callable[[str], str] = str) -> CourseSettings:
    try:
        return parse_settings(migrate(path.read_text(encoding="utf-8-sig")))
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path}: {str(error).replace('`$.', '`')}") from None


def parse_settings(text: str) -> CourseSettings:
    """Raises ValueError if `text` is not a valid `course.toml`."""
    table = tomllib.loads(text)
    labs = msgspec.convert(table.get("labs", {}), dict[str, dict[str, Any]])
    course = msgspec.convert(table | {"labs": {}}, CourseSettings)
    try:
        zone = course.zone
    except ZoneInfoNotFoundError, ValueError, OSError:
        raise ValueError(
            f'timezone = "{course.timezone}" is not an IANA time zone, such as "Europe/London".'
        ) from None
    if not labs:
        raise ValueError("no lab is listed. Add a table such as [labs.lab1_neuron].")
    settings = {
        lab: _parse_lab_settings(lab, lab_table, table.get("limits", {}), zone)
        for lab, lab_table in labs.items()
    }
    return msgspec.structs.replace(course, labs=settings)


def _parse_lab_settings(
    lab: str, table: dict[str, Any], course_limits: dict[str, Any], zone: ZoneInfo | None
) -> LabSettings:
    if not LAB_NAME.fullmatch(lab):
        raise ValueError(f"the lab name {lab!r} may hold only letters, digits, `_` and `-`.")
    if "fixed_limits" in table:
        raise ValueError(f"[labs.{lab}]: Object contains unknown field `fixed_limits`")
    if type(due := table.get("due")) is date:
        raise ValueError(f"[labs.{lab}]: due = {due} has no time of day. Write {due}T23:59:00.")
    try:
        settings = msgspec.convert(table, LabSettings)
    except msgspec.ValidationError as error:
        if key := min(OBSOLETE_LAB_KEYS.keys() & table.keys(), default=None):
            raise ValueError(
                f"`{key}` is no longer a setting. Run `neuronlab upgrade`, which removes it."
            ) from None
        raise ValueError(f"[labs.{lab}]: {error}") from None
    due = settings.due
    if due and not due.tzinfo:
        if not zone:
            raise ValueError(
                f"[labs.{lab}]: due = {due.isoformat()} has no UTC offset. Add one, such as Z or "
                '+01:00, or set timezone = "Europe/London" (your zone) at the top of the file.'
            )
        due = due.replace(tzinfo=zone)
    lab_limits = table.get("limits", {})
    limits = msgspec.convert(course_limits | lab_limits, Limits)
    return msgspec.structs.replace(settings, limits=limits, due=due, fixed_limits=(*lab_limits,))
