"""Parsing recurrence rules, from plain English or an RRULE, and finding their occurrences.

All times here are naive local times, so a series keeps its hour across daylight saving changes.
"""

import re
from collections.abc import Iterator
from datetime import datetime, time, tzinfo
from itertools import islice, takewhile

from ..core.text.times import YEARS
from ..core.text.times_of_day import time_of_day
from ..formats.recurrence import can_be_followed

#: An RRULE's parts by name.
Rule = dict[str, str]

MAX_COUNT = 10_000
STOP_WORDS = ("", "never", "none", "no", "off", "stop", "once")

_EXAMPLES = (
    "Write it like daily, weekdays, every 2 weeks, every Monday and Thursday at 9am, monthly, "
    "the last Friday of every month, or as an RRULE such as FREQ=WEEKLY;BYDAY=TU"
)
_STAMP = "%Y%m%dT%H%M%S"
_PARTS = """
    FREQ INTERVAL COUNT UNTIL WKST BYSETPOS BYMONTH BYMONTHDAY BYYEARDAY BYWEEKNO BYDAY BYHOUR
    BYMINUTE BYSECOND
""".split()
_UNITS = {
    "hour": ("HOURLY", 1),
    "day": ("DAILY", 1),
    "week": ("WEEKLY", 1),
    "fortnight": ("WEEKLY", 2),
    "month": ("MONTHLY", 1),
    "quarter": ("MONTHLY", 3),
    "year": ("YEARLY", 1),
}
_ADVERBS = {f"{unit}ly": unit for unit in _UNITS} | {"daily": "day", "annually": "year"}
_NUMBERS = "one two three four five six seven eight nine ten eleven twelve".split()
_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "fifth": 5, "last": -1}
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_DAY_SETS = {"weekday": "MO,TU,WE,TH,FR", "workday": "MO,TU,WE,TH,FR", "weekend": "SA,SU"}
_FILLER = {"every", "each", "on", "the", "of", "and", "a", "once", "per", "repeat", "repeats"}
_PARTS_OF_DAY = r"(morning|afternoon|evening|night)"


def read_rule(text: str) -> Rule:
    """Parse a recurrence rule. Raise ValueError with a message that says what to write instead."""
    rule = _from_rrule(text) if "=" in text else _from_words(text.lower())
    _check(rule, text)
    return rule


def write_rule(rule: Rule) -> str:
    return ";".join(f"{name}={rule[name]}" for name in _PARTS if name in rule)


def clock_of(rule: Rule) -> time | None:
    """Return the rule's time of day, or None unless it has exactly one."""
    if not rule.get("BYHOUR", "").isdecimal() or rule["FREQ"] == "HOURLY":
        return None
    return time(int(rule["BYHOUR"]), int(rule.get("BYMINUTE", 0)), int(rule.get("BYSECOND", 0)))


def anchored(rule: Rule, start: datetime, zone: tzinfo) -> Rule:
    """Return the rule with the parts that it would inherit from `start` made explicit.

    Any later occurrence can then be used as the start, and gives the same series. A day of the
    month that a shorter month lacks becomes that month's last day.
    """
    rule = dict(rule)
    names_days = rule.keys() & {"BYDAY", "BYYEARDAY", "BYWEEKNO", "BYSETPOS"}
    if rule["FREQ"] in ("MONTHLY", "YEARLY") and not names_days:
        if rule["FREQ"] == "YEARLY" and "BYMONTHDAY" not in rule:
            rule.setdefault("BYMONTH", str(start.month))
        day = rule.setdefault("BYMONTHDAY", str(start.day))
        in_one_month = rule["FREQ"] == "MONTHLY" or rule.get("BYMONTH", "").isdecimal()
        if day in ("29", "30", "31") and in_one_month and "," not in rule.get("BYHOUR", ""):
            rule |= {"BYMONTHDAY": ",".join(map(str, range(28, int(day) + 1))), "BYSETPOS": "-1"}
    if "BYHOUR" in rule and rule["FREQ"] != "HOURLY":
        rule = {"BYMINUTE": "0", "BYSECOND": "0"} | rule
    if not _gives_times(rule, start):
        raise ValueError("the rule matches no date; check its days and months")
    if (until := rule.get("UNTIL", "")).endswith("Z"):
        rule["UNTIL"] = datetime.fromisoformat(until).astimezone(zone).strftime(_STAMP)
    elif len(until) == len("20260301"):
        rule["UNTIL"] += "T235959"
    if count := rule.pop("COUNT", None):
        *_, last = start, *islice(times_after(rule, start, start), int(count) - 1)
        rule["UNTIL"] = last.strftime(_STAMP)
    return rule


