"""Syncing the calendars and address books of a DAV account."""

import hashlib
import json
from typing import Any

from ...core.errors import NotFound
from ...formats import vcard
from ...formats.records import Record, unwatched
from . import dav
from .calendars import drop_deleted, events_in, reading_day
from .intake import Intake
from .web import Web


def sync_dav(web: Web, intake: Intake) -> None:
    found = {one: dav.collections(web, one) for one in dav.PROTOCOLS[intake.account["kind"]]}
    if not any(found.values()):
        raise nothing_found(web)
    for book in found.get(dav.CARDDAV, ()):
        _sync_address_book(web, intake, book)
    if dav.CALDAV in found:
        series = {uid for one in found[dav.CALDAV] for uid in _sync_calendar(web, intake, one)}
        # Look for deletions last, because an event may have moved to another calendar.
        version = _digest([sorted(series), reading_day(intake)])
        if not intake.cursor("calendars", version):
            drop_deleted(intake, series)
            intake.save_cursor("calendar", "calendars", version, {"is_read": True})


def nothing_found(web: Web) -> NotFound:
    return NotFound(
        f"No calendar or address book was found at this address on {web.url.host}.",
        hint="Give a calendar's iCal address, or a CalDAV or CardDAV address with --user.",
    )


def _sync_address_book(web: Web, intake: Intake, book: dav.Collection) -> None:
    """Read the whole address book if it has changed, because a group's card refers to others."""
    name = _cursor_name(book)
    if book.version and intake.cursor(name, _digest(book.version)):
        return
    etags = dav.etags(web, book)
    version = _digest(book.version or etags)
    if all(etags.values()) and intake.cursor(name, version):
        return
    batches = dav.download(web, book, dav.CARDDAV, sorted(etags))
    with intake.as_file(f"{card}\n".encode() for one in batches for card in one.values()) as file:
        if source := vcard.recognise(file):
            intake.store("contacts", source.read(unwatched))
    intake.save_cursor("contacts", name, version, {"is_read": True})


def _sync_calendar(web: Web, intake: Intake, calendar: dav.Collection) -> set[str]:
    """Read the items that have changed, and return the UIDs of all the calendar's events."""
    name, day = _cursor_name(calendar), reading_day(intake)
    cursor, version = intake.cursor(name, day), _digest(calendar.version)
    #: The ETag and the UIDs of each item that has been read, by a digest of its href.
    items: dict[str, Any] = cursor.get("items", {})
    if not calendar.version or cursor.get("version") != version:
        etags = dav.etags(web, calendar)
        current = {_digest(href): etag for href, etag in etags.items() if etag}
        items = {key: item for key, item in items.items() if current.get(key) == item[0]}
        changed = [href for href in etags if _digest(href) not in items]
        for batch in dav.download(web, calendar, dav.CALDAV, changed):
            records: list[Record] = []
            for href, text in batch.items():
                series: set[str] = set()
                records += events_in(text.replace("\r\n", "\n"), intake, series)
                items[_digest(href)] = [etags[href], sorted(series)]
            intake.store("calendar", records)
            intake.save_cursor("calendar", name, day, {"items": items})
        if (state := {"items": items, "version": version}) != cursor:
            intake.save_cursor("calendar", name, day, state)
    return {uid for _, uids in items.values() for uid in uids}


def _cursor_name(collection: dav.Collection) -> str:
    return f"collection {_digest(str(collection.url))}"


def _digest(value: object) -> str:
    """Hash a value. Paths are stored only as digests, since a shared calendar's may be a secret."""
    return hashlib.blake2b(json.dumps(value, sort_keys=True).encode(), digest_size=10).hexdigest()
