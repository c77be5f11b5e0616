"""Storing the owner's time zone offsets in the database, so that SQL can compute local days."""

import os
from bisect import bisect
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from zoneinfo import ZoneInfo

from ..text.times import format_utc
from .database import Database

_FIRST, _LAST = (int(datetime(year, 1, 1, tzinfo=UTC).timestamp()) for year in (1970, 2100))
# This is shorter than the shortest time that any zone has kept one offset, so no change is missed.
_STEP_SECONDS = 5 * 86400


def find_zone(name: str) -> ZoneInfo | None:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        return None


def local_time(at: str | None, zone: str) -> str | None:
    """For SQL: a stored time as the owner's clock shows it, such as 2026-03-01 20:30:00."""
    return at and f"{datetime.fromisoformat(at).astimezone(ZoneInfo(zone)):%Y-%m-%d %H:%M:%S}"


def utc_time(local: str, zone: str) -> str:
    """For SQL: the stored form of a date, or a date and time, on the owner's clock."""
    return format_utc(datetime.fromisoformat(local).replace(tzinfo=ZoneInfo(zone)))


def system_zone() -> str:
    """This machine's IANA zone name, or UTC where it does not say."""
    linked = str(Path("/etc/localtime").resolve()).partition("zoneinfo")[2].partition("/")[2]
    for name in (os.environ.get("TZ", "").lstrip(":"), linked):
        if name and find_zone(name):
            return name
    return "UTC"


def adopt_zone(db: Database, configured: str | None) -> ZoneInfo:
    """Make the database use the configured zone; without one, it keeps the zone it has."""
    stored = db.state("timezone")
    zone = ZoneInfo(configured or stored or system_zone())
    if zone.key != stored:
        offsets = list(_offsets(zone))
        with db.writing():
            db.run("delete from _zone_offsets")
            db.run_many(
                "insert into _zone_offsets (starts_at, seconds) values (:starts_at, :seconds)",
                offsets,
            )
            # Triggers on this row rebuild whatever is summarised by local day.
            db.set_state("timezone", zone.key)
    return zone


def _offsets(zone: ZoneInfo) -> Iterator[dict[str, object]]:
    def offset(timestamp: int) -> int:
        delta = datetime.fromtimestamp(timestamp, zone).utcoffset()
        return int(delta.total_seconds()) if delta else 0

    def differs(seconds: int, timestamp: int) -> bool:
        return offset(timestamp) != seconds

    current = offset(_FIRST)
    yield {"starts_at": "", "seconds": current}
    for end in range(_FIRST, _LAST, _STEP_SECONDS):
        if offset(end) != current:
            span = range(end - _STEP_SECONDS, end + 1)
            change = span[bisect(span, False, key=partial(differs, current))]
            current = offset(change)
            yield {"starts_at": format_utc(datetime.fromtimestamp(change, UTC)), "seconds": current}
