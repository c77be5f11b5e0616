"""Calendar events: deciding which count as meetings, and keeping them in step with the calendar.

An old meeting is stored only as interactions. A recent or future one also has a row in `events`,
with what its calendar last said. If that row or its interactions no longer match that, the owner
has edited them, and the calendar does not change them again.
"""

import hashlib
import json
from typing import Any

from ..core.operations.context import Context
from ..core.operations.ledger import (
    ADDED,
    ALREADY,
    UNCOUNTED,
    UPDATED,
    Importer,
    ImportOutcome,
    Ledger,
)
from ..core.text.redaction import redact
from ..core.text.times import shift
from ..formats.ics import RECENT_DAYS
from ..formats.records import CalendarIndex, Meeting, Party, Series
from .addresses import holders, is_among
from .conversations import MAX_ATTENDEES, log_talk

_EDITED = ImportOutcome("skipped", "you have edited or deleted it")
_OUTDATED = ImportOutcome("skipped", "a newer version of it is here")
_NO_CONTACT = "no attendee is a contact"


def import_meeting(ledger: Ledger, meeting: Meeting) -> ImportOutcome:
    ctx = ledger.ctx
    event = ctx.db.one(
        "select * from events where series = :series and occurrence = :occurrence",
        series=meeting.series,
        occurrence=meeting.occurrence,
    )
    if event and _is_outdated(event, meeting):
        return _OUTDATED
    if absence := _absence(meeting, ledger.owner_emails):
        is_cancelled = event and _cancel(ledger, event, meeting.sequence)
        return UPDATED if is_cancelled else ImportOutcome("skipped", absence)
    present, nobody = _present(meeting, ledger.owner_emails)
    known = [party for party in present if holders(ctx, party.address)]
    if event:
        return _follow(ledger, event, meeting, known)
    key = ("event", meeting.series, meeting.occurrence)
    if ledger.find(*key):
        return _EDITED
    # The agenda starts at midnight, so it has what happened earlier today.
    if meeting.occurred_at < shift(ctx.now, days=-RECENT_DAYS if known else -1):
        return log_talk(ledger, meeting, "meeting", known, nobody)
    ledger.first_time(*key)
    values = _values(meeting, known)
    ctx.db.insert(
        "events", series=meeting.series, occurrence=meeting.occurrence, **values, **_origin(meeting)
    )
    if values["state"] == "logged":
        return log_talk(ledger, meeting, "meeting", known, nobody)
    return ADDED


def import_series(ledger: Ledger, series: Series) -> ImportOutcome:
    """Cancel the stored occurrences that a series no longer has."""
    events = ledger.ctx.db.rows(
        "select * from events where series = :series and starts_at > :since",
        series=series.series,
        since=shift(ledger.ctx.now, days=-RECENT_DAYS),
    )
    cancelled = [
        _cancel(ledger, event, series.sequence)
        for event in events
        if not _is_outdated(event, series)
        and (
            event["occurrence"] in series.cancelled
            or (series.holding is not None and event["occurrence"] not in series.holding)
        )
    ]
    return UPDATED if any(cancelled) else UNCOUNTED


def import_index(ledger: Ledger, index: CalendarIndex) -> ImportOutcome:
    """Cancel the future events that have been deleted from a calendar."""
    db = ledger.ctx.db
    sql = "select distinct series from events where calendar = :calendar"
    earlier = (
        series
        for series in db.column(sql, calendar=index.calendar)
        if series in index.series and not _is_new(ledger, series)
    )
    if not (index.is_whole or any(earlier)):
        return UNCOUNTED
    events = db.rows(
        "select * from events where calendar = :calendar and starts_at > :since",
        calendar=index.calendar,
        since=index.since,
    )
    gone = [event for event in events if event["series"] not in index.series]
    cancelled = [_cancel(ledger, event, event["sequence"]) for event in gone]
    return UPDATED if any(cancelled) else UNCOUNTED


def drop_coming(ctx: Context, calendar: str) -> None:
    """Cancel a calendar's future events, because it will no longer be synced."""
    index = CalendarIndex(calendar=calendar, series=frozenset(), since=ctx.now)
    import_index(Ledger(ctx, 0, ctx.caller.name, frozenset(), []), index)


def _is_new(ledger: Ledger, series: str) -> bool:
    first = ledger.ctx.db.value("select min(id) from events where series = :series", series=series)
    return ledger.added("events", first)