def times_after(rule: Rule, start: datetime, after: datetime) -> Iterator[datetime]:
    """Return the occurrences of a rule that are later than `after`."""
    from dateutil.rrule import rrulestr

    times = takewhile(lambda one: one.year in YEARS, rrulestr(write_rule(rule), dtstart=start))
    return (one for one in times if one > after)


def _gives_times(rule: Rule, start: datetime) -> bool:
    as_days = rule | {"FREQ": "DAILY", "INTERVAL": "1"} if rule["FREQ"] == "HOURLY" else rule
    return can_be_followed(write_rule(as_days), start)


def _from_rrule(text: str) -> Rule:
    body = text.upper().strip().removeprefix("RRULE:")
    pairs = [part.strip().partition("=") for part in body.split(";") if part.strip()]
    if unknown := [name for name, _, _ in pairs if name not in _PARTS]:
        raise ValueError(
            f"{unknown[0][:40]} is not a part of an RRULE; give the rule alone, and its first time "
            "as due_at or remind_at"
        )
    return {name: value for name, _, value in pairs}


def _check(rule: Rule, text: str) -> None:
    from dateutil.rrule import rrulestr

    is_dense = "," in rule.get("BYMINUTE", "") + rule.get("BYSECOND", "")
    if rule.get("FREQ") in ("MINUTELY", "SECONDLY") or is_dense:
        raise ValueError("a task repeats at most once an hour")
    # An hourly rule that both skips and filters may never match, and dateutil would search until
    # the year 9999.
    skips = rule.get("INTERVAL", "1") != "1" or "BYSETPOS" in rule
    is_narrowed = any(name.startswith("BY") and name != "BYMINUTE" for name in rule)
    if rule.get("FREQ") == "HOURLY" and skips and is_narrowed:
        raise ValueError("name the hours instead, as in FREQ=DAILY;BYHOUR=9,13,17")
    for name in ("INTERVAL", "COUNT"):
        if not (rule.get(name, "1").isdecimal() and 1 <= int(rule.get(name, 1)) <= MAX_COUNT):
            raise ValueError(f"its {name.lower()} must be a whole number from 1 to {MAX_COUNT:,}")
    try:
        if "UNTIL" in rule:
            rule["UNTIL"] = re.sub("[-:]", "", rule["UNTIL"])
            datetime.strptime(f"{rule['UNTIL'].rstrip('Z')}T000000"[:15], _STAMP)
        endless = {name: rule[name] for name in rule.keys() - {"UNTIL"}}
        rrulestr(write_rule(endless), dtstart=datetime(2000, 1, 1))
    except (ValueError, TypeError, KeyError, IndexError):
        raise ValueError(f"{text[:80]!r} is not a valid RRULE. {_EXAMPLES}") from None


def _from_words(text: str) -> Rule:
    if found := re.search(r"\bbi-?(week|month)ly\b", text):
        raise ValueError(
            f"{found[0]} can mean every 2 {found[1]}s or twice a {found[1]}; write "
            f"'every 2 {found[1]}s', or name the days"
        )
    days, clock = _without_clock(text)
    rule = _days_rule(days) or ({"FREQ": "DAILY"} if clock and days == "every" else None)
    if rule is None and (hour := re.search(r"\bat ([0-9:]+)$", text)):
        raise ValueError(f"'at {hour[1]}' is ambiguous; write {hour[1]}am or {hour[1]}pm")
    if rule is None or (clock and rule["FREQ"] == "HOURLY"):
        raise ValueError(f"{text[:80]!r} is not a recognised repeat rule. {_EXAMPLES}")
    if clock:
        rule |= {"BYHOUR": str(clock.hour), "BYMINUTE": str(clock.minute), "BYSECOND": "0"}
    return rule


