"""`journal`: one of the owner's days, as Markdown."""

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
from ..memory import filters

MAX_LINES = 100

_MEMORIES = """
    select {at} as at, text from _memory_index as i cross join memories on id = memory_id
    where i.kind in ({kinds}) and {at} >= :start and {at} < :end and {{seen}}
"""
#: Each section's title, the read that a caller must be allowed, and its rows.
_SECTIONS = [
    ("What happened", "memory.list", _MEMORIES.format(at="valid_from", kinds="'episode'")),
    (
        "Learnt",
        "memory.list",
        _MEMORIES.format(at="created_at", kinds="'fact', 'insight', 'procedure'"),
    ),
    (
        "Tasks",
        "tasks.list",
        """
        select finished_at as at, title || iif(status = 'done', '', ' (' || status || ')') as text
        from tasks where finished_at >= :start and finished_at < :end
        """,
    ),
    (
        "People",
        "crm.query",
        """
        select occurred_at as at,
          name || ', ' || replace(type, '_', ' ') || coalesce(': ' || subject, '') as text
        from interactions join contacts on contacts.id = contact_id
        where occurred_at >= :start and occurred_at < :end
        """,
    ),
    (
        "Published",
        "content.list",
        """
        select uploaded_at as at, title || ' (' || channel || ')' as text from content_items
        where status = 'uploaded' and uploaded_at >= :start and uploaded_at < :end
        """,
    ),
    (
        "Spending",
        "costs.daily",
        """
        select null as at, model || ': '
          || iif(sum(calls) > sum(unpriced_calls),
            printf('$%.4f', sum(cost_nanos) / 1e9), 'unpriced')
          || ', ' || sum(calls) || iif(sum(calls) = 1, ' call', ' calls') as text
        from _cost_days where day = :day group by model
        """,
    ),
]


class Day(Input):
    date: Time = Field(None, description="Such as 2026-03-01 or yesterday. The default is today.")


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
    seen = filters.readable(ctx)
    parts = [f"# {day}\n{JOURNAL_MARK}"]
    for title, read, sql in _SECTIONS:
        if may_call(ctx, read):
            rows = ctx.db.rows(
                f"{sql.format(seen=seen.sql)} order by 1, 2 limit {MAX_LINES + 1}",
                day=str(day),
                start=start,
                end=end,
                **seen.params,
            )
            parts += ["\n".join([f"## {title}", "", *_lines(ctx, rows)])] * bool(rows)
    body = parts if parts[1:] else [*parts, "Nothing was recorded."]
    return {"date": str(day), "text": "\n\n".join(body) + "\n"}


def _lines(ctx: Context, rows: list[Any]) -> Iterator[str]:
    for row in rows[:MAX_LINES]:
        at = row["at"] and f"{datetime.fromisoformat(row['at']).astimezone(ctx.zone):%H:%M} "
        flat = visible(" ".join(row["text"].split()))
        # So that stored text cannot become a link, a picture or HTML when this is rendered.
        text = re.sub(r"[\\<\[]", r"\\\g<0>", flat[:500]) + "…" * (len(flat) > 500)
        yield f"- {at or ''}{text}"
    if rows[MAX_LINES:]:
        yield "- and more"
