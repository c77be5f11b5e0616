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

_TO = r"(?:to|until|till|through)\b|\.\.|[-–—/]"
_JOIN = rf" ?(?P<join>{_TO}|and|or|&) ?"
_OTHER_DAY = r"(?P<other>\d\d?)(?:st|nd|rd|th)?\b"
_NO_MONTH = f"(?! (?:{'|'.join(name[:3] for name in _MONTH_NAMES)}))"
_OF_YEAR = r"(?P<of>,? (?:19|20|21)\d\d\b)?"
#: Two days that share a month, each with the same written out.
_SHORTHANDS = [
    (re.compile(rf"(?<![\w-]){pattern}"), whole)
    for pattern, whole in [
        (
            rf"{_YEAR}-(?P<month>\d\d)-(?P<day>\d\d){_JOIN}(?P<other>\d\d-\d\d)\b",
            r"\g<year>-\g<month>-\g<day> \g<join> \g<year>-\g<other>",
        ),
        (
            rf"(?P<month>\d{{4}}-\d\d)-(?P<day>\d\d){_JOIN}(?P<other>\d\d)\b",
            r"\g<month>-\g<day> \g<join> \g<month>-\g<other>",
        ),
        (
            rf"{_DAY}{_JOIN}(?:the )?{_OTHER_DAY} (?:of )?{_MONTH}{_OF_YEAR}",
            r"\g<day> \g<month>\g<of> \g<join> \g<other> \g<month>\g<of>",
        ),
        (
            rf"{_MONTH} {_DAY}{_JOIN}{_OTHER_DAY}{_NO_MONTH}{_OF_YEAR}",
            r"\g<day> \g<month>\g<of> \g<join> \g<other> \g<month>\g<of>",
        ),
    ]
]

#: Every period has one of these in it. Most questions have none, and need no closer look.
_ANY_TIME = re.compile(
    rf"\d|day|night|morning|tomorrow|week|month|year|hour|recently|lately|\b{_MONTH}"
)

Days = tuple[date, date]


@dataclass(frozen=True)
class Period:
    #: The first and last days of each stretch. With no year, each recent one is a reading.
    readings: tuple[tuple[Days, ...], ...]
    #: The words that named it.
    words: str

    @property
    def spans(self) -> list[Days]:
        return [reading[0] for reading in self.readings]


def find_period(question: str, today: date) -> Period | None:
    """The first period named in a lower-case question, with those that are joined on to it."""
    if not _ANY_TIME.search(question):
        return None
    shorthand = ""
    for pattern, whole in _SHORTHANDS:
        if match := pattern.search(question):
            question, shorthand = pattern.sub(whole, question, count=1), f" {match[0]}"
            break
    period = _compound(question, today)
    return period and Period(period.readings, period.words + shorthand)


def _compound(question: str, today: date) -> Period | None:
    if between := re.search(
        rf"\b(?:between|from) (.{{3,30}}?) (?:and|{_TO}) (.{{3,30}})", question
    ):
        first, last = (_bare(part, today) for part in between.groups())
        if first and last:
            return _range(first, last)
    if (since := re.search(r"\bsince (.{3,30})", question)) and (period := _bare(since[1], today)):
        start = next((span[0] for span in period.spans if span[0] <= today), today)
        return Period((((start, today),),), f"since {period.words}")
    period = _named(question, today)
    rest = question.partition(period.words)[2] if period else ""
    while period and (joined := re.match(rf" ?(?:(?P<to>{_TO})|, and |,|and |or |&) ?", rest)):
        rest = rest[joined.end() :]
        other = _bare(rest[:30], today)
        said = re.sub("^(on|in) ", "", other.words) if other else ""
        if not other or not re.match(rf"(on |in |the )?{re.escape(said)}", rest):
            break
        rest = rest.partition(said)[2]
        period = _range(period, other) if joined["to"] else _union(period, other)
    return period


def _bare(words: str, today: date) -> Period | None:
    """A period that follows another's preposition."""
    return _named(f"on {words}", today) or _named(f"in {words}", today)


def _range(first: Period, last: Period) -> Period:
    readings = []
    # With no year, each end is read in every recent one.
    for _, end in last.spans:
        start = next((start for start, _ in first.spans if start <= end), first.spans[0][0])
        # Weekdays look back, so "Friday to Monday" and "Monday to Friday" may come reversed.
        readings.append(((start if start <= end else start - timedelta(7), end),))
    return Period(tuple(readings[: len(first.spans)]), f"between {first.words} {last.words}")


