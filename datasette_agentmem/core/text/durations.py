"""Lengths of time in words: "3 days", "half an hour", "a fortnight", "1h30m"."""

import re
from calendar import monthrange
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

_ONES = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
).split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_NUMBERS = (
    {"a": 1, "an": 1, "couple": 2, "few": 3}
    | {word: number for number, word in enumerate(_ONES, 1)}
    | {word: 10 * number for number, word in enumerate(_TENS, 2)}
)
COUNT = (
    rf"\d{{1,6}}|(?:a )?(?:few|couple(?: of)?)|an?|"
    rf"(?:{'|'.join(_TENS)})(?:[ -](?:{'|'.join(_ONES[:9])}))?|{'|'.join(reversed(_ONES))}"
)

#: Each unit's spellings, with its seconds and months.
_UNITS = {
    "seconds?|secs?|s": (1, 0),
    "minutes?|mins?|m": (60, 0),
    "hours?|hrs?|h": (3600, 0),
    "days?|d": (86400, 0),
    "weeks?|wks?|w": (7 * 86400, 0),
    "fortnights?": (14 * 86400, 0),
    "months?|mos?": (0, 1),
    "quarters?": (0, 3),
    "years?|yrs?|y": (0, 12),
}
_UNIT = "|".join(f"(?P<unit{n}>{spellings})" for n, spellings in enumerate(_UNITS))
_PART = (
    rf"(?:(?P<digits>\d{{1,6}}(?:\.\d+)?) ?|(?P<half>half(?: an?)?|a half) |(?P<count>{COUNT}) )"
    rf"(?P<before>and a half )?(?:{_UNIT})(?![a-z])(?P<after> and a half)?(?:,? and |,? |)"
)


@dataclass(frozen=True)
class Duration:
    seconds: float = 0
    months: int = 0

    @property
    def is_whole_days(self) -> bool:
        return self.seconds % 86400 == 0

    def from_day(self, day: date, sign: int) -> date:
        return add_months(day, sign * self.months) + timedelta(seconds=sign * self.seconds)

    def from_moment(self, moment: datetime, sign: int) -> datetime:
        """Shift a moment. Months keep the local clock time, and smaller units are elapsed time."""
        if self.months:
            moment = datetime.combine(add_months(moment, sign * self.months), moment.timetz())
        return moment.astimezone(UTC) + timedelta(seconds=sign * self.seconds)


def read_count(words: str) -> int:
    if words.isdigit():
        return int(words)
    return sum(_NUMBERS.get(word, 0) for word in re.split("[ -]", words.removeprefix("a ")))


def read_duration(text: str) -> Duration | None:
    """The length of time that the whole of a lower-case text names."""
    seconds = months = 0.0
    at = 0
    while match := re.compile(_PART).match(text, at):
        count = 0.5 if match["half"] else float(match["digits"] or read_count(match["count"]))
        count += 0.5 * bool(match["before"] or match["after"])
        unit = next(size for n, size in enumerate(_UNITS.values()) if match[f"unit{n}"])
        seconds, months, at = seconds + count * unit[0], months + count * unit[1], match.end()
    if not text or at < len(text):
        return None
    return Duration(seconds + round(months % 1 * 30) * 86400, int(months))


def add_months(day: date, count: int) -> date:
    """The same day of another month, or the last day of a month that is too short."""
    year, month = divmod(day.year * 12 + day.month - 1 + count, 12)
    if not date.min.year <= year <= date.max.year:
        raise OverflowError
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))
