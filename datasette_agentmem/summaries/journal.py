"""`journal`: a Markdown summary of one day in the owner's time zone."""

import re
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from typing import Any

from pydantic import Field

from ..core.gate.policy import may_call
from ..core.operations.context import Context
from ..core.operations.inputs import Input, Time
from ..core.operations.operation import READ, operation
from ..core.operations.results import Result
from ..core.text.quoting import JOURNAL_MARK, visible
from ..core.text.times import format_utc, local_day

MAX_LINES = 100


class Day(Input):
    date: Time = Field(
        None, description="The day, such as Friday or 2026-03-01. The default is today."
    )


class Journal(Result):
    date: str
    text: str


@operation("journal", effect=READ, scoped=False)
def journal(ctx: Context, args: Day) -> Journal:
    """Get a day's episodes, new facts, finished tasks, people, content and spending as Markdown."""
    day = local_day(args.date or ctx.now, ctx.zone)
    start, end = (
        format_utc(datetime.combine(day + timedelta(n), time(), ctx.zone)) for n in (0, 1)
    )
    parts = [f"# {day}\n{JOURNAL_MARK}"]
    params = {"day": str(day), "start": start, "end": end, "reader": ctx.caller.name}
    for section in sorted(s for one in ctx.registry.subjects.values() for s in one.journal()):
        if may_call(ctx, section.needs):
            ctx.db.define(*section.functions)
            rows = ctx.db.rows(f"{section.sql} order by 1, 2 limit {MAX_LINES + 1}", **params)
            if rows:
                parts.append("\n".join([f"## {section.title}", "", *_lines(ctx, rows)]))
    body = parts if parts[1:] else [*parts, "Nothing was recorded."]
    return {"date": str(day), "text": "\n\n".join(body) + "\n"}


def _lines(ctx: Context, rows: list[Any]) -> Iterator[str]:
    for row in rows[:MAX_LINES]:
        at = row["at"] and f"{datetime.fromisoformat(row['at']).astimezone(ctx.zone):%H:%M} "
        flat = visible(" ".join(row["text"].split()))
        # Escape stored text, so that it cannot render as a link, an image or HTML.
        text = re.sub(r"[\\<\[]", r"\\\g<0>", flat[:500]) + "…" * (len(flat) > 500)
        yield f"- {at or ''}{text}"
    if rows[MAX_LINES:]:
        yield "- and more"
