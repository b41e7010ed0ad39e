"""The schema of `course.toml`, and its parser."""

import itertools
import re
import tomllib
from collections.abc import Callable
from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Any, Literal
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
Count = Annotated[int, Meta(ge=0, le=1000)]
TIME_KEYS = ("opens", "due", "closes")  # in the order that their values must have


class LatePolicy(Struct, frozen=True, forbid_unknown_fields=True):
    percent_per_day: Annotated[float, Meta(ge=0, le=100)] = 0
    grace_minutes: NonNegative = 0
    slip_days: Count = 0  # for each student and term


class TermPolicy(Struct, frozen=True, forbid_unknown_fields=True):
    drop_lowest: Count = 0
    letters: dict[str, Annotated[float, Meta(ge=0, le=1000)]] = {}  # the minimum total of each


class LabSettings(Struct, frozen=True, forbid_unknown_fields=True):
    points: dict[str, NonNegative] = {}
    slow: list[str] = []
    limits: Limits = Limits()
    # `parse_settings` makes these three timezone-aware.
    opens: datetime | None = None
    due: datetime | None = None
    closes: datetime | None = None
    extra_credit: list[str] = []  # questions that add to the score, but not to the maximum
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
    counted_attempt: Literal["latest", "best"] = "latest"
    late: LatePolicy = LatePolicy()
    term: TermPolicy = TermPolicy()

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
    try:
        course = msgspec.convert(table | {"labs": {}}, CourseSettings)
    except msgspec.ValidationError as error:
        raise ValueError(_describe_error(error, table)) from None
    for first, second in itertools.combinations(course.term.letters, 2):
        if (minimum := course.term.letters[first]) == course.term.letters[second]:
            raise ValueError(f"[term]: the letters {first} and {second} both start at {minimum:g}.")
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
    for name in TIME_KEYS:
        if type(day := table.get(name)) is date:
            raise ValueError(
                f"[labs.{lab}]: {name} = {day} has no time of day. Write {day}T23:59:00."
            )
    try:
        settings = msgspec.convert(table, LabSettings)
    except msgspec.ValidationError as error:
        if key := min(OBSOLETE_LAB_KEYS.keys() & table.keys(), default=None):
            raise ValueError(
                f"`{key}` is no longer a setting. Run `neuronlab upgrade`, which removes it."
            ) from None
        raise ValueError(f"[labs.{lab}]: {_describe_error(error, table)}") from None
    times = _localize_times(lab, settings, zone)
    lab_limits = table.get("limits", {})
    limits = msgspec.convert(course_limits | lab_limits, Limits)
    return msgspec.structs.replace(settings, limits=limits, fixed_limits=(*lab_limits,), **times)


def _localize_times(lab: str, settings: LabSettings, zone: ZoneInfo | None) -> dict[str, datetime]:
    times = {key: time for key in TIME_KEYS if (time := getattr(settings, key))}
    for key, time in times.items():
        if not (time.tzinfo or zone):
            raise ValueError(
                f"[labs.{lab}]: {key} = {time.isoformat()} has no UTC offset. Add one, such as Z "
                'or +01:00, or set timezone = "Europe/London" (your zone) at the top of the file.'
            )
        times[key] = time.replace(tzinfo=time.tzinfo or zone)
    for (first_key, first), (second_key, second) in itertools.pairwise(times.items()):
        if first > second:
            raise ValueError(
                f"[labs.{lab}]: {second_key} = {second.isoformat()} is before "
                f"{first_key} = {first.isoformat()}."
            )
    return times


def _describe_error(error: msgspec.ValidationError, table: dict[str, Any]) -> str:
    """msgspec names the key of an invalid value, but usually not the value."""
    value: Any = table
    for key in re.findall(r"\.(\w+)", str(error).partition(" - at `$")[2]):
        value = value.get(key) if isinstance(value, dict) else None
    if value is None or value is table or "unknown field" in str(error):
        return str(error)
    return f"{error}, which is {str(value)[:200]}"
