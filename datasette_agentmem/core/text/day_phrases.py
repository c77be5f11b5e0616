"""The grammar of days: "Friday", "Dec 20", "last week", "a week from tomorrow".

An argument must be one phrase from end to end, and recall looks for the same phrases inside a
question. All text is in lower case, and weeks start on Monday.
"""

import enum
import re
from calendar import monthrange
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from math import ceil

from .durations import COUNT, add_months, read_count, read_duration


class Direction(enum.IntEnum):
    """Whether a recurring time, such as Friday, means the last one or the next one."""

    BACK = -1
    AHEAD = 1


BACK, AHEAD = Direction.BACK, Direction.AHEAD

#: The first and last days of a span.
Days = tuple[date, date]
Found = dict[str, str]


class Ambiguous(ValueError):
    """A time has two readings. The message says how to write each of them."""


@dataclass(frozen=True)
class Phrase:
    pattern: str
    #: The days that a match names. A date with no year has a reading for each of ten years.
    read: Callable[[Found, date, Direction], list[Days]]


MONTH_NAMES = (
    "january february march april may june july august september october november december"
).split()
_WEEKDAYS = "mon tue wed thu fri sat sun".split()
_STEPS = {"last": -1, "past": -1, "previous": -1, "this": 0, "next": 1, "coming": 0}
#: A date this close to today may be read in the other direction, if its weekday says so.
_NEAR_DAYS = 31

MONTH_NAME = "(?P<month>" + "|".join(f"{m[:3]}(?:{m[3:]})?" for m in MONTH_NAMES) + r"|sept)\b\.?"
DAY_NUMBER = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
YEAR_NUMBER = r"(?P<year>(?:19|20|21)\d\d)\b"
WEEKDAY_NAME = r"(?P<name>(?:mon|tues?|wed(?:nes|s)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?)\b\.?"
_UNIT = "(?P<unit>day|week|fortnight|month|quarter|year)"
_WHICH = r"(?:(?:this (?=past|coming))?(?P<which>last|past|previous|this|next|coming)[ -])?"


def read_days(text: str, today: date, direction: Direction) -> Days | None:
    """The days that the whole of a text names."""
    text = text.removeprefix("the ") if not text.startswith("the last ") else text
    for phrase in _PHRASES:
        if match := re.fullmatch(phrase.pattern, text):
            readings = phrase.read(match.groupdict(), today, direction)
            if readings:
                return next((one for one in readings if _lies(one, today, direction)), readings[0])
    return None


def check_weekday(name: str, day: date) -> None:
    if off := (_WEEKDAYS.index(name[:3]) - day.weekday() + 3) % 7 - 3:
        other = day + timedelta(off)
        raise Ambiguous(f"{day} is a {day:%A}; write {day}, or {other} for the {other:%A}")


def _lies(days: Days, today: date, direction: Direction) -> bool:
    return days[1] >= today if direction is AHEAD else days[0] <= today


def _only(day: date) -> list[Days]:
    return [(day, day)]


def _calendar(found: Found, today: date, direction: Direction) -> list[Days]:
    month = found.get("month")
    if not month:
        return [(date(int(found["year"]), 1, 1), date(int(found["year"]), 12, 31))]
    number = int(month) if month.isdigit() else [m[:3] for m in MONTH_NAMES].index(month[:3]) + 1
    if not 1 <= number <= 12:
        return []
    step = _STEPS.get(found.get("which", ""), 0)
    way = step or direction
    spans = []
    for year in (
        [int(found["year"])] if found.get("year") else range(today.year, today.year + 10 * way, way)
    ):
        last = monthrange(year, number)[1]
        if not found.get("day"):
            spans.append((date(year, number, 1), date(year, number, last)))
        elif 1 <= int(found["day"]) <= last:
            spans += _only(date(year, number, int(found["day"])))
    # "Last June", said in June, means June of the year before.
    return [span for span in spans if not step or not _lies(span, today, Direction(-step))]


def _numeric(found: Found, today: date, direction: Direction) -> list[Days]:
    """Read a numeric date. With dots the day comes first, but with slashes it is ambiguous."""
    orders = [("first", "second"), ("second", "first")][: 1 if found["mark"] == "." else 2]
    days = []
    for day, month in orders:
        readings = _calendar(found | {"day": found[day], "month": found[month]}, today, direction)
        days += [one for one in readings if found["year"] or _lies(one, today, direction)][:1]
    if len(set(days)) > 1:
        raise Ambiguous(f"write {days[0][0]} or {days[1][0]}")
    return days


