"""Syncing an iCalendar feed, and the parts of that which CalDAV also uses."""

import hashlib
import re
from collections.abc import Iterable, Iterator

from ...core.errors import InvalidInput
from ...core.text.times import format_utc
from ...formats.ics import read_calendar
from ...formats.records import CalendarIndex, Record, unwatched
from ...formats.vcard import text_of
from .intake import Intake
from .web import Reply, Web

# Some servers stamp every event with the time of the request.
_STAMP = re.compile(rb"\nDTSTAMP[;:][^\n]*")


def reading_day(intake: Intake) -> str:
    """Return today's date, which is the version of a calendar's cursor.

    A calendar is thus read in full once a day, because repeating events reach a day further ahead
    and new contacts may match old events.
    """
    return str(intake.options.now.astimezone(intake.options.zone).date())


def events_in(text: str, intake: Intake, series: set[str]) -> Iterator[Record]:
    """Yield the records in one iCalendar document, and add its events' UIDs to `series`."""
    # A server stores the calendar itself, so do not read its events as invitations.
    text = re.sub(r"(?im)^METHOD:(?!CANCEL).*", "", text)
    for record in read_calendar(text, intake.source, intake.options, unwatched):
        if isinstance(record, CalendarIndex):
            series |= record.series
        else:
            yield record


def drop_deleted(intake: Intake, series: Iterable[str]) -> None:
    """Remove the events that were still to come at the last sync, and have since been deleted."""
    since = intake.account["synced_at"] or format_utc(intake.options.now)
    index = CalendarIndex(calendar=intake.source, series=frozenset(series), since=since)
    intake.store("calendar", [index])


def is_feed(reply: Reply) -> bool:
    start = reply.body[:2000].replace(b"\0", b"")
    return reply.status == 200 and bool(re.match(rb"(?i)\W*BEGIN:VCALENDAR", start))


def check_feed(web: Web, reply: Reply) -> None:
    """Raise an error unless the reply is a complete iCalendar file."""
    if reply.status != 200:
        raise web.failure(reply)
    if not is_feed(reply):
        raise InvalidInput(
            f"{reply.url.host} answered with something that is not a calendar.",
            hint="Use the calendar's iCal address, and not that of its web page.",
        )
    if b"END:VCALENDAR" not in reply.body[-2000:].replace(b"\0", b"").upper():
        raise InvalidInput(
            f"The calendar from {reply.url.host} was cut short, so none of it was used.",
            hint="The next sync tries again.",
        )


def sync_feed(web: Web, intake: Intake) -> None:
    day = reading_day(intake)
    cursor = intake.cursor("feed", day)
    reply = web.request("GET", web.url, cursor.get("conditions", {}))
    if reply.status == 304 and cursor:
        return
    check_feed(web, reply)
    digest = hashlib.sha256(_STAMP.sub(b"", reply.body)).hexdigest()
    if digest == cursor.get("digest"):
        return
    with intake.as_file([reply.body]) as file:
        text = text_of(file, "VCALENDAR")
    if text is None:
        raise InvalidInput(f"The calendar from {reply.url.host} cannot be read as text.")
    series: set[str] = set()
    intake.store("calendar", events_in(text, intake, series))
    drop_deleted(intake, series)
    etag = reply.headers.get("etag", "")
    conditions = {"If-None-Match": etag} if etag and etag.isascii() else {}
    intake.save_cursor("calendar", "feed", day, {"digest": digest, "conditions": conditions})
