"""Parsing a time that a caller gives, as a timestamp or in words such as "Friday at 5pm".

Words name a span of time. The calling code says whether to look backwards or forwards for it, and
which point of the span it wants.
"""

import enum
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Literal

from .day_phrases import (
    AHEAD,
    BACK,
    WEEKDAY_NAME,
    Ambiguous,
    Days,
    Direction,
    check_weekday,
    read_days,
)
from .durations import Duration, add_months, read_duration
from .times import EXAMPLE, YEARS, format_utc
from .times_of_day import WHOLE_DAY, Hours, normalise, split_hours
from .timestamps import read_timestamp

MAX_CHARS = 100

_EXAMPLES = {
    AHEAD: f"'Friday', 'tomorrow at 9am', 'Dec 20', 'in 2 hours' or {EXAMPLE}",
    BACK: f"'yesterday 3pm', 'Dec 20', 'last week', '3 days ago' or {EXAMPLE}",
    None: EXAMPLE,
}
_ISO_OR_UNIX = re.compile(r"\d{4}-?\d\d-?\d\d(?:[Tt ][\d:.,+ Zz-]+)?|\d{9,13}(?:\.\d+)?")
_LEADING = (
    r"^(?:(?:due|on|at|by|until|till|since|from|as of|for|in|within|over|during|around|about"
    r"|earlier|later|sometime) )+"
)
_DISTANCE = (
    r"(?:(?P<ahead>(?:in|within|after) (?:about )?|(?:(?:with)?in )?(?:the )?next |\+)"
    r"|(?P<trailing>(?:in )?(?:the )?(?:last|past) )|(?P<minus>-)|for |about )?"
    r"(?P<length>.+?)(?:'?s?'? time)?(?: (?P<later>from now|later)| (?P<ago>ago))?"
)


class Point(enum.Enum):
    START = enum.auto()
    END = enum.auto()
    #: 09:00 for a whole day, or a typical hour for part of a day. If that has passed but the span
    #: has not ended, it is now.
    USUAL = enum.auto()


@dataclass(frozen=True)
class Span:
    start: datetime
    #: Its last second.
    end: datetime
    usual: datetime
    precision: Literal["moment", "hours", "days"]
    #: It was named by a weekday alone, so the same words also name the day a week later.
    is_weekly: bool = False


def parse_time(
    value: object,
    *,
    zone: tzinfo,
    now: datetime,
    direction: Direction | None = None,
    point: Point = Point.START,
) -> str:
    """Read a time into the stored form, or raise ValueError.

    With no `direction`, as for a file that was written at some other time, it must be a whole
    date or a plain distance from now.
    """
    text = " ".join(str(value).split())
    if len(text) > MAX_CHARS:
        raise ValueError(f"that is too long to be a time; write it like {EXAMPLE}")
    try:
        now = now.astimezone(zone).replace(microsecond=0)
        span = read_span(text, now, direction)
        if span.start.year not in YEARS:
            raise OverflowError
        return format_utc(_point_of(span, point, now, direction))
    except OverflowError:
        raise ValueError(f"{text!r} is not in the years {YEARS[0]} to {YEARS[-1]}") from None
    except Ambiguous as readings:
        raise ValueError(f"{text!r} is ambiguous: {readings}") from None


def is_in_words(value: object) -> bool:
    """Whether a time is in anything but ISO 8601 or Unix time, and so might be misunderstood."""
    return not _ISO_OR_UNIX.fullmatch(str(value).strip())


def month_named(text: str, today: str) -> str | None:
    """As 2026-03, the calendar month that words such as "March" or "last month" name."""
    with suppress(ValueError, OverflowError):
        days = _days(normalise(text[:MAX_CHARS]), date.fromisoformat(today), BACK)
        if days and days[0].day == 1 and add_months(days[0], 1) == days[1] + timedelta(1):
            return f"{days[0]:%Y-%m}"
    return None


def read_span(text: str, now: datetime, direction: Direction | None) -> Span:
    """What a whole text names. `now` is on the owner's clock, as is a time with no zone."""
    if not is_in_words(text):
        return _timestamp(text, now)
    words = normalise(text)
    if direction is None:
        is_plain = re.fullmatch(r"now|yesterday|today|tomorrow|in \w+ \w+|\w+ \w+ ago", words)
        return (is_plain and _in_words(words, now, BACK)) or _timestamp(text, now)
    refusal = None
    if re.search(r"\d{4}", text):
        try:
            # After a weekday, as in a reply, a date that starts with its year is still ISO.
            span = _timestamp(re.sub(rf"(?i)^{WEEKDAY_NAME},? (?=\d{{4}}-)", "", text), now)
        except Ambiguous:
            raise
        except ValueError as error:
            refusal = error if "ambiguous" in str(error) else None
        else:
            if weekday := re.match(WEEKDAY_NAME, words):
                check_weekday(weekday["name"], span.start.date())
            return span
    if found := _in_words(words, now, direction):
        return found
    raise refusal or ValueError(
        f"{text!r} is not a date or time; write it like {_EXAMPLES[direction]}"
    )