def _day_of_month(found: Found, today: date, direction: Direction) -> list[Days]:
    steps = [_STEPS[found["which"]]] if found["which"] else range(0, 3 * direction, direction)
    months = (add_months(today.replace(day=31, month=1), today.month - 1 + n) for n in steps)
    day = int(found["day"])
    return [(end.replace(day=day),) * 2 for end in months if 1 <= day <= end.day]


def _named_day(found: Found, today: date, direction: Direction) -> list[Days]:
    name = found["name"]
    step = 1 if re.search("tom|tm", name) else -1 if re.search("yesterday|last", name) else 0
    return _only(today + timedelta(step * (2 if name.startswith("day ") else 1)))


def _weekday(found: Found, today: date, direction: Direction) -> list[Days]:
    which, offset = found["which"], _WEEKDAYS.index(found["name"][:3]) - today.weekday()
    if which == "this" and direction is BACK:
        return _only(today + timedelta(offset))
    step = _STEPS.get(which, 0)
    way = step or (AHEAD if which else direction)
    return _only(today + timedelta(way * (way * offset % 7 or 7 * abs(step))))


def _weekday_of_week(found: Found, today: date, direction: Direction) -> list[Days]:
    monday, _ = _whole("week", _STEPS[found["which"]], today)
    return _only(monday + timedelta(_WEEKDAYS.index(found["name"][:3])))


def _weekday_and_date(found: Found, today: date, direction: Direction) -> list[Days]:
    days = read_days(found["rest"], today, direction)
    if not days or days[0] != days[1]:
        return []
    other, _ = read_days(found["rest"], today, Direction(-direction)) or days
    is_near = abs((other - today).days) <= _NEAR_DAYS
    if is_near and _WEEKDAYS[days[0].weekday()] != found["name"][:3] == _WEEKDAYS[other.weekday()]:
        return _only(other)
    check_weekday(found["name"], days[0])
    return [days]


def _weekend(found: Found, today: date, direction: Direction) -> list[Days]:
    step, is_now = _STEPS.get(found["which"], 0), today.weekday() >= 5
    if step > 0:
        weeks = int(is_now)
    else:
        weeks = -(step < 0 or (direction is BACK and not is_now and found["which"] != "coming"))
    _, sunday = _whole("week", weeks, today)
    return [(sunday - timedelta(1), sunday)]


def _whole(unit: str, count: int, today: date) -> Days:
    """The whole day, week, month, quarter or year that is `count` after the present one."""
    if unit == "day":
        return (today + timedelta(count),) * 2
    if unit in ("week", "fortnight"):
        weeks = 1 if unit == "week" else 2
        monday = today + timedelta(7 * weeks * count - today.weekday())
        return monday, monday + timedelta(7 * weeks - 1)
    months = {"month": 1, "quarter": 3, "year": 12}[unit]
    first = add_months(today.replace(day=1), months * count - (today.month - 1) % months)
    return first, add_months(first, months) - timedelta(1)


def _this_or_last(found: Found, today: date, direction: Direction) -> list[Days]:
    return [_whole(found["unit"], _STEPS[found["which"]], today)]


def _one_further(found: Found, today: date, direction: Direction) -> list[Days]:
    """As in "the week after next" and "the Monday before last"."""
    way = AHEAD if found["way"] == "after next" else BACK
    which = f"{found['way'].split()[1]} {found['rest']}"
    nearer = read_days(which, today, way)
    further = nearer and read_days(which, nearer[way is AHEAD], way)
    return [further] if further else []


def _ago(found: Found, today: date, direction: Direction) -> list[Days]:
    return [_whole(found["unit"], -read_count(found["count"]), today)]


def _up_to(found: Found, today: date, way: Direction) -> date:
    length = read_duration(f"{found['count'] or 1} {found['unit']}")
    assert length is not None
    return add_months(today, way * length.months) + way * timedelta(ceil(length.seconds / 86400))


def _trailing(found: Found, today: date, direction: Direction) -> list[Days]:
    return [(_up_to(found, today, BACK), today)]


def _coming(found: Found, today: date, direction: Direction) -> list[Days]:
    return [(today, _up_to(found, today, AHEAD))]


def _working_days(found: Found, today: date, direction: Direction) -> list[Days]:
    way = -1 if found["ago"] else 1
    weeks, rest = divmod(read_count(found["count"] or "1") - 1, 5)
    days = (today + way * timedelta(7 * weeks + n) for n in range(1, 8))
    return _only([day for day in days if day.weekday() < 5][rest])


def _offset(found: Found, today: date, direction: Direction) -> list[Days]:
    length = read_duration(re.sub("^(?=day$|week$)", "a ", found["length"]))
    days = length and read_days(found["rest"], today, direction)
    if not length or not length.is_whole_days or not days:
        return []
    sign = -1 if found["way"] in ("before", "ago") else 1
    return _only(length.from_day(days[sign > 0], sign))


