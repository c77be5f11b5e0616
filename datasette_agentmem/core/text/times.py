"""The format in which times are stored. `time_expressions` parses the times that callers give."""

from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta, tzinfo

Clock = Callable[[], datetime]

EXAMPLE = "2026-03-01T20:30:00Z"
YEARS = range(1900, 2200)

_UNIT_SECONDS = {"day": 86400, "hour": 3600, "minute": 60}


def system_clock() -> datetime:
    return datetime.now(UTC)


def format_utc(moment: datetime) -> str:
    """The stored form: UTC, to the second, so that text order is time order."""
    return moment.astimezone(UTC).isoformat(timespec="seconds")[:-6] + "Z"


def shift(at: str, **delta: float) -> str:
    """A stored time moved by `timedelta(**delta)`."""
    return format_utc(datetime.fromisoformat(at) + timedelta(**delta))


def age(at: str, now: str) -> str:
    """The distance between two stored times, such as '3 hours'.

    Time that has passed is counted in whole units, as the reports count days. Time to come is
    rounded, so that what was just given a week has 7 days left.
    """
    passed = (datetime.fromisoformat(now) - datetime.fromisoformat(at)).total_seconds()
    for unit, seconds in _UNIT_SECONDS.items():
        if (units := abs(passed) / seconds) >= 1:
            count = int(units) if passed > 0 else round(units)
            return f"{count} {unit}{'' if count == 1 else 's'}"
    return "under a minute"


def local_day(at: str, zone: tzinfo) -> date:
    """The owner's calendar day on which a stored time falls."""
    return datetime.fromisoformat(at).astimezone(zone).date()


def with_weekday(at: str, zone: tzinfo) -> str:
    """A stored time on the owner's clock, such as 'Friday 2026-03-06T17:00:00+01:00'."""
    moment = datetime.fromisoformat(at).astimezone(zone)
    return f"{moment:%A} {moment.isoformat()}"
