"""Finding the days that a question names: "last Tuesday", "in May 2023", "two weeks ago"."""

import re
from calendar import monthrange
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from math import ceil

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NAMES = _MONTHS.split()
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_COUNTS = "one two three four five six seven eight nine ten eleven twelve".split()

_MONTH = "(?P<month>" + "|".join(f"{m[:3]}(?:{m[3:]})?" for m in _MONTH_NAMES) + r"|sept)\b\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20|21)\d\d)\b"
_UNIT = "(?P<unit>day|week|month|year)"

Days = tuple[date, date]


@dataclass(frozen=True)
class Period:
    #: First and last days. A date given with no year has a span in each recent year.
    spans: tuple[Days, ...]
    #: The words that named it.
    words: str


def find_period(question: str, today: date) -> Period | None:
    """The first period named in a lower-case question."""
    if between := re.search(r"\b(?:between|from) (.{3,30}?) (?:and|to|until) (.{3,30})", question):
        first, last = (
            _named(f"on {part}", today) or _named(f"in {part}", today) for part in between.groups()
        )
        if first and last:
            start = next((span[0] for span in first.spans if span[0] <= last.spans[0][1]), today)
            return Period(((start, last.spans[0][1]),), f"between {first.words} {last.words}")
    if (since := re.search(r"\bsince (.{3,30})", question)) and (
        period := _named(f"on {since[1]}", today) or _named(f"in {since[1]}", today)
    ):
        start = next((span[0] for span in period.spans if span[0] <= today), today)
        return Period(((start, today),), f"since {period.words}")
    return _named(question, today)


def _named(question: str, today: date) -> Period | None:
    for pattern, read in _READERS:
        if match := pattern.search(question):
            try:
                if spans := read(match.groupdict(), today):
                    return Period(tuple(spans), match.groupdict().get("words") or match[0])
            except (ValueError, OverflowError):
                continue
    return None


def _calendar(found: dict[str, str], today: date) -> list[Days]:
    month = found.get("month")
    if not month:
        return [(date(int(found["year"]), 1, 1), date(int(found["year"]), 12, 31))]
    number = int(month) if month.isdigit() else [m[:3] for m in _MONTH_NAMES].index(month[:3]) + 1
    spans = []
    for year in (
        [int(found["year"])] if found.get("year") else range(today.year, today.year - 10, -1)
    ):
        last = monthrange(year, number)[1]
        if not found.get("day"):
            spans.append((date(year, number, 1), date(year, number, last)))
        elif 1 <= int(found["day"]) <= last:
            spans.append((date(year, number, int(found["day"])),) * 2)
    # "Last June", said in June, is the one before.
    return [span for span in spans if found.get("which") != "last" or span[1] < today]


def _named_day(found: dict[str, str], today: date) -> list[Days]:
    name = found["name"]
    back = 2 if "before" in name else 1 if name in ("yesterday", "last night") else 0
    return [(today - timedelta(back),) * 2]


def _weekday(found: dict[str, str], today: date) -> list[Days]:
    back = (today.weekday() - _WEEKDAYS.index(found["name"])) % 7
    if found.get("which") in ("last", "this past"):
        back = back or 7
    return [(today - timedelta(back),) * 2]


def _weekend(found: dict[str, str], today: date) -> list[Days]:
    sunday = today - timedelta(today.weekday() + 1)
    if found["which"] != "last" and today.weekday() >= 5:
        sunday += timedelta(7)
    return [(sunday - timedelta(1), sunday)]


def _units_back(unit: str, count: int, today: date) -> Days:
    """The whole day, week, month or year that is `count` before the present one."""
    if unit == "day":
        return (today - timedelta(count),) * 2
    if unit == "week":
        monday = today - timedelta(today.weekday() + 7 * count)
        return monday, monday + timedelta(6)
    if unit == "year":
        return date(today.year - count, 1, 1), date(today.year - count, 12, 31)
    year, month = divmod(today.year * 12 + today.month - 1 - count, 12)
    return date(year, month + 1, 1), date(year, month + 1, monthrange(year, month + 1)[1])


def _count(text: str | None) -> int:
    if text and text.isdigit():
        return int(text)
    return (
        _COUNTS.index(text) + 1
        if text in _COUNTS
        else {"few": 3, "couple of": 2}.get(text or "", 1)
    )


def _ago(found: dict[str, str], today: date) -> list[Days]:
    return [_units_back(found["unit"], _count(found["count"]), today)]


def _this_or_last(found: dict[str, str], today: date) -> list[Days]:
    return [_units_back(found["unit"], int(found["which"] == "last"), today)]


def _trailing(found: dict[str, str], today: date) -> list[Days]:
    days = {"hour": 1 / 24, "day": 1, "week": 7, "month": 31, "year": 366}[found["unit"]]
    return [(today - timedelta(ceil(days * _count(found["count"]))), today)]


def _lately(found: dict[str, str], today: date) -> list[Days]:
    return [(today - timedelta(14), today)]


_COUNT = rf"(?P<count>\d{{1,3}}|a|few|couple of|{'|'.join(_COUNTS)})"
_READERS: list[tuple[re.Pattern[str], Callable[[dict[str, str], date], list[Days]]]] = [
    (re.compile(rf"\b{pattern}"), read)
    for pattern, read in [
        (rf"{_YEAR}-(?P<month>\d\d)-(?P<day>\d\d)", _calendar),
        (rf"{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?", _calendar),
        (rf"{_MONTH} (?:the )?{_DAY}(?:,? ?{_YEAR})?", _calendar),
        (rf"{_MONTH},? (?:of )?{_YEAR}", _calendar),
        # On their own, "may" and "march" are usually not months.
        (rf"(?P<which>in|during|of|last|this|early|late|mid)[ -]{_MONTH}", _calendar),
        (r"(?P<name>(?:day before )?yesterday|last night|today|this morning)\b", _named_day),
        (rf"(?P<which>last|this past|this|on) (?P<name>{'|'.join(_WEEKDAYS)})\b", _weekday),
        (r"(?P<which>last|this|the) weekend\b", _weekend),
        (rf"{_COUNT} {_UNIT}s? ago\b", _ago),
        (rf"(?:the last|past) (?:{_COUNT} )?{_UNIT}s?\b", _trailing),
        (rf"(?:last|past) {_COUNT} (?P<unit>hour|day|week|month|year)s\b", _trailing),
        (rf"(?P<which>this|last) {_UNIT}\b", _this_or_last),
        (rf"(?:in|during|of|summer|winter|spring|autumn|fall) {_YEAR}", _calendar),
        # These two name a time only in a question about the past.
        (rf"(?:did|happened)\b.*?\b(?P<words>(?P<name>{'|'.join(_WEEKDAYS)}))\b", _weekday),
        (r"happen.*?\b(?P<words>recently|lately)\b", _lately),
    ]
]
