"""Meetings in iCalendar files, with their recurrences, overrides and time zones."""

import re
from collections.abc import Callable, Iterator
from datetime import UTC, date, datetime, time, tzinfo
from typing import Any

from ..core.times import stamp
from ..core.zones import find_zone
from .records import Meeting, Options, Party, Record, Skipped, Source
from .values import addresses_in, clean

MAX_OCCURRENCES = 10_000

_BLOCK = re.compile(
    r"^BEGIN:(VEVENT|VTIMEZONE)[ \t]*\n(?:(?!BEGIN:\1|END:\1|END:VCALENDAR).*\n)*",
    re.MULTILINE | re.IGNORECASE,
)


def recognise(text: str, options: Options) -> Source | None:
    if not re.search(r"^\s*BEGIN:VCALENDAR", text[:5000], re.IGNORECASE | re.MULTILINE):
        return None
    return Source("calendar", "ics", lambda progress: _read(text + "\n", options, progress))


def _read(text: str, options: Options, progress: Callable[[float], None]) -> Iterator[Record]:
    import icalendar

    # The library remembers zones by name, and two files may mean different things by one name.
    icalendar.use_zoneinfo()
    named = re.search(r"^X-WR-TIMEZONE[^:\n]*:(.*)", text, re.MULTILINE)
    zone = (named and find_zone(named[1].strip())) or options.zone
    # Each series is parsed on its own, so that a broken one cannot lose the others.
    series: dict[str, list[tuple[int, str]]] = {}
    line, counted = 1, 0
    for block in _BLOCK.finditer(text):
        line, counted = line + text.count("\n", counted, block.start()), block.start()
        content = re.sub(r"\n[ \t]", "", block[0]) + f"END:{block[1]}\n"
        if block[1].upper() == "VEVENT":
            given = re.search(r"^UID[^:\n]*:(.+)", content, re.MULTILINE | re.IGNORECASE)
            series.setdefault(given[1].strip() if given else content, []).append((line, content))
            continue
        try:
            icalendar.Calendar.from_ical(f"BEGIN:VCALENDAR\n{content}END:VCALENDAR\n")
        except Exception as error:  # noqa: BLE001 - the library's errors have no common base
            yield Skipped(line=line, reason="an unreadable time zone", warnings=[str(error)[:200]])
    for number, (uid, events) in enumerate(series.items(), 1):
        progress(number / len(series))
        content = "".join(event for _, event in events)
        try:
            records = list(_occurrences(uid, content, zone, options))
        except Exception as error:  # noqa: BLE001 - as above
            records = [Skipped(reason="an unreadable event", warnings=[str(error)[:200]])]
        for record in records:
            record.line = events[0][0]
            yield record


def _occurrences(uid: str, content: str, zone: tzinfo, options: Options) -> Iterator[Record]:
    import icalendar
    import recurring_ical_events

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
    first = min(_moment(event["DTSTART"].dt, zone) for event in events)
    past = 0
    for event in recurring_ical_events.of(calendar).after(date(max(first.year - 1, 1900), 1, 1)):
        start = _moment(event["DTSTART"].dt, zone)
        if start > options.now:
            break
        if (past := past + 1) > MAX_OCCURRENCES:
            yield Skipped(reason=f"occurrences after the first {MAX_OCCURRENCES:,}")
            break
        if str(event.get("STATUS", "")).upper() == "CANCELLED":
            yield Skipped(reason="cancelled")
            continue
        yield Meeting(
            key=f"{uid} {stamp(start)}",
            occurred_at=stamp(start),
            subject=" ".join(clean(str(event.get("SUMMARY", ""))).split())[:1000],
            parties=_parties(event),
            warnings=warnings if past == 1 else [],
        )
    if not past:
        yield Skipped(reason="in the future" if first > options.now else "no occurrence")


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
            if said.get("CUTYPE", "").upper() in ("ROOM", "RESOURCE"):
                continue
            for address in (addresses_in(str(entry)) or addresses_in(said.get("EMAIL", "")))[:1]:
                declined = said.get("PARTSTAT", "").upper() in ("DECLINED", "DELEGATED")
                parties[address] = Party(address, clean(said.get("CN", "")), declined)
    return [
        party for party in parties.values() if not party.address.endswith("calendar.google.com")
    ]