def _without_clock(text: str) -> tuple[str, time | None]:
    """Split a trailing time of day from the text. Return the other words and that time."""
    words = re.sub(rf"\b{_PARTS_OF_DAY}s\b", r"\1", text).split()
    for cut in range(1, len(words)):
        rest = " ".join(words[cut:])
        # A bare number is an interval or a day of the month.
        if not rest.isdecimal() and (clock := time_of_day(rest.removeprefix("at "))):
            return " ".join(words[:cut]), clock
    return " ".join(words), None


def _days_rule(text: str) -> Rule | None:
    """Parse words such as "every other Friday" into a rule. Return None if they are not one."""
    text = re.sub(r"\b(week|work|working|business) day", "weekday", text)
    text = re.sub(r"\bmon(day)? ?(-|to|through) ?fri(day)?\b", "weekday", text)
    unit, interval, weekdays, places = None, 1, list[str](), list[int]()
    words = [word for word in re.split(r"[\s,&/]+", text.strip(" .")) if word not in _FILLER]
    for word, following in zip(words, [*words[1:], ""], strict=False):
        one = word.removesuffix("s")
        if word == "day" and places and not weekdays and (unit or following):
            continue
        if (word in _ADVERBS or one in _UNITS) and unit is None:
            unit = _ADVERBS.get(word, one)
        elif word in ("other", "alternate"):
            interval = 2
        elif word.isdecimal() or word in _NUMBERS:
            if following.removesuffix("s") not in _UNITS:
                return None
            interval = int(word) if word.isdecimal() else _NUMBERS.index(word) + 1
        elif word in _ORDINALS or re.fullmatch(r"([1-9]|[12][0-9]|3[01])(st|nd|rd|th)", word):
            place = _ORDINALS.get(word) or int(word[:-2])
            if following in _UNITS and following != "day" and not weekdays and unit is None:
                # "Every second week", but not "the 2nd of every month".
                if not re.search(rf"\b{word} {following}\b", text):
                    places.append(place)
                    continue
                interval = place
            else:
                places.append(place)
        elif day := _DAY_SETS.get(one) or _weekday(one):
            weekdays += day.split(",")
        else:
            return None
    return _combined(unit, interval, list(dict.fromkeys(weekdays)), places)


def _weekday(word: str) -> str | None:
    return word[:2].upper() if word[2:] and any(d.startswith(word) for d in _WEEKDAYS) else None


def _combined(
    unit: str | None, interval: int, weekdays: list[str], places: list[int]
) -> Rule | None:
    """Build a rule from parsed words. `places` are ordinals, such as -1 for "last"."""
    if unit is None and weekdays and len(places) == 1 and places[0] > 1:
        raise ValueError(
            f"that can mean every {places[0]} weeks, or that weekday of each month; write "
            f"'every {places[0]} weeks on' the day, or add 'of the month'"
        )
    if unit is None and not (weekdays or places):
        return None
    frequency, multiple = _UNITS[unit or ("month" if places else "week")]
    rule = {"FREQ": frequency, "INTERVAL": str(interval * multiple)}
    listed = ",".join(map(str, places))
    if not places:
        if weekdays and frequency in ("MONTHLY", "YEARLY"):
            return None
        return rule | ({"BYDAY": ",".join(weekdays)} if weekdays else {})
    if frequency != "MONTHLY":
        return None
    if weekdays:
        return rule | {"BYDAY": ",".join(weekdays), "BYSETPOS": listed}
    return rule | {"BYMONTHDAY": listed}