def _absence(meeting: Meeting, owners: frozenset[str]) -> str | None:
    """Return the reason why the owner is not in a meeting, or None if they are.

    If only one attendee is listed, the list may be incomplete, so the owner is assumed to attend.
    """
    own = [party for party in meeting.parties if is_among(party.address, owners)]
    if any(party.declined for party in own):
        return "you declined"
    if not own and len(meeting.parties) > 1:
        return "none of your addresses is among its attendees"
    return None


def _present(meeting: Meeting, owners: frozenset[str]) -> tuple[list[Party], str]:
    """Return a meeting's other attendees, and the reason to report if none is a contact."""
    others = [party for party in meeting.parties if not is_among(party.address, owners)]
    if len(meeting.parties) > MAX_ATTENDEES:
        return [], f"more than {MAX_ATTENDEES} people"
    if present := [party for party in others if not party.declined]:
        return present, _NO_CONTACT
    if others:
        return [], "the others declined"
    return [], "no other attendees" if meeting.parties else "no attendees"


def _values(meeting: Meeting, known: list[Party]) -> dict[str, Any]:
    shown = {
        "title": redact(meeting.subject) or None,
        "starts_at": meeting.occurred_at,
        "day": meeting.day,
    }
    return shown | {
        # Later occurrences are not logged yet, or a weekly meeting would fill a contact's history.
        "state": "logged" if known and not meeting.is_later else "listed",
        "attendees": json.dumps(sorted(party.address for party in known), ensure_ascii=False),
        "digest": _digest(shown),
    }


def _origin(meeting: Meeting) -> dict[str, Any]:
    return {"calendar": meeting.calendar, "sequence": meeting.sequence}


def _digest(event: dict[str, Any]) -> str:
    shown = json.dumps([event["title"], event["starts_at"], event["day"]])
    return hashlib.blake2b(shown.encode(), digest_size=8).hexdigest()


def _is_outdated(event: dict[str, Any], record: Meeting | Series) -> bool:
    """Whether a record is from an older copy than the one that the event came from."""
    return event["calendar"] != record.calendar and record.sequence < (event["sequence"] or 0)


def _follow(
    ledger: Ledger, event: dict[str, Any], meeting: Meeting, known: list[Party]
) -> ImportOutcome:
    values, origin = _values(meeting, known), _origin(meeting)
    if event["state"] != "cancelled" and not (event["calendar"] or "file").startswith("file"):
        # The event stays with its account, which reports deletions. A file may never be imported
        # again.
        origin["calendar"] = event["calendar"]
    if all(event[name] == values[name] for name in ("digest", "state", "attendees")):
        if any(event[name] != value for name, value in origin.items()):
            ledger.ctx.db.update("events", event["id"], **origin)
        return ALREADY
    if not _withdraw(ledger, event):
        return _EDITED
    ledger.ctx.db.update("events", event["id"], **values, **origin)
    if values["state"] == "logged":
        log_talk(ledger, meeting, "meeting", known, _NO_CONTACT)
    return UPDATED


def _cancel(ledger: Ledger, event: dict[str, Any], sequence: int | None) -> bool:
    """Mark an event cancelled. Its row stays, so an older copy of the calendar cannot re-add it."""
    if event["state"] == "cancelled" or not _withdraw(ledger, event):
        return False
    ledger.ctx.db.update("events", event["id"], state="cancelled", sequence=sequence)
    return True


def _withdraw(ledger: Ledger, event: dict[str, Any]) -> bool:
    """Remove an event's interactions. If the owner has edited any, do nothing and return False."""
    if event["digest"] != _digest(event):
        return False
    logged = {
        address: _interactions(ledger.ctx, event, address)
        for address in json.loads(event["attendees"])
        if event["state"] == "logged" and holders(ledger.ctx, address)
    }
    if not all(logged.values()):
        return False
    for address, ids in logged.items():
        ledger.forget(f"{event['series']} {event['starts_at']}", address)
        for interaction_id in ids:
            ledger.ctx.db.run("delete from interactions where id = :id", id=interaction_id)
    return True


def _interactions(ctx: Context, event: dict[str, Any], address: str) -> list[int]:
    """Return the ids of an attendee's interactions for an event, if they are unedited."""
    return ctx.db.column(
        """
        select max(id) from interactions
        where contact_id in (select value from json_each(:contacts)) and occurred_at = :starts_at
          and type = 'meeting' and subject is :title and summary is null and agent = 'owner'
        group by contact_id
        """,
        contacts=json.dumps(holders(ctx, address)),
        starts_at=event["starts_at"],
        title=event["title"],
    )


IMPORTERS: dict[type, Importer] = {
    Meeting: import_meeting,
    Series: import_series,
    CalendarIndex: import_index,
}
