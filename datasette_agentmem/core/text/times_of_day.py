"""The grammar of the clock: "9am", "17:30", "half past four", "evening", "3pm PST"."""

import re
from dataclasses import dataclass
from datetime import time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from .day_phrases import Ambiguous
from .durations import read_count
from .timestamps import ZONE_HOURS


@dataclass(frozen=True)
class Hours:
    """A moment or a part of a day, as wall time since the midnight that starts the day."""

    start: timedelta
    #: Its last second.
    end: timedelta
    #: The typical time within it, which a reminder would use.
    usual: timedelta
    zone: tzinfo | None = None


def _part(start: int, end: int, usual: int) -> Hours:
    return Hours(timedelta(hours=start), timedelta(hours=end, seconds=-1), timedelta(hours=usual))


WHOLE_DAY = _part(0, 24, 9)
_PARTS = {
    "morning": _part(5, 12, 9),
    "lunchtime": _part(12, 14, 12),
    "afternoon": _part(12, 18, 15),
    "evening": _part(18, 24, 18),
    "night": _part(18, 24, 20),
    "eod": Hours(WHOLE_DAY.end, WHOLE_DAY.end, timedelta(hours=17)),
}
_NAMED_HOURS = {"noon": 12, "midday": 12, "midnight": 24, "cob": 17}
#: Unlike PST, these follow daylight saving time.
_REGIONS = {"et": "New_York", "ct": "Chicago", "mt": "Denver", "pt": "Los_Angeles"}

_PART = rf"\b(?:(?:in )?the |at )?(?P<part>{'|'.join(_PARTS)})\b(?: of\b)?"
_HOUR = r"\d\d?|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
_CLOCK = (
    r"(?<![^ ])(?P<at>(?:at|by|around) )?"
    rf"(?:(?:12 )?(?P<named>{'|'.join(_NAMED_HOURS)})"
    r"|(?P<fraction>half past |(?:a )?quarter (?:past|to) )?"
    rf"(?P<hour>{_HOUR})(?:(?P<mark>[:.h])(?P<minute>\d\d)(?::(?P<second>\d\d))?)?"
    r"(?P<oclock> o'?clock)?(?: ?(?P<half>[ap])\.?m\.?)?)"
)
_ZONE = (
    r"(?: ?(?:utc|gmt)? ?(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>[0-5]\d))?"
    r"| (?P<zone>[a-z]+(?:/[a-z_-]+)+|utc|gmt|msk|[ecmp]t|"
    r"(?!last|past)[a-z]{1,2}[sd]t|[cew]et|sgt|hkt))?"
    r"(?![^ ])"
)


def time_of_day(text: str) -> time | None:
    """A wall time alone, such as "9am" or "morning". None if it is not one, or is ambiguous."""
    try:
        readings = split_hours(normalise(text)) if len(text) <= 100 else []
    except Ambiguous:
        return None
    for rest, hours in readings:
        if not rest and hours.zone is None:
            minutes, second = divmod(hours.usual.seconds, 60)
            return time(*divmod(minutes, 60), second)
    return None


def normalise(text: str) -> str:
    """Convert to lower case, drop commas, and reduce synonyms to one spelling."""
    text = text.lower().replace("’", "'").replace("@", " at ")
    text = " ".join(re.sub(r"[,()]|(?<=[a-z])[.!]$", " ", text).split())
    for pattern, plain in [
        (r"\bend of (?:the )?day\b", "eod"),
        (r"\b(?:close|end) of business\b|\beob\b", "cob"),
        *((rf"\beo{unit[0]}\b", f"end of {unit}") for unit in ("week", "month", "quarter", "year")),
        (r"\bfirst thing(?: in the morning)?\b", "9am"),
        (r"(?<=\d)-(?=[a-z]{3})|(?<=[a-z]{3})-(?=\d\d?$)(?<!utc-)(?<!gmt-)", " "),
        (r"\btonight\b", "today night"),
        (r"\blast night\b", "yesterday night"),
        (r"\bthis (?=morning|afternoon|evening)", "today "),
    ]:
        text = re.sub(pattern, plain, text)
    return text


def split_hours(text: str) -> list[tuple[str, Hours]]:
    """Each way to take a time of day out of a normalised text, with the words that are left."""
    part = re.search(_PART, text)
    name = part["part"] if part else ""
    text = _without(text, part) if part else text
    readings = [(text, _PARTS[name])] if part else []
    for match in re.finditer(_CLOCK + _ZONE, text):
        marks = ("at", "named", "fraction", "minute", "oclock", "half")
        # A bare number is an hour only beside a part of the day, and if it is not part of a date.
        is_hour = any(match[mark] for mark in marks) or (part and not _is_in_date(text, match))
        if is_hour and (since := _since_midnight(match, name)) is not None:
            readings.append((_without(text, match), Hours(since, since, since, _zone(match))))
    return readings


def _is_in_date(text: str, match: re.Match[str]) -> bool:
    rest = _without(text, match)
    return not re.fullmatch(r"|.*(?:day|tomorrow)", rest) or " day" in text


def _without(text: str, match: re.Match[str]) -> str:
    return " ".join(f"{text[: match.start()]} {text[match.end() :]}".split())


def _since_midnight(match: re.Match[str], part: str) -> timedelta | None:
    if match["named"]:
        return timedelta(hours=_NAMED_HOURS[match["named"]])
    hour = read_count(match["hour"])
    minute, second = int(match["minute"] or 0), int(match["second"] or 0)
    if hour > (12 if match["half"] else 23) or minute > 59 or second > 59:
        return None
    if fraction := match["fraction"]:
        minute = 30 if "half" in fraction else 15 if "past" in fraction else -15
    if match["half"]:
        hour = hour % 12 + 12 * (match["half"] == "p")
    elif 1 <= hour <= 12 and not match["hour"].startswith("0") and match["mark"] != "h":
        hour = _hour_meant(hour, part, match)
    if part == "night" and hour < 5:
        hour += 24
    elif part and (hour < 12) != (part == "morning") and part != "lunchtime":
        return None
    return timedelta(hours=hour, minutes=minute, seconds=second)


def _hour_meant(hour: int, part: str, match: re.Match[str]) -> int:
    """An hour from 1 to 12, with no am or pm, on the 24-hour clock."""
    if part == "morning" or (part == "night" and hour % 12 < 5):
        return hour % 12
    if part or hour == 12 or hour <= 5:
        return hour % 12 + 12
    if match["minute"] and hour >= 8:
        return hour
    said = f"{match['fraction'] or ''}{hour}" + (f":{match['minute']}" if match["minute"] else "")
    raise Ambiguous(f"write {said}am or {said}pm")


def _zone(match: re.Match[str]) -> tzinfo | None:
    if match["sign"] and int(match["hours"]) < 24:
        offset = timedelta(hours=int(match["hours"]), minutes=int(match["minutes"] or 0))
        return timezone(offset if match["sign"] == "+" else -offset)
    name = match["zone"] or match["hours"]
    if not name:
        return None
    if name in _REGIONS:
        return ZoneInfo(f"America/{_REGIONS[name]}")
    if name.upper() in ZONE_HOURS:
        return timezone(timedelta(hours=ZONE_HOURS[name.upper()]))
    if "/" in name and (known := [key for key in available_timezones() if key.lower() == name]):
        return ZoneInfo(known[0])
    raise Ambiguous(
        f"{name.upper()} does not name one time zone; write one like +01:00 or Europe/London"
    )