def _point_of(span: Span, point: Point, now: datetime, direction: Direction | None) -> datetime:
    if point is Point.END:
        return span.end
    if point is Point.USUAL:
        return now if span.usual < now <= span.end else span.usual
    # Looking ahead, "Friday" said on a Friday starts next week, because today's has already begun.
    has_begun = span.is_weekly and direction is AHEAD and span.start < now
    return span.start + timedelta(7 * has_begun)


def _timestamp(text: str, now: datetime) -> Span:
    moment = read_timestamp(text)
    if moment.year not in YEARS:
        raise OverflowError
    has_clock = re.search(r"(?i):|\d ?[ap]\.?m|\d[t ]00|^\d{9}", text)
    local = moment.astimezone(now.tzinfo) if moment.tzinfo else moment
    if local.time() == time() and not has_clock:
        return _span((local.date(),) * 2, WHOLE_DAY, now)
    return _moment(moment if moment.tzinfo else _unambiguous(moment.replace(tzinfo=now.tzinfo)))


def _moment(moment: datetime) -> Span:
    return Span(moment, moment, moment, "moment")


def _in_words(words: str, now: datetime, direction: Direction) -> Span | None:
    if words in ("now", "right now", "just now"):
        return _moment(now)
    if distance := _distance(words, direction):
        length, sign, is_stretch = distance
        other = length.from_moment(now, sign)
        if not is_stretch:
            return _moment(other)
        # "The last 7 days" are whole days, and so are left to the grammar of days.
        if not _days(words, now.date(), direction) or "hour" in words:
            start, end = sorted([now, other])
            return Span(start, end, start, "hours")
    today = now.date()
    if days := _days(words, today, direction):
        if re.fullmatch(r"([01]?\d|2[0-3])\.\d\d", words):
            raise Ambiguous(f"write {words.replace('.', ':')} for the time, or {days[0]}")
        span = _span(days, WHOLE_DAY, now)
        if re.match(r"(?:the )?end\b", _bare(words)):
            return replace(span, start=span.end, precision="moment")
        return replace(span, is_weekly=_is_weekday(words))
    for rest, hours in split_hours(words):
        if not _bare(f"{rest} "):
            day = now.astimezone(hours.zone or now.tzinfo).date()
            return _nearest(day - timedelta(direction), 1, hours, now, direction)
        if (days := _days(rest, today, direction)) and days[0] == days[1]:
            return _nearest(days[0], 7 * _is_weekday(rest), hours, now, direction)
    return None


def _distance(words: str, direction: Direction) -> tuple[Duration, int, bool] | None:
    """Parse a relative time into its length, its sign, and whether it means the whole interval."""
    if not (match := re.fullmatch(_DISTANCE, words)):
        return None
    is_stretch = bool(match["trailing"]) or "next" in (match["ahead"] or "")
    length = read_duration(match["length"])
    if length is None and is_stretch:
        length = read_duration(f"1 {match['length']}")
    is_ahead = match["ahead"] or match["later"]
    is_back = match["trailing"] or match["minus"] or match["ago"]
    if length is None or (is_ahead and is_back):
        return None
    return length, 1 if is_ahead else -1 if is_back else direction, is_stretch


def _bare(words: str) -> str:
    return re.sub(_LEADING, "", words).strip()


def _is_weekday(words: str) -> bool:
    return bool(re.fullmatch(WEEKDAY_NAME, _bare(words)))


def _days(words: str, today: date, direction: Direction) -> Days | None:
    distance = _distance(words, direction)
    if distance and distance[0].is_whole_days and not distance[2]:
        return (distance[0].from_day(today, distance[1]),) * 2
    # "In 3 days ago" contradicts itself.
    is_muddled = words.startswith("in ") and words.endswith(" ago")
    return None if is_muddled else read_days(_bare(words), today, direction)


def _nearest(day: date, every: int, hours: Hours, now: datetime, direction: Direction) -> Span:
    """Return those hours on `day`, or on its nearest repeat in `direction` if it has a period.

    `every` is that period in days.
    """
    span = _span((day, day), hours, now)
    while every and (span.end < now if direction is AHEAD else span.start > now):
        day += timedelta(every * direction)
        span = _span((day, day), hours, now)
    if span.precision == "moment":
        _unambiguous(span.start)
    return span


def _span(days: Days, hours: Hours, now: datetime) -> Span:
    first, last = (datetime.combine(day, time(), hours.zone or now.tzinfo) for day in days)
    start, usual = first + hours.start, first + hours.usual
    if hours.start == hours.end < WHOLE_DAY.end or hours.start > WHOLE_DAY.end:
        return _moment(start)
    # Count back from the start of the next second, because a clock change can repeat or skip a
    # day's last hour.
    second = timedelta(seconds=1)
    end = (last + hours.end + second).astimezone(UTC) - second
    return Span(start, end, usual, "days" if hours is WHOLE_DAY else "hours")


def _unambiguous(moment: datetime) -> datetime:
    other = moment.replace(fold=1)
    # Midnight starts a day, even where the clocks change then.
    if moment.utcoffset() != other.utcoffset() and moment.time() != time():
        raise Ambiguous(
            f"the clocks change then in {moment.tzinfo}; "
            f"write {moment.isoformat()} or {other.isoformat()}"
        )
    return moment
