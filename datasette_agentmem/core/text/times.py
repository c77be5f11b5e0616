"""The one stored time format, and reading the many ways in which callers spell a time."""

import re
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo

Clock = Callable[[], datetime]

EXAMPLE = "2026-03-01T20:30:00Z"
YEARS = range(1900, 2200)

_UNIT_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 604800}
_RELATIVE = re.compile(r"(in )?(\d{1,6}|an?) (second|minute|hour|day|week)s?( ago)?")
_NAMED_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}
_ZONE_HOURS = {
    "UTC": 0,
    "UT": 0,
    "GMT": 0,
    "Z": 0,
    "WET": 0,
    "WEST": 1,
    "CET": 1,
    "CEST": 2,
    "EET": 2,
    "EEST": 3,
    "MSK": 3,
    "SGT": 8,
    "HKT": 8,
    "JST": 9,
    "KST": 9,
    "AEST": 10,
    "AEDT": 11,
    "NZST": 12,
    "NZDT": 13,
    "EST": -5,
    "EDT": -4,
    "CDT": -5,
    "MST": -7,
    "MDT": -6,
    "PST": -8,
    "PDT": -7,
    "AKST": -9,
    "AKDT": -8,
    "HST": -10,
}


def system_clock() -> datetime:
    return datetime.now(UTC)


def format_utc(moment: datetime) -> str:
    """The stored form: UTC, to the second, so that text order is time order."""
    return moment.astimezone(UTC).isoformat(timespec="seconds")[:-6] + "Z"


def shift(at: str, **delta: float) -> str:
    """A stored time moved by `timedelta(**delta)`."""
    return format_utc(datetime.fromisoformat(at) + timedelta(**delta))


def age(at: str, now: str) -> str:
    """The rough distance between two stored times, such as '3 hours'."""
    seconds = abs((datetime.fromisoformat(now) - datetime.fromisoformat(at)).total_seconds())
    for unit in ("day", "hour", "minute"):
        if seconds >= _UNIT_SECONDS[unit]:
            count = round(seconds / _UNIT_SECONDS[unit])
            return f"{count} {unit}{'' if count == 1 else 's'}"
    return "under a minute"


def parse_time(value: object, *, zone: tzinfo, now: datetime) -> str:
    """Read a time in any usual spelling into the stored form, or raise ValueError.

    A time with no offset is on the owner's clock, in `zone`.
    """
    text = " ".join(str(value).split())
    if len(text) > 100:
        raise ValueError(f"that is too long to be a time; write it like {EXAMPLE}")
    try:
        moment = _relative(text.lower(), now.astimezone(zone)) or _absolute(text)
        if moment.year not in YEARS:
            raise OverflowError
        return format_utc(moment if moment.tzinfo else _on_owners_clock(moment, zone, text))
    except OverflowError:
        raise ValueError(f"{text!r} is not in the years {YEARS[0]} to {YEARS[-1]}") from None


def _relative(text: str, now: datetime) -> datetime | None:
    if text == "now":
        return now
    if text in _NAMED_DAYS:
        return datetime.combine(now.date() + timedelta(days=_NAMED_DAYS[text]), time(), now.tzinfo)
    match = _RELATIVE.fullmatch(text)
    if not match or bool(match[1]) == bool(match[4]):
        return None
    seconds = (int(match[2]) if match[2].isdigit() else 1) * _UNIT_SECONDS[match[3]]
    return now.astimezone(UTC) + timedelta(seconds=seconds if match[1] else -seconds)


def _absolute(text: str) -> datetime:
    if re.fullmatch(r"\d{9,10}(\.\d+)?|\d{13}(\.\d+)?", text):
        number = float(text)
        return datetime.fromtimestamp(number / 1000 if number >= 1e12 else number, UTC)
    # A "+" that was not escaped in a URL arrives as a space.
    text = re.sub(r"(\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?) (\d\d:\d\d)$", r"\1+\2", text)
    # 10.30 is half past ten, and not a fraction of an hour.
    text = re.sub(r"(?<=[ T])(\d\d?)\.(\d\d)(?![\d.])", r"\1:\2", text)
    two_times = len(re.findall(r"(?<![\d:+-])\d\d?:\d\d", text)) > 1
    if two_times or re.search(r"\b(?!GMT|UTC)[A-Z]{2,3}T[+-]\d", text):
        raise ValueError(f"{text!r} is ambiguous: give one time and one offset, like {EXAMPLE}")
    # fromisoformat takes any character as the separator, which misreads longer runs of digits.
    if re.fullmatch(r"\d{4}-?\d\d-?\d\d([Tt ].+)?", text):
        try:
            return datetime.fromisoformat(text.upper())
        except ValueError:
            pass
    return _spelled_out(text)


def _spelled_out(text: str) -> datetime:
    from dateutil import parser

    # dateutil reads "GMT+2" the POSIX way, as two hours behind. People mean ahead.
    cleaned = re.sub(r"(?:GMT|UTC) ?(?=[+-]\d)| \([\w ]+\)$", " ", text)
    if re.match(r"\d{4}\D", cleaned):
        day_first = [False]
    elif re.search(r"\b\d\d?\.\d\d?\.\d{4}\b", cleaned):
        day_first = [True]
    else:
        day_first = [False, True]
    try:
        # Two defaults that differ in every date field reveal a field that the text left out.
        readings = [
            parser.parse(cleaned, default=default, dayfirst=first, tzinfos=_zone_named)
            for first in day_first
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        ]
        readings[0].utcoffset()
    except _UnknownZone as unknown:
        raise ValueError(
            f"{text!r} is ambiguous: {unknown} does not name one time zone; "
            "use an offset such as +01:00"
        ) from None
    except (ValueError, ArithmeticError, TypeError):
        raise ValueError(f"{text!r} is not a date or time; write it like {EXAMPLE}") from None
    if readings[0] != readings[1] or str(readings[0].year) not in text:
        raise ValueError(
            f"{text!r} is ambiguous: it needs a day, a month and a four-digit year, like {EXAMPLE}"
        )
    if readings[0] != readings[-1]:
        first, second = readings[0].date(), readings[-1].date()
        raise ValueError(f"{text!r} is ambiguous: write {first} or {second}")
    return readings[0]


class _UnknownZone(Exception):
    pass


def _zone_named(name: str | None, offset_seconds: int | None) -> tzinfo | None:
    if offset_seconds is not None:
        return timezone(timedelta(seconds=offset_seconds))
    if name is None:
        return None
    if name not in _ZONE_HOURS:
        raise _UnknownZone(name)
    return timezone(timedelta(hours=_ZONE_HOURS[name]))


def _on_owners_clock(naive: datetime, zone: tzinfo, text: str) -> datetime:
    first, second = (naive.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
    # A bare date is a whole day, even where the clocks change at midnight.
    if first.utcoffset() != second.utcoffset() and naive.time() != time():
        raise ValueError(
            f"{text!r} is ambiguous because the clocks change then in {zone}: "
            f"write {first.isoformat()} or {second.isoformat()}"
        )
    return first


def local_day(at: str, zone: tzinfo) -> date:
    """The owner's calendar day on which a stored time falls."""
    return datetime.fromisoformat(at).astimezone(zone).date()


def last_moment_of(at: str, zone: tzinfo) -> str:
    """For a stored time that starts one of the owner's days, the end of that day."""
    day = local_day(at, zone)
    if format_utc(datetime.combine(day, time(), zone)) != at:
        return at
    return shift(format_utc(datetime.combine(day + timedelta(1), time(), zone)), seconds=-1)
