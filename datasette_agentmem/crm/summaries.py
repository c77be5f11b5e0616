"""What the CRM adds to the agenda, the alerts and the digest."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ..core.operations.context import Context
from ..core.operations.reports import Report
from ..core.operations.subject import Alert
from ..core.storage.zones import utc_time
from ..core.text.quoting import count
from .queries import COLD_CONTACTS, COLD_STRENGTH, stale_notice

AGENDA = Report(Path(__file__).parent / "reports/agenda.sql", (utc_time,))
#: Close contacts who have gone cold are announced from this hour of the day.
COLD_HOUR = 9


def gone_cold(ctx: Context) -> dict[str, str]:
    """Return a line for each cold contact, starting with those most recently in touch."""
    lines = _lines(sorted(_cold(ctx), key=lambda row: row["last_contacted_at"] or "", reverse=True))
    notice = lines and stale_notice(ctx)
    return {"stale accounts": notice} | lines if notice else lines


def cold_alerts(ctx: Context) -> Iterator[Alert]:
    if _is_time_for_cold(ctx):
        yield Alert(
            "cold",
            _lines(row for row in _cold(ctx) if row["relationship_strength"] >= COLD_STRENGTH),
            lambda new: f"{count(new, 'close contact has', 'close contacts have')} gone cold",
            "agentmem/cold_contacts",
        )


def _cold(ctx: Context) -> list[Any]:
    return COLD_CONTACTS.rows(ctx, days_threshold=None, tags=None, location=None, limit=10_000)


def _lines(rows: Iterable[Any]) -> dict[str, str]:
    def line(row: Any) -> str:
        days = row["days_since_contact"]
        return f"{row['name']} ({'never in touch' if days is None else f'{days} days'})"

    return {f"{row['id']} {row['last_contacted_at']}": line(row) for row in rows}


def _is_time_for_cold(ctx: Context) -> bool:
    """Return True once a day, from COLD_HOUR. If upkeep missed that time, it catches up."""
    local = ctx.moment.astimezone(ctx.zone)
    today = str(local.date())
    last = ctx.db.state("cold_checked_on")
    put_off = f"put off {today}"
    if last == today or (last == put_off and local.hour < COLD_HOUR):
        return False
    is_time = last is None or last.startswith("put off") or local.hour >= COLD_HOUR
    ctx.db.set_state("cold_checked_on", today if is_time else put_off)
    return is_time
