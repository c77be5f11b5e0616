"""Meetings in iCalendar files, with their recurrences, overrides and time zones."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import cached_property, lru_cache, partial
from typing import Any

from ..core.storage.zones import find_zone
from ..core.text.folding import fold
from ..core.text.times import YEARS, format_utc
from .reader import File, Reader
from .records import (
    CalendarIndex,
    Meeting,
    Options,
    Party,
    Progress,
    Record,
    Series,
    Skipped,
    Source,
)
from .recurrence import can_be_followed, is_yearly
from .values import addresses_in, clean
from .vcard import text_of

MAX_OCCURRENCES = 10_000
#: A series is expanded as far ahead as the agenda can look.
MAX_DAYS_AHEAD = 366
#: A meeting older than this is history, and is kept even if its calendar drops it.
RECENT_DAYS = 30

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
# icalendar drops any line that contains one of these characters.
_CONTROLS = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0b-\x1f\x7f]")
# Outlook keeps a cancelled meeting, and says so only in its title.
_CANCELLED = re.compile(r"(cancell?ed|abgesagt|annulee?|cancelad[oa])\s*:")


def recognise(file: File) -> Source | None:
    if not (text := text_of(file, "VCALENDAR")):
        return None
    calendar = f"file {_digest(str(file.path.absolute()))}"
    return Source("calendar", "ics", partial(read_calendar, text, calendar, file.options))


def read_calendar(
    text: str, calendar: str, options: Options, progress: Progress
) -> Iterator[Record]:
    """Yield each series and its occurrences, and then an index of all the series."""
    import icalendar

    text += "\n"
    # The library remembers zones by name, and two files may mean different things by one name.
    icalendar.use_zoneinfo()
    named = re.search(r"^X-WR-TIMEZONE[^:\n]*:(.*)", text, re.MULTILINE)
    zone = (named and find_zone(named[1].strip())) or options.zone
    is_cancellation = _has(text, "METHOD:CANCEL")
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
        group = _EventGroup(uid, calendar, content)
        try:
            read = _cancellation if is_cancellation else _occurrences
            records = read(group, zone, options)
        except Exception as error:  # noqa: BLE001 - as above
            records = [Skipped(reason="an unreadable event", warnings=[str(error)[:200]])]
        for record in records:
            record.line = events[0][0]
            yield record
    # Only a complete calendar shows what was deleted. An invitation or a truncated file cannot.
    if _has(text, "END:VCALENDAR") and not _has(text, "METHOD:(?!PUBLISH)"):
        yield CalendarIndex(
            calendar=calendar,
            series=frozenset(series),
            since=format_utc(options.now),
            is_whole=len(series) > 1 or _has(text, "X-WR-CALNAME"),
        )


@dataclass
class _EventGroup:
    """The events that share a UID: a series, and the overrides of its occurrences."""

    uid: str
    calendar: str
    content: str

    def parsed(self) -> Any:
        import icalendar

        content = _CONTROLS.sub("", self.content)
        return icalendar.Calendar.from_ical(f"BEGIN:VCALENDAR\n{content}END:VCALENDAR\n")

    @cached_property
    def fields(self) -> dict[str, Any]:
        numbers = re.findall(r"(?im)^SEQUENCE[^:\n]*:\s*(\d{1,18})", self.content)
        sequence = max(map(int, numbers), default=0)
        return {"series": self.uid, "calendar": self.calendar, "sequence": sequence}

    @cached_property
    def repeats(self) -> bool:
        return _has(self.content, "RRULE|RDATE|RECURRENCE-ID")

    @property
    def is_whole(self) -> bool:
        """False if there are only overrides, as in an invitation to one occurrence."""
        return not all(_has(one, "RECURRENCE-ID") for one in self.content.split("END:VEVENT")[:-1])


def _has(text: str, line_start: str) -> bool:
    return bool(re.search(f"^(?:{line_start})", text, re.MULTILINE | re.IGNORECASE))


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=12).hexdigest()


def _with_known_zones(text: str) -> str:
    """Replace Outlook's undefined zone captions, like "(UTC+01:00) Amsterdam", with IANA names."""
    text_unfolded = re.sub(r"\n[ \t]", "", text)
    defined = re.findall(r"^TZID[^:\n]*:(.*)", text_unfolded.replace("\\", ""), re.MULTILINE)

    def renamed(match: re.Match[str]) -> str:
        caption = re.sub(r"\n[ \t]", "", match[1] or match[2])
        if caption in defined or not (name := _zone_for_caption(caption)):
            return match[0]
        # Keep any line folds that were in the caption, so that line numbers do not change.
        return f";TZID={name}" + "\n " * match[0].count("\n")

    return _CAPTIONED.sub(renamed, text)


