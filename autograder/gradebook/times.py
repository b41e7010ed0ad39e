"""Parse and format times, and compute lateness."""

import math
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from autograder.errors import UserError

MIN_YEAR, MAX_YEAR = 2000, 2200
TIME_EXAMPLE = "2027-02-01T23:59:00Z"


def get_current_time() -> datetime:
    return datetime.now(UTC)


def localize_time(time: datetime, timezone: str) -> datetime | None:
    """`time` in UTC. One with no offset is read in `timezone`, and gives None if that is empty."""
    if time.tzinfo is None:
        if not timezone:
            return None
        # In the hour that repeats when clocks go back, this takes the earlier time.
        time = time.replace(tzinfo=ZoneInfo(timezone))
    return time.astimezone(UTC)


def parse_time(text: str, timezone: str) -> datetime:
    """Parse an ISO 8601 date and time. Raises `UserError` if it is unreadable or ambiguous."""
    text = text.strip()
    try:
        time = localize_time(parsed := datetime.fromisoformat(text), timezone)
    except ValueError, OverflowError:
        raise UserError(
            f"The time {text!r} is not readable. Write it as {TIME_EXAMPLE}, or as "
            "'2027-02-01 23:59' in the course's timezone."
        ) from None
    if len(text) <= len("2027-02-01"):
        suggestion = f"{parsed.date()}T23:59:00{'' if timezone else 'Z'}"
        raise UserError(f"The time {text!r} has no time of day. Write, for example, {suggestion}.")
    if not MIN_YEAR <= parsed.year <= MAX_YEAR:
        raise UserError(f"The time {text!r} is not in the years {MIN_YEAR} to {MAX_YEAR}.")
    if time is None:
        raise UserError(
            f"The time {text!r} has no UTC offset, and course.toml had no timezone at the last "
            f"grading run. Add an offset, as in {parsed.isoformat()}Z."
        )
    return time


def get_timestamp(time: datetime, timezone: str) -> float:
    """For ordering: with no offset and no `timezone`, `time` is read as UTC."""
    return (localize_time(time, timezone) or time.replace(tzinfo=UTC)).timestamp()


def format_time(time: datetime, timezone: str) -> str:
    if time.tzinfo is None:
        return time.strftime("%Y-%m-%d %H:%M")
    return time.astimezone(ZoneInfo(timezone) if timezone else UTC).strftime("%Y-%m-%d %H:%M %Z")


def count_late_days(
    submitted_at: datetime, due: datetime, grace_minutes: float, timezone: str
) -> int:
    """The number of started days after `due`, or 0 within the grace period.

    A day ends at the local time of `due`, so one that has a clock change is not 24 hours long.
    """
    if submitted_at.timestamp() - due.timestamp() <= grace_minutes * 60:
        return 0
    zone = ZoneInfo(timezone) if timezone else UTC
    # Subtracting two times of one zone gives the difference between their wall clocks.
    local_delay = submitted_at.astimezone(zone) - due.astimezone(zone)
    return max(1, math.ceil(local_delay / timedelta(days=1)))
