"""Formatting one page of a canned query's rows, for the owner, a viewer or a shared link."""

import re
from collections.abc import Callable, Mapping
from datetime import datetime, tzinfo
from typing import Any

from datasette import Request

from ...core.operations.reports import Report, ReportPage
from ...core.text.quoting import visible
from ..cells import as_text
from ..guests import Run
from ..instance import Instance

PAGE_ROWS = 50

_UTC = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ")
#: The columns whose UTC times are shown in the owner's zone. Others are shown as stored.
_TIMED = re.compile(r"(\w+_)?at|since|last_seen|held_from|held_until|note")
_FLAGS = ("overdue", "conflict")
#: On a phone, each row's heading is the first of these columns that the query has.
_HEADINGS = ("name", "title", "text", "subject", "topic", "date", "channel", "period")


async def read_table(
    plugin: Instance,
    run: Run,
    request: Request,
    report: Report,
    given: Mapping[str, str],
    link: Callable[[str, Any], str | None] = lambda column, row: None,
) -> dict[str, Any]:
    """Return the data for `agentmem_result_table.html`, for the page number in `_page`."""
    asked = request.args.get("_page") or ""
    number = int(asked) if re.fullmatch(r"[1-9][0-9]{0,8}", asked) else 1
    offset, zone = (number - 1) * PAGE_ROWS, plugin.store.zone

    def read() -> tuple[ReportPage, str]:
        with plugin.store.connect() as db, db.reading():
            ctx = plugin.gate.context(db)
            notice = report.notice(ctx) if report.notice else ""
            return report.page(ctx, given, offset, PAGE_ROWS), notice

    page, notice = await run(read)
    hidden = {"matched", "at"} if "local" in page.columns else {"matched"}
    columns = [name for name in page.columns if name not in hidden]
    return {
        "columns": {name: _label(name) for name in columns},
        "heading": next((name for name in _HEADINGS if name in columns), None),
        "rows": [
            {name: link(name, row) or _text(name, row, zone) for name in columns}
            for row in page.rows
        ],
        "notice": notice,
        "number": number,
        "first": offset + 1,
        "last": offset + len(page.rows),
        "has_next": page.has_next,
        "is_limited": page.is_limited,
        "zone": str(zone),
    }


def _label(column: str) -> str:
    return "when" if column in ("at", "local") else column.removesuffix("_at").replace("_", " ")


def _text(column: str, row: Any, zone: tzinfo) -> str:
    def local(found: re.Match[str]) -> str:
        try:
            moment = datetime.fromisoformat(found[0]).astimezone(zone)
        except (ValueError, OverflowError):
            return found[0]
        return f"{moment.day} {moment:%b %Y, %H:%M}"

    if column in _FLAGS:
        return "yes" if row[column] else ""
    if column == "last_contacted_at" and row[column] is None:
        return "never"
    text = as_text(column, row).strip()
    return visible(_UTC.sub(local, text) if _TIMED.fullmatch(column) else text)