@lru_cache(maxsize=64)
def _zone_for_caption(caption: str) -> str | None:
    places = caption.partition(")")[2].strip()
    if american := re.match(r"(Eastern|Central|Mountain|Pacific|Alaska|Hawaii)( Time|$)", places):
        return f"US/{american[1]}"
    for city in places.split(","):
        for continent in ("Europe", "America", "Asia", "Australia", "Africa", "Pacific"):
            if zone := find_zone(f"{continent}/{city.strip().replace(' ', '_')}"):
                return zone.key
    return None


def _cancellation(group: _EventGroup, zone: tzinfo, options: Options) -> list[Record]:
    if group.is_whole:
        series = Series(**group.fields, holding=frozenset())
    else:
        days = (_first_planned(event, zone, options) for event in group.parsed().walk("VEVENT"))
        series = Series(**group.fields, holding=None, cancelled=frozenset(d[:10] for d in days))
    return [series, Skipped(reason="cancelled")]


def _occurrences(group: _EventGroup, zone: tzinfo, options: Options) -> list[Record]:
    calendar = group.parsed()
    events = calendar.walk("VEVENT")
    if not all("DTSTART" in event for event in events):
        return [Skipped(reason="no start time")]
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
    starts = [_moment(event["DTSTART"].dt, zone) for event in events]
    # With nobody else in it, an event matters only to the agenda.
    is_shared = _has(group.content, "ATTENDEE|ORGANIZER")
    since = min(starts) if is_shared else options.now - timedelta(days=RECENT_DAYS + 1)
    until = max(options.now + timedelta(days=MAX_DAYS_AHEAD), min(starts))
    years = range(max(max(since, min(starts)).year - 1, 1900), min(until.year + 2, YEARS[-1]))
    # What does not repeat needs no expanding, which is most of the work.
    is_single = len(events) == 1 and not (group.repeats or _has(group.content, "EXDATE"))
    if is_single and starts[0].year not in YEARS:
        events = []
    records: list[Record] = []
    holding: set[str] = set()
    cancelled: set[str] = set()
    is_later = False
    for event in events if is_single else _in_order(calendar, years, zone):
        start = _moment(event["DTSTART"].dt, zone)
        if start > until:
            break
        if start < since:
            continue
        if len(records) == MAX_OCCURRENCES:
            records.append(Skipped(reason=f"occurrences after the first {MAX_OCCURRENCES:,}"))
            break
        # Identify an occurrence by its day, so that it still matches if the series changes hour.
        planned = _first_planned(event, zone, options) if group.repeats else ""
        occurrence = (
            planned if planned[:10] in holding or planned[:10] in cancelled else planned[:10]
        )
        subject = " ".join(clean(str(event.get("SUMMARY", ""))).split())[:1000]
        if str(event.get("STATUS", "")).upper() == "CANCELLED" or _CANCELLED.match(fold(subject)):
            cancelled.add(occurrence)
            records.append(Skipped(reason="cancelled"))
            continue
        meeting = Meeting(
            **group.fields,
            key=f"{group.uid} {format_utc(start)}",
            occurred_at=format_utc(start),
            subject=subject,
            parties=_parties(event),
            occurrence=occurrence,
            day=None if isinstance(event["DTSTART"].dt, datetime) else str(start.date()),
            is_later=is_later,
            warnings=[] if holding else warnings,
        )
        holding.add(occurrence)
        records.append(meeting)
        is_later = start > options.now
    series = Series(
        **group.fields,
        holding=frozenset(holding) if group.is_whole else None,
        cancelled=frozenset(cancelled),
    )
    return [
        series,
        *(records or [Skipped(reason="no occurrence" if is_shared else "no attendees")]),
    ]


def _first_planned(event: Any, zone: tzinfo, options: Options) -> str:
    """Return when an occurrence was first scheduled, before any override, in the owner's zone."""
    planned = (event.get("RECURRENCE-ID") or event["DTSTART"]).dt
    if isinstance(planned, datetime):
        return f"{_moment(planned, zone).astimezone(options.zone):%Y-%m-%d %H:%M}"
    return str(planned)


def _in_order(calendar: Any, years: range, zone: tzinfo) -> Iterator[Any]:
    """Yield a series' occurrences in order, expanding one year at a time.

    Each query walks the rule from its start, and the library's `after` makes several queries a day.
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
    # Attendees come second, so that an organizer's reply as an attendee is the one kept.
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