def _edge(found: Found, today: date, direction: Direction) -> list[Days]:
    rest = re.sub(f"^(?={_UNIT}$)", "this ", found["rest"])
    if not (days := read_days(rest, today, direction)):
        return []
    first, last = days
    if found["edge"].startswith("mid"):
        return _only(first + timedelta(14) if 27 <= (last - first).days <= 30 else _middle(days))
    if found["edge"] not in ("end", "last day"):
        return _only(first)
    # A deadline at "the end of the week" means Friday.
    friday = last - timedelta(2)
    return _only(
        friday if rest.endswith("week") and direction is AHEAD and friday >= today else last
    )


def _middle(days: Days) -> date:
    first, last = days
    return first + timedelta(2 if (last - first).days == 6 else (last - first).days // 2)


ISO_DAY = Phrase(rf"{YEAR_NUMBER}-(?P<month>\d\d)-(?P<day>\d\d)", _calendar)
DAY_MONTH = Phrase(rf"{DAY_NUMBER} (?:of )?{MONTH_NAME}(?:,? ?{YEAR_NUMBER})?", _calendar)
MONTH_DAY = Phrase(rf"{MONTH_NAME} (?:the )?{DAY_NUMBER}(?:,? ?{YEAR_NUMBER})?", _calendar)
MONTH_YEAR = Phrase(rf"{MONTH_NAME},? (?:of )?{YEAR_NUMBER}", _calendar)
MONTH = Phrase(rf"{_WHICH}{MONTH_NAME}", _calendar)
YEAR = Phrase(YEAR_NUMBER, _calendar)
NAMED_DAY = Phrase(
    r"(?P<name>(?:day before )?yesterday|last night|today|this (?:morning|afternoon|evening)"
    r"|(?:day after )?(?:tomorrow|tmrw?)|tonight)\b",
    _named_day,
)
WEEKDAY = Phrase(rf"{_WHICH}{WEEKDAY_NAME}", _weekday)
WEEKDAY_OF_WEEK = Phrase(
    rf"{WEEKDAY_NAME} (?:of )?(?P<which>last|this|next) week\b", _weekday_of_week
)
WEEKEND = Phrase(rf"{_WHICH}weekend\b", _weekend)
AGO = Phrase(rf"(?P<count>{COUNT}) {_UNIT}s? ago\b", _ago)
_SOME_UNITS = rf"(?:(?P<count>{COUNT}) )?(?P<unit>hour|day|week|fortnight|month|year)s?\b"
#: "Last week" is the previous calendar week, but "the last week" and "the past week" end today.
TRAILING = Phrase(rf"(?:the last|past|(?:last|previous)(?= (?:{COUNT}) )) {_SOME_UNITS}", _trailing)
COMING = Phrase(rf"(?:next|coming)(?= (?:{COUNT}) ) {_SOME_UNITS}", _coming)
WHOLE_UNIT = Phrase(rf"(?P<which>this|last|previous|next) {_UNIT}\b", _this_or_last)

_PHRASES = (
    NAMED_DAY,
    WEEKDAY,
    ISO_DAY,
    DAY_MONTH,
    MONTH_DAY,
    MONTH_YEAR,
    MONTH,
    YEAR,
    WEEKEND,
    TRAILING,
    COMING,
    WHOLE_UNIT,
    WEEKDAY_OF_WEEK,
    Phrase(rf"(?P<which>last|this|next) week (?:on )?{WEEKDAY_NAME}", _weekday_of_week),
    Phrase(rf"{YEAR_NUMBER}-(?P<month>\d\d)", _calendar),
    Phrase(
        rf"(?P<first>\d\d?)(?P<mark>[/.])(?P<second>\d\d?)(?:(?P=mark){YEAR_NUMBER}|\.)?", _numeric
    ),
    Phrase(
        r"(?P<day>\d\d?)(?:st|nd|rd|th)(?: of (?:the|(?P<which>last|this|next)) month)?",
        _day_of_month,
    ),
    Phrase(rf"(?:this |next )?{WEEKDAY_NAME} (?P<rest>.*\d.*)", _weekday_and_date),
    Phrase(r"(?P<rest>\w+) (?P<way>after next|before last)", _one_further),
    Phrase(rf"(?:next|(?P<count>{COUNT})) (?:business|working) days?(?P<ago> ago)?", _working_days),
    Phrase(
        r"(?:the )?(?P<edge>start|beginning|first day|middle|mid|end|last day)(?: of |[ -])"
        r"(?:the )?(?P<rest>.+)",
        _edge,
    ),
    Phrase(
        r"(?P<length>.+?) (?:(?P<way>from|after|before|ago|on) |(?=today|tomorrow))(?P<rest>.+)",
        _offset,
    ),
    AGO,
)