def _union(first: Period, other: Period) -> Period:
    both = zip(first.readings, other.readings, strict=False)
    return Period(tuple(one + two for one, two in both), f"{first.words} {other.words}")


def _named(question: str, today: date) -> Period | None:
    for pattern, read in _READERS:
        if match := pattern.search(question):
            try:
                if spans := read(match.groupdict(), today):
                    return Period(
                        tuple((span,) for span in spans), match.groupdict().get("words") or match[0]
                    )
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
    step = 1 if "tomorrow" in name else -1 if "yesterday" in name or "last" in name else 0
    return [(today + timedelta(step * (2 if name.startswith("day ") else 1)),) * 2]


def _weekday(found: dict[str, str], today: date) -> list[Days]:
    back = (today.weekday() - _WEEKDAYS.index(found["name"])) % 7
    if found.get("which") in ("last", "this past"):
        back = back or 7
    return [(today - timedelta(back),) * 2]


def _coming_weekday(found: dict[str, str], today: date) -> list[Days]:
    ahead = (_WEEKDAYS.index(found["name"]) - today.weekday()) % 7
    if found.get("which") == "next":
        ahead = ahead or 7
    return [(today + timedelta(ahead),) * 2]


def _coming_weekend(found: dict[str, str], today: date) -> list[Days]:
    is_skipped = found["which"] == "next" and today.weekday() >= 5
    sunday = today + timedelta(6 - today.weekday() + 7 * is_skipped)
    return [(sunday - timedelta(1), sunday)]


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
    return [_units_back(found["unit"], {"last": 1, "this": 0, "next": -1}[found["which"]], today)]


def _trailing(found: dict[str, str], today: date) -> list[Days]:
    days = {"hour": 1 / 24, "day": 1, "week": 7, "month": 31, "year": 366}[found["unit"]]
    return [(today - timedelta(ceil(days * _count(found["count"]))), today)]


def _coming(found: dict[str, str], today: date) -> list[Days]:
    ((start, _),) = _trailing(found, today)
    return [(today, today + (today - start))]


def _lately(found: dict[str, str], today: date) -> list[Days]:
    return [(today - timedelta(14), today)]


_COUNT = rf"(?P<count>\d{{1,3}}|a|few|couple of|{'|'.join(_COUNTS)})"
_WEEKDAY = rf"(?P<name>{'|'.join(_WEEKDAYS)})\b"
#: A weekday is the last one, unless the question is in the present or the future.
_AHEAD = (
    r"^(?!.*\b(?:did|was|were|had|happened)\b)"
    r"(?=.*\b(?:due|upcoming|scheduled|planned|what(?:'s| is) on|(?:do|am|are|will) (?:i|we))\b)"
    r".*?\b"
)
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
        (r"(?P<name>(?:day after )?tomorrow|tonight)\b", _named_day),
        (rf"(?P<which>next|this coming) {_WEEKDAY}", _coming_weekday),
        (rf"{_AHEAD}(?P<words>(?<!last )(?<!past ){_WEEKDAY})", _coming_weekday),
        (r"(?P<which>next) weekend\b", _coming_weekend),
        (rf"{_AHEAD}(?P<words>(?P<which>this|the) weekend)\b", _coming_weekend),
        (rf"(?:next|coming) {_COUNT} {_UNIT}s\b", _coming),
        (rf"(?P<which>last|this past|this|on) {_WEEKDAY}", _weekday),
        (r"(?P<which>last|this|the) weekend\b", _weekend),
        (rf"{_COUNT} {_UNIT}s? ago\b", _ago),
        (rf"(?:the last|past) (?:{_COUNT} )?{_UNIT}s?\b", _trailing),
        (rf"(?:last|past) {_COUNT} (?P<unit>hour|day|week|month|year)s\b", _trailing),
        (rf"(?P<which>this|last|next) {_UNIT}\b", _this_or_last),
        (rf"(?:in|during|of|summer|winter|spring|autumn|fall) {_YEAR}", _calendar),
        # These two name a time only in a question about the past.
        (rf"(?:did|happened)\b.*?\b(?P<words>{_WEEKDAY})", _weekday),
        (r"happen.*?\b(?P<words>recently|lately)\b", _lately),
    ]
]
