"""Meetings in iCalendar files, with their recurrences, overrides and time zones."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, tzinfo
from functools import lru_cache
from typing import Any

from ..core.storage.zones import find_zone
from ..core.text.folding import fold
from ..core.text.times import format_utc
from .reader import File, Reader
from .records import Meeting, Options, Party, Progress, Record, Skipped, Source
from .recurrence import can_be_followed, is_yearly
from .values import addresses_in, clean
from .vcard import text_of

MAX_OCCURRENCES = 10_000

_BLOCK = re.compile(
    r"^BEGIN:(VEVENT|VTIMEZONE)[ \t]*\n(?:(?!BEGIN:\1|END:\1|END:VCALENDAR).*\n)*",
    re.MULTILINE | re.IGNORECASE,
)
_ALARM = re.compile(
    r"^BEGIN:VALARM.*\n(?:(?!BEGIN:VALARM).*\n)*?END:VALARM[ \t]*\n", re.MULTILINE | re.IGNORECASE
)
# Only these are parsed, so that a fault in any other cannot lose the meeting.
_NEEDED = re.compile(
    r"^(?:UID|DTSTART|RRULE|RDATE|EXDATE|RECURRENCE-ID|SEQUENCE|STATUS|SUMMARY|ORGANIZER|ATTENDEE)"
    r"[;:].*",
    re.MULTILINE | re.IGNORECASE,
)
_RULE = re.compile(r"^RRULE[^:\n]*:(.*)", re.MULTILINE | re.IGNORECASE)
_CAPTIONED = re.compile(
    r""";TZID=(?:"(\((?:UTC|GMT)[^"]{0,200})"|(\((?:UTC|GMT)[^)\n]{0,10}\)[^:;\n]*))"""
)
# Outlook keeps a cancelled meeting, and says so only in its title.
_CANCELLED = re.compile(r"(cancell?ed|abgesagt|annulee?|cancelad[oa])\s*:")


def recognise(file: File) -> Source | None:
    if not (text := text_of(file, "VCALENDAR")):
        return None
    return Source("calendar", "ics", lambda progress: _read(text + "\n", file.options, progress))


def _read(text: str, options: Options, progress: Progress) -> Iterator[Record]:
    import icalendar

    # The library remembers zones by name, and two files may mean different things by one name.
    icalendar.use_zoneinfo()
    named = re.search(r"^X-WR-TIMEZONE[^:\n]*:(.*)", text, re.MULTILINE)
    zone = (named and find_zone(named[1].strip())) or options.zone
    is_cancellation = re.search(r"^METHOD:CANCEL", text, re.MULTILINE | re.IGNORECASE)
    text = _with_known_zones(text)
    # Each series is parsed on its own, so that a broken one cannot lose the others.
    series: dict[str, list[tuple[int, str]]] = {}
    line, counted = 1, 0
    for block in _BLOCK.finditer(text):
        line, counted = line + text.count("\n", counted, block.start()), block.start()
        lines = re.sub(r"\n[ \t]", "", block[0]).split("\n")
        content = "\n".join(map(str.rstrip, lines)) + f"END:{block[1]}\n"
        if block[1].upper() == "VEVENT":
            needed = _NEEDED.findall(_ALARM.sub("", content))
            content = "\n".join(["BEGIN:VEVENT", *needed, "END:VEVENT\n"])
            given = re.search(r"^UID[^:\n]*:(.+)", content, re.MULTILINE | re.IGNORECASE)
            series.setdefault(given[1].strip() if given else content, []).append((line, content))
            continue
        try:
            if not all(map(is_yearly, _RULE.findall(content))):
                raise ValueError("its clocks do not change by a yearly rule")
            icalendar.Calendar.from_ical(f"BEGIN:VCALENDAR\n{content}END:VCALENDAR\n")
        except Exception as error:  # noqa: BLE001 - the library's errors have no common base
            yield Skipped(line=line, reason="an unreadable time zone", warnings=[str(error)[:200]])
    for number, (uid, events) in enumerate(series.items(), 1):
        progress(number / len(series))
        content = "".join(event for _, event in events)
        if is_cancellation:
            yield Skipped(line=events[0][0], reason="cancelled")
            continue
        try:
            records = list(_occurrences(uid, content, zone, options))
        except Exception as error:  # noqa: BLE001 - as above
            records = [Skipped(reason="an unreadable event", warnings=[str(error)[:200]])]
        for record in records:
            record.line = events[0][0]
            yield record


def _with_known_zones(text: str) -> str:
    """Outlook may name a zone by a caption, "(UTC+01:00) Amsterdam", and not define it."""
    text_unfolded = re.sub(r"\n[ \t]", "", text)
    defined = re.findall(r"^TZID[^:\n]*:(.*)", text_unfolded.replace("\\", ""), re.MULTILINE)

    def renamed(match: re.Match[str]) -> str:
        caption = re.sub(r"\n[ \t]", "", match[1] or match[2])
        if caption in defined or not (name := _zone_captioned(caption)):
            return match[0]
        # Folds stand in for any that were in the caption, which keeps the lines' numbers.
        return f";TZID={name}" + "\n " * match[0].count("\n")

    return _CAPTIONED.sub(renamed, text)


@lru_cache(maxsize=64)
def _zone_captioned(caption: str) -> str | None:
    places = caption.partition(")")[2].strip()
    if american := re.match(r"(Eastern|Central|Mountain|Pacific|Alaska|Hawaii)( Time|$)", places):
        return f"US/{american[1]}"
    for city in places.split(","):
        for continent in ("Europe", "America", "Asia", "Australia", "Africa", "Pacific"):
            if zone := find_zone(f"{continent}/{city.strip().replace(' ', '_')}"):
                return zone.key
    return None


def _occurrences(uid: str, content: str, zone: tzinfo, options: Options) -> Iterator[Record]:
    import icalendar

    if not re.search(r"^(ATTENDEE|ORGANIZER)", content, re.MULTILINE | re.IGNORECASE):
        yield Skipped(reason="no attendees")
        return
    calendar = icalendar.Calendar.from_ical(f"BEGIN:VCALENDAR\n{content}END:VCALENDAR\n")
    events = calendar.walk("VEVENT")
    if not all("DTSTART" in event for event in events):
        yield Skipped(reason="no start time")
        return
    warnings = [
        f"the time zone {start.params['TZID']!r} is unknown, so {zone} was used"
        for start in (event["DTSTART"] for event in events)
        if "TZID" in start.params and getattr(start.dt, "tzinfo", UTC) is None
    ][:1]
    for event in (event for event in events if "RRULE" in event):
        rules = event["RRULE"] if isinstance(event["RRULE"], list) else [event["RRULE"]]
        if not all(can_be_followed(rule.to_ical().decode(), event["DTSTART"].dt) for rule in rules):
            del event["RRULE"]
            warnings.append("its rule for repeating cannot be followed, so it was left out")
    first = min(_moment(event["DTSTART"].dt, zone) for event in events)
    past = 0
    for event in _in_order(calendar, range(max(first.year - 1, 1900), options.now.year + 2), zone):
        start = _moment(event["DTSTART"].dt, zone)
        if start > options.now:
            break
        if (past := past + 1) > MAX_OCCURRENCES:
            yield Skipped(reason=f"occurrences after the first {MAX_OCCURRENCES:,}")
            break
        subject = " ".join(clean(str(event.get("SUMMARY", ""))).split())[:1000]
        if str(event.get("STATUS", "")).upper() == "CANCELLED" or _CANCELLED.match(fold(subject)):
            yield Skipped(reason="cancelled")
            continue
        yield Meeting(
            key=f"{uid} {format_utc(start)}",
            occurred_at=format_utc(start),
            subject=subject,
            parties=_parties(event),
            warnings=warnings if past == 1 else [],
        )
    if not past:
        yield Skipped(reason="in the future" if first > options.now else "no occurrence")


def _in_order(calendar: Any, years: range, zone: tzinfo) -> Iterator[Any]:
    """A series' occurrences, found a year at a time.

    Each query walks the rule from its start, and the library's own `after` makes several a day.
    """
    import recurring_ical_events

    series, seen = recurring_ical_events.of(calendar), set()
    for year in years:
        found = series.between(date(year, 1, 1), date(year + 1, 1, 1))
        for event in sorted(found, key=lambda event: _moment(event["DTSTART"].dt, zone)):
            # One that spans New Year is found in both years.
            start = event["DTSTART"]
            if (key := (start.dt, event.get("RECURRENCE-ID", start).dt)) not in seen:
                seen.add(key)
                yield event


def _moment(start: date, zone: tzinfo) -> datetime:
    moment = start if isinstance(start, datetime) else datetime.combine(start, time())
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)


def _parties(event: Any) -> list[Party]:
    parties = {}
    # An organizer who is also an attendee has their answer there.
    for name in ("ORGANIZER", "ATTENDEE"):
        listed = event.get(name, [])
        for entry in listed if isinstance(listed, list) else [listed]:
            said = {key.upper(): str(value) for key, value in entry.params.items()}
            kinds = {said.get("CUTYPE", "").upper(), said.get("ROLE", "").upper()}
            if kinds & {"ROOM", "RESOURCE", "NON-PARTICIPANT"}:
                continue
            for address in (addresses_in(str(entry)) or addresses_in(said.get("EMAIL", "")))[:1]:
                declined = said.get("PARTSTAT", "").upper() in ("DECLINED", "DELEGATED")
                parties[address] = Party(address, clean(said.get("CN", "")), declined)
    return [
        party for party in parties.values() if not party.address.endswith("calendar.google.com")
    ]


READER = Reader("iCalendar", recognise, ("*.ics", "*.ical"))
